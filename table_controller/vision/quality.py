"""Whether a picture is good enough to read cards from: their size, the focus, glare, light and mirroring."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.layout import Layout, Zone
from table_controller.vision.reader import SMALLEST_INDEX_PX, CardReader
from table_controller.vision.tracking.health import MIRRORED, is_dark
from table_controller.vision.tracking.plane import Plane, window_round

LEAST_GLYPH_PX = SMALLEST_INDEX_PX
_MOST_EDGE_GLYPHS = 0.3
_LEAST_EDGE_CONTRAST = 40
_MOST_GLARE_SHARE = 0.03


@dataclass(frozen=True)
class Finding:
    ok: bool
    what: str
    message: str


def check_picture(
    frame: Frame,
    layout: Layout,
    glyph_mm: float | None = None,
    cards: Iterable[list[complex]] = (),
    reader: CardReader | None = None,
) -> list[Finding]:
    """`glyph_mm` is a measured rank height. `cards` are outlines on the felt, whose white is not glare."""
    plane = Plane((frame.shape[1], frame.shape[0]), layout.view)
    sketch = plane.shrink(frame)
    if is_dark(cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)):
        return [Finding(False, "light", "The picture is too dark. Check the lights, lens and exposure.")]
    glyphs_px = {
        zone: plane.frame_px(glyph_mm or layout.cards.index_mm, complex(*area.anchor_mm))
        for zone, area in layout.areas()
    }
    outlines = {zone: [complex(*point) for point in area.outline_mm] for zone, area in layout.areas()}
    return [
        _framing(layout),
        _size(glyphs_px),
        _focus(frame, plane, outlines, glyphs_px),
        _glare(sketch, plane, outlines, plane.fill(cards)),
        *_mirror((reader or CardReader()).is_mirrored(frame)),
    ]


def _mirror(is_mirrored: bool | None) -> list[Finding]:
    """Only cards can tell."""
    if is_mirrored is None:
        return []
    return [Finding(not is_mirrored, "mirror", MIRRORED if is_mirrored else "The picture is not mirrored.")]


def _framing(layout: Layout) -> Finding:
    def is_in_view(x_mm: float, y_mm: float) -> bool:
        return all(-0.01 <= fraction <= 1.01 for fraction in layout.to_picture(x_mm, y_mm))

    cut = [zone for zone, area in layout.areas() if not all(is_in_view(*p) for p in area.outline_mm)]
    if cut:
        return Finding(False, "framing", f"The picture cuts off {_named(cut)}. Turn or raise the camera.")
    return Finding(True, "framing", "Every box and the dealer's area are in the picture.")


def _size(glyphs_px: dict[Zone, float]) -> Finding:
    smallest_px = min(glyphs_px.values())
    if small := [zone for zone, glyph_px in glyphs_px.items() if glyph_px < LEAST_GLYPH_PX]:
        return Finding(
            False,
            "card size",
            f"Cards are too small at {_named(small)}: ranks are {smallest_px:.1f} pixels tall and need "
            f"{LEAST_GLYPH_PX:.0f}. Use jumbo indices, zoom in, or use a 4K camera.",
        )
    return Finding(True, "card size", f"Ranks are at least {smallest_px:.0f} pixels tall.")


def _focus(
    frame: Frame, plane: Plane, outlines: dict[Zone, list[complex]], glyphs_px: dict[Zone, float]
) -> Finding:
    widths_px = {}
    for zone, outline in outlines.items():
        window = window_round(map(plane.to_frame, outline), 0, plane.frame_size)
        if window.area and (width_px := _edge_width_px(frame[window.slices])):
            widths_px[zone] = width_px
    if not widths_px:
        return Finding(False, "focus", "Nothing on the felt has an edge to judge the focus by. Deal a card.")
    # No camera draws an edge in less than about two and a half pixels.
    if blurred := [z for z, width in widths_px.items() if width > max(3.0, _MOST_EDGE_GLYPHS * glyphs_px[z])]:
        advice = "Focus on the felt, switch autofocus off, and clean the lens."
        return Finding(False, "focus", f"The picture is blurred at {_named(blurred)}. {advice}")
    return Finding(True, "focus", "The picture is sharp.")


def _edge_width_px(part: Frame) -> float | None:
    """An edge's contrast over its steepest slope, for the sharper of the strong edges."""
    grey = cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((15, 15)))
    across, down = cv2.spatialGradient(grey)
    slope = cv2.dilate(np.hypot(across, down) / 8, np.ones((15, 15)))
    strong = contrast > _LEAST_EDGE_CONTRAST
    return float(np.quantile(contrast[strong] / slope[strong], 0.3)) if strong.sum() > 200 else None


def _glare(sketch: Frame, plane: Plane, outlines: dict[Zone, list[complex]], on_cards: Array) -> Finding:
    """Broad patches that are burnt out, or far paler than the felt. Print is too thin to count."""
    palest = sketch.min(axis=2)
    usual = np.median(palest[plane.fill(outlines.values()) | (palest == palest.min())])
    pale = ((palest > usual + 110) & ~on_cards).view(np.uint8)
    burnt = (palest >= 253).view(np.uint8)
    broad = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    # A card that nobody has pointed out is pale too, but it has a hard edge, where glare fades away.
    count, patches = cv2.connectedComponents(cv2.morphologyEx(pale, cv2.MORPH_OPEN, broad))
    steps = cv2.morphologyEx(palest, cv2.MORPH_GRADIENT, np.ones((5, 5)))
    glaring = cv2.morphologyEx(burnt, cv2.MORPH_OPEN, broad) > 0
    for label in range(1, count):
        patch = patches == label
        if np.mean(steps[patch] > 70) < 0.1:
            glaring |= patch
    zones = [
        zone
        for zone, outline in outlines.items()
        if (inside := plane.fill([outline])).any() and glaring[inside].mean() > _MOST_GLARE_SHARE
    ]
    if zones:
        advice = "Move or diffuse the lamp, lower the exposure, or fit a polarising filter."
        return Finding(False, "glare", f"There is glare at {_named(zones)}. {advice}")
    return Finding(True, "glare", "There is no glare.")


def _named(zones: list[Zone]) -> str:
    boxes = [str(zone) for zone in zones if zone != "dealer"]
    parts = [f"{'boxes' if len(boxes) > 1 else 'box'} {', '.join(boxes)}"] if boxes else []
    return " and ".join(parts + ["the dealer's area"] * ("dealer" in zones))
