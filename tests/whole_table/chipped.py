"""Chips on a whole table with cameras: hand-written sightings of stacks, and of the arms that move them."""

from decimal import Decimal

from table_controller.simulator.demo import counting
from table_controller.vision import sightings
from tests.whole_table.sighted import LAYOUT, Sighted

# Across and along from a circle's centre, in millimetres.
BET, BESIDE, OTHER_SIDE, IN_FRONT, BEHIND = (0, 0), (-40, 0), (40, 0), (0, 40), (34, -46)
SIDE_SPOT, LINE, OWN_CHIPS = (78, 28), (0, 445), (-150, -20)
EYE_MM = (900.0, 90.0, 300.0)


def chips_in(amount):
    count, left = 0, Decimal(amount)
    for chip in map(Decimal, ("100", "25", "5", "2.5", "1")):
        count, left = count + left // chip, left % chip
    return int(count)


def prove(known):
    """As if this felt and this dealer had been watched for a shift, with every stake keyed."""
    counting.prove(known, None, Decimal(100))
    for bet, bettor, place in (("main", 1, BET), ("main", 2, BEHIND), ("pairs", 1, SIDE_SPOT)):
        known.places.note(bet, bettor, complex(*place))


class Chipped(Sighted):
    def __init__(self, table, has_side_camera=True):
        super().__init__(table)
        self.has_side_camera, self.stacks = has_side_camera, {box: {} for box in range(1, 8)}
        self.start_side_camera()

    def start_side_camera(self, taught="first"):
        if self.has_side_camera:
            self.see(sightings.CameraHealth, "ok", 10.0, "", "left", taught)
            for box in self.stacks:
                self.show(box)

    @property
    def known(self):
        return self.table.controller.fusion.stakes.known

    def prove(self):
        prove(self.known)
        return self

    def show(self, box):
        """An amount of 0 is one chip of no known design."""
        area = LAYOUT.boxes[box - 1]
        across, along = area.to_local(*area.circle_mm)
        stacks = []
        for (x, y), reading in self.stacks[box].items():
            amount, *more = reading if isinstance(reading, tuple) else (reading, 0.99)
            stacks.append(
                sightings.SeenStack(
                    *area.to_felt(across + x, along + y),
                    chips_in(amount) or 1,
                    str(amount) if amount else None,
                    *more,
                )
            )
        self.see(sightings.StacksSeen, "left", box, tuple(stacks), self.table.now_s - 0.5, EYE_MM)

    def hand(self, by, box, changes, for_s=1.25):
        """An arm sets each place to an amount, to (amount, confidence, is whole), or with None clears it."""
        before = dict(self.stacks[box])
        after = self.stacks[box] = {at: amount for at, amount in (before | changes).items() if amount}
        if self.has_side_camera:
            self.see(sightings.StacksHidden, "left", box)
        self.wait(for_s)
        had, has = ({at for at in each if at not in (LINE, OWN_CHIPS)} for each in (before, after))
        if bool(had) != bool(has):
            self.see(sightings.ChipsChanged, box, bool(has), by)
        elif len(has) > len(had):
            self.see(sightings.ChipsAdded, box, by)
        elif had & changes.keys():
            self.see(sightings.ChipsTouched, box, by, True)
        if self.has_side_camera:
            self.show(box)

    def player(self, box, changes, **how):
        self.hand("player", box, changes, **how)

    def dealer(self, box, changes, **how):
        self.hand("dealer", box, changes, **how)

    def take_all(self, by, box):
        self.hand(by, box, dict.fromkeys(self.stacks[box]))
