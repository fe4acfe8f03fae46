"""The card reader on generated tables: none with cards, equal cards together, and what a confidence is worth.

The tables come from training's own generator, with seeds that training never uses. They show that the
reader learnt its lessons, not that it carries them to other pictures.
"""

import argparse
import math
from collections import Counter
from itertools import pairwise
from random import Random

import cv2

from benchmarks.figures import SHARED, Figure, show
from table_controller.vision.reader import CardReader
from table_controller.vision.reader.outputs import BACK_SIDE_SIZES
from training import paint
from training.backs import draw_backs
from training.decks import Deck
from training.scenes import FACES, OVERSIZE, Scene, Table, draw_scene
from training.sources import Artwork

ARRANGEMENTS = ("side by side", "touching", "cascaded", "crossed")
CONFIDENCE_EDGES = (0.5, 0.7, 0.9, 0.99, 1.0)


def equal_cards(seed: int, arrangement: str, artwork: Artwork) -> tuple[Scene, list[str]]:
    """Two to four cards of one face, each with a legible index, and their faces."""
    rng = Random(f"equal {arrangement} {seed}")
    while True:
        deck, face, count = (
            Deck(rng, artwork, rng.uniform(11, 16) * OVERSIZE),
            rng.choice(FACES),
            rng.randint(2, 4),
        )
        table = Table(rng, paint.filled(720, 720, (60, 110, 20)), rng.uniform(0, 0.4))
        across, along, turn = {
            "side by side": (rng.uniform(1.05, 1.4), 0, 0),
            "touching": (1, 0, 0),
            "cascaded": (rng.uniform(0.3, 0.55), rng.uniform(-0.35, 0.35), 0),
            "crossed": (rng.uniform(0.3, 0.7), rng.uniform(-0.3, 0.3), math.pi / 2),
        }[arrangement]
        angle = rng.uniform(0, math.tau)
        for number in range(count):
            place = number - (count - 1) / 2
            spot = (
                complex(across * deck.width, along * deck.height)
                * place
                * complex(math.cos(angle), math.sin(angle))
            )
            table.lay(deck.card(face), spot.real, spot.imag, angle + number * turn + rng.gauss(0, 0.03))
        labels = table.labels()
        if len({label.centre for label in labels if label.legible}) == count:
            return Scene(cv2.GaussianBlur(table.picture, (0, 0), 0.6), labels), [face] * count


def _equal_figure(reader: CardReader, artwork: Artwork, arrangement: str, count: int) -> Figure:
    tables = (equal_cards(seed, arrangement, artwork) for seed in range(count))
    exact = sum([card.card for card in reader.read(scene.picture)] == faces for scene, faces in tables)
    return Figure(f"Generated: two to four equal cards, {arrangement}", f"{exact} of {count} exact")


def _confidence_figures(reader: CardReader, artwork: Artwork, count: int) -> list[Figure]:
    answers: list[tuple[float, bool]] = []
    covered: Counter[str] = Counter()
    for seed in range(count):
        scene = draw_scene(f"confidence {seed}", artwork)
        covered["all"] += sum(not label.legible for label in scene.labels)
        for index in reader.read_indices(scene.picture):
            there = [
                each
                for each in scene.labels
                if math.dist(each.pose[:2], (index.x, index.y)) < 0.6 * each.pose[3]
            ]
            right = any(label.face == index.card for label in there)
            answers.append((index.confidence, right))
            if there and not right and index.confidence >= 0.9 and not any(label.legible for label in there):
                covered["wrong"] += 1
    figures = []
    for low, high in pairwise(CONFIDENCE_EDGES):
        band = [right for confidence, right in answers if low < confidence <= high]
        share = f"{sum(band) / max(1, len(band)):.4f} of {len(band)} right"
        figures.append(Figure(f"Generated: indices with confidence {low} to {high}", share))
    what = "Generated: partly covered indices misread with confidence 0.9 or more"
    return [*figures, Figure(what, f"{covered['wrong']} of {covered['all']}")]


def _back_figure(reader: CardReader, artwork: Artwork, count: int) -> Figure:
    found = shown = false = 0
    for scene in (draw_backs(f"benchmark {seed}", artwork) for seed in range(count)):
        if scene.labels:
            size_px = scene.labels[0].pose[3]
            backs = [complex(b.x, b.y) for b in reader.read_backs(scene.picture, size_px * BACK_SIDE_SIZES)]
            # A back's `rank_shown` is over 1.1 where 85% of it shows.
            clear = [label.centre for label in scene.labels if label.rank_shown > 1.1]
            shown += len(clear)
            found += sum(any(abs(back - centre) < 0.5 * size_px for back in backs) for centre in clear)
            false += sum(all(abs(back - label.centre) > size_px for label in scene.labels) for back in backs)
    return Figure(
        "Generated: face-down cards of invented designs", f"{found} of {shown} found, {false} false"
    )


def measure(count: int = 1000) -> list[Figure]:
    cv2.setNumThreads(1)
    reader, artwork = CardReader(), Artwork(SHARED / "cards" / "artwork")
    empty = (draw_scene(f"empty {seed}", artwork, side=640, cards=False) for seed in range(count))
    false_cards = sum(len(reader.read(scene.picture)) for scene in empty)
    return [
        Figure(
            "Generated: tables with no cards",
            f"{false_cards} false cards on {count}",
            "5 in 1,000",
            false_cards <= count / 200,
        ),
        *(_equal_figure(reader, artwork, arrangement, count // 5) for arrangement in ARRANGEMENTS),
        _back_figure(reader, artwork, count // 5),
        *_confidence_figures(reader, artwork, count),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000)
    show(measure(parser.parse_args().tables))
