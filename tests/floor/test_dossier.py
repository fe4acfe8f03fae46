"""Reading a round back: its steps, and the cards that must stay hidden."""

import re
from contextlib import closing
from decimal import Decimal

import pytest

from table_controller.floor import schema
from table_controller.floor.database import Database
from table_controller.floor.dossier import read_shoe
from table_controller.floor.errors import NotFound
from table_controller.floor.secrecy import public_notation
from table_controller.floor.words import console_words, event_words
from table_controller.game.cards import show_card
from table_controller.game.events import Shuffle
from table_controller.game.notation import parse_line
from table_controller.game.sheet.rules import preset
from table_controller.simulator.cameras import SightingsCamera
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.tables import BenchTable
from tests.floor.rig import DEALER, OVERDRAW, PLAYER_WINS, SUPERVISOR, Rig


def test_each_step_has_what_the_shoe_and_the_console_said(rig):
    rig.table().play(OVERDRAW.removesuffix(" clear"))
    rig.run(1)
    steps = [step for step in rig.dossier(1).steps if step.card_number or step.console]
    told = [(step.text, [said.text for said in (*step.shoe, *step.console)]) for step in steps]
    assert told == [
        ("Bet of 100 on box 1", ["Bet: box 1, 100 (by D1)"]),
        ("10♠ to box 1", ["Read 10♠"]),
        ("9♥ to the dealer", ["Read 9♥"]),
        ("Q♠ to box 1", ["Read Q♠"]),
        ("Box 1 stands", ["Stand: box 1 (by D1)"]),
        ("8♣ to the dealer", ["Read 8♣"]),
        ("The dealer confirms the round", ["Confirm (by D1)"]),
        ("4♦ to the dealer", ["Read 4♦"]),
    ]
    assert [step.felt["dealer"]["total"] for step in steps[2:]] == [9, 9, 9, 17, 17, 17]
    assert steps[-1].felt["aside"] == [{"number": 5, "face": "4D"}] and steps[-1].flags


def test_in_a_hole_card_game_the_shoe_names_its_cards_once_the_round_is_played(rig):
    def said_by_the_shoe():
        rig.run(1)
        return [step.shoe[0].text for step in rig.dossier(1).steps if step.card_number]

    table = rig.table(rules="las-vegas")
    table.play("bet:1:100 TS 9H 5S 4D 3C stand:1")
    assert said_by_the_shoe() == ["Read a card (sealed at the table)"] * 5
    table.play("reveal 6D")
    assert said_by_the_shoe() == [f"Read {card}" for card in ("10♠", "9♥", "5♠", "4♦", "3♣", "6♦")]


def test_hidden_cards_stay_hidden_until_a_keyed_shuffle(rig):
    table = rig.table()
    # The house's burn, a card before any bet, and a burn in mid-round.
    table.play(f"shuffle 7D 6C {OVERDRAW.replace('stand:1', 'stand:1 burn 3H')} {PLAYER_WINS}")
    hidden = [name for card in ("7D", "6C", "3H") for name in (card, show_card(card))]

    def all_that_is_read():
        rig.run(1)
        return repr([vars(rig.dossier(row["number"])) for row in rig.rows(schema.rounds)])

    sealed = all_that_is_read()
    assert [name for name in hidden if name in sealed] == [] and "Q♠" in sealed
    assert all(set(entry) == {"seq", "body"} for entry in rig.dossier(1).proof[-1:])
    with pytest.raises(NotFound), rig.database.reading() as connection:
        read_shoe(connection, 1, table.journal.head.seq)

    table.controller.books.record(Shuffle(late=True))
    table.play(PLAYER_WINS)
    assert [name for name in hidden if name in all_that_is_read()] == []

    table.play("shuffle 5S")
    opened = all_that_is_read()
    assert [name for name in hidden if name not in opened] == [] and "5♠" not in opened
    with rig.database.reading() as connection:
        _, draws = read_shoe(connection, 1, rig.dossier(1).shoe_last_seq)
    assert [draw.card for draw in draws][:8] == ["7D", "6C", "TS", "9H", "QS", "3H", "8C", "4D"]
    assert (draws[0].to, draws[3].to) == ("burnt", "the dealer")


def test_a_corrected_card_is_listed_where_it_counted(rig):
    table = rig.table()
    table.play("shuffle 7D bet:1:10 bet:3:10 TS 9S 7H 6C 3H KD")
    table.key(do="before", card_number=6, decision="stand", box=1)
    table.play("TC clear shuffle 5S")
    rig.run(1)
    with rig.database.reading() as connection:
        _, draws = read_shoe(connection, 1, rig.dossier(1).shoe_last_seq)
    assert [draw.to for draw in draws if draw.card == "KD"] == ["box 3 (first recorded for box 1)"]
    assert any(step.text.endswith("before card 6: Box 1 stands") for step in rig.dossier(1).steps)


def test_a_revised_card_is_listed_once_where_it_counted(rig):
    table = rig.table()
    table.play("shuffle 7D bet:1:10 bet:3:10 TS 9S 7H 6C 3H 2D")
    table.controller.books.record(parse_line('revise 6 "stand 1 inferred" "deal 2D 3"'))
    table.play("stand:3 TC confirm clear shuffle")
    rig.run(1)
    with rig.database.reading() as connection:
        _, draws = read_shoe(connection, 1, rig.dossier(1).shoe_last_seq)
    assert [(draw.card, draw.to) for draw in draws[-2:]] == [
        ("2D", "box 3 (first recorded for box 1)"),
        ("TC", "the dealer"),
    ]
    assert any(step.text.endswith("(read from the felt); 2♦ to box 3") for step in rig.dossier(1).steps)


