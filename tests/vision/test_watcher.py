import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from table_controller.simulator.motion import Pose
from table_controller.vision.sightings import (
    CameraHealth,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsChanged,
    FeltEmpty,
)
from table_controller.vision.tracking.scene import Scene
from table_controller.vision.tracking.track import Mark
from table_controller.vision.watcher import Watcher
from tests.vision.felt_stage import LAYOUT, TRAY, Stage, at, only, reader


@pytest.fixture
def stage():
    cv2.setNumThreads(0)
    return Stage()


def states(seen):
    return [health.state for health in only(CameraHealth, seen)]


def shifted(x_px, y_px, turn_deg=0):
    motion = cv2.getRotationMatrix2D((960, 540), turn_deg, 1) + np.array([[0, 0, x_px], [0, 0, y_px]])
    return lambda frame: cv2.warpAffine(frame, motion, (1920, 1080), borderMode=cv2.BORDER_REPLICATE)


def test_a_printed_felt_is_empty_and_then_silent(stage):
    stage.wait(1)
    assert [type(s) for s in stage.watch() if not isinstance(s, CameraHealth)] == [FeltEmpty]


def test_a_round_is_sighted_card_by_card_and_swept(stage):
    cards = [
        stage.deal("8S", at(1)),
        stage.deal("KD", at(6)),
        stage.deal("6H", at("dealer")),
        stage.deal("3C", at(1, 19, 32)),
        stage.deal("TH", at(1, 38, 75, turn=90)),
    ]
    seen = stage.watch()
    assert [(s.face, s.zone, s.sideways) for s in only(CardRested, seen)] == [
        ("8S", 1, False),
        ("KD", 6, False),
        ("6H", "dealer", False),
        ("3C", 1, False),
        ("TH", 1, True),
    ]
    assert len([read for read in only(CardRead, seen) if read.steady and read.confidence >= 0.9]) == 5
    stage.assert_felt(*cards)
    stage.sweep(*cards)
    assert [type(sighting) for sighting in stage.watch()] == [CardGone] * 5 + [FeltEmpty]


def test_a_card_goes_even_if_the_print_under_it_passes_for_its_index(stage, monkeypatch):
    card = stage.deal("KC", at("dealer"))
    stage.watch()
    monkeypatch.setattr(Mark, "shows_in", lambda *_: True)
    stage.sweep(card)
    stage.watch()
    stage.assert_felt()


def test_a_card_is_sighted_within_150_ms_of_rest_and_never_while_it_slides():
    stage = Stage(frames_per_s=30)
    card = stage.deal("QS", at(4, 0, 200))
    card.path.moves[0] = card.path.moves[0]._replace(end_s=1.2)
    stage.wait(0.7)
    (rested,) = only(CardRested, stage.watch())
    assert 1.2 <= rested.at_s <= 1.35
    assert rested.still_since_s == pytest.approx(1.2, abs=0.05)


@pytest.mark.parametrize("step", [(19, 32), (0, 35), (22, 0), (70, 0)])
def test_equal_cards_in_a_hand_are_each_counted(stage, step):
    cards = [stage.deal("7D", at(4, step[0] * (n - 1), step[1] * n)) for n in range(3)]
    stage.wait(0.5)
    assert not only(CardMoved, stage.watch())
    stage.assert_felt(*cards)


@pytest.mark.parametrize("across_mm", [6, 8, 10])
def test_a_card_over_half_of_an_index_changes_no_face(stage, across_mm):
    cards = [stage.deal(face, at(box)) for box, face in enumerate(("9C", "9D", "7H", "8H", "TH", "TD"), 1)]
    stage.wait(0.6)
    cards += [stage.deal(f"{box + 1}S", at(box, across_mm, -4)) for box in range(1, 7)]
    stage.wait(1.5)
    stage.watch()
    stage.assert_felt(*cards)


def test_an_equal_card_waits_for_the_hand_to_leave_its_twin(stage):
    first = stage.deal("9C", at(4, 0, 130))
    stage.reach(at(4, 10, 40))
    second = stage.deal("9C", at(4, 90, 20))
    stage.reach()
    assert not only(CardMoved, stage.watch())
    stage.assert_felt(first, second)


def test_a_card_moved_from_under_a_hand_is_not_counted_again(stage):
    card = stage.deal("9C", at(4, 0, 130))
    stage.reach(at(4, 10, 40))
    stage.slide(card, at(4, 90, 20))
    stage.reach()
    stage.wait(0.3)
    assert len(only(CardRested, stage.watch())) == 1
    stage.assert_felt(card)


