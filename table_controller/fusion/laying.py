"""Puts each matched card into the record, and says what is wrong with those that match badly."""

from functools import partial

from table_controller.fusion.board import Board, Laid, playing_order
from table_controller.fusion.clerk import Clerk, name
from table_controller.fusion.decisions import Decisions
from table_controller.fusion.felt import Place, Track
from table_controller.fusion.placing import Placer, Placing
from table_controller.fusion.questions import Choice
from table_controller.fusion.sensors import Sensors
from table_controller.fusion.shoe import Draw
from table_controller.fusion.unseen import Whereabouts
from table_controller.game.cards import UNREAD, Card, is_ace, show_card
from table_controller.game.events import (
    DEALER,
    Bet,
    Deal,
    Face,
    Insert,
    Mark,
    Reassign,
    Reveal,
    Sensed,
    Target,
)

WHERE = "A card left the shoe and the camera did not see it. Where is it?"
FACE_DOWN = Choice("down", "Face down, with the hole card")
NOWHERE = Choice("nowhere", "It is not on the table")


class Laying:
    def __init__(
        self, clerk: Clerk, board: Board, sensors: Sensors, placer: Placer, decisions: Decisions
    ) -> None:
        self._clerk, self._board, self._shoe, self._deck = clerk, board, sensors.shoe, sensors.deck
        self._placer, self._decisions = placer, decisions
        self._is_single_source = False

    def lay(
        self, draw: Draw | None, track: Track, place: Place, placing: Placing, at_s: float
    ) -> Laid | None:
        """Deal a card that the camera saw. The shoe's face is believed; failing that, a sure reading."""
        clerk, target = self._clerk, placing.target
        face = (draw and draw.face) or self._sure_face(track)
        if draw and draw.is_lost:
            self.mark_single_source()
        if draw and not (draw.face or draw.is_owed):
            clerk.witnesses.lacking("unheard_card")
        number = clerk.referee.cards_dealt + 1
        self._ask_about_insurance(target)
        if placing.rivals:
            text = f"Which hand does the {show_card(face) if face else 'last card'} belong to?"
            self._ask_place(text, (target, *placing.rivals), number, None)
        self._board.landing = track
        card = self._deal(face, target, draw, track, place, at_s)
        self._board.landing = None
        if card and face is None:
            self._ask_face(card.number, target)
        if card:
            self.check(card)
        return card

    def _deal(
        self,
        face: Card | None,
        target: Target,
        draw: Draw | None,
        track: Track | None,
        place: Place | None,
        at_s: float,
    ) -> Laid | None:
        clerk, board = self._clerk, self._board
        if self._placer.opens_box(target):
            clerk.write(Bet(target.box, inferred=True))
        pile = board.pile(target)
        self._decisions.moving_to(target, at_s)
        if target == DEALER and board.hole and board.dealer_cards:
            self.turn_unseen()
        may_be_double = self._decisions.before_card(target, place, is_drawn=draw is not None)
        if track is None:
            clerk.witnesses.lacking("unseen_card")
        number = self._shoe.deal(face, target, draw)
        if number is None:
            return None
        card = Laid(number, face, draw, track, at_s)
        board.lay(card, target)
        if may_be_double and pile and track:
            self._decisions.ask_double(target, pile, number)
        return card

    # The hole card

    def lay_down(self, draw: Draw | None) -> bool:
        if draw and draw.is_repeat:
            self._clerk.witnesses.repeat(is_hole=True)
        number = self._shoe.deal(draw.face if draw else None, DEALER, draw, down=True)
        if number is not None:
            self._board.lay_down(Laid(number, None, draw, None, self._clerk.now_s, is_hole=True))
        return number is not None

    def turn(self, track: Track) -> None:
        """The camera has seen the hole card face up. The referee holds a sure reading against the shoe's."""
        clerk, card = self._clerk, self._board.hole
        if card is None:
            return
        heard = card.draw and card.draw.face
        if not heard:
            seen = self._sure_face(track)
            clerk.witnesses.lacking("unheard_card")
        else:
            seen = track.face if track.is_certain and not self._deck.confuses(heard, track.face) else None
        self._decisions.moving_to(DEALER, track.seen_s)
        clerk.witnesses.before_turning()
        clerk.write(Reveal(seen))
        card.track, card.face, card.laid_s = track, heard or seen, track.seen_s
        card.is_reported = seen not in (card.face, None)
        self._board.turn_hole()
        if card.face is None:
            self._ask_face(card.number, DEALER)

    def turn_unseen(self) -> None:
        """A key or a further card says that it has been turned, but only the shoe knows its face."""
        if card := self._board.hole:
            self._clerk.witnesses.lacking("unseen_card")
            card.face, card.laid_s = card.draw.face if card.draw else None, self._clerk.now_s
            self._board.turn_hole()
            if card.face is None:
                self._ask_face(card.number, DEALER)

    # Faces

    def _sure_face(self, track: Track) -> Card | None:
        return track.face if track.is_certain and not self._deck.is_ambiguous(track.face) else None

    def mark_single_source(self) -> None:
        if not self._is_single_source:
            self._is_single_source = self._clerk.write(Mark("single_source"))

    def _ask_about_insurance(self, target: Target) -> None:
        """Where stakes are keyed, a needless card under an ace is what a dealer draws for insurance."""
        clerk, dealers = self._clerk, self._board.dealer_cards
        if (
            target != DEALER
            or len(dealers) != 1
            or not is_ace(dealers[0].face or UNREAD)
            or not clerk.is_complete
        ):
            return
        result = clerk.result()
        if (
            clerk.referee.rules.insurance
            and result
            and all(stake.amount is not None for stake in result.stakes)
        ):
            choices = (Choice("no", "Nobody insured"), Choice("keyed", "I have keyed it now"))
            text = "No insurance is keyed. If somebody insured, key it as down in time."
            clerk.ask("insurance", text, lambda _: None, likeliest="no", choices=choices)

    def check(self, card: Laid) -> None:
        """Hold the camera's latest reading against the record."""
        track, clerk, board = card.track, self._clerk, self._board
        if card.draw and card.draw.face and card.face is None and not clerk.is_open(card.place_doubt):
            card.face = card.draw.face
        if track is None or not track.is_certain or card.is_reported:
            return
        if card.face is None:
            card.face = self._sure_face(track)
            if card.face:
                self._shoe.name_card(board.round, card.number, card.face)
            return
        shoes = card.draw.face if card.draw and card.draw.face and not board.is_ruled_on else card.face
        if track.face == shoes or self._deck.confuses(shoes, track.face):
            card.is_agreed = not (card.draw and card.draw.is_owed)
            return
        card.is_reported = True
        found = board.find(card)
        at = found[0] if found else None
        if card.is_agreed:
            detail = f"The {show_card(shoes)} has become the {show_card(track.face)}."
            clerk.write(Sensed("card_moved", at, card.number, detail=detail))
        else:
            clerk.write(Sensed("card_mismatch", at, card.number, shoe=shoes, felt=track.face))

    # Cards that only one of the two knows of

    def not_from_shoe(self, card: Laid) -> None:
        found = self._board.find(card)
        self._clerk.write(Sensed("card_not_from_shoe", found and found[0], card.number, felt=card.face))

    def ask_about_extra(self, track: Track) -> None:
        """A card with no draw may be a false sighting, if it is unsure or lies close to its equal."""
        board = self._board
        fits = board.fits(track.places[-1], self._clerk.now_s) or board.fits(track.places[0], track.seen_s)
        if not fits:
            return
        target, number = fits[0].target, self._clerk.referee.cards_dealt + 1

        def settle(choice: str) -> None:
            if choice == "yes":
                card = self._insert(number, self._sure_face(track), target, None, track)
                self._clerk.record(
                    Sensed("card_not_from_shoe", target, card.number, felt=card.face, round=board.round)
                )

        text = f"Does {name(target, board.is_split(target.box))} hold a card that the screen does not show?"
        self._clerk.ask("extra_card", text, settle, likeliest="no", about=target)

    def lay_unseen(self, draw: Draw, where: Whereabouts) -> None:
        """Deal a card that the camera never saw. Until its place is certain, its face is withheld."""
        clerk, board = self._clerk, self._board
        if where.hands[:1] == (DEALER,) and clerk.referee.next_step().is_hole:
            self.lay_down(draw)
            return
        if draw.is_repeat:
            clerk.witnesses.trouble("repeat")  # The camera saw one card where the shoe gave two messages.
            return
        if board.cards and board.cards[-1].is_hole and not (where.is_certain or draw.is_lost):
            self._ask_if_placed(draw, where.hands, may_be_down=True)
            return
        if not where.hands:
            if not draw.is_lost:
                clerk.write(Sensed("card_not_placed", shoe=draw.face))
            return
        target = where.hands[0]
        if where.is_likelier_nowhere:
            self._ask_if_placed(draw, (target,))
            return
        card = self._deal(draw.face if where.is_certain else None, target, draw, None, None, clerk.now_s)
        if card is None:
            return
        if not where.is_certain:
            others = sorted((hand for hand, _ in board.piles() if hand not in where.hands), key=playing_order)
            self._ask_place(WHERE, (*where.hands, *others), card.number, card)
            return
        if draw.face is None:
            self._ask_face(card.number, target)
        self._review_unseen(card)

    def _ask_face(self, number: int, target: Target) -> None:
        """A late reading may still name it, and a sweep before the answer is no error."""
        delay_s = self._clerk.settings.face_wait_s
        self._shoe.ask_face(number, target, delay_s, self._board.round, holds_payouts=True)

    def _review_unseen(self, card: Laid) -> None:
        """As a hand's third card it rules out a surrender, and may have been a double's."""
        found = self._board.find(card)
        if found is None or found[1].cards[2:] != [card]:
            return
        clerk, first = self._clerk, found[1].cards[0]
        self._decisions.review_third(*found, clerk.now_s, is_unseen=card.track is None)
        if not found[1].is_surrendered:
            clerk.close(clerk.find("surrender", round_number=self._board.round, card_number=first.number))

    def _ask_if_placed(self, draw: Draw, hands: tuple[Target, ...], may_be_down: bool = False) -> None:
        """Play goes on without the card. If it is on the felt after all, it is put in its place."""
        clerk, board = self._clerk, self._board
        number = clerk.referee.cards_dealt + 1

        def settle(choice: str) -> None:
            if choice == NOWHERE.id:
                clerk.record(Sensed("card_not_placed", shoe=draw.face, round=board.round))
            elif choice == FACE_DOWN.id:
                clerk.record(Insert(number, Deal(UNREAD, DEALER, down=True), board.round))
            else:
                self._insert(number, draw.face, _chosen(choice), draw, None)

        choices = (*map(self._choice, hands), *[FACE_DOWN] * may_be_down, NOWHERE)
        about = hands[0] if hands else DEALER
        clerk.ask(
            "place", WHERE, settle, likeliest=NOWHERE.id, choices=choices, about=about, card_number=number
        )

    def _insert(
        self, before: int, face: Card | None, target: Target, draw: Draw | None, track: Track | None
    ) -> Laid:
        """Put a card that was left out in its place. It gets the next free number. Raises Refused."""
        board = self._board
        self._clerk.witnesses.lacking("unseen_card" if draw else "unheard_card", board.round)
        self._clerk.record(Insert(before, Deal(face or UNREAD, target), board.round))
        result = self._clerk.result(board.round)
        numbers = (
            [number for hand in (*result.hands, result.dealer) for number in hand.card_numbers]
            if result
            else []
        )
        card = Laid(max([len(board.cards) + 1, *numbers]), face, draw, track, self._clerk.now_s)
        board.cards.append(card)
        self.follow_record()
        if face is None:
            self._ask_face(card.number, target)
        return card

    def _choice(self, hand: Target) -> Choice:
        return Choice(f"{hand.box}.{hand.hand}", name(hand, self._board.is_split(hand.box)).capitalize())

    def _ask_place(self, text: str, hands: tuple[Target, ...], number: int, unseen: Laid | None) -> None:
        choices = [self._choice(hand) for hand in hands]
        doubt = self._clerk.ask(
            "place",
            text,
            partial(self._settle_place, hands[0], number, unseen),
            likeliest=choices[0].id,
            choices=(*choices, NOWHERE) if unseen else tuple(choices),
            about=hands[0],
            card_number=number,
        )
        if unseen:
            unseen.place_doubt = doubt

    def _settle_place(self, guess: Target, number: int, unseen: Laid | None, choice: str) -> None:
        if choice == NOWHERE.id and unseen and unseen.draw:
            flag = Sensed(
                "card_not_placed", card_number=number, shoe=unseen.draw.face, round=self._board.round
            )
            self._clerk.record(Reassign(number, None, self._board.round))
            self._clerk.record(flag)
            self.follow_record()
            return
        self.move(guess, _chosen(choice), number, unseen)

    def move(self, guess: Target, target: Target, number: int, unseen: Laid | None) -> None:
        """A card's true hand is now known. Raises Refused."""
        clerk, board = self._clerk, self._board
        if target != guess:
            clerk.record(Reassign(number, target, board.round))
        if unseen and unseen.draw and unseen.face is None:
            face = unseen.draw.face or (unseen.track and self._sure_face(unseen.track))
            if face:
                clerk.record(Face(number, face, board.round))
            else:
                self._ask_face(number, target)
        self.follow_record()
        if unseen:
            self._review_unseen(unseen)

    def follow_record(self) -> None:
        if result := self._clerk.result(self._board.round):
            self._board.follow(result)


def _chosen(choice: str) -> Target:
    return Target(*map(int, choice.split(".")))
