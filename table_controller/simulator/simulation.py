"""A simulated shift from end to end, with nothing left behind."""

import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import cv2

from table_controller.access.staff import Person, Role
from table_controller.game.sheet.rules import load_rules
from table_controller.simulator.cameras import Camera, Cameras, PixelCamera, SightingsCamera
from table_controller.simulator.chips.glimpses import ChipGlimpses
from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.chips.side_cameras import COUNTING, installed
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS
from table_controller.simulator.chips.warm_up import AfterWarmUp, warm_up
from table_controller.simulator.choreography.wagers import draw_chip_habits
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
from table_controller.vision.sightings import OVERHEAD
from table_controller.vision.watcher import Watcher

CameraKind = Literal["1080p", "4k", "sightings", "none"]
ChipsKind = Literal["1080p", "sightings", "overhead", "none"]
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
    chips: ChipsKind = "none",
    record: Path | None = None,
    bench: Callable[..., BenchTable] = BenchTable,
    through: Callable[[Camera], Camera] = lambda camera: camera,
) -> Generator[Trial, None, None]:
    """`record` is a folder for a recording, which noisy sightings have no place in. `bench` makes the
    table and `through` wraps the camera, for whoever measures them.

    With side cameras, the rounds in which the table earns its trust come first, and are not among `rounds`.
    Unless they are recorded, they are dealt on noisy sightings, which is quick.

    Raises SettingsError, ChipSetError, and OSError if the recording cannot be written.
    """
    house = load_rules(rules)
    optics = replace((ULTRA_HD if kind == "4k" else FULL_HD).seating(house.boxes), warp=noise.warp)
    layout = None if kind == "none" else optics.layout
    habits = None if chips == "none" else draw_chip_habits(house, seed)
    sides = SIDE_CAMERAS if chips in ("1080p", "sightings") else ()
    names = [side.name for side in sides]
    settings = COUNTING if sides else {}
    cv2.setNumThreads(1)
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="table-controller-")))
        config = table_config(rules, data, "loop://", settings, names)
        filmed_sides = [SideFilm(side, optics, house, seed, noise) for side in sides if chips == "1080p"]
        eyes = [
            (film, installed(film, config.files_of(film.optics.name), optics.layout, habits.house, seed))
            for film in filmed_sides
            if habits
        ]
        recording = stack.enter_context(ShiftRecording(record, config, layout)) if record else None
        filmed = recording.filming if recording else lambda see, _: see
        glimpsed = SightingsCamera(optics.layout, noise, seed)
        cameras: list[Camera] = [glimpsed] if kind == "sightings" else []
        if layout and kind != "sightings":
            see, film = Watcher(layout, CardReader()).see, Film(optics, house, seed, noise)
            cameras.append(PixelCamera(film, filmed(see, OVERHEAD), seed, delay=noise.picture_delay))
        cameras += [PixelCamera(f, filmed(partial(eye.see, wall_s=0), eye.name), seed) for f, eye in eyes]
        if habits and "sightings" in (chips, kind):
            unfilmed = () if eyes else sides
            cameras.append(ChipGlimpses(optics.layout, unfilmed, noise, seed, overhead=kind == "sightings"))
        if eyes and not record:
            quick = Cameras(glimpsed, ChipGlimpses(optics.layout, sides, noise, seed, overhead=True))
            cameras = [AfterWarmUp(quick, Cameras(*cameras), names)]
        table = stack.enter_context(bench(rules, data, layout, recording, settings, names))
        dealer = Dealer(
            table,
            through(Cameras(*cameras)) if cameras else None,
            optics.layout,
            seed,
            person=DEALER_ON_DUTY,
            manner=manner,
            noise=noise,
            chips=habits,
        )
        if habits:
            chip_shift = ChipShift(house, seed, counts=bool(sides))
            scripts = chain(
                warm_up(chip_shift, table) if sides else (), chip_shift.rounds(rounds, mistake_every)
            )
        else:
            shift = Shift(
                house, seed, camera=kind != "none", second_mistake_share=manner.second_mistake_share
            )
            scripts = chain(shift.rounds(rounds, mistake_every))
        for trial in dealer.deal(scripts):
            if recording:
                recording.add_truth(trial.show)
            yield trial
