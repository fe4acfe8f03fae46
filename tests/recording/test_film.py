"""Film through the real encoder, decoder and vision."""

import numpy as np
import pytest

from benchmarks.servers import wait_for
from table_controller.recording.folder import open_recording
from table_controller.recording.lines import CameraFault, InputLine
from table_controller.recording.watching import watch
from table_controller.recording.writing import RecordingWriter
from table_controller.table.config import load_config
from table_controller.vision import spool
from table_controller.vision.film import film_frames
from table_controller.vision.sightings import CameraHealth, CardGone, CardRested
from tests.recording.rig import edit_lines, replay
from tests.vision.felt_stage import LAYOUT, Stage, at


@pytest.fixture(scope="module")
def frames():
    stage = Stage()
    stage.put("QH", at(3))
    return [frame for frame, _ in stage.frames()]


def record(folder, frames, times_s, *lines):
    with RecordingWriter(folder, load_config(None, {"table.rules": "mkd"}), LAYOUT) as writer:
        writer.add(*lines)
        for index, at_s in enumerate(times_s):
            writer.frame(at_s, frames[index % len(frames)])
    return folder


def sighted(folder):
    return [(seen.at_s, each) for seen in watch(open_recording(folder)) for each in seen.sightings]


def test_frames_keep_their_times_and_a_cameras_fault_and_lag_are_replayed(tmp_path, frames):
    times_s = [start_s + step / 5 for start_s in (61.237, 70) for step in range(6)]
    faults = [InputLine(at_s=at_s, camera=CameraFault(state=s)) for at_s, s in ((64, "frozen"), (70, "ok"))]
    seen = sighted(record(tmp_path, frames, times_s, *faults, InputLine(at_s=70.5, camera_lag_s=0.5)))
    states = [
        (at_s, each.state) for at_s, each in seen if isinstance(each, CameraHealth) and not each.frames_per_s
    ]
    assert states == [(61.237, "ok"), (64, "frozen"), (70.5, "ok")]
    cards = [
        (round(at_s - each.at_s, 3), each.track, each.face)
        for at_s, each in seen
        if isinstance(each, CardRested)
    ]
    assert cards == [(0, 1, "QH"), (0.5, 2, "QH")]


def test_a_film_that_is_short_or_no_film_says_so(tmp_path, frames):
    record(tmp_path, frames, [0, 0.2])
    edit_lines(tmp_path / "inputs.jsonl", lambda _: [{"at_s": 9, "command": {"id": 1, "do": "call"}}])
    assert "The film ends at 0.2 s" in replay(tmp_path).stdout
    assert "Give --layout FILE" in replay(tmp_path / "film.mkv").stderr
    (tmp_path / "film.mkv").write_text("not a film")
    for arguments in (
        [tmp_path],
        [tmp_path / "film.mkv", "--rules=mkd", "--layout", tmp_path / "layout.toml"],
    ):
        done = replay(*arguments)
        assert (done.exit_code, "holds no video" in done.stderr) == (2, True)


def test_the_spool_starts_a_new_film_for_a_new_size_and_reports_a_failure(tmp_path):
    filming = spool.Spool(tmp_path / "film.mkv", origin_s=100)
    for at_s, side in ((100, 65), (100.1, 65), (100.5, 65), (101, 96)):
        filming.offer(np.full((side, side, 3), 99, np.uint8), at_s, rest_s=0.2)
    filming.finish()
    times_s = {path.name: [at_s for _, at_s in film_frames(path)] for path in tmp_path.iterdir()}
    assert (times_s, filming.report()) == ({"film.mkv": [0, 0.5], "film-0002.mkv": [0, 1]}, None)
    filming = spool.Spool(tmp_path / "gone/film.mkv", origin_s=0)
    filming.offer(np.zeros((64, 64, 3), np.uint8), 0, 0)
    filming.finish()
    assert filming.report()["failure"] == "No such file or directory"


def test_after_a_calibration_the_cards_are_taken_back_and_sighted_afresh(tmp_path, frames):
    record(tmp_path, frames, [step / 5 for step in range(12)], InputLine(at_s=1.1, layout=LAYOUT))
    cards = [
        (type(each), each.track) for _, each in sighted(tmp_path) if isinstance(each, CardRested | CardGone)
    ]
    assert cards == [(CardRested, 1), (CardGone, 1), (CardRested, 2)]


def test_a_held_film_can_be_read_only_as_far_as_it_is_released(tmp_path):
    def levels():
        return [round(frame.mean() / 5) for frame, _ in film_frames(tmp_path / "film.mkv")]

    filming, numbers = spool.Spool(tmp_path / "film.mkv", origin_s=0, is_held=True), range(1, 41)
    for number in numbers:
        filming.offer(np.full((90, 160, 3), 5 * number, np.uint8), (number - 1) / 4, 0)
        if number == 30:
            filming.release(5)
    wait_for(lambda: filming._waiting.empty() and (tmp_path / "film.mkv").stat().st_size)
    assert [path.name for path in tmp_path.iterdir()] == ["film.mkv"]
    assert 12 < len(levels()) <= 21
    filming.finish()
    assert levels() == list(numbers)
