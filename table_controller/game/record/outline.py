"""A round as the dealer checks and corrects it: each card, decision and burn, and what Undo would do."""

import hashlib

from table_controller.game import events
from table_controller.game.events import Burn, Deal, Decision, Event, Mend
from table_controller.game.money import format_amount
from table_controller.game.record.mending import last_action, next_card
from table_controller.game.record.referee import Referee
from table_controller.game.record.round import Round
from table_controller.game.results import Json
from table_controller.game.script import Entry
from table_controller.game.sheet.order_of_play import choices

_COMMANDS: dict[type, str] = {
    events.InsuranceClosed: "insurance",
    events.EvenMoney: "even_money",
    events.BurnNext: "burn",
    events.Drop: "drop_card",
    events.Unburn: "not_burn",
    events.Retract: "take_back",
    events.Insert: "before",
}


def fingerprint(round_: Round) -> str:
    """It changes with the hands and stakes, so a confirmation can say which ones the dealer looked at."""
    return hashlib.sha256(repr(round_.play.felt.summary()).encode()).hexdigest()[:12]


def outline(referee: Referee, round_: Round) -> Json:
    """It names no card that is not face up."""
    script = [entry for entry in round_.script if entry.treatment != "burnt"]
    felt, table = round_.play.felt, round_.play.table
    burns = [entry for entry in script if isinstance(entry.event, Burn)]
    return {
        "shown": fingerprint(round_),
        "cards": [_card(round_, entry, entry.event) for entry in script if isinstance(entry.event, Deal)],
        "decisions": [
            {
                "decision": _command(decision),
                "box": decision.box,
                "hand": decision.hand,
                "before": next_card(round_, entry),
                "inferred": decision.inferred,
                "amount": format_amount(added) if (added := getattr(decision, "amount", None)) else None,
                "without": list(getattr(decision, "without", ())),
            }
            for entry in script
            if isinstance(decision := entry.event, Decision)
        ],
        "burns": [{"burn": n, "before": next_card(round_, entry)} for n, entry in enumerate(burns, 1)],
        "allowed": [
            {
                **felt.target_of(hand)._asdict(),
                "allowed": choices(felt, table.rules, hand, table.limits.maximum),
            }
            for hand in felt.hands
        ],
        "undo": undo_outline(referee, round_),
        "restored": bool(round_.revision_leap),
    }


def _card(round_: Round, entry: Entry, deal: Deal) -> Json:
    felt = round_.play.felt
    hand = next((h for h in (*felt.hands, felt.dealer) if entry.card_number in h.card_numbers), None)
    to = felt.target_of(hand) if hand else round_.play.placed.get(entry.number, deal).to
    is_down = felt.hole is not None and felt.is_hole_hidden and felt.hole.card_number == entry.card_number
    is_face_up = hand or any(found.card and entry in found.offenders for found in round_.play.findings.all)
    return {
        "number": entry.card_number,
        "face": deal.card if is_face_up else None,
        "to": to._asdict(),
        "aside": hand is None and not is_down,
        "down": is_down,
        "by_hand": bool(entry.typed_at),
    }


def undo_outline(referee: Referee, round_: Round) -> Json | None:
    """The dealer's last action, by the name of its command, for the console to put into words."""
    if not (action := last_action(referee, round_)):
        return None
    (first_round, first), (last_round, last) = action[0], action[-1]
    event = last.event.correction if isinstance(last.event, Mend) else last.event
    about = event.decision if isinstance(event, events.Insert | events.Retract) else event
    place = getattr(about, "to", about)
    amount = getattr(about, "amount", None)
    what = "add_card" if isinstance(about, Deal) else _command(event)
    if isinstance(first.event, Mend) and getattr(first.event.correction, "really", "") == "next_round":
        what = "next_round" if len(action) > 1 else "drop_card"
    elif len(action) > 1 and isinstance(about, events.Staking):
        what = "bets"
    has_card_since = any(entry.card_number and entry.number > last.number for entry in last_round.script)
    return {
        "what": what,
        "round": first_round.number,
        "box": getattr(place, "box", None),
        "hand": getattr(place, "hand", None),
        "bettor": getattr(about, "bettor", None),
        "bet": getattr(about, "name", None),
        "amount": None if amount is None else format_amount(amount),
        "card": getattr(about, "card", None),
        "is_late": what != "clear" and (has_card_since or last_round.has_shown_payouts),
    }


def _command(event: Event | events.Correction) -> str:
    if isinstance(event, events.Side) and event.name == "pairs":
        return "pairs"
    return _COMMANDS.get(type(event)) or type(event).__name__.lower()
