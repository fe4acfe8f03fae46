"""Follows one round by camera: the next card, then whatever left the felt, in the order they happened."""

import math

from table_controller.fusion.board import SAME_SPOT, Board, Laid
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.decisions import Decisions
from table_controller.fusion.felt import Place, Track
from table_controller.fusion.hole import HoleCard
from table_controller.fusion.keys import Key, Keys
from table_controller.fusion.laying import Laying
from table_controller.fusion.matching import FLIGHT_S, Match, Matcher
from table_controller.fusion.placing import Placer, Placing
from table_controller.fusion.recognising import Recogniser
from table_controller.fusion.sensors import Sensors
from table_controller.fusion.shoe import Draw
from table_controller.fusion.sweeps import Sweeps
from table_controller.fusion.unseen import in_first_pass, whereabouts
from table_controller.game import events
from table_controller.game.events import DEALER, Event
from table_controller.game.results import Change
from table_controller.vision.layout import Layout

# After this many cards running with no word from the shoe, it is the shoe that is at fault.
SILENT_SHOE_CARDS = 2
BEYOND_DOUBT = 0.97
IDLE_STEP_S = 0.35

_CORRECTIONS = (events.Ruling, events.Reassign, events.Insert, events.Undo, events.Face, events.Mend)
_BREAKS = (events.Clear, events.Shuffle, events.BurnNext, events.SetMode)


