"""Follows one round by camera: the next card, then whatever left the felt, in the order they happened."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from table_controller.fusion.board import Board, Habits, Laid, playing_order
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.decisions import Decisions
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.felt import Felt, Place, Track
from table_controller.fusion.laying import Laying
from table_controller.fusion.matching import Match, Matcher
from table_controller.fusion.placing import Placing, opens_box, place_card
from table_controller.fusion.shoe import Draw, Shoe
from table_controller.fusion.sweeps import Sweeps
from table_controller.fusion.unseen import Whereabouts, skipped_boxes, whereabouts
from table_controller.game.errors import Refused
from table_controller.game.events import DEALER, Clear, Target
from table_controller.vision.layout import Layout

# In card widths.
SAME_SPOT = 0.5
POOR_FIT = 0.7
# In the dealer's usual steps from card to card.
ROOM_FOR_A_CARD = 1.6
# After this many cards running with no word from the shoe, it is the shoe that is at fault.
SILENT_SHOE_CARDS = 2


@dataclass(slots=True)
class Sensors:
    """What outlives a round."""

    shoe: Shoe
    felt: Felt
    deck: DeckReadings
    habits: Habits = field(default_factory=Habits)
    chips: set[int] = field(default_factory=set)
    is_shoe_silent: bool = False

    @property
    def has_shoe(self) -> bool:
        return self.shoe.is_ok and not self.is_shoe_silent


class Follower:
    def __init__(self, clerk: Clerk, layout: Layout, sensors: Sensors) -> None:
        self._clerk, self._settings, self._sensors = clerk, clerk.settings, sensors
        self._shoe, self._felt = sensors.shoe, sensors.felt
        self.board = board = Board(layout, sensors.habits, clerk.referee.round)
        self.decisions = Decisions(clerk, board)
        self.sweeps = Sweeps(clerk, board)
        self.laying = Laying(clerk, board, sensors.shoe, sensors.deck, sensors.chips, self.decisions)
        self._matcher = Matcher(clerk, board, sensors.deck, self._places_ahead)
        self._undrawn = 0

    def advance(self, hurry: bool = False) -> None:
        """Conclude all that the evidence allows, until the round ends. With `hurry`, wait for nothing seen."""
        clerk = self._clerk
        now_s = math.inf if hurry else clerk.now_s
        self._recognise()
        while self.board.round == clerk.referee.round:
            match = self._next(now_s)
            at_s = self._horizon_s(match)
            if self.sweeps.is_over(at_s):
                self.end(at_s)
                return
            is_landing = match is not None and match.track is not None
            if not self.sweeps.review(at_s, is_playing_on=is_landing) and is_landing and not hurry:
                return
            if match is None:
                self.decisions.watch_pairs(at_s)
                return
            if not self._take(match, now_s):
                return

    @property
    def is_idle(self) -> bool:
        """Nothing is waiting on the clock."""
        is_quiet = self._clerk.now_s > self._felt.disturbed_s + self._settings.sweep_s + 1
        is_owed = any(card.shoe_due_s is not None for card in self.board.cards)
        return is_quiet and not (self._shoe.draws or self._felt.strays or is_owed)

    def _next(self, now_s: float) -> Match | None:
        draws, strays = self._shoe.draws, self._strays()
        if draws and draws[0].is_called_burn:
            return Match(draws[0], None)
        if draws:
            return self._matcher.next(draws, strays, now_s) or self._swept_unseen(draws[0], strays)
        if not self.board.cards and self._sensors.has_shoe:
            # Cards lie about between rounds. Only a whole deal without the shoe says that it has failed.
            if not _looks_dealt(strays, now_s - self._settings.shoe_lag_s):
                return None
            self._sensors.is_shoe_silent = True
        if self._sensors.has_shoe:
            return self._matcher.next(draws, strays, now_s)
        return self._matcher.next_by_camera(strays, now_s)

    def _swept_unseen(self, draw: Draw, strays: list[Track]) -> Match | None:
        """A live hand was swept well after this card was drawn, so the card is not still on its way."""
        begun_s = self.sweeps.begun_s(self._clerk.now_s)
        if begun_s is None or draw.at_s > begun_s - self._settings.camera_lag_s or self._clerk.is_complete:
            return None
        return None if any(track.seen_s > draw.at_s for track in strays) else Match(draw, None)

    def _strays(self) -> list[Track]:
        """Those that lie where a card could be dealt."""
        now_s = self._clerk.now_s
        return [
            track
            for track in self._felt.strays
            if any(place.zone is not None or self.board.fits(place, now_s) for place in track.places)
        ]

    def _horizon_s(self, match: Match | None) -> float:
        """The felt is judged only up to the first card that is not in the record yet."""
        if match and match.track:
            return match.track.seen_s
        faces = {draw.face for draw in self._shoe.draws}
        waiting = (
            track.seen_s for track in self._strays() if track.is_certain or track.face in faces or faces
        )
        return min(waiting, default=self._clerk.now_s) if self.board.cards else self._clerk.now_s

    def _places_ahead(self, track: Track) -> float:
        board, place = self.board, track.places[0]
        fits = board.fits(place, track.seen_s) or board.fits(place := track.places[-1], math.inf)
        if not fits:
            return math.inf
        target, turn = fits[0].target, self._clerk.referee.next_step().target
        # Of two cards for one hand, the first lies nearer to the top of it.
        closeness = min(board.distance_from_top(target, place), 9) / 10
        if opens_box(self._clerk, board, target, self._sensors.chips) and target.box > max(
            board.boxes, default=0
        ):
            return (target.box + closeness) / 20
        if target == turn:
            return 0.5 + closeness / 2
        hands = sorted({target, turn, *(hand for hand, _ in board.piles())}, key=playing_order)
        return (hands.index(target) - hands.index(turn)) % len(hands) + closeness

    # The next card

    def _take(self, match: Match, now_s: float) -> bool:
        """False if the card must wait."""
        draw, track, after = match
        if track is None:
            return draw is not None and self._take_unseen(draw, after, now_s)
        if draw is None and self._explain(track):
            self._felt.claim(track)
            return True
        landing = self._landing(track, now_s)
        if landing is None:
            return False
        if not self.board.cards:
            self._dismiss_bystanders(track)
        self._felt.claim(track)
        if draw:
            self._shoe.draws.popleft()
            self._undrawn = 0
        self.board.landing = track
        card = self.laying.lay(draw, track, *landing)
        self.board.landing = None
        if card and not draw:
            self._account_for(card)
        return True

    def _landing(self, track: Track, now_s: float) -> tuple[Place, Placing, float] | None:
        """Where the card came to rest. One that breaks a rule there gets a moment to slide on."""
        clerk, board, chips = self._clerk, self.board, self._sensors.chips
        places = [place for place in track.places if board.fits(place, place.since_s)]
        settled_s = places[0].since_s + self._settings.settle_s
        at_s = min(clerk.now_s, settled_s, *(place.since_s - 1e-6 for place in places[1:]))
        self.decisions.split_under(places[0], at_s)
        placing = place_card(clerk, board, places[0], at_s, chips)
        if placing is None:
            return None
        if now_s < settled_s and self._may_be_early(placing, places[0]):
            return None
        if placing.is_legal or (placing.target == DEALER and clerk.is_complete):
            return places[0], placing, at_s
        for place in places[1:]:
            later = place_card(clerk, board, place, place.since_s, chips)
            if place.since_s <= settled_s and later and later.is_legal:
                return place, later, place.since_s
        return (places[0], placing, at_s) if now_s >= settled_s else None

    def _may_be_early(self, placing: Placing, place: Place) -> bool:
        """Whether the card lies as if after something that the camera has yet to report."""
        board, pile = self.board, self.board.pile(placing.target)
        if pile is None or pile.is_doubled or self._clerk.stage == "deal":
            return False
        if pile.box:
            return len(pile.cards) == 2 and placing.cost > POOR_FIT
        usual = math.hypot(*board.habits.dealer.step_mm) / board.width_mm
        return 0 < ROOM_FOR_A_CARD * usual < board.distance_from_top(DEALER, place)

    def _dismiss_bystanders(self, first: Track) -> None:
        """Whatever lay on the felt before the round's first card is no part of the round."""
        for track in list(self._felt.strays):
            if track.seen_s < first.seen_s - self._settings.camera_lag_s - self._settings.shoe_lag_s:
                self._felt.claim(track)

    def _explain(self, track: Track) -> bool:
        """Whether a card with no draw is anything but a new card."""
        board, now_s = self.board, self._clerk.now_s
        if self.sweeps.begun_s(now_s) is not None and self._clerk.is_complete:
            return True  # gathered in the sweep
        if board.is_ruled_on and self._clerk.referee.cards_dealt > len(board.cards):
            return True  # entered by the supervisor
        twin, repeated = board.twin(track), self._shoe.repeated
        if twin is None or (repeated and repeated.face == track.face):
            return False
        is_same_spot = twin.places[-1].distance_mm(track.places[-1]) < SAME_SPOT * board.width_mm / 2
        if not self._sensors.has_shoe:
            return is_same_spot
        if not is_same_spot:
            self.laying.ask_about_twin(track, board.fits(track.places[-1], now_s)[0].target)
        return True

    def _account_for(self, card: Laid) -> None:
        """The shoe has not reported this card."""
        shoe, sensors, now_s = self._shoe, self._sensors, self._clerk.now_s
        previous_s = self.board.cards[-2].laid_s if len(self.board.cards) > 1 else card.laid_s
        is_in_gap = shoe.gap_at_s is not None and shoe.gap_at_s >= previous_s - self._settings.camera_lag_s
        if shoe.repeated and shoe.repeated.face == card.face:
            shoe.repeated = None
        elif not sensors.has_shoe or is_in_gap:
            self.laying.mark_single_source()
        elif card.track and now_s < card.track.seen_s + self._settings.shoe_lag_s:
            card.shoe_due_s = card.track.seen_s + self._settings.shoe_lag_s
        else:
            self._accuse(card)

    def _accuse(self, card: Laid) -> None:
        self._undrawn += 1
        if self._undrawn < SILENT_SHOE_CARDS:
            self.laying.not_from_shoe(card)
        else:
            self._sensors.is_shoe_silent = True
            self.laying.mark_single_source()

    # A card that the camera has not seen

    def _take_unseen(self, draw: Draw, after: Track | None, now_s: float) -> bool:
        clerk, board = self._clerk, self.board
        if draw.is_burn:
            self._shoe.burn(self._shoe.draws.popleft())
            return True
        target = None
        if after:
            self.decisions.split_under(after.places[0], after.seen_s)
            placing = place_card(clerk, board, after.places[0], after.seen_s, self._sensors.chips)
            target = placing and placing.target
        is_swept = after is None and self.sweeps.begun_s(clerk.now_s) is not None
        where = whereabouts(clerk, board, draw.face, target, is_swept)
        if after and target and board.is_double_card(target, after.places[0]):
            where = where._replace(hands=tuple(hand for hand in where.hands if hand != target))
        if target and after and board.is_first_pass:
            where = self._in_first_pass(draw, target, after, now_s) or where  # type: ignore[assignment]
            if where is _TOO_SOON:
                return False
        self._shoe.draws.popleft()
        if not board.cards and not where.hands and self._shoe.ask_about_burn(draw):
            return True
        self.laying.lay_unseen(draw, where)
        return True

    def _in_first_pass(self, draw: Draw, target: Target, after: Track, now_s: float) -> Whereabouts | None:
        """With no stakes keyed, only the second pass shows whether a box that was passed over is in play."""
        clerk, board, chips = self._clerk, self.board, self._sensors.chips
        result = clerk.result()
        if result and any(stake.amount is not None for stake in result.stakes):
            return None
        if target.box and target.box in board.boxes and clerk.referee.rules.dealer_card == "between":
            return Whereabouts((DEALER,), is_certain=True)
        skipped = skipped_boxes(clerk, board, target)
        zones = [track.places[0].zone for track in self._felt.strays if track is not after]
        if shown := [box for box in skipped if box.box in zones]:
            return Whereabouts((shown[0],), is_certain=True)
        staked = [box for box in skipped if box.box in chips]
        are_chips_seen = bool(chips) and chips >= {box for box in (*board.boxes, target.box) if box}
        if not skipped or (are_chips_seen and not staked) or after.places[0].zone in zones:
            return Whereabouts()
        if now_s < draw.at_s + self._settings.unseen_s:
            return _TOO_SOON
        return Whereabouts(tuple(staked[:1]), is_certain=len(staked) == 1)

    def flush(
        self, before: Target | None = None, drawn_by_s: float = math.inf, is_swept: bool = False
    ) -> None:
        """Account for every card drawn so far, since something that came after them must be recorded."""
        draws = self._shoe.draws
        while draws and draws[0].at_s <= drawn_by_s:
            draw = draws.popleft()
            if draw.is_burn:
                self._shoe.burn(draw)
                continue
            where = whereabouts(self._clerk, self.board, draw.face, before, is_swept)
            self.laying.lay_unseen(draw, where, 0 if is_swept else self._settings.camera_lag_s)

    def flush_one(self) -> None:
        """The next card is owed to the hand in turn, and the dealer is keying what comes after it."""
        draw, turn = self._shoe.draws.popleft(), self._clerk.referee.next_step().target
        self.laying.lay_unseen(draw, Whereabouts((turn,), is_certain=True))

    def end(self, at_s: float) -> None:
        if not self._clerk.is_complete:
            self.flush(drawn_by_s=self.sweeps.begun_s(at_s) or at_s, is_swept=True)
        self.sweeps.finish(at_s)
        self._clerk.write(Clear())

    # Cards that are in the record already

    def _recognise(self) -> None:
        """Tie late news to the cards already dealt, so that none is taken for a new card."""
        draws, now_s = self._shoe.draws, self._clerk.now_s
        for card in self.board.cards:
            if card.shoe_due_s is not None and draws:
                card.draw, card.shoe_due_s = draws.popleft(), None
            elif card.shoe_due_s is not None and now_s >= card.shoe_due_s:
                card.shoe_due_s = None
                self._accuse(card)
            if self._felt.strays and (track := self._seen_again(card)):
                self._felt.claim(track)
                self._rebind(card, track)
            self.laying.check(card)

    def _seen_again(self, card: Laid) -> Track | None:
        old, settings, now_s = card.track, self._settings, self._clerk.now_s
        if old and old.gone_s is None and (old.is_certain or old.face == card.face):
            return None
        if (
            old
            and old.gone_s is not None
            and now_s > old.gone_s + settings.unseen_s
            and not self._clerk.has_error
        ):
            return None
        face = card.face or (card.draw and card.draw.face)
        lying = [track for track in self._felt.strays if track.gone_s is None]
        alike = [track for track in lying if track.face == face]
        found = self.board.find(card)
        is_swept = old is not None and old.gone_s is not None and found and self.sweeps.is_decided(found[1])
        if alike and not is_swept and len(alike) > sum(draw.face == face for draw in self._shoe.draws):
            is_wanted = not self._shoe.draws or old is not None
            return alike[0] if is_wanted or now_s > alike[0].seen_s + settings.settle_s else None
        if old is None or old.gone_s is None or self._shoe.draws or is_swept:
            return None
        # Another face on the very spot: the card was switched, or is now misread.
        near_mm = SAME_SPOT * self.board.width_mm
        in_place = (track for track in lying if track.places[0].distance_mm(old.places[-1]) < near_mm)
        return next((track for track in in_place if now_s >= track.seen_s + settings.shoe_lag_s), None)

    def _rebind(self, card: Laid, track: Track) -> None:
        old, clerk, board = card.track, self._clerk, self.board
        card.track = track
        if old and old.gone_s is not None:
            track.places[:0] = old.places[:1] + old.places[1:][-2:]
            return
        found = board.find(card)
        if found is None:
            return
        card.laid_s = clerk.now_s
        index = found[1].cards.index(card)
        del found[1].cards[index]
        fits = board.fits(track.places[0], track.seen_s)
        found[1].cards.insert(index, card)
        is_there = any(fit.target == found[0] and fit.cost <= fits[0].cost + POOR_FIT / 2 for fit in fits)
        with suppress(Refused):
            target = found[0] if is_there or not fits else fits[0].target
            self.laying.move(found[0], target, card.number, card)
            clerk.close(card.place_doubt)


_TOO_SOON = Whereabouts((Target(-1),))


def _looks_dealt(strays: list[Track], before_s: float) -> bool:
    """Whether single cards were laid box after box, and then one for the dealer or a second for a box."""
    lying = [track for track in strays if track.is_certain and track.gone_s is None]
    zones = [track.places[0].zone for track in lying if track.seen_s <= before_s]
    boxes = [zone for zone in zones if isinstance(zone, int)]
    return zones.count("dealer") == 1 and len(boxes) > len(set(boxes)) and max(map(boxes.count, boxes)) == 2
