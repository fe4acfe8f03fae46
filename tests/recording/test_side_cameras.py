"""A recording holds each side camera's film, calibration and chips, and a replay reads stakes from them."""

import numpy as np
import pytest

from table_controller.recording.folder import open_recording
from table_controller.recording.lines import CameraFault, InputLine, RecordingError, SideChange
from table_controller.recording.watching import watch
from table_controller.recording.writing import RecordingWriter
from table_controller.table.config import load_config
from table_controller.vision.sightings import CameraHealth
from tests.vision.side.chip_stage import LAYOUT, VIEW, ChipStage, amounts, enrolled, near


def test_a_replay_follows_a_side_camera_through_an_enrolment_and_a_fault(tmp_path):
    sides = {"camera.source": "0", "side_cameras.right": {"source": "rtsp://user:hidden@camera.example/1"}}
    config = load_config(None, {"table.rules": "mkd", "table.data": tmp_path / "data", **sides})
    config.files_of("right").save_view(VIEW)
    stage, folder = ChipStage(), tmp_path / "recording"
    stage.put([25, 5, 5], near(3))
    with RecordingWriter(folder, config, LAYOUT) as writer:
        writer.frame(0, np.full((90, 160, 3), 10, np.uint8))
        for frame, at_s in stage.frames(2.6):
            writer.frame(at_s, frame, "right")
        writer.add(
            InputLine(
                at_s=0.85, side=SideChange(camera="right", view=VIEW, chips=enrolled(), is_aimed=False)
            ),
            InputLine(at_s=1.55, camera=CameraFault(state="unplugged", name="right")),
            InputLine(at_s=1.75, camera=CameraFault(state="ok", name="right")),
        )
    assert "hidden" not in (folder / "table.toml").read_text()
    seen = [
        sighting
        for each in watch(open_recording(folder))
        if each.camera == "right"
        for sighting in each.sightings
    ]
    assert amounts(seen, 3) == [["None"], ["35"], ["35"]]
    states = [(each.camera, each.state) for each in seen if isinstance(each, CameraHealth)]
    assert [state for state in states if state != ("right", "ok")] == [("right", "unplugged")]
    (folder / "side-right.mkv").unlink()
    with pytest.raises(RecordingError, match=r"side_cameras\.right\.source .* must name a film"):
        open_recording(folder)
