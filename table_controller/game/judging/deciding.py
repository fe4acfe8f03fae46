"""Each decision, checked as it comes. One that offends is set aside, and moves no turn."""

from collections.abc import Hashable

from table_controller.game.cards import is_ace
from table_controller.game.events import Decision, Double, FlagCode, Hit, Split, Stand, Surrender, Target
from table_controller.game.felt import Hand
from table_controller.game.judging import hole_card, turns
from table_controller.game.judging.dealing import first_missed
from table_controller.game.judging.findings import OPENING_DEAL
from table_controller.game.judging.phases import advance
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play

_NOT_ALLOWED: dict[type, FlagCode] = {
    Stand: "stand_not_allowed",
    Double: "double_not_allowed",
    Split: "split_not_allowed",
    Surrender: "surrender_not_allowed",
}
# Split hands get ids above any box's.
_SPLIT_IDS = 100


def decide(state: RoundState, entry: Entry, decision: Decision) -> None:
    felt, hand = state.felt, state.felt.hand_at(decision.box, decision.hand)
    if felt.void:
        return
    if hand is None or not hand.cards:
        if not isinstance(decision, Stand | Hit):
            _decision_for_nobody(state, entry, decision)
        return
    if isinstance(decision, Stand) and (hand.call == "stood" or hand.passed == "for_good"):
        return  # It says again what play has already said.
    if isinstance(decision, Hit):
        _hit(state, entry, hand)
    elif _is_in_turn(state, entry, decision, hand) and _is_in_play(state, entry, decision, hand):
        hand.inferred = hand.inferred or decision.inferred
        if isinstance(decision, Stand):
            _stand(state, entry, hand)
        elif isinstance(decision, Double):
            _double(state, entry, hand, decision)
        elif isinstance(decision, Split):
            _split(state, entry, hand, decision)
        else:
            _surrender(state, entry, hand, decision)


def _verb(decision: Decision) -> str:
    return type(decision).__name__.lower()


def _decision_for_nobody(state: RoundState, entry: Entry, decision: Decision) -> None:
    felt, at = state.felt, Target(decision.box, decision.hand)
    code: FlagCode = "out_of_turn"
    what = "no card"
    if not felt.hand_at(*at):
        code, what = _NOT_ALLOWED[type(decision)], f"no hand {at.hand}" if at.box in felt.boxes else "no bet"
    message = f"A {_verb(decision)} was recorded for box {at.box}, which has {what}"
    state.findings.offence(code, entry, message, at.box if felt.boxes else "no bets", at=at)


def _moves_the_turn(state: RoundState, decision: Decision) -> bool:
    """An early surrender is called before the boxes play, by any of them."""
    return not isinstance(decision, Surrender) or state.table.rules.surrender_when == "late"


def _is_in_turn(state: RoundState, entry: Entry, decision: Decision, hand: Hand) -> bool:
    felt = state.felt
    if felt.opening and _moves_the_turn(state, decision):
        if (missed := first_missed(felt, felt.opening)) and not _interrupts_deal(
            state, entry, decision, hand, missed
        ):
            return False
        felt.opening = ()
        advance(felt, "all_dealt")
    if hand.passed and hole_card.was_turned_early(state, hand):
        return hole_card.resume_boxes(state, entry, hand)
    if hand.call == "stood" or hand.passed == "for_good":
        message = f"{felt.name_of(hand).capitalize()} took a {_verb(decision)} after its turn was over"
        if not _offence(state, "out_of_turn", entry, hand, message, turns.going_back(state)):
            return False
        hand.call = None if hand.call == "stood" else hand.call
        hand.passed = "catching_up" if hand.passed else None
    return True


def _interrupts_deal(state: RoundState, entry: Entry, decision: Decision, hand: Hand, missed: Hand) -> bool:
    felt = state.felt
    came = f"A {_verb(decision)} on {felt.name_of(hand)} came"
    if missed is felt.dealer and order_of_play.is_hole_card_next(felt, state.table.rules):
        return hole_card.flag_missing(state, entry, f"{came} with no hole card dealt")
    message = f"{came} while {felt.name_of(missed)} was due a card"
    return state.findings.offence("out_of_turn", entry, message, OPENING_DEAL, at=felt.target_of(hand))


