import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.bus.command import MalformedCommandError, parse_command


@pytest.mark.parametrize(
    ("payload", "command_id", "cause"),
    [
        (b"", None, "JSON object"),
        (b"[1]", None, "JSON object"),
        (b"\xff\xfe", None, "JSON object"),
        (b"[" * 10_000, None, "JSON object"),
        (b'{"do": "clear"}', None, "`id`"),
        (b'{"id": "a", "do": "deal"}', "a", "`do`"),
        (b'{"id": "a", "do": "bet", "box": true}', "a", "`box`"),
        (b'{"id": "a", "do": "bet", "box": 1, "amount": 0.1}', "a", "decimal string"),
        (b'{"id": "a", "do": "bet", "box": 1, "amout": "5"}', "a", "no field 'amout'"),
        (b'{"id": "a", "do": "ruling", "pin": 4711}', "a", "`pin`"),
        (b'{"id": "a", "why": "' + b"x" * 20_000 + b'"}', "a", "at most"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_command_is_explained(payload, command_id, cause):
    with pytest.raises(MalformedCommandError, match=cause) as caught:
        parse_command(payload)
    assert caught.value.command_id == command_id
    assert "4711" not in str(caught.value)


def test_the_digest_ignores_key_order_and_the_pin():
    first = parse_command(b'{"id": "a", "do": "dealer", "by": "D1", "pin": "4711"}')
    assert first.digest() == parse_command(b'{"by": "D1", "pin": "1", "do": "dealer", "id": "a"}').digest()
    assert first.digest() != parse_command(b'{"id": "a", "do": "dealer", "by": "D2"}').digest()
    assert "4711" not in f"{first.recorded()} {first!r}"


@given(st.text())
def test_any_id_that_is_taken_comes_back_unchanged(text):
    with contextlib.suppress(MalformedCommandError):
        assert parse_command(json.dumps({"id": text, "do": "clear"}).encode()).id == text