@pytest.mark.parametrize(
    "lines",
    [
        ["shoe counted 7D=2", "bet 1", "deal TS 1"],
        ["bet 1 10", "bet 1/1 0", "deal 7D 1"],
        ["bet 1", "deal TS 1", "sensed card_not_placed shoe=7D"],
        ["table paused", "bet 1", "deal 7D 1"],
        ["bet 1", 'revise 9 "deal 7D 1"'],
        ["bet 1", "from_a_newer_version 7D"],
    ],
)
def test_the_notation_of_a_live_shoe_names_no_card_that_was_not_face_up(lines):
    assert "7D" not in " ".join(public_notation(lines))


def test_under_a_camera_each_card_is_paired_with_its_own_reading_and_sighting(tmp_path):
    layout = FULL_HD.layout
    with BenchTable("mkd", tmp_path / "table", layout) as table:
        dealer = Dealer(table, SightingsCamera(layout, Noise(), 1), layout, 1, person=DEALER)
        list(dealer.deal(Shift(preset("mkd"), 1, camera=True).rounds(5, mistake_every=None)))
    with closing(Rig(Database(tmp_path / "floor"), tmp_path)) as rig:
        rig.table(folder=tmp_path / "table")
        rig.run()
        found = [rig.dossier(row["number"]) for row in rig.rows(schema.rounds)]
    cards = [step for each in found for step in each.steps if step.card_number]
    assert len(cards) > 40 and all(each.sealed for each in found)
    for step in cards:
        assert f"Read {show_card(step.face)}" in [said.text for said in step.shoe]
    assert sum(any(show_card(step.face) in said.text for said in step.camera) for step in cards) > 0.95 * len(
        cards
    )
    for each in found:
        felt = next(step.felt for step in reversed(each.steps) if step.felt)
        assert felt["hands"] == each.round["result"]["hands"]
        payouts = each.round["result"]["payouts"]
        assert each.round["house_net"] in (None, -sum(Decimal(payout["net"] or 0) for payout in payouts))


def test_a_hole_card_is_told_only_once_it_is_turned_or_its_shoe_has_ended(rig):
    table = rig.table(rules="las-vegas")
    table.play("shuffle 7D bet:1:100 TS 9H QS 8C stand:1 reveal confirm clear")
    table.play("bet:1:100 TS 9H 6S 5D KC confirm clear bet:1:100 2S 2H 3S 4D")
    rig.run(1)
    said = [step.text for step in rig.dossier(1).steps]
    assert {"A card face down to the dealer", "The hole card is 8♣", "The hole card is turned"} <= set(said)
    assert not re.search(r"\b(5D|4D)\b|5♦|4♦", repr([rig.dossier(2), rig.dossier(3)]))
    table.play("stand:1 reveal TC 5H confirm clear bet:1:100 TS 9H 6S 3D KC confirm clear shuffle")
    rig.run(1)
    with rig.database.reading() as connection:
        draws = read_shoe(connection, 1, rig.rows(schema.shoes)[-1]["last_seq"])[1]
    assert [draw.to for draw in draws if draw.card in ("5D", "3D")] == ["the dealer"] * 2


def test_an_open_round_is_replayed_under_the_rules_that_the_table_changed_to(rig):
    table = rig.table()
    table.key(SUPERVISOR, do="rules", rules="las-vegas")
    table.play("bet:1:100 TS 9H QS 8C stand:1 reveal confirm clear bet:1:100 TS 9H QS 8C")
    rig.run(1)
    felt = rig.dossier(2).steps[-1].felt
    assert (felt["dealer_hand"]["hole"], felt["aside"]) == (
        {"position": 2, "card_number": 4, "turned": False},
        [],
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ({"do": "before", "decision": "double", "box": 1}, "Missed key: double, box 1"),
        ({"do": "reassign", "card_number": 4, "to": {"box": 0}}, "Move card: card 4, to the dealer"),
        ({"do": "add_card", "card": "7D", "to": {"box": 2, "hand": 2}}, "Add card: to box 2, hand 2"),
        ({"do": "bet", "box": 1, "amount": "10", "in_time": True}, "Bet: box 1, 10, said to be in time"),
    ],
)
def test_a_correction_is_told_as_it_was_keyed(command, words):
    assert console_words({"command": command, "reply": {"ok": True}}, face_shown=False) == words


def test_a_burn_that_was_really_dealt_stands_in_the_shoe_with_its_hand(rig):
    table = rig.table()
    table.play("shuffle bet:1:100 TS 9H QS not_burn stand:1 8C confirm clear shuffle")
    rig.run(1)
    with rig.database.reading() as connection:
        draws = read_shoe(connection, 1, rig.rows(schema.shoes)[-1]["last_seq"])[1]
    assert (draws[0].card, draws[0].to) == ("TS", "box 1 (first recorded for burnt)")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("side 2/2 lucky_ladies 10", "Lucky Ladies of 10 on box 2, bettor 2"),
        ("double 1 for 50", "Box 1 doubles for 50"),
        ("even_money 3", "Even money on box 3"),
        ("hit 3", "Box 3 takes a card"),
        ('player 1 "a private name"', "A known player sits at box 1"),
    ],
)
def test_events_in_the_pits_words(line, words):
    assert event_words(parse_line(line)) == words
