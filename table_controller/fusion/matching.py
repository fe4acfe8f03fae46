"""Pairs each card out of the shoe with a card on the felt. The shoe's order is the order of the deal.

Equal faces pair at once. Anything else first waits out the lag of both streams, since the missing half may
still be on its way.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from table_controller.fusion.board import Board
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.felt import Track
from table_controller.fusion.shoe import Draw

# How long a steady reading is awaited, for a card that the shoe could not name.
READING_S = 0.5


class Match(NamedTuple):
    """The next card of the round. Either half may be missing. `after` is the next card that was seen."""

    draw: Draw | None
    track: Track | None
    after: Track | None = None


class Matcher:
    """`places_ahead` counts how far play would have to move on to reach a card: 0 for the hand in turn."""

    def __init__(
        self, clerk: Clerk, board: Board, deck: DeckReadings, places_ahead: Callable[[Track], float]
    ) -> None:
        self._clerk, self._settings = clerk, clerk.settings
        self._board, self._deck, self._places_ahead = board, deck, places_ahead

    def next(self, draws: Sequence[Draw], strays: list[Track], now_s: float) -> Match | None:
        """None while it is too soon to say. `now_s` is infinite when there is no time to wait."""
        pairs = self._pair(draws, strays)
        loose = [track for track in strays if track not in pairs.values() and track.gone_s is None]
        if not draws:
            return self._not_drawn([track for track in loose if track.is_certain], now_s)
        head = draws[0]
        after = next((pairs[draw] for draw in draws if draw is not head and draw in pairs), None)
        if head in pairs:
            return self._paired(draws, pairs, loose, after, now_s)
        early_s = head.at_s - self._settings.shoe_lag_s
        earlier = [track for track in loose if track.seen_s < early_s and track.is_certain]
        if earlier and self._board.cards:
            return self._not_drawn(earlier, now_s)
        fitting = [track for track in loose if track.seen_s >= early_s]
        if fitting and not head.is_burn:
            track = self._first(fitting)
            return Match(head, track) if now_s >= self._ready_s(head, track) else None
        return self._not_seen(head, after, now_s)

    def next_by_camera(self, strays: list[Track], now_s: float) -> Match | None:
        """With no shoe, a card out of turn waits in case an earlier one is still under the dealer's arm."""
        lying = [track for track in strays if track.gone_s is None]
        certain = [track for track in lying if track.is_certain]
        unsure = [track for track in lying if not track.is_certain and self._board.cards]
        if not certain and not unsure:
            return None
        lag_s = self._settings.camera_lag_s
        oldest_s = min(track.seen_s for track in certain + unsure)
        track = self._first([track for track in certain + unsure if track.seen_s <= oldest_s + lag_s])
        is_next = track.is_certain and self._places_ahead(track) < 1 and not self._has_twin(track)
        return Match(None, track) if is_next or now_s >= oldest_s + lag_s else None

    def _pair(self, draws: Sequence[Draw], strays: list[Track]) -> dict[Draw, Track]:
        pairs: dict[Draw, Track] = {}
        for index, draw in enumerate(draws):
            alike = [
                track
                for track in strays
                if draw.face
                and (track.face == draw.face or self._deck.confuses(draw.face, track.face))
                and track.seen_s >= draw.at_s - self._settings.shoe_lag_s
                and track not in pairs.values()
            ]
            alike = [track for track in alike if track.gone_s is None] or alike
            if len(alike) > 1:
                alike.sort(key=self._places_ahead)
                # Of two equal cards, the first may be an earlier draw that was unread, or switched.
                is_behind_unpaired = len(pairs) < index
                is_spare = len(alike) > sum(other.face == draw.face for other in list(draws)[index:])
                del alike[: int(is_behind_unpaired and is_spare)]
            if alike:
                pairs[draw] = alike[0]
        return pairs

    def _first(self, tracks: list[Track]) -> Track:
        return tracks[0] if len(tracks) == 1 else min(tracks, key=self._places_ahead)

    def _paired(
        self,
        draws: Sequence[Draw],
        pairs: dict[Draw, Track],
        loose: list[Track],
        after: Track | None,
        now_s: float,
    ) -> Match | None:
        head, lag_s = draws[0], self._settings.camera_lag_s
        track = pairs[head]
        has_rival = any(
            draw.face in (head.face, None) and draw not in pairs and draw.at_s < track.seen_s
            for draw in draws
        )
        unexplained = [
            other
            for other in loose
            if other.is_certain
            and other.seen_s >= head.at_s - lag_s - self._settings.shoe_lag_s
            and self._places_ahead(other) < self._places_ahead(track)
        ]
        if unexplained:
            earlier = self._not_drawn(unexplained, now_s)
            # If this track may be a later draw's, then the earlier card is this draw, switched.
            return Match(head, earlier.track) if earlier and has_rival else earlier
        if has_rival and self._places_ahead(track) >= 1 and now_s < track.seen_s + lag_s:
            # It may be the later of two equal cards, or a misreading of one that the shoe could not name.
            return None
        if after and after.seen_s < track.seen_s and has_rival and self._places_ahead(track) >= 1:
            return Match(head, None, after)
        return Match(head, track)

    def _ready_s(self, draw: Draw, track: Track) -> float:
        """When a card of another face, or of any face, may be taken for this draw."""
        settings = self._settings
        is_next = self._places_ahead(track) < 1
        if draw.face is None and is_next and not self._has_twin(track):
            return track.seen_s + (0 if track.is_certain else READING_S)
        wait_s = settings.settle_s if is_next and not track.is_certain else settings.camera_lag_s
        return max(track.seen_s, draw.at_s + 1) + wait_s

    def _not_drawn(self, tracks: list[Track], now_s: float) -> Match | None:
        if not tracks:
            return None
        wait_s = max(self._settings.shoe_lag_s, self._settings.camera_lag_s)
        ripe = [track for track in tracks if now_s >= track.seen_s + wait_s]
        return Match(None, self._first(ripe)) if ripe else None

    def _not_seen(self, draw: Draw, after: Track | None, now_s: float) -> Match | None:
        settings = self._settings
        if draw.is_burn:
            # A forgotten burn shows as this card on the felt.
            is_over = after is not None or now_s >= draw.at_s + 2 * settings.camera_lag_s
        elif after:
            is_over = now_s >= after.seen_s + settings.camera_lag_s
        else:
            is_over = self._clerk.now_s >= draw.at_s + settings.unseen_s
        return Match(draw, None, after) if is_over else None

    def _has_twin(self, track: Track) -> bool:
        """Whether a dealt card of the same face lies close by: this may be that one, moved or seen twice."""
        return self._board.twin(track) is not None