class Follower:
    def __init__(self, clerk: Clerk, layout: Layout, sensors: Sensors) -> None:
        self._clerk, self._settings, self._sensors = clerk, clerk.settings, sensors
        self._shoe, self._felt = sensors.shoe, sensors.felt
        self.board = board = Board(layout, sensors.habits, clerk.referee)
        self._placer = Placer(clerk, board, sensors.chips)
        self._matcher = Matcher(clerk, board, sensors.deck, self._placer)
        self._hole = HoleCard(clerk, board, self._matcher, self._placer, self._next_face_up)
        self._decisions = Decisions(clerk, board)
        self.sweeps = Sweeps(clerk, board)
        self._laying = Laying(clerk, board, sensors, self._placer, self._decisions)
        self._recogniser = Recogniser(clerk, board, sensors, self._laying)
        self.keys = Keys(clerk, board, sensors, self._decisions, self.sweeps, self._laying)
        self._undrawn = 0
        self._advanced_s = -math.inf

    @property
    def is_idle(self) -> bool:
        """Whether the passing of time can wait a moment. No sighted card is ever kept waiting by that."""
        now_s = self._clerk.now_s
        if self._felt.strays or self.keys.waiting:
            return False
        is_quiet = now_s > self._felt.disturbed_s + self._settings.sweep_s + 1 and not self._shoe.draws
        return is_quiet or now_s < self._advanced_s + IDLE_STEP_S

    @property
    def _is_in_play(self) -> bool:
        return self.board.round == self._clerk.referee.round

    @property
    def _is_being_swept(self) -> bool:
        return self._clerk.is_complete and self.sweeps.begun_s(self._clerk.now_s) is not None

    def advance(self, hurry: bool = False) -> None:
        """Conclude all that the evidence allows. With `hurry`, no card that has been seen is kept waiting."""
        clerk = self._clerk
        now_s = math.inf if hurry else clerk.now_s
        self._advanced_s = clerk.now_s
        self._recogniser.recognise()
        while self._is_in_play:
            self.keys.release()
            match = self._next(now_s)
            track = match.track if match else None
            at_s = track.seen_s if track else self._horizon_s()
            if self._is_over(track, at_s):
                self._end(at_s)
                return
            if track and not self.sweeps.review(at_s, is_playing_on=True) and not hurry:
                return
            if not track and not self._may_have_bust(at_s):
                self.sweeps.review(at_s, is_playing_on=False)
            if match is None:
                if not (self._shoe.draws or self.keys.waiting):
                    self._decisions.watch_pairs(at_s)
                return
            if not self._take(match, now_s):
                return

    def key(self, event: Event) -> Change:
        """Record a keyed event, after the cards that were dealt before it."""
        clerk = self._clerk
        if isinstance(event, Key):
            if not (self._shoe.draws or self._felt.strays):
                self._lay_unheard_hole()
            return self.keys.key(event)
        is_bet = isinstance(event, events.Bet | events.Side) and not (event.in_time or event.late)
        is_swept = self.board.dealer_is_swept(clerk.now_s) or (
            clerk.stage == "dealer" and self.sweeps.begun_s(clerk.now_s) is not None
        )
        if isinstance(event, _BREAKS) or (is_bet and (is_swept or clerk.stage == "dealer")):
            self.advance(hurry=True)
        if self._is_in_play and isinstance(event, _BREAKS):
            self._flush(is_swept=isinstance(event, events.Clear))
        elif self._is_in_play and is_bet and is_swept:
            self._end(clerk.now_s)
        change = clerk.record(event)
        if isinstance(event, _CORRECTIONS) and getattr(event, "round", None) in (None, self.board.round):
            self.follow_record(is_by_hand=isinstance(event, events.Ruling | events.Mend))
        return change

    def follow_record(self, is_by_hand: bool) -> None:
        self._decisions.forget_retracted()
        self._laying.follow_record()
        self.board.is_ruled_on |= is_by_hand

    # What comes next

    def _next(self, now_s: float) -> Match | None:
        draws = self._shoe.draws
        if not draws and not self.board.cards:
            self._felt.dismiss(before_s=self._felt.found_until_s)
        strays = self._strays()
        self._match_late_messages(strays)
        if draws and draws[0].is_called_burn:
            return Match(draws[0], None)
        if self._hole.is_next(draws, strays):
            return self._hole.dealing(draws, strays, now_s)
        if self.board.hole and self.board.dealer_cards and not self._is_being_swept:
            return self._hole.turning(draws, strays, now_s)
        return self._next_face_up(strays, now_s)

    def _next_face_up(self, strays: list[Track], now_s: float) -> Match | None:
        draws = self._shoe.draws
        if draws:
            return self._matcher.next(draws, strays, now_s)
        if not self.board.cards and self._sensors.has_shoe:
            # Cards lie about between rounds. Only a whole deal without the shoe says that it has failed.
            if not _is_opening_deal(strays, self._clerk.now_s - self._settings.shoe_lag_s):
                return None
            self._sensors.is_shoe_silent = True
        if self._sensors.has_shoe:
            return self._matcher.next(draws, strays, now_s)
        return self._matcher.next_by_camera(strays, now_s)

    def _match_late_messages(self, strays: list[Track]) -> None:
        """A card that was dealt on the camera's word alone is not dealt again when the shoe reports it."""
        draws, since_s = self._shoe.draws, self._clerk.now_s - self._settings.unseen_s
        for card in self.board.cards:
            is_waiting = card.draw is None and card.face is not None and card.laid_s > since_s
            if is_waiting and draws and draws[0].face == card.face and not draws[0].is_burn:
                is_overtaken = any(other.draw and other.number > card.number for other in self.board.cards)
                if not is_overtaken and all(track.face != card.face for track in strays):
                    card.draw, self._undrawn = draws.popleft(), 0

    def _may_have_bust(self, at_s: float) -> bool:
        """Whether a card that was drawn well before a hand was swept has yet to be accounted for."""
        draws, begun_s = self._shoe.draws, self.sweeps.begun_s(at_s)
        return bool(draws) and begun_s is not None and draws[0].at_s < begun_s - self._settings.camera_lag_s

    def _strays(self) -> list[Track]:
        """Those that lie where a card could be dealt."""
        return [track for track in self._felt.strays if self._landings(track)]

    def _landings(self, track: Track) -> list[Place]:
        fits = self.board.fits
        return [place for place in track.places if place.zone is not None or fits(place, place.since_s)]

    def _horizon_s(self) -> float:
        """The felt is judged only up to the first card that is not in the record yet."""
        faces = {draw.face for draw in self._shoe.draws}
        waiting = (
            track.seen_s for track in self._strays() if track.face in faces or self._matcher.is_waiting(track)
        )
        return min(waiting, default=self._clerk.now_s)

    def _is_over(self, track: Track | None, at_s: float) -> bool:
        """The next round's first card may be seen before the bare felt is, or the dealer's cards' going."""
        sweeps = self.sweeps
        is_on_a_box = track is not None and track.gone_s is None and track.places[0].zone != "dealer"
        if not (is_on_a_box and self._clerk.is_complete):
            return sweeps.is_over(at_s)
        return sweeps.is_over(self._clerk.now_s) or sweeps.are_boxes_bare(at_s - self._settings.round_start_s)

    # A card that the camera has seen

    def _take(self, match: Match, now_s: float) -> bool:
        """False if the card must wait."""
        draw, track, after = match.draw, match.track, match.after
        if match.is_down:
            self._laying.lay_down(self._shoe.draws.popleft())
            return True
        if match.is_turned and track:
            self._felt.claim(track)
            self._laying.turn(track)
            return True
        if track is None:
            return draw is not None and self._take_unseen(draw, after, now_s)
        if draw is None and self._explain(track):
            self._felt.claim(track)
            return True
        landing = self._landing(draw, track, now_s)
        if landing is None:
            return False
        if not self._placer.opens_box(landing[1].target) and self._lay_unheard_hole():
            return True
        if not self.board.cards:
            self._felt.dismiss(before_s=track.seen_s - self._settings.round_start_s)
        self._felt.claim(track)
        if draw:
            self._shoe.draws.popleft()
            self._undrawn = 0
        card = self._laying.lay(draw, track, *landing)
        if card and not draw:
            self._account_for(card)
        return True

    def _lay_unheard_hole(self) -> bool:
        """Play has gone past the hole card's place, and the shoe may have missed it."""
        is_unheard = not self._sensors.has_shoe or self._is_in_gap()
        if not (is_unheard and self.board.cards and self._clerk.referee.next_step().is_hole):
            return False
        return self._laying.lay_down(None)

    def _landing(self, draw: Draw | None, track: Track, now_s: float) -> tuple[Place, Placing, float] | None:
        """Where and when the card came to rest. One that breaks a rule there gets a moment to slide on."""
        first, *later = self._landings(track)
        settled_s = first.since_s + self._settings.settle_s
        at_s = min(self._clerk.now_s, settled_s, *(math.nextafter(place.since_s, 0) for place in later))
        if fits := self.board.fits(first, at_s):
            self.keys.release_for(fits[0].target, first, draw.at_s if draw else track.seen_s)
        self._decisions.split_under(first, at_s)
        placing = self._placer.place(first, at_s)
        if placing is None:
            self._felt.claim(track)  # The hand beside it has moved away since.
            return None
        if now_s < settled_s and self._placer.looks_early(placing, first):
            return None
        # Payouts must not go out, or stay out, while the table waits to see.
        is_urgent = (
            self._clerk.is_complete
            and bool(self.board.cards)
            and (placing.target == DEALER or first.since_s <= self.board.cards[-1].laid_s)
        )
        if placing.is_legal or is_urgent:
            return first, placing, at_s
        for place in later:
            moved = self._placer.place(place, place.since_s)
            if place.since_s <= settled_s and moved and moved.is_legal:
                return place, moved, place.since_s
        return (first, placing, at_s) if now_s >= settled_s else None

    def _explain(self, track: Track) -> bool:
        """Whether a card with no draw is anything but a new card, or at most a matter for a question."""
        clerk, board = self._clerk, self.board
        if self._is_being_swept:
            return True  # It was gathered in the sweep.
        if board.is_ruled_on and clerk.referee.cards_dealt > len(board.cards):
            return True  # It has been entered by hand.
        twin, repeated = board.twin(track), self._shoe.repeated
        if repeated and repeated.face == track.face:
            return False
        if board.is_echo(track):
            return True
        is_real = track.is_certain and twin is None and not self._may_be_artwork(track)
        if is_real or not self._sensors.has_shoe or (self._is_in_gap() and track.is_certain):
            return False
        self._laying.ask_about_extra(track)
        return True

    def _may_be_artwork(self, track: Track) -> bool:
        """A reader can take part of a court card's picture for an index, as soon as that card is down."""
        return track.confidence < BEYOND_DOUBT and any(
            abs(card.track.seen_s - track.seen_s) < self._settings.settle_s
            and card.track.places[0].distance_mm(track.places[0]) < self.board.layout.cards.height_mm
            for card in self.board.cards
            if card.track and card.track.face[0] in "JQK"
        )

    def _is_in_gap(self) -> bool:
        """Whether the shoe may have missed a card since the last one that it reported."""
        drawn_s = max((card.draw.at_s for card in self.board.cards if card.draw), default=-math.inf)
        gap_s = self._shoe.gap_at_s
        return gap_s is not None and gap_s >= max(drawn_s, self._clerk.now_s - self._settings.unseen_s)

    def _account_for(self, card: Laid) -> None:
        """The shoe has not reported this card."""
        shoe, sensors = self._shoe, self._sensors
        if shoe.repeated and shoe.repeated.face == card.face:
            shoe.repeated = None
            return
        if sensors.has_shoe and not self._is_in_gap():
            self._undrawn += 1
            if self._undrawn < SILENT_SHOE_CARDS:
                self._laying.not_from_shoe(card)
                return
            sensors.is_shoe_silent = True
        self._laying.mark_single_source()

    # A card that the camera has not seen

    def _take_unseen(self, draw: Draw, after: Track | None, now_s: float) -> bool:
        clerk, board = self._clerk, self.board
        if draw.is_burn:
            self._shoe.burn(self._shoe.draws.popleft())
            return True
        place = self._landings(after)[0] if after else None
        if place and clerk.stage == "decision" and not self.keys.waiting:
            self._decisions.split_under(place, min(place.since_s, draw.at_s + FLIGHT_S))
        placing = self._placer.place(place, place.since_s) if place else None
        is_swept = after is None and self.sweeps.begun_s(clerk.now_s) is not None
        decided = self.keys.next_hand(before_s=place.since_s if place else math.inf)
        where = whereabouts(clerk, board, draw.face, decided or (placing and placing.target), is_swept)
        if decided:
            where = where.doubting(decided, is_ruled_out=clerk.stage == "decision")
        elif place and placing:
            pile, target = board.pile(placing.target), placing.target
            is_ruled_out = board.is_double_card(target, place) or bool(pile and pile.is_pair and target.box)
            if target == DEALER and DEALER in where.hands and self._placer.looks_early(placing, place):
                where = where._replace(hands=(DEALER,))
            elif is_ruled_out or placing.cost < SAME_SPOT:
                where = where.doubting(target, is_ruled_out)
        if after and placing and board.is_first_pass and not clerk.has_amounts:
            is_last_chance = now_s >= draw.at_s + self._settings.unseen_s
            found = in_first_pass(clerk, board, self._sensors, after, placing.target, is_last_chance)
            if found is None:
                return False
            where = found
        self._shoe.draws.popleft()
        if board.cards or where.hands or not self._shoe.ask_about_burn(draw):
            self._laying.lay_unseen(draw, where)
        return True

    def _flush(self, drawn_by_s: float = math.inf, is_swept: bool = False) -> None:
        """Account for every card drawn so far, since something that came after them must be recorded."""
        draws = self._shoe.draws
        while draws and draws[0].at_s <= drawn_by_s:
            draw = draws.popleft()
            if draw.is_burn:
                self._shoe.burn(draw)
            else:
                self._laying.lay_unseen(draw, whereabouts(self._clerk, self.board, draw.face, None, is_swept))
        self.keys.release(everything=True)

    def _end(self, at_s: float) -> None:
        if not self._clerk.is_complete:
            self._flush(self.sweeps.begun_s(at_s) or at_s, is_swept=True)
        self.keys.release(everything=True)
        self.sweeps.finish(at_s)
        self._clerk.write(events.Clear(inferred=True))


def _is_opening_deal(strays: list[Track], before_s: float) -> bool:
    """Whether the dealer has one card, some box has two, and none has more."""
    lying = [track for track in strays if track.is_certain and track.gone_s is None]
    zones = [track.places[0].zone for track in lying if track.seen_s <= before_s]
    boxes = [zone for zone in zones if isinstance(zone, int)]
    return zones.count("dealer") == 1 and max(map(boxes.count, boxes), default=0) == 2
