import cmath
import math
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from rigs.drawn_cards import JUMBO_MM, PX_PER_MM, card, cascade, region
from rigs.real_cards import HELD_OUT, Tally, mirrored, photographs, score_stills, squashed
from table_controller.game.cards import DECK
from table_controller.simulator import artwork
from table_controller.vision.pictures import load_picture
from table_controller.vision.reader import CardReader, merge_indices

GLYPH_PX = JUMBO_MM * PX_PER_MM


@pytest.fixture(scope="module")
def reader():
    return CardReader()


def faces(cards):
    return sorted(each.card for each in cards)


@pytest.mark.parametrize("design", [0, 1])
def test_every_face_is_read_with_its_place_and_direction(reader, design):
    for number, face in enumerate(DECK):
        turn = number * 0.7
        picture = region([(card(face, design), 0, turn)], 128)
        [found] = merge_indices(reader.read_indices(picture, GLYPH_PX))
        assert found.card == face
        assert math.dist((found.centre_x, found.centre_y), (64, 64)) < 6
        assert abs(math.remainder(found.angle - turn - math.pi / 2, math.pi)) < 0.15
        assert found.size_px == pytest.approx(GLYPH_PX, rel=0.2)


def test_cascades_are_read_from_one_corner_each(reader):
    for seed in range(10):
        picture, hand = cascade(seed)
        assert faces(reader.read(picture)) == sorted(face for face, _ in hand)


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize(
    ("step_mm", "turn"),
    [(72, 0), (63.5, 0), (22 - 24j, 0), (24, 0), (48, math.pi / 2)],
    ids=["side by side", "touching", "cascaded", "spread", "crossed"],
)
def test_equal_cards_are_counted(reader, count, step_mm, turn):
    heading = 0.4
    places = [(number - (count - 1) / 2) * step_mm * cmath.rect(1, heading) for number in range(count)]
    laid = [(card("8S"), place, heading + number * turn) for number, place in enumerate(places)]
    assert faces(reader.read(region(laid, 360))) == ["8S"] * count


@pytest.mark.parametrize("share", [0.6, 0.4])
def test_foreshortened_cascades_are_read(reader, share):
    for seed in range(8):
        picture, hand = cascade(seed, 1.6)
        assert faces(reader.read(squashed(share)(picture))) == sorted(face for face, _ in hand)


@pytest.mark.parametrize("rank", "2679TJQK")
def test_a_mirrored_card_is_turned_back_and_never_read_as_another(reader, rank):
    picture = cv2.flip(region([(card(rank + "H"), -30, 0.3)], 256, 1.4), 1)
    [found] = reader.read(picture)
    assert (found.card, found.is_mirrored) == (rank + "H", True)
    assert math.dist((found.centre_x, found.centre_y), (128 + 42, 128)) < 8
    assert [index for index in reader.read_indices(picture) if index.confidence > 0.9] == []


def test_a_back_is_found_with_its_direction_and_nothing_else_is_one(reader):
    for turn in (0, 0.7, 1.6, 2.5):
        [back] = reader.read_backs(region([(card("KS"), -50, turn), (card("back"), 50, turn)]))
        assert math.dist((back.x, back.y), (128 + 50 * PX_PER_MM, 128)) < 8
        assert abs(math.remainder(back.angle - turn - math.pi / 2, math.pi)) < 0.3
    for thing in (card("QD"), card("TC"), artwork.banknote("10"), artwork.chips("25")):
        assert reader.read_backs(region([(thing, 0, 0.4)])) == []


def test_nothing_else_is_a_card(reader):
    things = [card("back"), card("cut"), artwork.banknote("10"), artwork.chips("5"), artwork.chips("100")]
    for number, thing in enumerate(things):
        assert reader.read(region([(thing, 0, number)])) == []


def test_a_half_covered_index_is_seldom_a_confident_wrong_card(reader):
    misread = [
        (face, index.card)
        for face in DECK
        for edge_mm in (-26, -24, -22)
        for index in reader.read_indices(
            region([(card(face), 0, 0), (card("back"), edge_mm + 32, 0)], 160), GLYPH_PX
        )
        if index.card != face and index.confidence >= 0.9
    ]
    # Half a 9 can be a Q, so the watcher never lets one corner overturn a face.
    assert len(misread) <= 0.06 * 3 * len(DECK), misread


def test_a_card_is_read_from_the_rank_of_one_corner_and_the_suit_of_the_other(reader):
    over_suit, over_rank = (card("back"), -53 + 16j, 0), (card("back"), 57 + 73j, 0)
    picture = region([(card("KH"), 0, 0), over_suit, over_rank, (card("3C"), 75 - 50j, 0)], 340, 1.4)
    assert "KH" not in faces(reader.read_indices(picture))
    assert faces(reader.read(picture)) == ["3C", "KH"]


def test_a_small_card_is_found_in_a_large_picture(reader):
    picture = np.pad(region([(card("KD"), 0, 1)], 128), ((900, 52), (1500, 292), (0, 0)), mode="edge")
    [found] = reader.read(picture)
    assert found.card == "KD"
    assert math.dist((found.centre_x, found.centre_y), (1564, 964)) < 6


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (3, 900), (900, 17), (33, 47)])
def test_slivers_hold_no_cards(reader, shape):
    picture = np.zeros((*shape, 3), np.uint8)
    assert reader.read(picture) == reader.read_indices(picture, 40) == reader.read_backs(picture) == []


def test_a_picture_of_the_wrong_kind_is_refused(reader):
    with pytest.raises(ValueError, match="8-bit BGR"):
        reader.read(np.zeros((64, 64), np.uint8))


def test_the_runtime_keeps_no_telemetry(tmp_path):
    # With telemetry on, ONNX Runtime leaves a device id and a session file behind.
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    program = "from table_controller.vision.reader import CardReader; CardReader()"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "change",
    [squashed(1), squashed(0.6), lambda picture: mirrored(squashed(0.6)(picture))],
    ids=["as is", "low", "low and mirrored"],
)
def test_real_blackjack_tables_keep_their_accuracy(reader, shared, change):
    tally = score_stills(reader, change, shared)
    assert tally.labelled > 100
    assert tally.precision >= 0.99 and tally.recall >= 0.98, tally


def test_a_fixed_sample_of_real_photographs_keeps_its_accuracy(reader, shared):
    once, twice = Tally(), Tally()
    sample = [each for each in photographs(shared) if each.path.parent.name not in HELD_OUT][::5]
    for number, photograph in enumerate(sample):
        picture = load_picture(photograph.path)
        once.add(photograph.cards, reader.read(picture))
        if number % 4 == 0:
            twice.add(photograph.cards * 2, reader.read(np.hstack([picture, picture])))
    assert once.labelled > 200
    assert min(once.precision, once.recall) >= 0.99, once
    assert twice.exact >= twice.pictures - 1, twice
