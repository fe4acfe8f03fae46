"""Makes the pictures in docs/images from the running product: `python -m docs.screenshots`."""

import argparse
import contextlib
import io
import tempfile
import threading
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from random import Random

import cv2
from PIL import Image
from playwright.sync_api import Browser, Page

from benchmarks.camera_stream import NetworkCamera
from benchmarks.display import chromium
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto
from table_controller.access.staff import Role, Staff
from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips.designs import house_chips
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS, SideOptics
from table_controller.simulator.chips.stacks import stacked
from table_controller.simulator.chips.stills import still_table
from table_controller.simulator.demo.casino import Casino
from table_controller.simulator.film import Film
from table_controller.simulator.optics import FULL_HD
from table_controller.vision.frames import to_jpeg
from table_controller.vision.layout_file import save_layout

WIDEST_PX = 1280
LANDSCAPE, PORTRAIT, TABLET, DESK = (1920, 1080), (1080, 1920), (1280, 800), (1440, 900)
CONFIG = """
[table]
name = "Blackjack 7"
currency = "EUR"
minimum = 10
maximum = 1000
pairs_minimum = 5
pairs_maximum = 100
"""
# The dealer's cards in the rounds that fill the row of last results.
EARLIER_ROUNDS = ("9C TD", "6H TC 9S", "KD QS", "AC KH", "4D 8S 5H", "5C JD 8H")
STAKES = {1: "100", 2: "25", 3: "200", 4: "50", 6: "75", 7: "500"}
# Longer than the console's guard against a double tap.
BETWEEN_TAPS_MS = 500
CAMERA_REFRESH_MS = 2000
FILM_S, FILM_FPS = 60, 10


