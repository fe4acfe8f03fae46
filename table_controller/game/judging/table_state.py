"""What outlasts a round: the rules and limits in force, the dealer, and the life of the shoe."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from table_controller.game.cards import UNREAD, Card
from table_controller.game.events import (
    BetKind,
    DealerChange,
    Event,
    Limits,
    Mode,
    Player,
    SetMode,
    SetRules,
    ShoeState,
    Silence,
)
from table_controller.game.sheet.rules import HouseRules

NO_LIMITS = Limits()


@dataclass(slots=True)
class TableState:
    rules: HouseRules
    limits: Limits = NO_LIMITS
    side_limits: Mapping[str, Limits] = field(default_factory=dict)  # the table's own, over the rules'
    mode: Mode = "playing"
    dealer: str | None = None  # None until the first signs in; empty while nobody is signed in
    silent: tuple[str, ...] = ()
    players: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by box and bettor

    counted: bool = False  # a shuffle has been recorded, so copies are counted from round to round
    seen: dict[Card, int] = field(default_factory=dict)
    cut: bool = False  # a shuffle is due
    uses_cut_card: bool = False  # this table reports it, so a shuffle without it is early
    burns_due: int = 0
    burns_after_round: int = 0

    def copy(self) -> "TableState":
        return TableState(
            self.rules, self.limits, self.side_limits, self.mode, self.dealer, self.silent, self.players,
            self.counted, self.seen.copy(), self.cut, self.uses_cut_card, self.burns_due,
            self.burns_after_round,
        )  # fmt: skip

    def limits_of(self, bet: BetKind) -> Limits:
        if bet == "main":
            return self.limits
        defined = self.rules.offered.get(bet)
        as_defined = Limits(defined.minimum, defined.maximum, bet) if defined else Limits(bet=bet)
        return self.side_limits.get(bet, as_defined)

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
            case Limits(bet="main"):
                self.limits = event
            case Limits():
                self.side_limits = {**self.side_limits, event.bet: event}
            case Player(box, name, bettor):
                players = {**self.players, (box, bettor): name}
                self.players = {seat: each for seat, each in players.items() if each}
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
        for limits in (self.limits, *self.side_limits.values()):
            # No limits at all are worth a line only where the rules would otherwise give some.
            if limits.minimum or limits.maximum or limits.bet not in ("main", "pairs"):
                events.append(limits)
        events += [Player(box, name, bettor) for (box, bettor), name in sorted(self.players.items())]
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
