"""The watcher where real tables differ: low and mirrored cameras, slow and fast ones, hole cards, doubt."""

import math
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np
import pytest

from table_controller.simulator.optics import FULL_HD
from table_controller.vision.frames import shrink
from table_controller.vision.geometry import Lens
from table_controller.vision.layout import View
from table_controller.vision.reader.findings import Back
from table_controller.vision.sightings import (
    BackGone,
    BackRested,
    CameraHealth,
    CardRead,
    CardRested,
    ChipsAdded,
    ChipsChanged,
)
from table_controller.vision.tracking.aim import Aim
from tests.vision.felt_stage import Stage, at, only, reader


@pytest.fixture(autouse=True)
def one_thread():
    cv2.setNumThreads(0)


def test_a_low_camera_reads_cascades_in_the_end_boxes():
    stage = Stage(optics=replace(FULL_HD, elevation_deg=35))
    hands = {1: ("9S", "6D", "QC"), 7: ("TH", "4C", "8D"), "dealer": ("KS",)}
    cards = [stage.deal(face, at(box, 19 * n, 32 * n)) for box in hands for n, face in enumerate(hands[box])]
    stage.wait(0.5)
    stage.watch()
    stage.assert_felt(*cards)


@pytest.mark.parametrize("frames_per_s", [2, 60])
def test_a_card_that_is_nudged_or_slid_aside_is_one_card_at_any_frame_rate(frames_per_s):
    stage, pause_s = Stage(frames_per_s), 2 / frames_per_s
    nudged, slid = stage.deal("7C", at(4)), stage.deal("KH", at("dealer"))
    stage.wait(pause_s)
    stage.slide(nudged, at(4, 14, 9, turn=10))
    stage.slide(slid, at("dealer", 75))
    stage.wait(pause_s)
    assert [rested.face for rested in only(CardRested, stage.watch())] == ["7C", "KH"]
    stage.assert_felt(nudged, slid)


def test_a_card_that_an_arm_crosses_keeps_the_time_at_which_it_was_laid():
    stage = Stage(frames_per_s=2)
    stage.wait(0.4)
    stage.deal("5D", at(4, 0, 150))
    # One frame shows it before the arm comes.
    stage.wait(-0.15)
    stage.reach(at(4, -12, -20))
    stage.deal("2C", at(1))
    stage.wait(0.7)
    stage.reach()
    stage.wait(1.2)
    rested = only(CardRested, stage.watch())
    assert [each.face for each in rested] == ["2C", "5D"]
    assert rested[1].still_since_s < rested[0].still_since_s


def test_a_nudged_card_that_is_read_as_another_suit_is_one_card(monkeypatch):
    stage, read = Stage(), reader().read_indices
    card = stage.deal("9S", at(4))
    stage.wait(0.6)
    stage.watch()

    def as_a_club(*given):
        return [
            replace(index, card="9C", confidence=0.98) for index in read(*given) if math.sin(index.angle) > 0
        ]

    monkeypatch.setattr(reader(), "read_indices", as_a_club)
    stage.slide(card, at(4, 16, 4))
    stage.wait(1)
    assert not only(CardRested, stage.watch())
    stage.assert_felt(card)


def test_the_next_likeliest_faces_are_passed_on(monkeypatch):
    stage, read = Stage(), reader().read_indices
    doubt = {"confidence": 0.9, "others": (("9C", 0.08),)}
    monkeypatch.setattr(reader(), "read_indices", lambda *given: [replace(i, **doubt) for i in read(*given)])
    stage.deal("9S", at(4))
    assert {each.others for each in only(CardRested | CardRead, stage.watch())} == {(("9C", 0.08),)}


def test_a_card_that_may_be_its_hidden_twin_says_so():
    stage = Stage()
    stage.deal("9C", at(4, 0, 130))
    stage.reach(at(4, -10, 30))
    stage.deal("9C", at(4, 90, 20))
    stage.wait(2.2)
    assert [(each.track, each.may_be) for each in only(CardRested, stage.watch())] == [(1, None), (2, 1)]


def test_a_hole_card_is_sighted_face_down_until_it_is_turned():
    stage = Stage()
    up, hole = stage.deal("KD", at("dealer")), stage.deal("back", at("dealer", 70))
    stage.reach(at("dealer", 70, -60))
    stage.wait(0.4)
    stage.reach()
    stage.wait(0.4)
    [back] = only(BackRested | BackGone, stage.watch())
    assert (back.zone, back.sideways) == ("dealer", False)
    assert math.dist((back.x_mm, back.y_mm), hole.path.last_pose[:2]) < 9
    hole.until_s = stage.now_s
    turned = stage.put("6H", at("dealer", 72, 2))
    turned.from_s = stage.now_s
    stage.wait(0.7)
    assert [(type(each), each.track) for each in only(BackRested | BackGone, stage.watch())] == [
        (BackGone, back.track)
    ]
    stage.assert_felt(up, turned)


