"""A replay's rounds for a person to read, each beside what the live table concluded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from table_controller.game.cards import UNREAD, show_card
from table_controller.journal.entry import Json
from table_controller.recording.lines import LiveLine, RecordingError
from table_controller.recording.rounds import RoundMatch

_COLUMNS = ("Cards", "Total", "Outcome", "Due")
# A film that is cut off loses its last seconds, and with them perhaps a sweep that the live table saw.
_LOST_TAIL_S = 5.0
_Cells = tuple[str, str, str, str]
_Hands = dict[tuple[int, int], _Cells]  # By box and hand. Box 0 is the dealer.


@dataclass
class Conclusion:
    """The last word on one round, and the questions on the way to it."""

    at_s: float = 0.0  # When it was first finished.
    status: str = ""
    marks: list[str] = field(default_factory=list)
    hands: _Hands = field(default_factory=dict)
    if_confirmed: _Hands | None = None
    stakes: list[tuple[object, ...]] = field(default_factory=list)
    flags: list[tuple[str, str, str]] = field(default_factory=list)  # Severity, code and message.
    questions: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return sorted(code for severity, code, _ in self.flags if severity == "error")

    def agrees_with(self, other: "Conclusion") -> bool:
        """On the game and the money. Wording, notices and questions may differ."""
        return all(
            getattr(self, name) == getattr(other, name) for name in ("status", "hands", "stakes", "errors")
        )


class Conclusions:
    def __init__(self) -> None:
        self._rounds: dict[int, Conclusion] = {}
        self.unfinished: tuple[int, Conclusion] | None = None

    @property
    def finished(self) -> dict[int, Conclusion]:
        return {number: each for number, each in self._rounds.items() if each.status}

    def question(self, question: Json) -> None:
        self._rounds.setdefault(question["round"], Conclusion()).questions.append(str(question["text"]))

    def result(self, at_s: float, result: Json, if_confirmed: Json | None = None) -> None:
        round_ = self._rounds.setdefault(int(result["round"]), Conclusion())
        round_.at_s, round_.status = round_.at_s or at_s, str(result["status"])
        round_.marks = [mark.replace("_", " ") for mark in result["marks"]]
        round_.flags = [(flag["severity"], flag["code"], flag["message"]) for flag in result["flags"]]
        paid = ("box", "hand", "bettor", "bet", "stake", "odds", "net")
        round_.stakes = [tuple(payout[key] for key in paid) for payout in result["payouts"]]
        round_.hands, round_.if_confirmed = _hands(result), _hands(if_confirmed) if if_confirmed else None

    def left_in_play(self, at_s: float, result: Json, if_confirmed: Json | None) -> None:
        """A clip often ends with the hand in dispute still on the felt."""
        self.result(at_s, result, if_confirmed)
        self.unfinished = result["round"], self._rounds.pop(result["round"])


def live_conclusions(live: list[LiveLine]) -> Conclusions:
    """Raises RecordingError."""
    conclusions = Conclusions()
    for line in live:
        try:
            if line.result is not None:
                conclusions.result(line.at_s, line.result)
            elif line.question is not None:
                conclusions.question(line.question)
        except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError, IndexError):
            raise RecordingError(
                f"what the live table concluded at {line.at_s:g} s is damaged. Delete it from live.jsonl."
            ) from None
    return conclusions


def _hands(result: Json) -> _Hands:
    dealer = {"box": 0, "hand": 1, "outcome": None} | result["dealer"]
    return {(hand["box"], hand["hand"]): _cells(hand, result) for hand in (*result["hands"], dealer)}


def _cells(hand: Json, result: Json) -> _Cells:
    cards = " ".join(card if card == UNREAD else show_card(card) for card in hand["cards"])
    payouts = [p for p in result["payouts"] if (p["box"], p["hand"] or 1) == (hand["box"], hand["hand"])]
    total = "?" if hand["total"] is None else str(hand["total"])
    return (
        cards + " (doubled)" * bool(hand.get("doubled")),
        total,
        hand["outcome"] or "",
        ", ".join(map(_due, payouts)),
    )


def _due(payout: Json) -> str:
    amount = (
        f"{Decimal(payout['odds']):+} × stake" if payout["net"] is None else f"{Decimal(payout['net']):+}"
    )
    return amount if payout["bet"] == "main" else f"{amount} ({payout['bet']})"


def clock(at_s: float) -> str:
    """As a video player shows it."""
    minutes, seconds = divmod(int(at_s), 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{seconds:02d}"


class Report:
    def __init__(self, replayed: Conclusions, live: Conclusions | None, match: RoundMatch) -> None:
        self._now, self._then = replayed.finished, live.finished if live else {}
        self._unfinished = replayed.unfinished
        self._has_live = live is not None
        self._pairs = match.pairs(set(self._now), set(self._then))
        if self._unfinished and self._pairs and (pair := self._pairs[-1])[0] is None:
            last_s = self._then[pair[1] or 0].at_s
            if self._unfinished[1].at_s - last_s < _LOST_TAIL_S:
                del self._then[self._pairs.pop()[1] or 0]

    @property
    def differing(self) -> list[int]:
        """By the replay's numbers, or the live table's for a round that only it had."""
        return [
            now or then or 0 for now, then in self._pairs if self._has_live and not self._agree(now, then)
        ]

    def lines(self) -> Iterator[str]:
        for number, live_number in self._pairs:
            yield from self._round(number, live_number)
            yield ""
        if self._unfinished:
            number, last = self._unfinished
            yield f"Round {number}, still on the felt at the end: {_state(last)}."
            yield from (*_table(last), *_remarks(last), "")

    def summary(self) -> Iterator[str]:
        yield f"Replay: {_tally(self._now)}"
        if self._has_live:
            yield f"Live:   {_tally(self._then)}"
            numbers = ", ".join(map(str, self.differing))
            yield f"Rounds that differ: {numbers}." if numbers else "No round differs."

    def _agree(self, number: int | None, live_number: int | None) -> bool:
        return bool(number and live_number and self._now[number].agrees_with(self._then[live_number]))

    def _round(self, number: int | None, live_number: int | None) -> Iterator[str]:
        now, then = self._now.get(number or 0), self._then.get(live_number or 0)
        if (shown := now or then) is None:
            return
        heading = f"Round {number or live_number}, at {clock(shown.at_s)}: {_state(shown)}."
        if not (now and then):
            heading += " ONLY the live table had it." if then else " ONLY the replay has it." * self._has_live
            yield from (heading, *_table(shown), *_remarks(shown))
            return
        name = "The live table" if number == live_number else f"The live table's round {live_number}"
        if now.agrees_with(then):
            yield from (f"{heading} {name} agreed.", *_table(now), *_remarks(now))
        else:
            yield from (f"{heading} {name} DIFFERED: {_state(then)}.", *_table(now, then), *_remarks(now))
        yield from (f"  Live: {remark.strip()}" for remark in _remarks(then) if remark not in _remarks(now))


def _state(round_: Conclusion) -> str:
    return round_.status + (f" ({', '.join(round_.marks)})" if round_.marks else "")


def _table(round_: Conclusion, live: Conclusion | None = None) -> list[str]:
    places = sorted({*round_.hands, *(live.hands if live else ())}, key=lambda place: (not place[0], place))
    # Beside the live table's hands, only what was concluded is shown.
    supposed = None if live else round_.if_confirmed
    columns = (*_COLUMNS[:-1], "Due, if confirmed") if supposed else _COLUMNS
    rows: list[tuple[str, ...]] = [("Hand", *columns, *(("| Live", *_COLUMNS[1:]) if live else ()))]
    for box, hand in places:
        name = "Dealer" if not box else f"Box {box}.{hand}" if (box, 2) in places else f"Box {box}"
        now = (supposed or round_.hands).get((box, hand), ("-", "", "", ""))
        rows.append((name, *now))
        if live:
            then = live.hands.get((box, hand), ("-", "", "", ""))
            rows[-1] += ("| the same", "", "", "") if then == now else (f"| {then[0]}", *then[1:])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _remarks(round_: Conclusion) -> list[str]:
    flags = [f"  {str(severity).upper()} {code}: {message}." for severity, code, message in round_.flags]
    return flags + [f"  Question: {text}" for text in round_.questions]


def _tally(rounds: dict[int, Conclusion]) -> str:
    counts = {
        "rounds": len(rounds),
        "settled": sum(each.status == "settled" for each in rounds.values()),
        "with an error": sum(bool(each.errors) for each in rounds.values()),
        "with a question": sum(bool(each.questions) for each in rounds.values()),
    }
    return "; ".join(f"{name}, {count}" for name, count in counts.items()) + "."
