"""A table as its subscribers and its console see it."""

import contextlib
from collections.abc import Mapping
from dataclasses import asdict

from table_controller.access.staff import AccessError
from table_controller.bus.payloads import Health, LimitRange, OnDuty, PayLine, SideBet, State, TableInfo
from table_controller.fusion.fusion import Fusion
from table_controller.game.events import Limits
from table_controller.game.money import format_amount
from table_controller.game.record.outline import outline, undo_outline
from table_controller.game.record.referee import Referee
from table_controller.journal.entry import Entry, Json
from table_controller.table.books import Standing
from table_controller.table.setup import Setup


def state(setup: Setup, standing: Standing, last: Entry) -> State:
    referee, table = standing.referee, setup.config.table
    return State(
        **referee.result().to_json(public=True),
        table=table.id,
        seq=last.seq,
        wall_s=last.wall_s,
        held=list(referee.held),
        unconfirmed=list(referee.unconfirmed),
        due=standing.due.rounds,
        mode=referee.mode,
        recent=standing.past,
        shadow=table.shadow,
    )


def _range(limits: Limits) -> LimitRange:
    low, high = (None if each is None else format_amount(each) for each in (limits.minimum, limits.maximum))
    return LimitRange(minimum=low, maximum=high)


def table_info(setup: Setup, referee: Referee) -> TableInfo:
    table = setup.config.table
    return TableInfo(
        id=table.id,
        name=table.name or table.id,
        pit=table.pit,
        cctv=table.cctv,
        currency=table.currency,
        locale=setup.config.display.locale,
        chips=[format_amount(chip) for chip in sorted(table.chips)],
        limits=_range(referee.limits),
        pairs_limits=_range(referee.limits_of("pairs")),
        side_bets=[
            SideBet(
                name=name,
                title=bet.title,
                pays=[PayLine(line=each.line, odds=format_amount(each.odds)) for each in bet.pays],
                **_range(referee.limits_of(name)).model_dump(),
            )
            for name, bet in referee.rules.offered.items()
        ],
        rules=referee.rules.to_dict(),
        shadow=table.shadow,
    )


def on_duty(setup: Setup, referee: Referee) -> OnDuty | None:
    if not referee.dealer:
        return None
    person = None
    with contextlib.suppress(AccessError):
        person = setup.staff.person(referee.dealer)
    return OnDuty(id=referee.dealer, name=person.name if person else referee.dealer)


def trouble(health: Mapping[str, Health]) -> list[str]:
    return [each.message for each in health.values() if not each.ok and each.message]


def prompts(fusion: Fusion, health: Mapping[str, Health]) -> Json:
    """The part of the console's view that can change with no journal entry."""
    return {
        "question": fusion.question and asdict(fusion.question),
        "urgent": (urgent := fusion.urgent),
        "warnings": [each for each in fusion.warnings if each != urgent],
        "trouble": trouble(health),
        "sources": fusion.mode,
        "chips": sorted(fusion.chips),
        "counting": fusion.stakes.betting,
    }


def recalled(referee: Referee, number: int | None = None) -> Json:
    """A round for the console, by default the one on show. Raises Refused if it is not kept."""
    result = referee.result(number).without_silent_flags()
    return result.to_json() | {"record": outline(referee, referee.kept(result.round))}


def _stop_dealing(referee: Referee) -> Json | None:
    """The last round's remedy may need the next card, even once the next stakes are down."""
    for number in (each for each in referee.held if each in (referee.last_ended, referee.round)):
        for flag in referee.result(number).flags:
            if flag.stop_dealing:
                return {"round": number, "message": flag.message}
    return None


def _chip_alarms(referee: Referee) -> list[Json]:
    """They stay up through the next round, unless they are put right or ruled on."""
    rounds = (referee.kept(number) for number in (referee.last_ended, referee.round) if number)
    flags = (
        flag for round_ in dict.fromkeys(rounds) if round_.chips for flag in round_.flags(can_draw=False)
    )
    return [
        {"round": flag.round, "id": flag.id, "code": flag.code, "box": flag.box, "message": flag.message}
        for flag in flags
        if flag.chips and flag.severity == "error" and not (flag.silent or flag.ruling)
    ]


def console_view(
    setup: Setup, standing: Standing, fusion: Fusion, health: Mapping[str, Health], supervisor_called: bool
) -> Json:
    """No hidden card and no silent flag shows in it. It names players, so it is for no display."""
    referee = standing.referee
    dealer, in_play = on_duty(setup, referee), referee.kept(referee.round)
    return {
        "round": recalled(referee),
        "round_number": referee.round,
        "step": referee.next_step().to_json(),
        "weighing": "weighing" in in_play.play.marks,
        "mode": referee.mode,
        "held": list(referee.held),
        "unconfirmed": list(referee.unconfirmed),
        "rounds": standing.kept_rounds(),
        "last_stakes": standing.last_stakes,
        "seats": [
            {"box": box, "bettor": bettor, "name": setup.names.name(alias) or "?"}
            for (box, bettor), alias in sorted(referee.players.items())
        ],
        "dealer": dealer and dealer.model_dump(),
        "supervisor_called": supervisor_called,
        "shadow": setup.config.table.shadow,
        "burns_due": referee.burns_due,
        "shuffle_due": referee.shuffle_due,
        "undo": undo_outline(referee, in_play),
        "due": standing.due.rounds,
        "stop_dealing": _stop_dealing(referee),
        "chip_alarms": [] if setup.config.table.shadow else _chip_alarms(referee),
        "cautions": [
            {"code": found.code, "box": found.box, "bettor": found.bettor, "message": found.message}
            for found in in_play.cautions()
            if not found.silent
        ],
        **prompts(fusion, health),
    }
