"""What a table has learnt of its dealers and its camera, in words for the technician."""

from typing import NamedTuple

from table_controller.fusion.model.geometry import KNOWN_CARDS
from table_controller.fusion.model.habits import Habits, Share, Stride

_NOT_YET = "too few seen yet"
_WIDE_SPREAD_MM = 20
_ENOUGH_CARDS = 10


class _Worry(NamedTuple):
    """A share is worth advice once it is this high, in this many cases."""

    chance: float
    cases: int
    advice: str


_ANGLES = {
    "upright_doubles": _Worry(
        0.15,
        3,
        "A double whose card lies upright looks like a hit. Key each double, or lay its card sideways.",
    ),
    "slanted_doubles": _Worry(
        0.35, 3, "A double whose card lies at a slant may be a hit. Key it, or turn its card a full quarter."
    ),
    "slanted_hits": _Worry(0.08, 20, "A hit that lies at a slant looks like a double. Lay hits upright."),
}
_DEALERS = {
    "pauses": _Worry(
        0.1,
        30,
        "A card that is held still, face up, seems to have landed, and payouts wait for it. "
        "Bring each card to its hand in one movement.",
    ),
}
_CAMERAS = {
    "missed_cards": _Worry(
        0.02,
        50,
        "Each card that the camera misses costs a question or a check. Leave every card's corner showing, "
        "and run `table-controller doctor` for the focus and the light.",
    ),
    "missed_stacks": _Worry(
        0.4,
        5,
        "The camera often misses a second stack, so it cannot bear out a doubtful double or split. "
        "Put that stack right beside the first, and check the betting circles in the calibration.",
    ),
    "false_stacks": _Worry(
        0.05,
        30,
        "Chips beside a stake look like a double or a split. Keep spare chips away from the betting circles.",
    ),
}


def learnt_rows(habits: Habits) -> list[tuple[str, str]]:
    """Each is a subject, and what is known of it."""
    held = f", for up to about {habits.pause_s:.1f} s" * (habits.pauses.chance >= _DEALERS["pauses"].chance)
    return [
        ("Cascade on a box", _cascade(habits.next_card)),
        ("Cascade of the dealer's hand", _cascade(habits.dealers_next)),
        ("Cards held still on the way", _how_often(habits.pauses, "card", held)),
        ("Doubles laid upright", _how_often(habits.upright_doubles, "double")),
        ("Doubles laid at a slant", _how_often(habits.slanted_doubles, "double")),
        ("Hits laid at a slant", _how_often(habits.slanted_hits, "hit")),
        ("Cards that the camera misses", _how_often(habits.missed_cards, "card")),
        ("Second stacks that it misses", _how_often(habits.missed_stacks, "unkeyed stack")),
        ("Second stacks that are no stake", _how_often(habits.false_stacks, "hand")),
    ]


def dealers_advice(habits: Habits, sideways_is_double: bool) -> list[str]:
    """For each of the dealer's habits that costs questions. Angles cost none where they mean nothing."""
    advice = _advice(habits, (_ANGLES if sideways_is_double else {}) | _DEALERS)
    if habits.next_card.cards >= _ENOUGH_CARDS and habits.next_card.spread_mm > _WIDE_SPREAD_MM:
        advice.append("Cards that are scattered may seem to be another hand's. Lay them in an even cascade.")
    return advice


def cameras_advice(habits: Habits) -> list[str]:
    return _advice(habits, _CAMERAS)


def _advice(habits: Habits, worries: dict[str, _Worry]) -> list[str]:
    shares = ((getattr(habits, name), worry) for name, worry in worries.items())
    return [
        worry.advice for share, worry in shares if share.chance >= worry.chance and share.cases >= worry.cases
    ]


def _cascade(stride: Stride) -> str:
    if stride.cards < KNOWN_CARDS:
        return _NOT_YET
    across = f"{abs(stride.across_mm):.0f} mm to the dealer's {'right' if stride.across_mm > 0 else 'left'}"
    along = f"{abs(stride.along_mm):.0f} mm {'towards' if stride.along_mm > 0 else 'away from'} the dealer"
    return f"{across} and {along}, give or take {stride.spread_mm:.0f} mm (from {stride.cards} cards)"


def _how_often(share: Share, thing: str, detail: str = "") -> str:
    if not share.cases:
        return _NOT_YET
    chance = "under 1%" if share.chance < 0.01 else f"about {share.chance:.0%}"
    return f"{chance}{detail} (from {share.cases} {thing}{'s' * (share.cases > 1)})"