def test_a_mirrored_camera_is_refused_and_names_no_card():
    stage = Stage()
    stage.deal("9D", at(2))
    stage.deal("TS", at(5))
    stage.wait(1)
    seen = stage.watch(lambda frame: cv2.flip(frame, 1))
    assert not only(CardRested, seen)
    assert (
        only(CameraHealth, seen)[-1].state == "mirrored" and "mirror" in only(CameraHealth, seen)[-1].message
    )


@pytest.mark.parametrize("value", ["5", "25"])
def test_a_second_stack_is_told_and_a_card_a_hand_or_a_moved_stack_is_not(value):
    stage = Stage()
    stake = stage.deal(value, at(4, 0, -120), "chips")
    stage.wait(0.5)
    stage.deal("9D", at(4, 0, -20))
    stage.slide(stake, at(4, 18, -126))
    stage.reach(at(4, -50, -130))
    stage.wait(0.5)
    stage.reach()
    stage.wait(0.4)
    assert not only(ChipsAdded, stage.watch())
    stage.deal(value, at(4, -55, -120), "chips")
    stage.wait(0.6)
    gains = cycle((1.07, 1, 0.93, 1))
    seen = stage.watch(lambda frame: cv2.convertScaleAbs(frame, alpha=next(gains)))
    assert [each.box for each in only(ChipsAdded, seen)] == [4]


@pytest.mark.parametrize("neighbours", [[(-62, -120)], [(-40, -130), (40, -130), (0, -165)]])
def test_a_bet_among_other_stacks_is_seen_and_so_is_its_double(neighbours):
    stage = Stage()
    for place in (*neighbours, (0, -120)):
        stage.deal("5", at(4, *place), "chips")
    stage.wait(0.8)
    assert [each.box for each in only(ChipsChanged, stage.watch())] == [4]
    stage.deal("100", at(4, 25, -85), "chips")
    stage.wait(0.8)
    assert [each.box for each in only(ChipsAdded, stage.watch())] == [4]


def test_a_stack_in_its_circle_is_no_face_down_card(monkeypatch):
    stage = Stage()
    stage.wait(0.4)
    stage.watch()

    def a_back_in_the_middle(picture, side_px):
        return [Back(picture.shape[1] / 2, picture.shape[0] / 2, 0, side_px, 0.9)]

    monkeypatch.setattr(reader(), "read_backs", a_back_in_the_middle)
    for across in (-20, 20):
        stage.deal("100", at(4, across, -120), "chips")
        stage.wait(-0.5)
    stage.wait(1.2)
    seen = stage.watch()
    assert only(ChipsChanged, seen) and not only(BackRested, seen)


def test_an_overlapped_row_that_is_slid_along_by_one_place_keeps_its_tracks():
    stage = Stage()
    row = [stage.deal(face, at("dealer", 26 * n)) for n, face in enumerate(("2S", "AS", "AH", "8H"))]
    stage.wait(0.4)
    for n, card in enumerate(row):
        card.path.go(stage.now_s, stage.now_s + 0.3, at("dealer", 26 * (n - 1)))
    stage.wait(1)
    assert len(only(CardRested, stage.watch())) == 4
    stage.assert_felt(*row)


@pytest.mark.parametrize("elevation_deg", [None, 40])
def test_cards_are_placed_truly_through_a_wide_lens(elevation_deg):
    optics = replace(FULL_HD, elevation_deg=elevation_deg)
    view = optics.layout.view
    lens = Lens(0.12, 16 / 9)
    bent = View(felt_mm=view.felt_mm, picture=[lens.bend(*point) for point in view.picture], barrel=0.12)
    stage = Stage(optics=optics, layout=optics.layout.model_copy(update={"view": bent}))
    ys, xs = np.mgrid[:1080, :1920].astype(np.float32)
    xs, ys = lens.straighten((xs + 0.5) / 1920, (ys + 0.5) / 1080)
    cards = [stage.deal("4D", at(1)), stage.deal("JS", at(5))]
    stage.watch(lambda frame: cv2.remap(frame, 1920 * xs - 0.5, 1080 * ys - 0.5, cv2.INTER_LINEAR))
    stage.assert_felt(*cards)


def test_white_sleeves_over_half_the_felt_are_no_knock():
    grey = cv2.cvtColor(shrink(next(Stage().frames())[0], (480, 270)), cv2.COLOR_BGR2GRAY)
    aim, covered = Aim(grey, np.ones(grey.shape, bool)), cv2.convertScaleAbs(grey, alpha=1.06)
    covered[:150, 120:360] = covered[150:, 200:270] = 235
    aim.follow(covered, 0)
    assert aim.has_landmarks and not aim.is_lost and aim.shift_px < 0.5
