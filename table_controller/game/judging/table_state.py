"""What outlasts a round: the rules and limits in force, the dealer, and the life of the shoe."""

from dataclasses import dataclass, field

from table_controller.game.cards import UNREAD, Card
from table_controller.game.events import (
    DealerChange,
    Event,
    Limits,
    Mode,
    SetMode,
    SetRules,
    ShoeState,
    Silence,
)
from table_controller.game.sheet.rules import HouseRules

NO_LIMITS = Limits()
NO_PAIRS_LIMITS = Limits(bet="pairs")


@dataclass
class TableState:
    rules: HouseRules
    limits: Limits = NO_LIMITS
    pairs_limits: Limits = NO_PAIRS_LIMITS
    mode: Mode = "playing"
    dealer: str | None = None  # None until the first signs in; empty while nobody is signed in
    silent: tuple[str, ...] = ()

    counted: bool = False  # a shuffle has been recorded, so copies are counted from round to round
    seen: dict[Card, int] = field(default_factory=dict)
    cut: bool = False  # a shuffle is due
    uses_cut_card: bool = False  # this table reports it, so a shuffle without it is early
    burns_due: int = 0
    burns_after_round: int = 0

    def copy(self) -> "TableState":
        twin = TableState(**vars(self))
        twin.seen = dict(self.seen)
        return twin

    def for_next_round(self) -> "TableState":
        table = self.copy()
        table.burns_due, table.burns_after_round = max(self.burns_due, self.burns_after_round), 0
        if not self.counted:
            table.seen = {}
        return table

    def count(self, card: Card) -> bool:
        """Count a card out of the shoe, and say whether the shoe could have held it."""
        copies = self.seen[card] = self.seen.get(card, 0) + 1
        if copies <= self.rules.decks or card == UNREAD or self.rules.continuous_shuffler:
            return True
        # The count is wrong from here on, most often for a shuffle that nobody keyed: say so only once.
        self.seen = {}
        return False

    def is_silent(self, code: str) -> bool:
        return code in self.silent or "all" in self.silent

    def shuffle(self) -> None:
        self.counted, self.seen, self.cut = True, {}, False

    def set(self, event: Event) -> None:
        """Take over one of the settings that `settings` and `shoe` give."""
        match event:
            case SetRules(rules):
                self.rules = rules
            case Limits(bet="pairs"):
                self.pairs_limits = event
            case Limits():
                self.limits = event
            case SetMode(mode):
                self.mode = mode
            case DealerChange(dealer):
                self.dealer = dealer
            case Silence(codes):
                self.silent = codes
            case ShoeState():
                self.counted, self.cut, self.uses_cut_card = event.counted, event.cut, event.uses_cut_card
                self.burns_due, self.seen = event.burns, dict(event.seen)

    def settings(self) -> list[Event]:
        """The events that bring any table to these settings, the rules first."""
        events: list[Event] = [SetRules(self.rules)]
        events += [limits for limits in (self.limits, self.pairs_limits) if limits.minimum or limits.maximum]
        if self.mode != "playing":
            events.append(SetMode(self.mode))
        if self.dealer is not None:
            events.append(DealerChange(self.dealer))
        if self.silent:
            events.append(Silence(self.silent))
        return events

    def shoe(self) -> ShoeState:
        seen = tuple(sorted(pair for pair in self.seen.items() if pair[0] != UNREAD))
        return ShoeState(self.counted, self.cut, self.uses_cut_card, self.burns_due, seen)
