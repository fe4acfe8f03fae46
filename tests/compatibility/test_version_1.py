"""Files written by the first version, which every later one must open. Never write them again."""

import gzip
import json
import shutil
from pathlib import Path

from table_controller.access.staff import Staff
from table_controller.game.notation import parse_line
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify
from table_controller.table.config import load_config
from table_controller.table.replay import essentials, replay
from table_controller.vision.layout_file import load_layout
from tests.table.bench import SUPERVISOR, Bench

FILES = Path(__file__).with_name("v1")


def test_the_journal_verifies_replays_and_resumes_its_split_hand(tmp_path):
    shutil.copy(FILES / "journal.sqlite3", tmp_path)
    assert verify(tmp_path).fault is None
    with JournalReader(tmp_path) as journal:
        assert [each.difference for each in replay(journal)] == [None] * 5
    bench = Bench(tmp_path, minimum=10, maximum=500)
    assert [hand.cards for hand in bench.state.hands] == [("8S", "3D"), ("8H",)]
    assert (bench.state.round, bench.state.held, bench.state.dealer_id) == (3, [2], "D1")
    assert bench.key("bet", id="kept", box=2, amount="25").ok
    bench.draw("KD TH")
    bench.key("stand", box=2, hand=2)
    bench.draw("AC")
    assert bench.key("confirm").ok
    assert [str(payout.net) for payout in bench.state.payouts] == ["25.00", "25.00", "60.00"]
    revision = bench.controller.referee.result(2).revision
    assert bench.key("ruling", SUPERVISOR, action="burn", round=2, revision=revision, why="Overdraw").ok
    assert bench.state.held == []
    bench.journal.close()


def test_shifts_of_random_play_slips_and_rulings_give_the_results_that_they_gave():
    shifts = gzip.decompress((FILES / "shifts.jsonl.gz").read_bytes()).splitlines()
    assert len(shifts) == 100
    for shift in map(json.loads, shifts):
        referee = Referee(HouseRules.from_dict(shift["rules"]))
        results = (result for line in shift["lines"] for result in referee.apply(parse_line(line)).results)
        now = [
            essentials(each.to_json()) | {"round": each.round, "revision": each.revision} for each in results
        ]
        assert now == shift["results"]


def test_the_configuration_layout_and_staff_open():
    config = load_config(FILES / "table.toml")
    assert (config.table.id, config.shoe.format, config.broker.broker().port) == ("bj-1", "bee-star", 1883)
    assert len(load_layout(FILES / "layout.toml").boxes) == 7
    assert Staff(FILES / "staff.json").check("S1", "1234", 0).role == "supervisor"
