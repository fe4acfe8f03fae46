"""Finds stacks of chips, counts them, and gives their value. All are pure functions of a picture."""

from table_controller.vision.chips.chip_set import ChipSet, ChipSetError, Valuation
from table_controller.vision.chips.counter import SURE, ChipCounter, Stack
from table_controller.vision.chips.crops import Box

__all__ = ["SURE", "Box", "ChipCounter", "ChipSet", "ChipSetError", "Stack", "Valuation"]
