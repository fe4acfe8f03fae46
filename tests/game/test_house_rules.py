import json
from dataclasses import fields
from decimal import Decimal

import pytest

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import PRESETS, HouseRules, load_rules, preset
from table_controller.game.sheet.wording import describe

HOUSE = 'extends = "european"\r\nname = "Café"\r\ndecks = 8\r\nblackjack_pays = 1.2\r\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_houses_file_changes_its_preset_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "house.toml").write_bytes(HOUSE.encode(encoding))
    rules = load_rules("house.toml", tmp_path)
    assert rules.overrides() == {"name": "Café", "decks": 8, "blackjack_pays": "1.2"}
    assert (rules.blackjack_pays, rules.max_hands) == (Decimal("1.2"), 3)


@pytest.mark.parametrize(
    "changes", [{}, {"surrender": False, "double_on": "none", "max_hands": 1}, {"insurance": False}]
)
@pytest.mark.parametrize("house", PRESETS)
def test_rules_survive_json(house, changes):
    rules = HouseRules.from_dict({"extends": house, **changes})
    assert HouseRules.from_dict(json.loads(json.dumps(rules.to_dict()))) == rules


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("deck = 8", "no setting 'deck'. Did you mean 'decks'"),
        ("no_mid_shoe_entry = true", "no setting 'no_mid_shoe_entry'. The settings are"),
        ("double_rescue = true", "no setting 'double_rescue'. The settings are"),
        ("charlie_cards = 3", "0 for none, or 5 to 10"),
        ('side_bets = ["hot_3"]', "'hot_3' is not allowed. Use 21"),
        ('side_bets = ["buster", "buster"]', "'buster' is taken"),
        ("[side_bets.buster]\nmaximun = 5", "side bet 'buster': there is no setting 'maximun'. Did you mean"),
        ("[side_bets.buster]\nmaximum = 0", "side bet 'buster': maximum = 0 is not allowed"),
        ('[side_bets.buster]\ndecided = "opening_deal"', 'decide it at "dealer_played"'),
        ('[side_bets.mine]\ntitle = "Mine"', "side bet 'mine': cards is missing"),
        (
            '[side_bets.over_13]\npays = [{line = "A", when = "suted", odds = 1}]',
            "when = 'suted' is not allowed",
        ),
        (
            '[side_bets.13]\ntitle = "13"\ncards = "box_first_two"\ndecided = "opening_deal"\n'
            'pays = [{line = "13", when = "total=13", odds = 9}]',
            "'13' reads as an amount",
        ),
        ("decks = 0", "decks = 0 is not allowed. Use a whole number from 1 to 12"),
        ("decks = 13", "from 1 to 12"),
        ("decks = true", "decks = true is not allowed"),
        ('surrender = "no"', "true or false"),
        ('dealer_card = "first"', '"between" or "last"'),
        ('blackjack_pays = "4:3"', "exact to two decimals"),
        ("blackjack_pays = nan", "blackjack_pays"),
        ("smallest_chip = 0", "over 0"),
        (
            "surrender = false\nsurrender_against_ace = true",
            "surrender_against_ace = true contradicts surrender",
        ),
        ("max_hands = 2\nresplit_aces = true", "resplit_aces = true contradicts max_hands = 2"),
        ('currency_decimals = 0\nround_to_chip = "up"\nsmallest_chip = 0.5', "contradicts currency_decimals"),
        ("decks = ", "not valid TOML"),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, line, message):
    file = tmp_path / "house.toml"
    file.write_text(f'extends = "mkd"\n{line}\n')
    with pytest.raises(SettingsError, match=message) as refusal:
        load_rules(file)
    assert str(file) in str(refusal.value)


def test_a_file_must_name_its_preset():
    with pytest.raises(SettingsError, match="extends"):
        HouseRules.from_dict({"decks": 8})


def test_every_setting_is_put_into_words():
    houses = [*map(preset, PRESETS), HouseRules.from_dict({"extends": "mkd", "charlie_cards": 6})]
    described = {key for house in houses for point in describe(house) for key in point.settings}
    assert described == {setting.name for setting in fields(HouseRules)} - {"name", "extends"}
