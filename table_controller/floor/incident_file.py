"""The seal on an exported incident, and the checks of `incident verify`.

The file is one HTML page. Its seal is the SHA-256 of all that comes before it, and is written in the
archive's access log. Anyone can work out a new seal, so only the archive can show that a file is genuine.
"""

import base64
import hashlib
import json
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, select

from table_controller.floor.errors import FloorError
from table_controller.floor.index import read_entry
from table_controller.floor.schema import access_log, entries
from table_controller.journal.entry import Kind, link

MAX_FILE_BYTES = 512 * 2**20
EXPORTED = "exported incident"
_SEAL = '<p class="seal">SHA-256 of this file, up to this line: <code>{}</code></p>\n</body>\n</html>\n'
_RECORD = re.compile(rb'<script type="application/json" id="record">(.*?)</script>', re.DOTALL)
_PICTURE = re.compile(rb'src="data:image/jpeg;base64,([A-Za-z0-9+/=]*)"')


class Altered(FloorError):
    """The file is an exported incident, and is not as it was exported."""


class RecordedEntry(BaseModel):
    seq: int
    body: str
    previous_hash: str | None = None
    hash: str | None = None


class Record(BaseModel):
    """The part of the file that is for programs."""

    version: Literal[1] = 1
    incident: int
    table: str
    chain: int | None
    journal: str | None
    round: int | None
    entries: list[RecordedEntry]

    def as_script(self) -> str:
        text = json.dumps(self.model_dump()).replace("<", "\\u003c")
        return f'<script type="application/json" id="record">{text}</script>'


@dataclass(frozen=True)
class Verified:
    record: Record
    seal: str
    pictures: int


def seal(page: str) -> tuple[bytes, str]:
    """Closes an HTML page that lacks its last tags. Returns the file and its seal."""
    content = page.encode("utf-8", "replace")
    digest = hashlib.sha256(content).hexdigest()
    return content + _SEAL.format(digest).encode(), digest


def log_line(incident: int, digest: str) -> str:
    return f"{incident}, SHA-256 {digest}"


def verify(path: Path) -> Verified:
    """Raises Altered, or FloorError if the file is no exported incident at all."""
    content = _read(path)
    record = _record(path, content)
    body = content[: -len(_SEAL.format("0" * 64))]
    digest = hashlib.sha256(body).hexdigest()
    if content[len(body) :] != _SEAL.format(digest).encode():
        raise Altered(
            "it does not match its seal. It was edited, cut short, or saved again by another program; "
            "get the original, or export the incident again"
        )
    chained = [entry for entry in record.entries if entry.hash]
    for entry in chained:
        if link(entry.previous_hash or "", entry.body) != entry.hash:
            raise Altered(f"journal entry {entry.seq} does not match its hash")
    for before, entry in pairwise(chained):
        if entry.seq == before.seq + 1 and entry.previous_hash != before.hash:
            raise Altered(f"journal entry {entry.seq} does not follow entry {before.seq}")
    read = (read_entry(entry.body) for entry in record.entries)
    evidence = " ".join(json.dumps(entry.data) for entry in read if entry and entry.kind == Kind.EVIDENCE)
    shown = _PICTURE.findall(body)
    for position, encoded in enumerate(shown, 1):
        if len(encoded) % 4 or hashlib.sha256(base64.b64decode(encoded)).hexdigest() not in evidence:
            raise Altered(f"picture {position} is not one that the journal describes")
    return Verified(record, digest, len(shown))


def verify_against_archive(connection: Connection, verified: Verified) -> tuple[str, float]:
    """Who exported this very file, and when."""
    record = verified.record
    logged = select(access_log.c.who, access_log.c.at_s).filter_by(
        action=EXPORTED, what=log_line(record.incident, verified.seal)
    )
    export = connection.execute(logged).first()
    if export is None:
        raise Altered(
            "this archive never exported it. It was changed and sealed again, or is another floor's"
        )
    query = select(entries.c.seq, entries.c.body).filter_by(chain=record.chain, round=record.round)
    held = dict(connection.execute(query).all())
    for entry in record.entries:
        if held.get(entry.seq, entry.body) != entry.body:
            raise Altered(
                f"the archive's entry {entry.seq} has been changed since the export; keep the file safe"
            )
    return export.who, export.at_s


def _read(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_bytes()
    except OSError as error:
        raise FloorError(f"cannot read {path} ({error.strerror}); check its permissions") from None
    raise FloorError(
        f"{path} is not a file of at most {MAX_FILE_BYTES // 2**20} MB; give an exported incident"
    )


def _record(path: Path, content: bytes) -> Record:
    found = _RECORD.search(content)
    if found is None:
        raise FloorError(
            f"{path} is not an exported incident; give the .html file exactly as the floor saved it"
        )
    try:
        return Record.model_validate(json.loads(found[1]))
    except (ValidationError, ValueError, RecursionError):
        if re.match(rb'{"version": (?!1,)[0-9]+,', found[1]):
            raise FloorError(f"{path} was exported by a newer version; upgrade table-controller") from None
        raise Altered("its record cannot be read") from None
