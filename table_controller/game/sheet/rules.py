"""House rules as data: every setting, the values it may take, and how a house's file is loaded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin

from table_controller.game.errors import SettingsError
from table_controller.game.money import format_amount, parse_amount
from table_controller.game.textfile import bad_setting, load_toml, unknown_setting

PRESETS = ("mkd", "european")


Odds: TypeAlias = Annotated[Decimal, "odds"]
"""What a winning unit gains: 3 to 2 is 1.5."""


@dataclass(frozen=True, slots=True)
class HouseRules:
    """One house's game. presets/mkd.toml says what each setting means; a number is shown with its range."""

    name: str
    extends: Literal["mkd", "european"]

    decks: Annotated[int, 1, 12]
    boxes: Annotated[int, 1, 9]
    bettors_per_box: Annotated[int, 1, 9]
    burn_cards: Annotated[int, 0, 10]
    burn_cards_on_dealer_change: Annotated[int, 0, 10]
    continuous_shuffler: bool

    dealer_card: Literal["between", "last"]
    dealer_hits_soft_17: bool
    dealer_blackjack_takes: Literal["all", "original"]
    win_pays: Odds
    blackjack_pays: Odds
    card_on_21: bool
    maximum_covers: Literal["opening_bets", "all_stakes"]

    double_on: Literal["any_two", "under_12", "9_to_11", "10_or_11", "none"]
    doubled_ace_counts_11: bool
    double_after_split: bool
    double_split_aces: bool
    back_bettor_may_decline_double: bool

    split_by: Literal["value", "rank"]
    max_hands: Annotated[int, 1, 8]
    split_second_cards: Literal["in_turn", "at_once"]
    hit_split_aces: bool
    resplit_aces: bool
    blackjack_after_split: Literal["never", "tens", "always"]
    back_bettor_may_decline_split: bool

    insurance: bool
    insurance_pays: Odds
    insure_blackjack: bool
    insurance_closes_at_call: bool
    insurance_outlives_hand: bool

    surrender: bool
    surrender_against_ace: bool
    surrender_binds_box: bool

    pairs: bool
    pairs_mixed_pays: Odds
    pairs_coloured_pays: Odds
    pairs_suited_pays: Odds

    currency_decimals: Annotated[int, 0, 2]
    round_to_chip: Literal["no", "down", "up"]
    smallest_chip: Decimal

    extra_card_remedy: Literal["offer", "burn"]
    misplaced_card_remedy: Literal["move", "burn"]
    stood_short_remedy: Literal["finish", "void"]
    wrong_stake_remedy: Literal["return", "cap"]

    def to_dict(self) -> dict[str, str | int | bool]:
        """Every setting, ready for JSON. Decimals are strings."""
        values = {key: getattr(self, key) for key in _FIELDS}
        return {key: format_amount(v) if isinstance(v, Decimal) else v for key, v in values.items()}

    @staticmethod
    def from_dict(settings: Mapping[str, object], source: object = "the rules") -> "HouseRules":
        """The preset named by `extends`, with the other settings over it. Raises SettingsError."""
        given = {key: _checked(source, key, value) for key, value in settings.items()}
        if "extends" not in given:
            raise SettingsError(f'{source}: say which preset it changes: extends = "mkd" or "european".')
        rules = HouseRules(**(_preset_settings(given["extends"]) | given))
        _refuse_contradictions(rules, given, source)
        return rules

    def overrides(self) -> dict[str, str | int | bool]:
        """The settings that differ from the preset."""
        base = preset(self.extends).to_dict()
        return {key: value for key, value in self.to_dict().items() if value != base[key]}


_FIELDS = {setting.name: setting.type for setting in fields(HouseRules)}


@cache
def preset(name: str) -> HouseRules:
    return HouseRules.from_dict({"extends": name})


