"""The reader: the finder proposes indices, the namer reads them, the centrer points to each one's card."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from table_controller.vision.geometry import Coordinate
from table_controller.vision.reader import outputs
from table_controller.vision.reader.backs import BackReader
from table_controller.vision.reader.crops import (
    CARD_WINDOW,
    INDEX_WINDOW,
    Complexes,
    Floats,
    Image,
    Pyramid,
    axes,
    from_axes,
    normalised,
    places,
    slants,
    to_picture,
)
from table_controller.vision.reader.findings import RANKS, SUITS, Back, Index, ReadCard
from table_controller.vision.reader.merge import borrowers, merge_indices
from table_controller.vision.reader.naming import FAINT, SURE, Named, Namer, chances
from table_controller.vision.reader.network import Finder, Network

# The least height of a rank glyph that a table should be built for.
SMALLEST_INDEX_PX = 10
# Pyramid levels up to the first size are always searched. Finer ones, up to the second, are searched only
# until the smallest glyph found is of ample size: a card half as large would then have been found too.
ALWAYS_SEARCHED_PIXELS = 720_000
MOST_SEARCHED_PIXELS = 9_000_000
AMPLE_GLYPH_PX = 14
# Where the glyphs' size is known, the picture is shrunk until they are this tall.
KNOWN_GLYPH_PX = 11
# Cards foreshortened to 0.75, or more, are sought again in a picture that is stretched to undo it.
STEEP_SLANT = 0.14
# A card's corner may hold a covered index, so being one adds only this much to the log odds.
MOST_SUPPORT = 1.0
LEAST_FINDER_SCORE, LIKELY_SCORE = 0.2, 0.5
LEAST_INDEX_CONFIDENCE = 0.5
LEAST_CARD_CONFIDENCE = 0.7
# Where no card is this sure, what seems to be one is more often print on the felt, a joker or a banknote.
LEAST_BEST_CONFIDENCE = 0.98
LEAST_LONE_RANK = 0.6
LEAST_OTHER_CHANCE = 0.01
MOST_PROPOSALS = 600
# What a mirror image is often read as. Two sure indices of other ranks spare a second reading, in a mirror.
MIRROR_RANKS = "A48TQ"
RIGHT_WAY_ROUND = 8.0
# A picture is turned back only if it gains the weight of a sure index by it.
LEAST_MIRROR_GAIN = 2.0
_DARKENING = (255 * np.linspace(0, 1, 256) ** 3).astype(np.uint8)
_FACES = [rank + suit for rank in RANKS for suit in SUITS]


class CardReader:
    """Reads 8-bit BGR pictures. `weights` is a folder that training wrote, in place of the shipped one."""

    def __init__(self, threads: int = 1, weights: Path | None = None) -> None:
        self._finder, self._namer = Finder("finder", threads, weights), Namer("namer", threads, weights)
        self._centrer, self._backs = Network("centrer", threads, weights), BackReader(threads, weights)

    def read(self, bgr: Image) -> list[ReadCard]:
        """The face-up cards in a whole photograph, each physical card once, even if it is mirrored."""
        cards = self._cards(_pyramid(bgr))
        indices = _all_indices(cards)
        if handedness(index for index in indices if index.card[0] not in MIRROR_RANKS) < RIGHT_WAY_ROUND:
            turned_back = self._cards(Pyramid(cv2.flip(bgr, 1)))
            if handedness(_all_indices(turned_back)) > handedness(indices) + LEAST_MIRROR_GAIN:
                return [_in_mirror(card, bgr.shape[1]) for card in turned_back]
        return cards

    def read_indices(self, bgr: Image, glyph_px: float | None = None) -> list[Index]:
        """The corner indices. Given `glyph_px`, the rank's height, it searches at that scale alone."""
        pyramid = _pyramid(bgr)
        indices = self._with_own_suits(pyramid, self._search(pyramid, glyph_px))
        return [index for index in indices if index.confidence >= LEAST_INDEX_CONFIDENCE]

    def is_mirrored(self, bgr: Image) -> bool | None:
        """Whether the picture is a mirror image; None if it holds no cards that tell."""
        as_given, turned_back = (_count_handed(self.read_indices(each)) for each in (bgr, cv2.flip(bgr, 1)))
        return None if abs(as_given - turned_back) < 2 else turned_back > as_given

    def read_backs(
        self, bgr: Image, side_px: float | None = None, faces: Sequence[ReadCard] = ()
    ) -> list[Back]:
        """The face-down cards. Their size is `side_px`, the root of their area, or that of the `faces`."""
        return self._backs.read(_pyramid(bgr), side_px, faces)

    def _cards(self, pyramid: Pyramid) -> list[ReadCard]:
        named = self._search(pyramid, None)
        indices = self._with_own_suits(pyramid, named)
        cards = merge_indices(indices)
        known = [index for card in cards if card.confidence > SURE for index in card.indices]
        for pieced in self._pieced(pyramid, named, known):
            parts = [i for i in indices if i not in known and _is_on_card_of(pieced, i.x, i.y)]
            if not any(part.card == pieced.card and part.confidence > pieced.confidence for part in parts):
                indices = [*(index for index in indices if index not in parts), pieced]
                cards = []
        cards = cards or merge_indices(indices)
        if not cards or cards[0].confidence < LEAST_BEST_CONFIDENCE:
            return []
        return [card for card in cards if card.confidence >= LEAST_CARD_CONFIDENCE]

    def _with_own_suits(self, pyramid: Pyramid, named: Named) -> list[Index]:
        """An index that took another card's suit is read again with that one painted out."""
        indices = self._indices(pyramid, named)
        # In a cascade, a card that finds its own suit may take it from the next card down.
        for _ in range(2):
            if not (borrowed := borrowers(indices)):
                return indices
            rows = [np.abs(places(named.poses) - complex(each.x, each.y)).argmin() for each in borrowed]
            again = self._namer.name_without(pyramid, named.poses[rows], np.array(list(borrowed.values())))
            indices = [index for index in indices if index not in borrowed] + self._indices(pyramid, again)
        borrowed = borrowers(indices)
        return [index for index in indices if index not in borrowed]

    def _pieced(self, pyramid: Pyramid, named: Named, known: list[Index]) -> list[Index]:
        """Cards with no clear index, such as one with its rank in one corner and its suit in the other."""
        lone = named[named.rank_confidences > LEAST_LONE_RANK]
        lone = lone[outputs.distinct(lone.poses, lone.rank_confidences, 0.5)]
        for index in known:
            lone = lone[~_is_on_card_of(index, lone.poses[:, 0], lone.poses[:, 1])]
        if not len(lone):
            return []
        centres = self._centres(pyramid, lone)[0]
        is_new = np.ones(len(lone), bool)
        for index in known:
            centre = complex(index.centre_x, index.centre_y)
            is_new &= np.abs(centres - centre) > 0.3 * abs(centre - complex(index.x, index.y))
        if not is_new.any():
            return []
        pieced: list[Index] = []
        found = self._indices(pyramid, self._namer.complete(pyramid, lone[is_new], centres[is_new]))
        for index in sorted(found, key=lambda index: -index.confidence):
            if not any(_is_on_card_of(other, index.x, index.y) for other in pieced):
                # Pieced together, it must not outweigh a whole index that claims the same suit.
                pieced.append(replace(index, confidence=SURE * index.confidence))
        return pieced

    def _search(self, pyramid: Pyramid, glyph_px: float | None) -> Named:
        named = Named.none()
        if glyph_px:
            scale = min(1.0, KNOWN_GLYPH_PX / glyph_px)
            return self._name_new(
                pyramid, [self._finder.find(pyramid, scale, LEAST_FINDER_SCORE)], named.poses
            )
        for scales in _searches(*pyramid.level(0).shape[:2]):
            sure = named.poses[named.confidences > SURE]
            if len(sure) and sure[:, 3].min() * scales[0] > 2 * AMPLE_GLYPH_PX:
                break
            found = [self._finder.find(pyramid, scale, LEAST_FINDER_SCORE) for scale in scales]
            named += self._name_new(pyramid, found, sure)
        sure = named.poses[named.confidences > SURE]
        if len(sure) > 1 and (upright := self._find_upright(pyramid, sure)):
            named += self._name_new(pyramid, [upright], sure)
        if len(sure) and _is_burnt_out(pyramid, sure):
            darkened = Pyramid(cv2.LUT(pyramid.level(0), _DARKENING))
            scale = min(1.0, AMPLE_GLYPH_PX / float(np.median(sure[:, 3])))
            named += self._name_new(darkened, [self._finder.find(darkened, scale, LEAST_FINDER_SCORE)], sure)
        return named

    def _name_new(self, pyramid: Pyramid, found: list[tuple[Floats, Floats]], known: Floats) -> Named:
        """Names what was found, apart from the indices that are `known`."""
        found = [(known, np.full(len(known), np.inf)), *found]
        poses, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        new = [n for n in outputs.distinct(poses, scores, 0.45) if n >= len(known)][:MOST_PROPOSALS]
        named = self._namer.name(pyramid, poses[new])
        failed = (scores[new] > LIKELY_SCORE) & (np.maximum(named.confidences, named.rank_confidences) < SURE)
        return named + self._namer.name_turned(pyramid, poses[new][failed]) if failed.any() else named

    def _find_upright(self, pyramid: Pyramid, sure: Floats) -> tuple[Floats, Floats] | None:
        """Searches the picture as it would look from above, if the sure indices agree on a steep slant."""
        slant = complex(*np.median(sure[:, 4:], axis=0))
        if abs(slant) < STEEP_SLANT:
            return None
        step = float(np.median(sure[:, 3])) / AMPLE_GLYPH_PX
        number = max(0, math.floor(math.log2(step)))
        picture, step = pyramid.level(number), step / 2**number
        # The steps in the picture for one pixel of the stretched one.
        across, down = step * (1 + slant), step * 1j * (1 - slant)
        linear = np.array([[across.real, down.real], [across.imag, down.imag]])
        height, width = picture.shape[:2]
        corners = np.linalg.solve(linear, [[0, width, 0, width], [0, 0, height, height]])
        size, origin = np.ptp(corners, axis=1).astype(int) + 1, linear @ corners.min(1)
        if size.prod() > MOST_SEARCHED_PIXELS:
            return None
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        stretched = cv2.warpAffine(picture, np.column_stack([linear, origin]), size.tolist(), None, flags)
        poses, scores = self._finder.find(Pyramid(stretched), 1, LEAST_FINDER_SCORE)
        at, *steps = ((z.real * across + z.imag * down) * 2**number for z in (places(poses), *axes(poses)))
        at += (complex(*origin) + 0.5 + 0.5j) * 2**number - (0.5 + 0.5j)
        return from_axes(at, *steps), scores

    def _centres(self, pyramid: Pyramid, named: Named) -> tuple[Complexes, Floats, Floats]:
        """Each index's card: its centre, how far off that may be, and the log odds that there is one."""
        whole = outputs.card_poses(named.poses, named.answers)
        placed = self._centrer(normalised(pyramid.crops(whole, CARD_WINDOW)))
        offsets = placed[:, outputs.CENTRE] * outputs.CENTRE_UNIT
        offsets[placed[:, outputs.CENTRER_RIGHT] + named.answers[:, outputs.NAMER_RIGHT] > 0, 0] *= -1
        errors = np.exp(placed[:, outputs.LOG_ERROR]) * outputs.CENTRE_UNIT * whole[:, 3]
        return to_picture(whole, offsets), errors, placed[:, outputs.IS_CORNER]

    def _indices(self, pyramid: Pyramid, named: Named) -> list[Index]:
        """With those too faint to report unless another corner bears them out."""
        confidences = named.confidences
        named, confidences = named[confidences >= FAINT], confidences[confidences >= FAINT]
        if not len(named := named[outputs.distinct(named.poses, confidences, 0.5)]):
            return []
        poses, answers = named.poses, named.answers
        centres, errors, is_corner = self._centres(pyramid, named)
        # The centrer sees the whole card, and so gives a second opinion on whether there is one. Its
        # weight and bias are set on photographs and empty tables, where a false card is the worse fault.
        answers[:, outputs.IS_INDEX] += np.minimum(2 * is_corner - 2, MOST_SUPPORT)
        faces = chances(answers, outputs.RANK)[:, :, None] * chances(answers, outputs.SUIT)[:, None]
        faces = faces.reshape(len(poses), -1) * outputs.sigmoid(answers[:, [outputs.IS_INDEX]])
        columns = (
            *(faces, np.argsort(-faces)[:, :4], places(poses), axes(poses)[1], centres),
            *(errors, slants(poses), to_picture(poses, answers[:, outputs.SUIT_AT])),
        )
        return [
            Index(
                *(_FACES[best], at.real, at.imag, cmath.phase(down), abs(down), chance[best]),
                *(centre.real, centre.imag, error, slant, suit_at),
                tuple((_FACES[n], chance[n]) for n in others if chance[n] >= LEAST_OTHER_CHANCE),
            )
            for chance, (best, *others), at, down, centre, error, slant, suit_at in zip(
                *(column.tolist() for column in columns), strict=True
            )
            if chance[best] >= FAINT
        ]


