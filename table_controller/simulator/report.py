"""Scores and failed rounds, for a person to read."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from table_controller.simulator.chips.score import MISPAY_WITHIN_S, ChipScore, score_chips
from table_controller.simulator.chips.slips import CHIP_CODES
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


def print_chip_score(score: ChipScore, warm_up: ChipScore) -> None:
    table = Table("", "", show_header=False, box=box.SIMPLE)
    delays_s = score.mispay_delays_s
    in_time = sum(delay_s <= MISPAY_WITHIN_S for delay_s in delays_s)
    alarms = score.false_alarms + warm_up.false_alarms
    for label, value in (
        ("Keyed rounds before the table was trusted", warm_up.rounds or ""),
        (
            "Stakes read with no question",
            f"{score.read.total()} of {score.stakes.total()}" if score.stakes else "",
        ),
        ("Stakes not read", _by_kind(score.stakes - score.read)),
        ("Wrong amounts shown", score.wrong_amounts),
        ("Slips caught", f"{score.caught.total()} of {score.planted.total()}"),
        ("Slips missed", _by_kind(score.planted - score.caught)),
        (
            f"Mispays flagged within {MISPAY_WITHIN_S:g} s",
            f"{in_time} of {len(delays_s)}" if delays_s else "",
        ),
        ("False alarms about chips", f"{alarms.total()} in {score.bets + warm_up.bets} bets"),
        ("", _by_kind(alarms)),
    ):
        if value != "":
            table.add_row(label, str(value))
    Console().print(table)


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
    faults += score_chips(trial).faults if script.chips else []
    made = " and ".join([*script.mistakes, *([script.slip.kind] if script.slip else [])])
    heading = f"Round {script.number}, {made or 'no mistake'}: "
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
    errors = [entry.data for entry in trial.entries if entry.data.get("severity") == "error"]
    holding = next((error["message"] for error in errors if error["code"] not in CHIP_CODES), None)
    outcome = f"held. {holding}" if holding else "not settled" if trial.score().rounds_unpaid else "settled"
    outcome += f". {errors[0]['message']}" if errors and not holding else ""
    return f"Round {trial.show.script.number}: {len(trial.show.dealt)} cards, {outcome}"
