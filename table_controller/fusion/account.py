"""One explanation of the evidence so far: a forked referee, which card is which, and its cost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from table_controller.fusion.evidence import Draw, Key, Placed, Rest, Source, Track
from table_controller.fusion.model import play
from table_controller.fusion.model.timing import Lag
from table_controller.game import events
from table_controller.game.cards import UNREAD, best_total
from table_controller.game.events import Deal, Event, FlagCode, Sensed
from table_controller.game.felt import Hand
from table_controller.game.judging.irregularities import ERRORS
from table_controller.game.judging.state import RoundState
from table_controller.game.judging.step import take
from table_controller.game.record.round import Round
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed
from table_controller.vision.layout import Zone

Error = tuple[FlagCode, int | None]
"""A mistake's code and box."""
Pile = tuple[int, ...]
"""The cards that lie together as one hand, by their places in `Account.cards`. The referee's hand lacks any
that it has set aside."""

NO_ERRORS: frozenset[Error] = frozenset()
_ABOUT_CHIPS = {
    *("late_bet", "late_change", "too_many_bettors", "bet_outside_limits", "wrong_payout"),
    *("insurance_not_allowed", "even_money_not_allowed", "pairs_not_allowed", "side_bet_not_allowed"),
}


class Line(NamedTuple):
    """An event for the record. `about` is its key or its card; for a decision, the card that shows it."""

    event: Event
    about: Source | Key | None
    at_s: float
    played: Event  # the same, but with the face that lies on the felt
    errors: frozenset[Error] = NO_ERRORS


class Loose(NamedTuple):
    """A sighting that is put down to no card on a hand: a card on its way, a double image, or a phantom."""

    track: Track
    since_s: float
    most: float  # what it can come to cost by staying
    draw: Draw | None = None
    paid: float = 0  # for taking it to be that draw, on its way
    is_early: bool = False  # it may only have landed before an earlier card was seen
    rest: Rest | None = None


