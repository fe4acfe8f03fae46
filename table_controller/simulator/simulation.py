"""A simulated shift from end to end, with nothing left behind."""

import tempfile
from collections.abc import Generator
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
from table_controller.simulator.score import Trial
from table_controller.simulator.shift import MISTAKE_EVERY, Shift
from table_controller.simulator.tables import BenchTable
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
) -> Generator[Trial, None, None]:
    """Raises SettingsError."""
    house = load_rules(rules)
    optics = (ULTRA_HD if kind == "4k" else FULL_HD).seating(house.boxes)
    shift = Shift(house, seed, camera=kind != "none", second_mistake_share=manner.second_mistake_share)
    camera: Camera | None = None
    if kind == "sightings":
        camera = SightingsCamera(optics.layout, noise, seed)
    elif kind != "none":
        cv2.setNumThreads(1)
        camera = PixelCamera(
            Film(optics, house, seed),
            Watcher(optics.layout, CardReader()).see,
            seed,
            delay=noise.picture_delay,
        )
    with (
        tempfile.TemporaryDirectory(prefix="table-controller-") as folder,
        BenchTable(rules, Path(folder), optics.layout if camera else None) as table,
    ):
        dealer = Dealer(table, camera, optics.layout, seed, person=DEALER_ON_DUTY, manner=manner, noise=noise)
        yield from dealer.deal(shift.rounds(rounds, mistake_every))
