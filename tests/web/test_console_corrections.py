"""A dealer checks rounds at the console and makes them match the felt: Chromium, against a real table."""

import re
import time

import pytest

from benchmarks.servers import wait_for
from table_controller.vision import sightings
from table_controller.vision.layout import default_layout

LAYOUT = default_layout()
SMALL_TABLET = {"width": 1024, "height": 768}


@pytest.fixture
def console(served, open_console):
    return open_console(served.url)


def test_payouts_wait_for_one_tap_on_a_screen_that_sets_out_the_round(served, console):
    served.key("bet", box=1, amount="100")
    served.key("bet", box=1, amount="25")
    served.key("pairs", box=1, amount="5")
    served.key("bet", box=2)
    served.deal("6S 5C AH 5D 6H")
    served.key("insure", box=2)
    served.key("double", box=1, without=[2])
    served.play("9C double:2 2C 7D")

    console.step("Check the round")
    console.sees(
        {
            "Dealer": "18 A♥ 7♦",
            "Box 1": "20 6♠ 5♦ 9♣ Doubled Bettor 1 €100 + €100 Bettor 2 €25"
            " Bettor 1, Bonus Pairs €5 Not insured",
            "Box 2": "13 5♣ 6♥ 2♣ Doubled Two stakes Insurance In play",
        }
    )
    console.shows(".reasons", "No camera saw this round")
    console.press("Enter", ".")
    console.tap("Call supervisor")
    console.shows("#tools", "Supervisor called")
    assert served.result().payouts == ()
    console.press("0", ".")
    assert console.payouts()[:2] == ["Box 2 Insurance Take the stake", "Box 2 Bet Doubled Take two stakes"]


def test_a_card_drawn_during_a_restart_is_added_by_touch(served, open_console):
    served.play("bet:1 TS 9C 6H")
    served = served.restart()
    console = open_console(served.url)
    console.shows("#alerts", "The table restarted")
    served.play("stand:1 KD")
    console.shows(".reasons", "The table restarted")

    console.tap("Box 1 16", "A card", re.compile("^5$"), "5♦", "As card 3")
    console.sees({"Box 1": "21 10♠ 6♥ 5♦"})
    console.shows("#fixes", "Adding 5♦")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]


def test_a_card_lost_in_the_deal_is_added_by_keypad_and_the_rest_find_their_hands(served, console):
    served.play("bet:1 bet:2 TS 9C 8H 7D")
    console.step("Deal to Box 2")
    console.press("*", "4")
    console.sees({"Dealer": "8♥", "Box 2": "9♣"})
    # Box 2's first card was a five, so the nine is the dealer's.
    console.press("2", "1", "3", "0", "5", "1")
    console.sees({"Dealer": "9♣", "Box 1": "10♠ 8♥", "Box 2": "5♠ 7♦"})
    console.press("Enter")
    console.step("Box 1, 18")


def test_a_card_that_came_twice_is_dropped_in_one_tap(served, console):
    served.play("bet:1 6S 9C 2H")
    served.draw("6D", times=2)
    console.shows("#alerts", "came twice")
    console.tap("Only one 6♦")
    console.step("Box 1, 14")
    served.play("stand:1 KD")
    assert console.confirm() == ["Box 1 On €100 Take €100"]


def test_a_card_drawn_during_a_pause_is_asked_about(served, console):
    served.play("bet:1 TS 9C 6H")
    console.tap("Table", "Pause")
    console.step("paused")
    served.draw("5D")
    console.shows(".question", "Was it dealt?")
    console.tap("Resume play", "Yes")
    console.step("Dealer must draw")
    served.deal("KD")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]


def test_a_burn_on_either_side_of_the_shuffle_key_is_put_right(served, console):
    console.tap("Table", "Start shuffling")
    console.step("shuffling")
    served.draw("2C")
    console.tap("Shuffle finished")
    console.step("Place your bets")
    console.tap("Table", "Burn the next card")
    console.step("Burn a card")
    served.play("bet:1 TS 9C")
    console.tap("Fix a mistake", "Burn 2", "I dealt it")
    console.sees({"Box 1": "10♠", "Dealer": "9♣"})
    console.tap("Done")
    served.play("QH stand:1 KD")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]

    served.play("bet:1 3C")
    console.tap("Table", "Shoe shuffled")
    served.deal("TS 9C")
    console.tap("Fix a mistake", "3 of clubs", "It was a burn", "Burn 2", "I dealt it")
    console.sees({"Box 1": "10♠", "Dealer": "9♣"})
    assert "3♣" not in console.page.inner_text("body")


