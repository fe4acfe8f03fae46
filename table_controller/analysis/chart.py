"""Basic strategy as a printed card gives it: by the hand's total, whichever cards make it."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from table_controller.analysis.edge import NATURAL, OPENINGS, off_the_top
from table_controller.analysis.terms import ACE, CARDS, Cards, Choice, Terms, total_of

COLUMNS = (*range(2, 11), ACE)
LETTERS: dict[Choice, str] = {"stand": "S", "hit": "H", "double": "D", "split": "P", "surrender": "R"}


def card_name(card: int) -> str:
    return "A" if card == ACE else str(card)


def _total_name(cards: Cards) -> str:
    total, is_soft = total_of(cards)
    return f"{'soft' if is_soft else 'hard'} {total}"


def _pair_name(card: int) -> str:
    return f"{card_name(card)},{card_name(card)}"


class Chart:
    def __init__(self, terms: Terms) -> None:
        analysis = off_the_top(terms)
        worth: dict[tuple[str, int], dict[Choice, float]] = defaultdict(lambda: defaultdict(float))
        for cards, chances in zip(OPENINGS, analysis.opening_chances, strict=True):
            for upcard in CARDS if cards != NATURAL else ():
                choices = analysis.choices(cards, upcard)
                if "split" in choices:
                    worth[_pair_name(cards[0]), upcard] = dict(choices)
                    del choices["split"]
                for choice, value in choices.items():
                    worth[_total_name(cards), upcard][choice] += value * chances[upcard - 1]
        self._ranked = {key: sorted(each, key=lambda choice: -each[choice]) for key, each in worth.items()}

    def choice(self, cards: Cards, upcard: int, allowed: Collection[str]) -> Choice:
        row = _pair_name(cards[0]) if "split" in allowed else _total_name(cards)
        return next((choice for choice in self._ranked.get((row, upcard), ()) if choice in allowed), "stand")

    def rows(self) -> dict[str, list[str]]:
        """A cell for each of `COLUMNS`. In `Dh`, the small letter is for a hand that may not double."""
        names = [
            *(f"hard {total}" for total in range(5, 21)),
            *(f"soft {total}" for total in range(13, 21)),
            *(_pair_name(card) for card in COLUMNS),
        ]
        return {
            name: [_cell(self._ranked[name, upcard]) for upcard in COLUMNS]
            for name in names
            if (name, ACE) in self._ranked
        }


def _cell(ranked: list[Choice]) -> str:
    if ranked[0] not in ("double", "surrender"):
        return LETTERS[ranked[0]]
    otherwise = next(choice for choice in ranked if choice not in ("double", "surrender"))
    return LETTERS[ranked[0]] + LETTERS[otherwise].lower()


@lru_cache(maxsize=16)
def chart_for(terms: Terms) -> Chart:
    return Chart(terms)
