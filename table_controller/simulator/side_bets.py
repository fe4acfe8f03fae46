"""Reads a side bet's pay table as data, and matches it against the cards apart from the referee."""

from collections.abc import Sequence
from decimal import Decimal

from table_controller.game.sheet.pay_tables import SideBet
from table_controller.simulator.hands import RANKS, Hand, is_red

_RUNS = RANKS + "A"


def side_bet_odds(bet: SideBet, dealt: Sequence[str], upcard: str, dealer: Hand) -> Decimal:
    """`dealt` is every card that the box got, in order. A bet that is lost has odds of -1."""
    groups: dict[str, list[Sequence[str]]] = {
        "box_first_two": [dealt[:2]],
        "box_and_upcard": [[*dealt[:2], upcard]],
        "each_with_upcard": [[card, upcard] for card in dealt[:2]],
        "box_first_three": [dealt[:3]],
        "dealer_hand": [dealer.cards],
    }
    won = Decimal(0)
    for cards in groups[bet.cards]:
        won += max((pay.odds for pay in bet.pays if _matches(pay.when, cards, dealer)), default=0)
    return won or Decimal(-1)


def _matches(when: str, cards: Sequence[str], dealer: Hand) -> bool:
    words = [word.partition("=")[::2] for word in when.lower().replace(",", " ").split()]
    first = min((int(value) for word, value in words if word == "first"), default=len(cards))
    group = Hand(list(cards[:first]))
    return len(cards) >= first and all(
        _holds(word, value.upper(), group, dealer) for word, value in words if word != "first"
    )


def _holds(word: str, value: str, group: Hand, dealer: Hand) -> bool:
    ranks, suits = sorted(card[0] for card in group.cards), {card[1] for card in group.cards}
    match word:
        case "one_rank":
            return len(set(ranks)) == 1
        case "suited" | "unsuited":
            return (len(suits) == 1) == (word == "suited")
        case "one_colour" | "two_colours":
            return (len({is_red(card) for card in group.cards}) == 1) == (word == "one_colour")
        case "straight":
            return any(sorted(_RUNS[low : low + len(ranks)]) == ranks for low in range(len(RANKS)))
        case "suit":
            return suits == {value}
        case "ranks":
            return ranks == sorted(value.replace("10", "T"))
        case "total":
            return _is_within(group.total, value)
        case "hard_total":
            return _is_within(group.hard_total, value)
        case "cards":
            return _is_within(len(ranks), value)
        case "bust":
            return group.is_bust
        case "dealer_blackjack":
            return dealer.is_blackjack
    raise NotImplementedError(f"the simulator does not know the pay table's word {word!r}")


def _is_within(number: int, span: str) -> bool:
    """`span` is as `20`, `2..12` or `14..`."""
    lowest, dots, highest = span.partition("..")
    return int(lowest) <= number <= int(highest or number) if dots else number == int(lowest)
