"""How dealers differ. None of this is tuned to what the table can follow.

A third of the habits are held out: nothing in the product may be fitted to them, and they are reported apart.
"""

from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from table_controller.simulator.traits import Trait, UnknownTrait, by_chance, named, settings_of

Range = tuple[float, float]
GROUPS = ("mild", "fitted", "held-out")


@dataclass(frozen=True)
class Manner:
    """One dealer's way of working; by default a neat one. A range is drawn from anew each time."""

    traits: tuple[str, ...] = ()
    card_interval_s: Range = (0.5, 1.0)
    # At 1, cards lie 2.5 mm and 4 degrees off, as one standard deviation.
    sloppiness: Range = (0.6, 1.5)
    # From one card to the next: across the box, and towards the dealer.
    cascade_mm: tuple[float, float] = (19, 32)
    leans_split_hands: bool = False
    is_cascade_mirrored: bool = False
    is_cascade_outward: bool = False
    cards_a_column: int | None = None
    air_pause_share: float = 0
    felt_pause_share: float = 0
    drawn_ahead_share: float = 0
    lingering_share: float = 0
    dithering_share: float = 0
    pointing_share: float = 0
    tidying_share: float = 0
    lifting_share: float = 0
    false_start_share: float = 0
    slides_one_card: bool = False
    double_deg: Range | None = None
    slanted_hit_share: float = 0
    turns_split_aces: bool = False
    row_step_mm: float = 70
    is_row_reversed: bool = False
    recentres_row: bool = False
    # How much of the hole card shows beside the upcard.
    hole_showing_mm: Range = (8, 24)
    deals_both_down: bool = False
    peeks_by_hand: bool = False
    flips_with_upcard: bool = False
    sweep: Literal["boxes first", "own cards first", "box by box"] = "boxes first"
    piles_up: bool = False
    is_quick: bool = False
    # Of the rounds with a mistake, where the first leaves room for another.
    second_mistake_share: float = 0


def _habit(about: str, share: float, *, held_out: bool = False, **settings: Any) -> Trait:
    """A list stands for a value that each dealer draws from between its two ends."""

    def draw(rng: Random) -> dict[str, Any]:
        return {name: rng.uniform(*it) if isinstance(it, list) else it for name, it in settings.items()}

    return Trait(about, share, draw, held_out)


def _cascade(about: str, across_mm: Range, along_mm: Range) -> Trait:
    def draw(rng: Random) -> dict[str, Any]:
        step_mm = rng.uniform(*across_mm), rng.uniform(*along_mm)
        return {"cascade_mm": step_mm, "leans_split_hands": rng.random() < 0.5}

    return Trait(about, 0.35, draw)


