"""House rules as data: every setting, the values it may take, and how a house's file is loaded."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.pay_tables import PayLine, SideBet
from table_controller.game.sheet.values import Amount, Label, Odds, Switch, from_to, one_of
from table_controller.game.textfile import bad_setting, load_toml, unknown_setting

Preset: TypeAlias = Literal["mkd", "european", "las-vegas", "pennsylvania", "uk", "australia", "studio"]
PRESETS: tuple[str, ...] = get_args(Preset)
MAX_SIDE_BETS = 20

_FOLDER = Path(__file__).with_name("presets")

_DealerCard = Literal["between", "last"]
_HoleCard = Literal["none", "peek", "peek_ace", "no_peek"]
_Ordinal = Literal["second", "first"]
_PlayOrder = Literal["by_seat", "as_decided"]
_Takes = Literal["all", "original", "original_and_busted", "busted_plus_one"]
_Covers = Literal["opening_bets", "all_stakes"]
_DoubleOn = Literal["any_two", "under_12", "9_to_11", "10_or_11", "none"]
_SplitBy = Literal["value", "rank"]
_SecondCards = Literal["in_turn", "at_once"]
_AfterSplit = Literal["never", "tens", "always"]
_When = Literal["early", "late"]
_Rounding = Literal["no", "down", "up"]
_OfferOrBurn = Literal["offer", "burn"]
_MoveOrBurn = Literal["move", "burn"]
_FinishOrVoid = Literal["finish", "void"]
_ReturnOrCap = Literal["return", "cap"]


def _is_a_charlie(cards: int) -> int:
    if 0 < cards < 5:
        raise ValueError(cards)
    return cards


@dataclass(frozen=True)
class HouseRules:
    """One house's game. presets/mkd.toml says what each setting means."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    name: Label
    extends: Annotated[Preset, *one_of(Preset)]

    decks: Annotated[int, from_to(1, 12)]
    boxes: Annotated[int, from_to(1, 9)]
    bettors_per_box: Annotated[int, from_to(1, 9)]
    burn_cards: Annotated[int, from_to(0, 10)]
    burn_cards_on_dealer_change: Annotated[int, from_to(0, 10)]
    continuous_shuffler: Switch

    dealer_card: Annotated[_DealerCard, *one_of(_DealerCard)]
    hole_card: Annotated[_HoleCard, *one_of(_HoleCard)]
    hole_card_dealt: Annotated[_Ordinal, *one_of(_Ordinal)]
    play_order: Annotated[_PlayOrder, *one_of(_PlayOrder)]
    dealer_hits_soft_17: Switch
    dealer_blackjack_takes: Annotated[_Takes, *one_of(_Takes)]
    win_pays: Odds
    blackjack_pays: Odds
    card_on_21: Switch
    must_draw_to_12: Switch
    charlie_cards: Annotated[
        int, from_to(0, 10), AfterValidator(_is_a_charlie), Field(description="0 for none, or 5 to 10")
    ]
    charlie_beats_blackjack: Switch
    maximum_covers: Annotated[_Covers, *one_of(_Covers)]

    double_on: Annotated[_DoubleOn, *one_of(_DoubleOn)]
    double_with_ace: Switch
    doubled_ace_counts_11: Switch
    double_after_split: Switch
    double_split_aces: Switch
    double_for_less: Switch
    back_bettor_may_decline_double: Switch

    split_by: Annotated[_SplitBy, *one_of(_SplitBy)]
    max_hands: Annotated[int, from_to(1, 8)]
    split_second_cards: Annotated[_SecondCards, *one_of(_SecondCards)]
    hit_split_aces: Switch
    resplit_aces: Switch
    blackjack_after_split: Annotated[_AfterSplit, *one_of(_AfterSplit)]
    back_bettor_may_decline_split: Switch

    insurance: Switch
    insurance_pays: Odds
    insure_blackjack: Switch
    even_money: Switch
    insurance_rounds_up: Switch
    insurance_closes_at_call: Switch
    insurance_outlives_hand: Switch

    surrender: Switch
    surrender_when: Annotated[_When, *one_of(_When)]
    surrender_against_ace: Switch
    surrender_binds_box: Switch

    pairs: Switch
    pairs_mixed_pays: Odds
    pairs_coloured_pays: Odds
    pairs_suited_pays: Odds
    side_bets: Annotated[
        tuple[SideBet, ...],
        Field(max_length=MAX_SIDE_BETS, description=f"a list of up to {MAX_SIDE_BETS} names or definitions"),
    ]

    currency_decimals: Annotated[int, from_to(0, 2)]
    round_to_chip: Annotated[_Rounding, *one_of(_Rounding)]
    smallest_chip: Amount

    extra_card_remedy: Annotated[_OfferOrBurn, *one_of(_OfferOrBurn)]
    misplaced_card_remedy: Annotated[_MoveOrBurn, *one_of(_MoveOrBurn)]
    stood_short_remedy: Annotated[_FinishOrVoid, *one_of(_FinishOrVoid)]
    wrong_stake_remedy: Annotated[_ReturnOrCap, *one_of(_ReturnOrCap)]

    @cached_property
    def bonus_pairs(self) -> SideBet:
        pays = (
            PayLine("Same suit", "one_rank suited", self.pairs_suited_pays),
            PayLine("Same colour", "one_rank one_colour unsuited", self.pairs_coloured_pays),
            PayLine("Mixed", "one_rank two_colours", self.pairs_mixed_pays),
        )
        return SideBet("pairs", "Bonus Pairs", "box_first_two", "opening_deal", pays)

    @cached_property
    def offered(self) -> Mapping[str, SideBet]:
        """The side bets on offer, by name."""
        return {bet.name: bet for bet in (self.bonus_pairs,) * self.pairs + self.side_bets}

    def to_dict(self) -> dict[str, Any]:
        """Every setting, ready for JSON. Decimals are strings, and a side bet as shipped is its name."""
        return dict(self._settings)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = _adapter(HouseRules).dump_python(self, mode="json", exclude_none=True)
        written = zip(self.side_bets, settings["side_bets"], strict=True)
        settings["side_bets"] = [
            bet.name if bet in shipped_side_bets().values() else full for bet, full in written
        ]
        return settings

    @staticmethod
    def from_dict(settings: Mapping[str, object], source: object = "the rules") -> "HouseRules":
        """The preset named by `extends`, with the other settings over it. Raises SettingsError."""
        if unknown := [key for key in settings if key not in _SETTINGS]:
            raise unknown_setting(source, unknown[0], _SETTINGS)
        if "extends" not in settings:
            raise SettingsError(
                f'{source}: say which preset it changes, as extends = "mkd": {_PRESET_NAMES}.'
            )
        base = str(settings["extends"]).strip().lower()
        whole = _preset_settings(base if base in PRESETS else "mkd") | dict(settings)
        whole["side_bets"] = _defined(whole["side_bets"], source)
        try:
            rules: HouseRules = _adapter(HouseRules).validate_python(whole)
        except ValidationError as error:
            raise _explain(error, whole, source) from None
        _refuse_contradictions(rules, settings, source)
        return rules

    def overrides(self) -> dict[str, Any]:
        """The settings that differ from the preset."""
        base = preset(self.extends).to_dict()
        return {key: value for key, value in self.to_dict().items() if value != base[key]}


