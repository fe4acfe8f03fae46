"""A whole table, on a pseudo-terminal and a real broker."""

import hashlib
import io
import time
from contextlib import ExitStack

from PIL import Image

from benchmarks.servers import wait_for
from firmware_interface.emulator import EmulatedPort
from firmware_interface.formats import make_encoder
from table_controller.journal.evidence import Picture
from table_controller.table.config import load_config
from table_controller.table.inputs import PicturesKept
from table_controller.table.service import TableService
from tests.floor.rig import Player


class LiveTable(Player):
    def __init__(self, running, folder, broker, name, **settings):
        self.port, self._shoe = running.enter_context(EmulatedPort()), make_encoder("bee-text")
        flags = {
            "table.id": name,
            "table.name": f"Blackjack {name}",
            "table.pit": "Pit A",
            "table.cctv": "114",
            "table.rules": "mkd",
        }
        flags |= {"table.data": folder / name, "shoe.format": "bee-text", "shoe.port": self.port.url}
        self.service = TableService(load_config(None, {**flags, "broker.url": broker.url, **settings}))
        self.running = running.enter_context(ExitStack())
        self.running.enter_context(self.service)
        wait_for(lambda: self.service.ask(lambda table: table.health["shoe"].ok))

    @property
    def head(self):
        return self.service.ask(lambda table: table.journal.head)

    def put(self, item):
        before = self.head
        self.port.write(self._shoe.card(item.face)) if hasattr(item, "face") else self.service.put(item)
        wait_for(lambda: self.head != before)

    def film(self, number):
        """Stands in for the camera: three frames, and a crop of the card on track 7."""
        kept, folder = [], self.service.config.data / "evidence" / "rounds" / str(number)
        folder.mkdir(parents=True)
        corners = ((0.4, 0.2), (0.5, 0.2), (0.5, 0.4), (0.4, 0.4))
        for n, kind in enumerate(("frame-1", "frame-2", "frame-3", "crop-7-1-1-1-1-1-1-1-1")):
            Image.new("RGB", (160 + n, 90), "green").save(jpeg := io.BytesIO(), "JPEG")
            name, at_s = f"{n:013d}-{kind}.jpg", time.time() + (-2000, -1000, 2, 1)[n]
            (folder / name).write_bytes(jpeg.getvalue())
            place = ("crop", 7, corners) if n == 3 else ("frame",)
            kept.append(
                Picture(f"r{number}-{name}", hashlib.sha256(jpeg.getvalue()).hexdigest(), at_s, *place)
            )
        self.put(PicturesKept(number, tuple(kept)))
