"""Watches one round's chips from its first card until the next, and keeps its flags in step with them."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import pairwise

from table_controller.fusion.clerk import Clerk
from table_controller.fusion.stakes import ledger, uncounted
from table_controller.fusion.stakes.dues import Calendar, Dues, Fault
from table_controller.fusion.stakes.knowledge import Knowledge
from table_controller.fusion.stakes.piles import total
from table_controller.fusion.stakes.reading import Reading
from table_controller.fusion.stakes.seating import seat
from table_controller.game.events import ChipReport, Double, Event, Insert, is_counted
from table_controller.game.judging.irregularities import FOR_SURVEILLANCE
from table_controller.game.record.round import Round
from table_controller.game.sheet import allowed

MOST_REPORTS = 60
"""In one round. A camera that cannot make up its mind must not fill the record."""
_DOUBLE_WAIT_S = 8.0
_OLDEST_S = 3600.0

Where = tuple[int, bool]


class Watch:
    def __init__(self, clerk: Clerk, known: Knowledge, offer: Callable[[Event], None], round_: Round) -> None:
        self._clerk, self._known, self.round = clerk, known, round_.number
        self.reading = Reading(clerk, known, offer, self.round)
        self.swept_s = math.inf
        self._manners = known.manners(round_.play.table.dealer)
        self._calendar, self._events_seen = Calendar(), -1
        self._dues: dict[Where, Dues] = {}
        self._verdicts: dict[Where, ledger.Verdict] = {}
        self._settlings: dict[int, uncounted.Settling] = {}
        self._raised: dict[Where, Fault] = {}
        self._reports = 0

    def is_behind(self, round_: Round) -> bool:
        return self._events_seen != len(round_.log)

    def advance(self, round_: Round, is_felt_bare: bool) -> None:
        clerk, play = self._clerk, round_.play
        self.reading.advance(play)
        if self.is_behind(round_):
            self._events_seen, self._dues = len(round_.log), self._calendar.dues(play, clerk.now_s)
        if is_felt_bare and play.is_decided():
            self.swept_s = min(self.swept_s, clerk.now_s)
        if play.is_decided() or play.felt.swept:
            for doubt in [doubt for doubt in clerk.doubts if doubt.question.kind == "stake"]:
                clerk.close(doubt)
        for where in sorted(self._dues.keys() | self._raised.keys()):
            if where[0] <= len(self._known.layout.boxes):
                self._follow(where, self._fault(where, round_) if where in self._dues else None, round_)

    # Judging

    def _fault(self, where: Where, round_: Round) -> Fault | None:
        (box, is_insurance), play, reading = where, round_.play, self.reading
        dues, felt, rules = self._dues[where], play.felt, play.table.rules
        if not is_insurance and reading.is_trusted and (differs := reading.disagreement(box, felt, rules)):
            return differs
        verdict = self._verdicts[where] = self._counted(where, round_)
        fault = verdict.fault
        if not is_insurance and dues.raises:
            fault = self._raises(box, verdict, round_)
        if not is_insurance:
            seen_from_above = self._uncounted(box)
            fault = (fault or seen_from_above) if verdict.is_blind else fault
        if fault and fault.reason in ("loser_left", "underpaid") and verdict.is_left:
            fault = fault if self._manners.has("settles_first") else None
        # Even money that nobody keyed is paid at once, and at other odds.
        may_take_even_money = rules.even_money and allowed.shows_ace(felt.dealer)
        if may_take_even_money and allowed.is_blackjack(felt.first_hand(box), rules):
            return None if box in felt.boxes and not felt.boxes[box].took_even_money else fault
        return fault

    def _counted(self, where: Where, round_: Round) -> ledger.Verdict:
        (box, is_insurance), reading, known = where, self.reading, self._known
        opening, patch, dues = reading.openings.get(where), known.patch(*where), self._dues[where]
        if not (reading.is_trusted and known.trust.is_trusted and opening):
            return ledger.Verdict(is_blind=True)
        if patch.lost_s > reading.first_card_s:
            return self._verdicts.get(where) or ledger.Verdict(is_blind=True)
        if not is_insurance and not reading.seatings[box].mains:
            late = self._late_bet(box, round_)
            return ledger.Verdict(late, is_blind=late is None)
        if not (is_insurance or reading.agrees(box, round_.play.felt)):
            return ledger.Verdict(is_blind=True)
        is_spot = None if is_insurance else partial(known.is_spot, box, round_.play.table.rules)
        terms = ledger.Terms(self._clerk.now_s, self.swept_s, self._manners.patience_s, is_spot, known.chips)
        return ledger.judge(patch, opening, dues, terms)

    def _late_bet(self, box: int, round_: Round) -> Fault | None:
        """On a box that was bare at the first card, and has been dealt to."""
        known, decided_s = self._known, self._dues[box, False].decided_s
        earlier = known.patch(box).handled(-math.inf, self.reading.first_card_s)
        if [each.what for each in earlier if each.what in ("put", "cleared")][-1:] == ["put"]:
            return None  # The overhead camera saw a bet that the side cameras missed.
        for sight in known.patch(box).sights:
            if (
                self.reading.first_card_s < sight.hidden_s < decided_s
                and not self.reading.seatings[box].strays
            ):
                mains = seat(sight.piles, known.radius_mm(box), known.places, round_.play.table.rules).mains
                if mains:
                    piles = [pile for main in mains for pile in main.piles]
                    seen = total(piles) if all(pile.is_sure for pile in piles) else None
                    return Fault("bet_placed_late", None, seen and seen * 0, seen, sight.hidden_s, sight.at_s)
        return None

    def _uncounted(self, box: int) -> Fault | None:
        dues, first_card_s = self._dues[box, False], self.reading.first_card_s
        handlings = self._known.patch(box).handlings
        if self._known.overhead_lost_s > first_card_s or dues.decided_s == math.inf or not handlings:
            return None
        moments = uncounted.Moments(first_card_s, self.swept_s, self._clerk.now_s)
        settling = self._settlings[box] = uncounted.settling(handlings, dues, moments)
        # Either habit shows that this camera tells the dealer's hands from the players'.
        if not (self._manners.has("takes_losers") or self._manners.has("pays_winners")):
            return None
        is_usual = settling.habit is None or self._manners.has(settling.habit)
        return uncounted.meddling(handlings, dues, moments) or (settling.fault if is_usual else None)

    def _raises(self, box: int, verdict: ledger.Verdict, round_: Round) -> Fault | None:
        """What the stakes of a box's doubles and splits settle, or leave in doubt."""
        clerk, felt, fault = self._clerk, round_.play.felt, verdict.fault
        asked = [
            doubt
            for doubt in clerk.doubts
            if (doubt.question.kind, doubt.question.round, doubt.question.box)
            == ("followers", self.round, box)
        ]
        if verdict.is_staked:
            for doubt in asked:
                clerk.settle(doubt, "yes")
        is_short = fault is not None and fault.code == "stake_short"
        bets = felt.boxes[box].bets
        is_read = any(is_counted(wager.entry.event) and wager.amount for wager in bets.values())
        if round_.play.table.rules.double_for_less and is_read and not verdict.is_staked:
            return None if self._double_for_less(box, None if asked else verdict.lacking, round_) else fault
        return None if is_short and asked else fault

    def _double_for_less(self, box: int, lacking: Decimal | None, round_: Round) -> bool:
        """The payouts must not show an amount that assumes a double was staked in full."""
        felt, dues = round_.play.felt, self._dues[box, False]
        doubles = [
            entry.event
            for entry in round_.script
            if isinstance(entry.event, Double) and entry.event.box == box and entry.event.inferred
        ]
        if not doubles:
            return False
        hand = felt.hand_at(box, doubles[-1].hand)
        stake = felt.boxes[box].bets[min(felt.boxes[box].bets)].amount
        if (
            lacking
            and stake
            and 0 < lacking < stake
            and not doubles[-1].amount
            and hand
            and len(hand.cards) > 2
        ):
            for_less = replace(doubles[-1], amount=stake - lacking)
            return self._clerk.write(Insert(hand.card_numbers[2], for_less, self.round))
        is_overdue = self._clerk.now_s > max(due.from_s for due in dues.raises) + _DOUBLE_WAIT_S
        if is_overdue or round_.play.is_over():
            self._clerk.witnesses.lacking("unsure", self.round)
        return False

    # Flags

    def _follow(self, where: Where, fault: Fault | None, round_: Round) -> None:
        raised = self._raised.get(where)
        if raised and fault and (fault[:4], fault.is_put_right) == (raised[:4], raised.is_put_right):
            return
        is_about_key = raised is not None and raised.code == "stake_differs"
        if not (is_about_key or self._may_judge(fault, round_)):
            return
        if raised and not raised.is_put_right:
            sights = self._known.patch(*where).sights
            later = ((one, two) for one, two in pairwise(sights) if two.at_s >= raised.after_s)
            is_raised = any(total(one.piles) < total(two.piles) for one, two in later)
            is_topped_up = raised.code == "stake_short" and is_raised and self._verdicts[where].is_staked
            is_lost = where in self._dues and not self._known.patch(*where).piles
            if raised.code == "stake_short" and is_lost and not is_topped_up:
                return  # The hands have been lost and taken, which puts nothing right.
            is_put_right = is_topped_up or bool(fault and fault.is_put_right)
            if not (is_put_right or fault or is_about_key) and self._verdicts[where].is_blind:
                return  # The cameras have lost sight of it, which puts nothing right.
            self._report(where, raised, put_right=is_put_right, withdrawn=not is_put_right)
        self._raised.pop(where, None)
        if fault:
            self._raised[where] = fault
            if not fault.is_put_right:
                self._report(where, fault)

    def _may_judge(self, fault: Fault | None, round_: Round) -> bool:
        """Only against a record that is not in doubt. After a ruling, chips move in ways that it lacks."""
        play = round_.play
        if round_.holding_errors() or any(
            each.action not in ("dismiss", "correct_payout") for each in round_.rulings
        ):
            return False
        if fault is None or fault.code in ("stake_differs", "bet_placed_late"):
            return True
        is_open = round_.awaits_confirmation or "weighing" in play.marks
        return not is_open and (play.is_decided() or fault.code not in FOR_SURVEILLANCE)

    def _report(self, where: Where, fault: Fault, put_right: bool = False, withdrawn: bool = False) -> None:
        self._reports += 1
        if self._reports > MOST_REPORTS:
            return
        report = ChipReport(fault.code, where[0], bet="insurance" if where[1] else "main", round=self.round)
        if put_right or withdrawn:
            self._clerk.write(replace(report, put_right=put_right, withdrawn=withdrawn))
            return
        ages_s = (self._clerk.now_s - at_s for at_s in (fault.before_s, fault.after_s))
        before_s, after_s = (round(min(max(age_s, 0.0), _OLDEST_S), 1) for age_s in ages_s)
        report = replace(report, reason=fault.reason, due=fault.due, seen=fault.seen)
        self._clerk.write(replace(report, before_s=before_s, after_s=after_s))

    # Learning

    def close(self, round_: Round) -> None:
        if round_.status() != "settled":
            return
        manners, felt = self._manners, round_.play.felt
        self.reading.learn(round_.play)
        for where, verdict in self._verdicts.items():
            for pause_s in verdict.pauses_s:
                manners.note_payoff(pause_s)
            if self.swept_s < math.inf and (verdict.is_settled or verdict.is_left) and not where[1]:
                manners.note("settles_first", verdict.is_settled)
            # A dealer who sizes into a bet has counted it too.
            dues = self._dues.get(where)
            is_paid = (
                verdict.is_settled and not verdict.fault and dues and any(d.change > 0 for d in dues.results)
            )
            if (
                is_paid
                and not where[1]
                and all(is_counted(w.entry.event) for w in felt.boxes[where[0]].bets.values())
            ):
                self._known.trust.right()
        for settling in self._settlings.values():
            if settling.habit:
                manners.note(settling.habit, settling.is_kept)
