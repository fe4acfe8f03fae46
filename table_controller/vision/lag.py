"""When each frame of a stream was taken, and how far behind the stream has fallen. Time is data.

A camera stamps its frames by its own clock, which starts anywhere. The frame that arrived soonest after its
stamp ties that clock to ours, and every other frame is late by as much as it took longer. A delay that
never varies, such as the encoder's, cannot be seen this way.
"""

import math

MOST_LAG_S = 2.0
# After a hitch, what has queued up is decoded sooner than this.
CATCH_UP_S = 1.0
# Two clocks never run quite alike, and some cameras stamp 29.97 frames a second as 30.
_MOST_DRIFT = 0.002
# Frames queue while a stream opens, and then come in a rush. It is over once they stop gaining on the clock.
_RUSH_GAIN_S = 0.1
_CALM_S = 0.5
_LONGEST_RUSH_S = 3.0


class StreamClock:
    def __init__(self, opened_s: float) -> None:
        self.lag_s = 0.0
        self.taken_s = -math.inf
        self.is_settled = False
        self._opened_s = self._arrived_s = self._calm_since_s = opened_s
        self._offset_s = self._calm_offset_s = self._late_since_s = math.inf
        self._stamp_s = -math.inf

    @property
    def is_usable(self) -> bool:
        """Whether the latest frame shows the felt as it is now, near enough."""
        return self.is_settled and self.lag_s <= MOST_LAG_S

    @property
    def is_behind(self) -> bool:
        return self._arrived_s - self._late_since_s > CATCH_UP_S

    def tick(self, arrived_s: float, stamp_s: float | None) -> None:
        """A frame has come. One with no stamp is taken to be as late as the one before."""
        self._offset_s += _MOST_DRIFT * (arrived_s - self._arrived_s)
        self._arrived_s = arrived_s
        if stamp_s is not None and stamp_s != self._stamp_s:
            if stamp_s < self._stamp_s:  # The camera's clock was set back.
                self._offset_s = arrived_s - stamp_s - self.lag_s
            self._stamp_s, self._offset_s = stamp_s, min(self._offset_s, arrived_s - stamp_s)
            self.lag_s = arrived_s - stamp_s - self._offset_s
        self.taken_s = max(arrived_s - self.lag_s, self.taken_s + 0.001)
        self._late_since_s = min(self._late_since_s, arrived_s) if self.lag_s > MOST_LAG_S else math.inf
        if self._offset_s < self._calm_offset_s - _RUSH_GAIN_S:
            self._calm_since_s, self._calm_offset_s = arrived_s, self._offset_s
        is_calm = arrived_s - self._calm_since_s >= _CALM_S
        self.is_settled |= is_calm or arrived_s - self._opened_s >= _LONGEST_RUSH_S
