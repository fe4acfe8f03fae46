"""A supervisor's rulings, as edits of a round's script."""

from dataclasses import replace

from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import (
    DEALER,
    Bet,
    Clear,
    Deal,
    Decision,
    Insure,
    Ruling,
    Sensed,
    Side,
    Split,
    Staking,
)
from table_controller.game.judging.findings import Finding, Key
from table_controller.game.judging.irregularities import IRREGULARITIES
from table_controller.game.judging.state import RoundState
from table_controller.game.script import (
    Entry,
    Script,
    find_card,
    inserted,
    treated,
    with_event,
    without,
)
from table_controller.game.sheet import order_of_play


def amended(script: Script, entry: Entry, ruling: Ruling, found: Finding | None, play: RoundState) -> Script:
    """The script as the ruling leaves it. Raises Refused if the ruling does not fit the flag."""
    if ruling.action == "face":
        card, deal = find_card(script, _card_meant(ruling, found))
        face = ruling.face or (found.card if found and found.code.endswith("card_mismatch") else None)
        if face in (None, UNREAD):
            raise Refused("Say which face the card has.")
        return with_event(script, card.number, replace(deal, card=face))
    if ruling.action in ("let_stand", "dismiss"):
        return _let_stand(script, _needed(found))
    if ruling.action == "place":
        return _place(script, entry, ruling, found)
    # The other rulings change what counts, not where the cards fell: those dealt by turn stay where they are.
    script = play.as_it_lies(script)
    match ruling.action:
        case "burn":
            return _burn(script, entry, ruling, found)
        case "move" | "offer":
            return _move(script, entry, ruling, found, play)
        case "return_bet" | "cap_bet":
            return _change_stake(script, ruling, _fitting(found, ruling))
        case "finish":
            _fitting(found, ruling)
            return [*(old for old in script if not isinstance(old.event, Clear)), entry]
        case "correct_payout":
            _fitting(found, ruling)
            return script
        case "void_box" if ruling.box not in play.felt.boxes:
            raise Refused("Say which box is void: it must be one with a bet.")
        case _:
            return inserted(script, replace(entry, event=ruling))


def answered_by(ruling: Ruling, found: Finding | None, play: RoundState) -> list[Key]:
    """The findings that stay true and that the ruling settles. Any other must vanish to be settled."""
    keys = []
    if ruling.action == "void_box":
        # The sweep is judged again without the void box, so what was found there vanishes by itself.
        errors = (error for error in play.holding_errors() if not isinstance(error.entry.event, Clear))
        keys = [error.key for error in errors if error.box == ruling.box]
    if found and (not found.offenders or found.code == "hand_incomplete"):
        is_fact = isinstance(found.entry.event, Sensed) and ruling.action != "void_box"
        if is_fact or ruling.action in ("let_stand", "dismiss", "finish", "correct_payout"):
            keys.append(found.key)
    return keys


def _card_meant(ruling: Ruling, found: Finding | None) -> int | None:
    return ruling.card_number or (found.card_number if found else None)


def _needed(found: Finding | None) -> Finding:
    if found is None:
        raise Refused("The round has no open error. Name the flag that the ruling is about.")
    return found


def _fitting(found: Finding | None, ruling: Ruling) -> Finding:
    found = _needed(found)
    if ruling.action not in IRREGULARITIES[found.code].remedies:
        raise _misfit(found, ruling.action)
    return found


def _misfit(found: Finding, action: str) -> Refused:
    others = [other for other in (*IRREGULARITIES[found.code].remedies, "void_round") if other != action]
    return Refused(f"This {found.code} cannot be answered with {action}. Rule {' or '.join(others)}.")


def _let_stand(script: Script, found: Finding) -> Script:
    if found.code in ("card_to_empty_box", "card_unread", "extra_hole_card"):
        raise _misfit(found, "let_stand")
    return treated(script, [offender.number for offender in found.offenders], "allowed")


def _burn(script: Script, entry: Entry, ruling: Ruling, found: Finding | None) -> Script:
    cards = [offender.number for offender in found.offenders if offender.card_number] if found else []
    sensed = found.entry.event if found else None
    if ruling.card_number or not cards:
        card_number = _card_meant(ruling, found)
        if card_number is None and isinstance(sensed, Sensed):
            # It was never dealt, but it is out of the shoe, and counts as a copy.
            never_dealt = Deal(sensed.shoe or UNREAD, DEALER)
            return inserted(script, replace(entry, event=never_dealt, treatment="burnt"))
        cards = [find_card(script, card_number)[0].number]
    return treated(script, cards, "burnt")


def _move(script: Script, entry: Entry, ruling: Ruling, found: Finding | None, play: RoundState) -> Script:
    card, deal = find_card(script, _card_meant(ruling, found))
    is_last = not is_followed(script, card)
    if ruling.action == "offer" and not is_last:
        raise Refused("Another card has followed, so this one can no longer be offered. Burn it instead.")
    to = ruling.to or (found.belongs if found else None)
    if to is None:
        _, hand = order_of_play.awaited(play.felt, play.table.rules)
        if hand is None or not is_last or play.felt.swept:
            raise Refused("Say which hand gets the card.")
        to = play.felt.target_of(hand)
    moved = Entry(entry.number, Deal(deal.card, to), entry.line, card.card_number)
    if found and found.code == "hole_card_missing" and to == DEALER:
        moved.treatment = "allowed"  # The supervisor knows that this hole card has been seen.
    if is_last:
        # It reaches its new hand now, after any decision that has been made since it was drawn.
        return inserted(without(script, [card.number]), moved)
    return [moved if old is card else old for old in script]


def _place(script: Script, entry: Entry, ruling: Ruling, found: Finding | None) -> Script:
    sensed = found.entry.event if found and isinstance(found.entry.event, Sensed) else None
    face = ruling.face or (sensed and (sensed.felt or sensed.shoe))
    to = ruling.to or (sensed and sensed.at)
    if not to:
        raise Refused("Say which hand the card is on.")
    if sensed and sensed.card_number:
        card, deal = find_card(script, sensed.card_number)
        script = treated(script, [card.number], "usual")
        return with_event(script, card.number, Deal(face or deal.card, to))
    placed = replace(entry, event=Deal(face or UNREAD, to))
    return inserted(
        script, placed, lambda old: bool(found and sensed) and old.number == _needed(found).entry.number
    )


def _change_stake(script: Script, ruling: Ruling, found: Finding) -> Script:
    entry, event = found.entry, found.entry.event
    if ruling.action == "cap_bet":
        if found.cap is None or not isinstance(event, Bet | Side | Insure):
            raise _misfit(found, "cap_bet")
        return with_event(script, entry.number, replace(event, amount=found.cap))
    if isinstance(event, Staking) or (isinstance(event, Split) and found.counted):
        return treated(script, [entry.number], "returned")
    if isinstance(event, Decision):
        return without(script, [entry.number])
    raise _misfit(found, "return_bet")


def is_followed(script: Script, entry: Entry) -> bool:
    """A card has been dealt since."""
    for later in reversed(script):
        if later.number == entry.number:
            return False
        if later.card_number and later.treatment != "burnt":
            return True
    return True
