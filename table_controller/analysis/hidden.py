"""Whether a player's choices fit a card that the player should not know: the hole card, or the next one.

To an innocent player, that card could as well have been any other unseen card. So the evidence is how likely
a player who knew it would be to choose so, over the same for every card that it might have been. That
averages 1 however well or badly the innocent player plays or counts.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from table_controller.analysis.edge import off_the_top
from table_controller.analysis.evidence import Evidence
from table_controller.analysis.hands import Bools, Floats, Ints, hands_from
from table_controller.analysis.terms import ACE, CARDS, TEN, Cards, Choice, Terms
from table_controller.analysis.values import DOUBLE, HIT, PLAYS, Values

_HOW_OFTEN = np.array([0.1, 0.35, 0.8])[:, None]  # guesses at how often the player knows, and acts on it
_BOOK, _OTHER = 0.9, 0.05  # the chance of a choice when the player does not
_WORTH_IT = 0.02  # A player does not leave the book for less, in opening bets.
_STARTS: tuple[Cards, ...] = (*combinations_with_replacement(CARDS, 2), (TEN, ACE))


class Situation(NamedTuple):
    terms: Terms
    cards: Cards
    upcard: int
    allowed: tuple[Choice, ...]
    book: Choice
    choice: Choice


class Clue(NamedTuple):
    """One choice. The arrays are by the hidden card."""

    is_best: Bools
    otherwise: float  # the chance of this choice from a player who does not know the card
    gain: Floats  # over the book's choice
    is_departure: bool


class HiddenCardTest:
    def __init__(self) -> None:
        self.evidence = Evidence(np.ones(len(_HOW_OFTEN)), patience=100)
        self.departures = self.fitted = 0
        self.by_chance = 0.0  # how many of the departures would fit

    def weigh(self, unseen: Ints, card: int, clues: Iterable[Clue]) -> None:
        """All of the player's choices that could have been made knowing one card, which `unseen` holds."""
        if unseen[card - 1] <= 0:
            return
        chances = np.maximum(unseen, 0) / np.maximum(unseen, 0).sum()
        likely = np.ones((len(_HOW_OFTEN), len(CARDS)))
        for clue in clues:
            likely *= _HOW_OFTEN * clue.is_best + (1 - _HOW_OFTEN) * clue.otherwise
            if clue.is_departure:
                self.departures += 1
                self.fitted += bool(clue.is_best[card - 1])
                self.by_chance += float(chances @ clue.is_best)
        self.evidence.weigh(likely[:, card - 1] / (likely @ chances))


def insurance_clue(is_taken: bool) -> Clue:
    is_ten = np.array(CARDS) == TEN
    return Clue(is_ten == is_taken, 0.5, np.where(is_ten, 1, -0.5) * is_taken, is_taken)


@lru_cache(maxsize=20_000)
def hole_card_clue(situation: Situation) -> Clue:
    terms, cards, upcard, allowed, book, choice = situation
    values = _knowing_the_hole(terms)
    columns = [
        _STARTS.index((upcard, hole) if (upcard, hole) in _STARTS else (hole, upcard)) for hole in CARDS
    ]
    return _clue(values.plays[:, values.hands.row(cards), columns], allowed, book, choice)


@lru_cache(maxsize=20_000)
def next_card_clue(situation: Situation) -> Clue:
    terms, cards, upcard, allowed, book, choice = situation
    values = off_the_top(terms).values
    row = values.hands.row(cards)
    plays = np.repeat(values.plays[:, row, upcard - 1, None], len(CARDS), axis=1)
    plays[HIT] = values.played_on[values.hands.after[row], upcard - 1]
    if "double" in allowed:
        plays[DOUBLE] = values.showdown.doubled(np.array([row]))[0, :, upcard - 1]
    return _clue(plays, allowed, book, choice)


def _clue(plays: Floats, allowed: tuple[Choice, ...], book: Choice, choice: Choice) -> Clue:
    """`plays` is by play and hidden card."""
    gains = np.array([plays[PLAYS.index(each)] for each in allowed]) - plays[PLAYS.index(book)]
    best = np.where(gains.max(axis=0) > _WORTH_IT, gains.argmax(axis=0), allowed.index(book))
    chosen = allowed.index(choice)
    return Clue(best == chosen, _BOOK if choice == book else _OTHER, gains[chosen], choice != book)


@lru_cache(maxsize=8)
def _knowing_the_hole(terms: Terms) -> Values:
    # A start does not say which card is up, so whether surrender is allowed is left to the caller.
    return Values(replace(terms, surrender_against_ace=True), terms.full_shoe, hands_from(), _STARTS)
