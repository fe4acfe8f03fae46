"""Shoe events, sightings and keys in; game events and questions out.

A round is followed by camera only if the camera has seen all of it. Otherwise each card belongs to the hand
in turn. Nothing here reads a clock: every call says what time it is.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from firmware_interface.events import ShoeEvent, is_draw
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.deck import UNSEEN, DeckReadings
from table_controller.fusion.felt import Felt
from table_controller.fusion.following import Follower
from table_controller.fusion.questions import Question
from table_controller.fusion.sensors import Sensors
from table_controller.fusion.settings import FusionSettings
from table_controller.fusion.shoe import Shoe
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import Event
from table_controller.game.record.referee import Referee
from table_controller.game.results import Change, Flag
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import (
    CameraHealth,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsChanged,
    FeltEmpty,
    Sighting,
)

Mode = Literal["both", "shoe_only", "camera_only", "neither"]


class Fusion:
    """`record` applies an event to `referee` and journals it. Only `keyed` and `answer` raise Refused."""

    def __init__(self, referee: Referee, record: Callable[[Event], Change], settings: FusionSettings) -> None:
        self._referee, self._settings, self._layout = referee, settings, settings.layout
        self._clerk = clerk = Clerk(referee, record, settings)
        self._shoe = Shoe(clerk)
        self._sensors = Sensors(self._shoe, Felt(settings), DeckReadings(settings.memory))
        self._is_camera_ok = False
        self._follower: Follower | None = None
        self._round = referee.round

    # Inputs

    def shoe(self, event: ShoeEvent, now_s: float) -> None:
        self._clerk.now_s = now_s
        if is_draw(event):
            self._shoe.is_ok, self._sensors.is_shoe_silent = True, False
        self._shoe.hear(event)
        self._advance()

    def shoe_health(self, ok: bool, now_s: float) -> None:
        self._clerk.now_s = now_s
        self._shoe.is_ok = ok
        self._advance()

    def sighting(self, sighting: Sighting, now_s: float) -> None:
        self._clerk.now_s = now_s
        sensors = self._sensors
        was_ok = self._is_camera_ok
        self._is_camera_ok = not isinstance(sighting, CameraHealth) or sighting.state == "ok"
        if not was_ok:
            sensors.felt.found_until_s = now_s + self._settings.settle_s
        if not self._is_camera_ok:
            self._lose_camera()
        elif isinstance(sighting, ChipsChanged):
            (sensors.chips.add if sighting.present else sensors.chips.discard)(sighting.box)
        elif isinstance(sighting, FeltEmpty):
            sensors.felt.emptied(now_s)
            self._see_empty_felt()
        elif isinstance(sighting, CardRested | CardRead | CardMoved | CardGone):
            sensors.felt.see(sighting, now_s)
        self._advance()

    def keyed(self, event: Event, now_s: float) -> Change:
        """Record what a console or a chip system sent, after the cards that came before it."""
        clerk = self._clerk
        clerk.now_s = now_s
        clerk.look_afresh()
        if isinstance(event, events.Confirm):
            self._refuse_early_confirmation(event)
        if isinstance(event, events.Mend):
            clerk.witnesses.before_mend(event)
        if isinstance(event, events.Reveal):
            clerk.witnesses.before_turning()
        early_burns = self._shoe.take_early_burns() if event == events.Shuffle() else []
        try:
            if self._follower is None:
                self._shoe.deal_by_turn(hurry=True)
                change = clerk.record(event)
            else:
                change = self._follower.key(event)
            self._keep_in_step(event)
            for draw in early_burns:
                self._shoe.burn(draw)
        finally:
            self._advance()
        return change

    def withdraw_waiting_key(self) -> bool:
        """Undo a key that still waits for the card ahead of it. False if there is none."""
        return bool(self._follower and self._follower.keys.waiting and self._follower.keys.waiting.pop())

    def key_refused(self, now_s: float, is_for_next_round: bool) -> None:
        """The game may have gone on as if the table had taken the key."""
        self._clerk.now_s = now_s
        witnesses = self._clerk.witnesses
        witnesses.trouble("refused_key") if is_for_next_round else witnesses.key_refused()

    def failed(self) -> None:
        self._clerk.witnesses.trouble("fault")

    def answer(self, question_id: str, choice: str, now_s: float) -> None:
        self._clerk.now_s = now_s
        was_about_burn = any(
            d.question.id == question_id and d.question.kind == "burn" for d in self._clerk.doubts
        )
        self._clerk.answer(question_id, choice)
        if was_about_burn and self._follower:
            self._follower.follow_record(is_by_hand=True)
        self._advance()

    def tick(self, now_s: float) -> None:
        self._clerk.now_s = now_s
        if not (self._follower and self._follower.is_idle and self._round == self._referee.round):
            self._advance()

    def resumed(self, now_s: float) -> None:
        """The referee has been restored after a restart. A round that lost a question is to be confirmed."""
        clerk, referee = self._clerk, self._referee
        clerk.now_s = now_s
        self._shoe.restarted()
        self._shoe.notice_gap(
            "restart", "The table restarted, so cards drawn meanwhile may have been missed."
        )
        for number in sorted({*referee.recent, *referee.held, referee.round}):
            result = clerk.result(number)
            if result is None or result.status == "void" or referee.kept(number).revision_leap:
                continue
            self._shoe.ask_faces(result)
            if "needs_confirmation" in result.marks and not result.gaps:
                clerk.witnesses.lacking("restart", number)
        self._advance()

    def set_layout(self, layout: Layout) -> None:
        """Use this layout from the next round on, or at once between rounds."""
        self._layout = layout
        if not self._referee.cards_dealt:
            self._follower = None

    # For the console

    @property
    def question(self) -> Question | None:
        return self._clerk.question

    @property
    def urgent(self) -> str:
        """The one of `warnings` that must stop the dealer's hands now, if any."""
        if self._settings.shadow or self._follower is None or self._shoe.draws:
            return ""
        return self._follower.sweeps.warning(self._clerk.now_s)

    @property
    def warnings(self) -> tuple[str, ...]:
        if self._settings.shadow:
            return ()
        follower, sensors = self._follower, self._sensors
        is_blind = self._layout is not None and follower is None and self._referee.cards_dealt > 0
        warnings = (
            self.urgent,
            "The camera is not following this round: key each decision." if is_blind else "",
            "The shoe reports no cards: the camera alone follows them." if sensors.is_shoe_silent else "",
            self._shoe.alarm,
            self._clerk.refusal,
        )
        return tuple(filter(None, warnings))

    @property
    def mode(self) -> Mode:
        if self._sensors.has_shoe:
            return "both" if self._follower else "shoe_only"
        return "camera_only" if self._follower else "neither"

    @property
    def chips(self) -> tuple[int, ...]:
        """The boxes with something in their circle. It may be a bet, a buy-in or winnings."""
        return tuple(sorted(self._sensors.chips))

    def deck_report(self) -> dict[str, Any]:
        """A `deck.DeckReport`, ready for JSON."""
        return asdict(self._sensors.deck.report())

    def memory(self) -> dict[str, Any]:
        return self._sensors.deck.memory()

    def track_of(self, flag: Flag) -> int | None:
        """The camera's number for the card that a flag is about."""
        board = self._follower.board if self._follower else None
        if board is None or board.round != flag.round or flag.card_number is None:
            return None
        tracks = {card.number: card.track for card in board.cards}
        track = tracks.get(flag.card_number, board.landing)
        return track.id if track else None

    # Keeping up

    def _advance(self) -> None:
        while True:
            self._follow_round()
            if self._follower:
                self._follower.advance()
            else:
                self._shoe.deal_by_turn()
            if self._round == self._referee.round:
                break
        self._sensors.felt.drop_departed(self._clerk.now_s - self._settings.unseen_s)

    def _follow_round(self) -> None:
        """Start afresh when a round has ended, and take the camera back between rounds."""
        referee, felt = self._referee, self._sensors.felt
        if self._round != referee.round:
            self._round = referee.round
            self._clerk.refusal = ""
            self._clerk.look_afresh()
            self._clerk.drop_idle_doubts()
            if self._follower:
                self._learn_deck(self._follower)
                self._follower = None
            felt.dismiss(before_s=self._clerk.now_s - self._settings.round_start_s)
        if referee.mode != "playing" and not referee.cards_dealt:
            felt.strays.clear()
        if self._follower is None and self._layout and self._is_camera_ok and not referee.cards_dealt:
            self._follower = Follower(self._clerk, self._layout, self._sensors)
            self._clerk.witnesses.camera_is_back()

    def _learn_deck(self, follower: Follower) -> None:
        for card in follower.board.cards:
            if card.draw and card.draw.face and card is not follower.board.hole:
                self._sensors.deck.learn(card.draw.face, card.track.face if card.track else UNSEEN)

    def _keep_in_step(self, event: Event) -> None:
        clerk = self._clerk
        if event == events.Shuffle():
            self._burn_strays()
        if isinstance(event, events.Shuffle):
            self._sensors.deck.shuffled()
        if isinstance(event, events.Shuffle | events.Refill):
            self._shoe.shuffled()
        if isinstance(event, events.Face | events.Ruling | events.Confirm | events.Mend):
            for doubt in list(clerk.doubts):
                if self._is_moot(doubt.question):
                    clerk.close(doubt)
            clerk.drop_idle_doubts()

    def _burn_strays(self) -> None:
        """Cards that went to no bet just before the shuffle key were its burns, if they are as many."""
        round_ = self._referee.kept(self._referee.round)
        strays = [entry.card_number for entry in round_.script if entry.card_number]
        if not round_.play.felt.boxes and not round_.rulings and len(strays) == self._referee.burns_due:
            for number in reversed(strays):
                self._clerk.write(events.Mend(events.Drop(number, "burn"), round_.number))

    def _is_moot(self, question: Question) -> bool:
        result = self._clerk.result(question.round)
        if question.kind == "burn":
            return result is None or "confirmed" in result.marks or "corrected" in result.marks
        if question.kind == "face" and question.card_number:
            return self._shoe.recorded_face(question.round, question.card_number) != UNREAD
        return False

    def _refuse_early_confirmation(self, confirm: events.Confirm) -> None:
        for doubt in self._clerk.doubts:
            question = doubt.question
            if doubt.holds_payouts and confirm.round in (None, question.round):
                raise Refused(f"Answer this first: {question.text}")

    # Without the camera

    def _lose_camera(self) -> None:
        clerk, referee, follower = self._clerk, self._referee, self._follower
        if follower:
            follower.advance(hurry=True)
            if not clerk.is_complete and (referee.cards_dealt or self._shoe.draws):
                self._bet_on_chips(follower)
            clerk.witnesses.trouble("camera_lost")
            for key, at_s in follower.keys.waiting:
                self._shoe.deal_by_turn(hurry=True, drawn_by_s=at_s)
                clerk.write(key)
        self._follower = None
        self._sensors.felt.forget()
        self._sensors.chips.clear()

    def _bet_on_chips(self, follower: Follower) -> None:
        """The opening deal can no longer confirm the boxes, so the chips must do."""
        if follower.board.is_first_pass and not self._clerk.has_amounts:
            for box in sorted(self._sensors.chips):
                if box > max(follower.board.boxes, default=0):
                    self._clerk.write(events.Bet(box, inferred=True))

    def _see_empty_felt(self) -> None:
        """A camera that is back in mid-round follows no cards, but it can still tell the sweep."""
        referee = self._referee
        is_in_the_air = self._clerk.now_s < self._shoe.last_drawn_s + self._settings.round_start_s
        is_swept = self._clerk.is_complete or not is_in_the_air
        if self._follower is None and self._layout and referee.cards_dealt and is_swept:
            self._clerk.write(events.Clear(inferred=True))
