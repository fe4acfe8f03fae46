"""Scores the card reader on the labelled photographs, stills and films of the reference material."""

import fnmatch
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import cv2

from table_controller.vision.film import read_film
from table_controller.vision.pictures import load_picture
from table_controller.vision.reader import CardReader, ReadCard
from table_controller.vision.reader.crops import Image

# No design choice or threshold may be made by looking at these sources' results.
HELD_OUT = ("mspkvp", "vpo")


@dataclass(frozen=True)
class Photograph:
    path: Path
    cards: list[str]
    # Patterns, such as "J?", for cards too hidden to name surely. They count neither way.
    optional: Sequence[str] = ()


@dataclass
class Tally:
    right: int = 0
    reported: int = 0
    labelled: int = 0
    exact: int = 0
    pictures: int = 0

    def add(self, labels: list[str], cards: list[ReadCard], optional: Sequence[str] = ()) -> None:
        # Some sources label ranks only.
        width = 1 if labels[0].endswith("?") else 2
        truth, seen = Counter(label[:width] for label in labels), Counter(card.card[:width] for card in cards)
        for pattern in optional:
            seen -= Counter(fnmatch.filter(seen - truth, pattern)[:1])
        self.right += (truth & seen).total()
        self.reported += seen.total()
        self.labelled += truth.total()
        self.exact += truth == seen
        self.pictures += 1

    @property
    def precision(self) -> float:
        return self.right / max(1, self.reported)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.labelled)

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.4f}, recall {self.recall:.4f}, {self.exact} of {self.pictures} exact"
        )


def photographs(shared: Path, name: str = "photos") -> list[Photograph]:
    folder = shared / "cards" / name
    rows = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    return [Photograph(folder / row["image"], row["cards"], row.get("optional", ())) for row in rows]


def squashed(share: float) -> Callable[[Image], Image]:
    """The stills were stretched by their source. At 0.6 of their height they are as the camera saw them."""
    return lambda picture: cv2.resize(picture, None, fx=1, fy=share, interpolation=cv2.INTER_AREA)


def mirrored(picture: Image) -> Image:
    return cv2.flip(picture, 1)


def score_stills(reader: CardReader, change: Callable[[Image], Image], shared: Path) -> Tally:
    tally = Tally()
    for still in photographs(shared, "studio"):
        tally.add(still.cards, reader.read(change(load_picture(still.path))), still.optional)
    return tally


@dataclass(frozen=True)
class Dealing:
    labelled: list[str]
    listed: list[str]

    @property
    def false(self) -> int:
        return (Counter(self.listed) - Counter(self.labelled)).total()

    @property
    def in_order(self) -> int:
        return sum(
            run.size for run in SequenceMatcher(None, self.labelled, self.listed).get_matching_blocks()
        )


def read_films(reader: CardReader, shared: Path, which: slice = slice(None)) -> list[Dealing]:
    folder = shared / "cards" / "studio"
    rows = list(map(json.loads, (folder / "films.jsonl").read_text().splitlines()))[which]
    return [
        Dealing(row["cards"], [each.card for each in read_film(folder / row["film"], reader)]) for row in rows
    ]
