"""Events, shoe messages, sightings and commands, in the pit's words."""

from decimal import Decimal

from table_controller.game import events
from table_controller.game.cards import POINTS, show_card
from table_controller.game.events import Event, Target
from table_controller.game.judging.irregularities import IRREGULARITIES
from table_controller.game.money import format_amount
from table_controller.game.notation import format_event
from table_controller.game.sheet.rules import shipped_side_bets
from table_controller.journal.entry import Json

WITHHELD = "a card (face withheld)"
_RULINGS = {
    "burn": "Burn the card",
    "offer": "Offer the card onward",
    "move": "Move the card",
    "let_stand": "Let it stand",
    "face": "Enter the card's face",
    "place": "Enter a missing card",
    "finish": "Finish the hand",
    "return_bet": "Return the bet",
    "cap_bet": "Play the bet at its limit",
    "correct_payout": "Correct the payout",
    "void_box": "Void the box",
    "void_round": "Void the round",
    "dismiss": "Dismiss as a false alarm",
}
_PLAIN: dict[type, str] = {
    events.InsuranceClosed: "Insurance closed",
    events.Clear: "Cards swept",
    events.Shuffle: "Shuffle",
    events.BurnNext: "The next card is to be burnt",
    events.CutCard: "Cut card",
    events.Refill: "Shoe refilled from the discards",
    events.Confirm: "The dealer confirms the round",
    events.Silence: "The kinds of flag that go silently to surveillance are set",
    events.Undo: "Correction: the last key is undone",
}
_DECISIONS: dict[type, str] = {
    events.Stand: "stands",
    events.Double: "doubles",
    events.Split: "splits",
    events.Surrender: "surrenders",
    events.Hit: "takes a card",
}
_REACHES = {"player": ", from the players' side", "dealer": ", from the dealer's side"}
_BETS = {"main": "Bet", "pairs": "Bonus Pairs"}
_DROPPED = {"twice": "came twice", "burn": "was a burn", "next_round": "belongs to the next round"}
_COMMANDS = {"before": "Missed key", "not_burn": "Not a burn", "side": "Side bet", "reassign": "Move card"}
# The fields of a command that can name no card's face.
_FIELDS = {
    **dict.fromkeys(("decision", "bet", "action", "mode"), "{}"),
    **{name: f"{name} {{}}" for name in ("box", "hand", "bettor")},
    "card_number": "card {}",
    "amount": "{}",
    "in_time": "said to be in time",
    "withdrawn": "withdrawn",
}
_SHOE = {
    "face_to_follow": "A card, its face to follow",
    "unread_card": "A card that it could not read",
    "hole_card": "The hole card, sealed until it is turned",
    "cut_card": "The cut card",
    "restart": "Restarted",
    "possible_gap": "A message may be missing",
    "noise": "Noise on the line",
    "repeat_dropped": "The last card again, ignored",
}


def title(code: str) -> str:
    return IRREGULARITIES[code].title if code in IRREGULARITIES else code.replace("_", " ").capitalize()


def bet_words(name: str) -> str:
    shipped = shipped_side_bets().get(name)
    return _BETS.get(name) or (shipped.title if shipped else name.replace("_", " ").capitalize())


def ruling_words(action: str) -> str:
    return _RULINGS.get(action, title(action))


def place_words(place: Target) -> str:
    if place.box == 0:
        return "the dealer"
    return f"box {place.box}" if place.hand == 1 else f"box {place.box}, hand {place.hand}"


def card_words(face: object, otherwise: str = WITHHELD) -> str:
    return show_card(face) if isinstance(face, str) and face in POINTS else otherwise


def event_words(event: Event) -> str | None:
    """None for an event that its line of notation says well enough."""
    match event:
        case events.Deal() | events.Burn() | events.Reveal() | events.Face():
            return _card_event_words(event)
        case events.Bet() | events.Side() | events.Insure() | events.EvenMoney() | events.Player():
            return _bettors_words(event)
        case events.Stand() | events.Double() | events.Split() | events.Surrender() | events.Hit():
            place = place_words(Target(event.box, event.hand)).capitalize()
            amount = getattr(event, "amount", None)
            how = "" if amount is None else f" for {format_amount(amount)}"
            how += "".join(f", without bettor {bettor}" for bettor in getattr(event, "without", ()))
            return (
                f"{place} {_DECISIONS[type(event)]}{how}{' (read from the felt)' if event.inferred else ''}"
            )
        case events.Revise(number, play):
            steps = "; ".join(event_words(each) or format_event(each) for each in play)
            return f"The table thinks again, from card {number}: {steps}"
        case events.Insert(number, missed):
            lead = (
                "Before" if getattr(missed, "inferred", False) else "Correction, which may move cards: before"
            )
            return f"{lead} card {number}: {event_words(missed)}"
        case events.Mend() | events.Retract():
            return _correction_words(event)
        case events.Limits(minimum, maximum, bet):
            low, high = ("none" if each is None else format_amount(each) for each in (minimum, maximum))
            return (
                f"{'Limits' if bet == 'main' else bet_words(bet) + ' limits'}: minimum {low}, maximum {high}"
            )
        case events.Ruling(action, by):
            return f"Ruling by {by}: {ruling_words(action).lower()}"
        case events.Sensed(code) | events.Mark(code):
            gap = getattr(event, "gap", None)
            return f"{title(code)}: {gap.replace('_', ' ')}" if gap else title(code)
        case events.ChipReport(code, box):
            ending = ", put right" if event.put_right else ", withdrawn" if event.withdrawn else ""
            return f"{title(code)} on box {box}{ending}"
        case events.Reassign(number, to):
            return f"Correction: card {number} went to {place_words(to) if to else 'nobody'}"
        case events.DealerChange(dealer):
            return f"Dealer {dealer} takes over" if dealer else "The dealer signs out"
        case events.SetRules(rules):
            return f"House rules: {rules.name}"
    return _PLAIN.get(type(event))