def test_arms_chips_and_other_cards_hide_a_card_without_ending_it(stage):
    under_arm, under_chips, under_back = (
        stage.deal(face, at(n)) for n, face in ((4, "AS"), (2, "5H"), (1, "JC"))
    )
    stage.watch()
    stage.deal("25", at(2, 18, 25), "chips")
    stage.deal("25", at(2, -18, -25), "chips")
    back = stage.deal("back", at(1))
    stage.reach(at(4, 0, -160))
    stage.wait(3)
    stage.reach()
    stage.sweep(back)
    assert not [s for s in stage.watch() if isinstance(s, CardRested | CardMoved | CardGone)]
    stage.assert_felt(under_arm, under_chips, under_back)


@pytest.mark.parametrize("faces", [("8S", "8D"), ("8S", "8S")])
def test_a_split_moves_both_tracks(stage, faces):
    lower, upper = stage.deal(faces[0], at(3)), stage.deal(faces[1], at(3, 19, 32))
    stage.slide(upper, at(3, 48))
    stage.slide(lower, at(3, -48))
    seen = stage.watch()
    assert len(only(CardRested, seen)) == 2
    assert [moved.track for moved in only(CardMoved, seen)] == [2, 1]
    stage.assert_felt(lower, upper)


@pytest.mark.parametrize("push", [(11, 0), (0, -16), (19, 32), (-40, 0)])
def test_a_hand_pushed_along_keeps_its_tracks(stage, push):
    places = [(19 * n, 32 * n) for n in range(3)]
    cards = [stage.deal(face, at(5, *place)) for face, place in zip(("2H", "4S", "9D"), places, strict=True)]
    for card, (across, along) in zip(cards, places, strict=True):
        card.path.go(stage.now_s, stage.now_s + 0.2, at(5, across + push[0], along + push[1]))
    stage.wait(1.5)
    assert len(only(CardRested, stage.watch())) == 3
    stage.assert_felt(*cards)


def test_a_pip_that_the_reader_takes_for_an_index_is_no_card(stage, monkeypatch):
    read = reader().read_indices

    def with_a_false_ten(bgr, glyph_px=None):
        found = read(bgr, glyph_px)
        for true in found[:1]:
            x, y = (true.x + true.centre_x) / 2, (true.y + true.centre_y) / 2
            centre = complex(x, y) + 1j * complex(true.centre_x - true.x, true.centre_y - true.y)
            turned = {"angle": true.angle + math.pi / 2, "centre_x": centre.real, "centre_y": centre.imag}
            found.append(replace(true, card="TC", x=x, y=y, confidence=0.97, **turned))
        return found

    monkeypatch.setattr(reader(), "read_indices", with_a_false_ten)
    cards = [stage.deal(face, at(4, 19 * n, 32 * n)) for n, face in enumerate(("KC", "QC", "JC"))]
    stage.wait(1)
    stage.watch()
    stage.assert_felt(*cards)


def test_a_card_switched_under_a_hand_is_a_new_card(stage):
    dealt = stage.deal("6C", at(4, 0, 150))
    stage.reach(at(4, 0, 0))
    dealt.until_s = stage.now_s
    switched = stage.put("AH", at(4, 1, 151))
    switched.from_s = stage.now_s
    stage.reach()
    stage.wait(0.5)
    assert [rested.face for rested in only(CardRested, stage.watch())] == ["6C", "AH"]


def test_a_bust_hand_goes_alone_and_its_place_can_be_dealt_again(stage):
    bust, other = stage.deal("TC", at(2)), stage.deal("4D", at(3))
    stage.sweep(bust)
    again = stage.deal("TC", at(2))
    seen = stage.watch()
    assert [gone.track for gone in only(CardGone, seen)] == [1]
    assert [rested.track for rested in only(CardRested, seen)] == [1, 2, 3]
    stage.assert_felt(other, again)


def test_cards_in_the_discard_tray_do_not_count(stage):
    stage.deal("KS", TRAY)
    assert not only(CardRested, stage.watch())


def test_cards_and_chips_down_at_the_start_are_found_and_can_be_swept(stage):
    cards = [stage.put("JD", at(2)), stage.put("5S", at(2, 19, 32)), stage.put("9H", at("dealer"))]
    chips = stage.put("100", Pose(*LAYOUT.boxes[1].circle_mm), "chips")
    stage.wait(0.5)
    seen = stage.watch()
    assert not only(FeltEmpty, seen)
    stage.assert_felt(*cards)
    stage.sweep(*cards, chips)
    assert only(FeltEmpty, stage.watch())
    assert [(c.box, c.present) for c in only(ChipsChanged, stage.seen)] == [(2, True), (2, False)]


