"""Ties a new sighting to a card that is in the record already, so that it is not taken for another card."""

from contextlib import suppress
from itertools import combinations, product

from table_controller.fusion.board import GOOD_FIT, SAME_SPOT, Board, Laid
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.felt import Track
from table_controller.fusion.laying import Laying
from table_controller.fusion.sensors import Sensors
from table_controller.game.errors import Refused

# In card widths.
CROSSED = 0.5


class Recogniser:
    def __init__(self, clerk: Clerk, board: Board, sensors: Sensors, laying: Laying) -> None:
        self._clerk, self._board, self._sensors, self._laying = clerk, board, sensors, laying

    def recognise(self) -> None:
        felt = self._sensors.felt
        for card in [card for card in self._board.cards if card is not self._board.hole]:
            if felt.strays and (track := self._seen_again(card)):
                felt.claim(track)
                self._rebind(card, track)
            self._laying.check(card)
        for piles in self._board.boxes.values():
            for earlier, later in combinations(piles, 2):
                for one, other in product(earlier.cards, later.cards):
                    self._uncross(earlier.box, one, other)

    def _uncross(self, box: int, one: Laid, other: Laid) -> None:
        """The camera may take two equal cards that move together for each other, but hands never cross."""
        first, second = one.track, other.track
        if not first or not second or first.face != second.face or first.gone_s or second.gone_s:
            return
        across_mm = [self._board.local(box, track.places[-1])[0] for track in (first, second)]
        if across_mm[0] - across_mm[1] > CROSSED * self._board.width_mm:
            one.track, other.track = second, first
            first.places[:-1], second.places[:-1] = second.places[:-1], first.places[:-1]

    def _seen_again(self, card: Laid) -> Track | None:
        old, now_s, settings = card.track, self._clerk.now_s, self._clerk.settings
        if old and old.gone_s is None and (old.is_certain or old.face == card.face):
            return None
        draws = self._sensors.shoe.draws
        lying = [track for track in self._sensors.felt.strays if track.gone_s is None]
        face = card.face or (card.draw and card.draw.face)
        alike = [track for track in lying if track.face == face and not self._is_hole_turned(card, track)]
        if len(alike) > sum(draw.face == face for draw in draws):
            track = alike[0]
            # On another hand it is likelier a new card, whose draw the shoe has yet to report.
            if not self._is_on_another_hand(card, track):
                return track
            if now_s >= track.seen_s + settings.shoe_lag_s and not self._was_swept(card):
                return track
            return track if self._clerk.is_open(card.place_doubt) and not draws else None
        if old is None and face is None and not draws:
            # Neither sensor has named it, so only the place can tell.
            ripe = (track for track in lying if now_s >= track.seen_s + settings.shoe_lag_s)
            return next((track for track in ripe if self._is_on_its_hand(card, track)), None)
        if old is None or old.gone_s is None or self._was_swept(card):
            return None
        # Another face on the very spot: the card was switched, or is now misread.
        for track in lying:
            is_there = track.places[0].distance_mm(old.places[-1]) < SAME_SPOT * self._board.width_mm
            is_drawn = any(draw.at_s < track.seen_s or draw.face == track.face for draw in draws)
            if is_there and not is_drawn and now_s >= track.seen_s + settings.shoe_lag_s:
                return track
        return None

    def _is_hole_turned(self, card: Laid, track: Track) -> bool:
        """An equal card that has left a box is not what has just appeared beside the upcard."""
        board = self._board
        is_alike = bool(board.hole and board.hole.draw and board.hole.draw.face == track.face)
        return is_alike and track.places[0].zone == "dealer" and card not in board.dealer_cards

    def _was_swept(self, card: Laid) -> bool:
        found = self._board.find(card)
        return found is not None and card.is_gone_at(self._clerk.now_s) and self._board.is_decided(found[1])

    def _is_on_its_hand(self, card: Laid, track: Track) -> bool:
        fits, found = self._board.fits(track.places[0], track.seen_s), self._board.find(card)
        return bool(fits and found and fits[0].target == found[0])

    def _is_on_another_hand(self, card: Laid, track: Track) -> bool:
        fits, found = self._board.fits(track.places[0], track.seen_s), self._board.find(card)
        if not fits or found is None or fits[0].target == found[0]:
            return False
        return fits[0].cost < GOOD_FIT or self._was_swept(card)

    def _rebind(self, card: Laid, track: Track) -> None:
        old, clerk, board = card.track, self._clerk, self._board
        if old and old.gone_s is not None:
            track.places[:0] = [old.places[0], *old.places[1:][-2:]]
            card.track = track
            return
        # It was placed without being seen, or by a false sighting. Now its hand is known.
        found = board.find(card)
        card.track = None
        fits = board.fits(track.places[0], track.seen_s)
        card.track, card.laid_s = track, clerk.now_s
        if found is None:
            return
        guess = found[0]
        is_there = not fits or any(
            fit.target == guess and fit.cost <= fits[0].cost + SAME_SPOT for fit in fits
        )
        # If the round is past correcting, its question stays open.
        with suppress(Refused):
            self._laying.move(guess, guess if is_there else fits[0].target, card.number, card)
            clerk.close(card.place_doubt)
