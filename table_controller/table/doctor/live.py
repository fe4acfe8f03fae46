"""The checks on a running table. It holds the shoe's port and the camera, so it speaks for those itself.

The floor works out the house edge, which must not take a table's time.
"""

from collections.abc import Iterator, Mapping

from table_controller.bus.payloads import Health
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.entry import Json
from table_controller.table.controller import device_of
from table_controller.table.doctor.broker import check_broker
from table_controller.table.doctor.camera import check_calibration, check_side_cameras
from table_controller.table.doctor.computer import check_clock, check_disk
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.table.doctor.staff import check_staff
from table_controller.table.setup import Setup


def examine_live(
    setup: Setup, rules: HouseRules, health: Mapping[str, Health], deck: Json | None
) -> Iterator[Finding]:
    """`rules` are those in force, and `deck` is fusion's report on the camera's reading."""
    config = setup.config
    yield Finding("configuration", Verdict.OK, f"Table {config.table.id}, rules {rules.name}.")
    yield check_staff(setup)
    for device in ("shoe", "camera", *map(device_of, config.side_cameras), "journal"):
        if health[device].state == "none":
            yield Finding(device, Verdict.SKIPPED, f"The table has no {device}.")
        else:
            message = health[device].message or f"The {device} is {health[device].state}."
            yield Finding(device, Verdict.OK if health[device].ok else Verdict.FAILED, message)
    if setup.layout:
        yield check_calibration(config, setup.layout, rules)
        yield from check_side_cameras(config, setup.layout, is_live=True)
    for warning in deck["warnings"] if deck else ():
        yield Finding("reading", Verdict.WARNING, warning)
    yield from check_broker(config)
    yield from check_disk(config)
    yield check_clock(config.data)
