import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import psutil
from playwright.sync_api import expect

from table_controller.analysis.reading import read_shoes
from table_controller.analysis.rundown import run_downs
from table_controller.game.sheet.rules import preset
from table_controller.journal.reader import JournalReader
from table_controller.simulator.demo import earlier
from table_controller.simulator.shift import Shift
from tests.whole_table.rig import DEALER

PATIENCE_MS = 120_000


@contextmanager
def demo(folder, *arguments):
    command = [sys.executable, "-m", "table_controller", "demo", "--no-browser", "--seed", "1", *arguments]
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(
        command, cwd=folder, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())
            assert url, process.stderr.read()
            children = psutil.Process(process.pid).children(recursive=True)
            yield process, url[0]
        finally:
            process.kill()
    assert not any(child.is_running() for child in children)
    assert list(folder.iterdir()) == []


def test_a_fast_demo_flags_its_mistake_and_leaves_nothing_behind(tmp_path):
    with demo(tmp_path, "--rounds", "2", "--fast", "--no-chips") as (process, _):
        printed, complaints = process.communicate()
        assert (process.returncode, complaints) == (0, "")
        assert re.search(r"Mistakes caught +1 of 1", printed)
        assert re.search(r"Wrong payouts +0", printed)
        assert re.search(r"False errors +0", printed)


def test_a_visitor_orders_a_mistake_sees_it_flagged_and_ends_the_demo(tmp_path, browser):
    with demo(tmp_path, "--fast", "--no-chips") as (process, url), browser.new_page() as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        page.get_by_role("button", name="The dealer draws on 17 or more").click()
        expect(page.locator("#held")).to_contain_text("Dealer drew", timeout=PATIENCE_MS)
        assert page.locator("#camera").evaluate("picture => picture.src.startsWith('blob:')")
        for screen in ("Display", "Console", "Camera", "Pit", "Surveillance"):
            link = page.get_by_role("link", name=screen, exact=True).evaluate("link => link.href")
            assert page.request.get(link).ok
        assert page.request.post(f"{url}/mistakes/no_such_thing").status == 404

        process.send_signal(signal.SIGINT)
        printed, complaints = process.communicate()
        assert (process.returncode, complaints) == (0, "")
        assert "Mistakes caught" in printed


def test_the_rounds_before_the_demo_are_enough_to_tell_its_counter(tmp_path):
    shift = Shift(preset("australia"), earlier.SEED, camera=False, spread=False, counter=True)
    earlier.deal_rounds(shift, "australia", tmp_path, {}, DEALER, threading.Event())
    with JournalReader(tmp_path) as journal:
        results = [journal.result_of(number) for number in journal.finished_rounds()]
    lines = [line for each in results if each.shoe < results[-1].shoe for line in each.data["notation"]]
    assert [each.player for each in run_downs(read_shoes(lines)) if each.is_named] == ["box 1 from round 1"]
