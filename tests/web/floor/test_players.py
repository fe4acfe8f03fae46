"""Players on the floor: real tables' rounds, through the archive and the analyst, to the pages."""

import csv
import html
import io
import os
import random
import re
import time
from decimal import Decimal

import pytest

from table_controller.analysis.terms import terms_of
from table_controller.floor import schema
from table_controller.floor.errors import FloorError
from table_controller.floor.players import jobs
from table_controller.floor.retention import DAY_S, Retention
from table_controller.game.sheet.rules import preset
from table_controller.simulator.gamblers.bettors import Counter, Seat, progression
from table_controller.simulator.gamblers.styles import HoleCarder
from table_controller.simulator.gamblers.table import QuickTable, by_the_book
from tests.floor.rig import OVERDRAW, PLAYER_WINS, deal_gamblers

TWO_BOXES = "bet:1:100 bet:2:50 TS 6S 9H QS 5D stand:1 4C stand:2 8C confirm clear"
NAME = '=<b>Ann & "Bo"</b>'


@pytest.fixture
def catch_up(site, rig):
    def run(seconds=3):
        rig.run(seconds)
        while site.desk.analyst.step():
            pass

    return run


def text_of(response):
    assert response.status_code == 200, response.text
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def players_by_round(client):
    return [(int(row["round"]), int(row["box"]), row["player"]) for row in rows_of(client.get("/hands.csv"))][
        ::-1
    ]


def test_a_rating_counts_the_rules_edge_and_the_players_own_errors(rig, catch_up, visitor):
    rig.table().play(f"dealer {TWO_BOXES} {TWO_BOXES}")
    catch_up()
    pit = visitor("pit")
    assert "Hands 2 Average bet 100.00 EUR Highest bet 100.00 EUR" in text_of(pit.get("/players/1"))
    assert "House win −200.00 EUR In theory −0.25 EUR" in text_of(pit.get("/players/1"))
    # Box 2 hit an 11 that should be doubled, and stood on 15 against a 9: 0.07 of the bet each.
    theoretical = [Decimal(row["theoretical"]) for row in rows_of(pit.get("/hands.csv?box=2"))]
    assert theoretical == pytest.approx([Decimal(-7)] * 2, abs=Decimal("0.5"))


def test_a_round_without_a_bet_ends_a_stay_and_a_void_round_does_not(rig, catch_up, visitor):
    table = rig.table()
    table.play(f"dealer {TWO_BOXES} {OVERDRAW}")
    table.rule(2, "void_round")
    table.play(f"{TWO_BOXES} {PLAYER_WINS} {TWO_BOXES}")
    catch_up()
    on_box = lambda box: [player for _, at, player in players_by_round(visitor("pit")) if at == box]  # noqa: E731
    assert (on_box(1), on_box(2)) == (["1"] * 4, ["2", "2", "3"])


def test_a_round_that_is_ruled_on_later_joins_its_stay_with_the_money_as_ruled(rig, catch_up, visitor):
    table = rig.table()
    table.play(f"dealer {PLAYER_WINS} {OVERDRAW} {PLAYER_WINS}")
    catch_up()
    table.rule(2, "burn")
    catch_up()
    rows = rows_of(visitor("surveillance").get("/hands.csv"))
    assert [(row["player"], row["net"], "flagged" in row["marks"]) for row in rows] == [
        ("1", "100", flagged) for flagged in (False, True, False)
    ]
    assert "flagged" not in visitor("pit").get("/hands.csv").text


def test_stays_are_named_merged_and_cut_afterwards(rig, catch_up, visitor):
    table = rig.table()
    table.play(f"dealer {TWO_BOXES} {TWO_BOXES}")
    catch_up()
    pit = visitor("pit")
    pit.post("/stays/1", data={"name": "Ann 100"})
    assert pit.post("/stays/2", data={"name": " ann  100"}).headers["location"].startswith("/players/1?")
    assert "Ann 100 Player 1" in text_of(pit.get("/players/2")) and "Hands 4" in text_of(
        pit.get("/players/1")
    )
    pit.post("/stays/2", data={"name": "Bo", "from_round": 2})
    table.play(TWO_BOXES)
    catch_up()
    assert sorted(players_by_round(pit)) == [
        *((1, 1, "1"), (1, 2, "1"), (2, 1, "1")),
        *((2, 2, "3"), (3, 1, "1"), (3, 2, "3")),
    ]
    assert "Bo" in text_of(pit.get("/players?name=bO")) and "Ann" not in text_of(pit.get("/players?name=bO"))
    pit.post("/players/3/merge", data={"into": 1})
    assert {player for *_, player in players_by_round(pit)} == {"1"}


