import hashlib
import shutil
from collections import namedtuple

import cv2
import pytest

from table_controller.journal.evidence import EvidenceStore
from table_controller.vision.buffer import RESERVE_BYTES, PictureBuffer, Shot, buffer_folder, list_shots
from table_controller.vision.eye import Eye
from tests.vision.felt_stage import LAYOUT, Stage, at

KB = 1 / 1024
OUTLINE = ((0.1, 0.2), (0.3, 0.2), (0.3, 0.5), (0.1, 0.5))


def record_round(buffer, start_s):
    for step, cards_down in enumerate((0, 2, 3, 3, 1)):
        buffer.add(Shot(start_s + step, cards_down), f"{start_s + step}".encode().ljust(1024))
    buffer.add(Shot(start_s + 1.5, track=7, outline=OUTLINE), b"crop".ljust(1024))


def buffered_s(folder):
    return [shot.wall_s for _, shot in list_shots(buffer_folder(folder))]


def test_a_plain_round_keeps_its_last_picture_before_the_sweep(tmp_path):
    record_round(PictureBuffer(tmp_path), 100)
    store = EvidenceStore(tmp_path, 10)
    (picture,) = store.keep(1, 100, 109, flagged=False)
    assert (picture.wall_s, picture.kind) == (103, "frame")
    assert hashlib.sha256(store.path(picture.name).read_bytes()).hexdigest() == picture.sha256


def test_a_round_flagged_later_gains_all_its_pictures_and_outlives_the_buffer(tmp_path):
    buffer = PictureBuffer(tmp_path)
    record_round(buffer, 100)
    record_round(buffer, 110)
    store = EvidenceStore(tmp_path, 10)
    (final,) = store.keep(1, 100, 109, flagged=False)
    pictures = store.keep(1, 100, 109, flagged=True)
    assert len(pictures) == 6 and final in pictures
    assert [(p.track, p.outline) for p in pictures if p.kind == "crop"] == [(7, OUTLINE)]
    store.release_before(110)
    assert min(buffered_s(tmp_path)) == 110
    assert EvidenceStore(tmp_path, 10).keep(1, 100, 109, flagged=False) == pictures


def test_a_round_with_no_pictures_keeps_none(tmp_path):
    store = EvidenceStore(tmp_path, 10)
    assert store.keep(1, 0, 9, flagged=True) == [] and store.prune() == []


def test_pruning_takes_plain_rounds_then_flagged_ones_and_held_ones_last(tmp_path):
    buffer, kept = PictureBuffer(tmp_path), {}
    for round, flagged in enumerate((True, True, False, True), 1):
        record_round(buffer, 100 * round)
        pictures = EvidenceStore(tmp_path, 1).keep(round, 100 * round, 100 * round + 9, flagged)
        kept[round] = [picture.name for picture in pictures]
    assert EvidenceStore(tmp_path, 19 * KB).prune() == []
    store = EvidenceStore(tmp_path, 12 * KB)
    assert store.prune(spare=[1]) == kept[3] + kept[2]
    assert store.path(kept[2][0]) is None and store.path(kept[1][0])


@pytest.mark.parametrize(
    "name", ["", "../secret.jpg", "r1-../../secret.jpg", "r1-flagged", "r1-\0", "r1-" + "9" * 999]
)
def test_an_odd_name_gives_no_file(tmp_path, name):
    record_round(PictureBuffer(tmp_path), 100)
    store = EvidenceStore(tmp_path, 10)
    store.keep(1, 100, 109, flagged=True)
    (tmp_path / "evidence" / "secret.jpg").touch()
    assert store.path(name) is None


def test_the_buffer_holds_to_its_cap_across_a_restart(tmp_path):
    record_round(PictureBuffer(tmp_path, 4 * KB), 100)
    PictureBuffer(tmp_path, 4 * KB).add(Shot(200), bytes(2048))
    assert buffered_s(tmp_path) == [103, 104, 200]


def test_on_a_full_disk_the_buffer_gives_way_before_kept_pictures(tmp_path, monkeypatch):
    buffer, store = PictureBuffer(tmp_path), EvidenceStore(tmp_path, 10)
    record_round(buffer, 100)
    (picture,) = store.keep(1, 100, 109, flagged=False)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(RESERVE_BYTES - 1))
    assert store.prune() == []
    assert not buffer.add(Shot(200), b"x") and buffered_s(tmp_path) == []
    assert store.prune() == [picture.name]


def test_a_watched_round_leaves_four_frames_a_second_and_a_crop_of_each_card(tmp_path):
    stage, eye = Stage(), Eye(LAYOUT, tmp_path)
    stage.sweep(stage.deal("5C", at(2)), stage.deal("KH", at(6)), stage.deal("2S", at("dealer")))
    for frame, at_s in stage.frames():
        eye.see(frame, at_s, 1000 + at_s)
    store = EvidenceStore(tmp_path, 100)
    pictures = store.keep(1, 1000, 1010, flagged=True)
    assert sum(picture.kind == "frame" for picture in pictures) == pytest.approx(4 * stage.now_s, abs=1.5)
    crops = {picture.track: picture for picture in pictures if picture.kind == "crop"}
    assert crops.keys() == {1, 2, 3}
    middle = [sum(values) / 4 for values in zip(*crops[2].outline, strict=True)]
    assert middle == pytest.approx(LAYOUT.to_picture(*at(6)[:2]), abs=0.005)
    assert 90 < cv2.imread(str(store.path(crops[2].name))).shape[0] < 200
    (final,) = store.keep(2, 1000, 1010, flagged=False)
    assert 1001.5 <= final.wall_s <= 1001.85


def test_the_final_picture_shows_the_cards_though_a_hand_never_leaves_the_last(tmp_path):
    stage, eye = Stage(), Eye(LAYOUT, tmp_path)
    cards = [stage.deal("5C", at(2)), stage.deal("KH", at(6)), stage.deal("2S", at("dealer"))]
    stage.now_s -= 0.4  # the hand comes with the card
    for across in (-20, 20, -20, 20):
        stage.reach(at("dealer", across, 30))
    swept_s = stage.now_s
    stage.sweep(*cards)
    for frame, at_s in stage.frames():
        eye.see(frame, at_s, 1000 + at_s)
    (final,) = EvidenceStore(tmp_path, 100).keep(1, 1000, 1010, flagged=False)
    assert 1001.5 <= final.wall_s <= 1000.05 + swept_s


def test_a_flagged_round_keeps_how_each_box_stood_before_it_began(tmp_path):
    sides = {name: PictureBuffer(tmp_path, camera=name) for name in ("left", "right")}
    for wall_s, name, box in (
        (10, "left", 5),
        (20, "left", 5),
        (30, "right", 1),
        (102, "left", 5),
        (120, "left", 5),
    ):
        sides[name].add(Shot(wall_s, camera=name, box=box), b"stacks")
    record_round(PictureBuffer(tmp_path, cap_mb=6 * KB), 100)
    store = EvidenceStore(tmp_path, 10)
    store.release_before(90)
    assert buffered_s(tmp_path)[:2] == [20, 30]
    assert [picture.kind for picture in store.keep(1, 100, 109, flagged=False)] == ["frame"]
    stacks = [each for each in store.keep(1, 100, 109, flagged=True) if each.kind == "stacks"]
    assert [(each.wall_s, each.camera, each.box) for each in stacks] == [
        (20, "left", 5),
        (30, "right", 1),
        (102, "left", 5),
    ]
    assert store.path(stacks[0].name).read_bytes() == b"stacks"
