"""Who the run-down names: simulated counters and cheats, and simulated innocents.

Each table has one to seven boxes, one of four games of six or eight decks, and its cut card 70% to 85% of the
way in. The verdict is looked at after every shoe. For speed, bets go straight to their test; choices go
through the referee.
"""

import random
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.figures import Figure, show
from table_controller.analysis.betting import BettingTest, Judgement
from table_controller.analysis.counts import SYSTEMS
from table_controller.analysis.hands import Ints
from table_controller.analysis.reading import read_shoes
from table_controller.analysis.report import report
from table_controller.analysis.rundown import RunDown, run_downs
from table_controller.analysis.terms import ACE, TEN, Terms
from table_controller.simulator.gamblers.bettors import INNOCENTS, Bettor, Counter, Seat, after_few_tens
from table_controller.simulator.gamblers.styles import (
    Careless,
    HoleCarder,
    NextCarder,
    Sitter,
    by_the_count,
    in_notation,
)
from table_controller.simulator.gamblers.table import (
    DealtRound,
    QuickTable,
    Style,
    by_the_book,
    unseen_by_shoe,
)

GAMES = (
    Terms(surrender="early"),
    Terms(peeks_under=(ACE, TEN)),
    Terms(decks=8, hits_soft_17=True, peeks_under=(ACE, TEN), surrender="late"),
    Terms(decks=8),
)
PEEK_RULES = "mkd hole_card=peek surrender=false insure_blackjack=true card_on_21=false"  # the second
CURVE = (50, 100, 150, 200, 400)
COUNTERS = {
    **{f"{system}, 1 to 8": Counter(system) for system in SYSTEMS},
    "Hi-Lo, 1 to 4": Counter(top=4),
    "Hi-Lo, missing 5% of the cards": Counter(slips=0.05),
    "Hi-Lo, raising only after a win": Counter(cover=True),
    "Hi-Lo, betting flat and only from +1": Counter(enters_at=1),
}


class Session(NamedTuple):
    seat: Seat
    shoes: list[tuple[slice, Ints]]


def _session(seed: str, rounds: int) -> Session:
    luck = random.Random(seed)
    terms, boxes = luck.choice(GAMES), luck.randint(1, 7)
    dealt = list(QuickTable(terms, [by_the_book] * boxes, luck, luck.uniform(0.7, 0.85)).rounds(rounds))
    return Session(Seat(dealt, luck.randrange(boxes), terms.decks, luck), list(unseen_by_shoe(terms, dealt)))


class Outcome(NamedTuple):
    named_after: int | None  # rounds
    odds: float  # the strongest evidence until then
    verdicts: dict[int, Judgement]  # by the rounds played


def _follow(session: Session, bettor: Bettor) -> Outcome:
    test, bets, verdicts = BettingTest(), np.array(list(bettor(session.seat)), dtype=float), {}
    for span, unseen in session.shoes:
        if bets[span].any():
            test.weigh_shoe(unseen, bets[span])
        verdicts[span.stop] = test.verdict
        if test.is_named:
            return Outcome(span.stop, test.evidence.peak, verdicts)
    return Outcome(None, test.evidence.peak, verdicts)


