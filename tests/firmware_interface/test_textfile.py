import contextlib
import io

import pytest

from firmware_interface.textfile import decode, open_text

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "decks = 6",
        "dealer Zoë\n",
        "# €\nbet 1 5\n",
        "# Müller – Tisch 3\nbet 1 €50\n",
        'name = "£5–£500"\n',
        "name = “Casino”\n",
        "7001,A♠\n7002,K♥\n7003,2♣\n",
        'dealer = "庄家"\n',
        'dealer = "الموزع"',
    ],
)
def test_a_short_file_reads_the_same_in_every_encoding_that_can_hold_it(text):
    for encoding in ENCODINGS:
        with contextlib.suppress(UnicodeEncodeError):
            assert decode(text.encode(encoding)) == text, encoding


def test_every_line_ending_reads_as_one():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_stream_is_read_wherever_its_first_buffer_ends(encoding):
    text = "dealer Zoë – €\n" * 1000
    for size in range(4096, 4116):
        saved = io.BytesIO(text.encode(encoding))
        stream = open_text(io.BufferedReader(saved, size))
        assert saved.tell() == size
        assert stream.read() == text