def _card_event_words(event: events.Deal | events.Burn | events.Reveal | events.Face) -> str:
    match event:
        case events.Deal(card, to, down=down):
            return f"{card_words(card, 'A card')}{' face down' if down else ''} to {place_words(to)}"
        case events.Burn(card):
            return f"{card_words(card, 'A card')} is burnt"
        case events.Reveal(card):
            return f"The hole card is turned{f', and seen as {card_words(card)}' if card else ''}"
        case events.Face(number, card):
            return f"Card {number} is {card_words(card)}"


def hole_words(face: str) -> str:
    return f"The hole card is {card_words(face, 'on record (face withheld)')}"


def _bettors_words(event: events.Staking | events.Player) -> str:
    place = f"box {event.box}{f', bettor {event.bettor}' if event.bettor and event.bettor > 1 else ''}"
    place += " (counted by camera)" if events.is_counted(event) else ""
    match event:
        case events.Player(name=name):
            return f"{'A known player sits' if name else 'The player leaves'} at {place}"
        case events.EvenMoney(withdrawn=withdrawn):
            return f"Even money{' withdrawn' if withdrawn else ''} on {place}"
        case events.Side(name=name):
            return f"{bet_words(name)}{_amount(event.amount)} on {place}"
        case _:
            return (
                f"{'Bet' if isinstance(event, events.Bet) else 'Insurance'}{_amount(event.amount)} on {place}"
            )


def _correction_words(event: events.Mend | events.Correction) -> str | None:
    match event:
        case events.Mend(correction):
            words = _correction_words(correction)
            return words if not words or words.startswith("Correction") else f"Correction: {words}"
        case events.Retract(_, decision):
            return f"Correction, taken back: {event_words(decision)}"
        case events.Drop(number, really):
            return f"Correction: card {number} {_DROPPED[really]}"
        case events.Unburn(burn):
            return f"Correction: burn {burn} was really dealt"
        case events.Reopen():
            return "Correction: the cards had not been swept"
    return event_words(event)


def shoe_words(said: Json, face_shown: bool) -> str:
    face = (
        "a card (sealed at the table)"
        if "sealed" in said
        else card_words(said.get("card") if face_shown else None)
    )
    match said.get("event"):
        case "card" | "face":
            return f"Read {face}"
        case "burn":
            return f"Burnt {face}"
        case "device_error":
            return f"{'Cleared' if said.get('cleared') else 'Error'}: {said.get('message')}"
    return _SHOE.get(str(said.get("event")), "Another message")


def camera_words(seen: Json, face_shown: bool) -> str | None:
    """None for a sighting that tells a reviewer nothing."""
    face = card_words(seen.get("face") if face_shown else None)
    confidence = seen.get("confidence")
    sure = (
        f" ({confidence:.0%}{'' if seen.get('steady') else ', unsteady'})"
        if isinstance(confidence, float)
        else ""
    )
    where = _zone_words(seen.get("zone")) + (", sideways" if seen.get("sideways") else "")
    box, by = seen.get("box"), _REACHES.get(str(seen.get("by")), "")
    return {
        "card_rested": f"Saw {face} {where}{sure}",
        "card_read": f"Read it again as {face}{sure}",
        "card_moved": f"A card moved, now {where}",
        "back_rested": f"Saw a card face down {where}",
        "back_gone": "The face-down card was lifted",
        "card_gone": "A card left the felt",
        "felt_empty": "The felt is empty",
        "chips_changed": f"Chips {'on' if seen.get('present') else 'gone from'} box {box}{by}",
        "chips_added": f"Another stack on box {box}{by}",
        "chips_touched": f"The chips on box {box} were moved{by}" if seen.get("is_changed") else None,
    }.get(str(seen.get("sighting")))


def console_words(order: Json, face_shown: bool) -> str:
    command, reply = order["command"], order["reply"]
    words = _COMMANDS.get(command["do"]) or title(command["do"])
    details = [
        form.format(command[name]).replace("_", " ") for name, form in _FIELDS.items() if name in command
    ]
    if to := command.get("to"):
        details.append(f"to {place_words(Target(to['box'], to.get('hand', 1)))}")
    if face_shown:
        details += [str(command[name]) for name in ("card", "choice") if name in command]
    words += f": {', '.join(details)}" if details else ""
    words += " from the floor" if order.get("source") == "floor" else ""
    words += f" (by {order['by']})" if order.get("by") else ""
    return words if reply["ok"] else f"{words}. Refused: {reply.get('error')}"


def _amount(amount: Decimal | None) -> str:
    return "" if amount is None else f" of {format_amount(amount)}"


def _zone_words(zone: object) -> str:
    return (
        "outside every box"
        if zone is None
        else "at the dealer"
        if zone in (0, "dealer")
        else f"at box {zone}"
    )
