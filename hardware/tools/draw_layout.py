"""Print a layout as an SVG at full size: python -m hardware.tools.draw_layout [LAYOUT_FILE]"""

import argparse
from collections.abc import Iterable, Iterator
from html import escape

from table_controller.vision.geometry import Point
from table_controller.vision.layout import Area, Layout, default_layout
from table_controller.vision.layout_file import LayoutError, load_layout

_RULER_MM = 200
_STYLE = """\
<style>
text { font: 26px sans-serif; text-anchor: middle; fill: #1c2b24 }
.small { font-size: 17px }
.area { fill: #e9f3ed; stroke: #1f6b45; stroke-width: 2 }
.circle { fill: none; stroke: #1f6b45; stroke-width: 3 }
.card { fill: #fff; stroke: #555; stroke-dasharray: 5 4 }
.sheet { fill: #fff; stroke: #888 }
.ruler { fill: none; stroke: #000; stroke-width: 2 }
.mask { fill: #ddd; stroke: #888 }
.mark { fill: none; stroke: #b3261e; stroke-width: 4 }
</style>"""


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)


def _text(words: object, x: float, y: float, style: str = "") -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{y:.1f}">{escape(str(words))}</text>'


def _area(name: str, area: Area, layout: Layout) -> Iterator[str]:
    yield f'<polygon id="{name}" class="area" points="{_points(area.outline_mm)}"/>'
    across, along = layout.cards.width_mm / 2, layout.cards.height_mm / 2
    corners = (area.to_felt(x * across, y * along) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    yield f'<polygon id="{name}-card" class="card" points="{_points(corners)}"/>'


def _middle(outline: tuple[Point, ...]) -> Point:
    return sum(x for x, _ in outline) / len(outline), sum(y for _, y in outline) / len(outline)


def _shapes(layout: Layout) -> Iterator[str]:
    yield from _area("dealer", layout.dealer, layout)
    yield _text("Dealer's cards", *_middle(layout.dealer.outline_mm))
    for box in layout.boxes:
        x, y = box.circle_mm
        yield from _area(f"box-{box.number}", box, layout)
        place = f'cx="{x:g}" cy="{y:g}" r="{box.circle_radius_mm:g}"'
        yield f'<circle id="circle-{box.number}" class="circle" {place}/>'
        yield _text(box.number, x, y + 9)
    for mask in layout.masks:
        x, y = _middle(mask.outline_mm)
        yield f'<polygon class="mask" points="{_points(mask.outline_mm)}"/>'
        yield _text(mask.name, x, y + 6, "small")
    for x, y in layout.view.felt_mm:
        yield f'<path class="mark" d="M{x - 30:g} {y:g}h60M{x:g} {y - 30:g}v60"/>'


def draw(layout: Layout) -> str:
    """One unit is one millimetre, with the layout's own origin."""
    outlines = [layout.view.felt_mm, *(area.outline_mm for _, area in layout.areas())]
    xs, ys = zip(*(point for outline in outlines for point in outline), strict=True)
    left, top, width, height = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    ruler_x, ruler_y = left + 60, top + height - 40
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}mm" height="{height:g}mm" '
            f'viewBox="{left:g} {top:g} {width:g} {height:g}">',
            f"<title>Blackjack layout of {len(layout.boxes)} boxes, at full size</title>",
            _STYLE,
            f'<rect x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}" class="sheet"/>',
            *_shapes(layout),
            f'<path d="M{ruler_x:g} {ruler_y - 10:g}v10h{_RULER_MM}v-10" class="ruler"/>',
            _text(f"{_RULER_MM} mm", ruler_x + _RULER_MM / 2, ruler_y - 10, "small"),
            _text(
                "Dashed: each hand's first card. Grey: ignored.", left + width - 250, ruler_y - 22, "small"
            ),
            _text("Red: the four calibration points.", left + width - 250, ruler_y, "small"),
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layout", nargs="?", help="a layout file; the default layout if left out")
    path = parser.parse_args().layout
    try:
        print(draw(load_layout(path) if path else default_layout()), end="")
    except LayoutError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
