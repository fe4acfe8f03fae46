"""The card reader's accuracy on real photographs: as they are, doubled, mirrored and shrunk."""

import argparse
import statistics

import cv2
import numpy as np

from benchmarks.figures import SHARED, Figure, show
from rigs.real_cards import HELD_OUT, Tally, mirrored, photographs
from table_controller.vision.pictures import load_picture
from table_controller.vision.reader import CardReader

GLYPHS_PX = (16, 12, 10, 8, 6)


def measure(every: int = 1) -> list[Figure]:
    cv2.setNumThreads(1)
    reader = CardReader()
    whole, tuned, held_out, twice, turned = (Tally() for _ in range(5))
    shrunk = {glyph_px: Tally() for glyph_px in GLYPHS_PX}
    for photograph in photographs(SHARED)[::every]:
        picture = load_picture(photograph.path)
        cards = reader.read(picture)
        whole.add(photograph.cards, cards)
        (held_out if photograph.path.parent.name in HELD_OUT else tuned).add(photograph.cards, cards)
        twice.add(photograph.cards * 2, reader.read(np.hstack([picture, picture])))
        turned.add(photograph.cards, reader.read(mirrored(picture)))
        # The labels give no glyph heights, so the reader's own measure at full size sets the scale.
        size_px = statistics.median(card.size_px for card in cards) if cards else 0
        for glyph_px, tally in shrunk.items():
            if size_px >= glyph_px:
                scale = glyph_px / size_px
                small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
                tally.add(photograph.cards, reader.read(small))
    return [
        Figure(
            "Real photographs, all",
            str(whole),
            "0.998 and 0.995",
            whole.precision >= 0.998 and whole.recall >= 0.995,
        ),
        Figure("Real photographs, six sources used in tuning", str(tuned)),
        Figure(
            "Real photographs, two sources held out",
            str(held_out),
            "0.99 and 0.99",
            min(held_out.precision, held_out.recall) >= 0.99,
        ),
        Figure(
            "Each photograph twice, side by side",
            str(twice),
            "98% exact",
            twice.exact >= 0.98 * twice.pictures,
        ),
        Figure("Each photograph mirrored", str(turned)),
        *(
            Figure(
                f"Photographs shrunk to a rank {glyph_px} px tall",
                str(tally),
                *(("recall 0.99", tally.recall >= 0.99) if glyph_px == 10 else ("", None)),
            )
            for glyph_px, tally in shrunk.items()
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth photograph")
    show(measure(parser.parse_args().every))
