"""The simulated dealer's look from the console to the felt, before confirming a round."""

from collections import Counter
from decimal import Decimal

from table_controller.journal.entry import Json
from table_controller.simulator.script import DEALER, ScriptedRound

_BETS = {"bet": "main", "side": "", "insure": "insurance"}


def screen_is_right(shown: Json, script: ScriptedRound) -> bool:
    """`shown` is a round as the console has it. The dealer checks every card, stake and decision."""
    if script.mistake:
        # The script's hands are those before the mistake, so only the steps say what lies where.
        dealt = Counter(
            (step.box, None if step.down and not script.is_hole_turned else step.card)
            for step in script.steps
            if step.verb == "deal"
        )
        lying = Counter((card["to"]["box"], card["face"]) for card in shown["record"]["cards"])
        doubled = {each["box"] for each in shown["record"]["decisions"] if each["decision"] == "double"}
        are_doubles_right = doubled == {step.box for step in script.steps if step.verb == "double"}
        return dealt == lying and are_doubles_right and _splits_are_right(shown, script)
    hands = {(hand["box"], hand["hand"]): tuple(hand["cards"]) for hand in shown["hands"]}
    if script.chips and not script.stakes_keyed:
        # The dealer cannot key what the table has miscounted, and the score must show it.
        are_cards_right = hands | {(DEALER, 1): tuple(shown["dealer"]["cards"])} == script.hands
        return are_cards_right and (bool(script.slip) or _special_terms_are_right(shown, script))
    return (
        hands | {(DEALER, 1): tuple(shown["dealer"]["cards"])} == script.hands
        and _decisions_are_right(shown, script)
        and _special_terms_are_right(shown, script)
        and _stakes_are_right(shown, script)
    )


def _splits_are_right(shown: Json, script: ScriptedRound) -> bool:
    """Each split is there, and so is each card that came after a box's last, on its own hand."""
    last = {step.box: index for index, step in enumerate(script.steps) if step.verb == "split"}
    after = (step for index, step in enumerate(script.steps) if index > last.get(step.box, index))
    dealt = Counter((step.box, step.hand, step.card) for step in after if step.verb == "deal")
    record = shown["record"]
    lying = Counter((card["to"]["box"], card["to"]["hand"], card["face"]) for card in record["cards"])
    split = {each["box"] for each in record["decisions"] if each["decision"] == "split"}
    return split == last.keys() and dealt <= lying


def _decisions_are_right(shown: Json, script: ScriptedRound) -> bool:
    made = Counter(
        (step.verb, step.box, step.hand, step.without if script.stakes_keyed else ())
        for step in script.steps
        if step.verb in ("double", "split", "surrender")
    )
    return made == Counter(
        (each["decision"], each["box"], each["hand"], tuple(each["without"]))
        for each in shown["record"]["decisions"]
        if each["decision"] in ("double", "split", "surrender")
    )


def _special_terms_are_right(shown: Json, script: ScriptedRound) -> bool:
    """Doubles for less, and even money."""
    steps, hands = script.steps, shown["hands"]
    for_less = Counter((step.box, step.amount) for step in steps if step.verb == "double" and step.amount)
    evens = {
        (step.box, step.bettor)
        for step in steps
        if step.verb == "even_money" and (script.stakes_keyed or script.chips or step.bettor == 1)
    }
    return for_less == Counter(
        (hand["box"], Decimal(hand["doubled_for"])) for hand in hands if hand["doubled_for"]
    ) and evens == {(hand["box"], bettor) for hand in hands for bettor in hand["even_money"]}


def _stakes_are_right(shown: Json, script: ScriptedRound) -> bool:
    if not script.stakes_keyed:
        return all(stake["amount"] is None for stake in shown["stakes"])
    staked = {(s.box, s.bettor, s.bet or _BETS[s.verb], s.amount) for s in script.steps if s.verb in _BETS}
    return staked == {
        (stake["box"], stake["bettor"], stake["bet"], stake["amount"] and Decimal(stake["amount"]))
        for stake in shown["stakes"]
    }
