"""What people on the floor have asked of tables. It waits until the table's journal shows it done."""

import secrets
import tempfile
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from sqlalchemy import Connection, RowMapping, select

from table_controller.bus.payloads import LimitRange, TableInfo
from table_controller.floor.accounts import record
from table_controller.floor.database import insert_new
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.schema import Outcome, directives, fleet, house_rules
from table_controller.floor.words import bet_words
from table_controller.game.errors import SettingsError
from table_controller.game.events import Limits, SetRules
from table_controller.game.money import format_amount, parse_amount
from table_controller.game.notation import format_event, parse_line
from table_controller.game.sheet.rules import PRESETS, load_rules, preset
from table_controller.journal.kit import plain_name

EXAMINE = "examine"
AS_CONFIGURED = "as the table is configured"
MAX_HOUSE_FILES = 200


def limits_of(about: TableInfo | None) -> dict[str, tuple[str, LimitRange]]:
    """The bets that a table offers, each with its title and its limits."""
    sides = {bet.name: (bet.title, bet) for bet in about.side_bets} if about else {}
    return {"main": ("Main bet", about.limits if about else LimitRange()), **sides}


def set_limits(
    connection: Connection, table: str, bet: str, bounds: tuple[str, str] | None, by: str, now_s: float
) -> None:
    """An empty bound is no limit. With no `bounds`, the table's configuration decides."""
    setting, title = ("limits", "Limits") if bet == "main" else (f"{bet}_limits", f"{bet_words(bet)} limits")
    if bounds is None:
        return _ask(connection, table, setting, None, f"{title} {AS_CONFIGURED}", by, now_s)
    minimum, maximum = map(_bound, bounds)
    if minimum and maximum and minimum > maximum:
        raise FloorError("the minimum is above the maximum; change one of them")
    low, high = (format_amount(each) if each else "none" for each in (minimum, maximum))
    line = format_event(Limits(minimum, maximum, bet))
    return _ask(connection, table, setting, line, f"{title}: minimum {low}, maximum {high}", by, now_s)


def waiting_limits(connection: Connection, table: str) -> dict[str, Limits]:
    """By bet."""
    lines = select(directives.c.line).filter_by(table_id=table, outcome=Outcome.WAITING)
    events = (parse_line(line) for line in connection.scalars(lines) if line)
    return {event.bet: event for event in events if isinstance(event, Limits)}


def _bound(text: str) -> Decimal | None:
    if not text.strip():
        return None
    try:
        if amount := parse_amount(text.strip()):
            return amount
    except ValueError:
        pass
    raise FloorError(
        f"{text[:20]!r} is no limit; give an amount over 0, as 10 or 2.50, with no thousands mark"
    )


def set_rules(connection: Connection, table: str, name: str | None, by: str, now_s: float) -> None:
    """A preset or a house file by name, or with none what the table is configured with."""
    if name is None:
        return _ask(connection, table, "rules", None, f"Rules {AS_CONFIGURED}", by, now_s)
    stored = select(house_rules.c.line).where(house_rules.c.name == name)
    line = format_event(SetRules(preset(name))) if name in PRESETS else connection.scalar(stored)
    if line is None:
        raise NotFound("there are no such rules; choose from the list")
    return _ask(connection, table, "rules", line, f"Rules: {name}", by, now_s)


def add_house_file(connection: Connection, file_name: str, content: bytes, by: str, now_s: float) -> str:
    """Returns the name of its rules. It takes the place of one with that name; tables keep what they have."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, plain_name(file_name) or "house.toml")
        path.write_bytes(content)
        try:
            rules = load_rules(path)
        except SettingsError as error:
            raise FloorError(str(error).replace(f"{folder}/", "the file ")) from None
    if rules.name.lower() in PRESETS:
        raise FloorError(f'{rules.name} is a preset\'s name; give the file its own, as name = "Our house"')
    if len({rules.name, *house_files(connection)}) > MAX_HOUSE_FILES:
        raise FloorError(f"the floor keeps at most {MAX_HOUSE_FILES} house files; reuse the name of one")
    line = format_event(SetRules(rules))
    connection.execute(house_rules.delete().where(house_rules.c.name == rules.name))
    connection.execute(insert_new(connection, house_rules), {"name": rules.name, "line": line})
    record(connection, by, "added house rules", line, now_s)
    return rules.name


def house_files(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(house_rules.c.name).order_by(house_rules.c.name)).all()


def ask_for_checks(connection: Connection, table: str, by: str, now_s: float) -> None:
    _ask(connection, table, EXAMINE, None, "Run the checks", by, now_s)


def _ask(
    connection: Connection, table: str, setting: str, line: str | None, words: str, by: str, now_s: float
) -> None:
    if not connection.scalar(select(fleet.c.obeys).where(fleet.c.table_id == table).with_for_update()):
        raise FloorError("this table is not managed from the floor; the Fleet page says how to join it")
    earlier = directives.update().filter_by(table_id=table, setting=setting, outcome=Outcome.WAITING)
    connection.execute(earlier.values(outcome=Outcome.REPLACED))
    row = {"table_id": table, "setting": setting, "line": line, "words": words, "who": by, "at_s": now_s}
    connection.execute(
        directives.insert(), row | {"key": f"floor-{secrets.token_hex(16)}", "outcome": Outcome.WAITING}
    )
    record(connection, by, "directed", f"table {table}: {words}", now_s)


def history(connection: Connection, table: str, checks: bool, limit: int) -> Sequence[RowMapping]:
    """Either the table's checks or its settings, newest first."""
    query = select(directives).where(
        directives.c.table_id == table, (directives.c.setting == EXAMINE) == checks
    )
    return connection.execute(query.order_by(directives.c.id.desc()).limit(limit)).mappings().all()
