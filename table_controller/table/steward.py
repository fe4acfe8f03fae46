"""A managed table's dealings with the floor: it reports, and carries out what the floor has signed.

All of it is slow, so it has a thread of its own. The floor repeats a directive until the journal or a
report shows it done, so nothing here need outlast a restart.
"""

import contextlib
import hashlib
import logging
import queue
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from cryptography import x509
from pydantic import ValidationError

from table_controller.access.staff import AccessError
from table_controller.bus.client import Client, Message
from table_controller.bus.management import (
    MAX_DIRECTIVE_BYTES,
    REPORT_EVERY_S,
    Certificate,
    ChipsRecord,
    Directive,
    Report,
    SignedDirective,
    signed_bytes,
)
from table_controller.bus.parts import Joiner, TooLargeError
from table_controller.bus.payloads import Health
from table_controller.bus.signing import is_signed_by
from table_controller.bus.topics import Topics
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.entry import Json
from table_controller.journal.kit import FLOOR_STAFF
from table_controller.table import kit
from table_controller.table.doctor.live import examine_live
from table_controller.table.doctor.support import without_secrets
from table_controller.table.inputs import FromFloor
from table_controller.table.setup import Setup

log = logging.getLogger(__name__)

MAX_WAITING = 64


@dataclass(frozen=True)
class Glimpse:
    """What only the table's loop knows."""

    health: dict[str, Health]
    rules: HouseRules
    deck: Json | None
    unsent: int
    chips: Json | None = None


class Steward:
    def __init__(
        self, setup: Setup, client: Client, look: Callable[[], Glimpse], put: Callable[[FromFloor], object]
    ) -> None:
        config = self._config = setup.config
        self._setup, self._client, self._look, self._put = setup, client, look, put
        self._key = config.floor.key or ""
        self._topics = Topics(config.table.id, config.broker.prefix)
        self._run, self._serial, self._obeyed_serial = secrets.token_hex(16), 0, 0
        self._heard: queue.Queue[bytes] = queue.Queue(MAX_WAITING)
        self._joiner = Joiner(MAX_DIRECTIVE_BYTES)
        self._examined: set[str] = set()
        self._trouble = ""
        self._unacknowledged: int | None = None
        self._due_s, self._kit_wanted = 0.0, False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, name="steward", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()

    def hear(self, message: Message) -> None:
        """On the network thread."""
        with contextlib.suppress(queue.Full, TooLargeError):
            if whole := self._joiner.take(message.topic, message.payload):
                self._heard.put_nowait(whole)

    def report_soon(self) -> None:
        self._due_s = 0.0

    def _work(self) -> None:
        while not self._stopping.is_set():
            try:
                with contextlib.suppress(queue.Empty):
                    if directive := self._genuine(self._heard.get(timeout=0.25)):
                        self._obey(directive)
                # One at a time: a broker that refuses them must not fill the client with reports.
                if time.monotonic() >= self._due_s and not self._client.holds(self._unacknowledged):
                    self._report()
            except Exception as error:  # noqa: BLE001 - the floor will ask again
                if not self._stopping.wait(1):
                    log.error("Dealing with the floor failed (%s). Please report it.", type(error).__name__)

    def _genuine(self, payload: bytes) -> Directive | None:
        with contextlib.suppress(ValidationError):
            signed = SignedDirective.model_validate_json(payload)
            if is_signed_by(self._key, signed_bytes(signed.directive), signed.signature):
                directive = Directive.model_validate_json(signed.directive)
                is_ours = (directive.table, directive.run) == (self._config.table.id, self._run)
                if is_ours and directive.serial >= self._obeyed_serial:
                    self._obeyed_serial = directive.serial
                    return directive
                return None
        if not self._trouble:
            self._trouble = "A directive was refused: the floor's key had not signed it."
            log.warning("%s Check floor.key, and who may write to the broker.", self._trouble)
            self.report_soon()
        return None

    def _obey(self, directive: Directive) -> None:
        self._trouble = ""
        if directive.do == "set":
            self._put(FromFloor(directive.id, directive.by, directive.setting, directive.text))
        elif directive.do == "staff":
            self._take_staff(directive.text or "")
        elif directive.do == "send_kit":
            self._kit_wanted = True
        elif directive.id not in self._examined:
            self._examined.add(directive.id)
            seen = self._look()
            findings = examine_live(self._setup, seen.rules, seen.health, seen.deck)
            told = [asdict(each) | {"message": without_secrets(each.message)} for each in findings]
            self._put(FromFloor(directive.id, directive.by, "examine", details={"findings": told}))
        self.report_soon()

    def _take_staff(self, text: str) -> None:
        try:
            changes = self._setup.staff.replace_floors(text)
        except AccessError as error:
            self._trouble = f"The floor's staff list could not be kept: {error}."
        else:
            if any(changes.values()):
                self._put(FromFloor(f"floor-{secrets.token_hex(16)}", "floor", "staff", details=changes))

    def _report(self) -> None:
        if not self._client.connected:
            return
        self._due_s = time.monotonic() + REPORT_EVERY_S
        seen, trouble, free_bytes = self._look(), self._trouble, None
        about_kit: dict[str, Any] = {"kit_digest": ""}
        try:
            gathered = kit.gather(self._config)
            gathered.in_data.pop(FLOOR_STAFF, None)
            about_kit = {
                "kit_digest": gathered.digest(),
                "kit": gathered.model_dump_json() if self._kit_wanted else None,
            }
            free_bytes = shutil.disk_usage(self._config.data).free
        except (SettingsError, OSError) as error:
            trouble = f"The floor cannot have a copy of the table's files: {error}."
        self._serial, self._kit_wanted = self._serial + 1, False
        report = Report(
            run=self._run,
            serial=self._serial,
            floor_key=self._key,
            disk_free_bytes=free_bytes,
            certificates=list(self._certificates()),
            accuracy=seen.deck["recent_share_right"] if seen.deck else None,
            chips=ChipsRecord.model_validate(seen.chips) if seen.chips else None,
            unsent=seen.unsent,
            trouble=without_secrets(trouble or seen.health["broker"].message)[:1000],
            staff_digest=hashlib.sha256(self._setup.staff.floors_text().encode()).hexdigest(),
            **about_kit,
        )
        self._unacknowledged = self._client.publish(
            Message(self._topics.journal("report"), report.encode(), divisible=True)
        )

    def _certificates(self) -> Iterator[Certificate]:
        config = self._config
        if self._client.certificate_ends_s:
            yield Certificate(what="the broker's", ends_s=self._client.certificate_ends_s)
        files = {
            "the screens'": config.web.tls_cert,
            "the table's, for the broker": config.broker.certificate_file,
            "the broker's authority": config.broker.ca_file,
            "the camera's authority": config.camera.ca_file,
        }
        for what, path in files.items():
            with contextlib.suppress(OSError, ValueError):
                if path:
                    first = x509.load_pem_x509_certificate(path.read_bytes())
                    yield Certificate(what=what, ends_s=first.not_valid_after_utc.timestamp())
