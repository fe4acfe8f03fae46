"""Every error and notice that the referee can raise, and the list of those found in a round.

One mistake raises one error. Two things see to that here: a further offence about the same subject (a second
extra card on one hand, say) joins the first one's flag; and an error that `follows_from` an open one is not
raised. Nothing is lost by that: after the ruling the round is refereed again, and what is still true shows.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from table_controller.game.cards import Card
from table_controller.game.events import Action, Target
from table_controller.game.judging.table_state import TableState
from table_controller.game.script import Entry


class Irregularity(NamedTuple):
    title: str
    rule: str
    remedies: tuple[Action, ...] = ()  # besides voiding, which is always open


_EXTRA_CARD: tuple[Action, ...] = ("offer", "burn", "let_stand")
_DECISION: tuple[Action, ...] = ("return_bet", "let_stand")
_STAKE: tuple[Action, ...] = ("return_bet", "cap_bet", "let_stand")

# Where one line breaks several rules, the first of them here gives the code.
ERRORS = {
    "impossible_card": Irregularity(
        "Impossible card",
        "A shoe holds each card once for each of its decks.",
        ("let_stand", "burn", "dismiss"),
    ),
    "card_to_empty_box": Irregularity(
        "Card to an empty box", "Cards go only to hands that have a bet.", ("move", "burn")
    ),
    "split_ace_extra_card": Irregularity(
        "Extra card on a split ace", "A split ace gets one card and no more.", _EXTRA_CARD
    ),
    "card_to_closed_hand": Irregularity(
        "Card to a closed hand", "A hand that is finished gets no further card.", _EXTRA_CARD
    ),
    "hand_incomplete": Irregularity(
        "Hand left incomplete",
        "A double gets its card, and every hand its second, before play moves on.",
        ("finish", "burn", "return_bet", "let_stand"),
    ),
    "out_of_turn": Irregularity(
        "Out of turn",
        "Cards and decisions follow the order of the boxes, and never go back.",
        ("move", "burn", "return_bet", "let_stand"),
    ),
    "dealer_overdraw": Irregularity(
        "Dealer overdrew", "The dealer takes no card on a standing or bust total.", ("burn", "let_stand")
    ),
    "dealer_stood_short": Irregularity(
        "Dealer stood short",
        "The dealer draws until every bet on the table is decided.",
        ("finish", "let_stand"),
    ),
    "double_not_allowed": Irregularity(
        "Double not allowed", "Only two cards that the house rules name may be doubled.", _DECISION
    ),
    "split_not_allowed": Irregularity(
        "Split not allowed", "Only a pair may be split, up to the house's number of hands.", _DECISION
    ),
    "surrender_not_allowed": Irregularity(
        "Surrender not allowed", "Where it is offered, only a box's first two cards may surrender.", _DECISION
    ),
    "insurance_not_allowed": Irregularity(
        "Insurance not allowed",
        "Insurance is for up to half the stake, against an ace, straight after the deal.",
        _STAKE,
    ),
    "pairs_not_allowed": Irregularity(
        "Bonus Pairs not allowed", "Where it is offered, Bonus Pairs needs a main bet.", _STAKE
    ),
    "late_bet": Irregularity("Late bet", "No bet is made or changed after the first card.", _STAKE),
    "too_many_bettors": Irregularity(
        "Too many bettors", "A box takes no more bettors than the house allows.", _STAKE
    ),
    "bet_outside_limits": Irregularity(
        "Bet outside the limits", "Each stake meets the minimum, and a box stays within the maximum.", _STAKE
    ),
    "card_mismatch": Irregularity(
        "Card differs from the shoe's",
        "The card on the felt is the one that left the shoe.",
        ("face", "dismiss"),
    ),
    "card_not_from_shoe": Irregularity(
        "Card not from the shoe",
        "Every card on the felt comes out of the shoe.",
        ("place", "let_stand", "dismiss"),
    ),
    "card_not_placed": Irregularity(
        "Card not placed", "Every card out of the shoe is dealt or burnt.", ("burn", "place", "dismiss")
    ),
    "card_moved": Irregularity(
        "Card moved", "A card stays on its hand until that is split or swept.", ("let_stand", "dismiss")
    ),
    "wrong_payout": Irregularity(
        "Wrong payout", "Each bettor is paid exactly what is due.", ("correct_payout", "dismiss")
    ),
    "card_lost": Irregularity(
        "Card lost", "Every card out of the shoe is on the record.", ("place", "burn", "dismiss")
    ),
    "card_unread": Irregularity(
        "Card never read", "A round is settled only when every card in play is known.", ("face",)
    ),
    "late_change": Irregularity(
        "Late change",
        "Stakes, decisions and cards are recorded before the cards that bear on them are seen.",
        ("return_bet", "let_stand"),
    ),
    "round_expired": Irregularity(
        "Round never decided", "Every round is confirmed or ruled on at its table."
    ),
}

NOTICES = {
    "card_on_21": Irregularity("Card on 21", "A hand on 21 may draw here, but seldom means to."),
    "late_surrender": Irregularity("Late surrender", "Surrender is called before any box draws."),
    "needless_draw": Irregularity("Needless draw", "The dealer draws only while a bet depends on it."),
    "split_deal_order": Irregularity(
        "Split dealt in another order", "Split hands get their second cards in the house's order."
    ),
    "burn_missed": Irregularity("Burn missed", "The burn comes before the next card is dealt."),
    "possible_gap": Irregularity("Possible gap", "The shoe is heard without a break throughout a round."),
    "after_cut_card": Irregularity("Round after the cut card", "A shuffle follows the cut card's round."),
    "early_shuffle": Irregularity(
        "Early shuffle", "The cards are shuffled between rounds, after the cut card."
    ),
}

IRREGULARITIES = ERRORS | NOTICES

MAX_OPEN_ERRORS = 20
"""In one round. Further ones show as these are ruled on."""

Key: TypeAlias = tuple[int, str]
"""Names a finding however often its round is refereed again: the number of its entry, and its code."""


@dataclass(slots=True)
class Finding:
    """An irregularity as the referee finds it. The round makes a `Flag` of it."""

    code: str
    entry: Entry
    message: str
    at: Target | None = None
    reason: str | None = None
    bettor: int | None = None
    card: Card | None = None  # only ever one that is face up
    card_number: int | None = None
    belongs: Target | None = None  # where a misplaced card should have gone
    cap: Decimal | None = None  # the nearest stake that the rules allow
    silent: bool = False
    offenders: list[Entry] = field(default_factory=list)  # the cards, decisions or bets in question
    counted: bool = False  # they are in play, not set aside
    waits_for_deal: bool = False  # more chips may yet put it right, so it is raised with the first card
    dealer_id: str | None = None  # who was dealing at that moment

    @property
    def key(self) -> Key:
        return self.entry.number, self.code

    @property
    def box(self) -> int | None:
        return self.at.box if self.at else None


_STRAY_CARDS = ("card_to_empty_box", "split_ace_extra_card", "card_to_closed_hand")
_ABOUT_FACES = {
    *("card_to_empty_box", "out_of_turn"),  # on the second hand of a pair that only the felt shows
    *("split_ace_extra_card", "card_to_closed_hand", "dealer_overdraw", "dealer_stood_short"),
    *("double_not_allowed", "split_not_allowed", "surrender_not_allowed", "insurance_not_allowed"),
}


def follows_from(found: Finding, earlier: Finding) -> bool:
    """Whether an error is only another side of an earlier one, or its consequence."""
    if found.entry.number == earlier.entry.number:
        return True
    if earlier.code in _STRAY_CARDS and found.entry.number == earlier.offenders[-1].number + 1:
        # The stray card was meant for the hand that now turns out to lack one.
        return found.code == "hand_incomplete" or found.belongs is not None
    if (earlier.code, found.code) == ("card_lost", "card_unread"):
        return found.card_number == earlier.card_number
    if earlier.code == "card_mismatch" and found.code in _ABOUT_FACES and found.at and earlier.at:
        # The dealer plays the face on the felt, while the record has the shoe's.
        concerns_dealer = found.code == "insurance_not_allowed" and earlier.at.box == 0
        return found.at.box == earlier.at.box or concerns_dealer or found.code == "dealer_stood_short"
    return False


class Findings:
    def __init__(self, answered: Mapping[Key, Action], table: TableState) -> None:
        self.all: list[Finding] = []
        self.answered = answered
        self.changes = 0
        self._table = table
        self._by_subject: dict[Hashable, Finding] = {}

    def open_errors(self) -> list[Finding]:
        return [found for found in self.all if found.code in ERRORS and found.key not in self.answered]

    def report(self, code: str, entry: Entry, message: str, **details: Any) -> Finding | None:
        """Record an irregularity, unless it only follows from an error that is still open."""
        found = Finding(code, entry, message, dealer_id=self._table.dealer, **details)
        if code in ERRORS:
            found.silent = found.silent or self._table.is_silent(code)
            earlier = [other for other in self.open_errors() if found.silent or not other.silent]
            if len(earlier) >= MAX_OPEN_ERRORS or any(follows_from(found, other) for other in earlier):
                return None
        self.all.append(found)
        self.changes += 1
        return found

    def offence(
        self,
        code: str,
        entry: Entry,
        message: str,
        subject: Hashable = None,
        counts: bool = False,
        **details: Any,
    ) -> bool:
        """Record an offending card, decision or bet, and say whether it is in play.

        It is set aside unless `counts`, or the dealer played it out, or a supervisor let it stand.
        """
        if entry.treatment == "allowed":
            return True
        if entry.treatment in ("played_out", "set_aside"):
            counts = entry.treatment == "played_out"
        if first := self._by_subject.get(subject):
            first.offenders.append(entry)
            return counts or (first.counted and entry.treatment == "usual")
        found = self.report(code, entry, message, offenders=[entry], counted=counts, **details)
        if found and subject is not None and found.key not in self.answered:
            self._by_subject[subject] = found
        return counts

    def explains_better_than(self, other: "Findings") -> bool:
        """It has fewer errors, and not because one of them has swallowed more of the round."""
        ours, theirs = self.open_errors(), other.open_errors()
        lines = [sum(len(found.offenders) or 1 for found in errors) for errors in (ours, theirs)]
        return len(ours) < len(theirs) and lines[0] < lines[1]

    def has_subject(self, subject: Hashable) -> bool:
        return subject in self._by_subject

    def withdraw(self, is_gone: Callable[[Finding], bool]) -> None:
        """Forget open errors that no longer matter: their stakes were changed in time, or are void."""
        gone = {found.key for found in self.open_errors() if is_gone(found)}
        self.changes += len(gone)
        self.all = [found for found in self.all if found.key not in gone]