@dataclass(slots=True, eq=False)
class Account:
    """Moves change only a `copy`. Its parts are replaced, never edited, so that copies can share them."""

    base: RoundState  # the referee's state before the first line
    state: RoundState
    entries: int  # in the round's log and in `lines`
    dealt: int
    lag: Lag
    numbers: Mapping[Source, int]  # of the cards that were in the record before the first line
    old: tuple[Placed, ...] = ()  # cards of the last round, or out of play
    cards: tuple[Placed, ...] = ()
    piles: tuple[tuple[Pile, ...], ...] = (((),),) * 10  # by box, 0 the dealer's, in playing order
    lines: tuple[Line, ...] = ()
    story: int = 0  # a hash of the lines
    errors: frozenset[Error] = NO_ERRORS
    troubled: frozenset[int | None] = frozenset()  # boxes whose cards may be moved to put a mistake right
    draws: int = 0  # how many of the waiting draws and keys it has used
    keys: int = 0
    hole: Source | None = None  # while it is face down
    undrawn: int = 0  # cards running that the shoe did not report
    pauses_s: tuple[float, ...] = ()  # how long each card that was held still on its way seemed to lie
    held: tuple[tuple[Draw, Zone], ...] = ()  # where the latest of them were held

    # What has yet to be explained. Each costs more as time passes.
    loose: tuple[Loose, ...] = ()
    unseen: tuple[tuple[int, float], ...] = ()  # cards, each with when it was drawn
    absent: tuple[int, ...] = ()  # cards that have left a live hand
    buried: tuple[tuple[Track, float], ...] = ()  # the last round's, on boxes, since the next was dealt
    stacks: tuple[tuple[int, float, float], ...] = ()  # second stacks: box, when, and the cost if false
    raises: tuple[tuple[int, float, bool], ...] = ()  # doubles and splits: box, when, and whether keyed

    ended: "Account | None" = None  # the account as it stood at the first sweep, if it has gone past one
    seen: int = 0  # how many sightings it has explained
    cost: float = 0
    score: float = 0  # the cost, and that of all that is unexplained
    behind: int = 0  # for how many cards running it has been far behind the best
    stacks_cost: float | None = None  # kept by `stacks_cost`
    facts: dict[Any, str] | None = None  # kept by `facts_of`
    outcome: object = None  # kept by `outcome_of`
    _owns_state: bool = False

    def copy(self, cost: float = 0) -> "Account":
        self._owns_state = False
        return Account(
            self.base, self.state, self.entries, self.dealt, self.lag, self.numbers, self.old, self.cards,
            self.piles, self.lines, self.story, self.errors, self.troubled, self.draws, self.keys, self.hole,
            self.undrawn, self.pauses_s, self.held, self.loose, self.unseen, self.absent, self.buried,
            self.stacks, self.raises, self.ended, self.seen, self.cost + cost, 0, self.behind,
            self.stacks_cost, self.facts,
        )  # fmt: skip

    @property
    def round(self) -> "Account":
        """What it says of the round that the record has open."""
        return self.ended or self

    @property
    def identity(self) -> object:
        """Accounts that are equal in this will go on alike, so only the cheapest is kept."""
        rests = tuple([card.rest for card in self.cards])
        return (
            self.story,
            self.ended and self.ended.story,
            self.draws,
            self.keys,
            rests,
            self.loose,
            self.absent,
        )

    # The referee

    def add(self, event: Event, about: Source | Key | None, at_s: float, played: Event | None = None) -> None:
        """Add a line, and pay for whatever the referee finds wrong with it."""
        played = played or event
        errors = NO_ERRORS
        if isinstance(event, Sensed):
            errors = frozenset([(event.code, event.at and event.at.box)])
        elif not isinstance(event, events.Mark):
            errors = self._referee(played)
        self.lines += (Line(event, about, at_s, played, errors),)
        self.story, self.facts = hash((self.story, event, about)), None
        if errors:
            self.errors |= errors
            if not isinstance(event, Sensed) or event.code == "card_mismatch":
                self.troubled |= {box for code, box in errors if code not in _ABOUT_CHIPS}

    def _referee(self, event: Event) -> frozenset[Error]:
        if not self._owns_state:
            self.state, self._owns_state = self.state.fork(), True
        self.entries += 1
        entry = Entry(self.entries, event)
        if isinstance(event, Deal):
            self.dealt = entry.card_number = self.dealt + 1
        elif isinstance(event, events.Split | events.Double):
            entry.treatment = "played_out"  # The felt shows what was done, allowed or not.
        findings = self.state.findings
        before = findings.all
        take(self.state, entry)
        if findings.all is before:
            return NO_ERRORS
        # One copy too many is the shoe's fault in every account, so it tells none from another.
        new = [found for found in findings.all[len(before) :] if found.code != "impossible_card"]
        self.cost += play.SAME_MISTAKE * (len(findings.all) == len(before))
        self.cost += sum(play.MISTAKE if f.code in ERRORS else play.notice_cost(f.code) for f in new)
        return frozenset((found.code, found.box) for found in new if found.code in ERRORS)

    def with_lines(self, lines: list[Line]) -> "Account":
        """The same cards with other lines among them, refereed again from the top."""
        twin = self.copy(-play.MISTAKE * sum(len(line.errors) for line in self.lines))
        twin.state, twin.lines, twin.story, twin.errors = self.base, (), 0, NO_ERRORS
        twin.dealt -= sum(isinstance(line.event, Deal) for line in self.lines)
        for line in lines:
            twin.add(line.event, line.about, line.at_s, line.played)
            twin.cost += play.MISTAKE * isinstance(line.event, Sensed)
        return twin

    # The felt

    def raise_stake(self, box: int, at_s: float, is_keyed: bool) -> None:
        self.raises, self.stacks_cost = (*self.raises, (box, at_s, is_keyed)), None

    def pile(self, box: int, position: int) -> list[Placed]:
        return [self.cards[index] for index in self.piles[box][position]]

    def position_of(self, index: int) -> int:
        return next(i for i, pile in enumerate(self.piles[self.cards[index].box]) if index in pile)

    def hand_of(self, index: int) -> Hand | None:
        return self.state.felt.hand_at(self.cards[index].box, self.position_of(index) + 1)

    def set_card(self, index: int, card: Placed) -> None:
        self.cards = (*self.cards[:index], card, *self.cards[index + 1 :])

    def set_piles(self, box: int, position: int, *piles: Pile) -> None:
        """Put these in the place of one of the box's piles."""
        on_box = (*self.piles[box][:position], *piles, *self.piles[box][position + 1 :])
        self.piles = (*self.piles[:box], on_box, *self.piles[box + 1 :])

    def put(self, card: Placed, position: int) -> int:
        index = len(self.cards)
        self.cards += (card,)
        self.set_piles(card.box, position, (*self.piles[card.box][position], index))
        return index

    @property
    def is_complete(self) -> bool:
        """The dealer has no more to deal. After a mistake, the felt says that better than the referee."""
        if not self.cards:
            return False
        is_astray = bool(self.troubled) and best_total(card.face for card in self.pile(0, 0))[0] >= 17
        return is_astray or self.state.is_over()

    def may_be_taken(self, index: int) -> bool:
        """Whether a card may leave the felt before the round is complete."""
        card, felt, rules = self.cards[index], self.state.felt, self.state.table.rules
        if card.is_free or card.box in self.troubled or felt.void:
            return True
        hand = self.hand_of(index)
        if hand is None or not card.box:
            return hand is None
        if hand.total > 21 or hand.unread or hand.call == "surrendered" or not felt.has_stake_on(hand):
            return True
        is_safe = not allowed.may_make_blackjack(felt.dealer) or allowed.dealer_peeks(felt.dealer, rules)
        if allowed.is_charlie(hand, rules):
            return is_safe or rules.charlie_beats_blackjack
        return allowed.is_blackjack(hand, rules) and (is_safe or bool(felt.boxes[card.box].took_even_money))

    @property
    def last_gone_s(self) -> float:
        return max((card.gone_s or -math.inf for card in self.cards), default=-math.inf)

    def sweep(self, at_s: float, key: Key | None = None) -> "Account":
        """End the round, and go on to the next."""
        ended = self.copy()
        ended.add(events.Clear(inferred=True), key, at_s)
        state = RoundState.opening(ended.state.table.for_next_round(), {})
        old = tuple(card._replace(is_free=True) for card in self.cards)
        following = Account(state, state, 0, 0, self.lag, {}, old, cost=ended.cost)
        following.draws, following.keys, following.seen = self.draws, self.keys, self.seen
        following.loose, following.ended = self.loose, self.ended or ended
        following.undrawn = self.undrawn if self.undrawn > 1 else 0
        return following


