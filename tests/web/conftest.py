"""A real table behind its screens: pseudo-terminal, journal, Mosquitto, web server and Chromium."""

import contextlib
import itertools
import re
import select
import shutil
import socket
import socketserver
import threading

import httpx
import pytest

from benchmarks.servers import wait_for
from firmware_interface.emulator import EmulatedPort
from firmware_interface.formats import make_encoder
from table_controller.access.staff import Role, Staff
from table_controller.bus.command import new_command
from table_controller.table.config import load_config
from table_controller.table.service import TableService
from table_controller.web.server import WebServer
from table_controller.web.table_app import create_app

STAFF = {
    "11": ("Dealer 1", Role.DEALER, "1111"),
    "12": ("Dealer 2", Role.DEALER, "2222"),
    "91": ("Supervisor 1", Role.SUPERVISOR, "9999"),
    "51": ("Technician 1", Role.TECHNICIAN, "5555"),
}
TIMEOUT_MS = 60_000
COMMAND_IDS = itertools.count()


class ServedTable:
    def __init__(self, service, server, port, restart):
        self.service, self.server, self.port, self.restart = service, server, port, restart
        self.url = server.url
        self._encoder = make_encoder("bee-text")

    def ask(self, question):
        return self.service.ask(lambda controller: question(controller.referee))

    def result(self, number=None):
        return self.ask(lambda referee: referee.result(number))

    def nets(self, number=None):
        return [payout.net for payout in self.result(number).payouts]

    def notation(self):
        return self.ask(lambda referee: referee.export())

    def key(self, do, **fields):
        """A command from a chip system."""
        reply = self.service.submit(new_command(id=f"t{next(COMMAND_IDS)}", do=do, **fields), None)
        assert reply.ok, reply.error

    def draw(self, card, times=1):
        self.port.write((self._encoder.unread() if card == "??" else self._encoder.card(card)) * times)

    def deal(self, cards):
        """Draw each card, and wait until the referee has it."""
        for card in cards.split():
            before = self.ask(lambda referee: (referee.cards_dealt, referee.burns_due))
            self.draw(card)
            wait_for(lambda old=before: self.ask(lambda r: (r.cards_dealt, r.burns_due)) != old, card)

    def play(self, script):
        """Cards, and keys such as `stand:1.2`. A `bet` is of 100."""
        for word in script.split():
            verb, _, place = word.partition(":")
            box, _, hand = place.partition(".")
            if verb == "bet":
                self.key(verb, box=int(box), amount="100")
            elif place:
                self.key(verb, box=int(box), hand=int(hand or 1))
            else:
                self.deal(word)

    def client(self, staff_id=None, path="/console/session"):
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        if staff_id:
            client.post(path, json={"id": staff_id, "pin": STAFF[staff_id][2]}).raise_for_status()
        return client


@pytest.fixture(scope="session")
def staff_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("staff") / "staff.json"
    for staff_id, details in STAFF.items():
        Staff(path).enrol(staff_id, *details)
    return path


@pytest.fixture
def serve_table(tmp_path, mosquitto, staff_file):
    """Takes settings by dotted key, as `load_config` does."""
    with contextlib.ExitStack() as running:

        def start(settings=(), enrolled=True, layout=None):
            port = running.enter_context(EmulatedPort())
            if enrolled:
                shutil.copy(staff_file, tmp_path / "staff.json")
            flags = {
                "table.name": "Blackjack 7",
                "table.rules": "mkd",
                "table.currency": "EUR",
                "table.data": tmp_path / "data",
                "table.staff": tmp_path / "staff.json",
                "shoe.format": "bee-text",
                "shoe.port": port.url,
                "broker.url": mosquitto.url,
            }
            config = load_config(None, flags | dict(settings))
            table = running.enter_context(contextlib.ExitStack())

            def restart():
                table.close()
                service = table.enter_context(TableService(config, layout=layout))
                server = table.enter_context(WebServer(create_app(service)))
                wait_for(
                    lambda: all(service.health()[each]["ok"] for each in ("shoe", "broker")), "the table"
                )
                return ServedTable(service, server, port, restart)

            return restart()

        yield start


@pytest.fixture
def served(serve_table):
    return serve_table()


