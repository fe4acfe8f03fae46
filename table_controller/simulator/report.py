"""Scores and failed rounds, for a person to read."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from table_controller.simulator.habits import Manner
from table_controller.simulator.noise import Noise
from table_controller.simulator.score import Score, Trial


def print_score(score: Score, title: str) -> None:
    table = Table("", "", show_header=False, box=box.SIMPLE)
    stops = score.planted["dealer_stood_short"]
    for label, value in (
        ("Rounds", score.rounds),
        ("Cards", score.cards),
        ("Cards misplaced", score.cards_misplaced),
        ("Wrong payouts", score.wrong_payouts),
        ("Clean rounds left unpaid", score.rounds_unpaid),
        ("Mistakes caught", f"{score.mistakes_caught} of {score.mistakes_planted}"),
        ("Mistakes missed", _by_kind(score.missed)),
        ("False errors", score.false_errors),
        ("", _by_kind(score.false)),
        ("Questions", f"{score.questions}, and {score.surrenders_confirmed} to confirm a surrender"),
        ("", _by_kind(score.asked)),
        ("Short stops alarmed at once", f"{score.short_stops_alarmed} of {stops}" if stops else ""),
        ("False alarms", score.false_alarms or ""),
        ("Rounds that lacked a witness", score.rounds_to_confirm),
    ):
        if value != "":
            table.add_row(label, str(value))
    Console().print(Text(title, "bold"), table)


def print_conditions(seed: int, manner: Manner, noise: Noise, console: Console) -> None:
    delays = {"picture": noise.picture_delay.most_s, "shoe": noise.shoe_delay.most_s}
    late = "".join(f"; {sensor} up to {late_s:.1f} s late" for sensor, late_s in delays.items() if late_s)
    habits, kinds = (",".join(each.traits) or "mild" for each in (manner, noise))
    console.print(Text(f"Seed {seed}: habits {habits}; noise {kinds}{late}"), soft_wrap=True)


def _by_kind(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count})" for kind, count in counts.most_common())


def print_trial(trial: Trial, console: Console) -> None:
    """The script on the left; on the right, what the table was told (in brackets) and what it concluded."""
    script, score = trial.show.script, trial.score()
    counts = ("cards_misplaced", "wrong_payouts", "false_errors", "rounds_unpaid", "questions")
    faults = [f"{name.replace('_', ' ')} {getattr(score, name)}" for name in counts if getattr(score, name)]
    heading = f"Round {script.number}, {' and '.join(script.mistakes) or 'no mistake'}: "
    console.print(
        Text(heading + ", ".join(faults + ["not caught"] * bool(score.missed) or ["right"]), "bold"),
        soft_wrap=True,
    )
    for at_s, happened, concluded in trial.account():
        console.print(Text(f"{at_s:9.2f}  {happened:38} {concluded}".rstrip()), soft_wrap=True)
    due = sorted((row.box, row.bettor, row.odds if row.net is None else row.net) for row in script.due or ())
    console.print(
        "Due: " + (", ".join("{}/{} {}".format(*row) for row in due) or "nothing"), end="\n\n", soft_wrap=True
    )


def describe_round(trial: Trial) -> str:
    errors = (entry.data["message"] for entry in trial.entries if entry.data.get("severity") == "error")
    error = next(errors, None)
    outcome = f"held. {error}" if error else "not settled" if trial.score().rounds_unpaid else "settled"
    return f"Round {trial.show.script.number}: {len(trial.show.dealt)} cards, {outcome}"