def _counters(tables: int) -> Iterator[Figure]:
    sessions = [_session(f"counter {number}", CURVE[-1]) for number in range(tables)]
    for name, counter in COUNTERS.items():
        is_target = counter == Counter()
        each = [_follow(session, counter) for session in sessions[: tables // (1 if is_target else 4)]]
        shares = {most: np.mean([0 < (one.named_after or 0) <= most for one in each]) for most in CURVE}
        cleared = np.mean(["not_counter" in one.verdicts.values() for one in each])
        yield Figure(
            f"{name} ({len(each)} players): named within {', '.join(map(str, CURVE))} rounds",
            ", ".join(f"{share:.0%}" for share in shares.values()) + f"; {cleared:.1%} cleared on the way",
            "90% within 200" * is_target,
            bool(shares[200] >= 0.9) if is_target else None,
        )


def _innocents(tables: int) -> Iterator[Figure]:
    outcomes: dict[str, list[Outcome]] = {kind: [] for kind in INNOCENTS}
    half_counters = []
    for number in range(tables):
        session = _session(f"innocent {number}", 1000)
        for kind, bettor in INNOCENTS.items():
            outcomes[kind].append(_follow(session, bettor))
        if number % 4 == 0:
            half_counters.append(_follow(session, after_few_tens).named_after is not None)
    for kind, each in outcomes.items():
        named = sum(one.named_after is not None for one in each)
        reached = [sum(one.odds >= odds for one in each) for odds in (100, 1000)]
        at_300 = [one.verdicts[max(end for end in one.verdicts if end <= 300)] for one in each]
        yield Figure(
            f"{kind.capitalize()} bettors over 1,000 rounds",
            f"{named} of {len(each):,} named; {reached[0]} ever at 1 in 100, {reached[1]} at 1 in 1,000; "
            f"{at_300.count('not_counter') / len(each):.0%} cleared at 300 rounds",
            "1 in 1,000 named",
            named <= len(each) / 1000,
        )
    yield Figure("Raising after a round with few tens", f"{sum(half_counters)} of {len(half_counters)} named")


def _run_downs(seed: str, styles: list[Style], rounds: int) -> list[RunDown]:
    """Of flat bettors, through the notation and the referee."""
    dealt: list[DealtRound] = list(QuickTable(GAMES[1], styles, random.Random(seed)).rounds(rounds))
    sitters = [Sitter(f"P{box}", box, [10] * rounds) for box in range(1, len(styles) + 1)]
    return list(run_downs(read_shoes(in_notation(PEEK_RULES, dealt, sitters))))


def _hidden_cards(tables: int) -> Iterator[Figure]:
    luck = random.Random("hidden")
    cheats: dict[str, Style] = {
        "Knowing the hole card": HoleCarder(luck),
        "Knowing the hole card a third of the time": HoleCarder(luck, 1 / 3),
        "Knowing the next card": NextCarder(luck),
        "Knowing the next card a third of the time": NextCarder(luck, 1 / 3),
    }
    named = [
        [each.is_named for each in _run_downs(f"cheat {n}", [*cheats.values()], 200)] for n in range(tables)
    ]
    for name, share in zip(cheats, np.mean(named, axis=0), strict=True):
        yield Figure(f"{name} ({tables} players): named within 200 rounds", f"{share:.0%}")
    styles: list[Style] = [by_the_count, Careless(luck), Careless(luck, 0.05), Careless(luck, 0.6)]
    fair = [each.is_named for n in range(tables) for each in _run_downs(f"fair {n}", styles, 1000)]
    measured = f"{sum(fair)} of {len(fair)} named"
    yield Figure("Careless and index players over 1,000 rounds", measured, "1 in 1,000", not any(fair))


def _speed() -> Figure:
    session = _session("speed", 1000)
    dealt = list(QuickTable(GAMES[1], [by_the_count] * 5, session.seat.luck).rounds(1000))
    bets = [10 * units for units in Counter()(session.seat._replace(rounds=dealt, box=0, decks=6))]
    lines = list(in_notation(PEEK_RULES, dealt, [Sitter(f"P{box}", box, bets) for box in range(1, 6)]))
    began = time.process_time()
    shoes = read_shoes(lines)
    read = time.process_time()
    report(next(run_downs(shoes)))
    ended = time.process_time()
    measured = f"{read - began:.2f} s of CPU to referee, {ended - read:.2f} s to judge"
    return Figure(
        "A run-down of 1,000 rounds at five boxes, with the rules known", measured, "1 s", ended - began <= 1
    )


def measure(tables: int = 1000) -> list[Figure]:
    with threadpool_limits(1):
        return [*_counters(tables // 2), *_innocents(tables), *_hidden_cards(tables // 20), _speed()]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
