"""Slows down guessing at a secret."""

import threading

FREE_TRIES = 5
FIRST_WAIT_S = 15.0
LONGEST_WAIT_S = 900.0
MAX_NAMES = 10_000


class Throttle:
    """After five failures in a row a name must wait, twice as long after each further one."""

    def __init__(self) -> None:
        self._failures: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def attempt(self, name: str, now_s: float) -> float:
        """The seconds still to wait, or 0 if a guess may be checked now.

        The guess counts as a failure until `succeeded`, so guesses made at once gain nothing.
        """
        with self._lock:
            count, last_s = self._failures.get(name, (0, now_s))
            if count >= FREE_TRIES:
                wait_s = min(FIRST_WAIT_S * 2.0 ** min(count - FREE_TRIES, 10), LONGEST_WAIT_S)
                if now_s < last_s + wait_s:
                    return last_s + wait_s - now_s
            self._failures[name] = (count + 1, now_s)
            if len(self._failures) > MAX_NAMES:
                # The least guessed-at name goes, so a flood of new names cannot unlock a real one.
                del self._failures[min(self._failures, key=self._failures.__getitem__)]
            return 0.0

    def succeeded(self, name: str) -> None:
        with self._lock:
            self._failures.pop(name, None)
