"""The parts of training that need no PyTorch: the scenes, and what the networks are told about them."""

import math
from random import Random

import numpy as np
import pytest

from table_controller.vision.reader import CardReader, outputs
from table_controller.vision.reader.crops import corrected
from training import examples, paint, sources
from training.backs import draw_backs
from training.decks import Deck
from training.scenes import Table, draw_scene
from training.sources import Artwork, SourceError


@pytest.fixture(autouse=True)
def one_font(monkeypatch):
    try:
        sources.lettered("DejaVuSans", "A")
    except SourceError:
        pytest.skip("the DejaVu fonts are not installed")
    monkeypatch.setattr(sources, "TEXT_FONTS", ["DejaVuSans"])
    monkeypatch.setattr(sources, "SUIT_FONTS", ["DejaVuSans"])


def test_a_seed_draws_the_same_scene_again():
    first, again, other = (draw_scene(seed, Artwork()) for seed in ("a", "a", "b"))
    assert np.array_equal(first.picture, again.picture)
    assert first.labels == again.labels != other.labels


def test_a_scene_without_cards_has_no_labels():
    assert not any(draw_scene(str(seed), Artwork(), cards=False).labels for seed in range(20))


def test_a_covered_index_is_not_labelled_legible():
    rng = Random(1)
    deck, table = Deck(rng, Artwork(), 16), Table(rng, paint.filled(320, 320, (0, 90, 0)))
    table.lay(deck.card("8S"), 0, 0, 0)
    assert {round(math.sin(label.pose[2])) for label in table.labels() if label.legible} == {1, -1}
    table.lay(deck.back(), 0, deck.height / 2, 0)
    assert {round(math.sin(label.pose[2])) for label in table.labels() if label.legible} == {1}


def test_the_shipped_weights_agree_with_the_labels():
    reader, agreed, labelled = CardReader(), 0, 0
    for seed in range(25):
        scene = draw_scene(f"test {seed}", Artwork())
        found = reader.read_indices(scene.picture)
        for label in scene.labels:
            if label.legible and label.pose[3] >= 10:
                labelled += 1
                agreed += any(
                    each.card == label.face
                    and math.dist((each.x, each.y), label.pose[:2]) < 0.3 * label.pose[3]
                    for each in found
                )
    # Some legible indices lie in glare or blur. A label in the wrong place would lose far more than those.
    assert agreed > 0.8 * labelled > 50


@pytest.mark.parametrize("shrink", [1, 2])
def test_the_finders_targets_decode_to_the_labels(shrink):
    scene = examples.mosaic([draw_scene(str(seed), Artwork()) for seed in range(4)])
    poses, _ = outputs.proposals(examples.finder_targets(scene, shrink), 0.6, 1 / shrink)
    assert len(poses) > 0
    assert all(examples.Shown(scene).nearest(pose)[0] < 0.01 for pose in poses)


def test_a_mosaic_moves_each_labels_centre_and_suit_with_it():
    scenes = [draw_scene(str(seed), Artwork()) for seed in range(4)]

    def ways(labels):
        return [point - complex(*each.pose[:2]) for each in labels for point in (each.centre, each.suit_at)]

    before = ways(label for scene in scenes for label in scene.labels)
    assert before and ways(examples.mosaic(scenes).labels) == pytest.approx(before)


def test_the_shipped_weights_find_most_of_the_labelled_backs():
    reader, found, labelled = CardReader(), 0, 0
    for seed in range(25):
        scene = draw_backs(f"test {seed}", Artwork())
        for label in (label for label in scene.labels if label.rank_shown > 1.1):
            backs = reader.read_backs(scene.picture, label.pose[3] * outputs.BACK_SIDE_SIZES)
            labelled += 1
            found += any(abs(complex(back.x, back.y) - label.centre) < 0.5 * label.pose[3] for back in backs)
    assert found > 0.5 * labelled > 20


def test_a_correction_leads_to_the_truth():
    poses, truths = np.random.default_rng(1).uniform(
        (0, 0, -1, 6, -0.15, -0.15), (99, 99, 1, 30, 0.15, 0.15), (2, 20, 6)
    )
    assert corrected(poses, examples.corrections(poses, truths)) == pytest.approx(truths)


def test_missing_sources_are_named(tmp_path):
    with pytest.raises(SourceError, match=r"jack_of_clubs\.png is missing"):
        Artwork(tmp_path)
    with pytest.raises(SourceError, match="font Nowhere is missing"):
        sources.lettered("Nowhere", "A")
