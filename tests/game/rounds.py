"""Rounds in short form: lines joined by `;`, and `8S 1` for `deal 8S 1`. `8S` alone goes by the turn."""

import re

from table_controller.game.events import Burn, Deal
from table_controller.game.notation import parse_line
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import HouseRules


def lines(short):
    parts = (part.strip() for part in short.split(";"))
    return [f"deal {part}" if re.match(r"[A2-9TJQK?][CDHS?] ", part) else part for part in parts if part]


def go_on(referee, short):
    """Apply more lines, and give the last one's Change."""
    change = None
    for number, line in enumerate(lines(short), 1):
        if len(line) == 2:
            event = Burn(line) if referee.burns_due else Deal(line, referee.next_step().target, by_turn=True)
        else:
            event = parse_line(line)
        change = referee.apply(event, number)
    return change


def table(short="", rules="mkd", **settings):
    referee = Referee(HouseRules.from_dict({"extends": rules, **settings}))
    go_on(referee, short)
    return referee


def play(short, rules="mkd", **settings):
    return table(short, rules, **settings).result()


def codes(result):
    return [flag.code for flag in result.flags]


def errors(result):
    return [flag.code for flag in result.flags if flag.holds]


def nets(payouts):
    """`{"1/1 main 1": "100.00"}`, by box/bettor, bet and hand."""
    payouts = getattr(payouts, "payouts", payouts)
    return {f"{p.box}/{p.bettor} {p.bet} {p.hand or ''}".strip(): str(p.net) for p in payouts}


def net(payouts):
    return [str(payout.net) for payout in getattr(payouts, "payouts", payouts)]


def cards(result):
    """Each hand's cards, then the dealer's."""
    return [" ".join(hand.cards) for hand in (*result.hands, result.dealer)]


def without_lines(result):
    shown = result.to_json()
    for flag in shown["flags"]:
        flag["line"] = None
    return shown


def one(first, up, second, stake="100"):
    """One box with its opening deal, in four lines."""
    return f"bet 1 {stake}; {first} 1; {up} dealer; {second} 1; "


TWO = "bet 1 100; bet 2 50; TS 1; 9S 2; 7D dealer; 5H 1; 2H 2; "
"""Box 1 on 15, box 2 on 11, the dealer on 7; seven lines."""
