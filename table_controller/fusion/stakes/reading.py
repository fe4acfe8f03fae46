"""One round's stakes, as they stood at the first card: records them, and compares them with the keys."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal

from table_controller.fusion.clerk import Clerk
from table_controller.fusion.questions import Choice, Doubt, Outcome, doubt
from table_controller.fusion.stakes.dues import Fault
from table_controller.fusion.stakes.knowledge import Knowledge, in_currency
from table_controller.fusion.stakes.patch import Sight
from table_controller.fusion.stakes.piles import Pile, difference, total
from table_controller.fusion.stakes.seating import Seated, Seating, seat, seat_insurance
from table_controller.game.events import Bet, BetKind, Event, Insure, Side, Target, is_counted
from table_controller.game.felt import Felt, Wager
from table_controller.game.judging.state import RoundState
from table_controller.game.money import format_amount
from table_controller.game.sheet import allowed
from table_controller.game.sheet.rules import HouseRules
from table_controller.game.sheet.side_bets import title_of

_HAND_LINGERS_S = 3.0
"""A bet that a hand still hides so long after the first card is not read."""
_INSURED_BY_S = 1.0
_MOST_STRAYS_ASKED = 1


class Reading:
    def __init__(self, clerk: Clerk, known: Knowledge, offer: Callable[[Event], None], number: int) -> None:
        """`offer` gives a stake to the search, which records it among the cards."""
        self._clerk, self._known, self._offer, self._round = clerk, known, offer, number
        self.first_card_s = clerk.now_s
        self.is_trusted = known.trust.is_trusted
        self.openings: dict[tuple[int, bool], Sight] = {}
        self.seatings: dict[int, Seating] = {}
        self._offered: set[int] = set()
        self._insured: dict[tuple[int, int], Decimal | None] = {}
        self._insurance_closed_s = math.inf

    def advance(self, play: RoundState) -> None:
        felt, rules = play.felt, play.table.rules
        for box in range(1, len(self._known.layout.boxes) + 1):
            if box not in self.seatings:
                self._fix(box, rules)
        # Until the first pass is over, the cards have yet to show which boxes are in play.
        is_dealt = bool(felt.dealer.cards or felt.hole) or any(len(hand.cards) > 1 for hand in felt.hands)
        if not (self.is_trusted and is_dealt) or felt.swept or felt.void:
            return
        for box in sorted(self.seatings.keys() & felt.boxes.keys() - self._offered):
            self._offered.add(box)
            self._put_on_record(box, felt, rules)
        if rules.insurance and not felt.opening and allowed.shows_ace(felt.dealer):
            self._read_insurance(felt, rules)

    def _fix(self, box: int, rules: HouseRules) -> None:
        patch, latest_s = self._known.patch(box), self.first_card_s + _HAND_LINGERS_S
        sight = patch.standing_at(self.first_card_s)
        is_hidden = patch.hidden_s is not None and patch.hidden_s <= self.first_card_s
        if sight is None or is_hidden or not patch.sights or patch.sights[0].at_s > self.first_card_s:
            return
        if sight.still_s <= latest_s:
            self.openings[box, False] = sight
            self.seatings[box] = seat(sight.piles, self._known.radius_mm(box), self._known.places, rules)

    # Putting stakes on record

    def _put_on_record(self, box: int, felt: Felt, rules: HouseRules) -> None:
        seating, is_keyed = self.seatings[box], bool(_keyed(felt, box, "main"))
        for stake in seating.stakes:
            if is_keyed if stake.bet == "main" else _keyed(felt, box, stake.bet):
                continue
            amount = self._known.amount_of(stake, rules)
            self._offer(_event(box, stake.bettor, stake.bet, amount))
            if amount is None and (guess := in_currency(stake.guess, rules)):
                self._clerk.ask(self._about_amount(box, stake, guess, rules))
        if seating.mains and not is_keyed:
            for pile in seating.strays[:_MOST_STRAYS_ASKED]:
                self._ask_about_stray(box, pile, rules)

    def _about_amount(self, box: int, stake: Seated, guess: Decimal, rules: HouseRules) -> Doubt:
        what = "bet" if stake.bet == "main" else f"{title_of(stake.bet, rules)} bet"
        whose = f"Box {box}, bettor {stake.bettor}" if len(self.seatings[box].mains) > 1 else f"Box {box}"
        choices = Choice("yes", "Yes"), Choice("odds", "No, or not sure: show the odds")
        outcomes = {"yes": Outcome((_event(box, stake.bettor, stake.bet, guess),))}
        text = f"{whose}: is the {what} {format_amount(guess)}?"
        return doubt("stake", text, self._round, outcomes, choices, Target(box), holds_payouts=False)

    def _ask_about_stray(self, box: int, pile: Pile, rules: HouseRules) -> None:
        seating, amount = self.seatings[box], self._known.amount_of(Seated(1, "main", (pile,)), rules)
        bets = {name: (1, title_of(name, rules)) for name in rules.offered}
        bets = {name: bet for name, bet in bets.items() if all(each.bet != name for each in seating.stakes)}
        if len(seating.mains) < rules.bettors_per_box:
            bets["main"] = len(seating.mains) + 1, "Another bettor's bet"
        choices = (Choice("none", "No bet"), *(Choice(name, label) for name, (_, label) in bets.items()))
        outcomes = {name: Outcome((_event(box, who, name, amount),)) for name, (who, _) in bets.items()}
        text = f"What is the stack beside the bet on box {box}?"
        if bets:
            self._clerk.ask(
                doubt("stake", text, self._round, outcomes, choices, Target(box), holds_payouts=False)
            )

    def _read_insurance(self, felt: Felt, rules: HouseRules) -> None:
        if allowed.why_insurance_is_closed(felt, rules):
            self._insurance_closed_s = min(self._insurance_closed_s, self._clerk.now_s)
        closed_s = self._insurance_closed_s
        # A dealer who has peeked and found nothing takes the insurance before the next card.
        may_be_taken = allowed.dealer_peeks(felt.dealer, rules) and not allowed.is_blackjack(
            felt.dealer, rules
        )
        for box in sorted(self._offered & felt.boxes.keys()):
            patch, mains = self._known.patch(box, True), self.seatings[box].mains
            before = patch.standing_at(self.first_card_s)
            in_time = [
                s for s in patch.sights if s.hidden_s <= closed_s and s.still_s <= closed_s + _INSURED_BY_S
            ]
            if before is None or not in_time or len(mains) != len(felt.boxes[box].bets):
                continue
            stakes = seat_insurance(difference(before.piles, in_time[-1].piles)[1], mains)
            now = {(box, stake.bettor): self._insured_for(stake, felt, box, rules) for stake in stakes}
            had = {at: amount for at, amount in self._insured.items() if at[0] == box}
            if may_be_taken and had.keys() - now.keys():
                continue
            self.openings[box, True] = in_time[-1]
            for at in sorted(had.keys() | now.keys()):
                if (amount := now.get(at, Decimal(0))) != had.get(at, 0):
                    self._offer(Insure(box, amount, at[1], counted=True))
            self._insured = {at: amount for at, amount in self._insured.items() if at[0] != box} | now

    def _insured_for(self, stake: Seated, felt: Felt, box: int, rules: HouseRules) -> Decimal | None:
        """It may be a hidden back bettor's if it is not half of the bet, or a stack is unexplained."""
        amount, bet = self._known.amount_of(stake, rules), felt.boxes[box].bets.get(stake.bettor)
        if self.seatings[box].strays:
            return None
        if bet and bet.amount and len(felt.boxes[box].bets) < rules.bettors_per_box:
            is_half = amount and abs(amount - bet.amount / 2) < rules.smallest_chip
            return amount if is_half else None
        return amount

    # Comparing with the keys

    def _compared(self, box: int, felt: Felt) -> Iterator[tuple[BetKind, list[Seated], list[Decimal]]]:
        """Each kind of stake that somebody has keyed on the box, with the piles and the amounts."""
        stakes = self.seatings[box].stakes
        for bet in dict.fromkeys(["main", *(at[2] for at in felt.side_bets if at[0] == box)]):
            if bet != "insurance" and _keyed(felt, box, bet):
                amounts = [wager.amount for wager in _wagers(felt, box, bet).values()]
                if None not in amounts:
                    yield bet, [each for each in stakes if each.bet == bet], [*filter(None, amounts)]

    def disagreement(self, box: int, felt: Felt, rules: HouseRules) -> Fault | None:
        if box not in self.seatings or self.seatings[box].strays:
            return None
        for _, stakes, keyed in self._compared(box, felt):
            counted = [self._known.amount_of(stake, rules) for stake in stakes]
            if counted and None not in counted and (seen := sum(filter(None, counted))) != sum(keyed):
                before_s = min(self.openings[box, False].hidden_s, self.first_card_s)
                return Fault(
                    "stake_differs", None, sum(keyed, Decimal(0)), Decimal(seen), before_s, self.first_card_s
                )
        return None

    def agrees(self, box: int, felt: Felt) -> bool:
        """Whether the chips at the first card were, as far as can be told, the stakes on record."""
        seating = self.seatings.get(box)
        amounts = [amount for at, amount in felt.amounts().items() if at[0] == box and at[2] != "insurance"]
        if seating is None or None in amounts:
            return False
        piles = [*(pile for stake in seating.stakes for pile in stake.piles), *seating.strays]
        return total(piles) == sum(filter(None, amounts))

    def learn(self, play: RoundState) -> None:
        """Once the round is over, and the dealer has had time to correct a key."""
        felt, trust = play.felt, self._known.trust
        for box in sorted(self.seatings.keys() & felt.boxes.keys()):
            seating = self.seatings[box]
            for _, stakes, keyed in self._compared(box, felt):
                is_sure = stakes and not seating.strays and all(stake.is_sure for stake in stakes)
                if not is_sure:
                    trust.unsure()
                elif sum(total(stake.piles) for stake in stakes) != sum(keyed):
                    trust.wrong()
                else:
                    for stake in stakes:
                        trust.right(stake.piles)
            amounts = {
                (bet, bettor): amount
                for (at, bettor, bet), amount in felt.amounts().items()
                if at == box and amount and bet != "insurance"
            }
            for stake in seating.stakes:
                if stake.is_sure and amounts.get((stake.bet, stake.bettor)) == stake.guess:
                    trust.confirmed(stake.piles)
            # A stake that the table placed for itself would only teach it what it already thinks.
            piles = self.openings[box, False].piles if _keyed(felt, box, "main") else seating.strays
            self._known.places.learn(piles, amounts)


def _wagers(felt: Felt, box: int, bet: BetKind) -> dict[int, Wager]:
    if bet == "main":
        wagers = dict(felt.boxes[box].bets)
    else:
        wagers = {at[1]: wager for at, wager in felt.side_bets.items() if (at[0], at[2]) == (box, bet)}
    return {bettor: wager for bettor, wager in wagers.items() if not wager.returned}


def _keyed(felt: Felt, box: int, bet: BetKind) -> bool:
    """Whether a person or a chip system has given an amount for that kind of stake on the box."""
    wagers = _wagers(felt, box, bet).values()
    return any(wager.amount is not None and not is_counted(wager.entry.event) for wager in wagers)


def _event(box: int, bettor: int, bet: BetKind, amount: Decimal | None) -> Event:
    if bet == "main":
        return Bet(box, amount, bettor, counted=True)
    return Side(box, amount, bettor, name=bet, counted=True)
