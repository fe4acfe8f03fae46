"""What each bet of a house's game is worth to the house, and how that is put into words."""

from dataclasses import dataclass
from functools import lru_cache

from table_controller.analysis.edge import insurance_value, off_the_top
from table_controller.analysis.side_bets import side_bet_edge
from table_controller.analysis.terms import TEN, terms_of
from table_controller.game.sheet.rules import HouseRules


@dataclass(frozen=True, slots=True)
class HouseEdges:
    """In percent of the stake, from a full shoe. A negative edge favours the player."""

    main: float
    others: dict[str, float]  # insurance and the side bets, by name

    def summary(self) -> str:
        others = ", ".join(f"{name} {edge:.2f}%" for name, edge in self.others.items())
        return f"House edge {self.main:.3f}%" + (f" ({others})." if others else ".")

    def warnings(self) -> list[str]:
        bets = {"THIS GAME": self.main} | {
            f"THE {name.upper().replace('_', ' ')} BET": e for name, e in self.others.items()
        }
        return [
            f"{bet} FAVOURS THE PLAYER by {-edge:.3f}% of each stake, with no counting."
            for bet, edge in bets.items()
            if round(edge, 3) < 0
        ]


@lru_cache(maxsize=256)
def house_edges(rules: HouseRules) -> HouseEdges:
    """It takes up to a second for rules that it has not met."""
    terms = terms_of(rules)
    game = (terms.decks, terms.hits_soft_17, terms.peeks_under)
    edges = {name: side_bet_edge(bet, *game) for name, bet in rules.offered.items()}
    others = {name: edge for name, edge in edges.items() if edge is not None}
    if terms.insurance_pays is not None:
        shoe = terms.full_shoe
        others = {"insurance": -2 * insurance_value(terms, shoe[TEN - 1] / (sum(shoe) - 1))} | others
    return HouseEdges(
        100 * off_the_top(terms).house_edge, {name: 100 * edge for name, edge in others.items()}
    )