HABITS = {
    "tight_cascade": _cascade("Cards 13 to 16 mm across and 14 to 22 mm along", (13, 16), (14, 22)),
    "wide_cascade": _cascade("Cards 26 to 36 mm across and 38 to 50 mm along", (26, 36), (38, 50)),
    "mirrored_cascade": _habit("Cascades lean the other way", 0.4, is_cascade_mirrored=True),
    "outward_cascade": _habit(
        "Cascades grow towards the player", 0.25, held_out=True, is_cascade_outward=True
    ),
    "second_column": _habit("A fifth card starts a new column", 0.3, held_out=True, cards_a_column=4),
    "careless": _habit("Cards lie 5 to 8 mm and 8 to 12 degrees off", 0.35, sloppiness=(2.1, 3.1)),
    "fast": _habit("A card every 0.3 to 0.5 s", 0.25, card_interval_s=(0.3, 0.5)),
    "air_pause": _habit("Holds a card still on its way, face up", 0.35, air_pause_share=[0.08, 0.3]),
    "felt_pause": _habit("Puts a card down short, then slides it on", 0.3, felt_pause_share=[0.05, 0.2]),
    "draws_ahead": _habit(
        "Draws a hit early, and holds it face down", 0.25, held_out=True, drawn_ahead_share=[0.2, 0.6]
    ),
    "lingering": _habit("Leaves a hand on a card", 0.3, held_out=True, lingering_share=[0.1, 0.3]),
    "dithering": _habit("Waits up to 12 s for a player", 0.25, dithering_share=[0.04, 0.12]),
    "pointing": _habit("Puts a finger on the hand in turn, and nudges it", 0.4, pointing_share=[0.2, 0.8]),
    "tidying": _habit("Straightens hands, in turn or not", 0.35, tidying_share=[0.1, 0.35]),
    "lifting": _habit("Lifts a hand or its top card, and lays it back", 0.25, lifting_share=[0.03, 0.12]),
    "false_start": _habit(
        "On 14 to 16, takes up a stake or a hand, puts it back and draws", 0.2, false_start_share=[0.1, 0.3]
    ),
    "one_card_split": _habit("Splits by sliding the top card only", 0.4, slides_one_card=True),
    "slanted_double": _habit("A double's card lies at 25 to 65 degrees", 0.3, double_deg=(25, 65)),
    "upright_double": _habit("Only the second stack shows a double", 0.25, double_deg=(0, 0)),
    "slanted_hit": _habit(
        "Some hits lie at 20 to 50 degrees", 0.25, held_out=True, slanted_hit_share=[0.1, 0.3]
    ),
    "sideways_aces": _habit("A split ace's card lies crosswise", 0.5, turns_split_aces=True),
    "overlapped_row": _habit("The dealer's cards lie 18 to 40 mm apart", 0.4, row_step_mm=[18, 40]),
    "reversed_row": _habit("The dealer's row grows the other way", 0.3, held_out=True, is_row_reversed=True),
    "recentred_row": _habit("Slides the row back to the middle as it grows", 0.3, recentres_row=True),
    "hidden_hole": _habit("The upcard covers all of the hole card", 0.4, hole_showing_mm=(0, 3)),
    "open_hole": _habit(
        "The hole card lies beside the upcard", 0.25, held_out=True, hole_showing_mm=(45, 72)
    ),
    "both_down": _habit(
        "Deals both own cards face down, then turns one", 0.3, held_out=True, deals_both_down=True
    ),
    "hand_peek": _habit("Peeks where the cards lie, under a hand", 0.3, held_out=True, peeks_by_hand=True),
    "flips_hole": _habit("Turns the hole card with the upcard, moving both", 0.4, flips_with_upcard=True),
    "box_by_box": _habit("Pays and sweeps one box after another", 0.35, sweep="box by box"),
    "own_cards_first": _habit(
        "Sweeps the dealer's cards, then the last box to the first",
        0.3,
        held_out=True,
        sweep="own cards first",
    ),
    "piles_up": _habit("Squares the swept cards on the felt, face up", 0.25, held_out=True, piles_up=True),
    "quick_rounds": _habit("The next round's first card comes 1.5 s after the sweep", 0.3, is_quick=True),
    "two_mistakes": _habit("Some rounds have two mistakes", 0.5, second_mistake_share=0.5),
}


def draw_manner(habits: str, seed: int) -> Manner:
    """`habits` is one of GROUPS, or a list of names. Raises UnknownTrait.

    A "held-out" dealer is the same seed's "fitted" one, with two or more held-out habits besides.
    """
    group = habits.strip().lower().replace("_", "-")
    if group not in GROUPS:
        names = named(habits, HABITS, GROUPS)
        manner = Manner(**settings_of(names, HABITS, seed))
        if lost := sorted(set(names) - set(manner.traits)):
            raise UnknownTrait(f"The habit {lost[0]} rules out one named before it. Leave one of them out.")
        return manner
    drawn = [] if group == "mild" else by_chance(HABITS, seed)
    names = [name for name in drawn if not HABITS[name].is_held_out]
    if group == "held-out":
        held_out = [name for name, habit in HABITS.items() if habit.is_held_out]
        extra = [name for name in drawn if name in held_out]
        names = [*extra, *(Random(seed).sample(held_out, 2) if len(extra) < 2 else ()), *names]
    return Manner(**settings_of(names, HABITS, seed))
