"""Choose a camera for a table: python -m hardware.tools.camera_plan --width-mm 1800 --index-mm 14"""

import argparse
import math
from dataclasses import dataclass

from table_controller.vision.reader import SMALLEST_INDEX_PX

# For a picture a little wider than the felt, a lens's soft corners, and worn cards.
MARGIN = 1.2
_RESOLUTIONS = ((1920, 1080), (2560, 1440), (3840, 2160))
# The width of the common 1/2.8-inch sensor.
_SENSOR_MM = 5.6


@dataclass(frozen=True)
class Plan:
    """A camera `height_mm` above `width_mm` of felt, for cards whose rank is `index_mm` tall."""

    width_mm: float
    index_mm: float
    height_mm: float = 1800

    @property
    def pixels_across(self) -> int:
        return math.ceil(MARGIN * SMALLEST_INDEX_PX * self.width_mm / self.index_mm)

    @property
    def resolution(self) -> str:
        """The least usual one that is enough."""
        enough = (f"{across}x{down}" for across, down in _RESOLUTIONS if across >= self.pixels_across)
        return next(enough, "larger indices")

    @property
    def view_deg(self) -> float:
        return math.degrees(2 * math.atan(self.width_mm / 2 / self.height_mm))

    def focal_length_mm(self, sensor_mm: float = _SENSOR_MM) -> float:
        return sensor_mm * self.height_mm / self.width_mm


def _length(text: str) -> float:
    if not 1 <= float(text) <= 20_000:
        raise argparse.ArgumentTypeError("give millimetres, from 1 to 20000")
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width-mm", type=_length, required=True, help="of the felt to be seen")
    parser.add_argument("--index-mm", type=_length, required=True, help="the height of a corner's rank")
    parser.add_argument("--height-mm", type=_length, default=1800, help="of the lens above the felt")
    parser.add_argument("--sensor-mm", type=_length, default=_SENSOR_MM, help="the sensor's width")
    given = parser.parse_args()
    plan = Plan(given.width_mm, given.index_mm, given.height_mm)
    print(f"At least {plan.pixels_across} pixels across: use {plan.resolution}.")
    print(
        f"A lens of {plan.focal_length_mm(given.sensor_mm):.1f} mm, which sees {plan.view_deg:.0f}° across."
    )


if __name__ == "__main__":
    main()
