"""The cards that have left the shoe, from the shoe's word on each until it is in the record."""

import math
from collections import deque
from dataclasses import dataclass
from functools import partial

from firmware_interface import events as wire
from table_controller.fusion.clerk import Clerk, name
from table_controller.fusion.questions import Choice
from table_controller.game.cards import DECK, UNREAD, Card, show_card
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
_FACE_CHOICES = tuple(Choice(card, show_card(card)) for card in DECK)


@dataclass(slots=True, eq=False)
class Draw:
    """One card out of the shoe. Once dealt it has a `round` and a `number`."""

    at_s: float
    face: Card | None = None
    tag: str | None = None
    is_owed: bool = False  # the shoe may still name it
    is_lost: bool = False  # its message was damaged
    unnoticed_s: float = 0  # how long before `at_s` a lost card may have been drawn
    is_foreign: bool = False
    is_burn: bool = False  # the house's rules or the dealer's key make it one
    is_called_burn: bool = False  # the shoe says so
    is_repeat: bool = False  # it may only be the last card's message again
    is_hole: bool = False
    repeats_hidden_card: bool = False
    is_paused: bool = False  # it was drawn while play was paused, so it may or may not have been dealt
    round: int | None = None
    number: int | None = None


class Shoe:
    def __init__(self, clerk: Clerk) -> None:
        self._clerk, self._referee = clerk, clerk.referee
        self.draws = deque[Draw]()
        self.is_ok = clerk.settings.has_shoe
        self.alarm = ""
        self.gap_at_s: float | None = None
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

    def hear(self, event: wire.ShoeEvent) -> None:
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
                    unnoticed_s = min(now_s - self.last_drawn_s, self._clerk.settings.unseen_s)
                    self._draw(Draw(now_s, is_lost=True, unnoticed_s=unnoticed_s))
            case wire.RepeatDropped():
                self.repeated = self._latest
                # A tag names one card, but an equal barcode may have been another.
                if not (self._latest and self._latest.tag):
                    self._clerk.witnesses.trouble("repeat")
            case wire.Noise():
                self._clerk.witnesses.trouble("noise")

    def _draw(self, draw: Draw, key: str | None = None) -> None:
        self.alarm = ""
        if key is not None:
            self._owed.pop(key, None)
        burns_due = self._referee.burns_due - sum(waiting.is_burn for waiting in self.draws)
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
        self._latest = draw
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
        here = (referee.round, referee.cards_dealt)
        if (is_certain or (under_way and not self._clerk.is_complete)) and here != self._gap_noticed_at:
            self._gap_noticed_at = here
            self._clerk.write(Sensed("possible_gap", detail=detail))

    # Into the record

    def burn(self, draw: Draw) -> None:
        self._drawn += 1
        if draw.tag:
            self._tags[draw.tag] = self._referee.round
        if draw.is_repeat:
            self._clerk.witnesses.trouble("repeat")
        if self._clerk.write(Burn(draw.face)) and draw.is_paused:
            self._ask_if_dealt()

    def _ask_if_dealt(self) -> None:
        """Until the dealer says so it counts as a burn, since it may not be face up."""
        clerk, number = self._clerk, self._referee.round

        def burns() -> list[int]:
            script = self._referee.kept(number).script
            return [entry.number for entry in script if isinstance(entry.event, Burn)]

        def settle(choice: str) -> None:
            if choice == "yes" and burnt in burns():
                clerk.record(Mend(Unburn(burns().index(burnt) + 1), number))

        burnt = burns()[-1]
        text = "A card was drawn while the table was paused. Was it dealt?"
        clerk.ask("burn", text, settle, likeliest="yes", holds_payouts=False)

    def deal(
        self, face: Card | None, to: Target, draw: Draw | None, by_turn: bool = False, down: bool = False
    ) -> int | None:
        """Record a card, and give its number."""
        clerk, referee = self._clerk, self._referee
        deal = Deal(face or UNREAD, to, by_turn, down)
        is_repeat = draw is not None and self._is_repeat(draw.tag)
        if self.may_be_shuffled and (is_repeat or "impossible_card" in clerk.errors(deal)):
            self._ask_about_shuffle(to)
            is_repeat = False
        round_number, number = referee.round, referee.cards_dealt + 1
        if by_turn and draw and draw.is_repeat:
            clerk.witnesses.repeat(is_hole=down)
        if to == DEALER and not down:
            clerk.witnesses.before_turning()
        clerk.witnesses.before_card(is_heard=draw is not None, is_watched=not by_turn)
        if not clerk.write(deal):
            return None
        self._drawn += 1
        if draw is None:
            return number
        draw.round, draw.number, draw.is_hole = round_number, number, down
        if draw.tag:
            self._tags[draw.tag] = round_number
        if is_repeat or draw.is_foreign:
            what = "was already dealt from this shoe" if is_repeat else "is not of the house's decks"
            clerk.write(Sensed("impossible_card", to, number, detail=f"By its tag or code, the card {what}."))
            self._tags.clear()
        return number

    def deal_by_turn(self, hurry: bool = False, drawn_by_s: float = math.inf) -> None:
        """With no camera, each card belongs to the hand in turn."""
        clerk = self._clerk
        while self.draws and self.draws[0].at_s <= drawn_by_s:
            draw, step = self.draws[0], self._referee.next_step()
            if step.kind == "face" and not draw.is_burn and not hurry and self._expects_face():
                return
            self.draws.popleft()
            if draw.is_burn:
                self.burn(draw)
                continue
            if draw.repeats_hidden_card:
                # Dealing it would show the burn card, or the hole card.
                clerk.witnesses.repeat(
                    is_hole=self._referee.kept(self._referee.round).play.felt.is_hole_hidden
                )
                continue
            number = self.deal(draw.face, step.target, draw, by_turn=True, down=step.is_hole)
            if number is None or draw.face is not None:
                continue
            if draw.is_lost:
                clerk.write(Sensed("card_lost", step.target, number))
            if not step.is_hole:
                self.ask_face(number, step.target, clerk.settings.face_wait_s if draw.is_owed else 0)

    def _expects_face(self) -> bool:
        """Whether the shoe is about to name a card already dealt. The turn may depend on it."""
        since_s = self._clerk.now_s - self._clerk.settings.face_wait_s
        return self.draws[0].at_s > since_s and any(
            draw.round == self._referee.round for draw in self._owed.values()
        )

    # Faces

    def ask_face(
        self,
        number: int,
        to: Target,
        delay_s: float,
        round_number: int | None = None,
        holds_payouts: bool = False,
    ) -> None:
        round_number = round_number or self._referee.round
        self._clerk.ask(
            "face",
            f"A card for {name(to)} was not read. Which card is it?",
            partial(self._enter_face, round_number, number),
            likeliest=None,
            choices=_FACE_CHOICES,
            about=to,
            card_number=number,
            delay_s=delay_s,
            holds_payouts=holds_payouts,
            round_number=round_number,
        )

    def ask_faces(self, result: RoundResult) -> None:
        for hand in (*result.hands, result.dealer):
            for number, face in zip(hand.card_numbers, hand.cards, strict=True):
                if face == UNREAD:
                    self.ask_face(number, Target(hand.box, hand.hand), 0, result.round)

    def _enter_face(self, round_number: int, number: int, face: Card) -> None:
        self._clerk.record(Mend(Face(number, face), round_number))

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
        if is_deep and pause_s >= self._clerk.settings.shuffle_s and not self._referee.cards_dealt:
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

        def settle(choice: str) -> None:
            if choice == "no":
                detail = "It is one copy too many, and the dealer says that there was no shuffle."
                clerk.record(Sensed("impossible_card", to, number, detail=detail, round=round_number))

        clerk.write(Shuffle(late=True))
        self.shuffled()
        clerk.ask("shuffle", "Was the shoe shuffled without keying it?", settle, likeliest="yes")

    def ask_about_burn(self, draw: Draw) -> bool:
        """A card was drawn before the round and not laid. After a pause, it may be a new shoe's burn."""
        if not self.may_be_shuffled:
            return False
        clerk, round_number = self._clerk, self._referee.round

        def settle(choice: str) -> None:
            if choice == "no":
                clerk.record(Sensed("card_not_placed", shoe=draw.face, round=round_number))

        clerk.write(Shuffle(late=True))
        self.shuffled()
        self.burn(draw)
        clerk.ask(
            "shuffle", "Was the shoe shuffled, and a card burnt, without keying it?", settle, likeliest="yes"
        )
        return True
