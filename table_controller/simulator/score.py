"""The script against what the controller concluded, as its journal has it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from decimal import Decimal

from table_controller.journal.entry import Entry, Json, Kind
from table_controller.simulator.account import account
from table_controller.simulator.chips.slips import CHIP_CODES
from table_controller.simulator.motion import Performance
from table_controller.simulator.script import DEALER, Due, ScriptedRound

# From the first stake or card moving. A camera needs most of this to be sure that chips have gone.
AT_ONCE_S = 2.0


@dataclass
class Score:
    """`questions` leaves out those that confirm a real surrender."""

    rounds: int = 0
    cards: int = 0
    cards_misplaced: int = 0
    wrong_payouts: int = 0
    mistakes_planted: int = 0
    mistakes_caught: int = 0
    false_errors: int = 0
    questions: int = 0
    surrenders_confirmed: int = 0
    # Rounds that lacked a witness, and so waited for the dealer's confirmation.
    rounds_to_confirm: int = 0
    # Clean rounds that were never settled.
    rounds_unpaid: int = 0
    planted: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    # False errors by code, and questions by kind.
    false: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)
    # Of the false errors, those in rounds with no mistake at all.
    false_in_clean_rounds: int = 0
    # Of the planted `dealer_stood_short`, those at which the console raised its alarm at once.
    short_stops_alarmed: int = 0
    # Rounds with that alarm, though the dealer reached for nothing while a card was due.
    false_alarms: int = 0

    def add(self, other: "Score") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    @property
    def is_clean(self) -> bool:
        faults = self.cards_misplaced, self.wrong_payouts, self.false_errors, self.rounds_unpaid, self.missed
        return not any(faults)


@dataclass(eq=False)
class Trial:
    """A scripted round, and every entry about the rounds that the controller made of it."""

    show: Performance
    entries: list[Entry] = field(default_factory=list)
    # When the console told the dealer to stop, less the picture's delay.
    alarms_s: list[float] = field(default_factory=list)

    def score(self) -> Score:
        script = self.show.script
        errors, results = self._errors(), self.results()
        planted = Counter(script.mistakes)
        missed, false = planted - errors, errors - planted
        questions = [entry.data for entry in self._of(Kind.QUESTION)]
        surrendered = {step.box for step in script.steps if step.verb == "surrender"}
        asked = Counter(
            q["kind"] for q in questions if q["kind"] != "surrender" or q["box"] not in surrendered
        )
        stood_short = "dealer_stood_short" in planted
        released = [result for result in results if result["payouts"]]
        unpaid = not (script.mistake or errors or (results and results[-1]["status"] == "settled"))
        return Score(
            rounds=1,
            cards=len(self.show.dealt),
            cards_misplaced=self._misplaced(results[-1] if results else None),
            wrong_payouts=int(any(not _is_paid_rightly(rows_of(result), script) for result in released)),
            mistakes_planted=planted.total(),
            mistakes_caught=planted.total() - missed.total(),
            false_errors=false.total(),
            questions=asked.total(),
            surrenders_confirmed=len(questions) - asked.total(),
            rounds_to_confirm=int(any(result["gaps"] for result in results)),
            rounds_unpaid=int(unpaid),
            planted=planted,
            missed=missed,
            false=false,
            asked=asked,
            false_in_clean_rounds=0 if planted else false.total(),
            short_stops_alarmed=int(
                stood_short and any(-1.5 < at_s - self.show.reached_s < AT_ONCE_S for at_s in self.alarms_s)
            ),
            false_alarms=int(bool(self.alarms_s) and not (planted or self.show.has_false_start)),
        )

    def account(self) -> list[tuple[float, str, str]]:
        return account(self.show, self.entries)

    def _of(self, kind: Kind) -> Iterable[Entry]:
        return (entry for entry in self.entries if entry.kind == kind)

    def _errors(self) -> Counter[str]:
        """The codes of the errors raised before any ruling. One withdrawn later still held the round."""
        codes, ruled = [], set()
        for entry in self.entries:
            if entry.kind == Kind.EVENT and entry.data["line"].startswith("ruling "):
                ruled.add(entry.round)
            elif (
                entry.kind == Kind.FLAG
                and entry.data["type"] == "flag"
                and entry.data["severity"] == "error"
                and entry.round not in ruled
                and not (self.show.script.chips and entry.data["code"] in CHIP_CODES)
            ):
                codes.append(entry.data["code"])
        return Counter(codes)

    def results(self) -> list[Json]:
        """What a supervisor rules is not the controller's conclusion."""
        results = (entry.data["result"] for entry in self._of(Kind.RESULT))
        return [result for result in results if not result["rulings"]]

    def _misplaced(self, result: Json | None) -> int:
        script = self.show.script
        lying: Counter[tuple[int, int, str]] = Counter()
        if result:
            for hand in (*result["hands"], {"box": DEALER, "hand": 1, **result["dealer"]}):
                lying.update((hand["box"], hand["hand"], card) for card in hand["cards"])
        lost = _true_places(script) - lying
        if script.mistake:
            # The referee may set a card aside although fusion followed it to the right box.
            followed = Counter(filter(None, (_deal_of(entry.data["line"]) for entry in self._of(Kind.EVENT))))
            followed -= Counter((box, card) for box, _, card in lying.elements())
            return (Counter((box, card) for box, _, card in lost.elements()) - followed).total()
        return lost.total()


def _is_paid_rightly(rows: frozenset[Due], script: ScriptedRound) -> bool:
    """A stake that the table has to count may be left out, or paid as odds. Every hand must be there."""
    if script.stakes_keyed or not script.chips or script.due is None:
        return rows == script.due
    as_odds = {due._replace(stake=None, net=None) for due in script.due}
    hands = {due[:4] for due in script.due if due.bettor == 1 and due.hand}
    return hands <= {row[:4] for row in rows} and all(
        row in script.due or row in as_odds or row.box == script.box_in_doubt for row in rows
    )


def _true_places(script: ScriptedRound) -> Counter[tuple[int, int, str]]:
    """Where each card ended, leaving out the one that the mistake is about."""
    dealt = Counter(
        (step.box, step.card) for step in script.steps if step.verb == "deal" and not step.planted
    )
    dealt.subtract((step.box, script.hands[step.box, 1][-1]) for step in script.steps if step.verb == "move")
    places: Counter[tuple[int, int, str]] = Counter()
    for (box, hand), cards in script.hands.items():
        for card in cards:
            if dealt[box, card] > 0:
                dealt[box, card] -= 1
                places[box, hand, card] += 1
    return places


def _deal_of(line: str) -> tuple[int, str] | None:
    match line.split():
        case ["deal", card, place, *_]:
            return DEALER if place == "dealer" else int(place.partition(".")[0]), card
    return None


def rows_of(result: Json) -> frozenset[Due]:
    def money(text: str | None) -> Decimal | None:
        return None if text is None else Decimal(text)

    return frozenset(
        Due(
            row["box"],
            row["bettor"],
            row["hand"],
            row["bet"],
            money(row["stake"]),
            Decimal(row["odds"]),
            money(row["net"]),
        )
        for row in result["payouts"]
    )
