"""Side cameras through pixels: the real watcher, calibrated and taught the house's chips."""

from dataclasses import replace
from random import Random

from table_controller.simulator.chips.designs import VALUES, HouseChips
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.stacks import stacked
from table_controller.simulator.chips.stills import still_table
from table_controller.vision.chips import ChipCounter, ChipSet, ChipSetError
from table_controller.vision.layout import Layout
from table_controller.vision.side.eye import SideEye
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.porthole import Porthole

_SAMPLE_CHIPS, _SQUARED_MM = 10, 0.35
_REACH_MM = 20
COUNTING: dict[str, object] = {"table.chips": VALUES, "camera.ask_back_bettors": True}
"""A counting table's settings. Where nobody keys the stakes, nobody keys who stays out of a double."""


def installed(
    film: SideFilm,
    files: SideFiles,
    layout: Layout,
    house: HouseChips,
    seed: int,
    keeps_pictures: bool = False,
) -> SideEye:
    """With its calibration and its chips saved in `files`. Raises ChipSetError."""
    chips = enrol(film, layout, house, seed).to_bytes()
    eye = SideEye(files.camera, layout, files.folder if keeps_pictures else None)
    files.save_view(film.optics.view)
    files.save_chips(chips)
    eye.calibrate(layout, film.optics.view, chips, is_aimed=True)
    return eye


def enrol(film: SideFilm, layout: Layout, house: HouseChips, seed: int) -> ChipSet:
    """A stack of each design is shown in every circle, all at once to save time. Raises ChipSetError."""
    chips, rng, optics = ChipSet(), Random(f"{seed} enrols"), film.optics
    circles = [box.circle_mm for box in optics.view.boxes_in_view(layout)]
    size, counter = (optics.width_px, optics.height_px), ChipCounter()
    portholes = [Porthole(optics.view, size, circle, _REACH_MM) for circle in circles]
    for design in house.designs:
        alone = replace(house, designs=(design,))
        samples = [(stacked(alone, [design.value] * _SAMPLE_CHIPS, _SQUARED_MM, rng), at) for at in circles]
        frame, refusal = film.frame(still_table(samples), 0), ChipSetError("No stack of chips was found.")
        for porthole in portholes:
            found = counter.find(porthole.cut(frame), None, porthole.width_px, porthole.pitch_px)
            try:
                for stack in sorted(found, key=lambda stack: -stack.confidence)[:1]:
                    chips.enrol(design.value, stack)
            except ChipSetError as error:
                refusal = error
        if design.value not in chips.amounts:
            raise ChipSetError(f"The simulated chips worth {design.value} were refused. {refusal}")
    return chips
