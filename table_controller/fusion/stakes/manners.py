"""How each dealer has been seen to settle. An alarm that rests on a habit waits until the habit has shown."""

from collections import deque
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, get_args

Habit: TypeAlias = Literal["settles_first", "takes_losers", "pays_winners"]
"""By the side cameras: every box is settled before the cards are swept. The others are seen from above."""

MOST_DEALERS = 100
_KEPT, _LEAST_SEEN, _LEAST_SHARE = 30, 8, 0.8
# How long a payoff may stand unfinished. A dealer is given the longer time until a few have been seen.
_QUICKEST_S, _UNKNOWN_S, _SLOWEST_S = 0.9, 3.0, 5.0
_ODD_PAUSES = 2


class Manners:
    def __init__(self, memory: Mapping[str, Any]) -> None:
        self._seen = {habit: deque[bool](memory.get(habit, ()), _KEPT) for habit in get_args(Habit)}
        self._pauses_s = deque[float](memory.get("pauses_s", ()), 2 * _KEPT)

    def memory(self) -> dict[str, Any]:
        return {habit: [*map(int, seen)] for habit, seen in self._seen.items()} | {
            "pauses_s": [*self._pauses_s]
        }

    def note(self, habit: Habit, is_kept: bool) -> None:
        self._seen[habit].append(is_kept)

    def forget(self) -> None:
        """A supervisor has dismissed an alarm that rested on them."""
        for seen in self._seen.values():
            seen.clear()

    def has(self, habit: Habit) -> bool:
        seen = self._seen[habit]
        return len(seen) >= _LEAST_SEEN and sum(seen) >= _LEAST_SHARE * len(seen)

    def note_payoff(self, longest_pause_s: float) -> None:
        if longest_pause_s < _SLOWEST_S:
            self._pauses_s.append(round(longest_pause_s, 1))

    @property
    def patience_s(self) -> float:
        """The very longest pauses are left out, as they may be mispays that were put right."""
        if len(self._pauses_s) < _LEAST_SEEN:
            return _UNKNOWN_S
        return max(_QUICKEST_S, 1.5 * sorted(self._pauses_s)[-1 - _ODD_PAUSES])
