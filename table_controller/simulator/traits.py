"""Draws a shift's habits or its noise from a table of traits."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from random import Random
from typing import Any


class UnknownTrait(ValueError):
    """A habit or a kind of noise was asked for that the simulator does not have."""


@dataclass(frozen=True)
class Trait:
    """`share` of all shifts have it, and `draw` gives the settings that it changes.

    Traits that change the same setting are rivals, and no shift has two of those.
    """

    about: str
    share: float
    draw: Callable[[Random], dict[str, Any]]
    is_held_out: bool = False


def named(text: str, traits: Mapping[str, Trait], groups: Collection[str]) -> list[str]:
    """The traits of a list such as "careless,pointing". Raises UnknownTrait."""
    names = text.lower().replace("-", "_").replace(",", " ").split()
    for name in names or [""]:
        if name not in traits:
            close = get_close_matches(name, [*traits, *groups], 1, 0.75)
            hint = f" Did you mean {close[0]}?" if close and close[0] not in groups else ""
            raise UnknownTrait(
                f"{name[:40]!r} is not known here.{hint} Give just one of {', '.join(groups)}, "
                f"or any of these with commas between: {', '.join(traits)}."
            )
    return names


def by_chance(traits: Mapping[str, Trait], seed: int) -> list[str]:
    """Each with its own share, in shuffled order so that no rival always wins."""
    names = [name for name, trait in traits.items() if Random(f"{seed} has {name}").random() < trait.share]
    return sorted(names, key=lambda name: Random(f"{seed} ranks {name}").random())


def settings_of(names: Iterable[str], traits: Mapping[str, Trait], seed: int) -> dict[str, Any]:
    """Of rivals the first is kept. A trait draws the same values whatever others there are."""
    settings: dict[str, Any] = {}
    kept = []
    for name in names:
        drawn = traits[name].draw(Random(f"{seed} draws {name}"))
        if settings.keys().isdisjoint(drawn):
            settings |= drawn
            kept.append(name)
    return settings | {"traits": tuple(sorted(kept))}


def happens(rng: Random, share: float) -> bool:
    """A trait that is off draws nothing, and so leaves a seed's other chances as they were."""
    return share > 0 and rng.random() < share
