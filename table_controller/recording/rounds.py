"""Which round of a replay is which of the live table's. Their numbers drift if either mistook a sweep."""

from bisect import bisect_left, bisect_right

from table_controller.recording.lines import LiveLine

# Longer than a camera's lag, and shorter than any round.
_SAME_START_S = 7.0


class RoundMatch:
    """Two rounds are the same if their first cards came together."""

    def __init__(self, live: list[LiveLine] | None) -> None:
        self._began = [(line.at_s, line.began) for line in live or () if line.began is not None]
        self._live_numbers: list[int] = []
        self._numbers: list[int] = []

    def begin(self, number: int, at_s: float) -> None:
        """The replay's round has had its first card."""
        first = bisect_left(self._began, at_s - _SAME_START_S, key=lambda began: began[0])
        last = bisect_right(self._began, at_s + _SAME_START_S, key=lambda began: began[0])
        taken = self._live_numbers[-1] if self._live_numbers else 0
        near = [(abs(began_s - at_s), live) for began_s, live in self._began[first:last] if live > taken]
        if near:
            self._live_numbers.append(min(near)[1])
            self._numbers.append(number)

    def in_replay(self, live_number: int) -> int:
        """A round with no match is counted on from the last that has one."""
        index = bisect_right(self._live_numbers, live_number) - 1
        return live_number if index < 0 else live_number + self._numbers[index] - self._live_numbers[index]

    def pairs(self, numbers: set[int], live_numbers: set[int]) -> list[tuple[int | None, int | None]]:
        """Each round once, in order, as its number in the replay and its number at the table."""
        matched = dict(zip(self._numbers, self._live_numbers, strict=True))
        for live in sorted(live_numbers - set(self._live_numbers)):
            if (number := self.in_replay(live)) in numbers:
                matched.setdefault(number, live)
        alone = live_numbers - set(matched.values())
        alone |= {live for number, live in matched.items() if number not in numbers} & live_numbers
        rows: list[tuple[float, int | None, int | None]] = [
            *((n, n, matched[n] if matched.get(n) in live_numbers else None) for n in numbers),
            *((self.in_replay(live) - 0.5, None, live) for live in sorted(alone)),
        ]
        return [(number, live) for _, number, live in sorted(rows, key=lambda row: row[0])]