class Studio:
    def __init__(self, browser: Browser, folder: Path) -> None:
        self._browser, self._folder = browser, folder
        folder.mkdir(parents=True, exist_ok=True)

    def open(self, url: str, size: tuple[int, int]) -> Page:
        page = self._browser.new_page(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce")
        page.set_default_timeout(60_000)
        page.goto(url)
        return page

    def shoot(self, page: Page, name: str, showing: str) -> None:
        page.get_by_text(showing).filter(visible=True).first.wait_for()
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
        picture.thumbnail((WIDEST_PX, WIDEST_PX), Image.Resampling.LANCZOS)
        # A palette keeps the repository small. Refining it gives small bright things their colours.
        palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
        picture.quantize(palette=palette).save(self._folder / f"{name}.png", optimize=True)
        print(self._folder / f"{name}.png")


@contextlib.contextmanager
def _table(*flags: str, config: str = "") -> Iterator[LiveTable]:
    with tempfile.TemporaryDirectory() as name, Mosquitto(Path(name)) as broker:
        folder = Path(name)
        (folder / "table.toml").write_text(CONFIG + config)
        staff = Staff(folder / "data" / "staff.json")
        staff.enrol("11", "Dealer 1", Role.DEALER, "1111")
        staff.enrol("91", "Supervisor 1", Role.SUPERVISOR, "9999")
        with LiveTable(folder, broker.url, "--config", str(folder / "table.toml"), *flags) as table:
            yield table


def _sign_in(page: Page, staff_id: str, pin: str) -> None:
    page.get_by_label("Staff id").fill(staff_id)
    page.get_by_label("PIN").fill(pin)
    page.keyboard.press("Enter")


def _tap(page: Page, name: str) -> None:
    page.wait_for_timeout(BETWEEN_TAPS_MS)
    page.get_by_role("button", name=name).last.click()


def _play(table: LiveTable, script: str) -> None:
    """Cards, and decisions such as `stand:1.2`."""
    for word in script.split():
        verb, _, place = word.partition(":")
        if place:
            box, _, hand = place.partition(".")
            table.bus.command(verb, box=int(box), hand=int(hand or 1))
        else:
            table.deal(word)


def shoot_table(studio: Studio) -> None:
    with _table() as table:
        url, key = f"http://127.0.0.1:{table.http_port}", table.bus.command
        console = studio.open(f"{url}/console", TABLET)
        _sign_in(console, "11", "1111")
        console.get_by_text("Place your bets").wait_for()
        for cards in EARLIER_ROUNDS:
            key("bet", box=1, amount="100")
            up_card, _, rest = cards.partition(" ")
            _play(table, f"TS {up_card} 9D stand:1 {rest}")
            key("confirm")

        key("bets", stakes=[{"box": box, "amount": amount} for box, amount in STAKES.items()])
        key("bet", box=4, amount="25")
        key("pairs", box=1, amount="10")
        _tap(console, "Box 4")
        studio.shoot(console, "console-stakes", "Pairs €10")

        _play(table, "8S AS TD AD QC TS 9H 8D KH 5C 6C JD 6H split:1 3C double:1.1 KS TH stand:1.2 9D")
        studio.shoot(console, "console", "Box 4, soft 17")
        portrait = studio.open(f"{url}/display", PORTRAIT)
        studio.shoot(portrait, "display-portrait", "Box 4 to play")
        portrait.close()

        display = studio.open(f"{url}/display", LANDSCAPE)
        _play(table, "2H stand:4 stand:6 surrender:7 4S 5D")
        studio.shoot(console, "console-check", "Check the round")
        _tap(console, "2 of hearts")
        studio.shoot(console, "console-correct", "what is wrong")
        _tap(console, "Close")
        _tap(console, "Confirm")
        studio.shoot(display, "display", "amounts due")
        studio.shoot(console, "console-payouts", "Round complete")

        _play(table, "3H")
        studio.shoot(display, "display-held", "A supervisor is on the way")
        _tap(console, "Supervisor rules")
        _sign_in(console, "91", "9999")
        studio.shoot(console, "console-ruling", "Suggested")
        for page in (console, display):
            page.close()


def shoot_calibration(studio: Studio) -> None:
    """The camera is a film of the simulator's bare felt."""
    with tempfile.TemporaryDirectory() as name:
        path, layout = Path(name) / "felt.avi", Path(name) / "layout.toml"
        save_layout(FULL_HD.layout, layout)
        film = Film(FULL_HD, preset("mkd"), 1)
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FILM_FPS, LANDSCAPE)
        for number in range(FILM_S * FILM_FPS):
            writer.write(film.frame(None, number / FILM_FPS))
        writer.release()
        with _table("--camera", str(path), "--layout", str(layout)) as table:
            page = studio.open(f"http://127.0.0.1:{table.http_port}/calibrate", DESK)
            _sign_in(page, "91", "9999")
            page.get_by_role("link", name="Calibrate the camera").click()
            page.locator("#picture").wait_for()
            studio.shoot(page, "calibration", "The picture is sharp")
            page.close()


@contextlib.contextmanager
def _side_camera(optics: SideOptics) -> Iterator[tuple[str, Callable[[dict[int, list[int]]], None]]]:
    """Its address, and a function that stands stacks of those values in those boxes' circles."""
    film, house, stopping = SideFilm(optics, FULL_HD, preset("mkd"), 1), house_chips(4), threading.Event()
    jpegs: list[bytes] = []

    def show(values: dict[int, list[int]]) -> None:
        stacks = [
            (stacked(house, [*map(Decimal, each)], 0.4, Random(box)), FULL_HD.layout.boxes[box - 1].circle_mm)
            for box, each in values.items()
        ]
        jpegs[:] = [to_jpeg(film.frame(still_table(stacks), at_s), 92) for at_s in (0, 0.1)]

    def send() -> None:
        while not stopping.wait(1 / FILM_FPS):
            jpegs.reverse()
            camera.send(jpegs[0])

    with NetworkCamera() as camera:
        show({})
        threading.Thread(target=send, daemon=True).start()
        yield camera.url, show
        stopping.set()


