"""Seeded fault simulation: the real loop, journal and floor, on a virtual clock, with no pixels."""

from benchmarks.faults.tally import measure

__all__ = ["measure"]
