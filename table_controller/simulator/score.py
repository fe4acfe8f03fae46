"""The script against what the controller concluded, as its journal has it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from decimal import Decimal

from table_controller.journal.entry import Entry, Json, Kind
from table_controller.simulator.motion import Performance
from table_controller.simulator.script import DEALER, Due, ScriptedRound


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

    def score(self) -> Score:
        script = self.show.script
        errors, results = self._errors(), self._results()
        caught = script.mistake in errors
        asked = [entry.data for entry in self._of(Kind.QUESTION)]
        surrendered = {step.box for step in script.steps if step.verb == "surrender"}
        confirmed = sum(each.get("kind") == "surrender" and each.get("box") in surrendered for each in asked)
        released = [result for result in results if result["payouts"]]
        unpaid = not (script.mistake or errors or (results and results[-1]["status"] == "settled"))
        return Score(
            rounds=1,
            cards=len(self.show.dealt),
            cards_misplaced=self._misplaced(results[-1] if results else None),
            wrong_payouts=int(any(rows_of(result) != script.due for result in released)),
            mistakes_planted=int(bool(script.mistake)),
            mistakes_caught=int(caught),
            false_errors=len(errors) - caught,
            questions=len(asked) - confirmed,
            surrenders_confirmed=confirmed,
            rounds_to_confirm=int(any(result["gaps"] for result in results)),
            rounds_unpaid=int(unpaid),
            planted=Counter([script.mistake] if script.mistake else []),
            missed=Counter([script.mistake] if script.mistake and not caught else []),
        )

    def account(self) -> list[tuple[float, str, str]]:
        """In order of time: what happened, or else what the controller was told or concluded."""
        lines = [(cue.at_s, str(cue.step), "") for cue in self.show.cues]
        lines += [(entry.monotonic_s, "", text) for entry in self.entries if (text := _describe(entry))]
        return sorted(lines, key=lambda line: line[0])

    def _of(self, kind: Kind) -> Iterable[Entry]:
        return (entry for entry in self.entries if entry.kind == kind)

    def _errors(self) -> list[str]:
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
            ):
                codes.append(entry.data["code"])
        return codes

    def _results(self) -> list[Json]:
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


def _describe(entry: Entry) -> str:
    data = entry.data
    match entry.kind:
        case Kind.EVENT:
            return str(data["line"])
        case Kind.FLAG if data["type"] != "ruling":
            return f"{data['type'].upper()} {data['code']}: {data['message']}"
        case Kind.QUESTION:
            return f"QUESTION {data['text']}"
        case Kind.COMMAND if not data["reply"]["ok"]:
            return f"REFUSED {data['command']['do']}: {data['reply']['error']}"
        case Kind.RESULT:
            rows = (
                f"{row['box']}/{row['bettor']} {row['net'] or row['odds']}"
                for row in data["result"]["payouts"]
            )
            return f"ROUND {entry.round} {data['result']['status']} {', '.join(rows)}"
        case Kind.SIGHTING if data["sighting"] != "chips_changed":
            shown = (
                "sighting",
                "track",
                "face",
                "confidence",
                "steady",
                "zone",
                "x_mm",
                "y_mm",
                "sideways",
                "state",
            )
            return "  (" + " ".join(_brief(key, data[key]) for key in shown if data.get(key)) + ")"
    return ""


def _brief(key: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if key == "confidence" else f"{key[0]}={value:.0f}"
    return key if value is True else f"{key}={value}" if key in ("track", "zone") else str(value)