def _is_burnt_out(pyramid: Pyramid, poses: Floats) -> bool:
    """Whether the paper round these indices is pure white, so that thin strokes may have all but gone."""
    return bool(np.mean(pyramid.crops(poses[:8], INDEX_WINDOW).min(axis=3) >= 245) > 0.15)


def _is_on_card_of(index: Index, x: Coordinate, y: Coordinate) -> Any:
    """Whether a rank at this place is the index's own, or the one in the opposite corner."""
    at, centre = complex(index.x, index.y), complex(index.centre_x, index.centre_y)
    return np.minimum(abs(x + 1j * y - at), abs(x + 1j * y - (2 * centre - at)) / 1.2) < 0.5 * index.size_px


def _count_handed(found: Iterable[Index]) -> int:
    """How many are sure, and could not be so in a mirror, as an A or an 8 can."""
    return sum(each.confidence > SURE and each.card[0] not in "A8" for each in found)


def handedness(indices: Iterable[Index]) -> float:
    """The weight of evidence that a picture is the right way round: about 6 for each sure index."""
    return -sum(math.log(1.001 - index.confidence) for index in indices if index.card[0] not in "A8")


def _all_indices(cards: list[ReadCard]) -> list[Index]:
    return [index for card in cards for index in card.indices]


def _pyramid(bgr: Image) -> Pyramid:
    if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3:
        raise ValueError(f"The reader takes 8-bit BGR pictures, not {bgr.dtype} of shape {bgr.shape}.")
    return Pyramid(bgr)


