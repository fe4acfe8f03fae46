"""Games with a hole card: the deal, the peek, the turn, and each mistake with each of its remedies."""

import pytest

from table_controller.game.errors import Refused
from table_controller.game.notation import parse_line
from tests.game.rounds import cards, codes, errors, go_on, lines, net, one, play, table

PEEK = "pennsylvania"


def dealt(first, up, second, hole):
    return one(first, up, second) + f"{hole} dealer down; "


@pytest.mark.parametrize(
    ("settings", "shoe"),
    [
        ({}, "TS; 9D; 3C; 4H"),
        ({"hole_card_dealt": "first"}, "TS; 4H; 3C; 9D"),
        ({"dealer_card": "last"}, "TS; 3C; 9D; 4H"),
        ({"dealer_card": "last", "hole_card_dealt": "first"}, "TS; 3C; 4H; 9D"),
    ],
)
@pytest.mark.parametrize("turn", ["reveal; ", ""])
def test_the_hole_card_is_the_dealers_wherever_it_comes_in_the_deal(settings, shoe, turn):
    referee = table(f"bet 1 100; {shoe}; 2S; stand 1", PEEK, **settings)
    assert (cards(referee.result()), referee.next_step().kind) == (["TS 3C 2S", "9D"], "reveal")
    go_on(referee, f"{turn}8C")
    result = referee.result()
    assert (result.dealer.total, net(result), codes(result)) == (21, ["-100.00"], [])
    assert result.dealer.cards[result.hole.position - 1] == "4H"


@pytest.mark.parametrize(
    ("hole_card", "up", "peeks"),
    [
        ("peek", "AS", True),
        ("peek", "KS", True),
        ("peek", "9S", False),
        ("peek_ace", "AS", True),
        ("peek_ace", "KS", False),
        ("no_peek", "AS", False),
    ],
)
def test_the_dealer_is_told_when_to_peek(hole_card, up, peeks):
    assert table(dealt("TS", up, "6C", "5D"), PEEK, hole_card=hole_card).next_step().peek is peeks


def test_a_blackjack_found_at_the_peek_ends_the_round():
    stakes = "bet 1 100; bet 2 50; 5S 1; AH 2; AD dealer; 4C 1; KH 2; QC dealer down; insure 1 50; reveal"
    result = play(stakes, PEEK, must_draw_to_12=True)
    assert (net(result), codes(result)) == (["-100.00", "100.00", "0.00"], [])


@pytest.mark.parametrize(("takes", "lost"), [("all", "-200.00"), ("original", "-100.00")])
def test_a_blackjack_that_no_peek_covers_takes_what_the_house_says(takes, lost):
    played = dealt("6S", "KD", "5C", "AH") + "double 1; 9C 1; reveal"
    result = play(played, "studio", dealer_blackjack_takes=takes)
    assert (net(result), codes(result)) == ([lost], [])


def test_a_round_may_be_swept_on_the_word_of_the_peek():
    result = play(dealt("AS", "KD", "KC", "5H") + "clear", PEEK)
    assert (net(result), codes(result), cards(result)[-1]) == (["150.00"], [], "KD")


def test_a_face_down_card_is_counted_only_when_it_is_turned():
    referee = table("shuffle; burn; " + dealt("TS", "9D", "9C", "TS"), PEEK, decks=1)
    assert codes(referee.result()) == []
    go_on(referee, "reveal")
    assert errors(referee.result()) == ["impossible_card"]


def test_there_is_nothing_to_turn_in_a_game_with_no_hole_card():
    with pytest.raises(Refused, match="no hole card"):
        table(one("TS", "9D", "9C") + "reveal")


