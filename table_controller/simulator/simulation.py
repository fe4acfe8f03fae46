"""A simulated shift from end to end, with nothing left behind."""

import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2

from table_controller.access.staff import Person, Role
from table_controller.game.sheet.rules import load_rules
from table_controller.simulator.cameras import Camera, PixelCamera, SightingsCamera
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.film import Film
from table_controller.simulator.habits import Manner
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import FULL_HD, ULTRA_HD
from table_controller.simulator.recording import ShiftRecording
from table_controller.simulator.score import Trial
from table_controller.simulator.shift import MISTAKE_EVERY, Shift
from table_controller.simulator.tables import BenchTable, table_config
from table_controller.vision.reader import CardReader
from table_controller.vision.watcher import Watcher

CameraKind = Literal["1080p", "4k", "sightings", "none"]
DEALER_ON_DUTY = Person(id="D1", name="Dealer 1", role=Role.DEALER)


def run_shift(
    rounds: int,
    seed: int,
    rules: str = "mkd",
    kind: CameraKind = "1080p",
    noise: Noise = Noise(),  # noqa: B008
    mistake_every: int | None = MISTAKE_EVERY,
    manner: Manner = Manner(),  # noqa: B008
    *,
    record: Path | None = None,
    bench: Callable[..., BenchTable] = BenchTable,
    through: Callable[[Camera], Camera] = lambda camera: camera,
) -> Generator[Trial, None, None]:
    """`record` is a folder for a recording, which noisy sightings have no place in. `bench` makes the
    table and `through` wraps the camera, for whoever measures them.

    Raises SettingsError, and OSError if the recording cannot be written.
    """
    house = load_rules(rules)
    optics = replace((ULTRA_HD if kind == "4k" else FULL_HD).seating(house.boxes), warp=noise.warp)
    layout = None if kind == "none" else optics.layout
    shift = Shift(house, seed, camera=kind != "none", second_mistake_share=manner.second_mistake_share)
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="table-controller-")))
        recording = None
        if record:
            config = table_config(rules, data, "loop://")
            recording = stack.enter_context(ShiftRecording(record, config, layout))
        camera: Camera | None = None
        if kind == "sightings":
            camera = SightingsCamera(optics.layout, noise, seed)
        elif layout:
            cv2.setNumThreads(1)
            see = Watcher(layout, CardReader()).see
            film = Film(optics, house, seed, noise)
            camera = PixelCamera(
                film, recording.filming(see) if recording else see, seed, delay=noise.picture_delay
            )
        table = stack.enter_context(bench(rules, data, layout, recording))
        dealer = Dealer(
            table,
            camera and through(camera),
            optics.layout,
            seed,
            person=DEALER_ON_DUTY,
            manner=manner,
            noise=noise,
        )
        for trial in dealer.deal(shift.rounds(rounds, mistake_every)):
            if recording:
                recording.add_truth(trial.show)
            yield trial
