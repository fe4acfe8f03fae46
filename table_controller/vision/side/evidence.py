"""The pictures that a side camera keeps: one of a box each time that its stacks have changed.

A low camera can see the face of a card that is peeked at, burnt or carried. So no frame of it is ever kept,
and a picture shows only stacks and bare felt. All else is painted over.
"""

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.side.porthole import fill
from table_controller.vision.side.spot import Spot
from table_controller.vision.tracking.scene import WHITE, Scene, alike, share

_GREY = 120  # Both black and white chips stand out from it.
_PAPER_SHARE = 0.08


def safe_picture(spot: Spot, frame: Frame, scene: Scene) -> Frame:
    porthole = spot.porthole
    picture, part = porthole.cut(frame), porthole.part
    outlines = [porthole.silhouette(each.stack.box, 3) for each in spot.stacks if not each.is_vague]
    on_stacks = porthole.mask(porthole.silhouette(each.stack.box, 8) for each in spot.stacks)
    # The felt's print is thin, and is let through. A card is not, nor are the marks in and about its paper.
    coloured = (~scene.is_felt_coloured(part) & ~on_stacks).view(np.uint8)
    things = cv2.morphologyEx(coloured, cv2.MORPH_OPEN, np.ones((3, 3)))
    paper = (things > 0) & alike(scene.sketch[part], WHITE, (0.55, 2))
    shown = porthole.enlarge(spot.ground & ~_spread(things, porthole.chip_sketch_px / 2))
    for outline in outlines:
        own = porthole.mask([outline])
        # Paper beside a stack may be a card that is held in front of it.
        if share(paper[_spread(own.view(np.uint8), 4) & ~on_stacks]) < _PAPER_SHARE:
            shown |= fill([outline], porthole.size)
        else:
            shown &= ~porthole.enlarge(_spread(own.view(np.uint8), 4))
    picture[~shown] = _GREY
    return picture


def _spread(mask: Array, by_px: float) -> Array:
    side = 2 * round(by_px) + 1
    return cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))) > 0
