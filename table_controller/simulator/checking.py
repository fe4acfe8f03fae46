"""The simulated dealer's look from the console to the felt, before confirming a round."""

from collections import Counter
from decimal import Decimal

from table_controller.journal.entry import Json
from table_controller.simulator.script import DEALER, ScriptedRound

_BETS = {"bet": "main", "pairs": "pairs", "insure": "insurance"}


def screen_is_right(shown: Json, script: ScriptedRound) -> bool:
    """`shown` is a round as the console has it. The dealer checks every card, stake and decision."""
    if script.mistake:
        # The script's hands are those before the mistake, so only the steps say what lies where.
        dealt = Counter((step.box, step.card) for step in script.steps if step.verb == "deal")
        return dealt == Counter((card["to"]["box"], card["face"]) for card in shown["record"]["cards"])
    hands = {(hand["box"], hand["hand"]): tuple(hand["cards"]) for hand in shown["hands"]}
    return (
        hands | {(DEALER, 1): tuple(shown["dealer"]["cards"])} == script.hands
        and _decisions_are_right(shown, script)
        and _stakes_are_right(shown, script)
    )


def _decisions_are_right(shown: Json, script: ScriptedRound) -> bool:
    made = Counter(
        (step.verb, step.box, step.hand, step.without if script.stakes_keyed else ())
        for step in script.steps
        if step.verb in ("double", "split", "surrender")
    )
    return made == Counter(
        (each["decision"], each["box"], each["hand"], tuple(each["without"]))
        for each in shown["record"]["decisions"]
        if each["decision"] != "stand"
    )


def _stakes_are_right(shown: Json, script: ScriptedRound) -> bool:
    if not script.stakes_keyed:
        return all(stake["amount"] is None for stake in shown["stakes"])
    staked = {(s.box, s.bettor, _BETS[s.verb], s.amount) for s in script.steps if s.verb in _BETS}
    return staked == {
        (stake["box"], stake["bettor"], stake["bet"], stake["amount"] and Decimal(stake["amount"]))
        for stake in shown["stakes"]
    }
