"""The console in Chromium, against a real table."""

import io
import re
import time

import pytest
from PIL import Image

from benchmarks.servers import wait_for
from table_controller.bus.texts import catalogue
from table_controller.game.events import Sensed, Target
from table_controller.vision.buffer import PictureBuffer, Shot
from table_controller.vision.layout import default_layout
from table_controller.web.server import WebServer
from table_controller.web.table_app import create_app

LIMITS = {"table.minimum": 10, "table.maximum": 500}


def bet(table, *boxes):
    for box in boxes:
        table.key("bet", box=box, amount="100")


def test_a_split_doubled_and_insured_round_is_played_by_touch(serve_table, open_console):
    table = serve_table(LIMITS)
    console = open_console(table.url)
    console.tap("Chip 100", "Pairs, bettor 1", "Chip 5", re.compile("^Bettor 2"), "Chip 25", "Chip 25")
    console.shows("[data-box='1']", "€100 €50")
    table.deal("8S AH 8D")
    console.step("Insurance open")
    console.tap("Insure box 1, bettor 1", "Close insurance")
    console.step("Box 1, 16: card or stand")
    console.tap("Split", "Record the split")
    console.step("second card")
    table.deal("3C")
    console.tap("Double", "Bettor 2 follows", "Record the double")
    console.step("one card for the double")
    table.deal("KS 7H")
    console.tap("Stand")
    console.step("Dealer must draw")
    table.deal("6D")

    assert console.confirm() == [
        "Box 1 Bettor 1, Bonus Pairs On €5, Mixed Pay €30",
        "Box 1 Bettor 1, Insurance On €50 Take €50",
        "Box 1 Bettor 1, Hand 2 On €100 Take €100",
        "Box 1 Bettor 2, Hand 2 On €50 Take €50",
        "Box 1 Bettor 1, Hand 1 Doubled to €200 Pay €200",
        "Box 1 Bettor 2, Hand 1 On €50 Pay €50",
    ]
    assert (table.result().dealer_id, table.result().flags) == ("11", ())

    console.tap("Same as last round")
    console.shows("#duty", "Round 2")
    assert sorted((s.bet, s.bettor, s.amount) for s in table.result().stakes) == [
        ("main", 1, 100),
        ("main", 2, 50),
        ("pairs", 1, 5),
    ]


def test_a_keypad_alone_plays_a_round_at_one_key_for_each_stand(served, open_console):
    console = open_console(served.url)
    console.press("2", "/", "4", "5", ".", ".")
    console.shows("[data-box='5']", "In play")
    served.deal("TS 5C 7H 9D 4D")
    console.step("Box 2, 19")
    console.press("Enter")
    console.step("Box 5, 9")
    served.deal("7C")
    console.step("Box 5, 16")
    console.press("Enter")
    console.step("Dealer must draw")
    served.deal("KH")
    console.step("Check the round")
    console.press("0", ".")

    assert console.payouts() == ["Box 5 Take the stake", "Box 2 On €100 Pay €100"]
    console.press("Enter", "*", "7", "1")
    console.shows("dialog", "Round 1 · Settled · dealt by 11")


def test_chips_on_their_way_to_the_minimum_and_pairs_before_the_bet_raise_nothing(serve_table, open_console):
    table = serve_table(LIMITS)
    console = open_console(table.url)
    console.tap("Pairs, bettor 1", "Chip 5")
    console.shows(".chosen-box", "still needs its main bet")
    console.tap(re.compile("^Bettor 1"), "Chip 5")
    console.shows(".chosen-box", "still under the minimum")
    console.tap("Chip 5")
    console.shows("#fixes", "Bet €10 on Box 1")
    console.tap("Chip 500")
    console.shows(".chosen-box", "€510 on box 1 is over the maximum of €500")
    assert table.result().flags == ()

    console.tap("Record it")
    console.shows("#alerts", "over its maximum")


