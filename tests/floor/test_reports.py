import csv
import io
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.access.staff import Person, Role
from table_controller.floor.calendar import Calendar
from table_controller.floor.errors import FloorError
from table_controller.floor.reports import rate, report
from table_controller.floor.review import Action, Step, review
from table_controller.floor.search import Filter, find_incidents, find_rounds
from table_controller.floor.spreadsheet import to_csv
from table_controller.vision.sightings import CameraHealth
from tests.floor.rig import OVERDRAW, PLAYER_WINS, START_S, SUPERVISOR

# The dealer's 17 beats 16, and the extra card would bust it.
FAVOURS_BOX_3 = "bet:3:50 TS 9H 6S stand:3 8C KD confirm clear"


@pytest.fixture
def evening(rig):
    """In Kathmandu the rig starts at 02:11:40, a few minutes before a change of shift."""
    first, second = rig.table("T1"), rig.table("T2")
    first.play(f"dealer {PLAYER_WINS} {OVERDRAW} {OVERDRAW}")
    first.rule(2, "void_round")
    first.rule(3, "burn")
    rig.now_s = 201
    second.key(Person(id="D2", name="Dealer 2", role=Role.DEALER), do="dealer")
    second.play(f"bet:2:10 undo {FAVOURS_BOX_3} {FAVOURS_BOX_3} {FAVOURS_BOX_3}")
    second.put(CameraHealth(0, "covered", message="The camera is covered."))
    rig.run(1)
    with rig.database.writing() as connection:
        review(connection, 2, Step(Action.DISMISS, "ann", 0, "A misread"), 0)
    return rig


def test_reports_by_dealer_table_and_shift(evening):
    calendar = Calendar.parse("Asia/Kathmandu", "Late=18:00; Early=2.15")
    with evening.database.reading() as connection:
        reports = {
            by: report(connection, calendar, by, 0, 2 * START_S) for by in ("dealer", "table", "shift")
        }
        assert report(connection, calendar, "dealer", 0, START_S).lines == []
    for by, names in {"dealer": ["D2", "D1"], "table": ["T2", "T1"], "shift": ["Early", "Late"]}.items():
        worst, other = reports[by].lines
        assert [worst.name, other.name] == names
        assert (worst.rounds, worst.errors, worst.against_house) == (3, 3, {"EUR": Decimal(300)})
        assert (other.rounds, other.errors, other.false_alarms, other.for_house) == (3, 1, 1, {"EUR": 200})
        assert (worst.rounds_an_hour, other.rounds_an_hour) == (3600 / 9, 3600 / 8.5)
    figures = reports["dealer"]
    assert [(box.dealer, box.table, box.box, box.chance) for box in figures.boxes] == [("D2", "T2", 3, 1 / 8)]
    assert figures.pairs == {
        ("S1", "D1"): {"void": 1, "ruling": 1},
        ("", "D2"): {"correction": 1, "camera_outage": 1},
    }
    assert [(kind.name, kind.errors) for kind in figures.kinds] == [("dealer_overdraw", 4)]


def test_a_bet_flagged_before_the_first_card_changes_no_time_or_count(rig):
    table = rig.table()
    table.key(SUPERVISOR, do="limits", maximum="500")
    for wait_s in (10, 110, 10):
        table.play("bet:1:900" if wait_s > 10 else "bet:1:100")
        rig.now_s += wait_s
        table.play("TS 9H QS stand:1 8C clear")
    table.play("bet:1:900")
    rig.run(1)
    with rig.database.reading() as connection:
        total = report(connection, Calendar.parse("UTC"), "table", 0, 2 * START_S).total
        found = find_rounds(connection, "T1", None, 9)
    assert (total.rounds, total.errors, total.rounds_an_hour) == (3, 2, 2 * 3600 / (117 + 17))
    assert [row["started_s"] - found[-1]["started_s"] for row in found] == [134, 117, 0]


def test_the_queue_filters_and_a_round_is_found_by_time(evening):
    with evening.database.reading() as connection:

        def found(**wanted):
            return [row["id"] for row in find_incidents(connection, Filter(severity="error", **wanted), 10)]

        assert found() == [5, 4, 3, 2, 1] and found(status="waiting") == [5, 4, 3, 1]
        assert found(table="T1") == found(dealer="D1") == found(to_s=START_S + 200) == [2, 1]
        assert found(from_s=START_S + 200) == [5, 4, 3] and found(kind="' OR 1=1 --") == []
        assert [row["number"] for row in find_rounds(connection, "T1", START_S + 13, 2)] == [3, 2]


@pytest.mark.parametrize(("errors", "low", "high"), [(0, 0, 3.689), (1, 0.025, 5.572), (10, 4.795, 18.39)])
def test_the_interval_is_close_to_the_exact_poisson_one(errors, low, high):
    found = rate(errors, 1000)
    assert (found.low, found.value, found.high) == pytest.approx((low, errors, high), abs=0.03)


def test_shifts_and_gaming_days_follow_the_clocks_change():
    calendar = Calendar.parse("Europe/Paris")
    assert calendar.day_start_s(date(2026, 10, 25)) - calendar.day_start_s(date(2026, 10, 24)) == 25 * 3600
    half_past_five = datetime.fromisoformat("2026-10-25T04:30Z").timestamp()
    assert calendar.shift(half_past_five) == ("Grave", calendar.read_time("2026-10-24T22:00"))
    assert calendar.gaming_day(half_past_five) == date(2026, 10, 24)
    assert calendar.read_time("2026-10-25 02:30+01:00") - calendar.read_time("2026-10-25 02:30") == 3600


@pytest.mark.parametrize("shifts", ["", "Day", "Day=6:10", "A=06:00,B=06:00", "Day=24:00"])
def test_bad_shifts_and_zones_are_refused(shifts):
    with pytest.raises(FloorError, match="--shifts"):
        Calendar.parse("UTC", shifts)
    with pytest.raises(FloorError, match="--time-zone"):
        Calendar.parse(f"../{shifts}")


@given(st.lists(st.text("=+-@ \t\r\n;,\"'a＝"), min_size=2, max_size=3))
def test_no_cell_runs_as_a_formula_whatever_the_separator(cells):
    written = to_csv(["a", "b"], [cells]).decode("utf-8-sig")
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(written, newline=""), delimiter=separator):
            assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row)


def test_numbers_stay_numbers_in_a_spreadsheet():
    assert (
        to_csv(["net"], [[Decimal("-12.5000"), -3, None, "Zoë"]]) == "\ufeffnet\r\n-12.5,-3,,Zoë\r\n".encode()
    )


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("Paid 50; -100 was due.",) * 2,
        ("Seen:\n- twice", "Seen: - twice"),
        ("a; -1+cmd|x", "a, -1+cmd|x"),
        ("=1", "'=1"),
    ],
)
def test_an_apostrophe_stands_only_at_the_start_of_a_cell(text, cell):
    assert list(csv.reader(io.StringIO(to_csv([text], []).decode("utf-8-sig")))) == [[cell]]
