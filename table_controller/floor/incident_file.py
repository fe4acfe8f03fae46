"""The signature and seal on an exported incident, and the checks of `incident verify`.

The file is one HTML page. The floor signs all that comes before the signature's line. The seal is the
SHA-256 of all before its own line, and is written in the access log. Version 1 has only the seal.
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

from firmware_interface.textfile import decode
from table_controller.bus.signing import PUBLIC_KEY, is_signed_by
from table_controller.floor.errors import FloorError
from table_controller.floor.index import read_entry
from table_controller.floor.schema import access_log, entries
from table_controller.floor.signer import Signer
from table_controller.journal.entry import Kind, link

MAX_FILE_BYTES = 512 * 2**20
EXPORTED = "exported incident"
_SEAL = '<p class="seal">SHA-256 of this file, up to this line: <code>{}</code></p>\n</body>\n</html>\n'
_SIGNED = '<p class="seal">Ed25519 signature: <code>{}</code> by the key <code>{}</code></p>\n'
_SIGNATURE = re.compile(_SIGNED.format("([A-Za-z0-9+/=]{88})", f"({PUBLIC_KEY})").encode() + rb"\Z")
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

    version: Literal[1, 2] = 2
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
    key: str | None  # the public key that signed it


def sign(page: str, signer: Signer) -> str:
    page += "\n"
    return page + _SIGNED.format(signer.sign(page.encode("utf-8", "replace")), signer.public_key)


def seal(page: str) -> tuple[bytes, str]:
    """Closes an HTML page that lacks its last tags. Returns the file and its seal."""
    content = page.encode("utf-8", "replace")
    digest = hashlib.sha256(content).hexdigest()
    return content + _SEAL.format(digest).encode(), digest


def log_line(incident: int, digest: str) -> str:
    return f"{incident}, SHA-256 {digest}"


def verify(path: Path) -> Verified:
    """Raises Altered, or FloorError if the file is no exported incident at all."""
    content = _read(path, MAX_FILE_BYTES, "an exported incident")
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
    return Verified(record, digest, len(shown), _signing_key(body) if record.version > 1 else None)


def _signing_key(body: bytes) -> str:
    found = _SIGNATURE.search(body, max(0, len(body) - 1000))
    if not (found and is_signed_by(found[2].decode(), body[: found.start()], found[1].decode())):
        raise Altered("it does not match its signature. It was changed and sealed again")
    return found[2].decode()


def verify_key(verified: Verified, key: str) -> None:
    """`key` is the floor's public key, or the name of a file that holds it."""
    text = key if re.fullmatch(PUBLIC_KEY, key) else decode(_read(Path(key), 2**16, "the floor's public key"))
    if (found := re.search(PUBLIC_KEY, text)) is None:
        raise FloorError(
            f"{key} holds no public key of a floor; `table-controller floor public-key` prints it"
        )
    if verified.key is None:
        raise Altered(
            "it has no signature. If it is from version 0.1.0, check it with --data or export it again"
        )
    if verified.key != found[0]:
        raise Altered("another key signed it. It is a forgery, or another floor's")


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


def _read(path: Path, max_bytes: int, what: str) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= max_bytes:
            return path.read_bytes()
    except OSError as error:
        raise FloorError(f"cannot read {path} ({error.strerror}); check its permissions") from None
    raise FloorError(f"{path} is not a file of at most {max_bytes:,} bytes; give {what}")


def _record(path: Path, content: bytes) -> Record:
    found = _RECORD.search(content)
    if found is None:
        raise FloorError(
            f"{path} is not an exported incident; give the .html file exactly as the floor saved it"
        )
    try:
        return Record.model_validate(json.loads(found[1]))
    except (ValidationError, ValueError, RecursionError):
        if re.match(rb'{"version": (?![12],)[0-9]+,', found[1]):
            raise FloorError(f"{path} was exported by a newer version; upgrade table-controller") from None
        raise Altered("its record cannot be read") from None