def test_a_supervisor_rules_in_two_taps_and_a_dealer_cannot(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 9D")
    console.tap("Stand")
    console.step("Dealer must draw")
    served.deal("KH")
    console.confirm()
    served.deal("4C")
    console.shows("#alerts", "Dealer drew 4♣")
    console.step("Round held")
    assert console.page.evaluate("() => window.tones") > 0

    console.tap("Supervisor rules")
    console.page.get_by_label("Staff id").fill("12")
    console.page.get_by_label("PIN").fill("2222")
    console.press("Enter")
    console.shows("dialog", "Only a supervisor")
    console.prove("91")
    console.shows("dialog.review", "Pay €100")
    console.tap("Suggested Burn the card", "Confirm the ruling")

    assert console.payouts() == ["Box 1 On €100 Pay €100"]
    assert [(ruling.action, ruling.by) for ruling in served.result().rulings] == [("burn", "91")]
    probe = f"{served.url}/console/supervisor/pictures/none"
    wait_for(lambda: console.page.request.get(probe).status == 401, "the supervisor's sign-in to end")


def test_an_earlier_held_round_waits_in_a_list(served, open_console):
    for _ in range(2):
        bet(served, 1)
        served.deal("TS 7H 9D")
        served.key("stand", box=1)
        served.key("clear")
    console = open_console(served.url)
    console.tap("Supervisor · 2 held")
    console.prove("91")
    console.shows("dialog.review", "Round 2 · Held")
    console.tap("Other rounds", "Round 1")
    console.shows("dialog.review", "Round 1 · Held")
    console.tap("Void the round", "Confirm the ruling")
    console.shows("#tools", "1 held")
    assert [served.result(number).status for number in (1, 2)] == ["void", "held"]


def test_a_supervisor_sees_the_picture_corrects_a_face_and_changes_the_limits(serve_table, open_console):
    served = serve_table(layout=default_layout())
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 9D")
    served.key("stand", box=1)
    Image.new("RGB", (320, 180), "green").save(jpeg := io.BytesIO(), "JPEG")
    PictureBuffer(served.service.config.data).add(Shot(time.time()), jpeg.getvalue())
    served.deal("KH 4C")
    wait_for(lambda: (served.service.recall(1) or {}).get("pictures"), "the picture to be kept")
    console.tap("Supervisor rules")
    console.prove("91")
    console.expect(console.page.locator("dialog.review img")).to_have_js_property("naturalWidth", 320)

    console.tap("Another ruling", "Correct a card's face", "king of hearts", re.compile("^6$"), "6♥")
    console.page.get_by_label("Reason").fill("Misread by the shoe")
    console.tap("Confirm the ruling")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]
    assert served.result().dealer.cards == ("7H", "6H", "4C")
    assert served.result().rulings[0].why == "Misread by the shoe"

    console.tap("New stakes")
    console.step("Place your bets")
    console.tap(re.compile("^Supervisor$"))
    console.prove("91")
    console.tap("Change the limits", "Bet", *"25", "Record", *"900", "Record")
    wait_for(lambda: served.ask(lambda referee: referee.limits.maximum) == 900, "the new limits")
    assert served.ask(lambda referee: referee.limits.minimum) == 25


def test_a_silent_flag_leaves_no_trace_on_the_console(serve_table, open_console):
    table = serve_table({"table.silent": ["card_mismatch"]})
    console = open_console(table.url)
    bet(table, 1)
    table.deal("TS 7H 9D")
    switch = Sensed("card_mismatch", Target(1), 3, shoe="9D", felt="AD")
    table.service.ask(lambda controller: controller.books.record(switch))
    console.tap("Stand")
    console.step("Dealer must draw")
    table.deal("KH")

    assert console.confirm() == ["Box 1 On €100 Pay €100"]
    assert [flag.silent for flag in table.result().flags] == [True]
    assert (console.page.inner_text("#alerts"), console.page.evaluate("() => window.tones")) == ("", 0)
    assert "mismatch" not in console.page.request.get(f"{table.url}/console/rounds/1").text()


