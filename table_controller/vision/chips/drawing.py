"""Draws what was counted on a picture."""

from collections.abc import Iterable

import cv2

from table_controller.vision.chips.counter import SURE, Stack
from table_controller.vision.reader.crops import Image

SURE_COLOUR, DOUBTFUL_COLOUR = (90, 255, 90), (0, 170, 255)


def draw_stacks(bgr: Image, stacks: Iterable[Stack]) -> Image:
    """A copy with each stack's box, count and confidence. A doubtful one is orange, with a question mark."""
    drawn = bgr.copy()
    for stack in stacks:
        left, top, right, bottom = (round(side) for side in stack.box)
        colour, mark = (SURE_COLOUR, "") if stack.confidence >= SURE else (DOUBTFUL_COLOUR, "?")
        thickness, scale = max(1, round(stack.width_px / 110)), max(0.4, stack.width_px / 260)
        cv2.rectangle(drawn, (left, top), (right, bottom), colour, thickness)
        text = f"{stack.count}{mark} ({int(stack.confidence * 100)}%)"
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, thickness)
        x, y = max(0, min(left, drawn.shape[1] - width - 6)), max(top, height + 6)
        cv2.rectangle(drawn, (x, y - height - 6), (x + width + 6, y), (0, 0, 0), -1)
        cv2.putText(
            drawn, text, (x + 3, y - 4), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, thickness, cv2.LINE_AA
        )
    return drawn
