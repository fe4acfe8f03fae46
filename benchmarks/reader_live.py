"""The card reader as the live table uses it, on the simulator's decks, which it never trained on."""

import argparse
import cmath
import math
from random import Random

import cv2

from benchmarks.figures import Figure, percentile, show
from rigs.drawn_cards import JUMBO_MM, PX_PER_MM, card, cascade, region
from table_controller.game.cards import DECK
from table_controller.simulator import artwork
from table_controller.vision.reader import CardReader


def _cascade_figures(reader: CardReader, glyph_px: int, count: int) -> list[Figure]:
    px_per_mm, sure, wrong, errors_mm = glyph_px / JUMBO_MM, 0, 0, []
    for seed in range(count):
        picture, hand = cascade(seed, px_per_mm)
        indices = reader.read_indices(picture, glyph_px)
        wrong += sum(index.confidence >= 0.9 and index.card not in dict(hand) for index in indices)
        for face, centre in hand:
            own = [index for index in indices if index.card == face and index.confidence >= 0.9]
            sure += bool(own)
            if own:
                errors_mm.append(
                    min(abs(complex(each.centre_x, each.centre_y) - centre) for each in own) / px_per_mm
                )
    what = f"Simulated cascades, rank {glyph_px} px tall"
    return [
        Figure(f"{what}: read with confidence 0.9", f"{sure} of {3 * count} cards; {wrong} wrong"),
        Figure(f"{what}: error of the centre", f"95th percentile {percentile(errors_mm, 0.95):.1f} mm"),
    ]


def _covered_figure(reader: CardReader, count: int) -> Figure:
    wrong = 0
    for seed in range(count):
        rng = Random(seed)
        face, turn = rng.choice(DECK), rng.uniform(0, math.tau)
        cover, reach_mm = rng.choice(
            [(card("back"), 32), (artwork.chips("25"), 20), (card(face, seed % 2), 32)]
        )
        # The cover's edge passes within 4 mm of the middle of the top left rank.
        at = complex(-24, -34.5) + cmath.rect(reach_mm + rng.uniform(-4, 4), turn)
        indices = reader.read_indices(
            region([(card(face, seed % 2), 0, 0), (cover, at, turn)]), JUMBO_MM * PX_PER_MM
        )
        wrong += any(index.card != face and index.confidence >= 0.9 for index in indices)
    return Figure("Simulated half-covered indices misread with confidence 0.9", f"{wrong} of {count}")


def measure(count: int = 500) -> list[Figure]:
    cv2.setNumThreads(1)
    reader = CardReader()
    cascades = [figure for glyph_px in (12, 10, 8) for figure in _cascade_figures(reader, glyph_px, count)]
    return [*cascades, _covered_figure(reader, count)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=500)
    show(measure(parser.parse_args().hands))
