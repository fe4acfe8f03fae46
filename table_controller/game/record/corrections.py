"""The dealer's corrections, as edits of a round's script. They need no supervisor, and stay in the log."""

import math
from dataclasses import replace
from itertools import takewhile

from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import Bet, Deal, Decision, Double, Insure, Side, Split
from table_controller.game.judging.betting import bettor_for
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

_KEYS_OF_PLAY = Decision | Insure | events.EvenMoney | events.InsuranceClosed | events.Reveal
# A revision's decisions share its place in the log, so they are numbered apart from every entry's.
_MOST_IN_A_REVISION = 10_000


def corrected(script: Script, entry: Entry, play: RoundState) -> Script | None:
    """The script as the entry corrects it, or None if the entry only adds to its end. May raise Refused."""
    match event := entry.event:
        case Bet(counted=True) | Side(counted=True):
            return None
        case events.Undo():
            return without(script, [last_keyed(script).number])
        case events.Face():
            return _with_first_face(script, event)
        case events.Reassign(card_number, to):
            card, deal = find_card(script, card_number)
            refuse_if_ruled_on(card)
            if to is None:
                if deal.card != UNREAD and any(card in found.offenders for found in play.holding_errors()):
                    raise Refused("That card is flagged, so only a supervisor can take it out of play.")
                return treated(script, [card.number], "burnt")
            return treated(
                with_event(script, card.number, Deal(deal.card, to, down=deal.down and not to.box)),
                [card.number],
                "usual",
            )
        case events.Insert():
            return _with_insertion(script, entry, event)
        case events.Retract(card_number, decision):
            return without(script, [_find_decision(script, card_number, decision).number])
        case events.Shuffle(late=True):
            return inserted(script, entry, lambda other: isinstance(other.event, Deal | events.Burn))
        case Bet() | Side() if any(other.card_number for other in script) and _was_in_time(event, play):
            return inserted(script, entry, lambda other: other.card_number is not None)
        case events.Revise():
            return _revised(script, entry, event)
        case Insure(in_time=True) | events.EvenMoney(in_time=True) if (
            play.felt.dealing and not play.felt.opening
        ):
            place = next(i for i, other in enumerate(script) if other.number == play.last_opening_card) + 1
            while place < len(script) and isinstance(script[place].event, Insure | events.EvenMoney):
                place += 1
            return [*script[:place], entry, *script[place:]]
    return None


def _was_in_time(stake: Bet | Side, play: RoundState) -> bool:
    """It is said to be, or it only gives the amount of a stake that was down and not keyed."""
    if isinstance(stake, Side):
        earlier = play.felt.side_bets.get((stake.box, stake.bettor, stake.name))
    elif stake.inferred:
        return True
    else:
        box = play.felt.boxes.get(stake.box)
        earlier = box.bets.get(bettor_for(play, stake)) if box else None
    if earlier is None or stake.late or not stake.amount:
        return stake.in_time
    is_unknown = earlier.amount is None and not earlier.offends
    return stake.in_time or is_unknown or events.is_counted(earlier.entry.event)


def last_keyed(script: Script) -> Entry:
    """What `undo` would take back. Raises Refused if there is nothing that it may."""
    keyed = [
        entry
        for entry in script
        if isinstance(entry.event, events.Staking | Decision | events.InsuranceClosed | events.BurnNext)
        and not (getattr(entry.event, "inferred", False) or events.is_counted(entry.event))
    ]
    if not keyed:
        raise Refused("Nothing has been keyed in this round, so there is nothing to undo.")
    last = max(keyed, key=lambda entry: entry.number)
    refuse_if_ruled_on(last)
    first_card = min((entry.number for entry in script if entry.card_number), default=0)
    if isinstance(last.event, Bet | Side) and last.number < first_card:
        raise Refused("Cards have been dealt to that bet. Key the right stake as one that was down in time.")
    return last


def refuse_if_ruled_on(entry: Entry) -> None:
    if entry.treatment in ("allowed", "returned", "burnt"):
        raise Refused("That has been ruled on or taken out of play, so only a supervisor can change it.")


def _with_first_face(script: Script, face: events.Face) -> Script:
    card, deal = find_card(script, face.card_number)
    if face.card == UNREAD:
        raise Refused("Give the card's rank and suit.")
    if deal.card != UNREAD:
        raise Refused(f"Card {face.card_number} already has a face. Only a supervisor can correct it.")
    return with_event(script, card.number, replace(deal, card=face.card))


def _naming_no_card_from(card_number: int, entry: Entry) -> Entry:
    """What was sensed of a card that has been taken back still stands, but no remedy can reach that card."""
    event = entry.event
    if isinstance(event, events.Sensed) and (event.card_number or 0) >= card_number:
        return replace(entry, event=replace(event, card_number=None))
    return entry


