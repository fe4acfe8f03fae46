import cmath
import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_controller.vision.reader import Index, merge_indices

# Each corner's place on an upright card 70 by 100, and whether its index is upside down.
CORNERS = {
    "top left": (-27 - 40j, 0),
    "top right": (27 - 40j, 0),
    "foot right": (27 + 40j, 1),
    "foot left": (-27 + 40j, 1),
}
TWO = ("top left", "foot right")


def corners(face, centre, names=TWO, turn=0.0, confidence=0.99):
    indices = []
    for name in names:
        offset, inverted = CORNERS[name]
        at, angle = centre + offset * cmath.rect(1, turn), turn + math.pi / 2 + inverted * math.pi
        indices.append(Index(face, at.real, at.imag, angle, 12, confidence, centre.real, centre.imag, 2))
    return indices


def test_two_or_four_corners_are_one_card():
    for names in (TWO, CORNERS):
        [card] = merge_indices(corners("TD", 200 + 100j, names))
        assert (card.card, card.centre_x, card.centre_y, len(card.indices)) == ("TD", 200, 100, len(names))


def test_the_same_corner_twice_is_two_cards_however_close():
    assert len(merge_indices(corners("8S", 0j, ["top left"]) + corners("8S", 9 + 0j, ["top left"]))) == 2


def test_opposite_corners_of_neighbours_are_two_cards():
    assert len(merge_indices(corners("8S", 0j, ["top left"]) + corners("8S", 70 + 0j, ["foot right"]))) == 2


def test_crossed_cards_with_one_centre_are_two_cards():
    assert len(merge_indices(corners("8S", 0j) + corners("8S", 0j, turn=math.pi / 2))) == 2


def test_a_card_is_placed_at_its_clearest_index():
    dim, clear = corners("AS", 0j)
    [card] = merge_indices([replace(dim, confidence=0.6), clear])
    assert (card.x, card.y) == (clear.x, clear.y)


@given(
    st.lists(st.sets(st.sampled_from(list(CORNERS)), min_size=1), min_size=1, max_size=4),
    st.floats(0, math.tau),
    st.randoms(),
)
def test_a_row_of_equal_cards_is_counted_whichever_corners_show(showing, turn, rng):
    indices = [
        index
        for number, names in enumerate(showing)
        for index in corners("QH", cmath.rect(70 * number, turn), sorted(names), turn)
    ]
    rng.shuffle(indices)
    assert sorted(len(card.indices) for card in merge_indices(indices)) == sorted(map(len, showing))


def test_a_right_corner_taken_for_a_left_one_is_not_a_second_card():
    [slip] = corners("5C", 54 + 0j, ["top left"], confidence=0.95)
    [card] = merge_indices([*corners("5C", 0j, ["top left", "foot left", "foot right"]), slip])
    assert (card.centre_x, len(card.indices)) == (pytest.approx(0), 4)


def test_a_doubtful_misreading_of_one_corner_is_not_a_second_card():
    [card] = merge_indices(
        corners("3S", 0j, ["top left"]) + corners("5S", 0j, ["foot right"], confidence=0.8)
    )
    assert card.card == "3S"


def test_sure_corners_that_disagree_are_one_card_in_doubt():
    [card] = merge_indices(
        corners("6S", 0j, ["top left"], confidence=0.992) + corners("6C", 0j, ["foot right"])
    )
    assert card.card == "6S" and card.confidence < 0.6 and card.indices[0].others[0][0] == "6C"


def test_a_covered_rank_cannot_borrow_the_suit_of_the_card_on_top():
    top_left, foot_right = corners("5D", 35 - 70j)
    [covered] = corners("8D", 0j, ["top left"], confidence=0.9999)
    cards = merge_indices([top_left, replace(foot_right, suit_at=8 - 30j), replace(covered, suit_at=6 - 31j)])
    assert [card.card for card in cards] == ["5D"]


def test_two_sure_cards_of_a_fan_are_not_one_card_misread():
    fan = corners("JC", 0j, ["top left"], confidence=0.999) + corners(
        "8C", 0j, ["top right"], confidence=0.999
    )
    assert sorted(card.card for card in merge_indices(fan)) == ["8C", "JC"]


def test_corners_that_agree_raise_the_confidence():
    [one], [two] = (merge_indices(corners("3S", 0j, names, confidence=0.8)) for names in (TWO[:1], TWO))
    assert one.confidence == pytest.approx(0.8)
    assert 0.8 < two.confidence < 1 - 0.2**2
