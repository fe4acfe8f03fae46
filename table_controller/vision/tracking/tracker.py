"""Keeps one track for each physical card.

Only what has changed and come to rest is read. A card read where a track lies is that track. Any other is a
*newcomer*, which is announced once its face is believable and one doubt is settled: whether it is an equal
card or a known card that has moved. The old place decides that. If the old card's index still shows, there
are two cards; if felt shows, there is one; and while a hand hides the place, the newcomer waits.
If that does not settle it, the newcomer is announced with the doubt, which the shoe can often resolve.

A track ends only when its place is seen bare, so arms, chips and later cards can hide it for any length of
time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.reader import CardReader
from table_controller.vision.tracking.deck import Deck, Glimpse
from table_controller.vision.tracking.looking import Looker
from table_controller.vision.tracking.overhead import Overhead
from table_controller.vision.tracking.plane import Plane
from table_controller.vision.tracking.scene import Scene, alike, share
from table_controller.vision.tracking.track import Track

# Two fanned decks. Past this, newcomers wait for a sweep.
MOST_TRACKS = 200
_QUICK_TRIES = 3
_MOST_TRIES = 8
_SLOW_TRY_S = 0.15
_TOGETHER_S = 0.15
_GONE_S = 0.25
# A card that has left may be sliding to its new place under a hand.
_GONE_UNDER_A_HAND_S = 1.2
_GONE_IN_SHADOW_S = 2.5
# How long a newcomer waits to see an equal card's place, and how many reaches away that may be.
_HIDDEN_S = 2.0
_HIDDEN_REACHES = 4.5
# A card that is nudged further than this keeps its suit: it is not taken for one of another.
_NUDGE_REACHES = 0.6
_SQUARELY_REACHES = 0.2
_CLEAR = 0.98


@dataclass
class Step:
    arrived: list[Track] = field(default_factory=list)
    gone: list[Track] = field(default_factory=list)


class Tracker:
    def __init__(
        self,
        reader: CardReader,
        plane: Plane,
        overhead: Overhead,
        scene: Scene,
        next_number: Callable[[], int],
    ) -> None:
        self.cards: list[Track] = []  # in the order in which they came to lie, so later ones are on top
        self.newcomers: list[Track] = []
        # Cards in whose place the last reading found another index. In the sketch the two may look alike.
        self._displaced: list[Track] = []
        self.deck = Deck()
        self._plane, self._scene, self._next_number = plane, scene, next_number
        self._looker = Looker(reader, plane, overhead, scene, self.deck)

    @property
    def is_mirrored(self) -> bool:
        return self._looker.is_mirrored

    @property
    def is_felt_empty(self) -> bool:
        if self.cards or not self._looker.has_seen_everything:
            return False
        return all(track.tries >= _QUICK_TRIES and not _is_believable(track) for track in self.newcomers)

    def step(self, frame: Frame) -> Step:
        """Call after the scene has advanced to this frame."""
        tracks = [*self.cards, *self.newcomers]
        for track in tracks:
            track.examine()
        wanted = [track for track in tracks if self._wants_reading(track)]
        for track in wanted:
            track.tries, track.tried_s = track.tries + 1, self._scene.now_s
        windows = [mark.window for track in wanted for mark in track.marks]
        known = [card.pose for card in self.cards if not card.has_left]
        if corners := self._looker.look(frame, windows, known):
            self._match(self.deck.glimpses(corners))
        return Step(self._admit_newcomers(), self._end_tracks())

    def occupied(self) -> Array:
        return self._plane.fill(track.pose.outline(1.25) for track in (*self.cards, *self.newcomers))

    def _wants_reading(self, track: Track) -> bool:
        if track.is_steady or not track.is_showing or track.tries >= _MOST_TRIES:
            return False
        waited_s = self._scene.now_s - track.tried_s
        if track.tries < _QUICK_TRIES and (track.number is None or track.was_sure):
            return waited_s >= 0.03
        return waited_s >= _SLOW_TRY_S and track.is_left_alone()

    def _match(self, glimpses: list[Glimpse]) -> None:
        glimpses.sort(key=lambda glimpse: -sum(corner.confidence for corner in glimpse.corners))
        free = [*self.cards, *self.newcomers]
        self._displaced = [
            card
            for card, glimpse in product(self.cards, glimpses)
            if glimpse.face != card.face
            and glimpse.corners[0].confidence > _CLEAR
            and card.has_mark_of(glimpse)
        ]
        pairs = [
            (_mismatch(track, glimpse), g, t)
            for g, glimpse in enumerate(glimpses)
            for t, track in enumerate(free)
            if glimpse.pose.reaches_from(track.pose) < 2
            if track.lies_as(glimpse)
        ]
        matched: dict[int, int] = {}
        for _, g, t in sorted(pairs):
            if g not in matched and t not in matched.values() and self._could_be(free[t], glimpses[g]):
                matched[g] = t
                if glimpses[g].face == free[t].face or glimpses[g].is_sure or not free[t].is_steady:
                    free[t].see(glimpses[g])
                    if self.deck.glyph is None:
                        self.deck.learn(free[t].corners)
        for g, glimpse in enumerate(glimpses):
            if g not in matched and len(self.cards) + len(self.newcomers) < MOST_TRACKS:
                self._consider(glimpse)

    def _consider(self, glimpse: Glimpse) -> None:
        newcomer = Track(glimpse, self._scene, self._looker.ink, self._plane)
        if any(card.has_mark_of(glimpse) for card in self.cards):
            # What showed there before was that card's index.
            newcomer.still_since_s = min(
                self._looker.ink.still_since_s(mark.window) for mark in newcomer.marks
            )
        if glimpse.is_sure or self._is_neighbour(glimpse) or not self._is_print(newcomer):
            self.newcomers.append(newcomer)

    def _is_print(self, newcomer: Track) -> bool:
        """Lettering on the felt, pips and court art can each pass for one index."""
        if newcomer.felt_share > (0.15 if self.deck.glyph else 0.3):
            return True
        if all(corner.is_odd_size for corner in newcomer.corners):
            return True
        known = [*self.cards, *(other for other in self.newcomers if other.confidence > newcomer.confidence)]
        known = [card for card in known if not card.has_left and card.pose.reaches_from(newcomer.pose) < 4]
        # What is left of a half-covered index can pass for another, of a card that lies just where it does.
        if any(card.number and _lies_squarely_on(card, newcomer) for card in known):
            return True
        hosts = [card for card in known if all(card.pose.covers(c.at) for c in newcomer.corners)]
        if not any(card.is_showing for card in hosts):
            return False
        # It would have to lie on top of them: hiding their indices, and bringing paper of its own.
        for mark in (mark for card in hosts for mark in card.marks):
            if newcomer.pose.covers(mark.corner.at, -mark.corner.glyph) and mark.shows_in(self._scene):
                return True
        own = self._clear_of(known, newcomer)
        paper = alike(self._scene.sketch[own], hosts[0].paper_colour, (0.55, 1.5))
        has_paper = paper.sum() > 0.06 * len(newcomer.probes[0]) and share(paper) > 0.25
        return newcomer.confidence < 0.9 or not has_paper

    def _clear_of(self, others: list[Track], track: Track) -> tuple[Array, Array]:
        """The track's probes that lie on none of the others."""
        (rows, columns), window = track.probes, track.window
        covered = self._plane.fill((other.pose.outline(1.12) for other in others), window)
        is_clear = ~covered[rows - window.top, columns - window.left]
        return rows[is_clear], columns[is_clear]

    def _could_be(self, track: Track, glimpse: Glimpse) -> bool:
        """Another face in a card's place is a misreading, unless that card has left or both were sure."""
        if glimpse.face == track.face:
            return True
        if track.has_left:
            return False
        if track.has_mark_of(glimpse) and self._is_neighbour(glimpse):
            track.give_way()
            return False
        return not (glimpse.is_sure and track.was_sure) and (track.has_mark_of(glimpse) or track.is_showing)

    def _is_neighbour(self, glimpse: Glimpse) -> bool:
        """Whether an equal card has just vanished nearby, as each does in a cascade that is pushed along."""
        return glimpse.corners[0].confidence > _CLEAR and any(
            card.face == glimpse.face
            and (not card.is_showing or card in self._displaced)
            and self._scene.now_s - card.shown_s < _GONE_UNDER_A_HAND_S
            and glimpse.pose.reaches_from(card.pose) < 3
            for card in self.cards
        )

    def _admit_newcomers(self) -> list[Track]:
        arrived = []
        for newcomer in sorted(self.newcomers, key=lambda track: track.still_since_s):
            if newcomer.has_left or self._scene.now_s - newcomer.read_s > _HIDDEN_S + 1:
                self.newcomers.remove(newcomer)
                continue
            origin = self._origin(newcomer) if _is_believable(newcomer) else "unknown"
            if origin == "unknown":
                continue
            self.newcomers.remove(newcomer)
            if newcomer.is_in_first_frame:
                self._scene.doubt_felt(self._plane.fill([newcomer.pose.outline(1.15)]))
            if newcomer.was_sure:
                self._scene.paper_colour = newcomer.paper_colour
            if origin == "new":
                newcomer.number = self._next_number()
                arrived.append(newcomer)
                self.cards.append(newcomer)
            else:
                self._looker.ink.forget(origin.window)
                # What it lay on may never have been read.
                self._looker.look_again(origin.window)
                origin.move_to(newcomer)
                self.cards.remove(origin)
                self.cards.append(origin)
        return arrived

    def _origin(self, newcomer: Track) -> Track | Literal["new", "unknown"]:
        equals = [card for card in self.cards if not card.is_showing and _could_match(card, newcomer)]
        equals.sort(key=lambda card: (card.face != newcomer.face, newcomer.pose.reaches_from(card.pose)))
        is_patient = self._scene.now_s - newcomer.first_read_s < _HIDDEN_S
        # Equal cards may move together, so one that has left waits for a nearer one that is hidden.
        for card in equals:
            verdict = self._has_moved(card, newcomer)
            if verdict:
                return card
            if verdict is None and is_patient:
                return "unknown"
            # Whatever else speaks against it, a card that vanished just as this one came may be this one.
            has_just_vanished = card.read_s < newcomer.first_read_s < card.shown_s + _HIDDEN_S
            if verdict is None or has_just_vanished:
                newcomer.may_be = newcomer.may_be or card.number
        return "new"

    def _is_pushed_along(self, card: Track, newcomer: Track) -> bool:
        """Whether another card took the same step at the same time, as in a row that is slid aside."""
        together = [
            other
            for other in (*self.cards, *self.newcomers)
            if other is not newcomer and abs(other.still_since_s - newcomer.still_since_s) <= _TOGETHER_S
        ]
        steps = [other.last_step for other in together if other.last_step] + [
            other.pose.centre - old.pose.centre
            for other, old in product(together, self.cards)
            if other.number is None and old is not card and old.face == other.face and not old.is_showing
        ]
        step = newcomer.pose.centre - card.pose.centre
        return any(abs(step - other) < _SQUARELY_REACHES * card.pose.reach for other in steps)

    def _has_moved(self, card: Track, newcomer: Track) -> bool | None:
        """Whether a card whose indices no longer show has become the newcomer; None if a hand hides it."""
        if card.read_s >= newcomer.first_read_s:
            return False
        if card.has_left or self._is_pushed_along(card, newcomer):
            return True
        reaches = newcomer.pose.reaches_from(card.pose)
        # Cards that came to rest together with the newcomer were pushed with it, and bury nothing.
        above = [
            other
            for other in self.cards[self.cards.index(card) + 1 :]
            if not other.has_left and abs(other.still_since_s - newcomer.still_since_s) > _TOGETHER_S
        ]
        margin = 0.5 * card.marks[0].corner.glyph
        uncovered = [m for m in card.marks if not any(c.pose.covers(m.corner.at, margin) for c in above)]
        if reaches > _HIDDEN_REACHES or (not uncovered and any(c.is_showing for c in above)):
            return False
        exposed = [mark for mark in uncovered if not newcomer.pose.covers(mark.corner.at, margin)]
        if card.bare_share > 0.1 or not uncovered or not all(map(card.is_in_plain_view, exposed)):
            return None
        if exposed:
            return True
        if not self._scene.is_still(card.probes, 0.2).all():
            return None
        # It lies over the old indices. Nobody deals a card so squarely, so close up it is a nudge.
        return reaches < 0.45

    def _end_tracks(self) -> list[Track]:
        gone = [card for card in self.cards if self._is_gone(card)]
        for card in gone:
            self.cards.remove(card)
            self._looker.ink.forget(card.window)
        return gone

    def _is_gone(self, card: Track) -> bool:
        scene = self._scene
        if card.left_s is None or (away_s := scene.now_s - card.left_s) < _GONE_S:
            return False
        if any(newcomer.face == card.face for newcomer in self.newcomers) and away_s < _GONE_IN_SHADOW_S:
            return False
        if card.bare_share < 0.1 and away_s < _GONE_UNDER_A_HAND_S:
            return False
        others = [o for o in self.cards if not o.has_left and o.pose.reaches_from(card.pose) < 5]
        probes = self._clear_of(others, card)
        if not probes[0].size:
            return away_s >= _GONE_UNDER_A_HAND_S
        if share(scene.is_bare(probes) & scene.is_still(probes)) < 0.7:
            return False
        if share(scene.is_bare(probes, plainly=True)) < 0.5:
            return away_s >= _GONE_IN_SHADOW_S
        around = self._plane.window(card.pose.outline(2.2))
        under_others = self._plane.fill((other.pose.outline(1.12) for other in others), around)
        sparse = np.s_[around.top : around.bottom : 2, around.left : around.right : 2]
        is_hand_near = share(~scene.is_bare(sparse) & ~under_others[::2, ::2]) > 0.1
        return away_s >= _GONE_UNDER_A_HAND_S or not is_hand_near


