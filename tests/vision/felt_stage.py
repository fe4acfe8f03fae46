"""A felt on which a test lays cards and moves arms, filmed by the simulator's camera."""

import math
from functools import cache

from table_controller.game.sheet.rules import preset
from table_controller.simulator.film import Film
from table_controller.simulator.motion import Arm, Path, Performance, Piece, Pose
from table_controller.simulator.optics import FULL_HD
from table_controller.vision.reader import CardReader
from table_controller.vision.sightings import CardGone, CardMoved, CardRead, CardRested
from table_controller.vision.watcher import Watcher

LAYOUT = FULL_HD.layout
SHOE = Pose(1335, 62, -90)
TRAY = Pose(405, 48, -90)
reader = cache(CardReader)


def at(zone, across=0, along=0, turn=0):
    area = LAYOUT.area(zone)
    return Pose(*area.to_felt(across, along), area.axis_deg + turn)


class Stage:
    """Each verb plans what happens next; `watch` or `frames` then plays all that is planned."""

    def __init__(self, frames_per_s=10, optics=FULL_HD, layout=None):
        # Its own, so that a test's sensor noise does not depend on the tests before it.
        self._film = Film(optics, preset("mkd"), 0)
        self.show = Performance(None, 0)
        self.arm = Arm(0, Pose(690, -260), Path(Pose(600, 20)))
        self.show.arms.append(self.arm)
        self.watcher = Watcher(layout or optics.layout, reader())
        self.now_s = 0.3
        self.seen = []
        self._step_s, self._frame = 1 / frames_per_s, 0

    def put(self, look, place, kind="card"):
        """There from the very start."""
        self.show.pieces.append(Piece(kind, look, Path(place), -1 + len(self.show.pieces) / 1000))
        return self.show.pieces[-1]

    def deal(self, look, place, kind="card"):
        piece = Piece(kind, look, Path(SHOE), self.now_s)
        self.show.pieces.append(piece)
        piece.path.go(self.now_s, self.now_s + 0.2, place)
        self.wait(0.5)
        return piece

    def slide(self, piece, place, taking_s=0.3):
        piece.path.go(self.now_s, self.now_s + taking_s, place)
        self.wait(taking_s + 0.3)

    def sweep(self, *pieces):
        for piece in pieces:
            piece.path.go(self.now_s, self.now_s + 0.2, TRAY)
        self.wait(0.9)

    def reach(self, place=None):
        """Puts the dealer's fingertips there, or takes the arm away."""
        self.arm.path.go(self.now_s, self.now_s + 0.2, place or self.arm.path.origin)
        self.wait(0.3)

    def wait(self, for_s):
        self.now_s += for_s

    def frames(self):
        while (at_s := self._frame * self._step_s) <= self.now_s:
            self._frame += 1
            yield self._film.frame(self.show, at_s), at_s

    def watch(self, through=lambda frame: frame):
        seen = [s for frame, at_s in self.frames() for s in self.watcher.see(through(frame), at_s)]
        self.seen += seen
        return seen

    def on_felt(self):
        """(face, x, y) of each card that the sightings so far leave on the felt, in order of arrival."""
        faces, places = {}, {}
        for sighting in self.seen:
            if isinstance(sighting, CardRested | CardRead):
                faces[sighting.track] = sighting.face
            if isinstance(sighting, CardRested | CardMoved):
                places[sighting.track] = sighting.x_mm, sighting.y_mm
            if isinstance(sighting, CardGone):
                del places[sighting.track]
        return [(faces[track], *place) for track, place in places.items()]

    def assert_felt(self, *pieces):
        on_felt = self.on_felt()
        assert sorted(face for face, *_ in on_felt) == sorted(piece.look for piece in pieces)
        for piece in pieces:
            where = piece.path.last_pose[:2]
            assert min(math.dist(where, place) for face, *place in on_felt if face == piece.look) < 9


def only(kind, seen):
    return [sighting for sighting in seen if isinstance(sighting, kind)]