SLIPS = [
    ("/stays/1", {"name": "x" * 65}, "1 to 64 characters"),
    ("/stays/1", {"name": "Bo", "from_round": 7}, "runs from round 1 to 1"),
    ("/stays/9", {"name": "Bo"}, "not in the archive"),
    ("/players/1/name", {"name": " "}, "1 to 64 characters"),
    ("/players/1/merge", {"into": 1}, "the same player"),
    ("/players/1/merge", {"into": 9}, "no player 9"),
]


def test_a_slip_in_naming_is_explained(rig, catch_up, visitor):
    rig.table().play(f"dealer {PLAYER_WINS}")
    catch_up()
    pit = visitor("pit")
    for path, form, words in SLIPS:
        refused = pit.post(path, data=form)
        assert refused.status_code in (400, 404) and words in refused.text


def test_a_name_stays_text_and_is_erased_without_a_trace(site, rig, catch_up, visitor):
    rig.table().play(f"dealer {PLAYER_WINS} shuffle 7D")
    catch_up()
    admin = visitor("admin")
    admin.post("/players/1/name", data={"name": NAME})
    for path in ("/players", "/players/1", "/hands", "/surveillance/players/1"):
        assert "<b>" not in admin.get(path).text and NAME in text_of(admin.get(path)), path
    assert rows_of(admin.get("/hands.csv"))[0]["player_name"] == f"'{NAME}"
    admin.post("/players/1/erase")
    assert "Anonymous 1" in text_of(admin.get("/players/1"))
    assert not [name for name, table in schema.metadata.tables.items() if "Ann &" in str(rig.rows(table))]
    assert rig.archived() == rig.tables[0].entries()


SEARCHES = [
    ("player=2", [(1, 2)]),
    ("dealer=D1&box=1", [(1, 1), (2, 1)]),
    ("dealer=D2", []),
    ("least=60&table=T1", [(1, 1)]),
    ("most=50,00", [(1, 2), (2, 1)]),
    ("outcome=lose", [(1, 2)]),
    ("mark=doubled", [(2, 1)]),
    ("until=2020-01-01T00:00", []),
]


def test_hands_are_found_by_each_field(rig, catch_up, visitor):
    rig.table().play(f"dealer {TWO_BOXES} bet:1:10 6S 9H 5D double:1 TC 8C confirm clear")
    catch_up()
    pit = visitor("pit")
    for query, found in SEARCHES:
        rows = rows_of(pit.get(f"/hands.csv?{query}"))
        assert sorted((int(row["round"]), int(row["box"])) for row in rows) == found, query


def test_a_counter_is_queued_once_and_only_when_the_shoe_has_ended(rig, catch_up, visitor):
    luck, table, terms = random.Random(5), rig.table(), terms_of(preset("mkd"))
    dealt = list(QuickTable(terms, [by_the_book] * 3, luck).rounds(70))
    bettors = (Counter(), progression, progression)
    bets = [[10 * units for units in each(Seat(dealt, box, 6, luck))] for box, each in enumerate(bettors)]
    second_shoe = [round_.is_first for round_ in dealt].index(True, 1)
    table.play("dealer")
    deal_gamblers(table, dealt, bets, range(second_shoe))
    catch_up()
    watcher = visitor("surveillance")
    assert "A shoe in play is shown to nobody" in text_of(watcher.get("/surveillance/players/1"))
    deal_gamblers(table, dealt, bets, range(second_shoe, len(dealt)))
    catch_up(15)

    (incident,) = rig.rows(schema.incidents, severity="query")
    assert (incident["code"], incident["status"], incident["box"]) == ("likely_counter", "open", 1)
    assert 'href="/surveillance/players/1"' in watcher.get(f"/surveillance/incidents/{incident['id']}").text
    page = watcher.get("/surveillance/players/1")
    in_play = max(number for number, round_ in enumerate(dealt, 1) if round_.is_first)
    assert "LIKELY COUNTER" in page.text and "evidence for a person to weigh" in page.text
    assert re.findall(r'href="/rounds/1/(\d+)"', page.text) == [str(number) for number in range(1, in_play)]
    assert "LIKELY" not in watcher.get("/surveillance/players/2").text
    table.play("shuffle 7D")
    catch_up()
    assert len(rig.rows(schema.incidents, severity="query")) == 1


