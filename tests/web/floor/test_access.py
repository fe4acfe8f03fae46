"""Every route and stream, as every role and as nobody."""

import re

import pytest
from starlette.websockets import WebSocketDisconnect

from table_controller.bus.client import Message
from table_controller.floor import schema
from table_controller.floor.accounts import Role
from table_controller.web.floor.site import ROUTERS
from tests.floor.rig import OVERDRAW, PLAYER_WINS

EVERYONE = {None, "pit", "surveillance", "technician", "admin"}
STAFF = EVERYONE - {None}
REVIEWERS = {"surveillance", "admin"}
OPEN_TO = {
    "GET /sign-in": EVERYONE,
    "POST /sign-in": EVERYONE,
    "GET /health": EVERYONE,
    "GET /metrics": EVERYONE,
    "GET /tables/{table}/display": EVERYONE,
    "STREAM /tables/{table}/display/feed": EVERYONE,
    "GET /public-key.pem": EVERYONE,
    "GET /": STAFF,
    "GET /session": STAFF,
    "GET /password": STAFF,
    "POST /password": STAFF,
    "GET /pit": STAFF,
    "STREAM /pit/feed": STAFF,
    "GET /rounds": STAFF,
    "GET /rounds.csv": STAFF,
    "GET /rounds/{chain}/{number}": STAFF,
    "POST /rounds/{chain}/{number}/flag": STAFF,
    "GET /games": STAFF,
    "GET /hands": STAFF - {"technician"},
    "GET /hands.csv": STAFF - {"technician"},
    "GET /players": STAFF - {"technician"},
    "GET /players/{player}": STAFF - {"technician"},
    "POST /players/{player}/name": STAFF - {"technician"},
    "POST /players/{player}/merge": STAFF - {"technician"},
    "POST /stays/{stay}": STAFF - {"technician"},
    "POST /players/{player}/erase": {"admin"},
    "GET /surveillance/players/{player}": REVIEWERS,
    "GET /surveillance": REVIEWERS,
    "GET /surveillance/rows": REVIEWERS,
    "STREAM /surveillance/feed": REVIEWERS,
    "GET /surveillance/queue.csv": REVIEWERS,
    "GET /surveillance/incidents/{incident}": REVIEWERS,
    "POST /surveillance/incidents/{incident}": REVIEWERS,
    "GET /surveillance/incidents/{incident}/export": REVIEWERS,
    "GET /surveillance/rounds/{chain}/{number}/stamp": REVIEWERS,
    "GET /surveillance/pictures/{picture}": REVIEWERS,
    "GET /surveillance/shoes/{chain}/{last_seq}": REVIEWERS,
    "GET /surveillance/shoes/{chain}/{last_seq}/cards.csv": REVIEWERS,
    "GET /surveillance/reports": REVIEWERS,
    "GET /surveillance/reports.csv": REVIEWERS,
    "GET /pit/tables/{table}": {"pit", "admin"},
    "POST /pit/tables/{table}": {"pit", "admin"},
    "GET /fleet": {"technician", "admin"},
    "GET /fleet/{table}": {"technician", "admin"},
    "POST /fleet/{table}/checks": {"technician", "admin"},
    "POST /fleet/{table}/copy": {"technician", "admin"},
    "GET /admin/staff": {"admin"},
    "GET /admin/staff.csv": {"admin"},
    "POST /admin/staff": {"admin"},
    "GET /admin/accounts": {"admin"},
    "GET /admin/accounts.csv": {"admin"},
    "POST /admin/accounts": {"admin"},
    "POST /admin/tokens": {"admin"},
    "GET /admin/log": {"admin"},
    "GET /admin/log.csv": {"admin"},
    "POST /sign-out": EVERYONE,
}
NOTE = "<script>A private note</script>"
FORM = {"action": "note", "version": 0, "text": NOTE, "why": "A dispute", "do": "enable", "name": "nobody"}


@pytest.fixture
def places(site, rig):
    table = rig.table()
    # The first shoe has ended. The second has a burn, and a card drawn before any bet.
    table.play(f"dealer {PLAYER_WINS} shuffle 7D 6C {OVERDRAW}")
    table.keep(2, [b"one", b"two"])
    rig.run(3)
    site.desk.service.hear(Message("casino/tables/T1/state", table.controller.state.encode()))
    last_seq = rig.rows(schema.shoes)[0]["last_seq"]
    site.desk.analyst.step()
    first = dict.fromkeys(("chain", "incident", "picture", "player", "stay"), 1)
    return {"table": "T1", "number": 2, "last_seq": last_seq, **first}


def ask(client, route, places):
    """What the route says, or None if it is refused."""
    method, path = route.format(**places).split()
    if method == "STREAM":
        try:
            with client.websocket_connect(f"ws://127.0.0.1{path}") as stream:
                return stream.receive_text()
        except WebSocketDisconnect:
            return None
    answer = client.request(method, path, data=FORM if method == "POST" else None)
    sent_to_sign_in = answer.headers.get("location", "").startswith("/sign-in") and path != "/sign-out"
    if answer.status_code == 403 or (path, answer.status_code) == ("/session", 401) or sent_to_sign_in:
        return None
    assert answer.status_code < 400 or method == "POST" or path == "/health", route
    return answer.text


def test_no_route_is_left_out_of_the_walk():
    routes = (route for router in ROUTERS for route in router.routes)
    assert {f"{m} {route.path}" for route in routes for m in getattr(route, "methods", ["STREAM"])} == set(
        OPEN_TO
    )


