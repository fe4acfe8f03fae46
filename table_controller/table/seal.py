"""Keeps a hole card's face from the referee and the journal until the card is turned.

The journal is copied to the floor as it is written, and can be exported at any moment. So the face goes into
it only encrypted, under a key that never leaves the data folder, and nothing that the table says, stores or
times can depend on it. If the key is lost, the dealer types the face when the card is turned.
"""

import json
from functools import cached_property
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from table_controller.journal.entry import Json

FILE_NAME = "seal-key"


class Seal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME

    @cached_property
    def _cipher(self) -> Fernet:
        try:
            return Fernet(self._path.read_bytes())
        except (OSError, ValueError):
            key = Fernet.generate_key()
        try:
            self._path.touch(mode=0o600)
            self._path.write_bytes(key)
        except OSError:
            pass  # On a full disk the key lives in memory alone, and the game goes on.
        return Fernet(key)

    def close(self, secret: Json) -> str:
        return self._cipher.encrypt(json.dumps(secret).encode()).decode()

    def open(self, sealed: str) -> Json:
        """Empty if it was sealed under another key."""
        try:
            secret: Json = json.loads(self._cipher.decrypt(sealed))
        except InvalidToken:
            return {}
        return secret
