"""Side cameras through pixels: drawn frames into the real watcher, set up as a technician would."""

from dataclasses import replace
from random import Random

from table_controller.simulator.chips.designs import ChipDesign, HouseChips
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.stacks import stacked
from table_controller.simulator.chips.stills import still_table
from table_controller.simulator.motion import FRAME_S
from table_controller.vision.chips import ChipCounter, ChipSet, ChipSetError
from table_controller.vision.layout import Layout
from table_controller.vision.side.eye import SideEye
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.watcher import SideWatcher

_SAMPLE_CHIPS, _SQUARED_MM = 10, 0.35
_SHOWINGS, _MOST_TRIES = 3, 8
_FRAMES_A_SHOWING = 8


def installed(film: SideFilm, files: SideFiles, layout: Layout, house: HouseChips, seed: int) -> SideEye:
    """With its calibration and its chips saved in `files`. Raises ChipSetError."""
    chips, eye = enrol(film, layout, house, seed).to_bytes(), SideEye(files.camera, layout)
    files.save_view(film.optics.view)
    files.save_chips(chips)
    eye.calibrate(layout, film.optics.view, chips, is_aimed=True)
    return eye


def enrol(film: SideFilm, layout: Layout, house: HouseChips, seed: int) -> ChipSet:
    """A stack of each design is shown in a few circles in turn. Raises ChipSetError."""
    chips, rng, view = ChipSet(), Random(f"{seed} enrols"), film.optics.view
    watcher = SideWatcher(film.optics.name, layout, view, ChipCounter(), chips, can_freeze=False)
    circles, now_s = [box.circle_mm for box in view.boxes_in_view(layout)], 0.0

    def show(design: ChipDesign | None, circle: tuple[float, float]) -> None:
        nonlocal now_s
        designs = [design] if design else []
        samples = (
            stacked(replace(house, designs=(each,)), [each.value] * _SAMPLE_CHIPS, _SQUARED_MM, rng)
            for each in designs
        )
        still = still_table((sample, circle) for sample in samples)
        for _ in range(_FRAMES_A_SHOWING):
            watcher.see(film.frame(still, 0), now_s := now_s + 2 * FRAME_S)

    show(None, circles[0])
    for design in house.designs:
        refusals: list[ChipSetError] = []
        for attempt in range(_MOST_TRIES):
            show(design, circles[attempt % len(circles)])
            try:
                watcher.enrol(design.value)
            except ChipSetError as refusal:
                refusals.append(refusal)
            if attempt + 1 - len(refusals) == _SHOWINGS:
                break
        if len(refusals) == _MOST_TRIES:
            raise refusals[-1]
    return chips
