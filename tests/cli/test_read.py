import json
import math
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from rigs.drawn_cards import card, region
from table_controller.cli.main import build_app


def read(*arguments):
    return CliRunner().invoke(build_app(("read",)), ["read", *map(str, arguments)])


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def picture():
    return Image.fromarray(region([(card("TD"), -45, 0), (card("AS"), 45 + 30j, 0.2)], 400, 2)[..., ::-1])


@pytest.fixture
def hand(picture, tmp_path):
    picture.save(tmp_path / "hand.jpg", quality=92)
    return tmp_path / "hand.jpg"


def test_a_json_line_gives_the_path_as_given_and_each_card_at_an_index(hand):
    given = f"{hand.parent}/./hand.jpg"
    [row] = rows(read(given, "--json"))
    assert (row["image"], list(row)) == (given, ["image", "cards", "face_down", "mirrored", "ms"])
    ten, ace = row["cards"]
    assert (ten["card"], ace["card"], list(ten)) == ("TD", "AS", ["card", "x", "y", "confidence"])
    assert min(math.dist((ten["x"], ten["y"]), corner) for corner in ((62, 131), (158, 269))) < 5


def test_face_down_cards_and_a_mirror_are_reported(tmp_path):
    picture = region([(card("9D"), -45, 0), (card("back"), 45, 0)], 400, 2)
    Image.fromarray(picture[:, ::-1, ::-1]).save(tmp_path / "hand.png")
    assert read(tmp_path / "hand.png").stdout.endswith("hand.png: 9D (1 face down) (mirrored picture)\n")
    [row] = rows(read(tmp_path / "hand.png", "--json"))
    [nine], [back] = row["cards"], row["face_down"]
    assert row["mirrored"] and nine["x"] > 200 and math.dist((back["x"], back["y"]), (110, 200)) < 12


def _transparent(picture):
    # Black ink on nothing, as card artwork often comes.
    pixels = np.array(picture.convert("RGBA"))
    pixels[pixels[..., :3].min(2) > 225] = 0
    return Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.webp", lambda picture: picture),
        ("grey.png", lambda picture: picture.convert("L")),
        ("palette.png", lambda picture: picture.quantize()),
        ("print.jpg", lambda picture: picture.convert("CMYK")),
        ("sixteen.png", lambda picture: Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 257)),
        ("twelve.png", lambda picture: Image.fromarray(np.asarray(picture.convert("L"), np.uint16) * 16)),
        ("alpha.png", _transparent),
        ("зелёный стол.PNG", lambda picture: picture),
    ],
)
def test_pictures_are_read_however_they_were_saved(picture, tmp_path, name, change):
    change(picture).save(tmp_path / name)
    assert read(tmp_path / name).stdout == f"{tmp_path / name}: TD AS\n"


def test_a_picture_turned_by_exif_gives_places_as_it_is_viewed(picture, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.save(tmp_path / "upright.png")
    picture.rotate(90).save(tmp_path / "turned.png", exif=exif)
    upright, turned = rows(read(tmp_path / "upright.png", tmp_path / "turned.png", "--json"))
    assert turned["cards"] == upright["cards"] != []


def _png_claiming(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", b"")
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (None, "does not exist"),
        (lambda data: b"", "is not a JPEG, PNG or WebP"),
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: _png_claiming(12_000), "over 120 megapixels"),
        (lambda data: _png_claiming(90_000), "over 120 megapixels"),
    ],
)
def test_a_bad_file_is_named_and_the_rest_are_still_read(hand, spoil, message):
    bad = hand.with_name("bad.jpg")
    if spoil:
        bad.write_bytes(spoil(hand.read_bytes()))
    result = read(bad, hand, "--json")
    assert result.exit_code == 2
    assert str(bad) in result.stderr
    assert message in result.stderr
    assert [row["image"] for row in rows(result)] == [str(hand)]


def test_a_folder_is_read_at_any_depth_without_its_other_files(hand, tmp_path):
    (tmp_path / "later").mkdir()
    Image.new("RGB", (80, 80), "green").save(tmp_path / "later" / "bare.png")
    (tmp_path / "notes.txt").write_text("table 4")
    (tmp_path / "._hand.jpg").write_bytes(b"a Mac's leavings")
    result = read(tmp_path)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [f"{hand}: TD AS", f"{tmp_path}/later/bare.png: no cards"]


def test_drawing_never_overwrites_a_picture(hand, tmp_path):
    original = hand.read_bytes()
    assert read(hand, "--draw", tmp_path).exit_code == 0
    assert hand.read_bytes() == original
    before, after = (np.asarray(Image.open(path), int) for path in (hand, tmp_path / "hand-2.jpg"))
    assert (np.abs(after - before).max(2) > 100).sum() > 500


def test_what_cannot_be_done_is_explained(hand, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "film.mp4").write_bytes(b"not a film")
    for arguments, message in [
        ([tmp_path / "empty"], "No JPEG, PNG or WebP pictures"),
        ([hand, "--draw", hand], "cannot be made"),
        ([hand, tmp_path / "film.mp4"], "one film by itself"),
        ([tmp_path / "film.mp4", "--draw", tmp_path], "--draw is for pictures"),
        ([tmp_path / "film.mp4"], "film.mp4"),
    ]:
        result = read(*arguments)
        assert (result.exit_code, message in result.stderr) == (2, True), arguments


def test_a_film_gives_a_line_for_each_card(monkeypatch):
    from table_controller.vision import film

    dealt = [film.FilmCard("3C", 1.4, 610, 720, False), film.FilmCard("AC", 6.5, 2300, 1000, True)]
    monkeypatch.setattr(film, "read_film", lambda *_: iter(dealt))
    assert rows(read("deal.MP4", "--json"))[0] == {
        "card": "3C",
        "at_s": 1.4,
        "x": 610,
        "y": 720,
        "sideways": False,
    }
    assert read("deal.mp4").stdout.splitlines()[1] == "   6.50 s  AC at 2300, 1000, sideways"
