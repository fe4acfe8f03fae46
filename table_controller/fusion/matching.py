"""Pairs each card out of the shoe with a card on the felt. The shoe's order is the order of the deal.

Equal faces pair at once. Anything else first waits out the lag of both streams, since the missing half may
still be on its way. `now_s` is infinite when there is no time to wait.
"""

from collections.abc import Sequence
from typing import NamedTuple

from table_controller.fusion.board import Board
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.felt import Track
from table_controller.fusion.placing import Placer
from table_controller.fusion.shoe import Draw

# From the shoe to the felt, at an ordinary pace.
FLIGHT_S = 1.0


class Match(NamedTuple):
    """The next card of the round. Either half may be missing. `after` is the next card that was seen."""

    draw: Draw | None
    track: Track | None
    after: Track | None = None
    is_down: bool = False  # the draw is the hole card
    is_turned: bool = False  # the track is the hole card's


class Matcher:
    def __init__(self, clerk: Clerk, board: Board, deck: DeckReadings, placer: Placer) -> None:
        self._clerk, self._settings = clerk, clerk.settings
        self._board, self._deck, self._placer = board, deck, placer

    def next(self, draws: Sequence[Draw], strays: list[Track], now_s: float) -> Match | None:
        """None while it is too soon to say."""
        pairs = self.pair(draws, strays)
        unpaired = [track for track in strays if track not in pairs.values() and self._is_credible(track)]
        loose = [track for track in unpaired if self._has_lain(track)]
        if not draws:
            return self._not_drawn(loose)
        head = draws[0]
        if head in pairs:
            return self._paired(draws, pairs, loose, now_s)
        early_s = head.at_s - max(self._settings.shoe_lag_s, head.unnoticed_s)
        earlier = [track for track in loose if track.seen_s < early_s]
        if earlier and self._board.cards:
            return self._not_drawn(earlier)
        fitting = [track for track in loose if track.seen_s >= early_s]
        # A card that busts its hand may be swept while its face is still in doubt.
        fitting = fitting or [
            track for track in unpaired if track.seen_s >= head.at_s and self._is_new_on_a_hand(track)
        ]
        after = _first_paired(draws, pairs)
        fitting = [track for track in fitting if not (after and self._is_before(after, track))]
        if fitting and not head.is_burn:
            track = self._first(fitting)
            is_alone = len(draws) == len(pairs) + 1
            return Match(head, track) if now_s >= self._ready_s(head, track, is_alone) else None
        return self._not_seen(head, after, now_s)

    def next_by_camera(self, strays: list[Track], now_s: float) -> Match | None:
        """With no shoe, a card out of turn waits in case an earlier one is still under the dealer's arm."""
        lying = [track for track in strays if self.is_waiting(track)]
        if not lying:
            return None
        ripe_s = lying[0].seen_s + self._settings.camera_lag_s
        track = self._first([track for track in lying if track.seen_s <= ripe_s])
        is_plain = track.is_certain and self._is_in_turn(track) and not self._board.twin(track)
        return Match(None, track) if is_plain or now_s >= ripe_s else None

    def is_waiting(self, track: Track) -> bool:
        """Whether this is a card that the record must account for."""
        return self._is_credible(track) and self._has_lain(track)

    def _has_lain(self, track: Track) -> bool:
        """One that is gone counts only if it lay on a hand for a while, as a card that busts it does."""
        if track.gone_s is None:
            return True
        is_lasting = track.is_certain and track.gone_s - track.seen_s >= self._settings.settle_s
        return is_lasting and bool(self._board.cards) and self._is_new_on_a_hand(track)

    def _is_credible(self, track: Track) -> bool:
        """Whether there is surely a card here, whatever its face."""
        return track.is_certain or self._placer.looks_dealt(track)

    def _is_new_on_a_hand(self, track: Track) -> bool:
        """It lies as a dealt card would, and is not one that the sweep has carried there."""
        is_carried = any(
            card.face == track.face and card.is_gone_at(track.seen_s + self._settings.settle_s)
            for card in self._board.cards
        )
        return not is_carried and self._placer.looks_dealt(track)

    def pair(self, draws: Sequence[Draw], strays: list[Track]) -> dict[Draw, Track]:
        pairs: dict[Draw, Track] = {}
        # A burn takes only a card that no other draw can.
        draws = sorted(draws, key=lambda draw: draw.is_burn)
        for index, draw in enumerate(draws):
            alike = [
                track
                for track in strays
                if draw.face
                and (track.face == draw.face or self._deck.confuses(draw.face, track.face))
                and track.seen_s >= draw.at_s - self._settings.shoe_lag_s
                and track not in pairs.values()
                and not (
                    track.seen_s < draw.at_s and any(self._is_before(track, each) for each in pairs.values())
                )
            ]
            alike = [track for track in alike if track.gone_s is None] or alike
            if len(alike) > 1:
                alike.sort(key=self._placer.order)
                # Of two equal cards, the first may be an earlier draw that was unread, or switched.
                is_spare = len(alike) > sum(other.face == draw.face for other in draws[index:])
                if (
                    is_spare
                    and len(pairs) < index
                    and not any(self._is_before(paired, alike[0]) for paired in pairs.values())
                ):
                    del alike[0]
            if alike:
                pairs[draw] = alike[0]
        return pairs

    def _is_before(self, one: Track, other: Track) -> bool:
        """Whether both the time and the place say that `one` was dealt first."""
        order = self._placer.order
        return one.seen_s < other.seen_s and order(one).hand < order(other).hand

    def _first(self, tracks: list[Track]) -> Track:
        return tracks[0] if len(tracks) == 1 else min(tracks, key=self._placer.order)

    def _paired(
        self, draws: Sequence[Draw], pairs: dict[Draw, Track], loose: list[Track], now_s: float
    ) -> Match | None:
        head, order, settings = draws[0], self._placer.order, self._settings
        track = pairs[head]
        if head.is_burn and now_s < track.seen_s + settings.shoe_lag_s:
            return None
        # The track may belong to a later draw: an equal card, or one that the shoe could not name.
        rivals = [
            draw
            for draw in draws
            if draw.face in (head.face, None) and draw not in pairs and draw.at_s < track.seen_s
        ]
        if not self._board.cards:
            loose = [other for other in loose if other.seen_s >= head.at_s - settings.round_start_s]
        if before := [other for other in loose if order(other) < order(track)]:
            earlier = self._not_drawn(before)
            return Match(head, earlier.track) if earlier and rivals else earlier
        # No round is paid while a card lies on it that is not accounted for.
        if any(
            other.seen_s < track.seen_s and now_s < other.seen_s + settings.both_lags_s for other in loose
        ):
            return None
        if not rivals:
            return Match(head, track)
        after = _first_paired(draws, pairs)
        rival = next((draw for draw in rivals if draw.face == head.face), None)
        if rival and rival.at_s - head.at_s > settings.settle_s:
            # Unless the camera is as late with the equal card, this is that one and the first went unseen.
            due_s = track.seen_s + (rival.at_s - head.at_s) + settings.settle_s
            if now_s < min(due_s, track.seen_s + settings.unseen_s):
                return None
            return Match(head, None, after if after and after.seen_s < track.seen_s else track)
        is_overtaken = after is not None and order(after) < order(track)
        if (is_overtaken or not self._is_in_turn(track)) and now_s < track.seen_s + settings.camera_lag_s:
            return None
        if is_overtaken:
            return Match(head, None, after)
        skips_a_card = self._clerk.stage == "deal" and self.is_turn_known and not order(track).is_next
        return Match(head, None, track) if rival and skips_a_card else Match(head, track)

    @property
    def is_turn_known(self) -> bool:
        """With no stakes keyed, nobody knows whose turn it is until the first pass is over."""
        return self._clerk.has_amounts or not self._board.is_first_pass

    def _is_in_turn(self, track: Track) -> bool:
        return self.is_turn_known and self._placer.order(track).is_next

    def _ready_s(self, draw: Draw, track: Track, is_alone: bool) -> float:
        """When a card of another face, or of any face, may be taken for this draw."""
        settings = self._settings
        is_expected = self._placer.order(track).is_next or (is_alone and track.seen_s >= draw.at_s)
        if draw.face is None and is_expected and track.is_certain and not self._board.twin(track):
            return track.seen_s
        wait_s = settings.settle_s if is_expected and not track.is_certain else settings.both_lags_s
        return max(track.seen_s, draw.at_s + FLIGHT_S) + wait_s

    def _not_drawn(self, tracks: list[Track]) -> Match | None:
        ripe = [track for track in tracks if self._clerk.now_s >= track.seen_s + self._settings.both_lags_s]
        return Match(None, self._first(ripe)) if ripe else None

    def _not_seen(self, draw: Draw, after: Track | None, now_s: float) -> Match | None:
        settings = self._settings
        if draw.is_burn:
            # A forgotten burn shows as this card on the felt.
            is_over = after is not None or now_s >= draw.at_s + FLIGHT_S + settings.camera_lag_s
        elif after:
            is_over = now_s >= after.seen_s + settings.camera_lag_s
        else:
            is_over = self._clerk.now_s >= draw.at_s + settings.unseen_s
        return Match(draw, None, after) if is_over else None


def _first_paired(draws: Sequence[Draw], pairs: dict[Draw, Track]) -> Track | None:
    """The track of the first draw, after the next, that has one."""
    return next((pairs[draw] for draw in list(draws)[1:] if draw in pairs), None)
