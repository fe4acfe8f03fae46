"""From a line to its event, with an error that says what to write instead."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from table_controller.game import events as ev
from table_controller.game.cards import parse_card
from table_controller.game.errors import NotationError
from table_controller.game.events import Event
from table_controller.game.judging.irregularities import ERRORS
from table_controller.game.money import parse_amount
from table_controller.game.notation.words import (
    MAX_LINE,
    bet_name_in,
    bettor_in,
    box_in,
    build,
    gain_in,
    hand_in,
    number_in,
    one_of,
    seat_in,
    split_line,
    target_in,
    text_in,
)
from table_controller.game.sheet.rules import PRESETS, HouseRules, load_rules

_STAKE_OPTIONS = ("in_time", "inferred", "late", "joined", "counted")
_DECISION_VERBS = ("stand", "double", "split", "surrender", "hit")


def _read_stake(kind: Any, words: list[str], **named: str) -> Any:
    box, bettor = seat_in(words[0])
    has_amount = len(words) > 1 and words[1].lower().replace("-", "_") not in _STAKE_OPTIONS
    amount = parse_amount(words[1]) if has_amount else None
    options = words[1 + has_amount :]
    if options and options[0][0].isdigit():
        raise ValueError(f"the amount '{words[1]} {options[0][:20]}' has a space in it, or is two amounts")
    return build(kind, options, box, amount, bettor if kind is ev.Bet else bettor or 1, **named)


def _read_side(words: list[str]) -> Any:
    if (name := bet_name_in(words[1])) in ("main", "insurance") or name.isdigit():
        raise ValueError(f"{name!r} is not the name of a side bet")
    return _read_stake(ev.Side, [words[0], *words[2:]], name=name)


def _read_even_money(words: list[str]) -> Any:
    box, bettor = seat_in(words[0])
    return build(ev.EvenMoney, words[1:], box, bettor or 1)


def _read_player(words: list[str]) -> ev.Player:
    box, bettor = seat_in(words[0])
    return ev.Player(box, " ".join(map(text_in, [words[1], *words[2:]])), bettor or 1)


def _read_deal(words: list[str]) -> Any:
    deal = build(ev.Deal, words[2:], parse_card(words[0]), target_in(words[1]))
    if deal.down and deal.to.box:
        raise ValueError("only the dealer's hole card is dealt down")
    return deal


def _read_revision(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith("round=")]
    play = [parse_line(text_in(word)) for word in words[1:] if word not in options]
    if not all(map(ev.is_revisable, play)):
        raise ValueError("a revision holds only cards, decisions, insurance and inferred bets")
    return build(ev.Revise, options, number_in(words[0]), tuple(play))


def _read_decision(kind: Any, words: list[str]) -> Any:
    box, hand = hand_in(words[0])
    if kind in (ev.Stand, ev.Hit):
        return build(kind, words[1:], box, hand)
    options, bettors, named = words[1:], [], {}
    if kind is ev.Double and "for" in (lowered := [word.lower() for word in options]):
        place = lowered.index("for")
        named["amount"] = parse_amount(options.pop(place + 1))
        if not named["amount"]:
            raise ValueError("a double is for more than 0")
        del options[place]
    if options and options[0].lower() == "without":
        del options[0]
        while options and options[0][0].isdigit():
            bettors += [bettor_in(bettor) for bettor in options.pop(0).split(",") if bettor]
        if not bettors:
            raise ValueError("'without' names no bettor")
    return build(kind, options, box, hand, without=tuple(bettors), **named)


def _read_limits(words: list[str]) -> ev.Limits:
    is_named = words[0].lower() != "none" and bool(re.search(r"[a-zA-Z+]", words[0])) and len(words) > 1
    is_named = is_named and (len(words) > 2 or words[1].lower() == "none" or words[0].lower() == "pairs")
    bet, words = bet_name_in(words[0]) if is_named else "main", words[is_named:]
    if [word.lower() for word in words] == ["none"]:
        words = ["none", "none"]
    minimum, maximum = (
        None if word.lower() == "none" else parse_amount(word) for word in (words[0], words[1])
    )
    rest = words[2:]
    if maximum is not None and not rest and (maximum == 0 or maximum < (minimum or 0)):
        raise ValueError(f"the maximum {words[1]} must be over 0, and no less than the minimum")
    limits: ev.Limits = build(ev.Limits, rest, minimum, maximum, bet)
    return limits


def _read_paid(words: list[str]) -> Any:
    box, bettor = seat_in(words[0])
    return build(ev.Paid, words[2:], box, gain_in(words[1]), bettor or 1)


def _read_shoe(words: list[str]) -> Any:
    counts = [word.partition("=") for word in words if "=" in word]
    numbers = {name.lower(): number_in(count, "count", 10**6) for name, _, count in counts}
    burns = numbers.pop("burns", 0)
    seen = tuple((parse_card(card), copies) for card, copies in numbers.items())
    return build(ev.ShoeState, [word for word in words if "=" not in word], burns=burns, seen=seen)


def _read_insert(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith(("round=", "back="))]
    told = [word for word in words[1:] if word not in options]
    if told[0].lower() not in (*_DECISION_VERBS, "bet", "insure", "deal"):
        raise ValueError("only a decision, a bet, insurance or a card can come before a card")
    return build(ev.Insert, options, number_in(words[0]), _READERS[told[0].lower()][0](told[1:]))


def _read_mend(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith(("round=", "joined", "by=", "why="))]
    verb, *rest = [word for word in words if word not in options] or [""]
    return build(ev.Mend, options, _CORRECTIONS[one_of(_CORRECTIONS)(verb)](rest))


def _read_retract(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith("round=")]
    verb, *rest = [word for word in words[1:] if word not in options] or [""]
    return build(ev.Retract, options, number_in(words[0]), _READERS[one_of(_DECISION_VERBS)(verb)][0](rest))


def _read_burn(words: list[str]) -> Any:
    if words and words[0].lower() == "next":
        return build(ev.BurnNext, words[1:])
    return build(ev.Burn, words[1:], parse_card(words[0]) if words else None)


def _read_silent(words: list[str]) -> ev.Silence:
    if words[0].lower() == "none" and len(words) == 1:
        return ev.Silence()
    return ev.Silence(tuple(map(one_of(("all", *ERRORS)), words)))


def _read_insurance(words: list[str]) -> Any:
    one_of(("closed",))(words[0])
    return build(ev.InsuranceClosed, words[1:])


def _read_rules(words: list[str], folder: Path | None = None) -> ev.SetRules:
    if words[0].lower() not in PRESETS:
        if folder is None:
            raise ValueError(f"no file is read here: name a preset: {', '.join(PRESETS)}")
        return ev.SetRules(load_rules(" ".join(map(text_in, words)), folder))
    settings: dict[str, object] = {"extends": words[0]}
    for word in words[1:]:
        key, _, value = word.partition("=")
        number = int(value) if value.isascii() and value.isdigit() and len(value) < 20 else None
        settings[key.lower()] = {"true": True, "false": False}.get(
            value.lower(), text_in(value, MAX_LINE) if number is None else number
        )
    return ev.SetRules(HouseRules.from_dict(settings, "rules"))


def _simple(kind: Any, *readers: Callable[[str], Any]) -> Callable[[list[str]], Any]:
    return lambda words: build(
        kind, words[len(readers) :], *(read(words[i]) for i, read in enumerate(readers))
    )


# Each verb's reader, and a line to copy.
_READERS: dict[str, tuple[Callable[[list[str]], Event], str]] = {
    "bet": (lambda words: _read_stake(ev.Bet, words), "bet 1 100"),
    "pairs": (lambda words: _read_stake(ev.Side, words, name="pairs"), "pairs 1/2 10"),
    "side": (_read_side, "side 1/2 21+3 10"),
    "even_money": (_read_even_money, "even_money 1/2"),
    "player": (_read_player, 'player 1/2 "P3"'),
    "insure": (lambda words: _read_stake(ev.Insure, words), "insure 1/2 50"),
    "insurance": (_read_insurance, "insurance closed"),
    "deal": (_read_deal, "deal 8S 1"),
    "reveal": (lambda words: build(ev.Reveal, words[1:], parse_card(words[0]) if words else None), "reveal"),
    "hit": (lambda words: _read_decision(ev.Hit, words), "hit 3"),
    "stand": (lambda words: _read_decision(ev.Stand, words), "stand 1.2"),
    "double": (lambda words: _read_decision(ev.Double, words), "double 1 without 2"),
    "split": (lambda words: _read_decision(ev.Split, words), "split 1 without 2"),
    "surrender": (lambda words: _read_decision(ev.Surrender, words), "surrender 1"),
    "clear": (_simple(ev.Clear), "clear"),
    "shuffle": (_simple(ev.Shuffle), "shuffle"),
    "burn": (_read_burn, "burn 5D"),
    "cut": (_simple(ev.CutCard), "cut"),
    "refill": (_simple(ev.Refill), "refill"),
    "dealer": (_simple(ev.DealerChange, text_in), 'dealer "D17"'),
    "table": (_simple(ev.SetMode, one_of(get_args(ev.Mode))), "table paused"),
    "rules": (_read_rules, "rules european"),
    "limits": (_read_limits, "limits 10 500"),
    "silent": (_read_silent, "silent card_mismatch"),
    "round": (_simple(ev.RoundNumber, number_in), "round 17"),
    "shoe": (_read_shoe, "shoe counted burns=1 AS=3"),
    "sensed": (_simple(ev.Sensed, one_of(get_args(ev.SensorCode))), "sensed card_moved at=1 card=5"),
    "paid": (_read_paid, "paid 1/2 150"),
    "chips": (
        _simple(ev.ChipReport, one_of(get_args(ev.ChipCode)), box_in),
        "chips mispay 3 reason=overpaid due=50 seen=75",
    ),
    "mark": (
        _simple(ev.Mark, one_of(("needs_confirmation", "single_source", "weighing", "weighed"))),
        "mark single_source",
    ),
    "confirm": (_simple(ev.Confirm), "confirm"),
    "face": (_simple(ev.Face, number_in, parse_card), "face 5 TD"),
    "undo": (_simple(ev.Undo), "undo"),
    "reassign": (
        _simple(ev.Reassign, number_in, lambda text: None if text.lower() == "none" else target_in(text)),
        "reassign 7 2",
    ),
    "before": (_read_insert, "before 7 double 1"),
    "retract": (_read_retract, "retract 7 double 1"),
    "revise": (_read_revision, 'revise 5 "double 1" "deal 9C 1"'),
    "mend": (_read_mend, "mend before 7 double 1"),
    "ruling": (
        _simple(ev.Ruling, one_of(get_args(ev.Action))),
        'ruling burn by="Supervisor 1" why="Overdraw"',
    ),
}
_CORRECTIONS: dict[str, Callable[[list[str]], Any]] = {
    **{verb: _READERS[verb][0] for verb in ("bet", "pairs", "side", "insure", "even_money", "face", "undo")},
    **{verb: _READERS[verb][0] for verb in ("reassign", "before", "retract")},
    "drop": _simple(ev.Drop, number_in),
    "unburn": _simple(ev.Unburn, number_in),
    "reopen": _simple(ev.Reopen),
}


def parse_line(text: str, folder: Path | None = None) -> Event | None:
    """The line's event, or None if it is blank or a comment. Only with a `folder` may it name a file."""
    words = split_line(text)
    if not words:
        return None
    verb = words[0].lower().replace("-", "_")
    if verb not in _READERS:
        close = get_close_matches(verb[:30], _READERS, n=1)
        advice = f"did you mean {close[0]!r}?" if close else f"a line begins with {', '.join(_READERS)}"
        raise NotationError(f"{words[0][:30]!r} is not a word of the round notation: {advice}")
    try:
        return _read_rules(words[1:], folder) if verb == "rules" else _read_words(verb, *words[1:])
    except IndexError:
        raise NotationError(f"{verb} needs more words, as in: {_READERS[verb][1]}") from None
    except ValueError as error:
        example = "" if ": " in str(error) else f". A line that would do: {_READERS[verb][1]}"
        raise NotationError(f"{str(error).rstrip('.')}{example}") from None


@lru_cache(maxsize=4096)
def _read_words(verb: str, *words: str) -> Event:
    return _READERS[verb][0](list(words))
