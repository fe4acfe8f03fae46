"""After any one or two slips, a few console actions reach the true payouts, and no other payouts show."""

from difflib import SequenceMatcher
from itertools import groupby
from random import Random

import pytest

from table_controller.game.sheet.rules import PRESETS, preset
from table_controller.simulator.checking import screen_is_right
from table_controller.simulator.score import rows_of
from table_controller.simulator.shift import Shift
from tests.whole_table.rig import DECISIONS

MOST_ACTIONS = 8
SLIPS = ("lost", "doubled", "early", "forgotten", "late", "wrong", "burn early", "burn forgotten")
STAKED = ("bet", "side", "insure")


def kind_of(step):
    return step.bet or {"bet": "main", "insure": "insurance"}[step.verb]


def stake_key(box, bettor, kind, amount):
    verb = {"main": {"do": "bet"}, "insurance": {"do": "insure"}}.get(kind, {"do": "side", "bet": kind})
    return {**verb, "box": box, "bettor": bettor, "amount": amount}


def terms(step):
    less = step.amount and str(step.amount)
    return {"box": step.box, "hand": step.hand, "without": list(step.without), "amount": less}


def signals(script):
    """A face for each card, and a command for each key. The first card is the shuffle's burn."""
    for step in script.steps:
        if step.verb in ("deal", "burn"):
            yield step.card
        elif step.verb in STAKED:
            yield stake_key(step.box, step.bettor, kind_of(step), str(step.amount))
        elif step.verb == "even_money":
            yield {"do": "even_money", "box": step.box, "bettor": step.bettor}
        elif step.verb in DECISIONS:
            yield {"do": step.verb, **terms(step)}
        elif step.verb in ("shuffle", "reveal"):
            yield {"do": step.verb}


def slip(kind, sent, rng):
    cards = [index for index, each in enumerate(sent) if isinstance(each, str)]
    keys = [index for index, each in enumerate(sent) if isinstance(each, dict) and each["do"] != "shuffle"]
    card, key = rng.choice(cards), rng.choice(keys or [0])
    if kind in ("lost", "burn forgotten"):
        del sent[card if kind == "lost" else cards[0]]
    elif kind == "doubled":
        sent.insert(card, sent[card])
    elif kind in ("early", "late", "burn early"):
        key = sent.index({"do": "shuffle"}) if kind == "burn early" else key
        following = next((index for index in cards if index > key), key)
        sent.insert(*((key, sent.pop(following)) if kind != "late" else (following, sent.pop(key))))
    elif kind == "forgotten" and keys:
        del sent[key]
    elif keys and sent[key]["do"] in DECISIONS:
        sent[key] = {
            **sent[key],
            "do": rng.choice([d for d in DECISIONS if d != sent[key]["do"]]),
            "without": [],
            "amount": None,
        }
    elif keys and "amount" in sent[key]:
        sent[key] = {**sent[key], "amount": "15"}


def stake_corrections(shown, script):
    true = {(s.box, s.bettor, kind_of(s)): f"{s.amount:.2f}" for s in script.steps if s.verb in STAKED}
    have = {(s["box"], s["bettor"], s["bet"]): s["amount"] for s in shown["stakes"]}
    late = {(flag["box"], flag["bettor"]) for flag in shown["flags"] if flag["code"] == "late_bet"}
    for box, bettor, kind in sorted(true.keys() | have.keys()):
        amount = true.get((box, bettor, kind), "0")
        if amount != have.get((box, bettor, kind)) or ((box, bettor) in late and kind != "insurance"):
            yield {"box": box, "bettor": bettor, "bet": kind, "amount": amount}


def in_any_order_of_keys(rows):
    """Nobody remembers the order of the keys between two cards."""
    runs = groupby(rows, key=lambda row: isinstance(row[0], tuple))
    return [row for is_key, run in runs for row in (sorted(run, key=lambda r: r[0][1:3]) if is_key else run)]


