"""The recent history of one patch of felt: a box's betting area, or its part of the insurance line."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from table_controller.fusion.stakes.piles import Eye, Piles, best_view, seen_again
from table_controller.vision.sightings import Reach, SeenStack

_REMEMBERED = 100
_MOVED_MM = 9.0


@dataclass(frozen=True, slots=True)
class Sight:
    """The piles after a change, which began at `hidden_s`, ended at `still_s` and was heard at `at_s`."""

    hidden_s: float
    still_s: float
    at_s: float
    piles: Piles


class Handling(NamedTuple):
    """What the overhead camera saw done at a circle. A hand that `passed` left the chips as they were."""

    at_s: float
    what: Literal["put", "cleared", "added", "shifted", "passed"]
    by: Reach


class Patch:
    def __init__(self) -> None:
        self.sights = deque[Sight](maxlen=_REMEMBERED)
        self.spells = deque[tuple[float, float]](maxlen=_REMEMBERED)  # from and until when it was hidden
        self.handlings = deque[Handling](maxlen=_REMEMBERED)
        self.lost_s = -math.inf  # when the history was last broken off
        self._views: dict[str, Piles] = {}
        self._eyes: dict[str, Eye | None] = {}
        self._hidden_s: dict[str, float] = {}
        self._outdated: set[str] = set()  # cameras that were hidden while another saw a change
        self._source = ""  # the camera that sees it best
        self._spell_s = -math.inf
        self._is_seen_since = True

    @property
    def piles(self) -> Piles:
        return self.sights[-1].piles if self.sights else ()

    @property
    def hidden_s(self) -> float | None:
        """Since when it has been hidden, if it is."""
        return self._hidden_s.get(self._source)

    def hide(self, camera: str, now_s: float) -> None:
        self._hidden_s.setdefault(camera, now_s)
        if self._is_seen_since:
            self._spell_s, self._is_seen_since = now_s, False

    def lose(self, camera: str, now_s: float) -> None:
        self._hidden_s.pop(camera, None)
        if self._views.pop(camera, None) is not None and camera == self._source:
            self.lost_s = now_s
            self.sights.clear()

    def see(
        self,
        camera: str,
        stacks: Sequence[tuple[complex, SeenStack]],
        eye: Eye | None,
        still_s: float,
        now_s: float,
    ) -> None:
        before, hidden_s = self._views.get(camera, ()), self._hidden_s.pop(camera, None)
        self._views[camera], self._eyes[camera] = seen_again(before, stacks, eye), eye
        if not _is_alike(before, self._views[camera]):
            self._outdated |= self._hidden_s.keys()
        self._outdated.discard(camera)
        if hidden_s is not None and camera == self._source:
            self.spells.append((hidden_s, still_s))
        # A camera that has never seen a stack here may not cover the place.
        if self.sights and not (before or self._views[camera] or camera == self._source):
            return
        if hidden_s is None and self._is_seen_since and still_s > self._latest_s:
            self._spell_s = still_s  # It changed too fast to be reported hidden.
        self._is_seen_since = True
        cameras = sorted(self._views.keys() - self._outdated, key=lambda name: name != camera)
        best, piles = best_view(
            [self._views[name] for name in cameras], [self._eyes[name] for name in cameras]
        )
        self._source = cameras[best]
        self._note(Sight(min(self._spell_s, still_s), still_s, now_s, piles))

    @property
    def _latest_s(self) -> float:
        return self.sights[-1].at_s if self.sights else -math.inf

    def _note(self, sight: Sight) -> None:
        sights = self.sights
        if len(sights) > 1 and sights[-1].hidden_s == sight.hidden_s:
            # More frames, or the other camera, have read the same change again.
            last = sights.pop()
            sight = replace(last, piles=sight.piles) if _is_alike(last.piles, sight.piles) else sight
        if sights and _is_alike(sights[-1].piles, sight.piles):
            sights[-1] = replace(sights[-1], piles=sight.piles)
        else:
            sights.append(sight)

    def standing_at(self, moment_s: float) -> Sight | None:
        """What stood there then, or was being put down."""
        return next((sight for sight in reversed(self.sights) if sight.hidden_s <= moment_s), None)

    def longest_spell_s(self, since_s: float, until_s: float) -> float:
        spells = (end - max(start, since_s) for start, end in self.spells if start < until_s)
        return max(spells, default=0)

    def handled(self, since_s: float, until_s: float) -> list[Handling]:
        return [each for each in self.handlings if since_s <= each.at_s <= until_s]


def _is_alike(one: Piles, other: Piles) -> bool:
    return len(one) == len(other) and all(any(a.is_same(b, _MOVED_MM) for b in other) for a in one)
