import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from rigs.drawn_chips import House, enrolled
from table_controller.vision.chips import SURE, ChipCounter, ChipSet, ChipSetError

ONE, FIVE, QUARTER, HUNDRED = map(Decimal, (1, 5, 25, 100))
MIXED = [HUNDRED, QUARTER, QUARTER, FIVE, FIVE, FIVE, ONE]
DIM_AND_WARM = (0.45, 0.62, 0.8)


class Table:
    def __init__(self):
        # The first house with two designs of one value.
        self.house = next(house for house in map(House, range(9)) if len(house.chips.designs) == 7)
        self.counter = ChipCounter()
        self.file = enrolled(self.counter, self.house.samples()).to_bytes()

    def see(self, *stacks, gains=(1, 1, 1)):
        areas = self.house.alone([self.house.stack(values) for values in stacks])
        return [area.relit(gains).matched(self.counter)[0][1] for area in areas]


@pytest.fixture(scope="module")
def table():
    return Table()


@pytest.fixture
def chips(table):
    return ChipSet.from_bytes(table.file)


def test_each_chip_of_a_mixed_stack_is_named_from_the_bottom(table, chips):
    for values, stack in zip(
        (MIXED, MIXED[::-1], [FIVE]), table.see(MIXED, MIXED[::-1], [FIVE]), strict=True
    ):
        value = chips.value(stack)
        assert (value.amount, value.chips) == (sum(values), tuple(values))
        assert SURE <= value.confidence <= stack.confidence


def test_one_chip_that_was_never_enrolled_leaves_the_stack_without_a_value(table, chips):
    [stack] = table.see(MIXED)
    for stranger in (ONE, FIVE, QUARTER, HUNDRED):
        others = ChipSet.from_bytes(table.file)
        others.forget(stranger)
        value = others.value(stack)
        assert (value.amount, value.confidence) == (None, 0)
        assert value.chips == tuple(None if chip == stranger else chip for chip in MIXED)
    assert ChipSet().value(stack).amount is None


def test_a_hidden_chip_is_not_named(table, chips):
    [stack] = table.see(MIXED)
    edges = stack.edges.copy()
    edges[0, :, 3:] = np.nan
    assert chips.value(replace(stack, edges=edges)).chips == (None, *MIXED[1:])


def test_a_new_light_is_learnt_from_stacks_of_two_values(table, chips):
    *lessons, stack = table.see([FIVE] * 4, [QUARTER] * 3, [FIVE] * 2, MIXED, gains=DIM_AND_WARM)
    assert chips.value(stack).confidence < SURE
    for lesson in lessons * 2:
        chips.adapt(lesson)
    value = ChipSet.from_bytes(chips.to_bytes()).value(stack)
    assert (value.amount, value.confidence >= SURE) == (sum(MIXED), True)


def test_one_value_alone_moves_the_light_only_if_it_was_keyed_so(table, chips):
    [stack] = table.see([FIVE] * 6, gains=(0.4, 0.65, 1))
    for keyed in (None, None, None, Decimal(150)):
        chips.adapt(stack, keyed)
    assert chips.to_bytes() == table.file
    for _ in range(3):
        chips.adapt(stack, Decimal(30))
    assert chips.value(stack).amount == 30


def test_slips_in_enrolling_are_refused_and_change_nothing(table, chips):
    short, fives, mixed = table.see([FIVE] * 2, [FIVE] * 10, [HUNDRED] * 7 + [ONE] * 2)
    for amount, stack, words in [
        (FIVE, short, "too short"),
        (QUARTER, fives, "look like the ones enrolled as 5"),
        (HUNDRED, mixed, "not all alike"),
        (FIVE, replace(fives, confidence=0.2), "cannot be seen clearly"),
        (Decimal(0), fives, "cannot be worth 0"),
        (Decimal("NaN"), fives, "cannot be worth NaN"),
    ]:
        with pytest.raises(ChipSetError, match=words):
            chips.enrol(amount, stack)
    assert chips.to_bytes() == table.file


def test_a_damaged_file_is_refused(table):
    stored = json.loads(table.file)
    changes = [
        {"version": 2},
        {"light": [0, 1e9, 0]},
        {"designs": [{"amount": "5", "stacks": ["AAAA" * 361]}]},
    ]
    for data in (
        b"",
        b"\xff\xfe",
        table.file[:-9],
        *(json.dumps(stored | each).encode() for each in changes),
    ):
        with pytest.raises(ChipSetError, match="Enrol the chips again"):
            ChipSet.from_bytes(data)
