"""The irregularities found in a round.

One mistake raises one error. Two things see to that here: a further offence about the same subject (a second
extra card on one hand, say) joins the first one's flag; and an error that `follows_from` an open one is not
raised. Nothing is lost by that: after the ruling the round is refereed again, and what is still true shows.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, TypeAlias

from table_controller.game.cards import Card
from table_controller.game.events import Action, FlagCode, Target
from table_controller.game.judging.irregularities import ERRORS
from table_controller.game.judging.table_state import TableState
from table_controller.game.script import Entry

OPENING_DEAL = "the opening deal"
"""The subject of its flag, which whatever follows from a missed card then joins."""

MAX_OPEN_ERRORS = 20
"""In one round. Further ones show as these are ruled on."""

Key: TypeAlias = tuple[int, FlagCode]
"""Names a finding however often its round is refereed again: the number of its entry, and its code."""


@dataclass(frozen=True, slots=True)
class Finding:
    """An irregularity as the referee finds it. The round makes a `Flag` of it."""

    code: FlagCode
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
    offenders: tuple[Entry, ...] = ()  # the cards, decisions or bets in question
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
    if (
        earlier.code in ("card_mismatch", "hole_card_mismatch")
        and found.code in _ABOUT_FACES
        and found.at
        and earlier.at
    ):
        # The dealer plays the face on the felt, while the record has the shoe's.
        concerns_dealer = found.code == "insurance_not_allowed" and earlier.at.box == 0
        return found.at.box == earlier.at.box or concerns_dealer or found.code == "dealer_stood_short"
    return False


@dataclass(slots=True)
class Findings:
    """Its parts are replaced and never changed, so forks can share them."""

    table: TableState
    answered: Mapping[Key, Action]
    all: tuple[Finding, ...] = ()
    by_subject: Mapping[Hashable, Finding] = field(default_factory=dict)
    changes: int = 0

    def fork(self, table: TableState) -> "Findings":
        return Findings(table, self.answered, self.all, self.by_subject, self.changes)

    def is_let_stand(self, entry: Entry, code: FlagCode) -> bool:
        return self.answered.get((entry.number, code)) in ("let_stand", "dismiss")

    def open_errors(self) -> list[Finding]:
        return [found for found in self.all if found.code in ERRORS and found.key not in self.answered]

    def report(self, code: FlagCode, entry: Entry, message: str, **details: Any) -> Finding | None:
        """Record an irregularity, unless it only follows from an error that is still open."""
        if code in ERRORS and self.table.is_silent(code):
            details["silent"] = True
        found = Finding(code, entry, message, dealer_id=self.table.dealer, **details)
        if code in ERRORS:
            earlier = [other for other in self.open_errors() if found.silent or not other.silent]
            if len(earlier) >= MAX_OPEN_ERRORS or any(follows_from(found, other) for other in earlier):
                return None
        self.all += (found,)
        self.changes += 1
        return found

    def offence(
        self,
        code: FlagCode,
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
        if first := self.by_subject.get(subject):
            joined = replace(first, offenders=(*first.offenders, entry))
            self.all = tuple(joined if found is first else found for found in self.all)
            self.by_subject = {**self.by_subject, subject: joined}
            return counts or (first.counted and entry.treatment == "usual")
        found = self.report(code, entry, message, offenders=(entry,), counted=counts, **details)
        if found and subject is not None and found.key not in self.answered:
            self.by_subject = {**self.by_subject, subject: found}
        return counts

    def explains_better_than(self, other: "Findings") -> bool:
        """It has fewer errors, and not because one of them has swallowed more of the round."""
        ours, theirs = self.open_errors(), other.open_errors()
        lines = [sum(len(found.offenders) or 1 for found in errors) for errors in (ours, theirs)]
        return len(ours) < len(theirs) and lines[0] < lines[1]

    def has_subject(self, subject: Hashable) -> bool:
        return subject in self.by_subject

    def withdraw(self, is_gone: Callable[[Finding], bool]) -> None:
        """Forget open errors that no longer matter: their stakes were changed in time, or are void."""
        gone = {found.key for found in self.open_errors() if is_gone(found)}
        self.changes += len(gone)
        self.all = tuple(found for found in self.all if found.key not in gone)
