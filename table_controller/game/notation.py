"""The round notation: one line for each event, written plainly and read as people type it.

A line is a verb, the words that it needs, and then any options: `inferred`, `round=3`, `why="Misdeal"`.
An option has the name of its event's field, so most lines are read and written by the same few functions.
"""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from decimal import Decimal
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from table_controller.game import events as ev
from table_controller.game.cards import parse_card
from table_controller.game.errors import NotationError
from table_controller.game.events import DEALER, Event, Target
from table_controller.game.irregularities import ERRORS
from table_controller.game.money import format_amount, parse_amount
from table_controller.game.rules import PRESETS, HouseRules, load_rules

MAX_LINE = 10_000
MAX_TEXT = 1000

_WORD = re.compile(r'\s*(?:(#.*)|((?:[^\s"#]|"(?:[^"\\]|\\.)*")+)|(\S))', re.DOTALL)
_INVISIBLE = str.maketrans("\u200b\u2060\ufeff\x1a", "    ")
_OPTION_NAMES = {"card_number": "card"}
_STAKE_OPTIONS = ("in_time", "inferred", "late", "joined")
_DECISION_VERBS = ("stand", "double", "split", "surrender")


# Words


def _number(text: str, what: str = "number", highest: int = 10**12) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= highest):
        raise ValueError(f"{text[:20]!r} is not a {what}: write a whole number from 1 to {highest}")
    return int(text)


def _box(text: str) -> int:
    return _number(text, "box", 99)


def _bettor(text: str) -> int:
    return _number(text, "bettor", 99)


def _hand(text: str) -> Target:
    box, *hand = re.split("[.,]", text, maxsplit=1)
    return Target(_box(box), _number(hand[0], "hand", 99) if hand else 1)


def _target(text: str) -> Target:
    return DEALER if text.lower() == "dealer" else _hand(text)


def _seat(text: str) -> tuple[int, int | None]:
    box, slash, bettor = text.partition("/")
    return _box(box), _bettor(bettor) if slash else None


def _text(word: str) -> str:
    try:
        text = str(json.loads(word, strict=False)) if word.startswith('"') else word
    except ValueError:
        text = word.strip('"')  # A Windows path, whose backslashes are no escapes.
    if len(text) > MAX_TEXT:
        raise ValueError(f"a text is longer than {MAX_TEXT} characters: shorten it")
    return text.encode(errors="replace").decode()


