"""A recorded command, put in the terms of the replay: its rounds, revisions, flags and questions."""

import contextlib
import json

from table_controller.access.staff import Person, Role
from table_controller.bus import command as commands
from table_controller.bus.command import Command, parse_command
from table_controller.fusion.questions import Question
from table_controller.game.errors import Refused
from table_controller.game.record.referee import Referee
from table_controller.recording.lines import InputLine
from table_controller.recording.rounds import RoundMatch
from table_controller.table.inputs import Order


def order_of(line: InputLine, rounds: RoundMatch) -> Order:
    """Raises MalformedCommandError."""
    command = parse_command(json.dumps(line.command).encode())
    if command.round is not None:
        command = command.model_copy(update={"round": rounds.in_replay(command.round)})
    return Order(command, _person(line, command), "replay", line.denied)


def _person(line: InputLine, command: Command) -> Person | None:
    if line.person:
        return Person(id=line.person.id, name=line.person.id, role=line.person.role)
    # A recording that was put together by hand has no staff list, so `by` is taken at its word.
    return Person(id=command.by, name=command.by, role=Role.SUPERVISOR) if command.by else None


def answer_to(question: Question, answer: Command, line: InputLine, rounds: RoundMatch) -> Command | None:
    """The same answer to this question, if it is the one that the dealer was asked."""
    if not isinstance(answer, commands.Answer):
        return None
    if (asked := line.asked) is None:
        return answer if question.id == str(answer.question) else None
    about = (asked.kind, rounds.in_replay(asked.round), asked.box, asked.hand, asked.card_number)
    if about != (question.kind, question.round, question.box, question.hand, question.card_number):
        return None
    then, now = ({choice.id: choice.label for choice in each.choices} for each in (asked, question))
    # An id may be only a place in the list, so the words that the dealer pressed come first.
    choice = next((key for key, label in now.items() if label == then.get(answer.choice)), None)
    if choice is None and answer.choice in ("yes", "no") and answer.choice in now:
        choice = answer.choice
    if choice is None:
        return None
    return answer.model_copy(update={"question": question.id, "choice": choice})


def on_this_revision(command: Command, line: InputLine, referee: Referee) -> Command | None:
    """Revisions and flags are counted afresh. None for a ruling on a flag that the replay has not raised."""
    if isinstance(command, commands.Acknowledge):
        return command.model_copy(update={"revision": None})
    if isinstance(command, commands.Ruling) and command.round:
        with contextlib.suppress(Refused):
            result = referee.result(command.round)
            changes: dict[str, object] = {"revision": result.revision}
            if line.flag_code:
                alike = [flag.id for flag in result.flags if flag.code == line.flag_code and not flag.ruling]
                if not alike:
                    return None
                changes["flag"] = command.flag if command.flag in alike else alike[0]
            return command.model_copy(update=changes)
    return command
