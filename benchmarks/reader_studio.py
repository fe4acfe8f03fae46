"""The card reader on real blackjack in play: stills of live-dealer tables, and films of the dealing."""

import cv2

from benchmarks.figures import SHARED, Figure, show
from rigs.real_cards import mirrored, read_films, score_stills, squashed
from table_controller.vision.reader import CardReader


def measure() -> list[Figure]:
    cv2.setNumThreads(1)
    reader = CardReader()
    plain, true, steep, turned = (
        score_stills(reader, change, SHARED)
        for change in (squashed(1), squashed(0.6), squashed(0.45), mirrored)
    )
    films = read_films(reader, SHARED)
    false, in_order = sum(film.false for film in films), sum(film.in_order for film in films)
    labelled, exact = sum(len(film.labelled) for film in films), sum(f.listed == f.labelled for f in films)
    return [
        Figure(
            "Real blackjack", str(plain), "0.99 and 0.98", plain.precision >= 0.99 and plain.recall >= 0.98
        ),
        Figure(
            "At 0.6 of the height", str(true), "0.99 and 0.93", true.precision >= 0.99 and true.recall >= 0.93
        ),
        Figure("At 0.45 of the height", str(steep)),
        Figure("Mirrored", str(turned)),
        Figure(
            "Films of real blackjack",
            f"{in_order} of {labelled} cards in order, {false} false; {exact} of {len(films)} films exact",
            "no false card",
            false == 0,
        ),
    ]


if __name__ == "__main__":
    show(measure())
