"""Two witnesses before money: a round that shoe and camera did not both follow whole waits for the dealer."""

from collections.abc import Callable

from table_controller.fusion.settings import FusionSettings
from table_controller.game import events
from table_controller.game.events import Event, Gap, Mark, Mend
from table_controller.game.record.referee import Referee


class Witnesses:
    """Each gap is marked before the card that could settle the round, so no payout shows for a moment."""

    def __init__(self, referee: Referee, write: Callable[[Event], bool], settings: FusionSettings) -> None:
        self._referee, self._write, self._settings = referee, write, settings
        # Trouble between two rounds may have cost the second its first card or a stake.
        self._for_next_round: dict[Gap, None] = {}
        self._repeat_in_round = 0

    def lacking(self, gap: Gap, round_number: int | None = None) -> None:
        """Mark a round, by default the one in play, unless the dealer has already vouched for it."""
        round_ = self._referee.kept(round_number or self._referee.round)
        play = round_.play
        is_vouched_for = play.gaps and not round_.awaits_confirmation
        if not (self._settings.shadow or is_vouched_for or gap in play.gaps or play.felt.void):
            self._write(Mark("needs_confirmation", round_.number, gap))

    def trouble(self, gap: Gap) -> None:
        """From this moment on, the record may not be what happened."""
        referee = self._referee
        is_under_way = referee.cards_dealt > 0 and not referee.is_play_complete
        if not is_under_way:
            self._for_next_round[gap] = None
        if is_under_way or referee.round in referee.unconfirmed:
            self.lacking(gap)

    def repeat(self, is_hole: bool) -> None:
        """Two equal faces came together. If one is the hole card, saying so now would give it away."""
        if is_hole:
            self._repeat_in_round = self._referee.round
        else:
            self.trouble("repeat")

    def before_turning(self) -> None:
        round_ = self._referee.kept(self._referee.round)
        if self._repeat_in_round == round_.number and not round_.play.felt.opening:
            self.lacking("repeat")

    def key_refused(self) -> None:
        """Unlike other trouble, it casts doubt on a round that looks complete: the key was meant for it."""
        if self._referee.cards_dealt:
            self.lacking("refused_key")
        else:
            self.trouble("refused_key")

    def camera_is_back(self) -> None:
        """It is in time to follow the whole of the next round."""
        self._for_next_round.pop("camera_lost", None)

    def before_card(self, is_heard: bool, is_watched: bool) -> None:
        if self._referee.is_play_complete:
            return
        gaps, self._for_next_round = [*self._for_next_round], {}
        settings = self._settings
        if not is_watched and settings.confirm_every_round:
            gaps.append("no_camera")
        if not is_heard and (settings.has_shoe or settings.confirm_every_round):
            gaps.append("unheard_card" if settings.has_shoe else "no_shoe")
        for gap in gaps:
            self.lacking(gap)

    def before_mend(self, mend: Mend) -> None:
        """Mending may take several steps, and those in between must pay nothing."""
        round_ = self._referee.kept(mend.round or self._referee.round)
        if isinstance(mend.correction, events.Undo):
            keys = round_.mends.undoable(round_.script)
            moves_cards = bool(keys) and any(
                e.card_number and e.number >= keys[-1].number for e in round_.script
            )
        else:
            moves_cards = not isinstance(mend.correction, events.Staking | events.Face | events.Reopen)
        if moves_cards and not round_.play.gaps:
            self.lacking("corrected", round_.number)
