"""How the sensors, the room and the installation fall short. None of it is tuned to what the table bears."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from table_controller.simulator.traits import Trait, by_chance, named, settings_of

GROUPS = ("mild", "harsh", "harshest")

_MIDDLE_MM = complex(900, 506)
# From the middle of the felt to its corners, and to the furthest card.
_CORNER_MM, _FURTHEST_CARD_MM = 1033, 865
_FELTS = ((20, 66, 140), (132, 26, 38), (84, 40, 120), (30, 32, 36), (186, 156, 108), (24, 140, 150))


@dataclass(frozen=True, slots=True)
class Delay:
    """How late a sensor's news is. With a `swing` it creeps up to `most_s` and back, by that share."""

    most_s: float = 0
    swing: float = 0
    period_s: float = 300

    def late(self, at_s: float) -> float:
        """When the news of `at_s` arrives."""
        return at_s + self.most_s * (1 - self.swing * (1 + math.cos(math.tau * at_s / self.period_s)) / 2)


@dataclass(frozen=True, slots=True)
class Warp:
    """Where the camera sees a point of the felt, given a layout that is off and a lens that bends."""

    shift_mm: complex = 0
    turn_deg: float = 0
    # The corners are calibrated, so the lens moves points between them and the middle most.
    barrel: float = 0

    def seen_at(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        if not (self.shift_mm or self.turn_deg or self.barrel):
            return x_mm, y_mm
        turn = math.radians(self.turn_deg)
        at = (complex(x_mm, y_mm) - _MIDDLE_MM) * complex(math.cos(turn), math.sin(turn)) + self.shift_mm
        at = _MIDDLE_MM + at * (1 + self.barrel * (1 - (abs(at) / _CORNER_MM) ** 2))
        return at.real, at.imag


@dataclass(frozen=True)
class Noise:
    """By default, that of a sound installation. Shares are of the cards dealt, unless they say otherwise."""

    traits: tuple[str, ...] = ()

    # With or without pixels
    shift_mm: complex = 0
    turn_deg: float = 0
    barrel: float = 0
    picture_delay: Delay = Delay()
    shoe_delay: Delay = Delay()

    # Pixels only
    felt: tuple[int, int, int] = (16, 104, 72)
    # The dealer's, from 0 for the palest to 1 for the darkest.
    skin: float | None = None
    are_sleeves_white: bool = False
    flicker_share: float = 0
    flicker_hz: float = 0

    # Sightings only: through pixels the real tracker makes its own errors.
    lag_s: float = 0.2
    late_share: float = 0.08
    late_s: float = 1.2
    # Of the cards seen late, those of which the tracker can tell how long they have lain.
    backdated_share: float = 0
    slow_to_go_share: float = 0
    missed_share: float = 0.0002
    # First read as another face, and put right within a second.
    misread_share: float = 0.01
    # Read wrongly, though never surely, for as long as it lies.
    stays_misread_share: float = 0
    # Read rightly, though never surely.
    unsure_share: float = 0
    jitter_mm: float = 3.0
    # Half hidden, so that its centre is misjudged by up to 40 mm.
    far_off_share: float = 0.005
    phantom_share: float = 0
    # Of cards that lie still. One that is moved or touched is lost ten times as often.
    broken_share: float = 0
    # Burn cards and shuffles, which a sound tracker need not report.
    loose_back_share: float = 0
    # Of the changes to a box's chips, and of the boxes in play.
    missed_chips_share: float = 0
    false_chips_share: float = 0

    @property
    def warp(self) -> Warp:
        return Warp(self.shift_mm, self.turn_deg, self.barrel)


def _noises(least: float) -> dict[str, Trait]:
    """Each trait is drawn at a strength between `least` and 1."""

    def trait(about: str, share: float, draw: Callable[[float, Random], dict[str, Any]]) -> Trait:
        return Trait(about, share, lambda rng: draw(rng.uniform(least, 1), rng))

    def scaled(about: str, share: float, **ends: tuple[float, float]) -> Trait:
        return trait(about, share, lambda x, _: {name: a + (b - a) * x for name, (a, b) in ends.items()})

    def delay(setting: str, most_s: float) -> Callable[[float, Random], dict[str, Any]]:
        # Of any length even at the harshest, since two long delays would cancel out.
        return lambda _, rng: {
            setting: Delay(
                most_s * rng.uniform(0.05, 1), rng.choice((0, rng.random())), rng.uniform(120, 600)
            )
        }

    return {
        "layout_off": trait("The layout is up to 25 mm off, shifted and turned", 0.6, _layout_off),
        "barrel": scaled("Uncorrected barrel distortion, of up to 20 mm", 0.5, barrel=(0.01, 0.05)),
        "late_picture": trait("The picture is up to 6 s behind", 0.3, delay("picture_delay", 6)),
        "late_shoe": trait("The shoe is up to 3 s late", 0.3, delay("shoe_delay", 3)),
        "any_felt": trait(
            "Blue, red, purple, black, tan or teal felt", 0.7, lambda _, rng: {"felt": rng.choice(_FELTS)}
        ),
        "any_skin": trait("Hands of any shade", 0.8, lambda _, rng: {"skin": rng.random()}),
        "white_sleeves": trait(
            "Everyone's sleeves are as white as the cards", 0.4, lambda *_: {"are_sleeves_white": True}
        ),
        "flicker": trait(
            "The light swings by up to 8%",
            0.4,
            lambda x, rng: {"flicker_share": 0.02 + 0.06 * x, "flicker_hz": rng.uniform(0.3, 4.7)},
        ),
        "misses": scaled("1 to 3% of cards are never seen", 0.7, missed_share=(0.01, 0.03)),
        "misreads": scaled(
            "Up to 4% are misread at first, 1% for good, and 8% never surely",
            0.7,
            misread_share=(0.01, 0.04),
            stays_misread_share=(0.002, 0.01),
            unsure_share=(0.02, 0.08),
        ),
        "phantoms": scaled(
            "Up to 2 in 100 cards bring a card that is not there",
            0.7,
            phantom_share=(0.005, 0.02),
            loose_back_share=(0.5, 0.9),
        ),
        "broken_tracks": scaled(
            "Up to 3% of lying cards, and 30% of moved ones, get a new track", 0.7, broken_share=(0.005, 0.03)
        ),
        "slow_tracker": scaled(
            "Up to 20% are seen, or seen to go, up to 2.5 s late",
            0.5,
            late_share=(0.1, 0.2),
            late_s=(1.5, 2.5),
            backdated_share=(0.5, 0.5),
            slow_to_go_share=(0.05, 0.2),
        ),
        "jitter": scaled(
            "Places are up to 6 mm off, and 4% far off", 0.5, jitter_mm=(3, 6), far_off_share=(0.01, 0.04)
        ),
        "chip_errors": scaled(
            "Up to 10% of stacks are missed, and 5% of boxes show a false one",
            0.7,
            missed_chips_share=(0.02, 0.1),
            false_chips_share=(0.01, 0.05),
        ),
    }


def _layout_off(strength: float, rng: Random) -> dict[str, Any]:
    off_mm, turned_share, bearing = 5 + 20 * strength, rng.uniform(-0.4, 0.4), rng.uniform(0, math.tau)
    return {
        "shift_mm": off_mm * (1 - abs(turned_share)) * complex(math.cos(bearing), math.sin(bearing)),
        "turn_deg": math.degrees(off_mm * turned_share / _FURTHEST_CARD_MM),
    }


NOISES = _noises(0)


def draw_noise(noise: str, seed: int) -> Noise:
    """`noise` is one of GROUPS, or a list of names. Raises UnknownTrait."""
    match noise.strip().lower():
        case "mild":
            return Noise()
        case "harsh":
            return Noise(**settings_of(by_chance(NOISES, seed), NOISES, seed))
        case "harshest":
            return Noise(**settings_of(NOISES, _noises(0.9), seed))
    return Noise(**settings_of(named(noise, NOISES, GROUPS), NOISES, seed))
