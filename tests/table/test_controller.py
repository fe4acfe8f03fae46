import pytest

from firmware_interface.events import Card, Noise
from table_controller.access.staff import Person, Role
from table_controller.game.cards import POINTS
from table_controller.journal import backup
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify
from table_controller.table import controller
from table_controller.table.inputs import Tick
from table_controller.table.replay import replay
from tests.table.bench import DEALER, SUPERVISOR, Bench


def nets(bench):
    return [str(payout.net) for payout in bench.state.payouts]


def rule(bench, person=SUPERVISOR, **fields):
    ruling = {"action": "burn", "round": 1, "revision": 2, "why": "Overdraw"}
    return bench.key("ruling", person, **(ruling | fields))


def test_payouts_come_with_the_confirmation_and_are_withdrawn_by_an_overdraw(bench):
    bench.play_to_a_win()
    assert (bench.state.status, nets(bench)) == ("settled", ["100.00"])
    bench.draw("2C")
    assert (bench.state.status, bench.state.revision, nets(bench)) == ("held", 2, [])
    assert (bench.state.held, bench.state.flags) == ([1], [])
    assert [flag["code"] for flag in bench.recorded("flag")] == ["dealer_overdraw"]


def test_a_held_round_blocks_nothing_and_is_ruled_on_later(bench):
    bench.play_to_a_win()
    bench.draw("2C")
    bench.play_to_a_win()
    assert (bench.state.round, bench.state.status, bench.state.held) == (2, "settled", [1])
    assert rule(bench, revision=bench.controller.referee.result(1).revision).ok
    result = bench.recorded("result")[-1]["result"]
    assert (result["round"], result["status"], result["payouts"][0]["net"]) == (1, "settled", "100.00")
    assert bench.state.held == []


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"person": None}, "Only a supervisor"),
        ({"person": DEALER}, "Only a supervisor"),
        ({"person": Person(id="T", name="Technician 1", role=Role.TECHNICIAN)}, "technician"),
        ({"revision": 1}, "now at revision 2"),
        ({"revision": None}, "must name"),
        ({"why": " "}, "`why`"),
    ],
)
def test_a_ruling_needs_a_supervisor_the_revision_and_a_reason(bench, fields, error):
    bench.play_to_a_win()
    bench.draw("2C")
    assert error in rule(bench, **fields).error
    assert bench.state.status == "held"


def test_nobody_rules_on_their_own_round(bench):
    assert bench.key("dealer", SUPERVISOR).ok
    bench.play_to_a_win()
    bench.draw("2C")
    assert "You dealt that round" in rule(bench).error


def test_an_id_acts_once_and_keeps_its_first_reply_across_a_crash(bench):
    first = bench.key("bet", id="a", box=1, amount="100")
    refused = bench.key("stand", id="b", box=1)
    bench.draw("KS 9D QH")
    bench.crash()
    assert (first.ok, refused.ok) == (True, False)
    assert bench.key("bet", id="a", box=1, amount="100") == first
    assert bench.key("stand", id="b", box=1) == refused
    assert "another command" in bench.key("bet", id="a", box=2, amount="100").error
    assert len(bench.state.stakes) == 1
    assert bench.state.turn.box == 1


def test_a_stake_for_the_round_just_played_does_not_open_the_next(bench):
    bench.play_to_a_win()
    assert "round 1" in bench.key("bet", box=1, amount="5", round=1).error
    assert bench.key("bet", box=1, amount="5", round=2).ok
    assert not bench.key("clear", round=1).ok


def test_a_chip_put_down_after_play_holds_that_round(bench):
    bench.play_to_a_win()
    assert bench.key("bet", box=1, bettor=1, amount="500", late=True, round=1).ok
    assert (bench.state.round, bench.state.status) == (1, "held")
    assert bench.recorded("flag")[-1]["code"] == "late_bet"


def test_several_stakes_go_down_all_or_none(bench):
    stakes = [{"box": 1, "bet": "pairs", "amount": "5"}, {"box": 1, "amount": "25"}]
    assert not bench.key("bets", stakes=[*stakes, {"box": 50, "amount": "5"}]).ok
    assert bench.state.stakes == ()
    assert bench.key("bets", stakes=stakes).ok
    assert {stake.bet for stake in bench.state.stakes} == {"main", "pairs"}


