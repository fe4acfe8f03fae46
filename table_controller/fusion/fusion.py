"""Shoe events, sightings and keys in; game events and questions out.

A round is followed by camera only if the camera has seen all of it. Otherwise each card belongs to the hand
in turn. Nothing here reads a clock: every call says what time it is.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal

from firmware_interface.events import ShoeEvent, is_draw
from table_controller.fusion import fit, questions
from table_controller.fusion.case import Case
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.evidence import Camera, Draw, Stack
from table_controller.fusion.following import Follower
from table_controller.fusion.model.habits import Habits
from table_controller.fusion.moves.dealing import is_first_pass
from table_controller.fusion.questions import Question
from table_controller.fusion.settings import FusionSettings
from table_controller.fusion.shoe import Shoe
from table_controller.fusion.stakes.desk import Desk
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import Event
from table_controller.game.record.referee import Referee
from table_controller.game.results import Change, Flag
from table_controller.vision.layout import Layout, default_layout
from table_controller.vision.refining import refined
from table_controller.vision.sightings import OVERHEAD, CameraHealth, CardRead, FeltEmpty, Sighting, camera_of

_IN_THE_AIR_S = 4.0
_REFINING_ROUNDS = 5

Mode = Literal["both", "shoe_only", "camera_only", "neither"]


class Fusion:
    """`record` applies an event to `referee` and journals it. Only `keyed` and `answer` raise Refused."""

    def __init__(self, referee: Referee, record: Callable[[Event], Change], settings: FusionSettings) -> None:
        self._referee, self._settings, self._layout = referee, settings, settings.layout
        self._clerk = clerk = Clerk(referee, record, settings)
        self._shoe = Shoe(clerk)
        self._camera = Camera()
        habits = Habits.model_validate(settings.memory.get("habits", settings.habits))
        layout = settings.layout or default_layout()
        self._case = Case(settings, self._shoe, self._camera, DeckReadings(settings.memory), habits, layout)
        self._is_camera_ok = self._is_layout_stale = False
        self._follower: Follower | None = None
        self.stakes = Desk(clerk, self._count_stake)
        self._round, self._dealer = referee.round, referee.dealer

    # Inputs

    def shoe(self, event: ShoeEvent, now_s: float) -> None:
        self._clerk.now_s = now_s
        if is_draw(event):
            self._shoe.is_ok, self._case.is_shoe_silent = True, False
        draw = self._shoe.hear(event)
        if self._follower:
            self._follower.heard(draw)
        self.tick(now_s)

    def shoe_health(self, ok: bool, now_s: float) -> None:
        self._clerk.now_s = now_s
        self._shoe.is_ok = ok
        if self._follower:
            self._follower.heard(None)
        self._advance()

    def sighting(self, sighting: Sighting, now_s: float) -> None:
        self._clerk.now_s = now_s
        is_equal = self.stakes.see(sighting)
        if camera_of(sighting) != OVERHEAD:
            if self._follower and is_equal is not None:
                self._follower.see([Stack(now_s, getattr(sighting, "box", 0), is_equal)])
            self.tick(now_s)
            return
        self._is_camera_ok = not isinstance(sighting, CameraHealth) or sighting.state == "ok"
        if not self._is_camera_ok:
            self._lose_camera()
        self._follow_round()
        if isinstance(sighting, CardRead):
            if self._follower and sighting.track in self._camera.tracks:
                self._follower.reread(sighting)
        else:
            seen = self._camera.see(sighting, self._case.layout, now_s)
            if self._follower:
                self._follower.see(seen)
            elif isinstance(sighting, FeltEmpty):
                self._see_empty_felt()
        self.tick(now_s)

    def keyed(self, event: Event, now_s: float) -> None:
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
        early_burns = self._take_early_burns() if event == events.Shuffle() else []
        try:
            if self._follower is None:
                self._shoe.deal_by_turn(hurry=True)
                clerk.record(event)
            else:
                self._follower.key(event)
            self._keep_in_step(event)
            for draw in early_burns:
                self._shoe.burn(draw)
            if self._follower and isinstance(event, events.Shuffle):
                self._follower.follow_record()
        finally:
            self._advance()
        self._watch_chips()

    def _count_stake(self, stake: Event) -> None:
        """A stake that the cameras have read takes its turn among the cards, as a key does."""
        if self._follower is None:
            self._clerk.write(stake)
            return
        try:
            self._follower.key(stake)
        except Refused as refusal:
            self._clerk.warn_of(refusal)
        self._advance()

    def _take_early_burns(self) -> list[Draw]:
        if self._follower and not self._referee.cards_dealt:
            self._follower.follow_record()
        return self._shoe.take_early_burns()

    def withdraw_waiting_key(self) -> bool:
        """Undo a key that still waits for the card ahead of it. False if there is none."""
        is_withdrawn = bool(self._follower and self._follower.withdraw_waiting_key())
        self._advance()
        return is_withdrawn

    def key_refused(self, now_s: float, is_for_next_round: bool) -> None:
        """The game may have gone on as if the table had taken the key."""
        self._clerk.now_s = now_s
        witnesses = self._clerk.witnesses
        witnesses.trouble("refused_key") if is_for_next_round else witnesses.key_refused()

    def failed(self) -> None:
        self._clerk.witnesses.trouble("fault")

    def answer(self, question_id: str, choice: str, now_s: float) -> None:
        clerk, follower = self._clerk, self._follower
        clerk.now_s = now_s
        doubt = clerk.answered(question_id, choice)
        if not (follower and follower.answer(doubt, choice)):
            outcome, number = doubt.outcomes.get(choice), doubt.question.round
            is_mend = outcome is not None and any(isinstance(e, events.Mend) for e in outcome.events)
            is_followed = follower is not None and follower.round == number
            if is_mend and follower and is_followed:
                follower.vouch()
            clerk.settle(doubt, choice)
            if is_mend:
                clerk.round_changed(number)
            if follower and is_followed and (is_mend or doubt.rewrites_play):
                follower.follow_record()
        self._advance()
        self._watch_chips()

    def tick(self, now_s: float) -> None:
        self._clerk.now_s = now_s
        if not self._follower or self._follower.is_due(now_s) or self._round != self._referee.round:
            self._advance()
        self._watch_chips()

    def resumed(self, now_s: float) -> None:
        """The referee has been restored after a restart. A round that was under way is to be confirmed."""
        clerk, referee = self._clerk, self._referee
        clerk.now_s = now_s
        kept = (*referee.recent, *referee.held, *referee.unconfirmed, referee.round)
        doubts = map(questions.restored, self._settings.memory.get("questions", ()))
        clerk.doubts = [doubt for doubt in doubts if doubt.question.round in kept]
        if not referee.is_play_complete:
            clerk.round_changed(referee.round)
        self.stakes.resumed()
        self._shoe.restarted()
        self._shoe.notice_gap(
            "restart", "The table restarted, so cards drawn meanwhile may have been missed."
        )
        for number in sorted({*referee.recent, *referee.held, referee.round}):
            result = clerk.result(number)
            if result is None or result.status == "void" or referee.kept(number).revision_leap:
                continue
            self._shoe.ask_faces(result)
            is_weighing = "weighing" in referee.kept(number).play.marks
            if not clerk.holding(number) and (
                is_weighing or ("needs_confirmation" in result.marks and not result.gaps)
            ):
                clerk.witnesses.lacking("restart", number)
            if is_weighing:
                clerk.write(events.Mark("weighed", number))
        self._advance()

    def set_layout(self, layout: Layout) -> None:
        """Use this layout from the next round on, or at once between rounds."""
        self._layout, self._is_layout_stale = layout, True
        self._case.landings.clear()
        self.stakes.set_layout(layout)
        self._follow_round()

    # For the console

    @property
    def questions(self) -> list[Question]:
        """Those that hold nothing up come last."""
        return sorted(self._clerk.questions, key=lambda question: question.kind == "stake")

    @property
    def question(self) -> Question | None:
        return next(iter(self.questions), None) if self._clerk.doubts else None

    @property
    def question_changes(self) -> int:
        """It rises whenever `memory` must be saved again for a restart to know of a question or a doubt."""
        return self._clerk.changes + self.stakes.known.trust.changes

    @property
    def urgent(self) -> str:
        """The one of `warnings` that must stop the dealer's hands now, if any."""
        return self._follower.warning if self._follower and not self._settings.shadow else ""

    @property
    def warnings(self) -> tuple[str, ...]:
        if self._settings.shadow:
            return ()
        is_blind = self._layout is not None and self._follower is None and self._referee.cards_dealt > 0
        warnings = (
            self.urgent,
            "The camera is not following this round: key each decision." if is_blind else "",
            "The shoe reports no cards: the camera alone follows them." if self._is_shoe_silent else "",
            self._shoe.alarm,
            self._clerk.refusal,
        )
        return tuple(filter(None, warnings))

    @property
    def _is_shoe_silent(self) -> bool:
        return self._case.is_shoe_silent or bool(self._follower and self._follower.is_shoe_silent)

    @property
    def mode(self) -> Mode:
        if self._shoe.is_ok and not self._is_shoe_silent:
            return "both" if self._follower else "shoe_only"
        return "camera_only" if self._follower else "neither"

    @property
    def chips(self) -> tuple[int, ...]:
        """The boxes with something in their circle. It may be a bet, a buy-in or winnings."""
        return tuple(sorted(self._camera.chips))

    @property
    def habits(self) -> Habits:
        return self._case.habits

    @property
    def layout(self) -> Layout:
        """As refined from play."""
        return self._case.layout

    def deck_report(self) -> dict[str, Any]:
        """A `deck.DeckReport`, ready for JSON."""
        return asdict(self._case.deck.report())

    def memory(self) -> dict[str, Any]:
        """Its `questions` may name cards that are not face up."""
        doubts = [questions.saved(doubt) for doubt in self._clerk.doubts]
        learnt = {"habits": self.habits.model_dump(), "chips": self.stakes.known.memory()}
        return self._case.deck.memory() | learnt | {"questions": doubts}

    def track_of(self, flag: Flag) -> int | None:
        """The camera's number for the card that a flag is about."""
        if self._follower is None or self._follower.round != flag.round or flag.card_number is None:
            return None
        track = self._follower.track_of(flag.card_number)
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

    def _watch_chips(self) -> None:
        self.stakes.advance(is_felt_bare=self._is_camera_ok and not self._camera.tracks)

    def _follow_round(self) -> None:
        """Tidy up when a round has ended, and take the camera back between rounds."""
        referee = self._referee
        if self._round != referee.round:
            is_going_back, self._round = referee.round < self._round, referee.round
            self._clerk.refusal = ""
            self._is_layout_stale |= referee.round % _REFINING_ROUNDS == 0
            self._clerk.look_afresh()
            self._clerk.drop_idle_doubts()
            if is_going_back and self._follower:
                # The round is to be finished from the shoe, and its cards have been swept.
                self._follower, self._case.keys = None, []
            elif self._follower and self._follower.round != referee.round:
                self._follower.follow_record()
        if self._layout and not referee.cards_dealt:
            if self._is_layout_stale:
                self._case.layout, self._is_layout_stale = refined(self._layout, self._case.landings), False
            if self._follower is None and self._is_camera_ok:
                self._follower = Follower(self._clerk, self._case)
                self._clerk.witnesses.camera_is_back()

    def _keep_in_step(self, event: Event) -> None:
        clerk = self._clerk
        if event == events.Shuffle():
            self._burn_strays()
        if isinstance(event, events.Shuffle):
            self._case.deck.shuffled()
        if isinstance(event, events.Shuffle | events.Refill):
            self._shoe.shuffled()
        if isinstance(event, events.DealerChange) and event.dealer != self._dealer:
            self._dealer, self._case.habits = event.dealer, fit.for_another_dealer(self.habits)
        if isinstance(event, events.Ruling):
            self.stakes.ruled(event)
        if isinstance(event, events.Ruling | events.Mend):
            clerk.round_changed(event.round or self._referee.result().round)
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
            keys = follower.leave()
            if not clerk.is_complete and (referee.cards_dealt or self._shoe.draws):
                self._bet_on_chips()
            clerk.witnesses.trouble("camera_lost")
            waiting = len(self._shoe.draws)
            for key in keys:
                self._shoe.deal_by_turn(hurry=True, leaving=waiting - key.draws)
                clerk.write(key.event)
        self._follower = None
        self._camera.forget()

    def _bet_on_chips(self) -> None:
        """The opening deal can no longer confirm the boxes, so the chips must do."""
        felt = self._referee.kept(self._referee.round).play.felt
        if is_first_pass(felt) and not self._clerk.has_amounts:
            last = max((hand.box for hand in felt.hands if hand.cards), default=0)
            for box in sorted(self._camera.chips):
                if box > last:
                    self._clerk.write(events.Bet(box, inferred=True))

    def _see_empty_felt(self) -> None:
        """A camera that is back in mid-round follows no cards, but it can still tell the sweep."""
        referee = self._referee
        is_in_the_air = self._clerk.now_s < self._shoe.last_drawn_s + _IN_THE_AIR_S
        is_swept = self._clerk.is_complete or not is_in_the_air
        if self._layout and referee.cards_dealt and is_swept:
            self._clerk.write(events.Clear(inferred=True))