_SETTINGS = [setting.name for setting in fields(HouseRules)]
_PRESET_NAMES = ", ".join(PRESETS)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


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
        f"Use one of {_PRESET_NAMES}, or the path of a TOML file."
    )


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # The name is too long, or its folder is closed to us.
        return False


@cache
def _preset_settings(name: str) -> dict[str, Any]:
    """A preset's file may leave out what it shares with mkd."""
    return ({} if name == "mkd" else _preset_settings("mkd")) | load_toml(
        _FOLDER / f"{name}.toml", exact=True
    )


@cache
def _shipped_definitions() -> dict[str, Any]:
    return load_toml(_FOLDER / "side_bets.toml", exact=True)


@cache
def shipped_side_bets() -> Mapping[str, SideBet]:
    definitions = _shipped_definitions().items()
    return {name: _adapter(SideBet).validate_python({"name": name, **bet}) for name, bet in definitions}


def _defined(side_bets: object, source: object) -> object:
    """Each as a whole definition. One with a shipped bet's name needs only what differs from that."""
    if isinstance(side_bets, str):
        side_bets = _listed(side_bets, source)
    if isinstance(side_bets, Mapping):
        side_bets = [
            {"name": name, **bet} if isinstance(bet, Mapping) else bet for name, bet in side_bets.items()
        ]
    if not isinstance(side_bets, list):
        return side_bets
    shipped, whole = _shipped_definitions(), []
    for bet in side_bets:
        if isinstance(bet, str):
            if (name := re.sub(r"[\s-]+", "_", bet.strip().lower())) not in shipped:
                raise bad_setting(source, "side_bets", bet, f"{', '.join(shipped)}, or define the bet")
            bet = {"name": name}
        whole.append(shipped.get(str(bet.get("name")), {}) | dict(bet) if isinstance(bet, Mapping) else bet)
    return whole


