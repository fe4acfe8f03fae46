"""The most that the floor takes from the broker."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from table_controller.bus.parts import MAX_WHOLE_BYTES
from table_controller.floor.errors import FloorError

MAX_TABLES = 2000
MAX_NUMBER = 2**62
_KIB = 1024
MAX_BYTES = {
    "state": 256 * _KIB,
    "status": 32 * _KIB,
    "flags": 256 * _KIB,
    "report": MAX_WHOLE_BYTES,
    "head": 4 * _KIB,
    "entries": MAX_WHOLE_BYTES,
    "picture": 8192 * _KIB,
}

Model = TypeVar("Model", bound=BaseModel)


def check_size(leaf: str, payload: bytes) -> None:
    if len(payload) > MAX_BYTES[leaf]:
        raise FloorError(f"`{leaf}` has {len(payload)} bytes, over the limit of {MAX_BYTES[leaf]}")


def parse(model: type[Model], leaf: str, payload: bytes) -> Model:
    """The refusal never quotes the payload, which may hold a hidden card."""
    check_size(leaf, payload)
    try:
        return model.model_validate_json(payload)
    except ValidationError as error:
        first = error.errors()[0]
        where = f"its field {str(first['loc'][0])[:40]}" if first["loc"] else "it"
        raise FloorError(f"`{leaf}` is malformed ({where}: {first['type'].replace('_', ' ')})") from None