def as_recorded(round_: Round, known: dict[int, Placed], old: tuple[Placed, ...], lag: Lag) -> Account:
    """The one account that says just what the record does. `known` has the cards by their numbers."""
    state, felt = round_.play.fork(), round_.play.felt
    numbers = {card.source: number for number, card in known.items()}
    account = Account(state, state, len(round_.log), round_.cards_dealt, lag, numbers)
    errors = [found for found in state.findings.open_errors() if found.code not in _ABOUT_CHIPS]
    sensed = {found.code for found in errors if isinstance(found.entry.event, Sensed)} - {"card_mismatch"}
    account.troubled = frozenset(found.box for found in errors if found.code not in sensed)
    ruled = {ruling.card_number for ruling in round_.rulings}
    for hand in (*felt.hands, felt.dealer):
        position = felt.target_of(hand).hand - 1
        if position:
            account.set_piles(hand.box, position, ())
        for number, face in zip(hand.card_numbers, hand.cards, strict=True):
            card = known.pop(number, None) or Placed(number, face, hand.box)
            is_free = card.is_free or number in ruled or card.box != hand.box
            face = card.face if face == UNREAD else face
            account.put(card._replace(face=face, box=hand.box, is_free=is_free), position)
    if felt.hole and not felt.hole.turned:
        number = felt.hole.card_number
        source = account.hole = known.pop(number).source if number in known else number
        # The record holds a hidden face only under seal.
        if isinstance(source, Draw) and source.face:
            state.felt.hole = felt.hole._replace(card=source.face)
    account.old = (*old, *(card._replace(is_free=True) for card in known.values()))
    return account


def keyed_version(line: Line, key: Key) -> Line:
    """A decision that the felt showed has now been keyed too."""
    event = key.event
    if isinstance(event, events.Split) and isinstance(line.event, events.Split):
        event = replace(event, swapped=line.event.swapped)
    return Line(event, key, line.at_s, event)
