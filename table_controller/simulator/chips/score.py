"""The true chips against what the table made of them, as its journal has it."""

from collections import Counter
from dataclasses import dataclass, field, fields
from decimal import Decimal

from table_controller.journal.entry import Entry, Json, Kind
from table_controller.simulator.chips.shift import OUTSIDE_LIMITS
from table_controller.simulator.chips.slips import CHIP_CODES, SLIPS
from table_controller.simulator.score import Trial, rows_of
from table_controller.simulator.script import ScriptedRound, Step

# From the dealer's last chip on that box.
MISPAY_WITHIN_S = 2.0
# A loser that is left shows only once the dealer has gone on to sweep.
_TIMED = ("overpaid", "underpaid", "loser_paid", "push_paid", "winner_taken", "push_taken")
_BETS = {"bet": "main", "insure": "insurance"}


@dataclass
class ChipScore:
    """Rounds in which the dealer keyed the stakes add only to `keyed_rounds`, and to slips and alarms."""

    rounds: int = 0
    keyed_rounds: int = 0
    # Each by kind: main, behind, side, insurance, and double or split.
    stakes: Counter[str] = field(default_factory=Counter)
    read: Counter[str] = field(default_factory=Counter)
    questions: int = 0
    wrong_amounts: int = 0
    # Main, side and insurance bets, in every round.
    bets: int = 0
    planted: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)
    mispay_delays_s: list[float] = field(default_factory=list)
    false_alarms: Counter[str] = field(default_factory=Counter)

    def add(self, other: "ChipScore") -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    @property
    def faults(self) -> list[str]:
        return [
            *["wrong amount"] * self.wrong_amounts,
            *(f"false {code}" for code in self.false_alarms),
            *(f"missed {kind}" for kind in self.planted - self.caught),
            *(f"late by {late_s:.1f} s" for late_s in self.mispay_delays_s if late_s > MISPAY_WITHIN_S),
            *(f"unread {kind}" for kind in self.stakes - self.read),
        ]


def score_chips(trial: Trial) -> ChipScore:
    script = trial.show.script
    bets = [step for step in script.steps if step.verb in ("bet", "side", "insure")]
    score = ChipScore(rounds=1, keyed_rounds=int(script.stakes_keyed), bets=len(bets))
    if not script.stakes_keyed:
        _score_stakes(score, trial, bets)
    flags = [entry for entry in trial.entries if entry.kind == Kind.FLAG and entry.data["type"] == "flag"]
    if script.mistake == OUTSIDE_LIMITS:
        score.planted[OUTSIDE_LIMITS] += 1
        score.caught[OUTSIDE_LIMITS] += any(flag.data["code"] == OUTSIDE_LIMITS for flag in flags)
    if slip := script.slip:
        _score_slip(score, trial, [flag for flag in flags if flag.data["box"] == slip.due.box])
    # After a mistake with the cards, or on the slip's own box, a further flag may well be right.
    score.false_alarms.update(
        " ".join(filter(None, (flag.data["code"], flag.data.get("reason"))))
        for flag in flags
        if flag.data["code"] in (*CHIP_CODES, OUTSIDE_LIMITS)
        if not script.mistake and not (slip and flag.data["box"] == slip.due.box)
    )
    return score


def _score_slip(score: ChipScore, trial: Trial, flags: list[Entry]) -> None:
    slip, slipped_s = trial.show.script.slip, trial.show.slipped_s
    if not slip or slipped_s is None:
        return
    kind = SLIPS[slip.kind]
    score.planted[slip.kind] += 1
    withdrawn = {entry.data["id"] for entry in trial.entries if entry.data.get("type") == "withdrawn"}
    for flag in flags:
        is_right = flag.data["code"] == kind.code and kind.reason in (None, flag.data.get("reason"))
        if is_right and flag.data["id"] not in withdrawn:
            score.caught[slip.kind] += 1
            score.mispay_delays_s += [round(flag.monotonic_s - slipped_s, 2)] * (slip.kind in _TIMED)
            return


def _score_stakes(score: ChipScore, trial: Trial, bets: list[Step]) -> None:
    script, results = trial.show.script, trial.results()
    asked = [
        entry.data["box"]
        for entry in trial.entries
        if entry.kind == Kind.QUESTION and entry.data["kind"] == "stake"
    ]
    score.questions = len(asked)
    true = {(step.box, step.bettor, _BETS.get(step.verb, step.bet)): step.amount for step in bets}
    shown = _amounts(results[-1]) if results else {}
    for whose, amount in true.items():
        box, bettor, bet = whose
        kind = (
            ("main" if bettor == 1 else "behind") if bet == "main" else bet if bet == "insurance" else "side"
        )
        score.stakes[kind] += 1
        score.read[kind] += shown.get(whose) == amount and box not in asked
    wrong = {
        (whose, amount)
        for result in results
        for whose, amount in _amounts(result).items()
        if amount is not None and amount != true.get(whose)
    }
    wrong |= {each for entry in trial.entries if (each := _counted(entry)) and each[1] != true.get(each[0])}
    score.wrong_amounts = len(wrong)
    if script.due is not None:
        _score_raises(score, script, results, asked, {whose for whose, _ in wrong})


def _score_raises(
    score: ChipScore,
    script: ScriptedRound,
    results: list[Json],
    asked: list[int],
    wrong: set[tuple[int, int, str]],
) -> None:
    """A double's or a split's stake is read if its hand is paid on the right amount."""
    opening = {(step.box, step.bettor): step.amount for step in script.steps if step.verb == "bet"}
    true = {due[:4]: due.stake for due in script.owed if due.hand and due.box != script.box_in_doubt}
    paid = [{row[:4]: row.stake for row in rows_of(result)} for result in results]
    for row, stake in true.items():
        count = (row[2] != 1) + (stake != opening[row[:2]])
        score.stakes["double or split"] += count
        score.read["double or split"] += count * (
            bool(paid) and paid[-1].get(row) == stake and row[0] not in asked
        )
    score.wrong_amounts += len(
        {
            row
            for rows in paid
            for row, stake in rows.items()
            if row[2] and row[0] != script.box_in_doubt and (row[0], row[1], "main") not in wrong
            if stake not in (None, true.get(row))
        }
    )


def _amounts(result: Json) -> dict[tuple[int, int, str], Decimal | None]:
    return {
        (stake["box"], stake["bettor"], stake["bet"]): stake["amount"] and Decimal(stake["amount"])
        for stake in result["stakes"]
    }


def _counted(entry: Entry) -> tuple[tuple[int, int, str], Decimal] | None:
    """An amount that entered the record from a count, even if it was taken back later."""
    match entry.data["line"].split() if entry.kind == Kind.EVENT else None:
        case [verb, *name, whose, amount, "counted"] if verb in ("bet", "side", "insure") and "/" in whose:
            box, bettor = map(int, whose.split("/"))
            return (box, bettor, _BETS.get(verb) or name[0]), Decimal(amount)
    return None