@pytest.mark.parametrize("value", ["5", "25"])
def test_chips_count_in_a_circle_and_a_resting_hand_does_not(stage, value):
    chips = stage.deal(value, Pose(*LAYOUT.boxes[2].circle_mm), "chips")
    stage.reach(at(5, 0, -170))
    stage.wait(0.7)
    stage.reach()
    stage.sweep(chips)
    assert [(c.box, c.present) for c in only(ChipsChanged, stage.watch())] == [(3, True), (3, False)]


def test_a_small_shift_of_the_camera_is_corrected(stage):
    before = stage.deal("4H", at(7))
    stage.watch()
    stage.wait(0.2)
    after = stage.deal("QC", at(1))
    seen = stage.watch(shifted(18, -11, 0.6))
    assert not only(CardMoved, seen) and set(states(seen)) <= {"ok"}
    stage.assert_felt(before, after)


def test_a_change_of_light_loses_no_card(stage):
    before = stage.deal("4H", at(7))
    stage.watch()
    stage.wait(1.5)
    after = stage.deal("QC", at(1))
    stage.sweep(before)
    seen = stage.watch(lambda frame: cv2.multiply(frame, (0.45, 0.6, 0.8, 0)))
    assert set(states(seen)) <= {"ok"}
    stage.assert_felt(after)


def frozen():
    first = []
    return lambda frame: first.append(frame) or first[0]


@pytest.mark.parametrize(
    ("state", "fault"),
    [
        ("dark", lambda: lambda frame: frame >> 4),
        ("covered", lambda: lambda frame: cv2.add(frame >> 6, (60, 90, 170, 0))),
        ("frozen", frozen),
        ("knocked", lambda: shifted(90, 30)),
        ("knocked", lambda: shifted(400, 0, 25)),
    ],
)
def test_a_fault_is_said_within_two_seconds_and_cards_are_found_afresh_after_it(stage, state, fault):
    stage.deal("2D", at(4))
    stage.watch()
    stage.wait(1.9)
    seen = stage.watch(fault())
    assert states(seen)[-1] == state and not only(CardGone | CardRested | CardMoved, seen)
    assert only(CameraHealth, seen)[-1].message
    stage.wait(1.1)
    seen = stage.watch()
    assert states(seen) == ["ok"]
    assert [(rested.face, rested.track) for rested in only(CardRested, seen)] == [("2D", 2)]


def test_a_camera_knocked_between_two_watchers_is_noticed(stage):
    stage.watch()
    stage.watcher = Watcher(LAYOUT, reader(), aim=stage.watcher.aim)
    stage.wait(1.3)
    assert states(stage.watch(shifted(90, 30))) == ["knocked"]


def test_a_change_of_resolution_is_survived(stage):
    stage.deal("KH", at(4))
    stage.watch()
    stage.wait(0.6)
    seen = stage.watch(lambda frame: cv2.resize(frame, (2560, 1440)))
    assert states(seen) == ["knocked", "ok"]
    assert [(rested.face, rested.zone) for rested in only(CardRested, seen)] == [("KH", 4)]


def test_a_still_table_is_not_read(stage):
    stage.deal("KH", at(4))
    stage.wait(1)
    stage.watch()
    calls, read = [], reader().read_indices
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader(), "read_indices", lambda *arguments: calls.append(1) or read(*arguments))
        stage.wait(1.5)
        stage.watch()
        assert not calls
        stage.deal("2C", at(5))
        stage.watch()
        assert calls


def test_a_dozing_watcher_keeps_its_frame_rate_and_wakes_for_the_next_card(monkeypatch):
    stage, looks = Stage(frames_per_s=30), []
    stage.wait(1.5)
    stage.watch()
    advance = Scene.advance
    monkeypatch.setattr(Scene, "advance", lambda *given: looks.append(advance(*given)))
    stage.wait(1)
    assert stage.watch() == []
    assert 4 <= len(looks) <= 6
    rested_s = stage.now_s + 0.2
    stage.deal("QS", at(4))
    (rested,) = only(CardRested, stage.watch())
    assert rested.at_s <= rested_s + 0.15
    assert only(CameraHealth, stage.seen)[-1].frames_per_s == 30
