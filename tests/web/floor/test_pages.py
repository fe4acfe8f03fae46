"""What the pages and their CSVs say, asked for in process."""

import csv
import html
import io
import re
from datetime import date

import pytest

from table_controller.floor import schema
from tests.floor.rig import OVERDRAW, PLAYER_WINS, SUPERVISOR

WITHDRAWN = "bet:1:100 TS 9H 5S split:1 undo stand:1 8C clear"


@pytest.fixture
def database_url():
    return None


def rows_of(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]*)">{text}', page)[1])


def local(site, at_s):
    return site.desk.settings.calendar.local(at_s).isoformat()


def test_rounds_are_found_paged_and_exported_whole(site, rig, visitor):
    rig.table().play(f"dealer {' '.join([PLAYER_WINS] * 60)}")
    rig.run(3)
    with rig.database.writing() as connection:
        connection.execute(schema.dealers.insert(), {"id": "D1", "name": "Dealer 1"})
    client, started_s = visitor("pit"), [row["started_s"] for row in rig.rows(schema.rounds)]
    listed = rows_of(client.get("/rounds.csv?table=T1"))
    assert len(listed) == 60 and (listed[0]["table_name"], listed[0]["dealer_name"]) == (
        "Blackjack T1",
        "Dealer 1",
    )

    def find(at_s):
        return client.get("/rounds", params={"table": "T1", "at": local(site, at_s)}).text

    def numbers(page):
        return [int(number) for number in re.findall(r">Round (\d+)<", page)]

    page = find(started_s[19] + 2)
    assert (
        numbers(page)[:4] == [23, 22, 21, 20] and numbers(page.partition('aria-current="true"')[2])[0] == 20
    )
    assert numbers(client.get(link(page, "← Later")).text)[0] == 60
    page = find(started_s[-1] + 3 * 3600)
    assert 'aria-current="true"' not in page and "No round was in play" in page
    assert set(numbers(page) + numbers(client.get(link(page, "Earlier")).text)) == set(range(1, 61))


def test_a_late_change_reaches_the_queue_with_its_money_and_every_correction_is_counted(site, rig, visitor):
    table = rig.table()
    table.play("dealer bet:1:500 8S 9C 8S stand:1 TD confirm")
    table.key(do="bet", box=1, bettor=1, amount="10", in_time=True)
    table.play("clear bet:1:100 TS 9H 9H")
    table.key(do="drop_card", card_number=3)
    rig.run(1)
    client = visitor("surveillance")
    late = [row for row in rows_of(client.get("/surveillance/queue.csv")) if row["round"] == "1"]
    assert [(row["code"], row["house_gain"]) for row in late] == [("late_change", "-490")]
    assert rows_of(client.get("/surveillance/reports.csv"))[0]["correction"] == "2"


def test_the_queue_tells_withdrawn_and_silent_errors_from_waiting_ones(site, rig, visitor):
    rig.table("T1").play(WITHDRAWN)
    rig.table("T2", shadow=True).play(OVERDRAW)
    rig.run(1)
    client = visitor("surveillance")
    waiting = client.get("/surveillance").text.partition('id="rows"')[2]
    assert 'data-waiting="1"' in waiting and "Not told" in waiting and "No ruling" not in waiting
    assert "Split" in client.get("/surveillance/rows?status=withdrawn").text
    listed = rows_of(client.get("/surveillance/queue.csv?status=&severity=error"))
    assert [(row["table_name"], row["withdrawn"], row["silent"]) for row in listed] == [
        *(("Blackjack T2", "no", "yes"), ("Blackjack T1", "yes", "no"))
    ]


def test_a_reports_links_keep_its_days(site, rig, visitor):
    rig.table().play(OVERDRAW)
    rig.run(1)
    client, day = visitor("surveillance"), site.desk.settings.calendar.gaming_day(rig.now.wall_s)
    first = date.fromordinal(day.toordinal() - 2)
    page = client.get(f"/surveillance/reports?by=table&first={first}&last={day}").text
    address = link(page.partition("By kind of error")[2], "(?!CSV)")
    assert f"since={first}T06%3A00" in address and 'data-incident="1"' in client.get(address).text
    assert rows_of(client.get(link(page, "CSV")))[0]["table_name"] == "Blackjack T1"


def test_a_remedy_is_suggested_only_until_play_goes_on_and_the_pit_sees_the_ruling(rig, visitor):
    table, operator, pit = rig.table(), visitor("surveillance"), visitor("pit")
    table.play("bet:1:100 TS 9H QS stand:1 8C 4D")
    rig.run(1)
    assert "Suggested: Burn" in operator.get("/surveillance/incidents/1").text
    table.play("clear bet:1:100 TS")
    rig.run(1)
    assert "Suggested" not in operator.get("/surveillance/incidents/1").text
    table.rule(1, "void_round", why="One card too many")
    rig.run(1)
    page = pit.get("/rounds/1/1").text
    assert all(
        words in page for words in ("Held: ", "4♦", "Void the round", "One card too many", SUPERVISOR.id)
    )


def test_a_double_click_takes_one_step(rig, visitor):
    rig.table().play(OVERDRAW)
    rig.run(1)
    client = visitor("surveillance")
    for version, action in enumerate(("note", "take", "confirm")):
        step = {"action": action, "version": version, "text": "Seen\r\non camera"}
        assert [client.post("/surveillance/incidents/1", data=step).status_code for _ in "12"] == [303, 303]
    assert [row["action"] for row in rig.rows(schema.trail)] == ["note", "take", "confirm"]


def test_accounts_keep_a_refused_form_say_what_changed_and_forgive_old_guesses(visitor):
    admin, ann = visitor("admin"), visitor(None)
    form = {"do": "add", "name": "Ann", "role": "surveillance", "password": "short"}
    assert re.search(
        r'value="Ann".*"surveillance" selected', admin.post("/admin/accounts", data=form).text, re.S
    )
    admin.post("/admin/accounts", data=form | {"password": "the first one"})
    assert [ann.post("/sign-in", data=form).status_code for _ in range(6)][-1] == 429
    reset = form | {"do": "password", "password": "the second one"}
    assert "password is changed" in admin.post("/admin/accounts", data=reset, follow_redirects=True).text
    assert ann.post("/sign-in", data=reset).status_code == 303
    change = {"old": "the second one", "new": "the third one", "again": "the third one"}
    assert "password is changed" in ann.post("/password", data=change, follow_redirects=True).text


def test_the_demo_offers_surveillance_to_someone_who_entered_as_pit(visitor):
    page = visitor("pit").get("/surveillance", follow_redirects=True).text
    assert "Enter as surveillance" in page and "Enter as pit" not in page
