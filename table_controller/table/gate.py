"""Who may give which command, and when. Every command passes here, whatever its transport."""

from table_controller.access.staff import AccessError, Person, Role, Staff
from table_controller.bus.command import Command, Confirm, Correction, Ruling
from table_controller.game.errors import Refused
from table_controller.game.record.referee import Referee
from table_controller.table.inputs import Order
from table_controller.table.keyed import names_any_round, round_of

_FOR_SUPERVISORS = ("ruling", "limits", "rules")


def may_begin_a_round(command: Command) -> bool:
    is_for_this_round = getattr(command, "in_time", False) or getattr(command, "late", False)
    return command.do in ("bet", "pairs", "side", "bets") and not is_for_this_round


def prove(command: Command, staff: Staff, now_s: float, person: Person | None, source: str) -> Order:
    """Check the command's PIN, if it has one. That is slow, so it is done before the loop."""
    if command.pin is None:
        return Order(command, person, source)
    try:
        proved = staff.check(command.by or "", command.pin.get_secret_value(), now_s, source)
        return Order(command, proved, source)
    except AccessError as error:
        return Order(command, None, source, denied=str(error))


def admit(order: Order, referee: Referee) -> None:
    """Raises Refused. With no person, the broker's access list has vouched for a console or chip system."""
    command, person = order.command, order.person
    if order.denied:
        raise Refused(order.denied)
    if person and person.role == Role.TECHNICIAN:
        raise Refused("A technician cannot run the game. Sign in as a dealer or a supervisor.")
    if command.do == "dealer" and person is None:
        raise Refused("The incoming dealer must sign in: give `by` and `pin`.")
    if command.do in _FOR_SUPERVISORS and not _is_supervisor(person):
        raise Refused("Only a supervisor can do that: give a supervisor's id (`by`) and `pin`.")
    if isinstance(command, Ruling) and person:
        _admit_ruling(command, person, referee)
    if command.round is not None and not names_any_round(command):
        _refuse_if_stale(command, referee)
    is_dealers_word = isinstance(command, Confirm | Correction) or getattr(command, "earlier", False)
    if is_dealers_word and round_of(command, referee).revision_leap and not _is_supervisor(person):
        raise Refused(
            "That round dates from before a backup was restored, and may have been decided since. "
            "Only a supervisor can confirm or change it, after asking surveillance."
        )


def _is_supervisor(person: Person | None) -> bool:
    return person is not None and person.role == Role.SUPERVISOR


def _admit_ruling(command: Ruling, person: Person, referee: Referee) -> None:
    if command.round is None or command.revision is None:
        raise Refused("A ruling must name its `round` and that round's `revision`.")
    result = referee.result(command.round)
    if result.revision != command.revision:
        raise Refused(
            f"Round {result.round} is now at revision {result.revision}. Look at it again, then rule."
        )
    if person.id in referee.kept(command.round).dealer_ids:
        raise Refused("You dealt that round. Another supervisor must rule on it.")


def _refuse_if_stale(command: Command, referee: Referee) -> None:
    current = {referee.round}
    if referee.is_play_complete:
        if may_begin_a_round(command):
            # A stake for the round just played must not open the next one.
            current = {referee.round + 1}
        elif command.do == "shuffle":
            current.add(referee.round + 1)
    elif referee.kept(referee.round).play.felt.void:
        current.add(referee.round + 1)
    if command.round not in current:
        raise Refused(f"That was for round {command.round}, and the table is at round {max(current)}.")