def _is_in_play(state: RoundState, entry: Entry, decision: Decision, hand: Hand) -> bool:
    """The rules allow it, or the dealer played it out although they do not."""
    moves_the_turn = _moves_the_turn(state, decision)
    is_set_aside = entry.treatment == "set_aside" and moves_the_turn
    if is_set_aside and turns.was_taken_back(state, entry, hand, f"the {_verb(decision)}"):
        return False
    why = allowed.why_not(decision, state.felt, hand, state.table.rules, state.table.limits.maximum)
    if why is None:
        return True
    if moves_the_turn and turns.incomplete_before(state, hand):
        turns.pass_hands(state, entry, hand)
    name = state.felt.name_of(hand).capitalize()
    message = f"{name} took a {_verb(decision)} on {hand.spoken_total()}, but {why}"
    return _offence(state, _NOT_ALLOWED[type(decision)], entry, hand, message)


def _offence(
    state: RoundState, code: FlagCode, entry: Entry, hand: Hand, message: str, subject: Hashable = None
) -> bool:
    """A decision that follows from a stray or a missed card joins that card's flag."""
    if entry.treatment == "returned":
        return True
    cause = OPENING_DEAL if len(hand.cards) < 2 and not hand.split_from else ("hand", hand.id)
    subject = cause if state.findings.has_subject(cause) else subject
    return state.findings.offence(code, entry, message, subject, at=state.felt.target_of(hand))


def _ask_for_card(state: RoundState, hand: Hand) -> None:
    if state.table.rules.play_order == "as_decided":
        state.felt.asked += (hand.box,)


def _hit(state: RoundState, entry: Entry, hand: Hand) -> None:
    """It only says where the next card goes. Whether the hand may have that is judged with the card."""
    if not (
        state.felt.opening or hand.passed or hand.lacks_card or allowed.why_closed(hand, state.table.rules)
    ):
        turns.give_turn(state, entry, hand)
        _ask_for_card(state, hand)


def _stand(state: RoundState, entry: Entry, hand: Hand) -> None:
    rules = state.table.rules
    if (hand.split_from or hand.double) and hand.lacks_card:
        turns.pass_hands(state, entry, hand, inclusive=True)
    elif allowed.is_finished(hand, rules):
        turns.pass_hands(state, entry, hand)
        if allowed.why_closed(hand, rules) in (None, "split_ace"):
            hand.call = "stood"
    elif len(hand.cards) >= 2:
        turns.give_turn(state, entry, hand)
        hand.call = "stood"


def _double(state: RoundState, entry: Entry, hand: Hand, double: Double) -> None:
    rules, bets = state.table.rules, state.felt.boxes[hand.box].bets
    turns.give_turn(state, entry, hand)
    _ask_for_card(state, hand)
    hand.double, hand.not_doubled_by = "card_due", frozenset(double.without)
    hand.doubled_for = None if double.amount == bets[min(bets)].amount else double.amount
    if rules.double_on in allowed.DOUBLE_TOTALS and not rules.doubled_ace_counts_11:
        hand.has_ace, hand.total = False, hand.hard_total


def _split(state: RoundState, entry: Entry, hand: Hand, split: Split) -> None:
    if len(hand.cards) < 2:
        return
    felt = state.felt
    turns.give_turn(state, entry, hand)
    _ask_for_card(state, hand)
    box = felt.boxes[hand.box]
    box = felt.boxes[hand.box] = box._replace(declined_split=box.declined_split | frozenset(split.without))
    # A split whose stake was given back is still played out, for nobody.
    absent = frozenset(box.bets) if entry.treatment == "returned" else box.declined_split
    hand.split_from = "aces" if all(is_ace(card) for card in hand.cards) else "pair"
    new = Hand(hand.box, _SPLIT_IDS + len(felt.hands), split_from=hand.split_from, passed=hand.passed)
    new.inferred, new.not_staked_by = hand.inferred, hand.not_staked_by | absent
    new.add(*hand.take_card(0 if split.swapped else -1))
    felt.hands.insert(felt.hands.index(hand) + 1, new)


def _surrender(state: RoundState, entry: Entry, hand: Hand, surrender: Surrender) -> None:
    felt = state.felt
    if _moves_the_turn(state, surrender):
        turns.give_turn(state, entry, hand)
    elif felt.drawn - {hand.box}:
        message = f"Box {hand.box} surrendered after another box had drawn"
        state.findings.report("late_surrender", entry, message, at=Target(hand.box))
    box = felt.boxes[hand.box]
    if surrender.without:
        leaving = box.surrendered_by | (box.bets.keys() - surrender.without)
        box = felt.boxes[hand.box] = box._replace(surrendered_by=leaving)
        hand.not_staked_by |= leaving
    is_whole = not surrender.without or box.bets.keys() <= box.surrendered_by
    hand.call = "surrendered" if is_whole else None
