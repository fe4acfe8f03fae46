"""The hole card under a camera: which draw went face down, and which sighting is that card turned.

Its face is held only against cards that lie face up with no draw of their own. So while it is down, what is
recorded, and when, is the same whatever it is.
"""

from collections.abc import Callable, Sequence

from table_controller.fusion.board import Board
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.felt import Track
from table_controller.fusion.matching import FLIGHT_S, Match, Matcher
from table_controller.fusion.placing import Placer
from table_controller.fusion.shoe import Draw
from table_controller.game.events import DEALER, Target


class HoleCard:
    def __init__(
        self,
        clerk: Clerk,
        board: Board,
        matcher: Matcher,
        placer: Placer,
        next_face_up: Callable[[list[Track], float], Match | None],
    ) -> None:
        self._clerk, self._settings, self._board = clerk, clerk.settings, board
        self._matcher, self._placer, self._next_face_up = matcher, placer, next_face_up

    def is_next(self, draws: Sequence[Draw], strays: list[Track]) -> bool:
        """Whether the next draw is due face down. In the first pass, a further box may yet come before it."""
        if not draws or draws[0].is_burn or not self._clerk.referee.next_step().is_hole:
            return False
        return not any(self._placer.opens_box(target) for target in map(self._target, strays) if target)

    def dealing(self, draws: Sequence[Draw], strays: list[Track], now_s: float) -> Match | None:
        """The draw due face down, with its sighting if it landed face up. None: too soon to say."""
        head, *later = draws
        settings, pairs = self._settings, self._matcher.pair(later, strays)
        for track in strays:
            is_spare = track not in pairs.values() and track.seen_s >= head.at_s - settings.shoe_lag_s
            if is_spare and track.face == head.face:
                # An equal card may have been dealt after it, which the shoe has yet to report.
                return Match(head, track) if now_s >= track.seen_s + settings.shoe_lag_s else None
        next_seen_s = min((track.seen_s for track in pairs.values()), default=None)
        if self._matcher.is_turn_known:
            is_down = next_seen_s is not None or now_s >= head.at_s + FLIGHT_S + settings.settle_s
        elif next_seen_s is not None:
            is_down = now_s >= next_seen_s + settings.camera_lag_s
        else:
            is_down = now_s >= head.at_s + settings.unseen_s
        return Match(head, None, is_down=True) if is_down else None

    def turning(self, draws: Sequence[Draw], strays: list[Track], now_s: float) -> Match | None:
        """The next card while the hole card is down, which may be that card turned."""
        turned = self._turned(draws, strays, now_s)
        others = [track for track in strays if track is not turned]
        match = self._next_face_up(others, now_s)
        is_for_dealer = bool(match and match.track and self._target(match.track) == DEALER)
        if turned is None:
            # The dealer draws only after turning it, so the camera is given time to say so.
            is_late = match and match.track and now_s < match.track.seen_s + self._settings.camera_lag_s
            return None if is_for_dealer and is_late else match
        on_boxes = [t for t in others if self._target(t) != DEALER and self._matcher.is_waiting(t)]
        if any(track.seen_s <= turned.seen_s for track in on_boxes):
            return match
        may_be_for_a_box = not is_for_dealer and self._clerk.stage not in ("dealer", "complete")
        if draws and draws[0].at_s <= turned.seen_s and may_be_for_a_box:
            return match
        return Match(None, turned, is_turned=True)

    def _turned(self, draws: Sequence[Draw], strays: list[Track], now_s: float) -> Track | None:
        """A card beside the upcard that no draw accounts for. Any but the shoe's face is waited out."""
        board, hole = self._board, self._board.hole
        face = hole.draw.face if hole and hole.draw else None
        lying = [track for track in strays if track.gone_s is None and self._target(track) == DEALER]
        lying.sort(key=self._placer.order)
        alike = [track for track in lying if track.face == face]
        if len(alike) > sum(draw.face == face for draw in draws) and not board.twin(alike[0]):
            return alike[0]
        paired = self._matcher.pair(draws, strays).values()
        for track in lying:
            is_ripe = now_s >= track.seen_s + self._settings.both_lags_s
            if (
                is_ripe
                and track not in paired
                and self._matcher.is_waiting(track)
                and not board.is_echo(track)
            ):
                return track
        return None

    def _target(self, track: Track) -> Target | None:
        fits = self._board.fits(track.places[0], track.seen_s)
        return fits[0].target if fits else None
