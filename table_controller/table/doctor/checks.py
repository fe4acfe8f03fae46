"""Every check, in the order in which a table is commissioned."""

from collections.abc import Callable, Iterator

from table_controller.analysis.house import house_edges
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.database import JournalError
from table_controller.table.config import TableConfig
from table_controller.table.doctor.broker import check_broker
from table_controller.table.doctor.camera import check_calibration, check_camera, check_side_cameras
from table_controller.table.doctor.computer import check_clock, check_disk
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.table.doctor.shoe import check_shoe
from table_controller.table.doctor.staff import check_staff
from table_controller.table.setup import Setup


def examine(config: TableConfig, wait_s: float, tell: Callable[[str], object]) -> Iterator[Finding]:
    """`tell` speaks to the technician while cards are awaited, for up to `wait_s`."""
    try:
        setup = Setup.load(config)
    except (SettingsError, JournalError) as error:
        yield Finding("configuration", Verdict.FAILED, str(error))
        return
    if config.shoe or config.has_camera:
        yield Finding("configuration", Verdict.OK, f"Table {config.table.id}, rules {setup.rules.name}.")
    else:
        advice = "Give --config FILE; `table-controller init` writes one."
        yield Finding("configuration", Verdict.FAILED, f"The table has no shoe and no camera. {advice}")
    yield _check_edge(setup.rules)
    yield check_staff(setup)
    yield from check_shoe(config.shoe, wait_s, tell)
    yield from check_camera(config, setup.layout)
    if setup.layout:
        yield check_calibration(config, setup.layout, setup.rules)
        yield from check_side_cameras(config, setup.layout)
    yield from check_broker(config)
    yield from check_disk(config)
    yield check_clock(config.data)


def _check_edge(rules: HouseRules) -> Finding:
    edges = house_edges(rules)
    if warnings := edges.warnings():
        advice = "Have the house confirm the rules that `table-controller rules show` prints."
        return Finding("house edge", Verdict.WARNING, " ".join([*warnings, advice]))
    return Finding("house edge", Verdict.OK, edges.summary())
