"""Nobody learns the hole card before it is turned: all that comes out is the same whatever it is."""

import itertools
import json
import logging
import re

import pytest

from table_controller.game.cards import show_card
from table_controller.table import views
from tests.whole_table.rig import SUPERVISOR, cost
from tests.whole_table.sighted import LAYOUT, Sighted

STAKES = "bet:1:100 bet:2:50"
DEAL = {"second": "TS 8H KD 3C 8C HOLE", "first": "TS 8H HOLE 3C 8C KD"}
PLAY = "2S stand:1 split:2 3D double:2 9H TC"
# A blackjack, a low card, and a copy of a card that is on the felt.
HOLES = ("AH", "4D", "8H")
# Only these differ between two tables that are told the same.
BY_CHANCE = ("sealed", "id", "digest", "journal", "journal_id", "hash")


def plain(told):
    """Sealed text differs every time, but its length must not."""
    if isinstance(told, dict):
        return {
            key: len(str(each)) if key in BY_CHANCE[:1] else plain(each)
            for key, each in told.items()
            if key not in BY_CHANCE[1:]
        }
    return [plain(each) for each in told] if isinstance(told, list) else told


class Watched:
    """A table, and after each input all that it has published, shown, asked, journalled and logged."""

    def __init__(self, table, caplog):
        self.table, self.seen, self._caplog = table, [], caplog
        caplog.clear()

    def do(self, words, hole):
        table = self.table
        for word in words.replace("HOLE", hole).split():
            if word in ("restart", "replug"):
                getattr(table, word)()
            elif word == "noise":
                table.hear(b"\xff\xfe\r\n")
            elif word.endswith("*2"):
                table.hear(table.message(word[:2]) * 2)
            elif word.isupper():
                table.play(word)
            else:
                verb, *rest = word.split(":")
                reply = table.send(verb, **dict(zip(("box", "amount"), map(int, rest), strict=False)))
                self.seen.append(reply.error)
            table.wait(0.1)
            self.look()
        return self.all_told()

    def look(self):
        controller = self.table.controller
        self.seen += [self.table.console, controller.referee.export(), views.prompts(controller.fusion, {})]

    def all_told(self):
        table = self.table
        journal = [json.loads(stored.body) for stored in table.journal.after(0)]
        checkpoint = table.controller.books.standing.checkpoint()
        return plain(
            [self.seen, table.states, table.results, table.flags, journal, checkpoint, self._caplog.messages]
        )


@pytest.fixture
def house(new_table, tmp_path):
    def start(dealt="second", shoe="bee-star", layout=None):
        file = tmp_path / f"{dealt}.toml"
        file.write_text(f'extends = "las-vegas"\nhole_card_dealt = "{dealt}"\nside_bets = ["lucky_ladies"]\n')
        return new_table(rules=str(file), shoe=shoe, layout=layout)

    return start


def with_trouble(deal, trouble, place):
    """`lost` takes that card's message away, and `twice` repeats it."""
    cards = deal.split()
    if trouble == "twice":
        cards[place] += "*2"
    else:
        sign, _, lost = trouble.partition(" ")
        cards[place : place + bool(lost)] = [sign]
    return " ".join(cards)


def assert_all_alike(house, caplog, words, **settings):
    caplog.set_level(logging.DEBUG)
    first, *others = (Watched(house(**settings), caplog).do(words, hole) for hole in HOLES)
    assert all(each == first for each in others)
    assert not any(name in json.dumps(first, ensure_ascii=False) for name in ('"AH', " AH", show_card("AH")))


@pytest.mark.parametrize("shoe", ["bee-star", "angel-eye"])
@pytest.mark.parametrize("dealt", DEAL)
def test_all_that_comes_out_is_the_same_whatever_the_hole_card(house, caplog, dealt, shoe):
    assert_all_alike(house, caplog, f"{STAKES} {DEAL[dealt]} {PLAY}", dealt=dealt, shoe=shoe)


@pytest.mark.parametrize(
    "later",
    [
        "restart 2S restart",
        "double:1 9S split:2 double:2",
        "surrender:1 undo confirm",
        "stand:1 stand:2 clear",
    ],
)
def test_so_it_is_through_restarts_keys_and_mistakes(house, caplog, later):
    assert_all_alike(house, caplog, f"{STAKES} {DEAL['second']} {later}")


