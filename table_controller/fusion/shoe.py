"""The cards that have left the shoe, from the shoe's word on each until it is in the record."""

import math
from collections import deque

from firmware_interface import events as wire
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.evidence import Draw
from table_controller.fusion.questions import Outcome, doubt
from table_controller.fusion.unsensed import about_face
from table_controller.game.cards import DECK, UNREAD, Card
from table_controller.game.events import (
    DEALER,
    Burn,
    CutCard,
    Deal,
    Face,
    Gap,
    Mend,
    Sensed,
    Shuffle,
    Target,
    Unburn,
)
from table_controller.game.results import RoundResult

MAX_OWED_FACES = 64
# No house shuffles sooner, so until then a surplus copy is no sign of a shuffle.
EARLIEST_SHUFFLE_SHARE = 0.2
# No dealer draws two cards much faster than this, so the second of two equal faces may be an echo.
REPEAT_S = 0.5
FACE_WAIT_S = 2.0
"""How long the shoe may owe a face before the dealer is asked for it."""
_SHUFFLE_S = 20.0
"""The shortest pause in which the shoe could have been shuffled or changed."""


class Shoe:
    def __init__(self, clerk: Clerk) -> None:
        self._clerk, self._referee = clerk, clerk.referee
        self.draws = deque[Draw]()
        self.is_ok = clerk.settings.has_shoe
        self.alarm = ""
        self.gap_at_s = -math.inf
        self.repeated: Draw | None = None
        self._latest: Draw | None = None
        self._owed: dict[str, Draw] = {}
        self._tags: dict[str, int] = {}
        self._tags_span_rounds = False
        self._drawn = 0
        self._had_time_to_shuffle = False
        self._heard_outside_play = deque[Draw](maxlen=MAX_OWED_FACES)
        self._gap_noticed_at: tuple[int, int] | None = None

    @property
    def last_drawn_s(self) -> float:
        return self._latest.at_s if self._latest else -math.inf

    # What the shoe says

    def hear(self, event: wire.ShoeEvent) -> Draw | None:
        """Returns the draw that the event is about, if any."""
        owed = self._owed.get(event.key) if isinstance(event, wire.Face) else None
        now_s = self._clerk.now_s
        match event:
            case wire.Card(face, tag):
                self._draw(Draw(now_s, face, tag))
            case wire.FaceToFollow(key):
                self._draw(Draw(now_s, is_owed=True), key)
            case wire.UnreadCard(foreign):
                self._draw(Draw(now_s, is_foreign=foreign))
            case wire.Burn(face, key):
                self._draw(Draw(now_s, face, is_owed=key is not None, is_called_burn=True), key)
            case wire.Face(key, face):
                self._name(key, face)
            case wire.CutCard() if self._referee.mode == "playing":
                self._clerk.write(CutCard())
            case wire.DeviceError(_, message, cleared):
                self.alarm = "" if cleared else f"The shoe reports: {message}"
            case wire.Restart() | wire.PossibleGap() | wire.RepeatDropped() | wire.Noise():
                self._hear_of_trouble(event)
        return owed or (self._latest if wire.is_draw(event) else None)

    def _hear_of_trouble(self, event: wire.ShoeEvent) -> None:
        now_s = self._clerk.now_s
        match event:
            case wire.Restart():
                for draw in self._owed.values():
                    draw.is_owed = False
                self._owed.clear()
                self.notice_gap("shoe_gap", "The shoe restarted.")
            case wire.PossibleGap(reason, card_lost):
                self.notice_gap("shoe_gap", reason, is_certain=card_lost)
                if card_lost:
                    self._draw(Draw(now_s, is_lost=True))
            case wire.RepeatDropped():
                self.repeated = self._latest
                # A tag names one card, but an equal barcode may have been another.
                if not (self._latest and self._latest.tag):
                    self._clerk.witnesses.trouble("repeat")
            case wire.Noise() if self._is_hole_to_come:
                self.notice_gap("noise", "Bytes came that were no message.")
            case wire.Noise():
                self._clerk.witnesses.trouble("noise")

    @property
    def _is_hole_to_come(self) -> bool:
        """Until it is dealt, a message that noise has swallowed would move its place in the deal."""
        play = self._referee.kept(self._referee.round).play
        return play.table.rules.hole_card != "none" and play.felt.hole is None

    def _draw(self, draw: Draw, key: str | None = None) -> None:
        self.alarm = ""
        if key is not None:
            self._owed.pop(key, None)
        burns_due = self._referee.burns_due - sum(
            other.is_burn and other.round is None for other in self.draws
        )
        draw.is_burn = burns_due > 0 or draw.is_called_burn
        last, draw.is_repeat = self._latest, self._is_echo(draw)
        draw.repeats_hidden_card = draw.is_repeat and bool(
            last and (last.is_burn or last.is_hole or last.repeats_hidden_card)
        )
        mode = self._referee.mode
        if mode != "playing" and not (draw.is_burn and mode in ("shuffling", "paused")):
            self.notice_gap("outside_play", f"A card was drawn while the table was {mode}.")
            if not (mode == "paused" and self._clerk.main_stakes() and not self._clerk.is_complete):
                self._heard_outside_play.append(draw)
                return
            draw.is_burn = draw.is_called_burn = draw.is_paused = True
        else:
            self._heard_outside_play.clear()
        if key is not None:
            self._owed[key] = draw
            if len(self._owed) > MAX_OWED_FACES:
                self._owed.pop(next(iter(self._owed))).is_owed = False
        self._time_pause(draw)
        self._latest = draw if not draw.is_lost or last is None else last
        self.draws.append(draw)

    def _is_echo(self, draw: Draw) -> bool:
        last = self._latest
        is_alike = (
            last is not None and draw.face is not None and (last.face, last.tag) == (draw.face, draw.tag)
        )
        return is_alike and draw.at_s - self.last_drawn_s < REPEAT_S

    def _name(self, key: str, face: Card) -> None:
        draw = self._owed.pop(key, None)
        if draw is None:
            return
        draw.face, draw.is_owed = face, False
        if draw.round and draw.number:
            self.name_card(draw.round, draw.number, face)

    def notice_gap(self, gap: Gap, detail: str, is_certain: bool = False) -> None:
        """Cards may have been missed here. If a round is under way, its notice says so once."""
        referee = self._referee
        self._clerk.witnesses.trouble(gap)
        self.gap_at_s = self._clerk.now_s
        result = self._clerk.result()
        under_way = result is not None and bool(referee.cards_dealt or result.stakes)
        # If a burn was missed, the first card is taken for it and every other lands one place early.
        under_way |= referee.burns_due > 0 and self._is_hole_to_come
        here = (referee.round, referee.cards_dealt)
        if (is_certain or (under_way and not self._clerk.is_complete)) and here != self._gap_noticed_at:
            self._gap_noticed_at = here
            self._clerk.write(Sensed("possible_gap", detail=detail))

    # Into the record

    def burn(self, draw: Draw) -> None:
        self._drawn, draw.round = self._drawn + 1, self._referee.round
        if draw.tag:
            self._tags[draw.tag] = self._referee.round
        if draw.is_repeat:
            self._clerk.witnesses.trouble("repeat")
        if self._clerk.write(Burn(draw.face)) and draw.is_paused:
            self._ask_if_dealt()

    def _ask_if_dealt(self) -> None:
        """Until the dealer says so it counts as a burn, since it may not be face up."""
        clerk, number = self._clerk, self._referee.round

        burns = sum(isinstance(entry.event, Burn) for entry in self._referee.kept(number).script)
        outcomes = {"yes": Outcome((Mend(Unburn(burns), number),))}
        text = "A card was drawn while the table was paused. Was it dealt?"
        clerk.ask(doubt("burn", text, number, outcomes, likeliest="yes", holds_payouts=False))

    def drop(self, draw: Draw) -> None:
        """It was only the last card's message again, or a damaged message that was no card's."""
        if draw.is_repeat:
            is_hidden = self._referee.kept(self._referee.round).play.felt.is_hole_hidden
            self._clerk.witnesses.repeat(is_hole=draw.repeats_hidden_card and is_hidden)

    def before_card(self, deal: Deal, draw: Draw | None) -> None:
        """All that must be in the record ahead of a card."""
        clerk = self._clerk
        is_repeat = draw is not None and self._is_repeat(draw.tag)
        if self.may_be_shuffled and (is_repeat or "impossible_card" in clerk.errors(deal)):
            self._ask_about_shuffle(deal.to)
        if draw and draw.is_repeat and (deal.by_turn or deal.down):
            clerk.witnesses.repeat(is_hole=deal.down)
        if deal.to == DEALER and not deal.down:
            clerk.witnesses.before_turning()
        clerk.witnesses.before_card(is_heard=draw is not None, is_watched=not deal.by_turn)

    def after_card(self, deal: Deal, draw: Draw | None, number: int, round_number: int) -> None:
        """A revision may give a card another number. It is counted and checked only once."""
        if draw is None:
            return
        is_first_time = draw.round is None
        draw.round, draw.number, draw.is_hole = round_number, number, deal.down
        if not is_first_time:
            return
        self._drawn += 1
        is_repeat = self._is_repeat(draw.tag)
        if draw.tag:
            self._tags[draw.tag] = round_number
        if is_repeat or draw.is_foreign:
            what = "was already dealt from this shoe" if is_repeat else "is not of the house's decks"
            detail = f"By its tag or code, the card {what}."
            self._clerk.write(Sensed("impossible_card", deal.to, number, detail=detail))
            self._tags.clear()

    def deal_by_turn(self, hurry: bool = False, leaving: int = 0) -> None:
        """With no camera, each card belongs to the hand in turn."""
        clerk = self._clerk
        while len(self.draws) > leaving:
            draw, step = self.draws[0], self._referee.next_step()
            if step.kind == "face" and not draw.is_burn and not hurry and self._expects_face():
                return
            self.draws.popleft()
            if draw.is_burn:
                self.burn(draw)
                continue
            if draw.repeats_hidden_card:
                self.drop(draw)  # Dealing it would show the burn card, or the hole card.
                continue
            deal = Deal(draw.face or UNREAD, step.target, by_turn=True, down=step.is_hole)
            round_number, number = self._referee.round, self._referee.cards_dealt + 1
            self.before_card(deal, draw)
            if not clerk.write(deal):
                continue
            self.after_card(deal, draw, number, round_number)
            if draw.is_lost:
                clerk.write(Sensed("card_lost", step.target, number))
            if draw.face is None and not step.is_hole:
                question = about_face(self._referee.round, number, step.target, holds_payouts=False)
                clerk.ask(question, FACE_WAIT_S * draw.is_owed)

    def _expects_face(self) -> bool:
        """Whether the shoe is about to name a card already dealt. The turn may depend on it."""
        since_s = self._clerk.now_s - FACE_WAIT_S
        return self.draws[0].at_s > since_s and any(
            draw.round == self._referee.round for draw in self._owed.values()
        )

    # Faces

    def ask_faces(self, result: RoundResult) -> None:
        for hand in (*result.hands, result.dealer):
            for number, face in zip(hand.card_numbers, hand.cards, strict=True):
                if face == UNREAD and not self._clerk.find(
                    "face", round_number=result.round, card_number=number
                ):
                    self._clerk.ask(about_face(result.round, number, Target(hand.box, hand.hand), False))

    def name_card(self, round_number: int, number: int, face: Card) -> None:
        """Name a card that was dealt unread, unless it has been named since, or may not be face up."""
        clerk = self._clerk
        if clerk.find("place", round_number=round_number, card_number=number):
            return
        if self.recorded_face(round_number, number) == UNREAD:
            clerk.write(Face(number, face, round_number))
        clerk.close(clerk.find("face", round_number=round_number, card_number=number))

    def recorded_face(self, round_number: int, number: int) -> Card | None:
        """None if the card is on no hand."""
        result = self._clerk.result(round_number)
        if result and result.hole and not result.hole.turned and result.hole.card_number == number:
            return UNREAD
        for hand in (*result.hands, result.dealer) if result else ():
            if number in hand.card_numbers:
                return hand.cards[hand.card_numbers.index(number)]
        return None

    # Shuffles

    def take_early_burns(self) -> list[Draw]:
        """A shuffle is being keyed. If just its burns have been drawn and not dealt, the dealer was ahead."""
        early = [*self._heard_outside_play, *(() if self._referee.cards_dealt else self.draws)]
        self._heard_outside_play.clear()
        if len(early) != self._referee.rules.burn_cards or any(draw.is_burn for draw in early):
            return []
        for draw in set(early) & set(self.draws):
            self.draws.remove(draw)
        return early

    def shuffled(self) -> None:
        self._tags.clear()
        self._tags_span_rounds = True
        self._drawn = 0
        self._had_time_to_shuffle = False

    def restarted(self) -> None:
        """How deep the shoe is, and how long the table stood, is no longer known."""
        self._drawn = self._referee.rules.decks * len(DECK)

    @property
    def may_be_shuffled(self) -> bool:
        return self._had_time_to_shuffle or self._referee.shuffle_due

    def _time_pause(self, draw: Draw) -> None:
        is_deep = self._drawn >= EARLIEST_SHUFFLE_SHARE * self._referee.rules.decks * len(DECK)
        pause_s = draw.at_s - self.last_drawn_s
        if is_deep and pause_s >= _SHUFFLE_S and not self._referee.cards_dealt:
            self._had_time_to_shuffle = True

    def _is_repeat(self, tag: str | None) -> bool:
        if tag is None or tag not in self._tags:
            return False
        spans_rounds = self._tags_span_rounds and not self._referee.rules.continuous_shuffler
        return spans_rounds or self._tags[tag] == self._referee.round

    def _ask_about_shuffle(self, to: Target) -> None:
        """Count from a new shoe for now, so that one question stands for all the surplus copies."""
        clerk = self._clerk
        round_number, number = self._referee.round, self._referee.cards_dealt + 1

        detail = "It is one copy too many, and the dealer says that there was no shuffle."
        denied = Outcome((Sensed("impossible_card", to, number, detail=detail, round=round_number),))
        clerk.write(Shuffle(late=True))
        self.shuffled()
        clerk.ask(doubt("shuffle", "Was the shoe shuffled without keying it?", round_number, {"no": denied}))

    def ask_about_burn(self, draw: Draw) -> bool:
        """A card was drawn before the round and not laid. After a pause, it may be a new shoe's burn."""
        if not self.may_be_shuffled:
            return False
        clerk, round_number = self._clerk, self._referee.round

        denied = Outcome((Sensed("card_not_placed", shoe=draw.face, round=round_number),))
        clerk.write(Shuffle(late=True))
        self.shuffled()
        self.burn(draw)
        text = "Was the shoe shuffled, and a card burnt, without keying it?"
        clerk.ask(doubt("shuffle", text, round_number, {"no": denied}))
        return True