def test_cards_dealt_before_the_stakes_begin_the_next_round(served, console):
    served.play("bet:1 TS 7H 9D stand:1 KH")
    console.confirm()
    served.deal("5S 6C")
    console.shows("#alerts", "Dealer drew")
    console.tap("I dealt a new round", "Box 1", *"50", "Record", "These are the stakes")
    console.shows("#duty", "Round 2")
    served.deal("4H")
    console.step("Box 1, 9")
    console.shows("[data-box='1']", "€50")
    assert (served.result(1).status, served.nets(1)) == ("settled", [100])


def test_same_as_last_round_asks_about_cards_that_are_already_out(served, console):
    served.play("bet:1 TS 7H 9D stand:1 KH")
    console.confirm()
    served.deal("5S")
    console.step("Round held")
    console.tap("Same as last round", "I dealt that to the new round")
    console.step("Deal to Dealer")
    served.play("7C 4H KS stand:1 KD")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]

    console.tap("New stakes")
    console.step("Place your bets")
    served.deal("6S 8C")
    console.shows("#tools", "1 held")
    console.tap("Same as last round", "I dealt that to the new round")
    console.shows("[data-box='1']", "6♠")
    console.step("Deal to Box 1")
    assert served.ask(lambda referee: (referee.round, list(referee.held))) == (3, [])


def test_decisions_are_added_and_taken_back(served, console):
    served.play("bet:1 6S 7H 5D 9C stand:1 KH")
    console.tap("Box 1 20", "It doubled")
    console.sees({"Box 1": "€100 + €100"})
    console.tap("Doubled", "That did not happen")
    console.shows("#fixes", "Taking a decision back")
    assert not served.result().hands[0].doubled
    console.tap("Undo")
    console.sees({"Box 1": "€100 + €100"})
    assert console.confirm() == ["Box 1 Doubled to €200 Pay €200"]


class Camera:
    """Stands in for the vision process: each card is drawn from the shoe, then seen where it lands."""

    def __init__(self, served):
        self.served, self.boxes = served, []
        self.see(sightings.CameraHealth, "ok")
        self.see(sightings.FeltEmpty)

    def see(self, kind, *details):
        self.served.service.put(kind(time.monotonic(), *details))

    def deal(self, face, box, turn_deg=0):
        area, place = LAYOUT.area(box or "dealer"), self.boxes.count(box)
        point = area.to_felt(*((20 * place, 30 * place) if box else (70 * place, 0)))
        angle = (area.axis_deg + turn_deg) % 180
        self.boxes.append(box)
        self.served.draw(face)
        lying = (*point, LAYOUT.zone_at(*point), angle, area.is_sideways(angle), time.monotonic())
        self.see(sightings.CardRested, len(self.boxes), face, 0.99, True, *lying)
        wait_for(lambda: self.served.ask(lambda referee: referee.cards_dealt) == len(self.boxes), face)


def test_what_the_camera_took_for_a_double_or_a_surrender_is_denied(serve_table, open_console):
    served = serve_table(layout=LAYOUT)
    console, camera = open_console(served.url), Camera(served)
    served.play("bet:1 bet:3")
    for card in [("5S", 1), ("TD", 3), ("7H", 0), ("6S", 1), ("6C", 3), ("9D", 1, 62)]:
        camera.deal(*card)
    console.tap("Fix a mistake", re.compile(r"^Doubled \(not keyed\)"), "That did not happen", "Done")

    for track in (2, 5):
        camera.see(sightings.CardGone, track)
    console.shows(".question", "Did it surrender?")
    camera.deal("KH", 0)
    console.tap(re.compile("^No$"))
    console.tap("Supervisor rules")
    console.prove("91")
    console.tap(
        "Check round 1", "Confirm The screen matches", re.compile("Dismiss|Let .*stand"), "Confirm the ruling"
    )
    assert console.payouts() == ["Box 3 On €100 Take €100", "Box 1 On €100 Pay €100"]


def test_a_sweep_on_sixteen_floods_the_console_and_sounds_until_the_dealer_draws(serve_table, open_console):
    served = serve_table(layout=LAYOUT)
    console, camera = open_console(served.url), Camera(served)
    served.play("bet:1 bet:3")
    for card in [("TS", 1), ("9D", 3), ("6H", 0), ("4S", 1), ("9C", 3), ("5S", 1), ("TH", 0)]:
        camera.deal(*card)
    console.step("Dealer must draw")
    console.press("*")
    time.sleep(0.7)  # Cards that go sooner than this were taken before the dealer's last one landed.
    for track in (1, 4, 6):
        camera.see(sightings.CardGone, track)
    alarm = console.page.locator("#urgent:popover-open")
    console.expect(alarm).to_contain_text("the dealer has 16 and must draw")
    assert alarm.bounding_box() == {"x": 0, "y": 0, **console.page.viewport_size}
    wait_for(lambda: console.page.evaluate("window.tones") >= 5, "the sound")
    console.tap(re.compile("^Close$"))
    camera.deal("2C", 0)
    console.expect(alarm).to_have_count(0)


