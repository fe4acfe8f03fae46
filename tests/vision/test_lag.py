import random

import pytest

from table_controller.vision.lag import MOST_LAG_S, StreamClock


def follow(arrival, seconds, stamp=lambda taken_s: taken_s + 5000, frames_per_s=15):
    """Yields when each frame was really taken, and the clock once it has come. Opening takes two seconds."""
    clock, arrived_s = StreamClock(2), 2
    for number in range(seconds * frames_per_s):
        taken_s = number / frames_per_s
        arrived_s = max(arrived_s + 0.002, arrival(taken_s))
        clock.tick(arrived_s, stamp(taken_s))
        yield taken_s, clock


def errors_s(*stream, **more):
    return [clock.taken_s - taken_s for taken_s, clock in follow(*stream, **more) if clock.is_usable]


def test_frames_that_queued_while_opening_are_not_used():
    used = [taken_s for taken_s, clock in follow(lambda at_s: at_s, 4, frames_per_s=8) if clock.is_usable]
    assert 2 < used[0] < 2.7


def test_jitter_does_not_reach_the_times():
    luck = random.Random(1)
    assert max(map(abs, errors_s(lambda at_s: at_s + luck.expovariate(20), 60))) < 0.03


def test_a_hitch_is_caught_up_with_no_fault_and_no_stale_frame():
    for taken_s, clock in follow(lambda at_s: 13 if 10 < at_s < 13 else at_s, 20):
        assert not clock.is_behind
        assert taken_s < 3 or clock.is_usable == (not 10 < taken_s < 11.05)
        assert taken_s < 3 or clock.taken_s == pytest.approx(taken_s, abs=0.02)


@pytest.mark.parametrize("slow", [1.01, 1.3, 3])
def test_a_slow_stream_keeps_true_times_and_is_a_fault_past_the_bound(slow):
    def arrival(at_s):
        return max(at_s, 3 + (at_s - 3) * slow)

    taken_s = next(taken_s for taken_s, clock in follow(arrival, 300) if clock.is_behind)
    assert MOST_LAG_S < arrival(taken_s) - taken_s < MOST_LAG_S + 1
    assert max(errors_s(arrival, 300)) < (0.6 if slow < 1.1 else 0.05)


@pytest.mark.parametrize(
    "stamp",
    [
        lambda at_s: at_s * 29.97 / 30,
        lambda at_s: at_s * 1.01,
        lambda at_s: at_s - 3600 * (at_s > 10),
        lambda at_s: at_s + 3600 * (at_s > 10),
        lambda at_s: None if 10 < at_s < 20 else at_s,
        lambda at_s: 7,
        lambda at_s: None,
    ],
    ids=["slow clock", "fast clock", "set back", "set forward", "some unstamped", "stuck", "no stamps"],
)
def test_a_camera_with_an_odd_clock_is_not_behind(stamp):
    found = errors_s(lambda at_s: at_s, 3000, stamp, frames_per_s=2)
    assert len(found) > 5990 and max(map(abs, found)) < 0.01
