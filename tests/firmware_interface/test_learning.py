import pytest

from firmware_interface.card_table import load_table
from firmware_interface.errors import ShoeSetupError
from firmware_interface.learning import Learning

DECK = [f"12E{number:05}" for number in range(52)]


def test_a_deck_is_kept_only_after_its_check(tmp_path):
    learning = Learning({}, "shdc")
    assert [learning.take(tag) for tag in [*DECK, DECK[-1]]] == [None] * 53
    assert (learning.decks, learning.wanted) == (0, "QC")
    assert learning.take(DECK[-2]) is None
    learning.save(tmp_path / "tags.csv")
    resumed = Learning(load_table(tmp_path / "tags.csv"), "SHDC")
    assert (resumed.decks, resumed.table[DECK[0]], resumed.table[DECK[13]]) == (1, "AS", "AH")
    assert resumed.take(DECK[5]) == "That card is already learnt, as 6S."


@pytest.mark.parametrize("drawn", [[*DECK[:9], *DECK[10:], "FFFFFFFF"], ["FFFFFFFF", *DECK[:-2], "EEEEEEEE"]])
def test_a_missed_or_stray_card_throws_the_deck_away(drawn):
    learning = Learning({}, "SHDC")
    for tag in drawn:
        learning.take(tag)
    assert "check failed" in learning.take(DECK[-2])
    assert (learning.cards, learning.wanted) == (0, "AS")


def test_the_order_needs_all_four_suits():
    with pytest.raises(ShoeSetupError, match="each of S, H, D and C"):
        Learning({}, "SSHD")