def test_after_a_restart_the_dealer_signs_in_again_and_plays_on(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 9D")
    served.server.stop()
    with WebServer(create_app(served.service), port=served.server.port):
        console.prove("11")
        console.tap("Stand")
        console.step("Dealer must draw")


def test_a_forbidden_decision_is_recorded_only_on_purpose(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 5D")
    console.tap("Split Not allowed", "Close")
    assert served.result().flags == ()
    console.tap("Split Not allowed", "Record it")
    console.shows("#alerts", "split")
    assert [flag.code for flag in served.result().flags] == ["split_not_allowed"]


def test_an_undo_that_would_move_cards_is_confirmed_first(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 6H 9D")
    console.tap("Stand")
    console.step("Dealer")
    served.deal("TC 2D")
    console.sees({"Box 1": "19", "Dealer": "18"})
    console.press("Backspace")
    console.shows("dialog", "Undo: Stand on Box 1")
    assert served.result().hands[0].total == 19
    console.press("Enter")
    console.sees({"Box 1": "29"})


def test_slips_are_undone_and_cards_given_to_the_right_hand(served, open_console):
    console = open_console(served.url)
    bet(served, 1, 2)
    served.deal("TS 4C 7H 5D 5H")
    console.tap("Stand")
    console.step("Box 2, 9")
    console.tap("Undo")
    console.step("Box 1, 15")

    served.deal("KD")
    console.tap("Box 1 had stood")
    console.step("Box 2, 19")

    served.deal("TH")
    console.shows("[data-box='2']", "Bust")
    console.tap("Fix a mistake", "10 of hearts", "It went to another hand", "Dealer", "Confirm")
    assert console.payouts() == ["Box 2 On €100 Pay €100", "Box 1 On €100 Take €100"]
    assert "corrected" in served.result().marks


def test_an_unread_card_and_a_missed_stake_are_keyed_later(served, open_console):
    console = open_console(served.url)
    served.key("bet", box=1)
    served.deal("TS 7H ??")
    console.tap("Enter the card", re.compile("^9$"), "9♦")
    console.step("Box 1, 19")
    console.tap("Table", "Key a stake", "Box 1", "Bet", "Bettor 1")
    console.page.get_by_label("Amount").fill("35")
    console.tap("Record", "In time")
    console.shows("[data-box='1']", "€35")
    assert [(flag.code, flag.holds) for flag in served.result().flags] == [("late_change", False)]

    served.key("stand", box=1)
    served.deal("KH")
    console.tap("€35", *"90", "Record", "Too late")
    console.shows("#alerts", "Do not pay")
    assert [flag.code for flag in served.result(1).flags if flag.holds] == ["late_bet"]


def test_a_double_tap_stands_one_hand_and_not_the_next(served, open_console):
    console = open_console(served.url)
    bet(served, 1, 2)
    served.deal("TS 9C 7H 9D 9H")
    console.step("Box 1, 19")
    console.tap("Stand")
    console.step("Box 2, 18")
    console.button("Stand").click()
    console.button("Call supervisor").click()
    console.shows("#tools", "Supervisor called")
    assert [line for line in served.notation() if line.startswith("stand")] == ["stand 1"]


def test_a_command_whose_reply_is_lost_is_retried_and_acts_once(served, open_console):
    console = open_console(served.url)
    bet(served, 1, 2)
    sent = []

    def lose_first_reply(route):
        sent.append(route.request.post_data_json)
        response = route.fetch()
        route.abort() if len(sent) == 1 else route.fulfill(response=response)

    console.page.route("**/console/commands", lose_first_reply)
    console.shows("[data-box='2']", "€100")
    console.tap("Undo", "Call supervisor")
    console.shows("#tools", "Supervisor called")
    assert [command["do"] for command in sent] == ["undo", "undo", "call"]
    assert [stake.box for stake in served.result().stakes] == [1]


def test_a_cut_connection_is_shown_and_mends_itself(served, cable, open_console):
    console = open_console(cable.url)
    bet(served, 1)
    cable.is_cut = True
    console.shows("#alerts", "No connection to the table")
    served.deal("TS 7H 9D")
    cable.is_cut = False
    console.step("Box 1, 19")
    console.tap("Stand")
    console.step("Dealer must draw")


def test_a_handover_is_one_action_and_the_table_is_run_from_the_menu(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 9D")
    served.key("stand", box=1)
    served.deal("KH")
    console.tap("Hand over")
    console.prove("12")
    console.shows("#duty", "Dealer 2")
    console.confirm()
    console.tap("Same as last round")
    console.shows("#duty", "Round 2")
    console.step("Burn a card")
    served.deal("2C")
    console.step("Place your bets")
    assert "2♣" not in console.page.inner_text("body")
    assert [served.result(number).dealer_id for number in (1, 2)] == ["11", "12"]
    console.tap("Take off")

    for taps, step in [
        (("Table", "Pause"), "paused"),
        (("Resume play",), "Place your bets"),
        (("Table", "Close the table"), "closed"),
        (("Open the table",), "Place your bets"),
        (("Table", "Start shuffling"), "shuffling"),
        (("Shuffle finished",), "Burn a card"),
    ]:
        console.tap(*taps)
        console.step(step)

    console.tap("Table", "Sign out")
    console.shows("dialog", "Sign in at Blackjack 7")
    assert served.ask(lambda referee: referee.dealer) is None


def test_the_tables_question_is_sounded_and_answered_after_the_sweep(served, open_console):
    console = open_console(served.url)
    bet(served, 1)
    served.deal("TS 7H 9D")
    served.key("stand", box=1)
    served.deal("??")
    served.key("clear")
    console.shows(".question", "Which card is it?")
    assert console.page.evaluate("() => window.tones") > 0
    console.tap("Show round 1")
    console.shows("dialog", "Box 1")
    console.press("*", "0", "1", "1", "3", "2")
    console.tap("Check round 1")
    console.sees({"Dealer": "7♥ K♥"})
    console.tap("Confirm")
    assert console.payouts(".due") == ["Box 1 On €100 Pay €100"]


def test_shadow_mode_shows_no_hold(serve_table, open_console):
    table = serve_table({"table.shadow": True})
    console = open_console(table.url)
    bet(table, 1)
    table.deal("TS 7H 9D")
    table.key("stand", box=1)
    table.deal("KH 4C")
    table.key("call")
    console.shows("#tools", "Supervisor called")
    console.shows("#duty", "Shadow mode")
    assert [flag.code for flag in table.result().flags] == ["dealer_overdraw"]
    assert (console.page.inner_text("#alerts"), console.page.evaluate("() => window.tones")) == ("", 0)


def test_every_word_comes_from_the_catalogue_and_none_rides_the_heartbeat(
    serve_table, open_console, tmp_path
):
    def in_greek(text):
        return re.sub(r"(\{\w+\})|[A-Za-z]", lambda found: found[1] or "λ", text)

    own = [key for key in catalogue() if key.startswith("console.")]
    lines = [f'{key} = "{in_greek(catalogue()[key])}"' for key in own]
    (tmp_path / "texts.toml").write_text("\n".join(['held = "Wait"', *lines]), "utf-8")
    table = serve_table({"display.texts": tmp_path / "texts.toml", "table.name": "7"})
    console = open_console(table.url, staff_id=None)

    def english_at(selector):
        console.page.locator(selector).first.wait_for()
        return set(re.findall(r"[A-Za-z]{2,}", console.page.inner_text("body").replace("Dealer 1", "")))

    assert english_at("dialog input") == set()
    for field, typed in enumerate(("11", "1111")):
        console.page.locator("dialog input").nth(field).fill(typed)
    console.press("Enter")
    assert english_at(".betting") == set()
    table.play("bet:1 8S AH 8D")
    assert english_at(".insurance") == set()
    table.play("split:1 3C double:1.1 KS 7H stand:1.2 6D")
    assert english_at(".check") == set()
    for keys, selector in [("11", ".mend .parts"), ("1", ".mend .card"), ("*0.", ".payouts"), ("*", ".menu")]:
        console.press(*keys)
        assert english_at(selector) == set()

    latest = {}
    table.service.subscribe(latest.__setitem__)
    table.ask(lambda _: None)
    assert latest["status"].texts == {"held": "Wait"}


@pytest.mark.parametrize("path", ["console", "technician"])
def test_a_table_with_no_staff_says_how_to_enrol(serve_table, open_screen, path):
    page = open_screen(f"{serve_table(enrolled=False).url}/{path}")
    assert "table-controller staff add" in page.locator("dialog").inner_text()
