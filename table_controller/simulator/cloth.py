"""The empty table: printed cloth, rail, chip float, shoe and discard tray."""

import math
from typing import cast

import cv2
import numpy as np
from PIL import Image

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator import artwork
from table_controller.simulator.artwork import Canvas, Colour, Pixels
from table_controller.simulator.choreography.stage import DISCARD_TRAY
from table_controller.simulator.motion import Pose
from table_controller.simulator.optics import SHIFT, Optics

_CENTRE = (900, 60)
_GOLD, _CREAM = (226, 190, 104), (232, 228, 204)


def draw_table(optics: Optics, rules: HouseRules, felt: Colour, rng: np.random.Generator) -> Pixels:
    table = _Table(optics, felt)
    table.furniture()
    table.printing(rules)
    table.weave(rng)
    table.equipment()
    return table.picture


def _on_arc(bearing_deg: float, radius_mm: float) -> Pose:
    """Upright for a player who sits there. Bearings grow to the right of the picture."""
    bearing = math.radians(bearing_deg)
    return Pose(
        _CENTRE[0] + radius_mm * math.sin(bearing), _CENTRE[1] + radius_mm * math.cos(bearing), -bearing_deg
    )


def _arc(radius_mm: float, half_deg: float) -> list[tuple[float, float]]:
    return [_on_arc(bearing, radius_mm)[:2] for bearing in np.linspace(-half_deg, half_deg, 120)]


