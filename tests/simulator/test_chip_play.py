"""The chips on the felt are worth what the script says, except where a slip is planted."""

import math
from collections import Counter
from itertools import combinations, pairwise
from random import Random

import pytest

from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.chips.slips import SLIPS
from table_controller.simulator.choreography import perform
from table_controller.simulator.choreography.stage import CHIP_FLOAT
from table_controller.simulator.choreography.wagers import draw_chip_habits
from table_controller.simulator.mistakes import possible_mistakes
from table_controller.simulator.optics import FULL_HD


def act(rules, seed, mistakes):
    house, start_s = preset(rules), 0
    shift, habits, rng = ChipShift(house, seed), draw_chip_habits(house, seed), Random(seed)
    for mistake in mistakes:
        show = perform(shift.next_round(mistake), FULL_HD.layout, start_s, rng, chips=habits)
        start_s = show.end_s
        yield show


@pytest.fixture(scope="module")
def clean():
    return [list(act(rules, seed, [None] * 40)) for seed, rules in enumerate(("mkd", "las-vegas", "uk"))]


def standing(show, at_s):
    there = (piece for piece in show.pieces if piece.stack and piece.from_s <= at_s < piece.until_s)
    return [(piece, pose) for piece in there for pose, moves in [piece.path.at(at_s)] if not moves]


def to_players(show, box):
    """What leaves that box for its players' hands or stays on it, less the stakes."""
    left = [
        p
        for p in show.pieces
        if p.stack and p.box == box and (p.until_s > p.taken_s or p.until_s == math.inf)
    ]
    kept = sum(p.stack.amount for p in left if p.path.last_pose[:2] != CHIP_FLOAT[:2])
    return kept - sum(due.stake for due in show.script.owed if due.box == box)


def owed(show, box):
    return sum(due.net for due in show.script.owed if due.box == box)


def test_every_box_is_paid_in_chips_just_what_it_is_owed(clean):
    for show in (show for shift in clean for show in shift):
        for box in {due.box for due in show.script.owed}:
            assert to_players(show, box) == owed(show, box), str(show.script)


def test_the_stakes_stand_still_at_the_first_card(clean):
    for show in (show for shift in clean for show in shift):
        lying = Counter((p.box, p.stack.amount) for p, _ in standing(show, show.dealt[0][1].from_s) if p.box)
        assert lying == Counter((s.box, s.amount) for s in show.script.steps if s.verb in ("bet", "side"))


def test_no_stack_stands_inside_another(clean):
    for show in clean[0]:
        for at_s in range(int(show.start_s), int(show.end_s), 2):
            poses = [pose for piece, pose in standing(show, at_s) if piece.box and not piece.stack.base_mm]
            assert all(math.dist(a[:2], b[:2]) > 39 for a, b in combinations(poses, 2))


def test_a_stake_that_rides_lies_unmoved_into_the_next_round(clean):
    rides = 0
    for before, after in pairwise(clean[0]):
        left = {(piece.stack, pose) for piece, pose in standing(before, before.end_s)}
        assert left == {(piece.stack, pose) for piece, pose in standing(after, after.start_s)}
        rides += len(before.script.chips.riding)
    assert rides > 10


def test_dealers_bridge_and_restack_and_players_toy(clean):
    shows = [show for shift in clean for show in shift]
    assert any(piece.stack and piece.stack.base_mm for show in shows for piece in show.pieces)
    assert any("re-stacks" in note for show in shows for _, note in show.notes)
    assert any(piece.stack and not piece.box and piece.path.moves for show in shows for piece in show.pieces)


@pytest.mark.parametrize("kind", [kind for kind, slip in SLIPS.items() if slip.code == "mispay"])
def test_a_mispay_moves_the_money_that_its_kind_says(kind):
    for show in act("mkd", 5, [kind] * 4):
        due, amount = show.script.slip.due, show.script.slip.amount
        wrongly_paid = {
            "overpaid": due.net + amount,
            "underpaid": due.net - amount,
            "loser_left": 0,
            **dict.fromkeys(("loser_paid", "push_paid"), due.stake),
            **dict.fromkeys(("winner_taken", "push_taken"), -due.stake),
        }
        assert to_players(show, due.box) - owed(show, due.box) == wrongly_paid[kind] - due.net != 0
        assert show.dealt[0][1].from_s < show.slipped_s < show.end_s


@pytest.mark.parametrize(("kind", "sign"), [("bet_capped", 1), ("bet_pinched", -1), ("bet_placed_late", 1)])
def test_a_cheat_changes_the_box_only_after_the_first_card(kind, sign):
    for show in act("mkd", 6, [kind] * 4):
        before, after = (
            sum(
                piece.stack.amount
                for piece, _ in standing(show, at_s)
                if piece.box == show.script.slip.due.box
            )
            for at_s in (show.dealt[0][1].from_s, show.slipped_s)
        )
        assert (after - before) * sign > 0


@pytest.mark.parametrize("rules", ["mkd", "las-vegas"])
def test_any_mistake_can_be_made_with_true_chips_and_leaves_none_behind(rules):
    for show in act(rules, 7, [*possible_mistakes(preset(rules)), "stake_short", "stake_missing"]):
        left = {piece.box for piece, _ in standing(show, show.end_s) if piece.box}
        assert left == show.script.chips.riding
