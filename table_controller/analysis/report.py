"""A run-down as JSON, which is also what a page or a terminal prints from. Money is the player's."""

import math
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from table_controller.analysis.hidden import HiddenCardTest
from table_controller.analysis.judged import JudgedBox
from table_controller.analysis.rundown import RunDown
from table_controller.analysis.terms import total_of
from table_controller.analysis.words import findings
from table_controller.game.results import Json

INSURES_FROM = 3  # the true count from which insurance pays
_LOWEST_BAND, _HIGHEST_BAND = -3, 5


def report(run_down: RunDown) -> Json:
    boxes, bets, betting = run_down.boxes, run_down.bets, run_down.betting
    advantage, spread = run_down.advantage, betting.spread
    figures = {
        "player": run_down.player,
        "rounds": run_down.rounds,
        "average_bet": _average(bets),
        "verdict": run_down.verdict,
        "named": run_down.is_named,
        "more_rounds": betting.more_rounds if run_down.verdict == "undecided" else None,
        "chance_if_innocent": _chance(betting.evidence.chance_if_innocent),
        "shoes": betting.shoes,
        "rounds_with_count": betting.rounds,
        "continuous_shuffler": run_down.has_no_shoe,
        "highest_bet": _money(max(bets)) if bets else None,
        "system": betting.system,
        "spread": spread and round(spread.ratio, 2),
        "advantage_percent": advantage and round(advantage.percent, 3),
        "advantage_margin": advantage and advantage.margin and round(advantage.margin, 3),
        "staked": _money(sum(bets)),
        "side_bets": _money(sum(amount for box in boxes for amount in box.box.side_bets.values())),
        "won": _money(sum(box.box.net or 0 for box in boxes)),
        "theoretical": _money(sum(box.theoretical for box in boxes)),
        "bets_by_count": _bets_by_count(boxes),
        "play": _play(boxes),
        "insurance": _insurance(boxes),
        "hole_card": _hidden(run_down.hole_card),
        "next_card": _hidden(run_down.next_card),
    }
    return figures | {"findings": findings(figures), "hands": [_hand(box) for box in boxes]}


def _money(amount: Decimal | float) -> str:
    return f"{amount:z.2f}"


def _average(amounts: list[Decimal]) -> str | None:
    return _money(sum(amounts, Decimal(0)) / len(amounts)) if amounts else None


def _chance(chance: float) -> float:
    return float(f"{chance:.2g}")


def _tenths(count: float | None) -> float | None:
    return None if count is None else round(count, 1) + 0.0


def _bets_by_count(boxes: Iterable[JudgedBox]) -> list[Json]:
    """The lowest and highest counts also hold all beyond them."""
    bands: dict[int, list[Decimal]] = defaultdict(list)
    for box in boxes:
        if box.true_count is not None and box.box.bet is not None:
            bands[min(max(math.floor(box.true_count), _LOWEST_BAND), _HIGHEST_BAND)].append(box.box.bet)
    return [
        {"true_count": count, "bets": len(bands[count]), "average_bet": _average(bands[count])}
        for count in sorted(bands)
    ]


def _play(boxes: list[JudgedBox]) -> Json:
    departures = [(box, move) for box in boxes for move in box.moves if move.is_departure]
    return {
        "choices": sum(len(box.moves) for box in boxes),
        "departures": len(departures),
        "right_for_the_shoe": sum(move.gain > 0 for _, move in departures),
        "cost": _money(sum(float(box.box.bet or 0) * move.cost for box, move in departures)),
        "gain_in_the_shoe": _money(sum(float(box.box.bet or 0) * move.gain for box, move in departures)),
    }


def _insurance(boxes: list[JudgedBox]) -> Json:
    offers = [box for box in boxes if box.box.insurance is not None]
    good = [box for box in offers if (box.insurance_count or 0) >= INSURES_FROM]
    return {
        "offered": len(offers),
        "taken": sum(bool(box.box.insurance) for box in offers),
        "offered_at_good_counts": len(good),
        "taken_at_good_counts": sum(bool(box.box.insurance) for box in good),
    }


def _hidden(test: HiddenCardTest) -> Json:
    return {
        "known": test.evidence.is_enough,
        "chance_if_innocent": _chance(test.evidence.chance_if_innocent),
        "departures": test.departures,
        "fitted": test.fitted,
        "fitted_by_chance": round(test.by_chance, 1),
    }


def _hand(judged: JudgedBox) -> Json:
    box, bet = judged.box, judged.box.bet
    return {
        "shoe": judged.shoe,
        "round": judged.round.number,
        "box": box.box,
        "bettor": box.bettor,
        "bet": bet and _money(bet),
        "running_count": judged.running_count,
        "true_count": _tenths(judged.true_count),
        "cards": [list(cards) for cards in box.hands],
        "dealer": list(judged.round.dealer),
        "insured": None if box.insurance is None else bool(box.insurance),
        "net": None if box.net is None else _money(box.net),
        "choices": [
            {
                "total": total_of(move.move.cards)[0],
                "soft": total_of(move.move.cards)[1],
                "true_count": _tenths(move.true_count),
                "choice": move.move.choice,
                "right": move.right,
                "cost": bet and _money(float(bet) * move.cost * move.is_departure),
                "right_for_the_shoe": move.is_departure and move.gain > 0,
            }
            for move in judged.moves
        ],
    }
