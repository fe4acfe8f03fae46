from dataclasses import replace
from types import SimpleNamespace

import cv2
import pytest

from rigs.drawn_cards import card as drawn_card
from rigs.drawn_cards import region
from rigs.real_cards import read_films
from table_controller.vision.film import FilmError, read_film
from tests.vision.felt_stage import LAYOUT, Stage, at, reader


def write(path, frames, frames_per_s):
    writer = None
    for frame in frames:
        size = frame.shape[1::-1]
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), frames_per_s, size)
        writer.write(frame)
    writer.release()
    return path


def test_the_real_dealer_is_read_in_order_with_the_sideways_card(shared):
    cards = list(read_film(shared / "cards" / "video" / "dealing.mp4", reader()))
    assert [card.card for card in cards] == ["3C", "7H", "3D", "7D", "AC"]
    assert [card.sideways for card in cards] == [False] * 4 + [True]
    assert [card.at_s for card in cards] == pytest.approx([0.8, 1.8, 3.1, 4.0, 6.0], abs=0.35)


@pytest.mark.parametrize("turned", [False, True])
def test_rounds_with_equal_cards_a_split_and_sweeps_list_each_card_once(tmp_path, turned):
    stage = Stage()
    lower, upper = stage.deal("8S", at(4)), stage.deal("8S", at(4, 19, 32))
    stage.slide(upper, at(4, 60))
    stage.slide(lower, at(4, -48))
    stage.sweep(lower, upper, stage.deal("3D", at(4, -48, 60, turn=90)))
    stage.deal("8S", at(4, -48))

    def close_up(frame):
        part = frame[480:960, 640:1280]
        return cv2.rotate(part, cv2.ROTATE_90_CLOCKWISE) if turned else part

    path = write(tmp_path / "deal.mp4", (close_up(frame) for frame, _ in stage.frames()), 10)
    cards = list(read_film(path, reader()))
    assert [(card.card, card.sideways != turned) for card in cards] == [
        ("8S", False),
        ("8S", False),
        ("3D", True),
        ("8S", False),
    ]
    if not turned:
        x, y = LAYOUT.to_picture(*at(4)[:2])
        assert (cards[0].x, cards[0].y) == pytest.approx((1920 * x - 640, 1080 * y - 480), abs=6)


def test_a_real_blackjack_dealer_is_read_in_order(shared):
    for film in read_films(reader(), shared, slice(2)):
        assert film.listed == film.labelled


@pytest.mark.parametrize("frames_per_s", [2, 60])
def test_a_nudged_or_slid_card_is_listed_once_at_any_frame_rate(tmp_path, frames_per_s):
    stage = Stage(frames_per_s)
    nudged = stage.deal("7C", at(4))
    stage.wait(0.5)
    slid = stage.deal("KH", at(4, 90, 60))
    stage.wait(0.5)
    stage.slide(nudged, at(4, 14, 9, turn=10))
    stage.slide(slid, at(4, -80, 60))
    stage.deal("7C", at(4, 33, 41))
    stage.wait(0.6)
    path = write(tmp_path / "deal.mp4", (f[480:960, 640:1280] for f, _ in stage.frames()), frames_per_s)
    assert [card.card for card in read_film(path, reader())] == ["7C", "KH", "7C"]


@pytest.mark.parametrize(("misread", "listed"), [({1}, []), ({1, 2}, ["QC"])])
def test_a_repeated_frame_is_one_reading(tmp_path, misread, listed):
    picture = region([(drawn_card("QC"), 0, 0)])
    [queen] = reader().read(picture)
    readings = iter(
        [replace(queen, confidence=0.95, indices=queen.indices[:1])] * (n in misread) for n in range(4)
    )
    # Something moves in a corner of the picture twice a second, and each frame is stored five times.
    frames = [cv2.circle(picture.copy(), (20 + 30 * (n // 5), 20), 9, (255,) * 3, -1) for n in range(20)]
    film = read_film(write(tmp_path / "slow.mp4", frames, 10), SimpleNamespace(read=lambda _: next(readings)))
    assert [each.card for each in film] == listed


def test_a_film_of_a_printed_felt_has_no_cards(tmp_path):
    path = write(tmp_path / "bare.mp4", (frame for frame, _ in Stage().frames()), 10)
    assert list(read_film(path, reader())) == []


@pytest.mark.parametrize(
    ("content", "said"), [(None, "no file"), (b"", "no video"), (b"\0" * 999, "no video")]
)
def test_what_is_no_film_is_refused(tmp_path, content, said):
    if content is not None:
        (tmp_path / "deal.mp4").write_bytes(content)
    with pytest.raises(FilmError, match=said):
        list(read_film(tmp_path / "deal.mp4"))
