import math
from decimal import Decimal

import cv2
import numpy as np
import pytest

from table_controller.simulator import artwork
from table_controller.vision.buffer import buffer_folder, list_shots
from table_controller.vision.chips import SURE, ChipSetError
from table_controller.vision.side.eye import SideEye
from table_controller.vision.sightings import CameraHealth, StacksHidden, StacksSeen
from tests.vision.side.chip_stage import (
    LAYOUT,
    VIEW,
    ChipStage,
    amounts,
    changed_share,
    counter,
    enrolled,
    near,
    new_watcher,
    pixel,
    sleeve,
)


@pytest.fixture
def watched():
    """A bet of 65 at box 3, which has been seen."""
    stage, watcher = ChipStage(), new_watcher()
    assert amounts(stage.play(watcher, 0.5), 3) == [[]]
    stage.bet = stage.put([25, 25, 5, 5, 5], near(3))
    stage.first = stage.play(watcher, 1.3)
    return stage, watcher


def test_a_stake_is_told_once_soon_after_it_rests_and_a_still_table_is_not_read(watched, monkeypatch):
    stage, watcher = watched
    hidden, seen = (each for each in stage.first if not isinstance(each, CameraHealth))
    [stack] = seen.stacks
    assert (type(hidden), hidden.box, seen.box, seen.camera) == (StacksHidden, 3, 3, "right")
    assert (stack.count, stack.amount, stack.confidence >= SURE, stack.is_whole) == (5, "65", True, True)
    assert math.dist((stack.x_mm, stack.y_mm), near(3)) < 8
    assert seen.still_since_s == pytest.approx(0.5)
    assert seen.at_s - seen.still_since_s < 0.6
    monkeypatch.setattr(counter(), "find", None)
    assert stage.play(watcher) == []
    assert watcher.is_settled


@pytest.mark.parametrize("colour", [(40, 38, 44), (215, 215, 220), (120, 150, 200)])
def test_an_arm_that_rests_in_the_way_is_no_bet_taken(watched, colour, monkeypatch):
    stage, watcher = watched
    seen = stage.play(watcher, 1.5, sleeve(near(3), colour))
    assert [type(each) for each in seen if getattr(each, "box", 0) == 3] == [StacksHidden]
    assert amounts(stage.play(watcher), 3) == [["65"]]


def test_one_chip_more_or_fewer_is_seen_and_so_is_the_bare_circle(watched):
    stage, watcher = watched
    for values, due in (([25, 25, 5, 5, 5, 5], ["70"]), ([25, 25, 5, 5], ["60"]), ([], [])):
        stage.take(stage.bet)
        stage.bet = values and stage.put(values, near(3))
        assert amounts(stage.play(watcher), 3) == [due]


def test_a_bet_keeps_its_reading_behind_its_payoff(watched):
    stage, watcher = watched
    payoff = stage.put([25, 5, 5], near(3, 10, 40))
    assert amounts(stage.play(watcher), 3)[-1] == ["35", "65"]
    stage.take(payoff)
    stage.put([5] * 14, near(3, 10, 41))
    *_, seen = stage.play(watcher, 1.5)
    assert [stack.amount for stack in seen.stacks if stack.is_whole] == ["70"]


def test_a_hand_that_toys_with_chips_beside_a_circle_stops_no_reading(watched):
    stage, watcher = watched

    def toying(frame):
        x, y = pixel(near(3, 150, -10), 15)
        cv2.circle(frame, (x, y + round(8 * math.sin(9 * stage.now_s))), 30, (120, 150, 200), -1)

    stage.put([5, 5], near(3, -41))
    assert amounts(stage.play(watcher, 1, toying), 3) == [["10", "65"]]


def test_chips_that_stood_there_from_the_start_are_read_and_so_is_their_going():
    stage, watcher = ChipStage(), new_watcher()
    bet = stage.put([25, 5], near(2))
    assert amounts(stage.play(watcher), 2) == [["30"]]
    stage.take(bet)
    assert amounts(stage.play(watcher), 2) == [[]]


def test_a_chip_that_was_never_enrolled_has_no_amount(watched):
    stage, watcher = watched
    stage.put([100, 100, 5], near(2))
    assert amounts(stage.play(watcher), 2) == [["None"]]