class _Table:
    def __init__(self, optics: Optics, felt: Colour) -> None:
        self.optics, self._felt = optics, felt
        self.picture: Pixels = np.empty((optics.height_px, optics.width_px, 3), np.uint8)

    def furniture(self) -> None:
        cv2.rectangle(self.picture, (0, 0), self.picture.shape[1::-1], (30, 22, 44), cv2.FILLED)
        for x, y in np.mgrid[-80:1900:70, -60:1100:70].reshape(2, -1).T.tolist():
            if math.dist((x, y), _CENTRE) > 940:
                self._fill([(x - 16, y), (x, y - 16), (x + 16, y), (x, y + 16)], (62, 34, 38))
        # A padded rail catches the light along its crown.
        for step in range(14):
            shine = math.sin(math.pi * (step + 0.5) / 14) ** 2
            self._half_disc(
                985 - 5 * step, (round(22 + 44 * shine), round(17 + 31 * shine), round(15 + 26 * shine))
            )
        red, green, blue = self._felt
        for radius_mm, colour in (
            (915, (112, 66, 34)),
            (899, (190, 150, 80)),
            (896, (round(red * 0.65), round(green * 0.67), round(blue * 0.67))),
            (891, self._felt),
        ):
            self._half_disc(radius_mm, colour)
        self._fill([(-90, -90), (1890, -90), (1890, -8), (-90, -8)], (70, 42, 26))
        self._line([(-90, -8), (1890, -8)], 3, (190, 150, 80))

    def printing(self, rules: HouseRules) -> None:
        pale = (self._felt[0] + 50, self._felt[1] + 42, self._felt[2] + 40)
        top, bottom = rules.blackjack_pays.as_integer_ratio()
        self._arc_text(f"BLACKJACK PAYS {top} TO {bottom}", 292, 23, _GOLD)
        stands = "HITS SOFT 17" if rules.dealer_hits_soft_17 else "STANDS ON ALL 17"
        self._arc_text(f"DEALER DRAWS TO 16 AND {stands}", 330, 12, _CREAM)
        self._line([*_arc(354, 72), *_arc(402, 72)[::-1], _arc(354, 72)[0]], 2, _GOLD)
        self._arc_text(
            "INSURANCE PAYS {} TO {}".format(*rules.insurance_pays.as_integer_ratio()), 378, 20, _CREAM
        )
        for suit, bearing in zip("SHDC", (-62, -50, 50, 62), strict=True):
            self._print(artwork.suit_mask(suit), _on_arc(bearing, 378), 24, _GOLD)
        for box in self.optics.layout.boxes:
            self._ring(*box.circle_mm, box.circle_radius_mm, 2.5, _CREAM)
            self._ring(*box.circle_mm, box.circle_radius_mm - 6, 1, _GOLD)
            self._print(artwork.lettering(str(box.number)), Pose(*box.circle_mm, box.axis_deg), 24, pale)
            suit_mask = artwork.suit_mask("SHCD"[box.number % 4])
            self._print(suit_mask, Pose(*box.to_felt(0, 150), box.axis_deg), 34, pale)
            if rules.offered:
                label = artwork.lettering("PAIRS" if list(rules.offered) == ["pairs"] else "SIDE")
                self._ring(*box.to_felt(78, -92), 22, 1.5, _GOLD)
                self._print(label, Pose(*box.to_felt(78, -92), box.axis_deg), 7, _GOLD)

    def weave(self, rng: np.random.Generator) -> None:
        """The cloth's grain, and patches where it has worn."""
        height, width, _ = self.picture.shape
        grain = cv2.resize(rng.normal(0, 3, (540, 960)).astype(np.float32), (width, height))
        wear = cv2.resize(
            rng.normal(200, 3, (18, 32)).astype(np.float32), (width, height), None, 0, 0, cv2.INTER_CUBIC
        )
        gain = cv2.cvtColor(cv2.convertScaleAbs(grain + wear), cv2.COLOR_GRAY2BGR)
        self.picture = cast(Pixels, cv2.multiply(self.picture, gain, scale=1 / 200))

    def equipment(self) -> None:
        tray = Canvas(500, 124)
        tray.panel(499, 123, (150, 152, 156), (70, 70, 74), 8)
        tray.panel(486, 110, (26, 26, 30), (90, 90, 96), 5)
        for tube, value in enumerate(["5", "5", "25", "25", "100", "500", "100", "25", "25", "5", "5"]):
            x, colour = (tube - 5) * 43.5, artwork.CHIP_COLOURS[value]
            for chip in range(30 - tube * 7 % 11):
                y, spot = 50 - chip * 3.4, x - 16 + chip * 11 % 26
                tray.shape([(x - 19, y), (x + 19, y), (x + 19, y - 2.8), (x - 19, y - 2.8)], colour)
                tray.shape([(spot, y), (spot + 6, y), (spot + 6, y - 2.8), (spot, y - 2.8)], _CREAM)
        self._put(tray.image, Pose(900, 66), 2)

        back = artwork.card("back", artwork.DESIGNS[0], 0)
        shoe = Canvas(270, 96)
        shoe.panel(269, 95, (20, 20, 24), (96, 96, 104), 9)
        for x in range(-70, 110, 3):
            shoe.stroke([(x, -33), (x, 33)], 1.4, (196, 190, 182))
        shoe.disc(-104, 0, 24, artwork.DESIGNS[0].back, (96, 96, 104))
        shoe.disc(122, -34, 3, (80, 230, 130))
        self._put(shoe.image, Pose(1455, 52), 4)
        holder = Canvas(110, 84)
        holder.panel(109, 83, (70, 26, 30), (150, 80, 84), 5)
        self._put(holder.image, DISCARD_TRAY._replace(angle_deg=0), 3)
        self._put(back, DISCARD_TRAY, 1)

    def _put(self, drawing: Image.Image, pose: Pose, shadow_mm: float = 0) -> None:
        self.optics.place(self.optics.sprite(drawing, shadow_mm), pose).paint(self.picture)

    def _print(self, mask: Image.Image, pose: Pose, height_mm: float, colour: Colour) -> None:
        height = round(height_mm * artwork.PX_PER_MM)
        drawing = Image.new("RGBA", (round(height * mask.width / mask.height), height), colour)
        drawing.putalpha(mask.resize(drawing.size))
        self._put(drawing, pose)

    def _arc_text(self, text: str, radius_mm: float, height_mm: float, colour: Colour) -> None:
        masks = [artwork.lettering(letter) if letter != " " else None for letter in text]
        widths = [height_mm * (mask.width / mask.height + 0.2 if mask else 0.5) for mask in masks]
        along_mm = -sum(widths) / 2
        for mask, width_mm in zip(masks, widths, strict=True):
            if mask:
                bearing_deg = math.degrees((along_mm + width_mm / 2) / radius_mm)
                self._print(mask, _on_arc(bearing_deg, radius_mm), height_mm, colour)
            along_mm += width_mm

    def _half_disc(self, radius_mm: float, colour: Colour) -> None:
        self._fill(
            [(_CENTRE[0] - radius_mm, -20), *_arc(radius_mm, 90), (_CENTRE[0] + radius_mm, -20)], colour
        )

    def _fill(self, points: list[tuple[float, float]], colour: Colour) -> None:
        cv2.fillPoly(self.picture, [self.optics.corners(points)], colour[::-1], cv2.LINE_AA, SHIFT)

    def _line(self, points: list[tuple[float, float]], width_mm: float, colour: Colour) -> None:
        width = max(1, round(width_mm * self.optics.px_per_mm))
        cv2.polylines(
            self.picture, [self.optics.corners(points)], False, colour[::-1], width, cv2.LINE_AA, SHIFT
        )

    def _ring(self, x_mm: float, y_mm: float, radius_mm: float, width_mm: float, colour: Colour) -> None:
        turns = np.linspace(0, math.tau, 60)
        self._line(
            [(x_mm + radius_mm * math.cos(t), y_mm + radius_mm * math.sin(t)) for t in turns],
            width_mm,
            colour,
        )
