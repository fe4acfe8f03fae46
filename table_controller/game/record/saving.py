"""A round written down: as an export for `audit`, and as part of a checkpoint."""

from dataclasses import replace

from table_controller.game.events import RoundNumber, ShoeState, Shuffle
from table_controller.game.judging.table_state import TableState
from table_controller.game.notation import format_event, parse_line
from table_controller.game.record.round import Round
from table_controller.game.results import Json
from table_controller.game.sheet.rules import HouseRules


def exported(round_: Round) -> list[str]:
    lines, shoe = round_.lines(), round_.opening.shoe()
    # The count of other cards has no bearing on this round, unless it makes a shuffle early.
    if not any(isinstance(event, Shuffle) for event in round_.log):
        text = " ".join(lines)
        shoe = replace(shoe, seen=tuple(pair for pair in shoe.seen if pair[0] in text))
    header = [RoundNumber(round_.number, exported=True), *round_.opening.settings()]
    return [*map(format_event, header if shoe == ShoeState() else [*header, shoe]), *lines]


def saved(round_: Round) -> Json:
    opening = round_.opening
    return {
        "round": round_.number,
        "revision": round_.revision,
        "revision_leap": round_.revision_leap,
        "rules": opening.rules.to_dict(),
        "opening": [format_event(event) for event in (*opening.settings()[1:], opening.shoe())],
        "log": round_.lines(),
    }


def restored(record: Json) -> Round:
    opening = TableState(HouseRules.from_dict(record["rules"]))
    for event in filter(None, map(parse_line, record["opening"])):
        opening.set(event)
    round_ = Round(record["round"], opening)
    for event in filter(None, map(parse_line, record["log"])):
        round_.record(event)
    round_.revision, round_.revision_leap = record["revision"], record.get("revision_leap", 0)
    return round_