def shoot_side_camera(studio: Studio) -> None:
    optics = SIDE_CAMERAS[0]
    boxes = optics.view.boxes_in_view(FULL_HD.layout)
    with tempfile.TemporaryDirectory() as name, _side_camera(optics) as (url, show):
        save_layout(FULL_HD.layout, layout := Path(name) / "layout.toml")
        cameras = f'[side_cameras]\n{optics.name} = {{ source = "{url}" }}\n'
        with _table("--camera", "/dev/video-none", "--layout", str(layout), config=cameras) as table:
            page = studio.open(f"http://127.0.0.1:{table.http_port}/technician", DESK)
            _sign_in(page, "91", "9999")
            page.get_by_role("link", name=f"Calibrate {optics.name}").click()
            page.get_by_role("button", name=f"Circle {boxes[0].number}").click()
            page.locator("#picture").wait_for()
            for box in boxes:
                area, (x, y) = page.locator("#drawing").bounding_box(), optics.view.to_picture(*box.circle_mm)
                assert area
                page.mouse.click(area["x"] + x * area["width"], area["y"] + y * area["height"])
            page.get_by_label("up to the lens").fill(f"{optics.view.height_mm:.0f}")
            for box in (boxes[0], boxes[-1]):
                away_mm = optics.view.distance_mm(*box.circle_mm)
                page.get_by_label(f"To circle {box.number}").fill(f"{away_mm:.0f}")
            page.keyboard.press("Tab")
            page.wait_for_timeout(CAMERA_REFRESH_MS)
            studio.shoot(page, "side-camera", f"Insurance {boxes[0].number}")
            _tap(page, "Save")
            page.get_by_text("It reads boxes").wait_for()

            page.get_by_role("link", name="Enrol the chips").click()
            first, second = (box.number for box in boxes[:2])
            for value, count in ((5, 10), (25, 9), (100, 10)):
                show({first: [value] * count})
                page.locator("#read").get_by_text(f"{count} chips").wait_for()
                page.locator(f'[data-amount="{value}"]').get_by_role("button", name="Enrol").click()
                page.locator("#read").get_by_text(f"{count} chips, {value * count}").wait_for()
            show({first: [100, 25, 25, 5], second: [25, 25, 25]})
            studio.shoot(page, "enrol-chips", "4 chips, 155")
            page.close()


def shoot_demo(studio: Studio) -> None:
    stopping = threading.Event()
    with Casino(1, 0, stopping, fast=False) as casino:
        dealing = threading.Thread(target=lambda: list(casino.play(None)))
        dealing.start()
        try:
            floor = _open_pit(studio, casino.url)
            studio.shoot(floor, "pit", "1 held")
            floor.get_by_role("link", name="Surveillance", exact=True).click()
            floor.get_by_text("CCTV 101").first.wait_for()
            landing = studio.open(casino.url, DESK)
            display = landing.frame_locator("iframe")
            for text in ("No more bets", "amounts due"):
                display.get_by_text(text).wait_for()
        finally:
            # The dealers stop where they are, with the cards still on the felt.
            stopping.set()
            dealing.join()
        landing.wait_for_timeout(CAMERA_REFRESH_MS)
        studio.shoot(landing, "demo", "Round")
        floor.reload()
        studio.shoot(floor, "surveillance", "CCTV 101")


def _open_pit(studio: Studio, demo_url: str) -> Page:
    page = studio.open(demo_url, DESK)
    page.goto(page.locator("a[href$='/pit']").first.get_attribute("href") or "")
    _tap(page, "Enter as surveillance")
    return page


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=Path(__file__).with_name("images"))
    parts = {
        "table": shoot_table,
        "calibration": shoot_calibration,
        "side-camera": shoot_side_camera,
        "demo": shoot_demo,
    }
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with chromium() as browser:
        for part, shoot in parts.items():
            if arguments.only in (None, part):
                shoot(Studio(browser, arguments.into))