def _listed(text: str, source: object) -> object:
    """A line of the notation gives names with commas, or definitions as JSON."""
    try:
        return json.loads(text) if text.startswith("[") else text.replace(",", " ").split()
    except (ValueError, RecursionError):
        raise bad_setting(source, "side_bets", text, "names with commas between them, or JSON") from None


def _explain(error: ValidationError, settings: Mapping[str, Any], source: object) -> SettingsError:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "unexpected_keyword_argument")
    path, kind = first["loc"], first["type"]
    owner: type = PayLine if len(path) > 4 else SideBet if len(path) > 2 else HouseRules
    key = next(str(part) for part in reversed(path) if isinstance(part, str))
    if len(path) > 1 and isinstance(bet := settings["side_bets"][path[1]], Mapping):
        source = f"{source}, side bet {str(bet.get('name', int(path[1]) + 1))[:40]!r}"
    if kind == "unexpected_keyword_argument":
        return unknown_setting(source, key, [field.name for field in fields(owner)])
    if kind == "value_error" and len(path) == 2:
        return SettingsError(f"{source}: {first['msg'].removeprefix('Value error, ')}.")
    described = _adapter(owner).json_schema()["properties"].get(key, {})
    allowed = described.get("description", "an amount over 0")
    if kind == "missing":
        return SettingsError(f"{source}: {key} is missing. Give {allowed}.")
    return bad_setting(source, key, settings[key] if len(path) == 1 else first["input"], allowed)


def _refuse_contradictions(rules: HouseRules, given: Mapping[str, Any], source: object) -> None:
    """Refuse a file that switches something on which another setting makes impossible."""
    no_double = rules.double_on == "none" and 'double_on = "none"'
    no_split = rules.max_hands == 1 and "max_hands = 1"
    no_insurance = not rules.insurance and "insurance = false"
    ruled_out_by = {
        "surrender_against_ace": not rules.surrender and "surrender = false",
        "insure_blackjack": no_insurance,
        "even_money": no_insurance,
        "double_for_less": no_double,
        "double_after_split": no_double or no_split,
        "double_split_aces": no_double or (not rules.double_after_split and "double_after_split = false"),
        "hit_split_aces": no_split,
        "resplit_aces": rules.max_hands < 3 and f"max_hands = {rules.max_hands}",
    }
    # A full set of settings repeats what it inherits, which is no contradiction.
    is_full = given.keys() >= {
        "name",
        "surrender",
        "surrender_against_ace",
        "insure_blackjack",
        "resplit_aces",
    }
    for key, other in ruled_out_by.items():
        if other and given.get(key) and not (is_full and _preset_settings(rules.extends)[key]):
            raise SettingsError(f"{source}: {key} = true contradicts {other}. Change one of them.")
    uses_chip = rules.round_to_chip != "no" or rules.insurance_rounds_up
    if uses_chip and rules.smallest_chip != round(rules.smallest_chip, rules.currency_decimals):
        raise SettingsError(
            f"{source}: smallest_chip = {rules.smallest_chip} contradicts "
            f"currency_decimals = {rules.currency_decimals}. Change one of them."
        )
    names = [bet.name for bet in rules.side_bets]
    if taken := [
        name for name in names if names.count(name) > 1 or name in ("main", "insurance", "pairs", "none")
    ]:
        raise SettingsError(f"{source}: the side bet's name {taken[0]!r} is taken. Give each its own.")
    if number := next(filter(str.isdigit, names), None):
        raise SettingsError(
            f"{source}: the side bet's name {number!r} reads as an amount. Put a letter in it."
        )
