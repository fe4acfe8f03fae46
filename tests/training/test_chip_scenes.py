from random import Random

import numpy as np
import pytest

from table_controller.vision.chips import SURE, ChipCounter, crops
from training.chips import lessons
from training.chips.scenes import Studio


def draw(count):
    rng = Random(7)
    studio = Studio(rng, count)
    return [studio.any_scene(rng) for _ in range(count)]


@pytest.fixture(scope="module")
def scenes():
    return draw(16)


def test_a_seed_draws_the_same_scene():
    assert np.array_equal(draw(1)[0].picture, draw(1)[0].picture)


def test_each_stack_is_drawn_within_its_box(scenes):
    for scene in scenes:
        for number, label in enumerate(scene.labels, 1):
            points = np.argwhere(scene.owners == number)[:, ::-1]
            assert (points > label.box[:2] - 2).all()
            assert (points < label.box[2:] + 2).all()


def test_a_crop_has_a_peak_for_each_chip(scenes):
    rng = Random(1)
    rows = [lessons.rows(rng, scene, label) for scene in scenes for label in scene.labels]
    peaks = [(np.diff(np.sign(np.diff(each.layers))) < 0).sum() == each.count for each in rows if each.count]
    # A sloppy stack may hide one chip's front behind the next.
    assert np.mean(peaks) > 0.85


def test_the_finders_cells_point_at_the_sides_of_their_stack(scenes):
    for cells in (lessons.cells(Random(number), scene) for number, scene in enumerate(scenes)):
        found = cells.is_found > 0
        spans = cells.reaches[found][:, 0] + cells.reaches[found][:, 2]
        assert (np.abs(np.log(spans) - cells.widths[found] - 0.15) < 0.35).all()
        assert cells.is_found.shape == (lessons.FINDER_PX // crops.CELL_PX,) * 2


def test_the_shipped_weights_fit_what_training_draws(scenes):
    counter = ChipCounter()
    labels = [(scene, label) for scene in scenes for label in scene.labels if label.shown > 0.9]
    stacks = [(counter.count(scene.picture, tuple(label.box)), len(label.arcs)) for scene, label in labels]
    sure = [stack.count == count for stack, count in stacks if stack.confidence >= SURE]
    assert len(sure) > len(stacks) / 3
    assert all(sure)
