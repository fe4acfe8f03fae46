"""`run --record` as a process, with a shoe on a pseudo-terminal and a film for a camera."""

import contextlib
import json

import numpy as np

from benchmarks.live import LiveTable
from benchmarks.servers import wait_for
from table_controller.vision.footage import FootageWriter
from tests.recording.rig import replay


def test_a_live_table_is_replayed_to_the_same_results(tmp_path, mosquitto):
    with contextlib.closing(FootageWriter(tmp_path / "dark.mkv")) as film:
        for index in range(50):
            film.add(np.full((180, 320, 3), 10, np.uint8), index / 25)
    folder, camera = tmp_path / "recording", str(tmp_path / "dark.mkv")
    with LiveTable(tmp_path, mosquitto.url, "--record", str(folder), "--camera", camera) as table:
        table.bus.command("bet", box=1, amount="100")
        table.deal("KS", "9D", "QH")
        table.bus.command("stand", box=1)
        table.deal("TC")
        table.bus.command("confirm")
        paid = table.bus.wait("results", lambda result: result["status"] == "settled")
        wait_for(lambda: '"unplugged"' in (folder / "inputs.jsonl").read_text(), "the film's end", 120)
        table.process.terminate()
        assert table.process.wait() == 0
    done = replay(folder, "--json")
    assert (done.exit_code, done.stderr) == (0, "")
    assert json.loads(done.stdout.splitlines()[-1])["result"]["payouts"] == paid["payouts"]
    assert (folder / "film.mkv").stat().st_mode & 0o077 == 0