def _mismatch(track: Track, glimpse: Glimpse) -> tuple[bool, bool, float]:
    return track.face != glimpse.face, not track.has_mark_of(glimpse), glimpse.pose.reaches_from(track.pose)


def _lies_squarely_on(card: Track, newcomer: Track) -> bool:
    is_there = (
        card.pose.reaches_from(newcomer.pose) < _SQUARELY_REACHES and card.pose.skew_from(newcomer.pose) < 0.3
    )
    return is_there and card.face != newcomer.face


def _could_match(card: Track, newcomer: Track) -> bool:
    """A suit that only one corner showed may have been misread, or borrowed from the card on top."""
    is_in_doubt = not (card.was_sure and newcomer.was_sure) and card.face[0] == newcomer.face[0]
    return card.face == newcomer.face or (
        is_in_doubt and newcomer.pose.reaches_from(card.pose) < _NUDGE_REACHES
    )


def _is_believable(newcomer: Track) -> bool:
    if newcomer.was_sure:
        return True
    # What was there from the start may be part of the table.
    if newcomer.is_in_first_frame and newcomer.confidence < 0.95:
        return False
    if newcomer.confidence >= 0.9:
        return newcomer.agreeing >= 2 or newcomer.confidence >= 0.97
    return newcomer.confidence >= 0.7 and newcomer.is_steady
