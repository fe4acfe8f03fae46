"""Which faults strike a run, and when."""

from dataclasses import dataclass
from random import Random
from typing import Literal

Kind = Literal[
    "crash_before_commit",
    "crash_after_commit",
    "disk_failing",
    "line_noise",
    "line_damage",
    "line_loss",
    "line_doubling",
    "unplugged",
    "camera_frozen",
    "camera_lagging",
    "broker_down",
    "broker_slow",
    "broker_forgets",
    "commands_repeated",
    "commands_reordered",
    "floor_away",
    "clock_step",
]

# The shortest and the longest that each lasts, in seconds.
LASTS_S: dict[Kind, tuple[float, float]] = {
    "crash_before_commit": (0.3, 3),
    "crash_after_commit": (0.3, 3),
    "disk_failing": (0.5, 5),
    "line_noise": (5, 30),
    "line_damage": (0.5, 2),
    "line_loss": (0.5, 2),
    "line_doubling": (2, 10),
    "unplugged": (0.5, 6),
    "camera_frozen": (2, 40),
    "camera_lagging": (5, 30),
    "broker_down": (1, 90),
    "broker_slow": (5, 60),
    "broker_forgets": (1, 10),
    "commands_repeated": (10, 90),
    "commands_reordered": (10, 90),
    "floor_away": (5, 120),
    "clock_step": (10, 120),
}


@dataclass(frozen=True)
class Fault:
    kind: Kind
    from_s: float
    until_s: float


class Plan:
    def __init__(self, rng: Random, first_s: float, last_s: float) -> None:
        self.faults: list[Fault] = []
        for kind in rng.choices(list(LASTS_S), k=rng.randint(2, 6)):
            from_s = rng.uniform(first_s, last_s)
            self.faults.append(Fault(kind, from_s, from_s + rng.uniform(*LASTS_S[kind])))
        self.faults.sort(key=lambda fault: fault.from_s)

    def active(self, now_s: float) -> set[Kind]:
        return {fault.kind for fault in self.faults if fault.from_s <= now_s < fault.until_s}
