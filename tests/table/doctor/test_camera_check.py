import cv2
import numpy as np
import pytest

from table_controller.game.sheet.rules import preset
from table_controller.table.config import load_config
from table_controller.table.doctor.camera import check_calibration, check_camera, check_side_cameras
from table_controller.vision.layout import default_layout
from table_controller.vision.layout_file import save_layout
from table_controller.vision.side.view import standard_views


@pytest.fixture
def verdicts(tmp_path):
    def verdicts(width=1920, frames_per_s=15, blur_px=0):
        """Of a short film of the default felt with a white card at each box."""
        layout, size = default_layout(), (width, width * 9 // 16)
        picture = np.full((size[1], size[0], 3), (60, 100, 30), np.uint8)
        for _, area in layout.areas():
            x, y = (np.array(layout.to_picture(*area.anchor_mm)) * size).astype(int)
            picture[y - 40 : y + 40, x - 30 : x + 30] = 230
        film = cv2.VideoWriter(
            str(tmp_path / "felt.avi"), cv2.VideoWriter.fourcc(*"MJPG"), frames_per_s, size
        )
        for _ in range(3):
            film.write(cv2.GaussianBlur(picture, (0, 0), blur_px) if blur_px else picture)
        film.release()
        config = load_config(None, {"camera.source": str(tmp_path / "felt.avi"), "table.data": tmp_path})
        return {finding.check: finding.verdict for finding in check_camera(config, layout)}

    return verdicts


def test_a_good_picture_passes(verdicts):
    found = verdicts()
    # The rate is left out: it depends on how busy this machine is.
    assert [found[check] for check in ("framing", "card size", "focus", "glare")] == ["ok"] * 4


def test_a_layout_must_be_saved_and_have_the_boxes_of_the_rules(tmp_path):
    def check(boxes):
        return check_calibration(
            load_config(None, {"table.data": tmp_path}), default_layout(boxes), preset("mkd")
        )

    assert check(7).verdict == "warning"
    save_layout(default_layout(), tmp_path / "layout.toml")
    assert [check(boxes).verdict for boxes in (6, 7, 8)] == ["warning", "ok", "warning"]
    assert "cannot follow a hand on box 7" in check(6).message


@pytest.mark.parametrize(
    ("fault", "check"),
    [({"width": 640}, "card size"), ({"blur_px": 4}, "focus"), ({"frames_per_s": 2}, "camera")],
)
def test_each_fault_fails_its_check(verdicts, fault, check):
    assert verdicts(**fault)[check] == "failed"


def test_a_side_camera_is_checked_for_its_view_its_chips_and_the_boxes_left_unread(tmp_path):
    film = cv2.VideoWriter(str(tmp_path / "side.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 15, (1280, 720))
    for _ in range(3):
        film.write(np.full((720, 1280, 3), (60, 100, 30), np.uint8))
    film.release()
    sides = {
        "side_cameras.left": {"source": str(tmp_path / "side.avi")},
        "side_cameras.right": {"source": "/dev/video99"},
    }
    config = load_config(None, {"camera.source": "0", "table.data": tmp_path, **sides})

    def troubles():
        found = check_side_cameras(config, default_layout())
        return {each.check: f"{each.verdict}: {each.message}" for each in found if each.verdict != "ok"}

    assert troubles().keys() == {"left view", "left values", "camera right"}
    config.files_of("left").save_view(standard_views()["left"])
    config.files_of("left").save_chips(b"damaged")
    found = troubles()
    assert found.keys() == {"left chips", "left values", "camera right", "side cameras"}
    assert "2.5 pixels thick" in found["left chips"] and "damaged" in found["left values"]
    assert "none reads: 1, 2, 3." in found["side cameras"]