def _quoted(text: str) -> str:
    """On one line, whatever it holds."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _choice(choices: Iterable[str]) -> Callable[[str], Any]:
    def read(text: str) -> str:
        if (word := text.lower().replace("-", "_")) not in choices:
            raise ValueError(f"{text[:30]!r} is not one of {', '.join(choices)}")
        return word

    return read


_OPTIONS: dict[str, Callable[[str], Any]] = {
    "round": _number,
    "flag": _number,
    "card_number": _number,
    "box": _box,
    "hand": lambda text: _number(text, "hand", 99),
    "at": _target,
    "to": _target,
    "shoe": parse_card,
    "felt": parse_card,
    "face": parse_card,
    "bet": _choice(get_args(ev.BetKind)),
    "by": _text,
    "why": _text,
    "detail": _text,
    "back": _number,
    "gap": _choice(get_args(ev.Gap)),
    "really": _choice(("twice", "burn", "next_round")),
}


def _build(kind: Any, options: list[str], *needed: Any, **named: Any) -> Any:
    """An event from the words that it needs and from its options."""
    free = {_OPTION_NAMES.get(f.name, f.name): f for f in fields(kind)[len(needed) :] if f.name not in named}
    for option in options:
        name, equals, value = option.partition("=")
        field = free.pop(name.lower().replace("-", "_"), None)
        if field and field.type is bool and not equals:
            named[field.name] = True
        elif field and field.name in _OPTIONS and equals:
            named[field.name] = _OPTIONS[field.name](value)
        else:
            raise ValueError(f"{option[:30]!r} is not expected here")
    if missing := [name for name, field in free.items() if field.default is MISSING]:
        raise ValueError(f"{missing[0]}=... is missing")
    return kind(*needed, **named)


def _options(event: Any, *written: str) -> list[str]:
    """The fields that are not at their defaults, besides those already written."""
    words = []
    for field in fields(event):
        value, name = getattr(event, field.name), _OPTION_NAMES.get(field.name, field.name)
        if field.name not in written and value != field.default:
            is_text = _OPTIONS.get(field.name) is _text
            words.append(name if value is True else f"{name}={_quoted(value) if is_text else value}")
    return words


# Reading


def _read_stake(kind: Any, words: list[str]) -> Any:
    box, bettor = _seat(words[0])
    has_amount = len(words) > 1 and words[1].lower().replace("-", "_") not in _STAKE_OPTIONS
    amount = parse_amount(words[1]) if has_amount else None
    options = words[1 + has_amount :]
    if options and options[0][0].isdigit():
        raise ValueError(f"the amount '{words[1]} {options[0][:20]}' has a space in it, or is two amounts")
    return _build(kind, options, box, amount, bettor if kind is ev.Bet else bettor or 1)


def _read_decision(kind: Any, words: list[str]) -> Any:
    box, hand = _hand(words[0])
    if kind is ev.Stand:
        return _build(kind, words[1:], box, hand)
    options, bettors = words[1:], []
    if options and options[0].lower() == "without":
        del options[0]
        while options and options[0][0].isdigit():
            bettors += [_bettor(bettor) for bettor in options.pop(0).split(",") if bettor]
        if not bettors:
            raise ValueError("'without' names no bettor")
    return _build(kind, options, box, hand, without=tuple(bettors))


def _read_limits(words: list[str]) -> ev.Limits:
    is_pairs = words[0].lower() == "pairs"
    words = words[is_pairs:]
    if [word.lower() for word in words] == ["none"]:
        words = ["none", "none"]
    minimum, maximum = (
        None if word.lower() == "none" else parse_amount(word) for word in (words[0], words[1])
    )
    rest = words[2:]
    if maximum is not None and not rest and (maximum == 0 or maximum < (minimum or 0)):
        raise ValueError(f"the maximum {words[1]} must be over 0, and no less than the minimum")
    limits: ev.Limits = _build(ev.Limits, rest, minimum, maximum, "pairs" if is_pairs else "main")
    return limits


def _read_paid(words: list[str]) -> Any:
    box, bettor = _seat(words[0])
    amount = parse_amount(words[1][1:] if words[1][0] in "+-−" else words[1])
    return _build(ev.Paid, words[2:], box, -amount if words[1][0] in "-−" else amount, bettor or 1)


def _read_shoe(words: list[str]) -> Any:
    counts = [word.partition("=") for word in words if "=" in word]
    numbers = {name.lower(): _number(count, "count", 10**6) for name, _, count in counts}
    burns = numbers.pop("burns", 0)
    seen = tuple((parse_card(card), copies) for card, copies in numbers.items())
    return _build(ev.ShoeState, [word for word in words if "=" not in word], burns=burns, seen=seen)


def _read_insert(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith(("round=", "back="))]
    told = [word for word in words[1:] if word not in options]
    if told[0].lower() not in (*_DECISION_VERBS, "bet", "insure", "deal"):
        raise ValueError("only a decision, a bet, insurance or a card can come before a card")
    return _build(ev.Insert, options, _number(words[0]), _READERS[told[0].lower()][0](told[1:]))


def _read_mend(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith(("round=", "joined", "by=", "why="))]
    verb, *rest = [word for word in words if word not in options] or [""]
    return _build(ev.Mend, options, _CORRECTIONS[_choice(_CORRECTIONS)(verb)](rest))


def _read_retract(words: list[str]) -> Any:
    options = [word for word in words if word.lower().startswith("round=")]
    verb, *rest = [word for word in words[1:] if word not in options] or [""]
    return _build(ev.Retract, options, _number(words[0]), _READERS[_choice(_DECISION_VERBS)(verb)][0](rest))


def _read_burn(words: list[str]) -> Any:
    if words and words[0].lower() == "next":
        return _build(ev.BurnNext, words[1:])
    return _build(ev.Burn, words[1:], parse_card(words[0]) if words else None)


def _read_silent(words: list[str]) -> ev.Silence:
    if words[0].lower() == "none" and len(words) == 1:
        return ev.Silence()
    return ev.Silence(tuple(map(_choice(("all", *ERRORS)), words)))


def _read_insurance(words: list[str]) -> Any:
    _choice(("closed",))(words[0])
    return _build(ev.InsuranceClosed, words[1:])


def _read_rules(words: list[str], folder: Path | None = None) -> ev.SetRules:
    if words[0].lower() not in PRESETS:
        if folder is None:
            raise ValueError(f"no file is read here: name a preset, {' or '.join(PRESETS)}")
        return ev.SetRules(load_rules(" ".join(map(_text, words)), folder))
    settings: dict[str, object] = {"extends": words[0]}
    for word in words[1:]:
        key, _, value = word.partition("=")
        number = int(value) if value.isascii() and value.isdigit() and len(value) < 20 else None
        settings[key.lower()] = {"true": True, "false": False}.get(
            value.lower(), _text(value) if number is None else number
        )
    return ev.SetRules(HouseRules.from_dict(settings, "rules"))


def _simple(kind: Any, *readers: Callable[[str], Any]) -> Callable[[list[str]], Any]:
    return lambda words: _build(
        kind, words[len(readers) :], *(read(words[i]) for i, read in enumerate(readers))
    )


# Each verb's reader, and a line to copy.
_READERS: dict[str, tuple[Callable[[list[str]], Event], str]] = {
    "bet": (lambda words: _read_stake(ev.Bet, words), "bet 1 100"),
    "pairs": (lambda words: _read_stake(ev.Pairs, words), "pairs 1/2 10"),
    "insure": (lambda words: _read_stake(ev.Insure, words), "insure 1/2 50"),
    "insurance": (_read_insurance, "insurance closed"),
    "deal": (_simple(ev.Deal, parse_card, _target), "deal 8S 1"),
    "stand": (lambda words: _read_decision(ev.Stand, words), "stand 1.2"),
    "double": (lambda words: _read_decision(ev.Double, words), "double 1 without 2"),
    "split": (lambda words: _read_decision(ev.Split, words), "split 1 without 2"),
    "surrender": (lambda words: _read_decision(ev.Surrender, words), "surrender 1"),
    "clear": (_simple(ev.Clear), "clear"),
    "shuffle": (_simple(ev.Shuffle), "shuffle"),
    "burn": (_read_burn, "burn 5D"),
    "cut": (_simple(ev.CutCard), "cut"),
    "refill": (_simple(ev.Refill), "refill"),
    "dealer": (_simple(ev.DealerChange, _text), 'dealer "D17"'),
    "table": (_simple(ev.SetMode, _choice(get_args(ev.Mode))), "table paused"),
    "rules": (_read_rules, "rules european"),
    "limits": (_read_limits, "limits 10 500"),
    "silent": (_read_silent, "silent card_mismatch"),
    "round": (_simple(ev.RoundNumber, _number), "round 17"),
    "shoe": (_read_shoe, "shoe counted burns=1 AS=3"),
    "sensed": (_simple(ev.Sensed, _choice(get_args(ev.SensorCode))), "sensed card_moved at=1 card=5"),
    "paid": (_read_paid, "paid 1/2 150"),
    "mark": (_simple(ev.Mark, _choice(("needs_confirmation", "single_source"))), "mark single_source"),
    "confirm": (_simple(ev.Confirm), "confirm"),
    "face": (_simple(ev.Face, _number, parse_card), "face 5 TD"),
    "undo": (_simple(ev.Undo), "undo"),
    "reassign": (
        _simple(ev.Reassign, _number, lambda text: None if text.lower() == "none" else _target(text)),
        "reassign 7 2",
    ),
    "before": (_read_insert, "before 7 double 1"),
    "retract": (_read_retract, "retract 7 double 1"),
    "mend": (_read_mend, "mend before 7 double 1"),
    "ruling": (
        _simple(ev.Ruling, _choice(get_args(ev.Action))),
        'ruling burn by="Supervisor 1" why="Overdraw"',
    ),
}
_CORRECTIONS: dict[str, Callable[[list[str]], Any]] = {
    **{verb: _READERS[verb][0] for verb in ("bet", "pairs", "insure", "face", "undo")},
    **{verb: _READERS[verb][0] for verb in ("reassign", "before", "retract")},
    "drop": _simple(ev.Drop, _number),
    "unburn": _simple(ev.Unburn, _number),
    "reopen": _simple(ev.Reopen),
}


def split_line(text: str) -> list[str]:
    """A line's words, without its comment. Quoted text stays in one word, with its quotes."""
    if len(text) > MAX_LINE:
        raise NotationError(f"the line is longer than {MAX_LINE:,} characters")
    if '"' not in text:
        text = text.replace("“", '"').replace("”", '"')
    if '"' not in text.partition("#")[0]:
        return text.partition("#")[0].translate(_INVISIBLE).split()
    found = _WORD.findall(text.strip().strip("\ufeff"))
    if any(stray for _, _, stray in found):
        raise NotationError("a quotation mark is not closed")
    return [word for _, word, _ in found if word]


