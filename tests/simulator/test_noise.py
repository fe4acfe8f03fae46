"""Noisy sightings must keep the tracker's promises, and be as bad as they claim."""

import math
from random import Random

import pytest

from table_controller.game.sheet.rules import preset
from table_controller.simulator.cameras import SightingsCamera
from table_controller.simulator.choreography import perform
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.habits import draw_manner
from table_controller.simulator.noise import NOISES, Delay, Noise, draw_noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.simulation import DEALER_ON_DUTY
from table_controller.simulator.tables import BenchTable
from table_controller.table.inputs import Order
from table_controller.vision.sightings import (
    BackGone,
    BackRested,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsAdded,
    FeltEmpty,
)

LAYOUT = FULL_HD.layout


def watched(noise, habits="mild", seed=1, rounds=30):
    camera, rng, shows, seen = SightingsCamera(LAYOUT, noise, seed), Random(seed), [], []
    for script in Shift(preset("las-vegas"), seed, spread=False).rounds(rounds, None):
        shows.append(perform(script, LAYOUT, shows[-1].end_s if shows else 0, rng, draw_manner(habits, seed)))
        seen += [sighting for _, sightings in camera.watch(shows[-1]) for sighting in sightings]
    return shows, seen


def only(kind, seen):
    return [sighting for sighting in seen if isinstance(sighting, kind)]


@pytest.mark.parametrize("seed", range(4))
def test_the_harshest_sightings_are_still_ones_that_a_tracker_could_give(seed):
    _, seen = watched(draw_noise("harshest", seed), "held-out", seed, rounds=15)
    assert [each.at_s for each in seen] == sorted(each.at_s for each in seen)
    begun = [each.track for each in only(CardRested | BackRested, seen)]
    assert begun == list(range(1, len(begun) + 1))
    faces, backs = set(), set()
    for each, following in zip(seen, [*seen[1:], None], strict=True):
        match each:
            case CardRested():
                assert each.still_since_s < each.at_s
                assert each.may_be in (None, *faces)
                assert each.confidence + sum(chance for _, chance in each.others) <= 1.001
                faces.add(each.track)
            case CardRead() | CardMoved():
                assert each.track in faces
            case CardGone():
                faces.remove(each.track)
                assert isinstance(following, FeltEmpty) == (not faces)
            case BackRested():
                backs.add(each.track)
            case BackGone():
                backs.remove(each.track)


def test_the_harshest_noise_has_every_kind():
    noise = draw_noise("harshest", 1)
    assert set(noise.traits) == NOISES.keys()
    assert 0.028 <= noise.missed_share <= 0.03


@pytest.mark.parametrize(
    ("noise", "tracks_a_card"),
    [
        (Noise(missed_share=0, late_share=0), (1, 1)),
        (Noise(missed_share=0.2), (0.72, 0.88)),
        (Noise(phantom_share=0.2), (1.12, 1.28)),
        (Noise(broken_share=0.1), (1.1, 1.4)),
    ],
)
def test_misses_phantoms_and_broken_tracks_change_the_count_of_tracks(noise, tracks_a_card):
    shows, seen = watched(noise)
    least, most = tracks_a_card
    assert least <= len(only(CardRested, seen)) / sum(len(show.dealt) for show in shows) <= most


def test_a_card_held_still_on_its_way_is_sighted_there():
    shows, _ = watched(Noise(), "air_pause")
    assert sum("on its way" in truth for show in shows for truth in show.tracks.values()) > 10


def test_a_double_or_a_split_adds_a_stack():
    shows, seen = watched(Noise())
    made = [cue for show in shows for cue in show.cues if cue.step.verb in ("double", "split")]
    assert len(made) > 10
    for at_s, step in made:
        assert any(each.box == step.box and 0 < each.at_s - at_s < 2 for each in only(ChipsAdded, seen))


def test_a_layout_is_off_by_25_mm_at_most():
    spots = [spot for _, area in LAYOUT.areas() for spot in area.outline_mm]
    warps = [draw_noise("layout_off", seed).warp for seed in range(40)]
    assert 20 < max(math.dist(spot, warp.seen_at(*spot)) for warp in warps for spot in spots) <= 25


def test_late_sensors_bear_late_times_and_lose_nothing_while_keys_are_prompt(tmp_path):
    def told(noise, folder):
        sent = []

        class Overheard(BenchTable):
            now_s = 0

            def wait_until(self, now_s):
                self.now_s = now_s

            def send(self, item):
                sent.append((self.now_s, item))

        with Overheard("mkd", tmp_path / folder, LAYOUT) as table:
            dealer = Dealer(
                table, SightingsCamera(LAYOUT, noise, 1), LAYOUT, 1, person=DEALER_ON_DUTY, noise=noise
            )
            list(dealer.deal(Shift(preset("mkd"), 1).rounds(1, None)))
        kinds = (CardRested, FeltEmpty, bytes, Order)
        return [[(at_s, item) for at_s, item in sent if isinstance(item, kind)] for kind in kinds]

    prompt = told(Noise(), "prompt")
    late = told(Noise(picture_delay=Delay(6), shoe_delay=Delay(3)), "late")
    cards, empties, shoe, keys = (
        [after_s - at_s for (at_s, _), (after_s, _) in zip(*pair, strict=True)]
        for pair in zip(prompt, late, strict=True)
    )
    assert cards == pytest.approx([6] * len(cards))
    assert empties[-1] == pytest.approx(6)
    assert all(2 < each <= 3.1 for each in shoe)
    assert not any(keys)
    assert all(at_s - sighting.still_since_s < 0.2 for at_s, sighting in late[0])
