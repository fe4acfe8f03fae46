"""Finding a side bet by its name."""

from table_controller.game.sheet.pay_tables import SideBet
from table_controller.game.sheet.rules import HouseRules, shipped_side_bets


def find(name: str, rules: HouseRules) -> SideBet | None:
    """A bet that the house does not offer is paid by its usual table, if a supervisor lets it stand."""
    return rules.offered.get(name) or (
        rules.bonus_pairs if name == "pairs" else shipped_side_bets().get(name)
    )


def title_of(name: str, rules: HouseRules) -> str:
    bet = find(name, rules)
    return bet.title if bet else name