@pytest.mark.parametrize("trouble", ["restart", "restart lost", "replug lost", "noise lost", "twice"])
@pytest.mark.parametrize(("dealt", "place"), [("second", 4), ("second", 5), ("first", 1), ("first", 2)])
def test_so_it_is_when_a_message_is_lost_or_comes_twice(house, caplog, dealt, place, trouble):
    assert_all_alike(house, caplog, f"{STAKES} {with_trouble(DEAL[dealt], trouble, place)} 2S", dealt=dealt)


@pytest.mark.parametrize(
    "words",
    [
        # The burn is drawn unheard, so the first card is taken for it.
        f"shuffle replug {STAKES} {DEAL['second']}",
        # Noise that swallows a card is not the round's first.
        f"{STAKES} noise TS 8H noise 3C 8C HOLE",
        f"{STAKES} noise 8H KD 3C 8C HOLE",
    ],
)
def test_so_it_is_when_the_trouble_begins_before_the_first_card(house, caplog, words):
    assert_all_alike(house, caplog, words)


@pytest.mark.parametrize(
    "played",
    [
        # Box 3 was never keyed, so its hit is taken for the dealer's draw.
        "TS restart 8H 5D KD 3C 8C 6C HOLE stand:1 stand:2 2S",
        # The restart lost the split's first card, so the key for the second hand is out of turn.
        "TS 8H KD 3C 8C HOLE stand:1 split:2 restart double:2 TC 9H 2S 7D",
    ],
)
def test_so_it_is_when_a_gap_puts_the_record_ahead_of_the_felt(house, caplog, played):
    assert_all_alike(house, caplog, f"{STAKES} {played}")


def deal_on_camera(felt, hole, dealt, how):
    """Up to the turn. Returns the track of the hole card's back."""
    back = None
    # To be "revised", the dealer hides the other card than the rules say, and its back is not seen.
    for index, card in enumerate(DEAL["first" if how == "revised" else dealt].split()):
        box, is_hole = (index + 1) % 3, card == "HOLE"
        late_s = 1.7 * (how == "late shoe" or (how == "late hole" and is_hole))
        if is_hole and how in ("back unseen", "revised"):
            felt.draw(hole)
            felt.wait(1 if how == "back unseen" else 6)
        else:
            track = felt.deal(hole if is_hole else card, box, is_down=is_hole, shoe_late_s=late_s)
            back = track if is_hole else back
    felt.wait(2)
    felt.deal("5S", 1, shoe_late_s=1.7 * (how == "late shoe"))
    felt.wait(9)
    return back


@pytest.mark.parametrize(
    ("dealt", "how"),
    [*itertools.product(DEAL, ("plain", "back unseen", "late hole", "late shoe")), ("second", "revised")],
)
def test_so_it_is_with_a_camera(house, caplog, dealt, how):
    caplog.set_level(logging.DEBUG)
    told = []
    # A blackjack, the upcard's twin, the next hit's, and that of a card on a box.
    for hole in ("AH", "KD", "5S", "8C"):
        watched = Watched(table := house(dealt, layout=LAYOUT), caplog)
        felt = Sighted(table, watched.look)
        table.play(STAKES)
        back = deal_on_camera(felt, hole, dealt, how)
        told.append(watched.all_told())
        assert told[-1] == told[0], hole
        assert (table.hands, table.errors) == (["TS 3C 5S", "8H 8C", "KD"], [])
        felt.turn_over(back, hole) if back else felt.land(hole, 0)
        felt.wait(4)
        assert sorted(table.state["dealer"]["cards"]) == sorted(["KD", hole])
    if how == "revised":
        assert re.search(r"revise [1-5] [^}]*\?\? dealer down", json.dumps(told[0]))


def test_the_comparison_notices_a_card_that_is_face_up(house, caplog):
    with pytest.raises(AssertionError):
        assert_all_alike(house, caplog, f"{STAKES} {DEAL['second']} stand:1 stand:2 reveal")


@pytest.mark.parametrize("turn", ["reveal", "restart reveal", ""])
def test_it_counts_once_it_is_turned(house, caplog, turn):
    table = house()
    Watched(table, caplog).do(f"bet:1:100 TS 9D 3C 4H 2S stand:1 {turn} 8C confirm", "")
    assert (table.hands, table.paid(), table.errors) == (["TS 3C 2S", "9D 4H 8C"], [["-100.00"]], [])


def type_unread(table, faces):
    for face in faces.split():
        table.key("face", card_number=table.console["step"]["card_number"], card=face)


