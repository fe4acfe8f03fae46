"""Who may give which command, and when. Every command passes here, whatever its transport."""

from table_controller.access.staff import AccessError, Person, Role, Staff
from table_controller.bus.command import Command
from table_controller.game.errors import Refused
from table_controller.game.referee import Referee
from table_controller.table.inputs import Order

_FOR_SUPERVISORS = ("ruling", "limits", "rules")
# These name the round that they are about, which may be an earlier one.
_ABOUT_ANY_ROUND = ("ruling", "paid", "face", "confirm", "reassign", "before")


def may_begin_a_round(command: Command) -> bool:
    return command.do in ("bet", "pairs", "bets") and not (command.in_time or command.late)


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
    if command.do in _FOR_SUPERVISORS and (person is None or person.role != Role.SUPERVISOR):
        raise Refused("Only a supervisor can do that: give a supervisor's id (`by`) and `pin`.")
    if command.do == "ruling" and person:
        _admit_ruling(command, person, referee)
    if command.round is not None and command.do not in _ABOUT_ANY_ROUND:
        _refuse_if_stale(command, referee)


def _admit_ruling(command: Command, person: Person, referee: Referee) -> None:
    if command.round is None or command.revision is None:
        raise Refused("A ruling must name its `round` and that round's `revision`.")
    result = referee.result(command.round)
    if result.revision != command.revision:
        raise Refused(
            f"Round {result.round} is now at revision {result.revision}. Look at it again, then rule."
        )
    if result.dealer_id == person.id:
        raise Refused("You dealt that round. Another supervisor must rule on it.")


def _refuse_if_stale(command: Command, referee: Referee) -> None:
    current = {referee.round}
    if referee.is_play_complete:
        if may_begin_a_round(command):
            # A stake for the round just played must not open the next one.
            current = {referee.round + 1}
        elif command.do == "shuffle":
            current.add(referee.round + 1)
    if command.round not in current:
        raise Refused(f"That was for round {command.round}, and the table is at round {max(current)}.")
