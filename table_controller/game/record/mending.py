"""From what the dealer says lies on the felt to the corrections that make the record say so.

The dealer names a hand, not a moment. So each place in the round's order is tried, and the one that gives
that hand with the fewest errors is written down. Nothing here changes the round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from table_controller.game import events
from table_controller.game.cards import UNREAD, Card
from table_controller.game.errors import Refused
from table_controller.game.events import Burn, Clear, Deal, Decision, Event, Insert, Mend, Target
from table_controller.game.judging.state import RoundState
from table_controller.game.record.corrections import corrected, is_same_decision, keys_ahead
from table_controller.game.record.late_changes import late_key
from table_controller.game.record.mends import mended
from table_controller.game.record.referee import Referee
from table_controller.game.record.round import Round
from table_controller.game.script import Entry, Script, find_card, without
from table_controller.game.sheet import order_of_play

_RESTAKED = "The stakes were keyed after the round's first cards were seen, and are not the last round's"


def is_correction(stake: events.Staking, round_: Round) -> bool:
    """Whether the stake would go into the record ahead of cards that are already there."""
    return corrected(round_.script, Entry(0, stake), round_.play) is not None


def add_card(round_: Round, card: Card, to: Target, position: int | None) -> list[Event]:
    """`position` is the card's place in its hand, from 1. By default it is the last.

    An unread card is a hole card, whose face the dealer does not know yet.
    """
    number, is_hole = round_.cards_dealt + 1, card == UNREAD
    index = position - 1 if position else len(_card_numbers(round_.play, to))
    # A card that was taken for a burn has been counted already, and has its place in the order.
    burns = [entry.event.card for entry in round_.script if isinstance(entry.event, Burn)]
    tries: list[events.Correction] = [events.Unburn(n) for n, face in enumerate(burns, 1) if face == card]
    is_blind = "no_camera" in round_.play.gaps or bool(round_.play.placed)
    for by_turn in (True, False) if is_blind else (False,):
        tries += [
            Insert(before, Deal(card, to, by_turn, is_hole), back=back) for before, back in _places(round_)
        ]

    best: tuple[tuple[bool, int], events.Correction] | None = None
    for correction in tries:
        play = round_.referee_as_if(_script_with(round_, correction, number))
        hole = play.felt.hole
        if (
            (hole and hole.card_number == number)
            if is_hole
            else _card_numbers(play, to)[index : index + 1] == [number]
        ):
            is_out_of_order = isinstance(correction, Insert) and correction.decision == Deal(
                card, to, down=is_hole
            )
            misfit = is_out_of_order, len(play.findings.open_errors())
            best = (misfit, correction) if best is None or misfit < best[0] else best
    if best is None:
        raise Refused(
            "That hand cannot take the card there. First put right what came earlier, such as its bet, "
            "a split, or a stand that was keyed by mistake."
        )
    return [Mend(best[1], round_.number)]


def _card_numbers(play: RoundState, to: Target) -> list[int]:
    """A hand's cards as they lie, the hole card among them."""
    hand, hole = play.felt.hand_at(*to), play.felt.hole
    numbers = list(hand.card_numbers) if hand else []
    if hole and not to.box:
        numbers = [number for number in numbers if number != hole.card_number]
        numbers.insert(hole.position - 1, hole.card_number)
    return numbers


def add_decision(round_: Round, decision: Decision, card_number: int | None) -> list[Event]:
    """With `card_number` it came before that card, and otherwise wherever the hand could have made it."""
    late = late_key(decision, round_.play)  # This one takes its place.
    has_card = any(entry.card_number == card_number for entry in round_.script)
    before_card = card_number if has_card or card_number is None else round_.cards_dealt + 1
    places = [place for place in _places(round_) if before_card in (None, place[0])]

    def misfit(insert: Insert) -> tuple[bool, bool, int]:
        script = without(_script_with(round_, insert), [late.number] if late else [])
        place = next(i for i, entry in enumerate(script) if entry.number == len(round_.log) + 1)
        then, play = round_.referee_as_if(script[:place]), round_.referee_as_if(script)
        hand = then.felt.hand_at(decision.box, decision.hand)
        errors = play.findings.open_errors()
        is_wrong = hand is None or any(script[place] in found.offenders for found in errors)
        return is_wrong, order_of_play.awaited(then.felt, then.table.rules)[1] is not hand, len(errors)

    insert = min((Insert(before, decision, back=back) for before, back in places), key=misfit)
    mends: list[Event] = [Mend(insert, round_.number)]
    if late and any(entry.number == late.number for entry in _script_with(round_, insert)):
        mends.append(Mend(events.Retract(next_card(round_, late), decision), round_.number, joined=True))
    return mends


