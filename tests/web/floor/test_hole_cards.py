"""The same rounds with other hole cards: the floor must say the same of them."""

import re
from contextlib import closing

from fastapi.testclient import TestClient

from benchmarks.servers import free_port
from table_controller.bus.client import Broker
from table_controller.floor.settings import FloorSettings
from table_controller.floor.tokens import add_token
from tests.floor.rig import START_S, Rig

ROUNDS = (
    # The box busts, so the hole card is never turned, and is put on record after the round.
    "dealer shuffle 7D bet:1:100 TS AH 6S {} insurance KC confirm clear",
    # A flagged split, with its cost and remedies, and a hole card that is still down.
    "bet:1:100 TS 9H 5S {} split:1",
)
PATHS = (
    *("/rounds", "/rounds.csv", "/rounds/1/1", "/rounds/1/2", "/hands", "/hands.csv", "/players/1"),
    *("/surveillance", "/surveillance/queue.csv", "/surveillance/incidents/1", "/surveillance/reports"),
    *("/surveillance/incidents/1/export", "/surveillance/players/1", "/api/v1/results"),
)


def test_no_page_export_or_feed_depends_on_a_hole_card_until_its_shoe_has_ended(
    new_site, tmp_path, monkeypatch
):
    monkeypatch.setattr("time.time", lambda: START_S + 100)

    def said_during_and_after_the_shoe(*holes):
        folder = tmp_path / holes[0]
        site = new_site(FloorSettings(Broker("127.0.0.1", free_port()), folder))
        with closing(site.desk.database) as database, closing(Rig(database, folder)) as rig:
            with database.writing() as connection:
                bearer = {"authorization": f"Bearer {add_token(connection, 'accounts', 'test', 0)}"}
            client = TestClient(site.app, base_url="http://127.0.0.1", headers=bearer)
            table = rig.table(rules="las-vegas")

            def said(role):
                rig.run(1)
                site.desk.analyst.step()
                client.post("/sign-in", data={"name": role, "password": site.desk.demo_passwords[role]})
                answers = {path: client.get(path) for path in PATHS}
                assert role == "pit" or {answer.status_code for answer in answers.values()} == {200}
                # Ids, passwords and signatures are random.
                return {path: re.sub(r"[\w+/=-]{32,}", "", answer.text) for path, answer in answers.items()}

            table.play(" ".join(ROUNDS).format(*holes))
            during = said("pit"), said("admin")
            table.play("clear shuffle")
            return during, said("admin")

    (during, after), (other_during, other_after) = map(
        said_during_and_after_the_shoe, ("5D", "AC"), ("4D", "KD")
    )
    assert during == other_during
    assert (
        "The hole card is 5♦" in after["/rounds/1/1"] and "The hole card is A♣" in other_after["/rounds/1/1"]
    )
