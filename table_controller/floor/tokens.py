"""The tokens with which casino systems read the API. Only their hashes are kept."""

from collections.abc import Sequence

from sqlalchemy import Connection, RowMapping, select

from table_controller.access.sign_in import digest, new_token
from table_controller.floor.accounts import checked_name, record
from table_controller.floor.database import insert_new
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.schema import tokens


def add_token(connection: Connection, name: str, by: str, now_s: float) -> str:
    name, token = checked_name(name), f"tc_{new_token()}"
    row = {"name": name, "token_hash": digest(token), "made_s": now_s}
    if not connection.scalar(insert_new(connection, tokens, "name"), row):
        raise FloorError(f"there is already a token called {name}; choose another name, or revoke it first")
    record(connection, by, "added token", name, now_s)
    return token


def revoke_token(connection: Connection, name: str, by: str, now_s: float) -> None:
    name = checked_name(name)
    if not connection.execute(tokens.delete().where(tokens.c.name == name)).rowcount:
        raise NotFound(f"there is no token called {name}; check the list of tokens")
    record(connection, by, "revoked token", name, now_s)


def list_tokens(connection: Connection) -> Sequence[RowMapping]:
    return connection.execute(select(tokens.c.name, tokens.c.made_s).order_by(tokens.c.name)).mappings().all()


def holder_of(connection: Connection, token: str) -> str | None:
    name: str | None = connection.scalar(select(tokens.c.name).where(tokens.c.token_hash == digest(token)))
    return name