def test_each_role_gets_only_its_own_and_nobody_gets_a_hidden_card(visitor, places):
    for role in ("admin", "surveillance", "pit", "technician", None):
        client = visitor(role)
        said = {route: ask(client, route, places) for route in OPEN_TO}
        assert {route for route in said if said[route] is not None} == {
            r for r in OPEN_TO if role in OPEN_TO[r]
        }
        everything = "\n".join(text for text in said.values() if text)
        assert not re.search(r"\b(7D|6C)\b|7♦|6♣|7\\u2666|6\\u2663", everything)
        assert NOTE not in everything
        for evidence in (
            "A private note",
            "/pictures/" if role not in REVIEWERS else "data:image",
            "Read 4♦",
        ):
            assert (evidence in everything) == (role in REVIEWERS), (role, evidence)
        assert ask(client, "GET /pit", places) is None, "the walk ends by signing out"


def test_views_and_exports_are_logged(visitor, places, rig):
    client = visitor("surveillance")
    for path in ("incidents/1", "incidents/1", "pictures/1", "incidents/1/export", "queue.csv?table=T1"):
        client.get(f"/surveillance/{path}").raise_for_status()
    logged = [f"{row['action']} {row['what']}" for row in rig.rows(schema.access_log, who="surveillance")]
    assert [re.sub("[0-9a-f]{64}", "…", line) for line in logged[1:]] == [
        "viewed incident 1",
        "viewed the pictures of round 2 of table T1",
        "exported incident 1, SHA-256 …",
        "exported list incidents (2 rows) table=T1",
    ]


class TestOnSqlite:
    @pytest.fixture
    def database_url(self):
        return None

    def test_another_site_can_neither_post_nor_listen(self, visitor, places, rig):
        client, foreign = visitor("admin"), {"origin": "http://127.0.0.1:9"}
        for route in OPEN_TO:
            method, path = route.format(**places).split()
            if method == "POST":
                assert client.post(path, data=FORM, headers=foreign).status_code == 403
            elif method == "STREAM":
                with (
                    pytest.raises(WebSocketDisconnect),
                    client.websocket_connect(f"ws://127.0.0.1{path}", headers=foreign),
                ):
                    pass
        assert rig.rows(schema.trail) == []

    def test_a_stream_ends_with_its_session(self, site, visitor, monkeypatch):
        monkeypatch.setattr("table_controller.web.floor.live.CHECK_SESSION_EVERY_S", 0.05)
        with visitor("surveillance").websocket_connect("ws://127.0.0.1/surveillance/feed") as stream:
            stream.receive_text()
            site.desk.accounts.set_role("surveillance", Role.PIT, "test", 0)
            with pytest.raises(WebSocketDisconnect) as ended:
                for _ in range(60):
                    stream.receive_text()
        assert ended.value.code == 4401

    def test_signing_in_leads_only_to_the_floors_own_pages(self, site, visitor):
        client, form = visitor(None), {"name": "pit", "password": site.desk.demo_passwords["pit"]}
        for to, lands in (
            ("/rounds?table=T1", "/rounds?table=T1"),
            ("//127.0.0.2", "/"),
            ("/\\127.0.0.2", "/"),
        ):
            answer = client.post("/sign-in", data={**form, "to": to})
            assert answer.headers["location"] == lands
        assert re.search("HttpOnly.*SameSite=strict", answer.headers["set-cookie"])
        guesses = [
            client.post("/sign-in", data={**form, "password": "a guess"}).status_code for _ in range(6)
        ]
        assert guesses == [401] * 5 + [429]

    def test_an_admin_adds_someone_who_then_changes_the_password(self, visitor):
        ann = {"name": "Ann", "password": "the first one"}
        assert (
            visitor("admin").post("/admin/accounts", data={**ann, "do": "add", "role": "pit"}).status_code
            == 303
        )
        client = visitor(None)
        client.post("/sign-in", data=ann)
        change = {"old": "a guess", "new": "the second one", "again": "the second one"}
        assert client.post("/password", data=change).status_code == 400
        assert client.post("/password", data={**change, "old": ann["password"]}).status_code == 303
        assert client.post("/sign-in", data=ann).status_code == 401
        assert client.post("/sign-in", data={**ann, "password": change["new"]}).status_code == 303


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_bad_addresses_get_a_plain_answer(visitor, places):
    client = visitor("admin")
    for path, status, words in (
        ("/nowhere", 404, "no such page"),
        ("/rounds/1/99", 404, "not in the archive"),
        (f"/rounds/1/{2**70}", 400, "number"),
        (f"/surveillance/incidents/{2**40}", 404, "no incident"),
        ("/surveillance/shoes/1/3", 404, "after the next shuffle"),
        ("/surveillance?since=yesterday", 400, "not a time"),
        ("/surveillance?page=0", 400, "page"),
        ("/surveillance?table=%00&dealer=%27", 200, "Nothing matches"),
        ("/rounds?at=0001-01-01", 400, "not a time"),
        ("/surveillance/reports?first=2026-02-01&last=2026-01-01", 400, "runs forwards"),
        ("/surveillance/reports?last=0001-01-01", 400, "check the year"),
        ("/surveillance/reports?by=shift&first=&last=", 200, "By shift"),
        ("/surveillance/reports.csv?part=rulings", 200, "supervisor"),
    ):
        answer = client.get(path)
        assert (answer.status_code, words in answer.text) == (status, True), path