def next_round(referee: Referee, round_: Round, card_number: int, stakes: Sequence[Event]) -> list[Event]:
    """That card and all after it begin the next round, or this one if they came ahead of its stakes."""
    first, _ = find_card(round_.script, card_number)
    place = round_.script.index(first)
    onward = round_.script[place:]
    home: Round | None = round_
    if round_.referee_as_if(round_.script[:place]).felt.boxes:
        home = referee.kept(round_.number + 1) if round_.ended else None
    else:
        onward = list(takewhile(lambda entry: not isinstance(entry.event, events.Bet), onward))
    moved = [entry for entry in onward if isinstance(entry.event, Deal | Decision)]
    if not (stakes or (home and home.play.felt.boxes)):
        raise Refused("Say what is staked on the round that these cards begin.")
    if stakes and home and home.play.felt.boxes:
        raise Refused("That round has its stakes already. Correct them afterwards if they are wrong.")

    mends: list[Event] = []
    for entry in reversed(moved):
        if isinstance(entry.event, Decision):
            leaving: events.Correction = events.Retract(round_.cards_dealt + 1, entry.event)
        else:
            leaving = events.Drop(entry.card_number or 0, "next_round")
        mends.append(Mend(leaving, round_.number, joined=bool(mends)))
    mends += [] if home else [Clear()]
    mends += [replace(stake, joined=True) for stake in stakes if isinstance(stake, events.Bet | events.Side)]

    number = home.number if home else round_.number + 1
    staying = round_.script[place + len(onward) :] if home is round_ else home.script if home else []
    later = [entry.card_number for entry in staying if entry.card_number]
    # With no later card they go last, which a number past any that the round will reach says.
    before = later[0] if later else (home.cards_dealt if home else 0) + len(moved) + 1
    why = "" if _are_last_stakes(referee, number, home, stakes) else _RESTAKED
    for entry in moved:
        event = entry.event
        if isinstance(event, Deal | Decision):
            arriving = Deal(event.card, Target(1), by_turn=True) if isinstance(event, Deal) else event
            mends.append(Mend(Insert(before, arriving), number, joined=True, why=why))
            why = ""
    return mends


def _are_last_stakes(referee: Referee, number: int, home: Round | None, stakes: Sequence[Event]) -> bool:
    """Repeating the last round's stakes can owe nothing to the cards."""
    if number - 1 not in (*referee.recent, referee.round):
        return False
    last = referee.kept(number - 1)
    felt = home.play.felt if home and not stakes else last.referee_as_if([Entry(1, s) for s in stakes]).felt
    opening = {place: amount for place, amount in last.play.felt.amounts().items() if place[2] != "insurance"}
    return felt.amounts() == opening


def drop_card(referee: Referee, round_: Round, card_number: int, is_burn: bool) -> list[Event]:
    entry, deal = find_card(round_.script, card_number)
    is_last = next_card(round_, entry) > round_.cards_dealt
    if is_burn and is_last and round_.number == referee.last_ended and referee.burns_due:
        # It is the burn that the shuffle after this round is waiting for.
        return [Mend(events.Drop(card_number, "next_round"), round_.number), Burn(deal.card)]
    return [Mend(events.Drop(card_number, "burn" if is_burn else "twice"), round_.number)]


def last_action(referee: Referee, round_: Round) -> list[tuple[Round, Entry]]:
    """What the dealer last did to a round, in the order done. It may have begun in the round before."""
    if round_.number == referee.round and (swept := referee.reopenable):
        return [(swept, Entry(len(swept.log), Clear()))]
    action: list[tuple[Round, Entry]] = []
    before = [referee.kept(round_.number - 1)] if round_.number - 1 in referee.recent else []
    for each in (round_, *before):
        for entry in reversed(each.mends.undoable(each.script)):
            if each is round_ and action and _is_carried(action[0][1]) and not _is_part_of_carrying(entry):
                break
            action.insert(0, (each, entry))
            if not getattr(entry.event, "joined", False):
                return action
        if not action:
            break
    return action


def _is_carried(entry: Entry) -> bool:
    mend = entry.event
    return isinstance(mend, Mend) and mend.joined and entry.card_number is not None


def _is_part_of_carrying(entry: Entry) -> bool:
    mend = entry.event
    return isinstance(mend, Mend) and (
        mend.joined or isinstance(mend.correction, events.Drop | events.Retract)
    )


def undo(referee: Referee, round_: Round) -> list[Event]:
    if not (action := last_action(referee, round_)):
        raise Refused("Nothing has been keyed in this round that can be undone.")
    return [
        Mend(events.Reopen() if isinstance(entry.event, Clear) else events.Undo(), each.number, joined=n > 0)
        for n, (each, entry) in enumerate(reversed(action))
    ]


def retraction(round_: Round, decision: Decision) -> events.Retract | None:
    """What takes back the latest such decision, if the record has one."""
    for entry in reversed(round_.script):
        if isinstance(entry.event, Decision) and is_same_decision(entry.event, decision):
            return events.Retract(next_card(round_, entry), entry.event, round_.number)
    return None


def next_card(round_: Round, entry: Entry) -> int:
    """The number of the first card after an entry, or of the round's next if there is none."""
    later = round_.script[round_.script.index(entry) + 1 :]
    return next((each.card_number for each in later if each.card_number), round_.cards_dealt + 1)


def _places(round_: Round) -> Iterator[tuple[int, int]]:
    """Every place in the order of play, as `Insert` names it, the latest first."""
    script = round_.script
    end = next((i for i, entry in enumerate(script) if isinstance(entry.event, Clear)), len(script))
    cards = [(entry.card_number, i) for i, entry in enumerate(script) if entry.card_number]
    for card_number, place in reversed([*cards, (round_.cards_dealt + 1, end)]):
        for back in range(len(keys_ahead(script, place)) + 1):
            yield card_number, back


def _script_with(round_: Round, correction: events.Correction, card_number: int | None = None) -> Script:
    mend = Mend(correction)
    return mended(round_.script, Entry(len(round_.log) + 1, mend, None, card_number), mend, round_.play)
