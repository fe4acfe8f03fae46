"""From a finding to its flag: the remedies still open, and what the mistake costs.

Each is found by trying it: the round is refereed again as that ruling would leave it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import TypeAlias

from table_controller.game.cards import show_card
from table_controller.game.events import (
    Action,
    Clear,
    Deal,
    Decision,
    Paid,
    Ruling,
    Sensed,
    Split,
    Staking,
    Target,
)
from table_controller.game.judging.findings import Finding
from table_controller.game.judging.irregularities import ERRORS, IRREGULARITIES
from table_controller.game.judging.reports import covers
from table_controller.game.judging.state import RoundState
from table_controller.game.money import format_amount
from table_controller.game.record.rulings import is_followed
from table_controller.game.results import Cost, Flag, Payout, Remedy
from table_controller.game.script import Script
from table_controller.game.sheet import allowed, order_of_play
from table_controller.game.sheet.settlement import settle

Trial: TypeAlias = Callable[[Ruling], RoundState]
Payouts: TypeAlias = tuple[Payout, ...] | None

_NEED_AN_OFFENDER = {"hole_card_exposed": ("burn", "return_bet"), "stand_not_allowed": ("return_bet",)}
_LETTING_STAND = {
    "impossible_card": "Let the round stand, and change the cards",
    "hole_card_missing": "Play on: the dealer takes a second card after the boxes",
    "hole_card_exposed": "Play on with the hole card showing",
    "peek_missed": "Take the opening bets, and return all that was added",
}
_VOID_ROUND = Remedy("void_round", "Void the round", "Every stake is returned", ())


def plain_flag(found: Finding, flag_id: int, round_number: int) -> Flag:
    at = found.at
    return Flag(
        flag_id,
        round_number,
        found.code,
        "error" if found.code in ERRORS else "notice",
        found.message,
        IRREGULARITIES[found.code].rule,
        found.entry.line,
        found.reason,
        at and at.box,
        at.hand if at and at.box else None,
        found.bettor,
        found.card,
        found.card_number,
        found.silent,
        dealer_id=found.dealer_id or None,
    )


def late_change_flag(flag: Flag, with_it: Payouts, without_it: Payouts) -> Flag:
    remedies = (
        Remedy("return_bet", "Take the change back", describe_payouts(without_it), without_it),
        Remedy("let_stand", "Let the change stand", describe_payouts(with_it), with_it),
        _VOID_ROUND,
    )
    return replace(flag, remedies=remedies, cost=Cost(with_it, without_it))


class Advice:
    """What can be done about one open error. With no `trial`, remedies come without their payouts."""

    def __init__(
        self, found: Finding, script: Script, play: RoundState, trial: Trial | None, can_draw: bool
    ) -> None:
        self._found, self._play, self._trial = found, play, trial
        self._can_draw = can_draw  # the shoe's next card is still this round's to have
        self._is_latest = not play.felt.swept and not is_followed(script, found.entry)
        self._box = found.box or 0
        self._as_it_lies = self._touched(play.payouts())

    def add_to(self, flag: Flag) -> Flag:
        remedies = [remedy for action in self._actions() for remedy in self._remedies(action)]
        open_now = {remedy.action: remedy.payouts for remedy in remedies}
        event = self._found.entry.event
        needs_next_card = bool(open_now.keys() & {"offer", "move", "finish"}) or (
            self._is_latest and (isinstance(event, Decision) or "place" in open_now)
        )
        stop = needs_next_card or (flag.code == "impossible_card" and self._can_draw)
        return replace(
            flag,
            remedies=tuple(remedies),
            stop_dealing=stop and not flag.silent,
            cost=Cost(*self._cost(open_now)),
        )

    def _actions(self) -> list[Action]:
        """The house's preference first."""
        found, rules = self._found, self._play.table.rules
        actions: list[Action] = [*IRREGULARITIES[found.code].remedies, "void_box", "void_round"]
        if found.code == "hand_incomplete":
            # Either a card is still owed, or the dealer went back and something is left over.
            unfit = ("finish",) if found.offenders else ("burn", "return_bet")
            actions = [action for action in actions if action not in unfit]
        if not found.offenders:
            actions = [action for action in actions if action not in _NEED_AN_OFFENDER.get(found.code, ())]
        first: str
        if "offer" in actions:
            first = rules.extra_card_remedy
        elif found.belongs and not (self._is_latest and rules.misplaced_card_remedy == "move"):
            first = "let_stand"
        elif "move" in actions:
            first = rules.misplaced_card_remedy
        elif found.code == "dealer_stood_short":
            first = "finish" if rules.stood_short_remedy == "finish" and self._can_draw else "void_round"
        elif found.code == "hand_incomplete" and not (self._can_draw or found.offenders):
            first = "void_box"
        elif found.code == "hole_card_exposed":
            first = "let_stand"
        else:
            first = f"{rules.wrong_stake_remedy}_bet"
        return sorted(actions, key=lambda action: action != first)

    def _remedies(self, action: Action) -> Iterator[Remedy]:
        if action in ("offer", "move"):
            yield from self._new_homes(action)
        elif action == "place":
            yield from self._placing()
        elif action == "void_round":
            yield _VOID_ROUND
        elif action == "void_box":
            if self._box in self._play.felt.boxes:
                yield Remedy(action, f"Void box {self._box}", "Its stakes are returned", (), box=self._box)
        elif action == "finish":
            if self._can_draw and not self._box and self._play.felt.is_hole_hidden:
                yield Remedy(action, "Turn the hole card, and finish the dealer's hand", "The cards decide")
            elif self._can_draw:
                what = "Give the hand its card" if self._box else "Finish the dealer's hand"
                yield Remedy(action, f"{what} from the shoe", "The next card decides")
        elif action == "face":
            card = self._found.card
            if card and self._found.card_number:
                yield self._tried(Remedy(action, f"The card is {show_card(card)}", face=card))
            elif self._found.card_number:
                yield Remedy(action, "Enter the card's face", "The face decides")
        elif label := self._label(action):
            yield self._tried(Remedy(action, label))

    def _label(self, action: Action) -> str | None:
        """None where the remedy does not fit this case of the error."""
        found, event = self._found, self._found.entry.event
        match action:
            case "burn" if isinstance(event, Sensed):
                return "Name it a burn" if found.code != "impossible_card" or found.card_number else None
            case "burn" if isinstance(event, Deal) and (self._is_latest or not found.belongs):
                cards = sum(offender.card_number is not None for offender in found.offenders)
                return "Burn the card" if cards == 1 else f"Burn the {cards} cards"
            case "return_bet" if isinstance(event, Staking) or (isinstance(event, Split) and found.counted):
                return "Return the stake"
            case "return_bet" if isinstance(event, Decision):
                return f"Take back the {type(event).__name__.lower()}"
            case "cap_bet" if found.cap is not None:
                return f"Play it at {format_amount(found.cap)}"
            case "let_stand" if found.code == "dealer_stood_short" and self._play.felt.is_hole_hidden:
                return None  # The upcard alone is no total to stand on.
            case "let_stand" if found.code in _LETTING_STAND:
                return _LETTING_STAND[found.code]
            case "let_stand" if found.belongs:
                return "Play on: a box with one card gets its second last, and one with none is dead"
            case "let_stand" if found.code != "card_not_from_shoe" or found.card_number:
                return "Let it stand"
            case "correct_payout":
                return "The difference has been put right"
            case "dismiss":
                return "Dismiss it as a false alarm"
        return None

    def _new_homes(self, action: Action) -> Iterator[Remedy]:
        """The hands that could rightly take the card, from the one in turn on, while no card has followed."""
        found, felt, rules = self._found, self._play.felt, self._play.table.rules
        if not (self._is_latest and found.card_number and self._trial):
            return
        _, in_turn = order_of_play.awaited(felt, rules)
        hands = [in_turn] if in_turn else []
        if action == "offer":
            waiting = (h for h in felt.hands if not h.passed and not allowed.is_finished(h, rules))
            hands += [hand for hand in (*waiting, felt.dealer) if hand is not in_turn]
        if found.belongs:
            hands = [felt.hand_at(*found.belongs) or felt.dealer]
        errors = len(self._play.findings.open_errors())
        for hand in hands:
            if hand is felt.dealer and felt.is_hole_hidden:
                continue  # What that would pay depends on the hole card.
            to = felt.target_of(hand)
            after = self._trial(Ruling(action, "", to=to))
            is_needless = hand is felt.dealer and any(f.code == "needless_draw" for f in after.findings.all)
            if len(after.findings.open_errors()) < errors and not is_needless:
                label = f"{action.capitalize()} the card to {felt.name_of(hand)}"
                yield Remedy(action, label, describe_payouts(after.payouts()), after.payouts(), to)

    def _placing(self) -> Iterator[Remedy]:
        found, felt = self._found, self._play.felt
        if found.code == "card_not_from_shoe" and found.card_number:
            return
        _, hand = order_of_play.awaited(felt, self._play.table.rules)
        to: Target | None = found.at or (felt.target_of(hand) if hand else None)
        if to is not None:
            remedy = Remedy("place", f"Enter the card for {f'box {to}' if to.box else 'the dealer'}", to=to)
            # The payouts would give away a card that is not face up.
            yield self._tried(remedy) if found.card else replace(remedy, effect="The card decides")

    def _tried(self, remedy: Remedy) -> Remedy:
        if self._trial is None:
            return remedy
        if self._changes_nothing(remedy.action):
            payouts = self._as_it_lies
        else:
            after = self._trial(Ruling(remedy.action, "", to=remedy.to, face=remedy.face))
            payouts = self._touched(after.payouts())
        return Remedy(remedy.action, remedy.label, describe_payouts(payouts), payouts, remedy.to, remedy.face)

    def _changes_nothing(self, action: Action) -> bool:
        """The ruling only confirms how the referee already has it, in play or set aside."""
        confirms = ("let_stand", "dismiss") if self._found.counted else ("burn", "return_bet")
        return len(self._found.offenders) == 1 and action in confirms

    def _touched(self, payouts: Payouts) -> Payouts:
        if payouts is None or self._box not in self._play.felt.boxes or self._found.belongs:
            return payouts
        return tuple(payout for payout in payouts if payout.box == self._box)

    def _cost(self, open_now: dict[Action, Payouts]) -> tuple[Payouts, Payouts]:
        """The payouts if the mistake counts, and with the mistake taken out."""
        event = self._found.entry.event
        if isinstance(event, Paid):
            due = tuple(payout for payout in self._play.payouts() or () if covers(event, payout))
            paid = Payout(event.box, event.bettor, event.hand, event.bet, None, Decimal(0), event.amount)
            return (replace(due[0], net=event.amount, exact=None) if len(due) == 1 else paid,), due
        if self._found.code == "peek_missed":
            return self._without_the_peek(), self._as_it_lies
        if self._found.code in ("card_mismatch", "hole_card_mismatch"):
            return open_now.get("face"), open_now.get("dismiss")
        as_dealt = open_now.get("let_stand", self._as_it_lies)
        if self._found.belongs or isinstance(event, Sensed):
            return as_dealt, None
        right: tuple[Action, ...] = ("cap_bet", "return_bet", "burn")
        is_played_split = isinstance(event, Split) and self._found.counted
        return as_dealt, None if is_played_split else next(
            (open_now[a] for a in right if a in open_now), None
        )

    def _without_the_peek(self) -> Payouts:
        """What a dealer who missed the blackjack settles: all that is staked, or a hand with none."""
        felt = self._play.felt.fork()
        if self._as_it_lies is None:
            return None
        if isinstance(self._found.entry.event, Clear):
            felt.dealer.take_card(1)
        return settle(
            felt, replace(self._play.table.rules, hole_card="no_peek", dealer_blackjack_takes="all")
        )


def describe_payouts(payouts: Payouts) -> str:
    """`Box 1: +150.00; box 2: -1 x the stake`."""
    if payouts is None:
        return "The cards do not decide the payouts yet"
    by_box: dict[int, list[Payout]] = {}
    for payout in payouts:
        by_box.setdefault(payout.box, []).append(payout)
    parts = []
    for box, rows in by_box.items():
        if all(row.net is not None for row in rows):
            parts.append(f"box {box}: {sum(row.net for row in rows if row.net is not None):+}")
        else:
            units = sum(
                row.odds * (1 + row.doubled) for row in rows if row.bettor == rows[0].bettor and row.hand
            )
            parts.append(f"box {box}: {units:+} × the stake")
    return "; ".join(parts).capitalize() or "No stake is left in play"
