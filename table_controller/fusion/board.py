"""The round as it lies on the felt: which card is on which pile, and which pile a new card has joined.

The referee knows hands by the rules, and sets a wrong card aside. A pile holds every card that was laid on
it. Piles of a box are in playing order, which is the order in which they lie.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from table_controller.fusion.felt import Place, Track
from table_controller.fusion.questions import Doubt
from table_controller.fusion.shoe import Draw
from table_controller.game.cards import POINTS, Card, best_total
from table_controller.game.events import DEALER, Target
from table_controller.game.record.referee import Referee
from table_controller.game.results import RoundResult
from table_controller.vision.geometry import Point, line_angle_deg
from table_controller.vision.layout import Area, Layout

# Distances are in card widths.
GOOD_FIT = 0.7
SAME_SPOT = 0.5
REACH = 1.0  # a card outside a box's outline still joins a pile that it is this close to
OUT_OF_REACH = 3.5
OUTSIDE_COST = 0.6
SWEPT_COST = 0.6
NEW_PILE_SPREAD = 0.6  # a first card is laid less exactly than one that goes on top of another
TWIN_REACH = 2.0

SIDEWAYS_DEG = 60
HABIT_CARDS = 15
KNOWN_HABIT_CARDS = 4
# No player stands on this total or under.
MUST_DRAW_TOTAL = 11


@dataclass(slots=True, eq=False)
class Laid:
    """A dealt card. It has no `track` if the camera never saw it, and no `draw` if the shoe never did."""

    number: int
    face: Card | None
    draw: Draw | None
    track: Track | None
    laid_s: float
    is_hole: bool = False
    is_agreed: bool = False  # the camera has been sure of this face
    is_reported: bool = False  # it has had its flag or its question
    place_doubt: Doubt | None = None

    @property
    def dealt_s(self) -> float:
        """An unseen card enters the record long after it was dealt."""
        return self.draw.at_s if self.draw and not self.track else self.laid_s

    def place_at(self, at_s: float) -> Place | None:
        return self.track.place_at(at_s) if self.track else None

    def is_gone_at(self, at_s: float) -> bool:
        return self.track is not None and self.track.is_gone_at(at_s)


@dataclass(slots=True, eq=False)
class Pile:
    box: int
    cards: list[Laid] = field(default_factory=list)
    is_doubled: bool = False
    is_double_asked: bool = False
    is_surrendered: bool = False
    took_even_money: bool = False

    @property
    def total(self) -> int | None:
        faces = [card.face for card in self.cards if card.face]
        return best_total(faces)[0] if len(faces) == len(self.cards) else None

    @property
    def is_pair(self) -> bool:
        values = [POINTS.get(card.face or "") for card in self.cards]
        return len(values) == 2 and values[0] == values[1]

    def places_at(self, at_s: float) -> list[Place]:
        """Of the cards that the camera has seen."""
        return [place for card in self.cards if (place := card.place_at(at_s))]

    def is_swept_at(self, at_s: float) -> bool:
        seen = [card for card in self.cards if card.track]
        return bool(seen) and all(card.is_gone_at(at_s) for card in seen)


class Fit(NamedTuple):
    """How far, in card widths, a card lies from where a hand's next card would."""

    cost: float
    target: Target


class Habit:
    """How far across and along this dealer lays a hand's second card from its first."""

    def __init__(self) -> None:
        self._steps = deque[Point](maxlen=HABIT_CARDS)
        self.step_mm: Point = (0.0, 0.0)

    @property
    def is_known(self) -> bool:
        return len(self._steps) >= KNOWN_HABIT_CARDS

    def learn(self, step_mm: Point) -> None:
        self._steps.append(step_mm)
        self.step_mm = median(step[0] for step in self._steps), median(step[1] for step in self._steps)


@dataclass(slots=True)
class Habits:
    boxes: Habit = field(default_factory=Habit)
    splits: Habit = field(default_factory=Habit)
    dealer: Habit = field(default_factory=Habit)

    def of(self, box: int, is_split: bool) -> Habit:
        return self.dealer if not box else self.splits if is_split else self.boxes


