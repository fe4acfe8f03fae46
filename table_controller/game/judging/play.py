"""One reading of a round's script, from the top: the felt, the shoe and the findings that it leads to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from table_controller.game import events
from table_controller.game.cards import UNREAD, Card, show_card
from table_controller.game.events import DEALER, Action, Deal, Paid, Sensed, Target
from table_controller.game.felt import Felt
from table_controller.game.judging.betting import Betting
from table_controller.game.judging.dealing import Dealing
from table_controller.game.judging.irregularities import IRREGULARITIES, Finding, Findings, Key
from table_controller.game.judging.table_state import TableState
from table_controller.game.results import Payout
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play
from table_controller.game.sheet.settlement import MINOR_UNITS, settle


class Play:
    def __init__(self, opening: TableState, script: Iterable[Entry], answered: Mapping[Key, Action]) -> None:
        table = self.table = opening.copy()
        self.felt = Felt()
        self.findings = Findings(answered, table)
        self.betting = Betting(self.felt, table, self.findings)
        self.dealing = Dealing(self.felt, table, self.findings)
        self.dealer_id = table.dealer
        self.relief_dealers: list[str] = []  # who took over once the first card was down
        self.marks: set[str] = set()
        self.gaps: list[events.Gap] = []
        self._is_in_doubt = False  # something that the dealer has yet to check may be missing
        self.placed: dict[int, Deal] = {}  # each card dealt by turn, with where it went, by entry number
        self.last_opening_card = 0  # its entry's number: insurance comes straight after it
        self._cards_out: dict[int | None, Card] = {}  # by card number
        self._unjudged_sweep: Entry | None = None
        self._paid: list[tuple[Entry, Paid]] = []
        for entry in script:
            self.apply(entry)

    def apply(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Deal):
            self._deal(entry, event)
        elif self.felt.void and isinstance(event, events.Decision | events.Staking):
            return
        elif isinstance(event, events.Bet):
            is_new_box = event.box not in self.felt.boxes
            self.betting.bet(entry, event)
            if self.felt.opening and is_new_box and event.box in self.felt.boxes:
                self.dealing.admit_late_box(event.box)
        elif isinstance(event, events.Pairs):
            self.betting.pairs(entry, event)
        elif isinstance(event, events.Decision):
            self.dealing.decision(entry, event)
        elif isinstance(event, events.Clear):
            self._sweep(entry)
        elif isinstance(event, events.Insure):
            self.betting.insure(entry, event)
        else:
            self._note(entry)
        if self._paid:
            self._check_payments()

    # What it comes to

    def holding_errors(self) -> list[Finding]:
        return [found for found in self.findings.open_errors() if not found.silent and self.is_raised(found)]

    def is_raised(self, found: Finding) -> bool:
        return self.felt.dealing or self.felt.swept or not found.waits_for_deal

    def is_over(self) -> bool:
        return order_of_play.is_over(self.felt, self.table.rules)

    def is_decided(self) -> bool:
        """The cards on the felt settle every bet."""
        felt = self.felt
        if not felt.dealing or felt.void or not self.is_over() or order_of_play.first_unread(felt):
            return False
        if any(hand.lacks_card for hand in felt.hands):
            return False
        return not allowed.dealer_is_due_a_card(felt, self.table.rules)

    def payouts(self) -> tuple[Payout, ...] | None:
        """What the cards pay, whatever holds the round; None while they do not say."""
        return settle(self.felt, self.table.rules) if self.is_decided() else None

    # Cards

    def _deal(self, entry: Entry, deal: Deal) -> None:
        felt, table, card, to = self.felt, self.table, deal.card, deal.to
        self._cards_out[entry.card_number] = card
        is_possible = table.count(card)
        if entry.treatment == "burnt" or felt.void:
            return
        if deal.by_turn:
            _, hand = order_of_play.awaited(felt, table.rules)
            to = felt.target_of(hand) if hand else to
            self.placed[entry.number] = Deal(card, to)
        if table.burns_due or not felt.dealing:
            self._check_shoe_is_ready(entry)
        if not is_possible and not self._impossible(entry, card if felt.boxes else None, to):
            return
        if felt.opening or not felt.dealing:
            self.last_opening_card = entry.number
        self.dealing.card(entry, card, to)

    def _check_shoe_is_ready(self, entry: Entry) -> None:
        table = self.table
        if not self.felt.boxes:
            return
        if table.burns_due:
            table.burns_due = 0
            self.findings.report("burn_missed", entry, "A card was dealt while a burn was due")
        if table.cut and not self.felt.dealing and not table.rules.continuous_shuffler:
            self.findings.report("after_cut_card", entry, "The round began when a shuffle was due")

    def _impossible(self, entry: Entry, face_up: Card | None, to: Target | None = None) -> bool:
        what = show_card(face_up) if face_up else "a card that was drawn face down"
        message = (
            f"The shoe cannot have held {what}: stop and change the cards, unless a shuffle went unkeyed"
        )
        at = to if face_up else None
        return self.findings.offence(
            "impossible_card", entry, message, counts=True, at=at, card=face_up, card_number=entry.card_number
        )

    def _sweep(self, entry: Entry) -> None:
        felt, dealer = self.felt, self.felt.dealer
        felt.swept = True
        # The dealer's answer may yet supply what seems to be missing, so the sweep is judged after it.
        self._unjudged_sweep = entry if self._is_in_doubt else None
        if felt.void or not felt.dealing or self._unjudged_sweep:
            return
        self.dealing.pass_hands(entry, dealer)
        if unread := order_of_play.first_unread(felt):
            hand, card_number = unread
            message = f"The cards were swept with a card of {felt.name_of(hand)} still unread"
            self.findings.report(
                "card_unread", entry, message, at=felt.target_of(hand), card_number=card_number
            )
        elif allowed.dealer_is_due_a_card(felt, self.table.rules):
            message = f"The cards were swept with the dealer on {dealer.spoken_total()} and still to draw"
            self.findings.report("dealer_stood_short", entry, message, at=DEALER)
            answer = self.findings.answered.get((entry.number, "dealer_stood_short"))
            dealer.as_it_lies = answer in ("let_stand", "dismiss")
        if not self.findings.open_errors():
            # Whatever excused a missing card has been ruled on, and the card never came.
            self.dealing.flag_incomplete(entry, [hand for hand in felt.hands if hand.lacks_card])

    # Everything else

    def _note(self, entry: Entry) -> None:
        match event := entry.event:
            case events.InsuranceClosed():
                self.felt.insurance_called = self.felt.dealing and not self.felt.opening
            case Sensed():
                self._sensed(entry, event)
            case Paid():
                self._paid.append((entry, event))
            case events.Mark("needs_confirmation", gap=gap):
                self.marks = self.marks - {"confirmed"} | {"needs_confirmation"}
                self.gaps += [gap] if gap and gap not in self.gaps else []
                self._is_in_doubt |= gap not in events.ROUTINE_GAPS
            case events.Mark(mark):
                self.marks.add(mark)
            case events.Confirm():
                self._is_in_doubt = False
                self.marks = self.marks - {"needs_confirmation"} | {"confirmed"}
                if self._unjudged_sweep:
                    self._sweep(self._unjudged_sweep)
            case events.Ruling():
                self._carry_out(event)
            case events.DealerChange():
                self._change_dealer(event)
            case _:
                self._tend_shoe(entry)

    def _carry_out(self, ruling: events.Ruling) -> None:
        """The rulings that act from their own moment on. The others have already edited the script."""
        if ruling.action == "void_round":
            self.felt.void = True
            self.marks.discard("needs_confirmation")
            self.findings.withdraw(lambda found: not found.silent)
        elif ruling.action == "finish":
            for hand in self.felt.hands:
                hand.owed = hand.passed and hand.lacks_card
        elif box := self.felt.boxes.get(ruling.box or 0):
            for hand in box.hands:
                hand.void = True
            self.findings.withdraw(lambda found: found.box == box.number and not found.silent)

    def _tend_shoe(self, entry: Entry) -> None:
        table = self.table
        match event := entry.event:
            case events.Shuffle(late):
                if not late:
                    self._check_shuffle_is_due(entry)
                table.shuffle()
                table.burns_due = 0 if late else table.rules.burn_cards
            case events.Refill():
                table.seen = dict(Counter(self._cards_out.values()))
                table.cut, table.burns_due = True, table.rules.burn_cards
            case events.Burn(card):
                table.burns_due = max(table.burns_due - 1, 0)
                if not table.count(card or UNREAD) and not self.felt.void:
                    self._impossible(entry, None)
            case events.BurnNext():
                table.burns_due = max(table.burns_due, 1)
            case events.CutCard():
                table.cut = table.uses_cut_card = True
            case _:
                table.set(event)

    def _check_shuffle_is_due(self, entry: Entry) -> None:
        table = self.table
        if table.rules.continuous_shuffler:
            return
        if self.felt.dealing:
            self.findings.report("early_shuffle", entry, "The cards were shuffled in the middle of a round")
        elif table.uses_cut_card and not table.cut and sum(table.seen.values()) > table.rules.burn_cards:
            self.findings.report(
                "early_shuffle", entry, "The cards were shuffled before the cut card came out"
            )

    def _change_dealer(self, change: events.DealerChange) -> None:
        table = self.table
        if change.dealer and table.dealer not in (None, change.dealer):
            burns = table.rules.burn_cards_on_dealer_change
            if self.felt.dealing and not self.is_over():
                table.burns_after_round = burns  # The next card is still a player's.
            else:
                table.burns_due = max(table.burns_due, burns)
        if change.dealer or table.dealer is not None:
            table.dealer = change.dealer
        if not (self.felt.dealing and self.dealer_id):
            self.dealer_id = table.dealer
        elif change.dealer:
            self.relief_dealers.append(change.dealer)

    def _sensed(self, entry: Entry, sensed: Sensed) -> None:
        is_found = sensed.code == "card_lost" and sensed.card_number and self._is_read(sensed.card_number)
        if is_found or (self.felt.void and not sensed.silent):
            return
        where = (
            ""
            if sensed.at is None
            else " at the dealer"
            if sensed.at == DEALER
            else f" at box {sensed.at.box}"
        )
        card = sensed.felt if sensed.felt != UNREAD else None
        message = sensed.detail or f"{IRREGULARITIES[sensed.code].title}{where}"
        if sensed.code == "card_mismatch" and sensed.shoe and card and not sensed.detail:
            message = f"The shoe read {show_card(sensed.shoe)}, but {show_card(card)} lies{where or ' there'}"
        self.findings.report(
            sensed.code,
            entry,
            message,
            at=sensed.at,
            card=card,
            card_number=sensed.card_number,
            silent=sensed.silent,
        )

    def _is_read(self, card_number: int) -> bool:
        return self._cards_out.get(card_number, UNREAD) != UNREAD

    def _check_payments(self) -> None:
        """Compare what was reported as paid with what is due, once the cards and any earlier errors allow."""
        if "needs_confirmation" in self.marks or (payouts := self.payouts()) is None:
            return
        if any(found.code != "wrong_payout" for found in self.holding_errors()):
            return
        unit = MINOR_UNITS[self.table.rules.currency_decimals]
        for entry, paid in self._paid:
            rows = [payout for payout in payouts if covers(paid, payout)]
            if any(row.net is None for row in rows):
                # Whatever the stake was, a loser gains nothing and a winner loses nothing.
                units = sum((row.odds * (1 + row.doubled) for row in rows), Decimal(0))
                is_wrong, due = units.compare(0) != paid.amount.compare(0), f"{units:+} × the stake"
            else:
                net = sum((row.net for row in rows if row.net), Decimal(0)).quantize(unit)
                is_wrong, due = net != paid.amount, f"{net:+}"
            if is_wrong:
                message = (
                    f"Bettor {paid.bettor} on box {paid.box} was paid {paid.amount:+.{-unit.adjusted()}f} "
                    f"on the {paid.bet} bet; {due} was due"
                )
                at = Target(paid.box, paid.hand or 1)
                self.findings.report("wrong_payout", entry, message, at=at, bettor=paid.bettor)
        self._paid = []


def covers(paid: Paid, payout: Payout) -> bool:
    is_same_bet = (payout.box, payout.bettor, payout.bet) == (paid.box, paid.bettor, paid.bet)
    return is_same_bet and (paid.hand is None or payout.hand in (None, paid.hand))