@pytest.mark.parametrize("shoe", ["bee-star", "angel-eye"])
def test_after_a_gap_in_the_deal_two_typed_faces_that_agree_show_the_rest(house, shoe):
    table = house(shoe=shoe)
    table.play(f"{STAKES} TS")
    table.replug()
    table.play("8H KD 3C 8C 9S")
    assert (table.hands, table.console["step"]["kind"]) == (["TS ??", "?? ??", "??"], "face")
    type_unread(table, "3C")
    assert table.hands == ["TS 3C", "?? ??", "??"]
    type_unread(table, "8H")
    assert table.hands == ["TS 3C", "8H 8C", "KD"]
    table.play("7S stand:1 stand:2 reveal confirm")
    assert (table.paid(), table.errors) == ([["100.00", "-50.00"]], [])


@pytest.mark.parametrize("turn", ["reveal 9C", "9C reveal"])
def test_the_keyed_turn_shows_them_too(house, turn):
    table = house()
    table.play(f"{STAKES} TS")
    table.restart()
    table.play(f"8H 4D 3C 8C 6S 7S stand:1 stand:2 {turn} confirm")
    assert (table.paid(), table.errors) == ([["100.00", "-50.00"]], [])


def test_adding_the_lost_card_puts_the_hole_card_back_in_its_place(house):
    table = house()
    table.play(f"{STAKES} TS")
    table.restart()
    table.play("KD 3C 8C 9S")
    table.key("add_card", card="8H", to={"box": 2}, position=1)
    type_unread(table, "3C 8C")
    assert (table.hands, "9S" in json.dumps(table.states)) == (["TS 3C", "8H 8C", "KD"], False)
    table.play("7S stand:1 stand:2 reveal confirm")
    assert (table.paid(), table.errors) == ([["100.00", "-50.00"]], [])


def test_dropping_a_card_that_came_twice_puts_the_hole_card_back_in_its_place(house, caplog):
    table = house()
    Watched(table, caplog).do(f"{STAKES} TS 8H*2 KD 3C 8C 9S", "")
    table.key("drop_card", card_number=3)
    type_unread(table, "8C")
    assert (table.hands, "9S" in json.dumps(table.states)) == (["TS 3C", "8H 8C", "KD"], False)
    table.play("7S stand:1 stand:2 reveal confirm")
    assert (table.paid(), table.errors) == ([["100.00", "-50.00"]], [])


def test_trouble_between_rounds_hides_nothing(house):
    table = house()
    table.restart()
    table.play(f"{STAKES} TS 8H KD 3C 8C 9S")
    assert table.hands == ["TS 3C", "8H 8C", "KD"]


def test_a_blackjack_that_the_peek_missed_is_ruled_on_and_takes_the_opening_bet(house):
    table = house()
    table.play("bet:1:100 6S KD 5C AH double:1 9H reveal")
    assert (table.errors, cost(table.flags[-1])) == (["peek_missed"], [["-200.00"], ["-100.00"]])
    assert table.rule("let_stand", person=SUPERVISOR).ok
    table.play("confirm")
    assert table.paid() == [["-100.00"]]


def test_a_blackjack_that_was_swept_on_the_peeks_word_is_caught(house):
    table = house()
    table.play("bet:1:100 AS KD KC AH clear confirm bet:1:5")
    assert (table.errors, cost(table.flags[-1])) == (["peek_missed"], [["150.00"], ["0.00"]])


def test_a_forgotten_split_that_turned_the_hole_card_is_mended_and_reported(house):
    table = house()
    table.play("bet:1:100 8S 9D 8H TC KS QS")
    table.key("before", decision="split", box=1)
    table.key("before", decision="stand", box=1, hand=1)
    table.play("reveal confirm")
    assert (table.hands, table.paid()) == (["8S KS", "8H QS", "9D TC"], [["-100.00", "-100.00"]])
    assert set(table.errors) - {"dealer_overdraw"} == {"silent late_change"}


def test_a_card_that_came_twice_and_turned_the_hole_card_is_reported(house):
    table = house()
    table.play("bet:1:100 5S 6D 6H TC double:1 9S 9S")
    table.key("drop_card", card_number=6)
    assert (table.hands, table.errors) == (["5S 6H 9S", "6D"], ["silent late_change"])


def test_after_trouble_only_the_key_turns_the_hole_card_and_the_round_is_then_paid(house):
    table = house()
    table.send("bet", box=1, amount=100)
    table.play("TS 9D QH 4H")
    table.replug()
    table.send("stand", box=1)
    table.play("5C")
    assert "4H" not in json.dumps(table.states)
    assert table.send("reveal").ok
    assert table.send("confirm").ok
    assert table.results[-1]["dealer"]["cards"] == ["9D", "4H", "5C"]
    assert [payout["net"] for payout in table.results[-1]["payouts"]] == ["100.00"]
