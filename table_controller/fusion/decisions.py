"""Splits and doubles read from the felt, and how they square with what the dealer keys."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from table_controller.fusion.board import GOOD_FIT, MUST_DRAW_TOTAL, SIDEWAYS_DEG, Board, Pile
from table_controller.fusion.clerk import Clerk, name
from table_controller.fusion.felt import Place
from table_controller.fusion.questions import Choice, Doubt
from table_controller.game.cards import UNREAD
from table_controller.game.events import DEALER, Deal, Double, Insert, Split, Target
from table_controller.game.record.mending import retraction
from table_controller.game.results import Change

# How far apart two cards lie, across the box and in card widths, to be two hands.
PLAINLY_APART = 1.15
APART = 0.75
TOO_FAR_APART = 3.6
WIDENED = 0.4
SLANTED_DEG = 35
MAX_LISTED_BACKERS = 3


@dataclass(slots=True, eq=False)
class Made:
    """A decision in the record, just before card number `before`."""

    decision: Split | Double
    before: int
    pile: Pile
    round: int
    is_keyed: bool
    doubt: Doubt | None = None

    @property
    def target(self) -> Target:
        return Target(self.decision.box, self.decision.hand)


class Decisions:
    def __init__(self, clerk: Clerk, board: Board) -> None:
        self._clerk, self._board, self._settings = clerk, board, clerk.settings
        self._made: list[Made] = []

    # Keyed

    def key(self, decision: Split | Double) -> Change:
        """Record a keyed decision. One that the felt has shown already counts once."""
        clerk, target = self._clerk, Target(decision.box, decision.hand)
        pile = self._board.pile(target)
        made = self._inferred(decision, pile)
        if made:
            keyed = replace(made.decision, without=decision.without, inferred=False)
            change = clerk.record(Insert(made.before, keyed, made.round))
            made.decision, made.is_keyed = keyed, True
            clerk.close(made.doubt)
            return change
        third = pile.cards[2] if pile and len(pile.cards) == 3 else None
        doubt = third and isinstance(decision, Double) and clerk.find("double", card_number=third.number)
        before = third.number if third and doubt else clerk.referee.cards_dealt + 1
        change = clerk.record(Insert(before, decision) if doubt else decision)
        clerk.close(doubt or None)
        if pile:
            self._note(Made(decision, before, pile, self._board.round, is_keyed=True))
        return change

    def _inferred(self, decision: Split | Double, pile: Pile | None) -> Made | None:
        if pile is None or (isinstance(decision, Split) and pile.is_pair):
            return None
        alike = (made for made in self._made if made.pile is pile and type(made.decision) is type(decision))
        return next((made for made in alike if not made.is_keyed), None)

    def forget_retracted(self) -> None:
        """The dealer has corrected the round, and may have taken back what the felt seemed to show."""
        round_ = self._clerk.referee.kept(self._board.round)
        for made in [made for made in self._made if retraction(round_, made.decision) is None]:
            self._made.remove(made)
            made.pile.is_double_asked = True
            self._clerk.close(made.doubt)

    def _note(self, made: Made) -> None:
        self._made.append(made)
        if isinstance(made.decision, Split):
            self._board.split(made.target, made.decision.swapped)
        else:
            made.pile.is_doubled = True

    # Splits

    def watch_pairs(self, at_s: float) -> None:
        """A pair that lies plainly apart is split, without waiting for its next card."""
        for target, pile in list(self._board.piles()):
            if not target.box or not pile.is_pair or self._apart(pile, at_s) < PLAINLY_APART:
                continue
            moved_s = max(place.since_s for place in pile.places_at(at_s))
            if at_s >= moved_s + self._settings.settle_s and not self._clerk.errors(Split(*target)):
                self._split(target, pile, at_s)
                return

    def split_under(self, place: Place, at_s: float) -> None:
        """A card has landed here: split the two cards beside it, if they have been drawn apart."""
        board = self._board
        for box in {fit.target.box for fit in board.fits(place, at_s)} - {0}:
            # What is plain goes first, since it may account for the new card.
            for shows_split in (self._lies_split, self._starts_a_hand_beside):
                for target, pile in reversed(list(board.piles())):
                    is_open = len(pile.cards) == 2 and not pile.is_doubled and not pile.is_swept_at(at_s)
                    if target.box == box and is_open and shows_split(pile, place, at_s):
                        self._split(target, pile, at_s, place)
        self._order_split_cards(at_s)

    def _apart(self, pile: Pile, at_s: float) -> float:
        """How far across two cards lie, if the dealer has drawn them apart; otherwise 0."""
        board = self._board
        gap_mm = board.gap_mm(pile, at_s)
        if gap_mm is None or pile.is_doubled:
            return 0
        dealt_gap_mm = board.gap_mm(pile, pile.cards[1].laid_s) or gap_mm
        # On a split box the camera may first see a card where a further split has left it.
        usual_mm = abs(board.habits.boxes.step_mm[0]) if board.is_split(pile.box) else abs(dealt_gap_mm[0])
        widened_mm = abs(gap_mm[0]) - min(usual_mm, abs(dealt_gap_mm[0]))
        is_beside = abs(gap_mm[1]) < abs(gap_mm[0]) < TOO_FAR_APART * board.width_mm
        return abs(gap_mm[0]) / board.width_mm if is_beside and widened_mm >= WIDENED * board.width_mm else 0

    def _lies_split(self, pile: Pile, place: Place, at_s: float) -> bool:
        board = self._board
        under = pile.places_at(at_s)
        misses = [board.miss(pile.box, found, place, is_split=True) for found in under]
        apart, gap_mm = self._apart(pile, at_s), board.gap_mm(pile, at_s)
        if apart >= PLAINLY_APART:
            return pile.is_pair or min(misses) < 1
        if gap_mm and apart >= APART and (pile.is_pair or 2 * abs(gap_mm[1]) < abs(gap_mm[0])):
            # A nudge could have done that, unless the new card starts the first of two hands.
            first_hand, second_hand = misses if gap_mm[0] > 0 else reversed(misses)
            return first_hand < min(second_hand, 1)
        if not pile.is_pair or len(under) != 1 or misses[0] >= GOOD_FIT:
            return False
        # The one card in sight was drawn to where a first hand lies, and the new card is on it.
        (dealt,) = pile.places_at(pile.cards[1].dealt_s)
        return board.local(pile.box, dealt)[0] - board.local(pile.box, under[0])[0] > WIDENED * board.width_mm

    def _starts_a_hand_beside(self, pile: Pile, place: Place, at_s: float) -> bool:
        """If the camera misjudged or missed one card or its move, the new card still shows the split."""
        board, under = self._board, pile.places_at(at_s)
        if not pile.is_pair or not under or self._apart(pile, at_s) >= APART:
            return False
        if len(under) == 2 and not self._has_moved(pile, at_s):
            return False
        if any(fit.cost < GOOD_FIT for fit in board.fits(place, at_s)):
            return False
        return (
            APART <= self._beside(pile, place, at_s) < TOO_FAR_APART
            and board.miss(pile.box, under[-1], place) > APART
        )

    def _beside(self, pile: Pile, place: Place, at_s: float) -> float:
        """How far short of the pile's furthest card a place is, across the box and in card widths."""
        board = self._board
        furthest_mm = max(board.local(pile.box, found)[0] for found in pile.places_at(at_s))
        return (furthest_mm - board.local(pile.box, place)[0]) / board.width_mm

    def _has_moved(self, pile: Pile, at_s: float) -> bool:
        """Whether either card has moved since the two came together."""
        moves = zip(pile.places_at(pile.cards[1].laid_s), pile.places_at(at_s), strict=True)
        return any(now.distance_mm(then) > WIDENED * self._board.width_mm for then, now in moves)

    def _split(self, target: Target, pile: Pile, at_s: float, new_card: Place | None = None) -> None:
        gap_mm = self._board.gap_mm(pile, at_s)
        swapped = gap_mm is not None and gap_mm[0] < 0
        if new_card and len(pile.places_at(at_s)) == 1:
            is_seen_on_first_hand = self._beside(pile, new_card, at_s) < APART
            swapped = is_seen_on_first_hand == (pile.cards[0].track is None)
        self._infer(Split(*target, inferred=True, swapped=swapped), pile)

    def _order_split_cards(self, at_s: float) -> None:
        """A split is keyed before its cards are drawn apart, and they may then go either way."""
        board = self._board
        for made in self._made:
            decision, piles = made.decision, board.boxes.get(made.decision.box, [])
            if not isinstance(decision, Split) or made.pile not in piles[:-1]:
                continue
            first, second = made.pile, piles[piles.index(made.pile) + 1]
            if len(first.cards) != 1 or len(second.cards) != 1 or made is not self._made[-1]:
                continue
            gap_mm = board.gap_mm(Pile(first.box, first.cards + second.cards), at_s)
            if gap_mm and gap_mm[0] < -APART * board.width_mm:
                first.cards, second.cards = second.cards, first.cards
                made.decision = replace(decision, swapped=not decision.swapped)
                self._clerk.write(Insert(made.before, made.decision, made.round))

    # Doubles

    def before_card(self, target: Target, place: Place | None, is_drawn: bool) -> bool:
        """Infer the double that a sideways card shows. True if the dealer must be asked once it is dealt."""
        clerk, pile = self._clerk, self._board.pile(target)
        if not target.box or pile is None or len(pile.cards) < 2 or pile.is_doubled:
            return False
        clerk.close(clerk.find("double", card_number=pile.cards[-1].number))
        turn_deg = self._board.turn_deg(target.box, place) if place else None
        if (turn_deg is not None and turn_deg < SLANTED_DEG) or clerk.errors(Deal(UNREAD, target)):
            return False
        if turn_deg is not None and turn_deg >= SIDEWAYS_DEG and self._settings.sideways_is_double:
            # A card that did not come from the shoe has an error of its own.
            if is_drawn or not clerk.errors(Double(*target)):
                self._infer(Double(*target, inferred=True), pile)
            return False
        return len(pile.cards) == 2 and not clerk.errors(Double(*target))

    def moving_to(self, target: Target, at_s: float) -> None:
        """On a hand that play is leaving, look for a double that its third card did not show at first."""
        board = self._board
        # Where boxes are served as they decide, any may draw again until the dealer plays.
        is_by_seat = self._clerk.referee.rules.play_order == "by_seat"
        for hand, pile in list(board.piles()):
            is_left = pile is board.last_pile and hand != target if is_by_seat else target == DEALER
            if is_left and len(pile.cards) == 3:
                self.review_third(hand, pile, at_s)

    def review_third(self, target: Target, pile: Pile, at_s: float, is_unseen: bool = False) -> None:
        total, third = pile.total, pile.cards[2]
        if not target.box or pile.is_doubled or pile.is_double_asked:
            return
        place = third.place_at(at_s)
        if is_unseen:
            is_doubtful = True
        elif total is None or pile.is_swept_at(at_s):
            is_doubtful = False
        else:
            turn_deg = self._board.turn_deg(pile.box, place) if place and place.zone == pile.box else 0
            is_doubtful = turn_deg >= SIDEWAYS_DEG or total <= MUST_DRAW_TOTAL
        if is_doubtful and not self._clerk.errors(Insert(third.number, Double(*target), self._board.round)):
            self.ask_double(target, pile, third.number)

    def ask_double(self, target: Target, pile: Pile, number: int) -> None:
        round_number = self._board.round

        def settle(choice: str) -> None:
            if choice == "no":
                return
            decision = Double(*target, without=_declined(choice))
            self._clerk.record(Insert(number, decision, round_number))
            self._note(Made(decision, number, pile, round_number, is_keyed=False))

        pile.is_double_asked = True
        followers = _follower_choices(self._backers(target, is_split=False), "Yes")
        self._clerk.ask(
            "double",
            f"Did {name(target, self._board.is_split(target.box))} double?",
            settle,
            likeliest="no",
            choices=(*followers, Choice("no", "No")),
            about=target,
            card_number=number,
            round_number=round_number,
        )

    # Back bettors

    def _infer(self, decision: Split | Double, pile: Pile) -> None:
        clerk, rules = self._clerk, self._clerk.referee.rules
        made = Made(decision, clerk.referee.cards_dealt + 1, pile, self._board.round, is_keyed=False)
        is_split = isinstance(decision, Split)
        backers = self._backers(made.target, is_split)
        is_optional = (
            rules.back_bettor_may_decline_split if is_split else rules.back_bettor_may_decline_double
        )
        needs_asking = bool(backers) and is_optional and not clerk.errors(decision)
        whose = name(made.target, self._board.is_split(decision.box))
        if not clerk.write(decision):
            return
        self._note(made)
        if needs_asking and self._settings.ask_back_bettors:
            made.doubt = clerk.ask(
                "followers",
                f"Did every bettor on {whose} follow the {'split' if is_split else 'double'}?",
                partial(self._set_followers, made),
                likeliest="yes",
                choices=_follower_choices(backers, "Yes, all of them"),
                about=made.target,
                card_number=made.before,
                delay_s=self._settings.key_wait_s,
            )

    def _set_followers(self, made: Made, choice: str) -> None:
        if without := _declined(choice):
            decision = replace(made.decision, without=without)
            self._clerk.record(Insert(made.before, decision, made.round))
            made.decision = decision

    def _backers(self, target: Target, is_split: bool) -> list[int]:
        """The back bettors who have a say. One who declined a split stays on the first hand alone."""
        stakes = self._clerk.main_stakes(self._board.round)
        bettors = sorted(stake.bettor for stake in stakes if stake.box == target.box)
        left_behind = {
            bettor
            for made in self._made
            if isinstance(made.decision, Split) and made.decision.box == target.box
            if is_split or made.pile is not self._board.pile(target)
            for bettor in made.decision.without
        }
        return [bettor for bettor in bettors[1:] if bettor not in left_behind]


def _follower_choices(backers: list[int], everyone: str) -> tuple[Choice, ...]:
    """On a crowded box, other mixtures are keyed."""
    sizes = range(1, len(backers) + 1) if len(backers) <= MAX_LISTED_BACKERS else (1, len(backers))
    groups = [[str(bettor) for bettor in group] for size in sizes for group in combinations(backers, size)]
    return Choice("yes", everyone), *(
        Choice("without " + " ".join(group), "All but bettor " + " and ".join(group)) for group in groups
    )


def _declined(choice: str) -> tuple[int, ...]:
    return tuple(int(word) for word in choice.split()[1:])