def load_rules(name_or_file: str | Path, folder: Path = Path()) -> HouseRules:
    """A preset by name, or a house's TOML file, looked for in `folder` and then in the working folder."""
    if str(name_or_file).lower() in PRESETS:
        return preset(str(name_or_file).lower())
    for path in (folder / name_or_file, Path(name_or_file)):
        if _is_file(path):
            return HouseRules.from_dict({"name": path.stem[:60], **load_toml(path, exact=True)}, path)
    raise SettingsError(
        f"the rules {str(name_or_file)[:200]!r} are neither a preset nor a file. "
        f"Use {' or '.join(PRESETS)}, or the path of a TOML file."
    )


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The name is too long, or its folder is closed to us.
        return False


@cache
def _preset_settings(name: str) -> dict[str, Any]:
    path = Path(__file__).with_name("presets") / f"{name}.toml"
    return {key: _checked(path, key, value) for key, value in load_toml(path, exact=True).items()}


def _checked(source: object, key: str, value: object) -> Any:
    """The value as its setting holds it."""
    if key not in _FIELDS:
        raise unknown_setting(source, key, _FIELDS)
    kind = _FIELDS[key]
    if kind is bool:
        if isinstance(value, bool):
            return value
        allowed = "true or false, without quotes"
    elif int in get_args(kind):
        _, lowest, highest = get_args(kind)
        if type(value) is int and lowest <= value <= highest:
            return value
        allowed = f"a whole number from {lowest} to {highest}"
    elif kind in (Decimal, Odds):
        is_odds = kind == Odds
        if number := _number(str(value), is_odds):
            return number
        allowed = (
            'odds up to 1000:1 that are exact to two decimals, as "3:2"' if is_odds else "an amount over 0"
        )
    elif get_origin(kind) is Literal:
        choices = get_args(kind)
        if isinstance(value, str) and value.strip().lower() in choices:
            return value.strip().lower()
        allowed = " or ".join(f'"{choice}"' for choice in choices)
    else:
        if isinstance(value, str) and 0 < len(value) <= 60:
            return value
        allowed = "text of 1 to 60 characters"
    raise bad_setting(source, key, value, allowed)


def _number(text: str, is_odds: bool) -> Decimal | None:
    if is_odds and (ratio := re.fullmatch(r"\s*([0-9]{1,4})\s*(?::|to)\s*([1-9][0-9]{0,3})\s*", text)):
        text = str(Decimal(ratio[1]) / Decimal(ratio[2]))
    try:
        number = parse_amount(text)
    except ValueError:
        return None
    return None if is_odds and number > 1000 else number


def _refuse_contradictions(rules: HouseRules, given: Mapping[str, Any], source: object) -> None:
    """Refuse a file that switches something on which another setting makes impossible."""
    no_double = rules.double_on == "none" and 'double_on = "none"'
    no_split = rules.max_hands == 1 and "max_hands = 1"
    ruled_out_by = {
        "surrender_against_ace": not rules.surrender and "surrender = false",
        "insure_blackjack": not rules.insurance and "insurance = false",
        "double_after_split": no_double or no_split,
        "double_split_aces": no_double or (not rules.double_after_split and "double_after_split = false"),
        "hit_split_aces": no_split,
        "resplit_aces": rules.max_hands < 3 and f"max_hands = {rules.max_hands}",
    }
    # A full set of settings repeats what it inherits, which is no contradiction.
    is_full = given.keys() >= ruled_out_by.keys() | {"name"}
    for key, other in ruled_out_by.items():
        if other and given.get(key) and not (is_full and _preset_settings(rules.extends)[key]):
            raise SettingsError(f"{source}: {key} = true contradicts {other}. Change one of them.")
    if rules.round_to_chip != "no" and rules.smallest_chip != round(
        rules.smallest_chip, rules.currency_decimals
    ):
        raise SettingsError(
            f"{source}: smallest_chip = {rules.smallest_chip} contradicts "
            f"currency_decimals = {rules.currency_decimals}. Change one of them."
        )
