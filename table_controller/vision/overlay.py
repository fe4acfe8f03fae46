"""Draws the layout, and what was read, on a frame."""

import cv2
import numpy as np

from table_controller.vision.frames import Frame
from table_controller.vision.geometry import edges
from table_controller.vision.tracking.chips import ring
from table_controller.vision.watcher import Watcher

_GOLD, _GREEN, _AMBER, _BLACK = (125, 194, 226), (120, 255, 120), (60, 180, 255), (0, 0, 0)


def drawn_on(frame: Frame, watcher: Watcher) -> Frame:
    """A copy, with steadily read cards in green and the rest in amber."""
    picture = frame.copy()
    scale = max(picture.shape[:2]) / 1920

    def outline(points: list[complex], colour: tuple[int, int, int], thickness: float) -> None:
        pixels = np.rint(watcher.to_frame(points)).astype(np.int32).reshape(-1, 2)
        if len(pixels):
            cv2.polylines(picture, [pixels], True, colour, max(1, round(thickness * scale)), cv2.LINE_AA)

    for _, area in watcher.layout.areas():
        # The lens bends each side.
        sides = [np.linspace(complex(*start), complex(*end), 12) for start, end in edges(area.outline_mm)]
        outline(np.concatenate(sides).tolist(), _GOLD, 1)
    for box in watcher.layout.boxes:
        outline(ring(box, 1.0), _GOLD, 1)
    for card in watcher.cards.values():
        outline(card.pose.outline(), _GREEN if card.steady else _AMBER, 2)
    for card in watcher.cards.values():
        ((x, y),) = watcher.to_frame([card.pose.centre])
        text, size = card.face.replace("T", "10"), 0.6 * scale
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
        left, foot = round(x - width / 2), round(y + height / 2)
        cv2.rectangle(
            picture, (left - 2, foot - height - 2), (left + width + 2, foot + 3), _BLACK, cv2.FILLED
        )
        colour = _GREEN if card.steady else _AMBER
        cv2.putText(picture, text, (left, foot), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
    return picture
