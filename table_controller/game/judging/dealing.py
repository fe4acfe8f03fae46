"""Cards and decisions, each checked as it comes. Nothing that happened is refused, and nothing is repaired.

The checks run in the order of `irregularities.ERRORS`. An offending card or decision is set aside, and moves
no turn; the exception is a card that leaves the order of the opening deal, from which play goes on.
"""

from collections.abc import Hashable
from typing import Any

from table_controller.game.cards import UNREAD, Card, is_ace, show_card
from table_controller.game.events import DEALER, Decision, Double, Split, Stand, Surrender, Target
from table_controller.game.felt import Felt, Hand
from table_controller.game.judging.betting import OPENING_DEAL
from table_controller.game.judging.irregularities import Findings
from table_controller.game.judging.table_state import TableState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play

_VERBS = {Stand: "stand", Double: "double", Split: "split", Surrender: "surrender"}
_CLOSED = {
    "void": "is void",
    "split_ace": "is a split ace and has had its one card",
    "bust": "was bust on {total}",
    "doubled": "had doubled and had its one card",
    "surrendered": "had surrendered",
    "blackjack": "has a blackjack",
    "on_21": "was on 21",
    "stood": "had stood on {total}",
}


class Dealing:
    def __init__(self, felt: Felt, table: TableState, findings: Findings) -> None:
        self._felt, self._table, self._findings = felt, table, findings
        self._in_turn: Hand | None = None

    # Cards

    def card(self, entry: Entry, card: Card, to: Target) -> None:
        felt = self._felt
        hand = felt.dealer if to.box == 0 else felt.hand_at(to.box, to.hand)
        if hand is None or not felt.boxes:
            self._card_to_nobody(entry, card, to)
            return
        if not felt.dealing:
            felt.dealing, felt.opening = True, order_of_play.opening_order(felt, self._table.rules)
            felt.line_up()
        if felt.opening and felt.opening[0] is hand:
            del felt.opening[0]
            self._give_opening_card(entry, card, hand)
        elif hand is felt.dealer:
            self._card_to_dealer(entry, card)
        else:
            self._card_to_box(entry, card, hand)

    def _card_to_nobody(self, entry: Entry, card: Card, to: Target) -> None:
        if not self._felt.boxes:
            # It may be a burn that nobody keyed, so its face is withheld.
            message, subject = "A card was drawn before any bet", "no bets"
            self._findings.offence(
                "card_to_empty_box", entry, message, subject, card_number=entry.card_number
            )
            return
        what = f"no hand {to.hand}" if to.box in self._felt.boxes else "no bet"
        message = f"Dealer gave {show_card(card)} to box {to.box}, which has {what}"
        self._offence("card_to_empty_box", entry, card, to, message, to.box)

    def _card_to_box(self, entry: Entry, card: Card, hand: Hand) -> None:
        felt, rules = self._felt, self._table.rules
        if reason := allowed.why_closed(hand, rules):
            code = "split_ace_extra_card" if reason == "split_ace" else "card_to_closed_hand"
            state = _CLOSED[reason].format(total=hand.spoken_total())
            message = f"Dealer gave {show_card(card)} to {felt.name_of(hand)}, which {state}"
            details = {} if reason == "split_ace" else {"reason": reason}
            if not self._offence(code, entry, card, felt.target_of(hand), message, hand, **details):
                return
        may_be_dealing_in = felt.opening or (len(hand.cards) < 2 and not hand.from_split)
        if may_be_dealing_in and self._is_opening_card(entry, card, hand):
            return
        if hand.passed and hand.lacks_card:
            hand.catching_up = True
        elif hand.passed and not hand.catching_up:
            message = f"Dealer gave {show_card(card)} to {felt.name_of(hand)} after play had passed it"
            if not self._offence(
                "out_of_turn", entry, card, felt.target_of(hand), message, self._going_back()
            ):
                return
        elif len(hand.cards) == 1:
            self._second_card_after_split(entry, hand)
        elif not hand.passed:
            if self._was_taken_back(entry, hand, show_card(card)):
                return
            self._give_turn(entry, hand)
        if hand.total == 21 and not (reason or hand.unread or hand.double_card_due):
            message = f"{felt.name_of(hand).capitalize()} drew {show_card(card)} on {hand.spoken_total()}"
            self._findings.report("card_on_21", entry, message, **_about(entry, card, felt.target_of(hand)))
        hand.double_card_due = False
        hand.add(card, entry.card_number or 0)
        felt.drawn.add(hand.box)

    def _card_to_dealer(self, entry: Entry, card: Card) -> None:
        felt, rules, dealer = self._felt, self._table.rules, self._felt.dealer
        if (felt.opening or not dealer.cards) and self._is_opening_card(entry, card, dealer):
            return
        if self._was_taken_back(entry, dealer, show_card(card)):
            return
        self.pass_hands(entry, dealer)
        drew = f"Dealer drew {show_card(card)} on {dealer.spoken_total()}"
        if dealer.unread:
            pass  # Judged when the face is entered, and the round is refereed again.
        elif not allowed.dealer_must_draw(dealer, rules):
            state = "was already bust" if dealer.total > 21 else f"stood at {dealer.total}"
            if not self._offence("dealer_overdraw", entry, card, DEALER, f"{drew}; the hand {state}", dealer):
                return
        elif not allowed.dealer_is_due_a_card(felt, rules) and not self._may_draw_for_unseen_insurance():
            message = f"{drew}, though no bet depended on it"
            self._findings.report("needless_draw", entry, message, **_about(entry, card, DEALER))
        dealer.add(card, entry.card_number or 0)
        felt.drawn.add(0)

    def _may_draw_for_unseen_insurance(self) -> bool:
        """Where a stake is not known, neither is the insurance beside it."""
        felt = self._felt
        unknown = any(bet.amount is None for box in felt.boxes.values() for bet in box.bets.values())
        offered = unknown and self._table.rules.insurance and allowed.shows_ace(felt.dealer)
        return len(felt.dealer.cards) == 1 and (offered or felt.stray_insurance)

    # The opening deal

    def _is_opening_card(self, entry: Entry, card: Card, hand: Hand) -> bool:
        """Deal with a card that is not the next of the opening deal. False if it is a card of play."""
        felt = self._felt
        if len(hand.cards) + felt.opening.count(hand) < (1 if hand is felt.dealer else 2):
            hand.catching_up = hand.passed
            self._give_opening_card(entry, card, hand)  # The card that it missed.
            return True
        place = felt.opening.index(hand) if hand in felt.opening else None
        skipped = felt.opening[:place]
        if missed := self._first_missed(skipped):
            message = (
                f"Dealer gave {show_card(card)} to {felt.name_of(hand)}; {felt.name_of(missed)} was next"
            )
            at, belongs = felt.target_of(hand), felt.target_of(missed)
            if not self._offence(
                "out_of_turn", entry, card, at, message, OPENING_DEAL, counts=True, belongs=belongs
            ):
                return True
        if place is None:
            felt.opening = []
            return False
        felt.opening = [other for other in felt.opening[place + 1 :] if other not in skipped]
        self._give_opening_card(entry, card, hand)
        return True

    def _first_missed(self, skipped: list[Hand]) -> Hand | None:
        felt = self._felt
        return next((h for h in skipped if h is felt.dealer or not felt.boxes[h.box].may_be_left_out), None)

    def _give_opening_card(self, entry: Entry, card: Card, hand: Hand) -> None:
        hand.add(card, entry.card_number or 0)
        if hand.box:
            self._felt.boxes[hand.box].first_cards.append(card)

    def admit_late_box(self, number: int) -> None:
        """A box whose first bet came late is dealt in, if the first pass has not gone by it."""
        felt = self._felt
        order = order_of_play.opening_order(felt, self._table.rules)
        hand = felt.boxes[number].hands[0]
        dealt = len(order) - 2 - len(felt.opening)
        if (
            order.index(hand) >= dealt
            and felt.opening == [other for other in order if other is not hand][dealt:]
        ):
            felt.opening = order[dealt:]

    # Decisions

    def decision(self, entry: Entry, decision: Decision) -> None:
        felt, hand = self._felt, self._felt.hand_at(decision.box, decision.hand)
        verb = _VERBS[type(decision)]
        if hand is None or not hand.cards:
            if not isinstance(decision, Stand):
                self._decision_for_nobody(entry, Target(decision.box, decision.hand), verb)
            return
        if isinstance(decision, Stand) and (hand.stood or (hand.passed and not hand.catching_up)):
            return  # It says again what play has already said.
        if not self._is_in_turn(entry, decision, hand, verb):
            return
        if not isinstance(decision, Surrender) and self._was_taken_back(entry, hand, f"the {verb}"):
            return
        if why := self._why_not(decision, hand):
            if not isinstance(decision, Surrender) and self._incomplete_before(hand):
                self.pass_hands(entry, hand)
            message = f"{felt.name_of(hand).capitalize()} took a {verb} on {hand.spoken_total()}, but {why}"
            if not self._decision_offence(f"{verb}_not_allowed", entry, hand, message):
                return
        hand.inferred = hand.inferred or decision.inferred
        if isinstance(decision, Stand):
            self._stand(entry, hand)
        elif isinstance(decision, Double):
            self._double(entry, hand, decision)
        elif isinstance(decision, Split):
            self._split(entry, hand, decision)
        else:
            self._surrender(entry, hand, decision)

    def _decision_for_nobody(self, entry: Entry, at: Target, verb: str) -> None:
        felt = self._felt
        if felt.hand_at(*at):
            code, what = "out_of_turn", "no card"
        else:
            code, what = f"{verb}_not_allowed", f"no hand {at.hand}" if at.box in felt.boxes else "no bet"
        message = f"A {verb} was recorded for box {at.box}, which has {what}"
        self._findings.offence(code, entry, message, at.box if felt.boxes else "no bets", at=at)

    def _is_in_turn(self, entry: Entry, decision: Decision, hand: Hand, verb: str) -> bool:
        felt = self._felt
        if felt.opening and not isinstance(decision, Surrender):
            if missed := self._first_missed(felt.opening):
                message = f"A {verb} on {felt.name_of(hand)} came while {felt.name_of(missed)} was due a card"
                if not self._findings.offence(
                    "out_of_turn", entry, message, OPENING_DEAL, at=felt.target_of(hand)
                ):
                    return False
            felt.opening = []
        if hand.stood or (hand.passed and not hand.catching_up):
            message = f"{felt.name_of(hand).capitalize()} took a {verb} after its turn was over"
            if not self._decision_offence("out_of_turn", entry, hand, message, self._going_back()):
                return False
            hand.stood, hand.catching_up = False, hand.passed
        return True

    def _why_not(self, decision: Decision, hand: Hand) -> str | None:
        felt, rules = self._felt, self._table.rules
        if isinstance(decision, Stand):
            return None
        if isinstance(decision, Surrender):
            return allowed.why_not_surrender(hand, felt.dealer, rules, decision.without)
        if isinstance(decision, Double):
            why = allowed.why_not_double(hand, rules, decision.without)
        else:
            why = allowed.why_not_split(hand, len(felt.boxes[hand.box].hands), rules, decision.without)
        if why is None and rules.maximum_covers == "all_stakes":
            return allowed.why_not_raise(felt, hand, decision.without, self._table.limits.maximum)
        return why

    def _decision_offence(
        self, code: str, entry: Entry, hand: Hand, message: str, subject: Hashable = None
    ) -> bool:
        """A decision that follows from a stray or a missed card joins that card's flag."""
        if entry.treatment == "returned":
            return True
        cause = OPENING_DEAL if len(hand.cards) < 2 and not hand.from_split else hand
        subject = cause if self._findings.has_subject(cause) else subject
        return self._findings.offence(code, entry, message, subject, at=self._felt.target_of(hand))

    def _stand(self, entry: Entry, hand: Hand) -> None:
        if hand.lacks_card and (hand.from_split or hand.doubled):
            self.pass_hands(entry, hand, inclusive=True)
        elif allowed.is_finished(hand, self._table.rules):
            self.pass_hands(entry, hand)
            hand.stood = allowed.why_closed(hand, self._table.rules) in (None, "split_ace")
        elif len(hand.cards) >= 2:
            self._give_turn(entry, hand)
            hand.stood = True

    def _double(self, entry: Entry, hand: Hand, double: Double) -> None:
        rules = self._table.rules
        self._give_turn(entry, hand)
        hand.doubled = hand.double_card_due = True
        hand.not_doubled_by = frozenset(double.without)
        if rules.double_on in allowed.DOUBLE_TOTALS and not rules.doubled_ace_counts_11:
            hand.has_ace, hand.total = False, hand.hard_total

    def _split(self, entry: Entry, hand: Hand, split: Split) -> None:
        if len(hand.cards) < 2:
            return
        self._give_turn(entry, hand)
        box = self._felt.boxes[hand.box]
        box.declined_split |= frozenset(split.without)
        # A split whose stake was given back is still played out, for nobody.
        absent = frozenset(box.bets) if entry.treatment == "returned" else box.declined_split
        new = Hand(
            hand.box, from_split=True, inferred=hand.inferred, not_staked_by=hand.not_staked_by | absent
        )
        new.passed, new.catching_up = hand.passed, hand.catching_up
        hand.split_aces = new.split_aces = all(is_ace(card) for card in hand.cards)
        hand.from_split = True
        new.add(*hand.take_card(0 if split.swapped else -1))
        box.hands.insert(box.hands.index(hand) + 1, new)
        self._felt.line_up()

    def _surrender(self, entry: Entry, hand: Hand, surrender: Surrender) -> None:
        box = self._felt.boxes[hand.box]
        if surrender.without:
            box.surrendered_by |= box.bets.keys() - surrender.without
            hand.not_staked_by |= box.surrendered_by
        hand.surrendered = not surrender.without or box.bets.keys() <= box.surrendered_by
        if self._felt.drawn - {hand.box}:
            message = f"Box {hand.box} surrendered after another box had drawn"
            self._findings.report("late_surrender", entry, message, at=Target(hand.box))

    # The turn

    def _give_turn(self, entry: Entry, hand: Hand) -> None:
        """A hand draws or decides, which says that every hand before it has finished."""
        if hand is not self._in_turn and not hand.passed:
            self.pass_hands(entry, hand)
        if hand.from_split:
            box = self._felt.boxes[hand.box]
            box.ahead = None
            at_once = self._table.rules.split_second_cards == "at_once"
            later = box.hands[box.hands.index(hand) + 1 :]
            if any((len(other.cards) == 1) == at_once for other in later):
                self._notice_split_order(entry, hand)

    def _going_back(self) -> Hashable:
        """A dealer who goes back, and plays on from there, makes one mistake over however many hands."""
        return "back from", self._in_turn

    def _second_card_after_split(self, entry: Entry, hand: Hand) -> None:
        """It passes no hand of its own box: which order it was dealt in shows only later."""
        box = self._felt.boxes[hand.box]
        box.ahead = hand
        later = box.hands[box.hands.index(hand) + 1 :]
        if self._table.rules.split_second_cards == "in_turn" and any(len(other.cards) > 1 for other in later):
            self._notice_split_order(entry, hand)

    def _notice_split_order(self, entry: Entry, hand: Hand) -> None:
        box = self._felt.boxes[hand.box]
        if not box.order_noticed:
            box.order_noticed = True
            at_once = self._table.rules.split_second_cards == "at_once"
            how = (
                "before the next had its second card" if at_once else "after a later one had its second card"
            )
            message = f"A split hand of box {box.number} played {how}"
            self._findings.report("split_deal_order", entry, message, at=self._felt.target_of(hand))

    def _incomplete_before(self, hand: Hand, inclusive: bool = False) -> list[Hand]:
        hands = self._felt.hands
        before = hands[: hands.index(hand) + inclusive] if hand.box else hands
        return [h for h in before if not h.passed and (h.doubled or h.from_split) and h.lacks_card]

    def _was_taken_back(self, entry: Entry, hand: Hand, what: str) -> bool:
        """Play jumped past an incomplete hand, but the dealer went back as if that had not happened."""
        if entry.treatment != "set_aside" or not (incomplete := self._incomplete_before(hand)):
            return False
        message = f"{self._moved_on_from(incomplete[0])}; the dealer went back, so {what} is set aside"
        self._findings.offence("hand_incomplete", entry, message, at=self._felt.target_of(incomplete[0]))
        return True

    def _moved_on_from(self, hand: Hand) -> str:
        lacks = "the card for its double" if hand.doubled else "its second card"
        return f"Play moved on while {self._felt.name_of(hand)} was without {lacks}"

    def pass_hands(self, entry: Entry, hand: Hand, inclusive: bool = False) -> None:
        """Play moves on to `hand`, or beyond it if `inclusive`."""
        if (hand is not self._in_turn or inclusive) and not hand.passed:
            self.flag_incomplete(entry, self._incomplete_before(hand, inclusive))
            self._in_turn = hand
        for other in self._felt.hands:
            if other is hand:
                other.passed = other.passed or inclusive
                break
            other.passed = True
            other.catching_up = other.catching_up and hand.box != 0

    def flag_incomplete(self, entry: Entry, hands: list[Hand]) -> None:
        if not hands:
            return
        message = self._moved_on_from(hands[0])
        self._findings.report("hand_incomplete", entry, message, at=self._felt.target_of(hands[0]))
        answer = self._findings.answered.get((entry.number, "hand_incomplete"))
        for hand in hands:
            hand.as_it_lies = answer in ("let_stand", "dismiss")

    def _offence(
        self, code: str, entry: Entry, card: Card, at: Target, message: str, subject: Hashable, **details: Any
    ) -> bool:
        return self._findings.offence(code, entry, message, subject, **_about(entry, card, at), **details)


def _about(entry: Entry, card: Card, at: Target) -> dict[str, Any]:
    return {"at": at, "card": None if card == UNREAD else card, "card_number": entry.card_number}