def play_corrections(shown, script):
    """What differs between the record and the dealer's memory of the round, the earliest first."""
    # A card and a key for another hand may be in either order, and then the dealer sees nothing to mend.
    if screen_is_right(shown, script) and {f["code"] for f in shown["flags"] if f["holds"]} <= {
        "late_change"
    }:
        return
    record, true, have = shown["record"], [], []
    for step in script.steps:
        if step.verb in ("deal", *DECISIONS):
            is_unseen = step.down and not script.is_hole_turned
            true.append(
                (None if is_unseen else step.card or (step.verb, step.box, step.hand, step.without), step)
            )
    for card in [*record["cards"], {"number": None}]:
        for each in record["decisions"]:
            is_last = all(each["before"] != other["number"] for other in record["cards"])
            if each["before"] == card["number"] or (is_last and card["number"] is None):
                have.append(((each["decision"], each["box"], each["hand"], tuple(each["without"])), each))
        have += [(card["face"], card)] if card["number"] else []
    have, true = in_any_order_of_keys(have), in_any_order_of_keys(true)
    matcher = SequenceMatcher(None, [name for name, _ in have], [name for name, _ in true], autojunk=False)
    for tag, first, last, true_first, true_last in matcher.get_opcodes():
        if tag == "equal":
            continue
        for _, row in have[first:last]:
            if "decision" in row:
                place = {"box": row["box"], "hand": row["hand"], "card_number": row["before"]}
                yield {"do": "take_back", "decision": row["decision"], **place}
            else:
                yield {"do": "drop_card", "card_number": row["number"]}
        following = next((row["number"] for _, row in have[last:] if "number" in row), 9999)
        for index in range(true_first, true_last):
            step = true[index][1]
            if step.card:
                yield from additions(step, [each for _, each in true[:index]], script)
            else:
                yield {"do": "before", "decision": step.verb, **terms(step), "card_number": following}


def additions(step, earlier, script):
    """The card is named where it lies now. Failing that, where it lay before its hand was split."""
    if step.down and not script.is_hole_turned:
        yield {"do": "add_card", "to": {"box": 0}, "down": True}
        return
    dealt_before = sum(each.card == step.card and each.box == step.box for each in earlier)
    places = [
        (hand, position)
        for (box, hand), cards in sorted(script.hands.items())
        for position, card in enumerate(cards, 1)
        if (box, card) == (step.box, step.card)
    ]
    is_split = (step.box, 2) in script.hands
    for hand, position in [places[min(dealt_before, len(places) - 1)], *[(step.hand, 2)] * is_split]:
        yield {
            "do": "add_card",
            "card": step.card,
            "to": {"box": step.box, "hand": hand},
            "position": position,
        }


def corrections(shown, script):
    stakes = list(stake_corrections(shown, script))
    opening = [each for each in stakes if each["bet"] != "insurance"]
    yield from [{"do": "bets", "stakes": opening, "in_time": True}] if opening else []
    if script.is_hole_turned and (hole := shown["dealer_hand"]["hole"]) and not hole["turned"]:
        yield {"do": "reveal"}
    yield from play_corrections(shown, script)
    for each in (each for each in stakes if each not in opening):
        yield stake_key(*each.values()) | {"in_time": True}
    taken = {(hand["box"], bettor) for hand in shown["hands"] for bettor in hand["even_money"]}
    for step in script.steps:
        if step.verb == "even_money" and (step.box, step.bettor) not in taken:
            yield {"do": "even_money", "box": step.box, "bettor": step.bettor, "in_time": True}


class Story(list):
    """What a failure prints: the seed, the true round, the dealer's actions and the table's record."""

    def __init__(self, table, told):
        super().__init__(told)
        self._table = table

    def __repr__(self):
        return "\n".join([*map(str, self), "; ".join(self._table.controller.referee.export())])


@pytest.mark.parametrize("rules", PRESETS)
def test_a_few_actions_reach_the_true_payouts(new_table, rules, seeds=range(30)):
    table = new_table(rules=rules)
    for seed in seeds:
        rng, shift = Random(seed), Shift(preset(rules), seed, camera=False, spread=False)
        while not (script := shift.next_round()).stakes_keyed:
            shift = Shift(preset(rules), rng.randrange(10**9), camera=False, spread=False)
        sent, slips = list(signals(script)), rng.choices(SLIPS, k=rng.randint(1, 2))
        for kind in slips:
            slip(kind, sent, rng)
        number, story = table.console["round_number"], Story(table, [seed, slips, script])
        for each in sent:
            table.hear(table.message(each)) if isinstance(each, str) else table.send(**each)

        for _ in range(MOST_ACTIONS):
            tries = corrections(table.recall(number), script)
            if not (made := next((each for each in tries if table.send(**each).ok), None)):
                break
            story.append(made)
        # What is left is a supervisor's: a stake that was keyed after its cards had been seen.
        while table.recall(number)["status"] == "held":
            (code, *_) = [flag["code"] for flag in table.recall(number)["flags"] if flag["holds"]]
            assert code == "late_change", repr(story)
            assert table.rule("let_stand", number).ok
        assert screen_is_right(table.recall(number), script), repr(story)
        table.play("confirm clear")
        assert {rows_of(each) for each in table.results if each["round"] == number} - {frozenset()} == {
            script.due
        }, repr(story)
