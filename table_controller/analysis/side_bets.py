"""The side bets' edges, by putting every deal through the referee's own pay tables."""

from itertools import product

from table_controller.game.cards import DECK
from table_controller.game.sheet.rules import HouseRules


def side_bet_edges(rules: HouseRules) -> dict[str, float]:
    if not rules.pairs:
        return {}
    decks, cards = rules.decks, 52 * rules.decks
    won = sum(
        decks * (decks - (a == b)) * rules.bonus_pairs.settle((a, b), ())[0] for a, b in product(DECK, DECK)
    )
    return {"pairs": -float(won) / (cards * (cards - 1))}