def _in_mirror(card: ReadCard, width: int) -> ReadCard:
    """A card that was read in the picture turned back, at its place in the picture as it was given."""
    last = width - 1
    indices = tuple(
        replace(
            index,
            x=last - index.x,
            centre_x=last - index.centre_x,
            angle=math.pi - index.angle,
            slant=index.slant.conjugate(),
            suit_at=index.suit_at and last - index.suit_at.conjugate(),
        )
        for index in card.indices
    )
    x, centre_x, angle = last - card.x, last - card.centre_x, math.pi - card.angle
    return replace(card, x=x, centre_x=centre_x, angle=angle, indices=indices, is_mirrored=True)


def _searches(height: int, width: int) -> list[list[float]]:
    """The scales to search, in groups from coarse to fine."""
    scales = [2.0**-number for number in range(12) if min(height, width) >> number >= 32] or [1.0]
    always = [scale for scale in scales if height * width * scale**2 <= ALWAYS_SEARCHED_PIXELS]
    finer = [
        scale
        for scale in scales
        if ALWAYS_SEARCHED_PIXELS < height * width * scale**2 <= MOST_SEARCHED_PIXELS
    ]
    # A small picture is enlarged last of all, for glyphs under the finder's range.
    enlarged = [2.0] if height * width * 2 <= ALWAYS_SEARCHED_PIXELS else []
    return [group for group in (always, *([scale] for scale in finer[::-1] + enlarged)) if group]
