"""The words of a line: numbers, hands, texts and options."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from decimal import Decimal
from typing import Any, get_args

from table_controller.game import events as ev
from table_controller.game.cards import parse_card
from table_controller.game.errors import NotationError
from table_controller.game.events import DEALER, Target
from table_controller.game.money import format_amount, parse_amount

MAX_LINE = 100_000  # for `rules`, which may spell out a house's own side bets
_MAX_OTHER_LINE = 10_000
MAX_TEXT = 1000

_WORD = re.compile(r'\s*(?:(#.*)|((?:[^\s"#]|"(?:[^"\\]|\\.)*")+)|(\S))', re.DOTALL)
_INVISIBLE = str.maketrans("\u200b\u2060\ufeff\x1a", "    ")
_OPTION_NAMES = {"card_number": "card"}


def split_line(text: str) -> list[str]:
    """A line's words, without its comment. Quoted text stays in one word, with its quotes."""
    longest = MAX_LINE if text.startswith("rules ") else _MAX_OTHER_LINE
    if len(text) > longest:
        raise NotationError(f"the line is longer than {longest:,} characters")
    if '"' not in text:
        text = text.replace("“", '"').replace("”", '"')
    if '"' not in text.partition("#")[0]:
        return text.partition("#")[0].translate(_INVISIBLE).split()
    found = _WORD.findall(text.strip().strip("\ufeff"))
    if any(stray for _, _, stray in found):
        raise NotationError("a quotation mark is not closed")
    return [word for _, word, _ in found if word]


def number_in(text: str, what: str = "number", highest: int = 10**12) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= highest):
        raise ValueError(f"{text[:20]!r} is not a {what}: write a whole number from 1 to {highest}")
    return int(text)


def box_in(text: str) -> int:
    return number_in(text, "box", 99)


def bettor_in(text: str) -> int:
    return number_in(text, "bettor", 99)


def hand_in(text: str) -> Target:
    box, *hand = re.split("[.,]", text, maxsplit=1)
    return Target(box_in(box), number_in(hand[0], "hand", 99) if hand else 1)


def target_in(text: str) -> Target:
    return DEALER if text.lower() == "dealer" else hand_in(text)


def seat_in(text: str) -> tuple[int, int | None]:
    box, slash, bettor = text.partition("/")
    return box_in(box), bettor_in(bettor) if slash else None


def bet_name_in(word: str) -> str:
    if not re.fullmatch(ev.BET_NAME, word.lower()):
        raise ValueError(f"{word[:40]!r} is not the name of a bet")
    return word.lower()


def gain_in(word: str) -> Decimal:
    """An amount that may have a sign."""
    amount = parse_amount(word[1:] if word.startswith(("+", "-", "−")) else word)
    return -amount if word.startswith(("-", "−")) else amount


def _seconds_in(word: str) -> float:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", word):
        raise ValueError(f"{word[:20]!r} is not a number of seconds, such as 2.5")
    return float(word)


def text_in(word: str, longest: int = MAX_TEXT) -> str:
    try:
        text = str(json.loads(word, strict=False)) if word.startswith('"') else word
    except ValueError:
        text = word.strip('"')  # A Windows path, whose backslashes are no escapes.
    if len(text) > longest:
        raise ValueError(f"a text is longer than {longest} characters: shorten it")
    return text.encode(errors="replace").decode()


def quoted(text: str) -> str:
    """On one line, whatever it holds."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def one_of(choices: Iterable[str]) -> Callable[[str], Any]:
    def read(text: str) -> str:
        if (word := text.lower().replace("-", "_")) not in choices:
            raise ValueError(f"{text[:30]!r} is not one of {', '.join(choices)}")
        return word

    return read


_OPTIONS: dict[str, Callable[[str], Any]] = {
    "round": number_in,
    "flag": number_in,
    "card_number": number_in,
    "box": box_in,
    "hand": lambda text: number_in(text, "hand", 99),
    "at": target_in,
    "to": target_in,
    "shoe": parse_card,
    "felt": parse_card,
    "face": parse_card,
    "bet": bet_name_in,
    "by": text_in,
    "why": text_in,
    "detail": text_in,
    "back": number_in,
    "gap": one_of(get_args(ev.Gap)),
    "reason": one_of(get_args(ev.ChipReason)),
    "due": gain_in,
    "seen": gain_in,
    "before_s": _seconds_in,
    "after_s": _seconds_in,
    "really": one_of(("twice", "burn", "next_round")),
}


def build(kind: Any, options: list[str], *needed: Any, **named: Any) -> Any:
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


def options_of(event: Any, *written: str) -> list[str]:
    """The fields that are not at their defaults, besides those already written."""
    words = []
    for field in fields(event):
        value, name = getattr(event, field.name), _OPTION_NAMES.get(field.name, field.name)
        if field.name not in written and value != field.default:
            value = format_amount(value) if isinstance(value, Decimal) else value
            is_text = _OPTIONS.get(field.name) is text_in
            words.append(name if value is True else f"{name}={quoted(value) if is_text else value}")
    return words
