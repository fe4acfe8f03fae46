"""Simulated chips before a small side camera, which sees boxes 2 and 3 as a whole one would."""

import functools
import itertools
from decimal import Decimal
from random import Random

import cv2
import numpy as np

from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips import designs, stacks, stills
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.simulator.optics import FULL_HD
from table_controller.vision.chips import ChipCounter, ChipSet
from table_controller.vision.side.view import SideView
from table_controller.vision.side.watcher import SideWatcher
from table_controller.vision.sightings import StacksSeen

LAYOUT = FULL_HD.layout
VIEW = SideView(place_mm=(620, 90), height_mm=300, bearing_deg=129, tilt_deg=16, field_deg=38)
OPTICS = SideOptics("right", VIEW, 960, 540)
HOUSE = designs.house_chips(4)
counter = functools.cache(ChipCounter)


def near(box, across_mm=0, along_mm=0):
    """From the middle of its circle: to the dealer's right, and towards the dealer."""
    area = LAYOUT.boxes[box - 1]
    return area.to_felt(across_mm, area.to_local(*area.circle_mm)[1] + along_mm)


class ChipStage:
    def __init__(self, optics=OPTICS):
        self.optics, self.show = optics, stills.still_table([])
        self._film = SideFilm(optics, FULL_HD, preset("mkd"), 1)
        self._rng, self._clock = Random(1), itertools.count(0, 0.1)
        self.now_s = 0.0

    def put(self, values, place):
        stack = stacks.stacked(HOUSE, [Decimal(value) for value in values], scatter_mm=0.4, rng=self._rng)
        self.show.pieces += stills.still_table([(stack, place)]).pieces
        return self.show.pieces[-1]

    def take(self, piece):
        self.show.pieces.remove(piece)

    def frames(self, seconds, paint=None):
        for self.now_s in itertools.islice(self._clock, round(10 * seconds)):  # noqa: B020
            frame = self._film.frame(self.show, self.now_s)
            if paint:
                paint(frame)
            yield frame, self.now_s

    def play(self, watcher, seconds=1.0, paint=None):
        return [each for frame, at_s in self.frames(seconds, paint) for each in watcher.see(frame, at_s)]


@functools.cache
def enrolled():
    """The 5 and 25 chips, as the bytes of their file."""
    stage, watcher = ChipStage(), new_watcher(ChipSet())
    stage.play(watcher, 0.3)
    for value, box in itertools.product((5, 25), (2, 3)):
        piece = stage.put([value] * 10, near(box))
        stage.play(watcher)
        watcher.enrol(Decimal(value))
        stage.take(piece)
    return watcher.chips.to_bytes()


def new_watcher(chips=None, **options):
    chips = ChipSet.from_bytes(enrolled()) if chips is None else chips
    return SideWatcher("right", LAYOUT, VIEW, counter(), chips, **options)


def amounts(seen, box):
    """Of each time that the box was seen."""
    told = (each for each in seen if isinstance(each, StacksSeen) and each.box == box)
    return [sorted(str(stack.amount) for stack in each.stacks) for each in told]


def pixel(place, up_mm=0):
    return tuple(OPTICS.project((*place, up_mm))[0].round().astype(int).tolist())


def sleeve(place, colour=(40, 38, 44)):
    """Paints an arm that rests between the camera and that place."""
    return lambda frame: cv2.line(frame, (pixel(place)[0] - 30, 0), pixel(place), colour, 130)


def changed_share(first, second):
    return float(np.mean(cv2.absdiff(first, second).max(axis=2) > 25))