def test_a_burn_card_changes_nothing_public(bench):
    bench.key("shuffle")
    published = len(bench.states)
    bench.draw("7C")
    assert len(bench.states) == published
    bench.play_to_a_win()
    assert "7C" not in "".join(state.model_dump_json() for state in bench.states)


@pytest.mark.parametrize("checkpoint_every", [1, 1000])
def test_a_crash_in_mid_round_resumes_it_with_a_notice(bench, monkeypatch, checkpoint_every):
    monkeypatch.setattr(controller, "CHECKPOINT_EVERY", checkpoint_every)
    bench.play_to_a_win()
    bench.draw("2C")
    bench.key("bet", box=3, amount="10")
    bench.draw("AS")
    bench.step(Tick())
    bench.draw("6D")
    before = bench.state
    bench.crash()
    assert (bench.state.hands, bench.state.held, bench.state.recent) == (before.hands, [1], before.recent)
    assert bench.state.seq > before.seq
    assert bench.recorded("flag")[-1]["code"] == "possible_gap"
    bench.draw("KH")
    assert bench.key("confirm").ok
    assert nets(bench) == ["15.00"]


def test_keyed_limits_outlast_a_restart_until_the_configuration_changes(bench):
    assert bench.key("limits", SUPERVISOR, minimum="25", maximum="900").ok
    bench.crash()
    assert bench.controller.referee.limits.maximum == 900
    bench.crash(maximum=500)
    assert bench.controller.referee.limits.maximum == 500


def test_new_rules_wait_for_the_round_in_play(bench):
    bench.key("bet", box=1, amount="100")
    bench.draw("KS 9D 6H")
    bench.crash(rules="european")
    assert bench.key("surrender", box=1).ok
    assert bench.key("confirm").ok
    assert nets(bench) == ["-50.00"]
    bench.key("bet", box=1, amount="100")
    assert bench.state.rules == "european"


def test_noise_is_journalled_and_skipped(bench):
    assert bench.step(Noise(5)).state is None
    assert len(bench.recorded("shoe")) == 1


def test_nothing_is_published_while_the_disk_fails_and_nothing_is_lost(bench):
    bench.key("bet", box=1, amount="100")
    bench.draw("KS 9D QH")
    bench.key("stand", box=1)
    bench.journal.connection.execute("PRAGMA query_only = ON")
    assert bench.step(Card("TC")).state is None
    assert "cannot be written" in bench.controller.health["journal"].message
    bench.journal.connection.execute("PRAGMA query_only = OFF")
    bench.step(Tick())
    assert bench.key("confirm").ok
    assert nets(bench) == ["100.00"]
    assert verify(bench.folder).fault is None


def test_a_key_lost_to_a_failing_disk_keeps_the_round_from_being_paid(bench):
    bench.key("bet", box=1, amount="100")
    bench.draw("KS 9D")
    bench.journal.connection.execute("PRAGMA query_only = ON")
    bench.draw("6H")
    assert not bench.key("stand", box=1).ok
    bench.draw("TC")
    bench.journal.connection.execute("PRAGMA query_only = OFF")
    bench.step(Tick())
    assert (nets(bench), bench.state.marks) == ([], ("needs_confirmation",))


def test_a_restored_table_never_repeats_a_number(bench, tmp_path):
    bench.play_to_a_win()
    bench.key("bet", box=1, amount="100")
    bench.draw("KS")
    backup.back_up(bench.folder, tmp_path / "copy")
    bench.key("clear")
    bench.play_to_a_win()
    backup.restore(tmp_path / "copy", tmp_path / "new", "test", bench.now())
    restored = Bench(tmp_path / "new")
    for number in (1, 2):
        revision = restored.controller.referee.result(number).revision
        assert rule(restored, action="void_round", round=number, revision=revision).ok
        assert restored.controller.referee.result(number).revision > 1000
    restored.play_to_a_win()
    assert restored.state.seq > bench.state.seq
    assert restored.state.round > bench.state.round
    assert nets(restored) == ["100.00"]
    restored.journal.close()


def test_replay_agrees_with_the_record_and_notices_another_referee(bench, monkeypatch):
    bench.play_to_a_win()
    bench.draw("2C")
    rule(bench)
    bench.crash(rules="european")
    bench.play_to_a_win()
    with JournalReader(bench.folder) as journal:
        assert [each.difference for each in replay(journal)] == [None] * 4
        monkeypatch.setitem(POINTS, "QH", 8)
        assert "payouts: recorded" in next(replay(journal)).difference
