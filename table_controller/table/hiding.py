"""Which faces a live table keeps from its referee, and when it gives them up.

The hole card is hidden until it is turned. With no camera it is known only by its place in the deal, so a
message that is lost or comes twice would put it face up on a box. After any sign of that, each card that may
really be the hole card is hidden too, and shows as unread. They are shown when the dealer keys the turn, or
has typed two that are what the shoe read, which shows that the order is right. A card that the record gives
to the dealer implies the turn, unless trouble or an error shows that the record may be out of step.
"""

from itertools import takewhile

from table_controller.fusion.shoe import REPEAT_S
from table_controller.game import events
from table_controller.game.cards import UNREAD, Card
from table_controller.game.events import Deal, Event
from table_controller.game.felt import Felt
from table_controller.game.record.round import Round

AGREEING_FACES = 2  # One would agree by chance once in 52.

Faces = dict[int, Card]
"""The hidden cards of one round, by number. One that the shoe has yet to name is unread."""


class Hiding:
    def __init__(self) -> None:
        self._last: tuple[Card, float] = (UNREAD, 0)
        self._echoes = 0  # of this round's cards: the hole card may come so many cards late
        self._trusted = 0  # the order is known to be right so far into this round's log

    def hides(self, deal: Deal, round_: Round, now_s: float) -> bool:
        """To be asked once of each card, before it is recorded."""
        hole, dealt = round_.play.felt.hole, round_.cards_dealt
        (last_face, last_s), self._last = self._last, (deal.card, now_s)
        if not dealt:
            self._echoes = self._trusted = 0
        if not deal.by_turn or round_.play.table.rules.hole_card == "none" or (hole and hole.turned):
            return deal.down
        if hole is None or dealt <= hole.card_number + self._echoes:
            self._echoes += deal.card == last_face != UNREAD and now_s - last_s < REPEAT_S
        is_displaced = hole is not None and dealt < hole.card_number + self._echoes
        return deal.down or is_displaced or self._deal_had_a_gap(round_)

    def _deal_had_a_gap(self, round_: Round) -> bool:
        return any(place >= self._trusted for place in _gaps_in_deal(round_))

    def given_up(self, faces: Faces, event: Event, round_: Round, is_over: bool) -> list[int]:
        """The cards whose faces need hiding no longer, now that `event` has been recorded."""
        hole = round_.play.felt.hole
        down = [hole.card_number] if hole and not hole.turned else []
        is_typed = isinstance(event, events.Mend) and isinstance(event.correction, events.Face)
        if is_typed and _agreeing(faces, round_) >= AGREEING_FACES:
            self._echoes, self._trusted = 0, len(round_.log)
            return [number for number in faces if number not in down]
        if hole and not is_over and _turn_is_in_doubt(faces, round_):
            return []
        if hole and (hole.turned or is_over):
            # A record with cards too many reaches the dealer's draw before the dealer does. What the shoe is
            # thought to have lost may only have been a message out of order.
            may_be_ahead = any(
                isinstance(each, events.Sensed) and each.code == "card_lost" for each in round_.log
            )
            may_be_ahead |= self._echoes > 0 and round_.cards_dealt <= hole.card_number + self._echoes
            is_sure = hole.turned and not may_be_ahead
            return [number for number in faces if is_sure or number == hole.card_number]
        return []


def _gaps_in_deal(round_: Round) -> list[int]:
    """Where in the log the shoe went unheard with a card due, before the card taken for the hole card."""
    deal = takewhile(lambda event: not (isinstance(event, Deal) and event.down), round_.log)
    return [
        place
        for place, event in enumerate(deal)
        if isinstance(event, events.Sensed) and event.code == "possible_gap"
    ]


def _turn_is_in_doubt(faces: Faces, round_: Round) -> bool:
    """Only the order of play says that the dealer has drawn, and the record may be ahead of the felt."""
    play = round_.play
    if not play.placed or any(isinstance(event, events.Reveal) for event in round_.log):
        return False
    hides_others = sum(is_unread_in_play(play.felt, number) for number in faces) > 1
    had_trouble = any(gap not in events.ROUTINE_GAPS for gap in play.gaps)
    return hides_others or had_trouble or bool(play.holding_errors())


def _agreeing(faces: Faces, round_: Round) -> int:
    """A card from before the last gap says nothing of what that gap lost."""
    earlier = sum(isinstance(each, Deal) for each in round_.log[: max(_gaps_in_deal(round_), default=0)])
    typed = ((each.card_number or 0, each.event) for each in round_.script if each.typed_at)
    return sum(
        isinstance(deal, Deal) and number > earlier and faces.get(number) == deal.card
        for number, deal in typed
    )


def is_unread_in_play(felt: Felt, card_number: int) -> bool:
    if felt.hole and felt.hole.card_number == card_number:
        return felt.hole.card == UNREAD
    hands = (*felt.hands, felt.dealer)
    return any((card_number, UNREAD) in zip(hand.card_numbers, hand.cards, strict=True) for hand in hands)