# A mistake: what was dealt, its code, and for each remedy on offer how play goes on and what is paid.
MISTAKES = {
    "a hit in place of the hole card": (
        one("TS", "9D", "3C") + "7H 1",
        "hole_card_missing",
        {
            "move": ("8D 1; 2C dealer", ["100.00"]),
            "burn": ("TC dealer down; stand 1; reveal", ["-100.00"]),
            "let_stand": ("stand 1; TC dealer", ["100.00"]),
        },
    ),
    "a double in place of the hole card": (
        one("6S", "9D", "5C") + "double 1",
        "hole_card_missing",
        {
            "return_bet": ("TC dealer down; double 1; 9H 1; reveal", ["200.00"]),
            "let_stand": ("9H 1; TC dealer", ["200.00"]),
        },
    ),
    "a turn with no hole card": (
        one("TS", "9D", "KC") + "reveal",
        "hole_card_missing",
        {"let_stand": ("TC dealer", ["100.00"])},
    ),
    "a second hole card": (
        dealt("TS", "9D", "KC", "TC") + "AH dealer down",
        "extra_hole_card",
        {"burn": ("reveal", ["100.00"])},
    ),
    "a hole card dealt face up": (
        one("TS", "9D", "3C") + "TC dealer",
        "hole_card_exposed",
        {"let_stand": ("7H 1; stand 1", ["100.00"])},
    ),
    "a hole card turned during the deal": (
        "rules pennsylvania hole_card_dealt=first; bet 1 100; TS 1; TC dealer down; reveal; 3C 1; 9D dealer",
        "hole_card_exposed",
        {"let_stand": ("7H 1; stand 1", ["100.00"])},
    ),
    "a hit after the turn": (
        dealt("TS", "9D", "3C", "TC") + "reveal; 7H 1",
        "hole_card_exposed",
        {"let_stand": ("stand 1", ["100.00"]), "burn": ("", ["-100.00"])},
    ),
    "a double after the turn": (
        dealt("6S", "9D", "5C", "TC") + "reveal; double 1",
        "hole_card_exposed",
        {"let_stand": ("9H 1", ["200.00"]), "return_bet": ("", ["-100.00"])},
    ),
    "a split and a double past a blackjack": (
        dealt("8S", "KD", "8C", "AH") + "split 1; 3H 1.1; double 1.1; TC 1.1; 6D 1.2; KC 1.2; reveal",
        "peek_missed",
        {"let_stand": ("", ["-100.00", "0.00"])},
    ),
    "a surrender past a blackjack": (
        dealt("TS", "KD", "6C", "AH") + "surrender 1; clear",
        "peek_missed",
        {"let_stand": ("", ["-100.00"])},
    ),
    "a blackjack paid past a blackjack": (
        dealt("AS", "KD", "KC", "AH") + "clear",
        "peek_missed",
        {"let_stand": ("", ["0.00"])},
    ),
    "another card is turned": (
        dealt("TS", "9D", "KC", "TC") + "reveal AH",
        "hole_card_mismatch",
        {"face": ("", ["0.00"]), "dismiss": ("", ["100.00"])},
    ),
    "a sweep with the hole card not turned": (
        dealt("TS", "9D", "KC", "TC") + "stand 1; clear",
        "dealer_stood_short",
        {"finish": ("reveal", ["100.00"])},
    ),
}


def audited(short):
    """A written record may hold a key that a live table would refuse."""
    referee = table("", PEEK)
    for line in lines(short):
        referee.record(parse_line(line))
    return referee


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_one_error_and_every_remedy_leads_to_its_payout(mistake):
    played, code, remedies = MISTAKES[mistake]
    result = audited(played).result()
    assert (result.status, errors(result), result.payouts) == ("held", [code], ())
    (flag,) = result.flags
    offered = {remedy.action: remedy for remedy in flag.remedies}
    assert offered.keys() - {"void_box", "void_round"} == remedies.keys()
    for action, (then, paid) in remedies.items():
        referee = audited(played)
        referee.apply(offered[action].ruling(flag, "S"))
        go_on(referee, then)
        result = referee.result()
        assert (action, result.status, net(result), errors(result)) == (action, "settled", paid, [])
        assert offered[action].payouts in (None, result.payouts)
    referee = audited(played)
    referee.apply(offered["void_round"].ruling(flag, "S"))
    assert referee.result().status == "void"


@pytest.mark.parametrize("hole", ["KC dealer", "KC dealer down; reveal"])
def test_a_first_card_that_was_seen_too_soon_does_not_become_the_upcard(hole):
    played = f"bet 1 100; side 1 21+3 10; 5H 1; {hole}; 6H 1; 7H dealer; ruling let_stand by=S; stand 1"
    result = play(played, "studio", hole_card_dealt="first")
    assert (cards(result)[-1], net(result)) == ("KC 7H", ["-100.00", "400.00"])


def test_a_hole_card_in_a_game_without_one_is_burnt_unseen():
    referee = table(one("TS", "9D", "KC") + "AH dealer down; stand 1; TC dealer")
    assert (errors(referee.result()), "AH" in str(referee.result())) == (["extra_hole_card"], False)
    go_on(referee, "ruling burn by=S")
    assert net(referee.result()) == ["100.00"]
