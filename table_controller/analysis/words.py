"""What a run-down's figures come to, in plain words."""

from collections.abc import Iterator

from table_controller.analysis.betting import USEFUL_SPREAD
from table_controller.game.results import Json

CAUTION = "This is evidence for a person to weigh. It proves no intent, and is no ruling."
_LONGEST_ODDS = 10**6  # Nothing rarer can be checked by simulation.


def findings(figures: Json) -> list[str]:
    """The gravest first."""
    hidden = [(figures["hole_card"], "the hole card"), (figures["next_card"], "the next card")]
    return [
        *(
            f"LIKELY TO KNOW {name.upper()}. {_fit(test, name)} {_odds(test)}"
            for test, name in hidden
            if test["known"]
        ),
        _verdict(figures),
        *_advantage(figures),
        *_play(figures["play"]),
        *_insurance(figures["insurance"]),
        *(_fit(test, name) for test, name in hidden if test["departures"] and not test["known"]),
    ]


def _verdict(figures: Json) -> str:
    spread = f"Bets at good counts average {figures['spread']} times those at bad ones"
    if figures["verdict"] == "counter":
        return f"LIKELY COUNTER. {spread}, and fit the {figures['system']} count best. {_odds(figures)}"
    if figures["continuous_shuffler"]:
        return "Not counting: the table has a continuous shuffler, which leaves nothing to count."
    if figures["verdict"] == "not_counter":
        return f"Not counting. {spread}, and a counter needs at least {USEFUL_SPREAD:g} times."
    if figures["average_bet"] is None:
        return "Undecided: no stake was recorded, and the verdict rests on the bets."
    if not figures["rounds_with_count"]:
        return "Undecided: no shoe is on record whole from its shuffle, so the count is not known."
    so_far = [f"{spread}.", _odds(figures)] if figures["spread"] is not None else []
    return " ".join([f"Undecided: it needs about {figures['more_rounds']} more rounds.", *so_far])


def _odds(test: Json) -> str:
    odds = float(f"{1 / test['chance_if_innocent']:.2g}")
    if odds < 10:
        return "That is nothing unusual for an innocent player."
    return (
        f"The chance of seeing this from an innocent player is at most 1 in {min(odds, _LONGEST_ODDS):,.0f}."
    )


def _advantage(figures: Json) -> Iterator[str]:
    if (percent := figures["advantage_percent"]) is None:
        return
    margin = figures["advantage_margin"]
    doubt = "from too few shoes to be sure of" if margin is None else f"give or take {margin:.2f}%"
    yield (
        f"Luck apart, the player {'gains' if percent > 0 else 'loses'} {abs(percent):.2f}% of each bet, "
        f"{doubt}. The actual result was {float(figures['won']):+,.2f}."
    )


def _play(play: Json) -> Iterator[str]:
    if play["departures"]:
        yield (
            f"{play['departures']} of {play['choices']} choices left basic strategy. "
            f"{play['right_for_the_shoe']} of those suited the cards left in the shoe, "
            f"and together they were worth {float(play['gain_in_the_shoe']):+,.2f}."
        )
    elif play["choices"]:
        yield f"Every one of {play['choices']} choices was basic strategy."


def _insurance(insurance: Json) -> Iterator[str]:
    if taken := insurance["taken"]:
        good, offered = insurance["taken_at_good_counts"], insurance["offered_at_good_counts"]
        yield (
            f"Insurance was taken {good} of {offered} times when the count favoured it, "
            f"and {taken - good} of {insurance['offered'] - offered} when it did not."
            if offered
            else f"Insurance was taken {taken} of {insurance['offered']} times. The count never favoured it."
        )


def _fit(test: Json, name: str) -> str:
    return (
        f"{test['fitted']} of {test['departures']} departures from basic strategy suited {name}, "
        f"where chance gives {test['fitted_by_chance']}."
    )


def choice_words(choice: Json) -> str:
    made = f"{choice['choice']} {'soft ' * choice['soft']}{choice['total']}"
    if "split" in (choice["choice"], choice["right"]):
        pair = "A" if choice["soft"] else choice["total"] // 2
        made = f"{choice['choice']} {pair},{pair}"
    if choice["choice"] == choice["right"]:
        return made
    cost = f", cost {choice['cost']}" if choice["cost"] else ""
    return (
        f"{made.upper()} (book: {choice['right']}{cost}{'; suits the shoe' * choice['right_for_the_shoe']})"
    )