def test_enrolling_wants_one_stack_alone(watched):
    stage, watcher = watched
    stage.put([100] * 8, near(2))
    stage.play(watcher)
    with pytest.raises(ChipSetError, match="2 stacks, in circles 2, 3"):
        watcher.enrol(Decimal(100))
    stage.take(stage.bet)
    stage.play(watcher)
    watcher.enrol(Decimal(100))
    watcher.set_chips(watcher.chips)
    assert amounts(stage.play(watcher), 2) == [["800"]]


@pytest.mark.parametrize(("shift_px", "states"), [(7, []), (60, ["knocked"])])
def test_a_small_turn_is_followed_and_a_large_one_reported(watched, shift_px, states):
    stage, watcher = watched

    def turned(frame):
        frame[:] = np.roll(frame, shift_px, axis=0)

    seen = stage.play(watcher, 1.6, turned)
    assert [each.state for each in seen if isinstance(each, CameraHealth)] == states
    places = [(s.x_mm, s.y_mm) for each in seen if isinstance(each, StacksSeen) for s in each.stacks]
    assert all(math.dist(place, near(3)) < 8 for place in places)
    assert states or watcher.told[3][0].amount == "65"


def kept_pictures(folder, face, at):
    """Those that the eye keeps of box 3 while a bet is made, with a card held still at that pixel."""
    card = cv2.cvtColor(
        np.asarray(artwork.card(face, artwork.DESIGNS[0], 14).convert("RGB")), cv2.COLOR_RGB2BGR
    )
    card, (x, y) = cv2.resize(card, (100, 140), interpolation=cv2.INTER_AREA), at
    stage, eye = ChipStage(), SideEye("right", LAYOUT, folder)
    eye.calibrate(LAYOUT, VIEW, enrolled(), True)

    def held(frame):
        frame[y : y + 140, x : x + 100] = card

    for seconds, paint in ((0.4, None), (1.5, held)):
        for frame, at_s in stage.frames(seconds, paint):
            eye.see(frame, at_s, at_s)
        stage.put([5] * 16, near(3))
    return [cv2.imread(str(path)) for path, shot in list_shots(buffer_folder(folder)) if shot.box == 3]


@pytest.mark.parametrize(("across_px", "down_px"), [(70, -60), (-50, -205), (10, -215), (-50, 35)])
def test_a_kept_picture_is_the_same_whatever_card_is_held_in_view(tmp_path, across_px, down_px):
    at = np.add(pixel(near(3)), (across_px, down_px))
    king, two = (kept_pictures(tmp_path / face, face, at) for face in ("KH", "2S"))
    assert len(king) == len(two) >= 1
    for first, second in zip(king, two, strict=True):
        # Where either is painted over, the other may show felt. Neither may show anything else.
        differs = cv2.absdiff(first, second).max(axis=2) > 25
        for picture in (first, second):
            blue, green, red = picture[differs].astype(int).T
            assert np.count_nonzero((green < red - 15) | (blue > 150) | (green < 25)) < 10


def test_pictures_show_the_stacks_before_and_after(tmp_path):
    stage, eye, whole = ChipStage(), SideEye("right", LAYOUT, tmp_path), []
    stage.play(watcher := new_watcher(), 0.1)
    porthole = watcher.spots[3][0].porthole
    eye.calibrate(LAYOUT, VIEW, enrolled(), True)
    for values, across_mm in (([5] * 4, 0), ([25] * 7, 42)):
        stage.put(values, near(3, across_mm))
        for frame, at_s in stage.frames(0.8):
            eye.see(frame, at_s, at_s)
        whole.append(porthole.cut(frame))
    shots = [
        path for path, shot in list_shots(buffer_folder(tmp_path)) if (shot.camera, shot.box) == ("right", 3)
    ]
    counts = []
    for path, view in zip(shots, whole, strict=True):
        found = counter().find(view, None, porthole.width_px, porthole.pitch_px)
        stacks = [stack for stack in found if stack.confidence >= SURE]
        counts.append(sorted(stack.count for stack in stacks))
        for left, top, right, bottom in (map(round, stack.box) for stack in stacks):
            # A band down the stack's middle, which has every chip in it.
            band = np.s_[top:bottom, (left + right) // 2 - 8 : (left + right) // 2 + 8]
            assert changed_share(cv2.imread(str(path))[band], view[band]) < 0.02
    assert counts == [[4], [4, 7]]
