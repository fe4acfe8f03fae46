"""The referee, through a whole table, against the simulator's own sums, at houses with random rules."""

import json
from random import Random
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules, shipped_side_bets
from table_controller.simulator.simulation import run_shift

NUMBERS = {
    "decks": (1, 2, 6, 8, 12),
    "boxes": (1, 5, 7, 7, 9),
    "bettors_per_box": (1, 2, 3, 3, 9),
    "burn_cards": (0, 1, 3),
    "burn_cards_on_dealer_change": (0, 1),
    "win_pays": ("1:1", "1:1", "19:20"),
    "blackjack_pays": ("3:2", "3:2", "6:5", "2:1"),
    "charlie_cards": (0, 5, 5, 6),
    "max_hands": (1, 2, 3, 4, 4),
    "insurance_pays": ("2:1", "5:2"),
    "pairs_mixed_pays": ("5:1", "6:1"),
    "pairs_coloured_pays": ("10:1", "12:1"),
    "pairs_suited_pays": ("25:1", "30:1"),
    "currency_decimals": (0, 2),
    "smallest_chip": (1, 5),
}
# Likelier than any real bet's, so that every word wins now and then.
PATTERNS = (
    *("one_rank", "suited", "unsuited one_colour", "two_colours", "straight", "suit=H", "first=1 ranks=T"),
    *("first=2 total=17..20", "hard_total=14..", "hard_total=2..12 suited", "cards=3..", "bust", "total=20"),
)


def own_side_bet(rng):
    cards = rng.choice(
        ("box_first_two", "box_and_upcard", "each_with_upcard", "box_first_three", "dealer_hand")
    )
    patterns = rng.sample(PATTERNS, 3) + ["dealer_blackjack"] * (rng.random() < 0.3)
    plays_on = cards == "dealer_hand" and rng.random() < 0.7
    waits = cards == "dealer_hand" or "dealer_blackjack" in patterns
    return {
        "name": "own",
        "title": "The house's own",
        "cards": cards,
        "decided": "dealer_played"
        if waits
        else "box_played"
        if cards == "box_first_three"
        else "opening_deal",
        "dealer_plays_on": plays_on,
        "minimum": rng.choice((1, 5)),
        "maximum": 10,
        "pays": [
            {"line": when, "when": when, "odds": rng.choice(("1:1", "5:2", "7:1"))} for when in patterns
        ],
    }


def any_house(rng):
    """A new setting is drawn like the rest, or fails here until it is given values."""
    while True:
        side_bets = [*rng.sample(sorted(shipped_side_bets()), 2), own_side_bet(rng)]
        settings = {"name": "Any house", "side_bets": side_bets}
        for name, kind in get_type_hints(HouseRules).items():
            if name not in settings:
                choices = (
                    (True, False)
                    if kind is bool
                    else get_args(kind)
                    if get_origin(kind) is Literal
                    else NUMBERS[name]
                )
                settings[name] = rng.choice(choices)
        try:
            HouseRules.from_dict(settings)
        except SettingsError:
            continue
        return settings


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def house_file(seed, folder):
    path = folder / f"house-{seed}.toml"
    path.write_text("\n".join(f"{key} = {toml(value)}" for key, value in any_house(Random(seed)).items()))
    return path


@pytest.mark.parametrize(("camera", "seeds"), [("none", range(12)), ("sightings", range(30, 34))])
def test_any_house_is_paid_as_the_simulator_works_it_out(camera, seeds, tmp_path):
    for seed in seeds:
        house = house_file(seed, tmp_path)
        for trial in run_shift(10, seed, str(house), camera):
            story = "\n".join(f"{done:40}{concluded}" for _, done, concluded in trial.account())
            assert trial.score().is_clean, f"{house.read_text()}\n{story}\n{trial.score()}"
