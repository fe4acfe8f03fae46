"""What the cameras find wrong with chips, in the queue, on the incident's page and in the reports."""

import time
from decimal import Decimal

from table_controller.floor.reports import report
from table_controller.game.notation import parse_line
from table_controller.table.inputs import Tick
from tests.floor.rig import PLAYER_WINS

SEEN = (
    "chips mispay 1 reason=overpaid due=100 seen=125 round=1",
    "chips mispay 1 reason=underpaid due=100 seen=50 round=2",
    "chips mispay 1 put_right round=2",
    "chips bet_changed 1 reason=added due=100 seen=300 round=3",
)


def test_each_has_its_money_and_only_the_dealers_own_count_against_the_dealer(site, rig, visitor):
    table = rig.table()
    table.play(f"dealer {PLAYER_WINS} {PLAYER_WINS} {PLAYER_WINS}")
    for line in SEEN:
        table.controller.books.record(parse_line(line))
        table.put(Tick())
    rig.run(3)
    client = visitor("surveillance")
    overpaid, put_right, capped = (client.get(f"/surveillance/incidents/{n}").text for n in (1, 2, 3))
    assert "take 25 to put it right" in overpaid
    assert "gives the player <strong>" in overpaid
    assert "It was put right, and cost nothing." in put_right
    assert "the table was not told" in capped
    assert "Put right" in client.get("/surveillance?status=noted").text
    with rig.database.reading() as connection:
        made = report(connection, site.desk.settings.calendar, "dealer", 0, time.time())
    (dealer,) = made.lines
    assert (dealer.errors, dealer.false_alarms, dealer.against_house) == (2, 0, {"EUR": Decimal(25)})
    assert (made.total.errors, made.total.against_house) == (3, {"EUR": Decimal(225)})
