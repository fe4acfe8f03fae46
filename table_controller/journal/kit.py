"""A table's kit: the files besides its journal that a new computer needs. It holds no password or key."""

import hashlib
import re
import sqlite3
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

CONFIG = "table.toml"
STAFF = "staff.json"
FLOOR_STAFF = "floor-staff.json"
LAYOUT = "layout.toml"
MAX_FILE_BYTES = 4 * 2**20
# A plain name, so that a kit can put nothing outside the folders that it is restored into.
FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w .+\-]{0,99}$")]


class Kit(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    beside_config: dict[FileName, bytes] = Field({}, max_length=20)
    in_data: dict[FileName, bytes] = Field({}, max_length=20)
    data: str = Field("", description="Where the data folder was.")
    left_out: list[FileName] = Field([], description="The secrets that belong beside the configuration.")

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()


def plain_name(name: str) -> str:
    return re.sub(r"^\W|[^\w .+\-]", "_", name[-90:])


def pack(backup: sqlite3.Connection, kit: Kit) -> None:
    with backup:
        backup.execute("CREATE TABLE IF NOT EXISTS kit (json TEXT NOT NULL)")
        backup.execute("DELETE FROM kit")
        backup.execute("INSERT INTO kit VALUES (?)", [kit.model_dump_json()])


def unpack(backup: sqlite3.Connection) -> Kit:
    """A backup by version 0.1.0 has an empty one. Raises ValueError."""
    if not backup.execute("SELECT 1 FROM sqlite_master WHERE name = 'kit'").fetchall():
        return Kit()
    return Kit.model_validate_json(backup.execute("SELECT max(json) FROM kit").fetchall()[0][0])