def test_a_swept_round_is_corrected_confirmed_and_paid_while_the_next_is_played(served, console, open_screen):
    display = open_screen(f"{served.url}/display")
    served.play("bet:1 TS 9C 6H stand:1 KD bet:2 9S 8H 7C")
    console.shows("#alerts", "Round 1 is not confirmed")
    console.press("0", "-")
    console.tap("Box 1 16", "A card", re.compile("^5$"), "5♦", "As card 3")
    console.sees({"Box 1": "21"})
    console.tap("€100", *"10", "Record")
    console.shows("dialog h2", "Held")
    console.tap("Undo Bet €10 on Box 1")
    console.shows("dialog h2", "To be confirmed")
    console.tap("Confirm")
    console.shows(".due", "Round 1 is decided")
    assert console.payouts(".due") == ["Box 1 On €100 Pay €100"]
    console.expect(display.locator("#due")).to_contain_text(re.compile(r"Round 1 is decided.*Box 1.*\+€100"))

    console.step("Box 2, 16")
    console.press("0", "+")
    console.expect(console.page.locator("#alerts")).to_be_empty()
    console.expect(display.locator("#due")).to_be_empty()


def test_a_ruling_after_the_sweep_says_what_changed_and_stakes_outlive_a_void(served, console):
    served.play("bet:1 TS 7H 9D stand:1 KH")
    console.confirm()
    console.tap("New stakes")
    console.step("Place your bets")
    console.tap(re.compile("^Supervisor$"))
    console.prove("91")
    console.tap("Round 1", "Another ruling", "Void the round", "Confirm the ruling")
    console.shows(".due", "Round 1 is void")
    console.shows(".due", "Was: Pay €100. If that was done: Take €100")
    console.tap("Paid and taken", "Fix a mistake", "Done", "Same as last round")
    console.shows("[data-box='1']", "€100")


def test_a_keyed_amount_changed_after_the_cards_waits_for_a_supervisor(served, console):
    served.play("bet:1 8S 9C 8D stand:1 TD")
    console.tap("€100", *"10", "Record", "In time")
    console.shows("#alerts", "Do not pay")
    assert [flag.code for flag in served.result().flags] == ["late_change"]


def test_stop_dealing_outlasts_the_next_stakes(served, console):
    served.play("bet:1 TS 6H 9D stand:1 5C")
    served.key("clear")
    served.play("bet:1")
    console.shows("#duty", "Round 2")
    console.shows("#alerts", "Stop dealing. Round 1 is held.")
    console.step("Stop dealing")


def test_one_bettor_surrenders_and_another_plays_on(serve_table, open_console, tmp_path):
    (tmp_path / "house.toml").write_text('extends = "mkd"\nsurrender_binds_box = false')
    served = serve_table({"table.rules": str(tmp_path / "house.toml")})
    console = open_console(served.url)
    served.play("bet:1 bet:1 TS 9C 6H")
    console.tap("Surrender", "Bettor 2 surrenders", "Record the surrender")
    wait_for(lambda: "surrender" in served.notation()[-1], "the surrender")
    served.deal("5D KD")
    console.sees({"Box 1": "Surrendered: bettor 1"})
    assert console.confirm() == ["Box 1 Bettor 1 On €100 Take €50", "Box 1 Bettor 2 On €100 Pay €100"]


UNREADABLE = """([cards, within]) => [...document.querySelectorAll(cards)].filter((card) => {
    const at = card.getBoundingClientRect(), room = card.closest(within).getBoundingClientRect();
    const isInside = at.left >= room.left && at.right <= room.right
        && at.top >= room.top && at.bottom <= Math.min(room.bottom, innerHeight);
    return !isInside || parseFloat(getComputedStyle(card).fontSize) < 16;
}).length"""


def test_four_split_hands_at_a_full_table_are_legible_on_a_small_tablet(serve_table, open_console):
    served = serve_table()
    console = open_console(served.url)
    console.page.set_viewport_size(SMALL_TABLET)
    served.play(
        " ".join(f"bet:{box}" for box in range(1, 8)) + " 8S TC TD TH TS JC JD 7H 8D 9C 9D 9H 9S QC QD"
    )
    served.play("split:1 8C split:1 8H split:1 3C double:1.1 KS 2D 2H 3S 4D stand:1.2 KH stand:1.3 5C KC")
    console.step("Box 2, 19")
    console.expect(console.page.locator("[data-box='1'] [data-card]")).to_have_count(13)
    assert console.page.evaluate(UNREADABLE, ["[data-box='1'] [data-card]", ".box"]) == 0

    served.play(" ".join(f"stand:{box}" for box in range(2, 8)) + " KD")
    console.expect(console.page.locator(".record .index")).to_have_count(27)
    assert console.page.evaluate(UNREADABLE, [".record .index", ".record"]) == 0
