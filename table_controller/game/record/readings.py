"""Whether the dealer played an offence out, or went on as if it had not happened.

Nobody says which. So when a second error appears, the script is also tried with an earlier offence read the
other way. If that leaves fewer errors it is what the dealer did, and the second error was only a consequence.
"""

from collections.abc import Callable, Iterator, Sequence

from table_controller.game.events import Deal, Decision
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry, Script, Treatment, treated

MAX_ERRORS_WEIGHED = 6
"""Past this many open errors a round is beyond repair, and no more readings or remedies are tried."""


def best_reading(
    script: Script, play: RoundState, referee: Callable[[Script], RoundState]
) -> tuple[Script, RoundState]:
    """`play` is what `referee` makes of `script`."""
    for offenders, treatment in list(_other_readings(play)):
        if numbers := [offender.number for offender in offenders]:
            other_script = treated(script, numbers, treatment)
            other = referee(other_script)
            if other.findings.explains_better_than(play.findings):
                script, play = other_script, other
    return script, play


def _other_readings(play: RoundState) -> Iterator[tuple[Sequence[Entry], Treatment]]:
    errors = play.findings.open_errors()
    if not 1 < len(errors) <= MAX_ERRORS_WEIGHED:
        return
    doubtful = [found for found in errors if isinstance(found.entry.event, Deal | Decision)]
    # With no camera, only what follows shows whether a box with a late bet was dealt in.
    late = [found for found in errors if found.code == "late_bet" and found.counted and play.placed]
    for found in doubtful + late:
        if found.code == "hand_incomplete" and not found.offenders:
            yield (found.entry,), "set_aside"
        else:
            yield found.offenders, "set_aside" if found.counted else "played_out"
    if len(errors) > 2:
        yield [entry for found in doubtful for entry in found.offenders], "played_out"


def forbidden_last_decision(script: Script, play: RoundState) -> Entry | None:
    """With no camera, a card drawn straight after such a decision shows that it was played out."""
    last = next((old for old in reversed(script) if isinstance(old.event, Deal | Decision)), None)
    if last is None or isinstance(last.event, Deal) or last.treatment != "usual":
        return None
    errors = play.findings.open_errors()
    return (
        last if any(found.entry is last and found.code.endswith("_not_allowed") for found in errors) else None
    )


def without_guesses(script: Script) -> Script:
    """What the dealer seemed to do with an offending card may only have been a slip that is now mended."""
    guesses = [
        each.number for each in script if each.card_number and each.treatment in ("played_out", "set_aside")
    ]
    return treated(script, guesses, "usual")
