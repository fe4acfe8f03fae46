"""The watcher's sightings on simulated film, held against where each card really lay."""

import argparse
import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from random import Random

import cv2

from benchmarks.figures import Figure, percentile, show
from table_controller.game.sheet.rules import preset
from table_controller.simulator.choreography import perform
from table_controller.simulator.film import Film, frame_times
from table_controller.simulator.habits import draw_manner
from table_controller.simulator.motion import Performance, Piece
from table_controller.simulator.noise import draw_noise
from table_controller.simulator.optics import FULL_HD, ULTRA_HD, Optics
from table_controller.simulator.shift import Shift
from table_controller.vision.reader import CardReader
from table_controller.vision.sightings import (
    BackRested,
    CameraHealth,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    FeltEmpty,
    Sighting,
)
from table_controller.vision.watcher import Watcher

_SAME_PLACE_MM = 15
_BELIEVED = 0.9
ELEVATIONS_DEG = (45, 35, 25)


@dataclass
class Score:
    cards: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)
    delays_s: list[float] = field(default_factory=list)
    errors_mm: list[float] = field(default_factory=list)
    frames: int = 0
    cpu_s: float = 0.0


def score_rounds(optics: Optics, seed: int, rounds: int, is_harsh: bool = False) -> Score:
    """`is_harsh` deals a hole-card game, by a dealer with habits, on any felt and in any light."""
    rules, rng, score = preset("las-vegas" if is_harsh else "mkd"), Random(seed), Score()
    manner, noise = (
        draw_manner("fitted" if is_harsh else "mild", seed),
        draw_noise("harsh" if is_harsh else "mild", seed),
    )
    # Places are scored in the layout's own millimetres, so the layout is not put off.
    film = Film(optics, rules, seed, replace(noise, shift_mm=0, turn_deg=0, barrel=0))
    watcher, start_s = Watcher(optics.layout, CardReader()), 0.0
    for script in Shift(rules, seed, spread=not is_harsh).rounds(rounds):
        acted = perform(script, optics.layout, start_s, rng, manner)
        start_s, seen = acted.end_s, []
        for at_s in frame_times(acted, rng):
            frame = film.frame(acted, at_s)
            before_s = time.process_time()
            seen += watcher.see(frame, at_s)
            score.cpu_s += time.process_time() - before_s
            score.frames += 1
        _Marker(acted, score).mark(seen)
    return score


class _Marker:
    def __init__(self, acted: Performance, score: Score) -> None:
        self._acted, self._score = acted, score
        self._dealt = [piece for _, piece in acted.dealt]
        self._pieces: dict[int, Piece] = {}
        self._places: dict[int, tuple[float, float]] = {}

    def mark(self, seen: list[Sighting]) -> None:
        for sighting in seen:
            match sighting:
                case CardRested():
                    self._rested(sighting)
                case CardMoved():
                    self._moved(sighting)
                case BackRested():
                    if not any(
                        at_s < piece.face_up_s or piece.look in ("back", "cut")
                        for *_, at_s, piece in self._lying(sighting)
                    ):
                        self._fault("no back there", sighting)
                case CardGone():
                    piece = self._pieces.get(sighting.track)
                    if piece and sighting.at_s < piece.taken_s:
                        self._fault("gone while it lay there", sighting)
                case CameraHealth() if sighting.state != "ok":
                    self._fault("camera given up", sighting)
            if isinstance(sighting, CardRested | CardRead) and (piece := self._pieces.get(sighting.track)):
                self._read(sighting, piece)
        self._score.cards += len(self._dealt)
        for piece in self._dealt:
            tracks = [track for track, known in self._pieces.items() if known is piece]
            since_s, until_s, pose = piece.rests()[-1]
            if not tracks:
                self._fault("missed", f"{piece.look} from {since_s:.1f} s at {pose}")
            elif until_s - since_s > 1 and math.dist(self._places[tracks[-1]], pose[:2]) > _SAME_PLACE_MM:
                self._fault("move missed", f"{piece.look} from {since_s:.1f} s at {pose}")
        cards_seen = [s for s in seen if isinstance(s, CardRested | FeltEmpty)]
        if cards_seen and not isinstance(cards_seen[-1], FeltEmpty):
            self._fault("felt not seen empty", f"by {self._acted.end_s:.1f} s")

    def _rested(self, sighting: CardRested) -> None:
        lying = self._lying(sighting)
        if not lying:
            if not any(
                piece.look == sighting.face and piece.taken_s < sighting.at_s for piece in self._dealt
            ):
                self._fault("no card there", sighting)
            return
        _, error_mm, since_s, piece = lying[0]
        if piece in self._dealt:
            if piece in self._pieces.values():
                self._fault("counted twice" + ", in doubt" * bool(sighting.may_be), sighting)
            self._score.delays_s.append(sighting.at_s - since_s)
            self._score.errors_mm.append(error_mm)
        self._pieces[sighting.track] = piece
        self._places[sighting.track] = sighting.x_mm, sighting.y_mm

    def _moved(self, sighting: CardMoved) -> None:
        piece = self._pieces.get(sighting.track)
        self._places[sighting.track] = sighting.x_mm, sighting.y_mm
        is_there = piece in [each[-1] for each in self._lying(sighting)]
        if piece in self._dealt and piece and sighting.at_s < piece.taken_s and not is_there:
            self._fault("did not move there", sighting)

    def _read(self, sighting: CardRested | CardRead, piece: Piece) -> None:
        if sighting.face != piece.look and piece in self._dealt:
            is_accusing = sighting.steady and sighting.confidence >= _BELIEVED
            self._fault(
                "steadily misread" if is_accusing else "misread at first", f"{piece.look}: {sighting}"
            )

    def _lying(self, sighting: CardRested | CardMoved | BackRested) -> list[tuple[bool, float, float, Piece]]:
        """The cards that lay there lately, likeliest first."""
        face = sighting.face if isinstance(sighting, CardRested) else None
        found = [
            (piece.look != face, math.dist(pose[:2], (sighting.x_mm, sighting.y_mm)), since_s, piece)
            for piece in self._acted.pieces
            if piece.kind == "card"
            for since_s, until_s, pose in piece.rests()
            if since_s - 0.1 <= sighting.at_s <= until_s + 0.5
        ]
        return sorted((each for each in found if each[1] < _SAME_PLACE_MM), key=lambda each: each[:2])

    def _fault(self, kind: str, detail: object) -> None:
        self._score.faults.append((kind, f"round {self._acted.script.number}: {detail}"))


