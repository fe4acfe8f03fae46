"""The floor's own key. It is in the archive, so that backups and floors that share one have it."""

import base64
import secrets
from functools import cached_property

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import select

from table_controller.bus.signing import key_text
from table_controller.floor.database import Database, insert_new
from table_controller.floor.schema import keys


class Signer:
    def __init__(self, database: Database) -> None:
        self._database = database

    @cached_property
    def _key(self) -> Ed25519PrivateKey:
        with self._database.writing() as connection:
            connection.execute(
                insert_new(connection, keys), {"name": "floor", "secret": secrets.token_bytes(32)}
            )
            secret = connection.execute(select(keys.c.secret).where(keys.c.name == "floor")).scalar_one()
        return Ed25519PrivateKey.from_private_bytes(secret)

    @cached_property
    def public_key(self) -> str:
        return key_text(self._key.public_key())

    @property
    def pem(self) -> str:
        return f"-----BEGIN PUBLIC KEY-----\n{self.public_key}\n-----END PUBLIC KEY-----\n"

    def sign(self, content: bytes) -> str:
        return base64.b64encode(self._key.sign(content)).decode()
