from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.game import events as ev
from table_controller.game.errors import NotationError
from table_controller.game.events import Target
from table_controller.game.money import parse_amount
from table_controller.game.notation import format_event, parse_line


@pytest.mark.parametrize(
    ("line", "event"),
    [
        ("bet 4", ev.Bet(4)),
        ("bet 1/2 12.5", ev.Bet(1, Decimal("12.5"), 2)),
        ("pairs 1 10", ev.Side(1, Decimal(10))),
        ("insure 1/2 50 in_time", ev.Insure(1, Decimal(50), 2, in_time=True)),
        ("deal 3C 1.2", ev.Deal("3C", Target(1, 2))),
        ("deal ?? dealer by_turn", ev.Deal("??", ev.DEALER, by_turn=True)),
        ("double 1 without 2 3 inferred", ev.Double(1, 1, (2, 3), inferred=True)),
        ("limits pairs 5 100", ev.Limits(Decimal(5), Decimal(100), "pairs")),
        ("burn", ev.Burn()),
        ("burn next", ev.BurnNext()),
        ("paid 1/2 -10 bet=pairs round=3", ev.Paid(1, Decimal(-10), 2, "pairs", round=3)),
        ("shoe counted burns=1 AS=3", ev.ShoeState(counted=True, burns=1, seen=(("AS", 3),))),
        ("before 7 split 1.2 round=3", ev.Insert(7, ev.Split(1, 2), 3)),
        (
            'ruling move by="Zoë" why="a # b" card=4 to=2',
            ev.Ruling("move", "Zoë", "a # b", card_number=4, to=Target(2)),
        ),
    ],
)
def test_a_line_and_its_event(line, event):
    assert (parse_line(line), format_event(event)) == (event, line)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("DEAL 10s Dealer", "deal TS dealer"),
        ('deal\tT♠\u00a01,2  # a comment with a " in it', "deal TS 1.2"),
        ("\ufeffDeal a♥\ufe0f 1.1\r\n", "deal AH 1"),
        ("bet 1 12,50", "bet 1 12.5"),
        ("Split 1 WITHOUT 2, 3", "split 1 without 2 3"),
        ("Rules European", "rules european"),
        ("ruling Let-Stand by=“Supervisor 1”", 'ruling let_stand by="Supervisor 1"'),
    ],
)
def test_lines_as_people_type_them(typed, clean):
    assert format_event(parse_line(typed)) == clean


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("0,5", "0.5"),
        (".5", "0.5"),
        ("0.500", "0.5"),
        ("1,250.50", "1250.5"),
        ("1.250,50", "1250.5"),
        ("1'000'000", "1e6"),
    ],
)
def test_amounts_with_one_reading(text, amount):
    assert parse_amount(text) == Decimal(amount)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bet 1 1,000", "ambiguous"),
        ("bet 1 1.000", "ambiguous"),
        ("bet 1 1000,000", "ambiguous"),
        ("bet 1 1\u00a0000", "has a space"),
        ("bet 1 -5", "negative"),
        ("bet 1 NaN", "not a number"),
        ("bet 1 1e3", "not a number"),
        ("bet 1 1,00,0", "not a number"),
        ("bet 1 10000000000", "too large"),
        ("bet 1 0.001", "2 decimals"),
        ("bet 0 5", "not a box"),
        ("bet ² 5", "not a box"),
        ("deal 1S 1", "not a card"),
        ("deal 8S", "as in: deal 8S 1"),
        ("deal 8S 1 2", "'2' is not expected"),
        ("dael 8S 1", "did you mean 'deal'"),
        ("limits 500 10", "no less than the minimum"),
        ("double 1 without", "names no bettor"),
        ("ruling burn", "by=... is missing"),
        ('ruling burn by="A', "not closed"),
        ("rules mkd deck=8", "Did you mean 'decks'"),
        ("rules house.toml", "no file is read"),
        ("x" * 10_001, "longer than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_line_that_cannot_be_read_says_why(line, cause):
    with pytest.raises(NotationError, match=cause):
        parse_line(line)


@given(st.text(max_size=40), st.text(max_size=40))
def test_any_text_stays_on_its_line(by, why):
    ruling = ev.Ruling("burn", by, why)
    assert len(format_event(ruling).splitlines()) == 1
    assert parse_line(format_event(ruling)) == ruling


WORDS = [
    "1",
    "1/2",
    "1.2",
    "TS",
    "??",
    "none",
    "pairs",
    "without",
    "mkd",
    '""',
    "=",
    "-",
    "round=2",
    "AS=1",
    "deal",
]
VERBS = "bet insurance deal split burn dealer rules limits silent shoe sensed paid reassign before ruling"


@given(st.sampled_from(VERBS.split()), st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=4))
def test_any_line_is_refused_or_reads_back_as_itself(verb, words):
    event = None
    with suppress(NotationError):
        event = parse_line(" ".join([verb, *words]))
    assert event is None or parse_line(format_event(event)) == event
