"""Where this dealer means each card to lie."""

from table_controller.simulator.choreography.stage import Stage
from table_controller.simulator.motion import Piece, Pose
from table_controller.simulator.script import DEALER

_HAND_SPACING_MM = {1: 0, 2: 96, 3: 82, 4: 72}
# The boxes close in on each other towards the dealer, and split hands close in with them.
_ARC_RADIUS_MM = 700
_ALONG_MM = (-35, 275)
_OUTWARD_START_MM = 150
_ROW_MM = (-110, 470)
ROW_MIDDLE_MM = 180


def slot_mm(stage: Stage, position: int, count: int) -> float:
    """How far across its box a hand starts. With more than seven boxes each is narrower."""
    width_mm = 288 * min(1, 7 / len(stage.layout.boxes))
    spacing_mm = min(_HAND_SPACING_MM.get(count, 280 / count), width_mm / count)
    return (position - (count - 1) / 2) * spacing_mm


def start_mm(stage: Stage) -> float:
    """How far along its box a hand starts."""
    return _OUTWARD_START_MM if stage.manner.is_cascade_outward else 0


def in_row(stage: Stage, beside: Pose | None, onward_mm: float) -> Pose:
    """So far along the dealer's row from `beside`, or else from where the row starts."""
    is_reversed = stage.manner.is_row_reversed
    across_mm, along_mm = (
        stage.area(DEALER).to_local(*beside[:2]) if beside else (2 * ROW_MIDDLE_MM * is_reversed, 0)
    )
    return stage.place(DEALER, across_mm + (-onward_mm if is_reversed else onward_mm), along_mm)


def next_place(stage: Stage, box: int, position: int, pile: list[Piece]) -> Pose:
    """Of the card that follows `pile`, in the hand at `position` in its box."""
    manner, count = stage.manner, len(stage.hands[box])
    if not pile:
        spread_mm = 7 * stage.sloppiness
        across_mm, along_mm = stage.rng.gauss(0, spread_mm), stage.rng.gauss(0, spread_mm)
        if box == DEALER:
            return stage.place(box, across_mm + 2 * ROW_MIDDLE_MM * manner.is_row_reversed, along_mm)
        return stage.place(box, across_mm + slot_mm(stage, position, count), along_mm + start_mm(stage))
    if box != DEALER:
        return stage.place(box, *_in_cascade(stage, box, pile, count))
    step_mm = min(manner.row_step_mm, 70 if len(pile) < 6 else 30) * (-1 if manner.is_row_reversed else 1)
    return stage.place(box, _within(stage.local(box, pile[-1])[0] + step_mm, _ROW_MM), 0)


def _in_cascade(stage: Stage, box: int, pile: list[Piece], hands: int) -> tuple[float, float]:
    """Each card leaves a corner of the last one showing."""
    manner = stage.manner
    side, onward = -1 if manner.is_cascade_mirrored else 1, -1 if manner.is_cascade_outward else 1
    (across_mm, along_mm), (aside_mm, onward_mm) = stage.local(box, pile[-1]), manner.cascade_mm
    if hands > 2 or (hands == 2 and not manner.leans_split_hands):
        across_mm *= 1 - 35 * onward / _ARC_RADIUS_MM
        along_mm += 35 * onward
    elif hands == 1 and len(pile) == manner.cards_a_column:
        across_mm, along_mm = stage.local(box, pile[0])
        across_mm, along_mm = across_mm - 68 * side, along_mm + 15 * onward
    else:
        # A long hand bends, so as to stay in its box.
        has_room = len(pile) < 4 and abs(across_mm + aside_mm * side) < 105 - max(0, along_mm) / 8
        across_mm += side * (aside_mm if has_room else -4)
        along_mm += onward_mm * onward
    return across_mm, _within(along_mm, _ALONG_MM)


def _within(value: float, ends: tuple[float, float]) -> float:
    return min(max(value, ends[0]), ends[1])
