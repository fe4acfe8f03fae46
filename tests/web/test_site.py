"""The server, the guard, the feed and the sessions that every site shares."""

import json
import shutil
import ssl
import subprocess

import httpx
import pytest
from fastapi import Request, Response, WebSocket
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from table_controller.access.staff import Person, Role
from table_controller.web import feed as feed_module
from table_controller.web.feed import Feed
from table_controller.web.server import WebServer, WebServerError
from table_controller.web.sessions import MAX_SESSIONS, Sessions
from table_controller.web.site import new_app


@pytest.fixture
def site():
    app, feed = new_app(hosts=["Table-7.casino.example"], max_body_bytes=100), Feed()

    @app.post("/echo")
    async def echo(request: Request):
        return Response(await request.body())

    @app.websocket("/feed")
    async def live(websocket: WebSocket):
        await feed.serve(websocket)

    with WebServer(app) as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield server, client, feed


def listen(server):
    return connect(f"ws://127.0.0.1:{server.port}/feed", proxy=None, open_timeout=60)


def test_a_busy_port_or_a_bad_certificate_is_one_plain_message(site, tmp_path):
    with pytest.raises(WebServerError, match=f"Port {site[0].port} is in use"):
        WebServer(new_app(), port=site[0].port).start()
    (tmp_path / "wrong.pem").write_text("not a certificate")
    for name in ("wrong.pem", "missing.pem"):
        with pytest.raises(WebServerError, match=f"Cannot use the TLS certificate .*{name}"):
            WebServer(new_app(), tls_cert=tmp_path / name).start()


def test_it_serves_over_tls(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=table -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-out", cert, "-keyout", key], check=True)
    with WebServer(new_app(), tls_cert=cert, tls_key=key) as server:
        trust = ssl.create_default_context(cafile=cert)
        answer = httpx.get(f"{server.url}/static/icon.svg", verify=trust, trust_env=False, timeout=60)
    assert (answer.url.scheme, answer.status_code) == ("https", 200)


def test_only_addresses_and_known_names_are_answered(site):
    def status(host):
        return site[1].get("/static/icon.svg", headers={"host": host}).status_code

    assert {status(host) for host in ("localhost:1", "10.0.0.7", "[::1]:80", "table-7.casino.example")} == {
        200
    }
    assert {status(host) for host in ("casino.example", "127.0.0.1.example", "[", "")} == {400}


def test_every_answer_forbids_outside_and_inline_script(site):
    for path in ("/static/dom.js", "/nothing"):
        policy = site[1].get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'self';")
        assert "unsafe" not in policy


def test_a_body_has_a_limit(site):
    bodies = (b"x" * 100, b"x" * 101, iter([b"x"]))
    assert [site[1].post("/echo", content=body).status_code for body in bodies] == [200, 413, 411]


def test_a_new_page_gets_only_the_latest_with_its_age_and_then_a_pulse(site):
    server, _, feed = site
    for number in range(1000):
        feed.publish("state", {"round": number}, age_s=60)
    with listen(server) as page:
        first = json.loads(page.recv(60))
        assert (first["name"], first["data"], first["age_s"] >= 60) == ("state", {"round": 999}, True)
        assert page.recv(60) == "{}"


def test_pages_past_the_limit_are_told_to_try_later(site, monkeypatch):
    monkeypatch.setattr(feed_module, "MAX_PAGES", 1)
    with listen(site[0]) as first:
        first.recv(60)
        with listen(site[0]) as second, pytest.raises(ConnectionClosed, match="1013"):
            second.recv(60)


def test_a_session_ends_when_idle_or_when_too_many_follow_it():
    now_s = [0.0]
    sessions = Sessions("console", idle_s=10, clock=lambda: now_s[0])
    person = Person(id="11", name="Dealer 1", role=Role.DEALER)

    def request(cookie=""):
        headers = [(b"host", b"localhost:1"), (b"cookie", cookie.encode())]
        return Request({"type": "http", "path": "/", "headers": headers})

    def sign_in():
        sessions.begin(request(), response := Response(), person)
        return request(response.headers["set-cookie"].split(";")[0])

    browser = sign_in()
    for now_s[0], found in ((9, person), (18, person), (29, None)):
        assert sessions.person(browser) == found
    browsers = [sign_in() for _ in range(MAX_SESSIONS + 1)]
    assert [sessions.person(browser) for browser in browsers[:2]] == [None, person]
