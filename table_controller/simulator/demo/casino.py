"""Everything that the demo runs: a broker, a table with cameras, three without, and the floor."""

import contextlib
import secrets
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Self

import cv2

from table_controller.access.staff import Person, Role, Staff
from table_controller.bus.embedded import EmbeddedBroker
from table_controller.floor.settings import FloorSettings
from table_controller.game.sheet.rules import load_rules
from table_controller.simulator.cameras import Camera, Cameras, PixelCamera
from table_controller.simulator.chips.designs import VALUES
from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.chips.side_cameras import COUNTING, installed
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS
from table_controller.simulator.chips.slips import possible_slips
from table_controller.simulator.choreography.wagers import ChipHabits, draw_chip_habits
from table_controller.simulator.dealer import SUPERVISOR, Dealer
from table_controller.simulator.demo import earlier
from table_controller.simulator.demo.counting import SideLens, prove
from table_controller.simulator.demo.landing import Landing
from table_controller.simulator.demo.lens import Lens
from table_controller.simulator.demo.live import LiveTable, Stopped
from table_controller.simulator.film import Film
from table_controller.simulator.mistakes import possible_mistakes
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.score import Trial
from table_controller.simulator.script import ScriptedRound
from table_controller.simulator.shift import MISTAKE_EVERY, NoOpening, Shift
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import OVERHEAD
from table_controller.web.floor.site import FloorSite
from table_controller.web.server import WebServer
from table_controller.web.table_app import create_app

# The first table has the camera, and the visitor's choice of rules.
_OTHER_RULES = ("european", "las-vegas", "australia")
_PITS = ("Pit A", "Pit A", "Pit B", "Pit B")
_COUNTERS_TABLE = 4
# A house keeps its chips and its lamps, whatever cards it deals.
_CHIPS_SEED = 601
_FIRST_MISTAKE_ROUND = 2
# Time for a visitor to rule first.
_RULING_AFTER_S = 60