def figures(name: str, scores: list[Score]) -> list[Figure]:
    faults = Counter(kind for score in scores for kind, _ in score.faults)
    delays_s = [delay_s for score in scores for delay_s in score.delays_s]
    errors_mm = [error_mm for score in scores for error_mm in score.errors_mm]
    listed = ", ".join(f"{count} {kind}" for kind, count in faults.most_common()) or "none"
    cpu_ms = 1000 * sum(score.cpu_s for score in scores) / sum(score.frames for score in scores)
    delay = f"p50 {1000 * percentile(delays_s, 0.5):.0f} ms, p95 {1000 * percentile(delays_s, 0.95):.0f} ms"
    return [
        Figure(f"Tracking faults in {sum(score.cards for score in scores)} simulated cards, {name}", listed),
        Figure(f"Error in a card's place, {name}", f"p99 {percentile(errors_mm, 0.99):.1f} mm"),
        Figure(f"From rest to the frame that sights it, {name} at 10 frames a second", delay),
        Figure(f"Watching a frame of play, {name}", f"{cpu_ms:.1f} ms of CPU"),
    ]


def measure() -> list[Figure]:
    cv2.setNumThreads(0)
    return [
        *figures("1080p", [score_rounds(FULL_HD, seed, 20) for seed in (9001, 9002)]),
        *(
            figure
            for degrees in ELEVATIONS_DEG
            for figure in figures(
                f"1080p from {degrees}°", [score_rounds(replace(FULL_HD, elevation_deg=degrees), 9005, 5)]
            )
        ),
        *figures(
            "1080p, harsh", [score_rounds(FULL_HD, seed, 2, is_harsh=True) for seed in range(9010, 9020)]
        ),
        *figures("4K", [score_rounds(ULTRA_HD, seed, 4) for seed in (9003, 9004)]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--4k", dest="is_4k", action="store_true")
    parser.add_argument("--elevation", type=float, help="degrees above the felt, for an oblique camera")
    parser.add_argument("--harsh", action="store_true", help="hole cards, habits, any felt and any light")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    optics = replace(ULTRA_HD if options.is_4k else FULL_HD, elevation_deg=options.elevation)
    score = score_rounds(optics, options.seed, options.rounds, options.harsh)
    for kind, detail in score.faults:
        print(f"{kind}: {detail}")
    show(figures("4K" if options.is_4k else "1080p", [score]))


if __name__ == "__main__":
    main()