def _revised(script: Script, entry: Entry, revision: events.Revise) -> Script:
    """A line that stays the same keeps its entry, and so its flags. Other lines stay after as many cards."""
    first = revision.card_number
    if first > 1:
        find_card(script, first - 1)
    start = max((i + 1 for i, old in enumerate(script) if 0 < (old.card_number or 0) < first), default=0)
    head, replaced, cards = script[:start], [], 0
    others: list[tuple[float, Entry]] = []  # each with how many of the replaced cards came before it
    for old in script[start:]:
        if events.is_revisable(old.event) and not isinstance(old.event, Bet):
            refuse_if_ruled_on(old)
            replaced.append(old)
            cards += old.card_number is not None
        else:
            is_last = isinstance(old.event, events.Clear) or bool(others and others[-1][0] == math.inf)
            others.append((math.inf if is_last else cards, old))
    keyed = [i for i, event in enumerate(revision.play) if not getattr(event, "inferred", True)]
    bets, cards = [], 0
    for index, event in enumerate(revision.play):
        # The last key takes the revision's own place in the log, so that it is the next to be undone.
        number = entry.number if keyed[-1:] == [index] else -entry.number * _MOST_IN_A_REVISION - index
        if isinstance(event, Bet):
            bets.append(Entry(number, event, entry.line))
            continue
        while others and others[0][0] <= cards:
            head.append(others.pop(0)[1])
        new = next(
            (old for old in replaced if _says_the_same(old.event, event)), Entry(number, event, entry.line)
        )
        replaced = [old for old in replaced if old is not new]
        cards += isinstance(event, Deal)
        head.append(replace(new, card_number=first + cards - 1) if isinstance(event, Deal) else new)
    script = [_naming_no_card_from(first + cards, old) for old in (*head, *(old for _, old in others))]
    dealt_to = {old.event.to.box for old in script if isinstance(old.event, Deal)}
    script = [old for old in script if not (events.is_revisable(old.event) and _is_idle_bet(old, dealt_to))]
    for bet in bets:
        if all(old.event != bet.event for old in script):
            script = inserted(script, bet, lambda other: other.card_number is not None)
    return script


def _says_the_same(old: events.Event, new: events.Event) -> bool:
    """No camera knows who stayed out of a double or a split, so what has been said of its stakes stands."""
    if isinstance(old, Double) and old.inferred and old != new:
        old = replace(old, amount=None)
    if isinstance(old, Double | Split) and old.inferred:
        return replace(old, without=()) == new or old == new
    return old == new


def _is_idle_bet(entry: Entry, dealt_to: set[int]) -> bool:
    return isinstance(entry.event, Bet) and entry.event.box not in dealt_to


def _find_decision(script: Script, card_number: int, wanted: Decision) -> Entry:
    end = next((i for i, old in enumerate(script) if old.card_number == card_number), len(script))
    for old in reversed(script[:end]):
        if old.card_number:
            break
        if isinstance(old.event, Decision) and is_same_decision(old.event, wanted):
            refuse_if_ruled_on(old)
            return old
    verb = type(wanted).__name__.lower()
    raise Refused(f"No {verb} of box {wanted.box} is recorded there. Look at the round again.")


def is_same_decision(one: Decision, other: Decision) -> bool:
    return (type(one), one.box, one.hand) == (type(other), other.box, other.hand)


def keys_ahead(script: Script, place: int) -> list[Entry]:
    """The keys of play between a place in the script and the card before it, the latest first."""
    since_card = takewhile(lambda entry: entry.card_number is None, reversed(script[:place]))
    return [entry for entry in since_card if isinstance(entry.event, _KEYS_OF_PLAY)]


def _with_insertion(script: Script, entry: Entry, insert: events.Insert) -> Script:
    new = replace(entry, event=insert.decision)
    script = inserted(script, new, lambda other: other.card_number == insert.card_number)
    ahead = script[script.index(new) - 1]
    if isinstance(insert.decision, Decision) and isinstance(ahead.event, events.Reveal):
        # The boxes decide before the hole card is turned.
        script = inserted(without(script, [new.number]), new, lambda other: other is ahead)
    if insert.back and (keys := keys_ahead(script, script.index(new))[: insert.back]):
        script = inserted(without(script, [new.number]), new, lambda other: other is keys[-1])
    if isinstance(late := insert.decision, Double | Split):
        for other in reversed(script[: script.index(new)]):
            if other.card_number:
                break
            old = other.event
            if isinstance(old, Double | Split) and is_same_decision(old, late):
                refuse_if_ruled_on(other)
                return without(script, [other.number])
    return script