class Casino:
    """Starts on entry. On exit it ends all that it started, and removes its files."""

    def __init__(
        self,
        seed: int,
        port: int,
        stopping: threading.Event,
        *,
        fast: bool,
        rules: str = "mkd",
        chips: bool = True,
    ) -> None:
        """Raises SettingsError."""
        self._seed, self._port, self._stopping, self._fast = seed, port, stopping, fast
        self._rules = (rules, *_OTHER_RULES)
        self._house = load_rules(rules)
        self._optics = FULL_HD.seating(self._house.boxes)
        self._sides = SIDE_CAMERAS if chips else ()
        self._chip_habits = draw_chip_habits(self._house, _CHIPS_SEED) if chips else None
        self._running = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as running:
            self._start(running)
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def play(self, rounds: int | None) -> Iterator[Trial]:
        """Deal at the first table until the rounds are done or the demo is stopped."""
        with contextlib.suppress(Stopped):
            yield from self._dealer.deal(
                islice(self._scripts(self._table, 1, self._shift(1), self.landing), rounds)
            )

    def _start(self, running: contextlib.ExitStack) -> None:
        cv2.setNumThreads(1)
        self._folder = Path(
            running.enter_context(tempfile.TemporaryDirectory(prefix="table-controller-demo-"))
        )
        embedded = EmbeddedBroker(port=0)
        embedded.start()
        running.callback(embedded.stop)
        self.broker = embedded.broker
        floor = running.enter_context(
            FloorSite(FloorSettings(self.broker, self._folder / "floor", port=0), demo=True)
        )
        pins = self._enrol()

        layout = self._optics.layout
        self._table = running.enter_context(self._open_table(1, layout))
        lens = Lens(layout, self._table.service.config.data, fast=self._fast)
        film = Film(self._optics, self._house, self._seed)
        camera = PixelCamera(film, lens.see, self._seed, "all but cards" if self._fast else "nothing")
        side_lenses, side_cameras = self._install_side_cameras()
        self._dealer = self._hire(self._table, 1, Cameras(camera, *side_cameras), self._chip_habits)
        slips = possible_slips(self._house) if self._sides else {}
        mistakes = {
            "with the cards": {code: each.title for code, each in possible_mistakes(self._house).items()},
            "with the chips": {code: each.title for code, each in slips.items()},
        }
        lenses = {OVERHEAD: lens.snapshot} | {name: each.snapshot for name, each in side_lenses.items()}
        self.landing = Landing(self._table.service, lenses, floor.url, str(self.broker), pins, mistakes)
        app = create_app(self._table.service)
        self.landing.add_to(app)
        self.url = running.enter_context(WebServer(app, port=self._port)).url + self.landing.PATH

        for number in range(2, len(_PITS) + 1):
            thread = threading.Thread(target=self._deal_unwatched, args=(number,), name=f"dealer {number}")
            thread.start()
            running.callback(thread.join)
            running.callback(self._stopping.set)

    def _install_side_cameras(self) -> tuple[dict[str, SideLens], list[Camera]]:
        lenses: dict[str, SideLens] = {}
        cameras: list[Camera] = []
        if not (habits := self._chip_habits):
            return lenses, cameras
        layout, dealer = self._optics.layout, _dealer_of(1).id
        for side in self._sides:
            film = SideFilm(side, self._optics, self._house, _CHIPS_SEED)
            files = self._table.service.config.files_of(side.name)
            eye = installed(film, files, layout, habits.house, _CHIPS_SEED, keeps_pictures=True)
            lenses[side.name] = SideLens(eye)
            cameras.append(PixelCamera(film, lenses[side.name].see, self._seed))
        self._table.look(lambda controller: prove(controller.fusion.stakes.known, dealer, VALUES[-1]))
        return lenses, cameras

    def _enrol(self) -> dict[Person, str]:
        """Returns the PINs of those who work at the first table."""
        staff = Staff(self._folder / "staff.json")
        pins = {
            person: f"{secrets.randbelow(10_000):04d}"
            for person in (*map(_dealer_of, range(1, len(_PITS) + 1)), SUPERVISOR)
        }
        for person, pin in pins.items():
            staff.enrol(person.id, person.name, person.role, pin)
        return {person: pins[person] for person in (_dealer_of(1), SUPERVISOR)}

    def _settings(self, number: int) -> dict[str, object]:
        return {
            "table.id": f"demo-{number}",
            "table.name": f"Blackjack {number}",
            "table.pit": _PITS[number - 1],
            "table.cctv": str(100 + number),
            "table.currency": "EUR",
            "table.staff": self._folder / "staff.json",
            "camera.evidence_budget_mb": 300,
            "broker.url": str(self.broker),
            "broker.username": self.broker.username,
            "broker.password": self.broker.password,
        }

    def _data(self, number: int) -> Path:
        return self._folder / f"table-{number}"

    def _open_table(self, number: int, layout: Layout | None) -> LiveTable:
        rules, paced = self._rules[number - 1], not (self._fast and number == 1)
        sides = [side.name for side in self._sides if layout]
        settings = self._settings(number) | (COUNTING if sides else {})
        return LiveTable(
            rules, self._data(number), settings, layout, self._stopping, paced=paced, side_cameras=sides
        )

    def _shift(self, number: int) -> Shift:
        rules, has_counter = load_rules(self._rules[number - 1]), number == _COUNTERS_TABLE
        seed = earlier.SEED if has_counter else self._seed + number
        if number == 1 and self._sides:
            return ChipShift(rules, seed, spread=False, cards_only=True)
        return Shift(rules, seed, camera=number == 1, spread=False, counter=has_counter)

    def _hire(
        self, table: LiveTable, number: int, camera: Camera | None, chips: ChipHabits | None = None
    ) -> Dealer:
        return Dealer(
            table,
            camera,
            self._optics.layout,
            self._seed + number,
            person=_dealer_of(number),
            ruling_after_s=_RULING_AFTER_S,
            chips=chips,
        )

    def _deal_unwatched(self, number: int) -> None:
        shift = self._shift(number)
        if number == _COUNTERS_TABLE:
            rules, settings = self._rules[number - 1], self._settings(number)
            earlier.deal_rounds(
                shift, rules, self._data(number), settings, _dealer_of(number), self._stopping
            )
        with contextlib.suppress(Stopped), self._open_table(number, None) as table:
            table.new_entries()  # The dealer is scored only on what comes now.
            deque(self._hire(table, number, None).deal(self._scripts(table, number, shift, None)), maxlen=0)

    def _scripts(
        self, table: LiveTable, number: int, shift: Shift, landing: Landing | None
    ) -> Iterator[ScriptedRound]:
        """A visitor may pause the table, or arm a burn by signing in; the dealer goes along."""
        for round_number in count(1):
            while table.look(lambda controller: controller.referee.mode) != "playing":
                table.pause(0.2)
            shift.burns_due = table.look(lambda controller: controller.referee.burns_due)
            if landing and (wanted := landing.take_wish()):
                try:
                    script = shift.next_round(wanted)
                except NoOpening:
                    script = shift.next_round()
            elif (round_number + number - 1) % MISTAKE_EVERY == _FIRST_MISTAKE_ROUND:
                script = shift.next_mistake()
            else:
                script = shift.next_round()
            if landing:
                landing.announce(script.slip.kind if script.slip else script.mistake)
            yield script


def _dealer_of(table_number: int) -> Person:
    return Person(id=f"D{table_number}", name=f"Dealer {table_number}", role=Role.DEALER)
