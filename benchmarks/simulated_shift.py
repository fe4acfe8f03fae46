"""One shift of `benchmarks.simulated`: its score, fusion's time an input, and the tracker's own errors."""

import hashlib
import json
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from table_controller.simulator.cameras import Camera, Seen
from table_controller.simulator.habits import draw_manner
from table_controller.simulator.hands import DECK
from table_controller.simulator.motion import FRAME_S, Performance, Piece
from table_controller.simulator.noise import Noise, draw_noise
from table_controller.simulator.score import Score
from table_controller.simulator.simulation import CameraKind, run_shift
from table_controller.simulator.tables import BenchTable
from table_controller.vision import sightings

ROOT = Path(__file__).resolve().parents[1]
_WATCHED = ROOT / "runs" / "simulated-watched"
_FUSION_INPUTS = ("shoe", "sighting", "keyed", "answer", "tick")
_SAME_CARD_MM = 45


class ShiftPlan(NamedTuple):
    camera: CameraKind
    habits: str
    noise: str
    rules: str
    seed: int
    rounds: int

    def __str__(self) -> str:
        """As flags of `simulate`."""
        return " ".join(f"--{name} {value}" for name, value in self._asdict().items())


def digest(*folders: str) -> str:
    code = hashlib.sha256()
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*")):
        if path.suffix in (".py", ".onnx", ".toml"):
            code.update(path.read_bytes())
    return code.hexdigest()[:12]


def play(plan: ShiftPlan) -> dict[str, Any]:
    """`fusion_ms` counts the inputs of seven-box rounds by their CPU time, to two figures."""
    noise, started_s = draw_noise(plan.noise, plan.seed), time.process_time()
    score, failures, fusion_ms = Score(), [], Counter[str]()
    times: list[tuple[float, float]] = []
    watching = _Watching(plan, noise)

    def bench(*arguments: Any) -> BenchTable:
        table = BenchTable(*arguments)
        table.look(lambda controller: setattr(controller, "fusion", _Timed(controller.fusion, times)))
        return table

    for trial in run_shift(
        plan.rounds,
        plan.seed,
        plan.rules,
        plan.camera,
        noise,
        manner=draw_manner(plan.habits, plan.seed),
        bench=bench,
        through=watching.through,
    ):
        show = trial.show
        score.add(scored := trial.score())
        if not scored.is_clean:
            faults = [
                *["wrong payout"] * scored.wrong_payouts,
                *(f"false {code}" for code in scored.false),
                *(f"missed {code}" for code in scored.missed),
                *["unpaid"] * scored.rounds_unpaid,
            ]
            failures.append(f"{', '.join(faults) or 'misplaced'}: {plan} --show-round {show.script.number}")
        if len({box for box, _ in show.script.hands if box}) >= 7:
            fusion_ms.update(f"{ms:.2g}" for at_s, ms in times if show.start_s <= at_s < show.end_s)
        times[:] = [each for each in times if each[0] >= show.end_s]
    watching.keep()
    return {
        "score": vars(score),
        "failures": failures,
        "fusion_ms": fusion_ms,
        "tracker": watching.errors,
        "cpu_s": time.process_time() - started_s,
    }


class _Timed:
    """Stands in for fusion. Its times include the referee's, and the staging of what it records."""

    def __init__(self, fusion: object, times: list[tuple[float, float]]) -> None:
        self._fusion, self._now_s = fusion, 0.0
        for name in _FUSION_INPUTS:
            setattr(self, name, self._timed(name, times))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fusion, name)

    def _timed(self, name: str, times: list[tuple[float, float]]) -> Callable[..., Any]:
        take = getattr(self._fusion, name)

        def timed(*arguments: Any) -> Any:
            started_s = time.thread_time()
            try:
                return take(*arguments)
            finally:
                # Ticks outnumber all else, and most do nothing, so they would flatter the percentile.
                if (ms := 1000 * (time.thread_time() - started_s)) > 1 or name != "tick":
                    times.append((arguments[-1], ms))

        return timed


class _Watching:
    """Marks a camera's sightings. Those from pixels are kept, since nothing in fusion can change them."""

    def __init__(self, plan: ShiftPlan, noise: Noise) -> None:
        self.errors = Counter[str]()
        self._noise, self._path = noise, None
        self._kept: list[list[Seen]] = []
        self._watched: list[list[Seen]] = []
        if plan.camera != "sightings":
            code = digest(*(f"table_controller/{part}" for part in ("vision", "simulator", "game/sheet")))
            self._path = _WATCHED / code / f"{'-'.join(map(str, plan))}.json"
        if self._path and self._path.exists():
            self._kept = [
                [(at_s, list(map(sightings.from_json, seen))) for at_s, seen in frames]
                for frames in json.loads(self._path.read_text())
            ]

    def through(self, camera: Camera) -> Camera:
        self._camera = camera
        return self

    def watch(self, show: Performance) -> Iterator[Seen]:
        frames = self._kept[len(self._watched)] if self._kept else list(self._camera.watch(show))
        self._watched.append(frames)
        self._mark(
            show, [each for _, seen in frames for each in seen if isinstance(each, sightings.CardRested)]
        )
        return iter(frames)

    def keep(self) -> None:
        if self._path and not self._kept:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(".new")
            draft.write_text(json.dumps(self._watched, default=sightings.to_json))
            draft.replace(self._path)

    def _mark(self, show: Performance, rested: list[sightings.CardRested]) -> None:
        late, warp = self._noise.picture_delay.late, self._noise.warp
        rests = [
            (late(since_s) - 2 * FRAME_S, late(until_s) + 1, warp.seen_at(*pose[:2]), piece)
            for piece in show.pieces
            if piece.look in DECK
            for since_s, until_s, pose in piece.rests()
        ]
        dealt, found = {card for _, card in show.dealt}, set[Piece]()
        self.errors["cards"] += len(dealt)
        for each in rested:
            near = [
                (piece.look != each.face, piece in found, off_mm, index)
                for index, (from_s, to_s, spot, piece) in enumerate(rests)
                if from_s <= each.at_s <= to_s
                if (off_mm := math.dist(spot, (each.x_mm, each.y_mm))) < _SAME_CARD_MM
            ]
            if not near:
                self.errors["of no card"] += 1
            elif (card := rests[min(near)[-1]][-1]) in dealt:
                self.errors["wrong face"] += card.look != each.face
                self.errors["tracked again"] += card.look == each.face and card in found
                found.add(card)
        self.errors["never seen"] += len(dealt - found)