def parse_line(text: str, folder: Path | None = None) -> Event | None:
    """The line's event, or None if it is blank or a comment. Only with a `folder` may it name a file."""
    words = split_line(text)
    if not words:
        return None
    verb = words[0].lower()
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


# Writing

_VERBS: dict[type, str] = {
    ev.InsuranceClosed: "insurance closed",
    ev.BurnNext: "burn next",
    ev.CutCard: "cut",
    ev.SetMode: "table",
    ev.RoundNumber: "round",
    ev.DealerChange: "dealer",
    ev.SetRules: "rules",
    ev.Silence: "silent",
    ev.ShoeState: "shoe",
    ev.Insert: "before",
}


def format_event(event: Event | ev.Correction) -> str:
    """The event's line, which `parse_line` reads back as an equal event."""
    return " ".join(map(str, [_VERBS.get(type(event)) or type(event).__name__.lower(), *_words(event)]))


def _words(event: Event | ev.Correction) -> list[object]:
    match event:
        case ev.Bet() | ev.Pairs() | ev.Insure() | ev.Paid():
            is_named = event.bettor is not None if isinstance(event, ev.Bet) else event.bettor != 1
            seat = f"{event.box}/{event.bettor}" if is_named else event.box
            return [seat, *_amount(event.amount), *_options(event, "box", "bettor", "amount")]
        case ev.Stand() | ev.Double() | ev.Split() | ev.Surrender():
            bettors = getattr(event, "without", ())
            without = ["without", *bettors] if bettors else []
            return [Target(event.box, event.hand), *without, *_options(event, "box", "hand", "without")]
        case ev.Limits(minimum, maximum, bet):
            bounds = [*(_amount(minimum) or ["none"]), *(_amount(maximum) or ["none"])]
            return ["pairs", *bounds] if bet == "pairs" else [*bounds]
        case ev.SetRules(rules):
            return [rules.extends, *(f"{key}={_setting(value)}" for key, value in rules.overrides().items())]
        case ev.ShoeState():
            return [*_options(event, "seen"), *(f"{card}={copies}" for card, copies in event.seen)]
        case ev.Silence(codes):
            return [*codes] or ["none"]
        case ev.DealerChange(dealer):
            return [_quoted(dealer)]
        case ev.Burn(card):
            return [card] if card else []
        case ev.Insert(card_number, decision) | ev.Retract(card_number, decision):
            return [card_number, format_event(decision), *_options(event, "card_number", "decision")]
        case ev.Mend(correction):
            return [format_event(correction), *_options(event, "correction")]
    needed = [field.name for field in fields(event) if field.default is MISSING and field.name != "by"]
    values = (getattr(event, name) for name in needed)
    return [*("none" if value is None else value for value in values), *_options(event, *needed)]


def _amount(amount: Decimal | None) -> list[str]:
    if amount is None:
        return []
    # An exponent can make a short number a very long line.
    if not (isinstance(amount, Decimal) and amount.is_finite() and -20 < amount.adjusted() < 20):
        raise NotationError(f"the amount {amount!s:.24} is not an exact decimal of a sensible size")
    return [format_amount(amount)]


def _setting(value: object) -> str:
    return _quoted(value) if isinstance(value, str) else str(value).lower()