class Board:
    def __init__(self, layout: Layout, habits: Habits, referee: Referee) -> None:
        self.layout, self.habits, self.round, self._referee = layout, habits, referee.round, referee
        self.width_mm = layout.cards.width_mm
        self.boxes: dict[int, list[Pile]] = {}
        self.cards: list[Laid] = []
        # Until it is turned, the hole card is among `cards` but on no pile.
        self.hole: Laid | None = None
        self.last_pile: Pile | None = None
        # The card that is being recorded, and so is on no pile yet.
        self.landing: Track | None = None
        # After a ruling, cards are moved about by hand.
        self.is_ruled_on = False

    def piles(self) -> Iterator[tuple[Target, Pile]]:
        for box, piles in self.boxes.items():
            for index, pile in enumerate(piles):
                yield Target(box, index + 1), pile

    def pile(self, target: Target) -> Pile | None:
        piles = self.boxes.get(target.box, [])
        return piles[target.hand - 1] if 0 < target.hand <= len(piles) else None

    def find(self, card: Laid) -> tuple[Target, Pile] | None:
        return next(((target, pile) for target, pile in self.piles() if card in pile.cards), None)

    def is_split(self, box: int) -> bool:
        return len(self.boxes.get(box, [])) > 1

    @property
    def dealer_cards(self) -> list[Laid]:
        pile = self.pile(DEALER)
        return pile.cards if pile else []

    def dealer_is_swept(self, at_s: float) -> bool:
        return any(card.is_gone_at(at_s) for card in self.dealer_cards)

    @property
    def is_first_pass(self) -> bool:
        return not (self.dealer_cards or self.hole) and all(len(pile.cards) < 2 for _, pile in self.piles())

    def is_decided(self, pile: Pile) -> bool:
        """Whether the hand may be swept early. One with an unknown card gets the benefit of the doubt."""
        faces = [face for card in pile.cards if (face := card.face or (card.draw and card.draw.face))]
        total = best_total(faces)[0] if len(faces) == len(pile.cards) else None
        if not pile.box:
            return False
        if total is None or total > 21 or pile.is_surrendered:
            return True
        rules, dealers = self._referee.rules, self.dealer_cards
        upcard = POINTS.get(dealers[0].face or "") if len(dealers) == 1 else None
        is_peeked_under = rules.hole_card == "peek" or (rules.hole_card, upcard) == ("peek_ace", 1)
        is_safe = upcard not in (1, 10) or is_peeked_under
        if len(pile.cards) == rules.charlie_cards:
            return is_safe or rules.charlie_beats_blackjack
        is_blackjack = total == 21 and len(pile.cards) == 2 and not self.is_split(pile.box)
        return is_blackjack and (is_safe or pile.took_even_money)

    def lay_down(self, card: Laid) -> None:
        self.hole = card
        self.cards.append(card)

    def turn_hole(self) -> None:
        if self.hole:
            self.last_pile = self._grow(DEALER)
            self.last_pile.cards.append(self.hole)
            self.hole = None

    def lay(self, card: Laid, target: Target) -> None:
        pile = self.last_pile = self._grow(target)
        pile.cards.append(card)
        self.cards.append(card)
        if len(pile.cards) == 2:
            step_mm = self.gap_mm(pile, card.laid_s)
            if step_mm:
                self.habits.of(target.box, self.is_split(target.box)).learn(step_mm)

    def _grow(self, target: Target) -> Pile:
        piles = self.boxes.setdefault(target.box, [])
        piles += [Pile(target.box) for _ in range(target.hand - len(piles))]
        return piles[target.hand - 1]

    def split(self, target: Target, swapped: bool = False) -> None:
        pile = self.pile(target)
        if pile and len(pile.cards) > 1:
            leaving = pile.cards.pop(0 if swapped else 1)
            self.boxes[target.box].insert(target.hand, Pile(target.box, [leaving]))

    def follow(self, result: RoundResult) -> None:
        """Take the referee's word for the hands, after a correction."""
        by_number = {card.number: card for card in self.cards}
        before = {card: pile for _, pile in self.piles() for card in pile.cards}
        self.boxes.clear()
        self.last_pile = None
        for hand in (*result.hands, result.dealer):
            cards = [by_number[number] for number in hand.card_numbers if number in by_number]
            if not cards:
                continue
            pile = self._grow(Target(hand.box, hand.hand))
            pile.cards, pile.is_doubled = cards, hand.doubled
            pile.is_surrendered = hand.outcome == "surrender"
            pile.took_even_money = bool(hand.even_money)
            pile.is_double_asked = cards[0] in before and before[cards[0]].is_double_asked
            for number, face in zip(hand.card_numbers, hand.cards, strict=True):
                if number in by_number and face in POINTS:
                    by_number[number].face = face
        if self.hole and self.find(self.hole):
            self.hole = None

    # Geometry

    def area(self, box: int) -> Area:
        return self.layout.area(box or "dealer")

    def local(self, box: int, place: Place) -> Point:
        """(across, along) in a box's area."""
        return self.area(box).to_local(*place.point)

    def turn_deg(self, box: int, place: Place) -> float:
        """0 for an upright card, 90 for a sideways one."""
        return line_angle_deg(place.angle_deg, self.area(box).axis_deg)

    def gap_mm(self, pile: Pile, at_s: float) -> Point | None:
        """From a two-card pile's first card to its second, if both are in sight."""
        places = [card.place_at(at_s) for card in pile.cards if not card.is_gone_at(at_s)]
        if len(pile.cards) != 2 or len(places) != 2 or places[0] is None or places[1] is None:
            return None
        first, second = self.local(pile.box, places[0]), self.local(pile.box, places[1])
        return second[0] - first[0], second[1] - first[1]

    def miss(self, box: int, under: Place, place: Place, steps: int = 1, is_split: bool = False) -> float:
        """How far `place` is from where a card goes on top of `under`, in card widths."""
        (across, along), here = self.local(box, under), self.local(box, place)
        habit = self.habits.of(box, is_split or self.is_split(box))
        usual_mm = [habit.step_mm]
        if habit is self.habits.splits and not habit.is_known:
            # Split hands have less room, so many dealers cascade them straight.
            usual_mm = [self.habits.boxes.step_mm, (0, self.habits.boxes.step_mm[1])]
        expected = ((across + steps * step[0], along + steps * step[1]) for step in usual_mm)
        return min(math.dist(here, point) for point in expected) / self.width_mm

    def distance_from_top(self, target: Target, place: Place) -> float:
        """In card widths. A top card that was never seen may be anywhere."""
        pile = self.pile(target)
        if pile is None or not pile.cards:
            return math.dist(place.point, self.area(target.box).anchor_mm) / self.width_mm
        top = pile.cards[-1].place_at(math.inf)
        return place.distance_mm(top) / self.width_mm if top else 0

    def is_double_card(self, target: Target, place: Place) -> bool:
        pile = self.pile(target)
        is_open = bool(target.box) and pile is not None and len(pile.cards) == 2
        return is_open and (
            self.turn_deg(target.box, place) >= SIDEWAYS_DEG or bool(pile and pile.is_doubled)
        )

    def twin(self, track: Track) -> Track | None:
        """The nearest dealt card of the same face, if it is still in sight and close by."""
        here = track.places[-1]
        near = [
            (card.track.places[-1].distance_mm(here), card.number, card.track)
            for card in self.cards
            if card.track and card.track.gone_s is None and track.face in (card.face, card.track.face)
        ]
        return min(near)[2] if near and min(near)[0] < TWIN_REACH * self.width_mm else None

    def is_echo(self, track: Track) -> bool:
        """Whether it is only a second sighting of a dealt card, on the same spot."""
        twin = self.twin(track)
        return bool(twin and twin.places[-1].distance_mm(track.places[-1]) < SAME_SPOT * self.width_mm / 2)

    def fits(self, place: Place, at_s: float) -> list[Fit]:
        """The hands that a card at this place may have joined, likeliest first."""
        zone_box = 0 if place.zone == "dealer" else place.zone
        found = []
        for target, pile in self.piles():
            if target.box != zone_box and self.distance_from_top(target, place) > OUT_OF_REACH:
                continue
            cost = self._cost(pile, place, at_s)
            if target.box == zone_box:
                found.append(Fit(cost if target.box else min(cost, REACH), target))
            elif cost < REACH:
                found.append(Fit(cost + OUTSIDE_COST, target))
        if zone_box is not None and zone_box not in self.boxes:
            cost = math.dist(place.point, self.area(zone_box).anchor_mm) / self.width_mm * NEW_PILE_SPREAD
            found.append(Fit(cost if zone_box else min(cost, REACH), Target(zone_box)))
        return sorted(found)

    def _cost(self, pile: Pile, place: Place, at_s: float) -> float:
        # The top card says most. The one under it covers for a top card whose centre was misjudged.
        misses = [
            self.miss(pile.box, under, place, depth)
            for depth, card in enumerate(reversed(pile.cards), 1)
            if (under := card.place_at(at_s))
        ]
        if not misses:
            return math.dist(place.point, self.area(pile.box).anchor_mm) / self.width_mm * NEW_PILE_SPREAD
        cost = min(miss + 0.25 * depth for depth, miss in enumerate(misses[:2]))
        return cost + SWEPT_COST * pile.is_swept_at(at_s)


def playing_order(target: Target) -> tuple[bool, Target]:
    return target == DEALER, target