@pytest.fixture(scope="module")
def tablet(browser):
    """Shared, since a new profile costs far more than a new tab. Each test's table has a new address."""
    from playwright.sync_api import expect

    expect.set_options(timeout=TIMEOUT_MS)
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.new_page()  # Keeps the window open between tests.
        yield context


@pytest.fixture
def open_screen(tablet):
    """Opens pages, and fails the test on a script error or a request to any other site."""
    pages, faults = [], []

    def open_page(url, size=(1280, 800), script=None):
        pages.append(page := tablet.new_page())
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        page.set_viewport_size({"width": size[0], "height": size[1]})
        if script:
            page.add_init_script(script)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    tablet.clear_cookies()
    assert faults == []


class Console:
    """The console as a dealer uses it. The page's clock moves only between taps, whatever the load."""

    SCRIPT = """
        window.clockMs = 0;
        performance.now = () => window.clockMs;
        window.tones = 0;
        // As in Safari, sound works only if it was first started inside a tap or a key.
        // It is offline, since playing silence to a device takes time for as long as the test lasts.
        window.AudioContext = class extends OfflineAudioContext {
            constructor() { super(1, 1, 44100); }
            resume() {}
            isUnlocked = ["click", "keydown"].includes(window.event?.type);
            get state() { return this.isUnlocked ? "running" : "suspended"; }
        };
        const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function (at) {
            window.tones += this.context.isUnlocked;
            start.call(this, at);
        };
    """

    def __init__(self, page):
        from playwright.sync_api import expect

        self.page, self.expect = page, expect

    def button(self, name):
        """Waits for it on the sheet that is open, or on the console itself when none is."""
        scope = self.page.locator("dialog[open]:last-of-type, body:not(:has(dialog[open]))")
        return scope.get_by_role("button", name=name).first

    def pause(self):
        self.page.evaluate("() => { window.clockMs += 500; }")

    def tap(self, *names):
        for name in names:
            self.pause()
            self.button(name).click()
            if name == "Fix a mistake":
                # Until its sheet opens, a card's name also matches that card's box on the page behind.
                self.page.locator("dialog[open]").first.wait_for()

    def press(self, *keys):
        for key in keys:
            self.pause()
            self.page.keyboard.press(key)

    def prove(self, staff_id):
        self.page.get_by_label("Staff id").fill(staff_id)
        self.page.get_by_label("PIN").fill(STAFF[staff_id][2])
        self.press("Enter")
        self.expect(self.page.get_by_label("PIN")).to_have_count(0)

    def shows(self, selector, text):
        try:
            self.expect(self.page.locator(selector).last).to_contain_text(text)
        except AssertionError as error:
            error.add_note(f"The console's last refusal: {self.page.text_content('#toast')!r}")
            raise

    def step(self, text):
        self.shows("#step", text)

    def sees(self, hands):
        """Waits until each hand that is set out to be checked shows these words."""
        for name, words in hands.items():
            place = self.page.get_by_role("region", name=name, exact=True).last
            # A key's legend, such as "/" or "12", may stand between two words.
            self.expect(place).to_contain_text(re.compile(r"[\s/\d]*".join(map(re.escape, words.split()))))

    def confirm(self):
        self.tap("Confirm The screen matches")
        return self.payouts()

    def payouts(self, place="#work"):
        rows = self.page.locator(f"{place} .payouts li li")
        self.expect(rows.first).to_be_visible()
        texts = rows.evaluate_all(
            "rows => rows.map((row) => `${row.parentNode.ariaLabel} ${row.textContent}`)"
        )
        return [" ".join(text.split()) for text in texts]


@pytest.fixture
def open_console(open_screen):
    def open_signed_in(url, staff_id="11"):
        console = Console(open_screen(f"{url}/console", script=Console.SCRIPT))
        if staff_id:
            console.prove(staff_id)
            console.expect(console.page.locator("#desk")).to_be_visible()
        return console

    return open_signed_in


class Cable:
    """A TCP relay to a local port. While it is cut, nothing passes and nothing closes, as with a real one."""

    def __init__(self, port):
        self.is_cut = False
        cable = self

        class Relay(socketserver.BaseRequestHandler):
            def handle(self):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                    other = {self.request: far, far: self.request}
                    while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                        if not cable.is_cut:
                            other[ready].sendall(data)

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
        self._server.daemon_threads = True
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def cable(served):
    with contextlib.closing(Cable(served.server.port)) as relay:
        yield relay