def test_a_hole_card_player_is_queued_at_a_table_that_seals_the_card(rig, catch_up, visitor):
    luck, table = random.Random(2), rig.table(rules="pennsylvania")
    dealt = list(QuickTable(terms_of(preset("pennsylvania")), [HoleCarder(luck)], luck).rounds(68))
    table.play("dealer")
    deal_gamblers(table, dealt, [[10] * len(dealt)], range(len(dealt)))
    catch_up(15)
    assert rig.rows(schema.incidents, severity="query") == []
    table.play("shuffle 7D")
    catch_up()
    assert [row["code"] for row in rig.rows(schema.incidents)] == ["likely_hole_carding"]
    assert "LIKELY TO KNOW THE HOLE CARD" in visitor("surveillance").get("/surveillance/players/1").text


def test_the_pit_is_told_of_a_game_that_favours_the_player(rig, catch_up, visitor):
    rig.table().play(f"dealer {PLAYER_WINS}")
    rig.table("T2", rules="european").play(f"dealer {PLAYER_WINS}")
    catch_up()
    pit = text_of(visitor("pit").get("/pit"))
    assert "FAVOURS THE PLAYER by 0.127%" in pit and "Blackjack T1" in pit and "Blackjack T2" not in pit
    assert "Blackjack T2 european 0.521%" in text_of(visitor("pit").get("/games"))


def test_reports_give_the_win_and_the_pairs_whose_errors_lean(rig, catch_up, visitor):
    table = rig.table()
    table.play("dealer")
    for number in (1, 2, 3):
        table.play(OVERDRAW)
        table.rule(number, "let_stand")
    catch_up()
    watcher = visitor("surveillance")
    for by in ("dealer", "table", "shift"):
        wins = rows_of(watcher.get(f"/surveillance/reports.csv?part=wins&by={by}"))
        assert sum(Decimal(row["win"]) for row in wins) == 300
        assert sum(Decimal(row["theoretical"]) for row in wins) == Decimal("-0.3819")
    (pair,) = rows_of(watcher.get("/surveillance/reports.csv?part=players"))
    assert (pair["dealer"], pair["player"], pair["for_player"], pair["for_house"]) == ("D1", "1", "0", "3")
    assert "Anonymous 1 0 3 12.5%" in text_of(watcher.get("/surveillance/reports"))


def test_players_and_their_names_go_with_their_last_round(site, rig, catch_up, visitor):
    rig.table().play(f"dealer {PLAYER_WINS}")
    catch_up()
    visitor("pit").post("/players/1/name", data={"name": "Ann"})
    for days, left in ((0, 1), (2, 0)):
        with site.desk.database.writing() as connection:
            Retention(round_days=1).sweep(connection, time.time() + days * DAY_S)
        assert [len(rig.rows(table)) for table in (schema.hands, schema.stays, schema.players)] == [left] * 3


def test_a_name_with_no_play_goes_when_its_seating_has_passed_the_period(site, rig, catch_up, visitor):
    def names_after(days):
        with site.desk.database.writing() as connection:
            Retention(round_days=1).sweep(connection, rig.now.wall_s + days * DAY_S)
        return [row["name"] for row in rig.rows(schema.players) if row["name"]]

    table = rig.table()
    table.play(f"dealer {PLAYER_WINS}")
    catch_up()
    for name in ("Mistyped", "Ann"):
        visitor("pit").post("/stays/1", data={"name": name})
    for box in (2, 3):
        table.key(do="player", box=box, name="Never bet")
    catch_up()
    assert (names_after(0.5), names_after(2)) == (["Ann", "Never bet"], [])
    assert (rig.rows(schema.players), rig.rows(schema.aliases)) == ([], [])


def test_the_sums_are_done_in_another_process_which_starts_again_if_it_dies():
    worker = jobs.Worker()
    try:
        assert worker.do(os.getpid) != os.getpid()
        with pytest.raises(FloorError, match="try again"):
            worker.do(os._exit, 1)
        assert worker.do(jobs.rate_rounds, ["not an entry"]) == [None]
    finally:
        worker.stop()


def test_a_player_seated_at_the_table_is_named_on_the_floor_and_in_no_journal(rig, catch_up, visitor):
    table = rig.table()
    table.key(do="player", box=1, name=NAME)
    table.play("bet:1:100 bet:2:50 TS 6S 9H")
    table.key(do="player", box=2, name=NAME)  # From the next round on.
    table.play("QS 5D stand:1 4C stand:2 8C confirm")
    revision = table.controller.referee.result().revision
    table.key(do="player", box=1, name=4711)
    assert table.controller.referee.result().revision == revision
    table.play(f"clear {TWO_BOXES}")
    table.key(do="player", box=1)
    table.play(PLAYER_WINS)
    catch_up()
    rows = sorted(rows_of(visitor("pit").get("/hands.csv")), key=lambda row: (row["round"], row["box"]))
    assert [row["player_name"].lstrip("'") for row in rows] == [NAME, "", "4711", NAME, ""]
    assert not any("Ann" in body for _, body, _ in table.entries())
