"""Hole cards, side bets and the other house rules, on the console and the display of a real table."""

import re

import pytest

from benchmarks.servers import wait_for


@pytest.fixture
def house(serve_table, open_console, open_screen, tmp_path):
    """A table under `mkd` with these lines changed, its console and its display."""

    def open_house(*lines, has_display=True):
        (tmp_path / "house.toml").write_text("\n".join(['extends = "mkd"', *lines]))
        served = serve_table({"table.rules": str(tmp_path / "house.toml")})
        display = has_display and open_screen(f"{served.url}/display", (640, 360))
        return served, open_console(served.url), display

    return open_house


def faces(page, selector):
    return page.locator(selector).get_by_role("img").evaluate_all("all => all.map((card) => card.ariaLabel)")


@pytest.mark.parametrize(("dealt", "cards"), [("second", "TS 9D 3C 8H"), ("first", "TS 8H 3C 9D")])
def test_a_hole_card_is_on_no_screen_until_it_is_turned(house, dealt, cards):
    served, console, display = house('hole_card = "no_peek"', f'hole_card_dealt = "{dealt}"')
    lying = ["9 of diamonds", "face-down card"][:: 1 if dealt == "second" else -1]
    served.play("bet:1")
    for card in cards.split():
        if card == "8H":
            console.step("Deal the hole card, face down")
            console.expect(display.get_by_role("status")).to_have_text("No more bets")
        served.deal(card)
    served.play("7S stand:1")
    console.step("Turn the hole card")
    console.expect(display.get_by_role("status")).to_have_text("Dealer to play")
    assert faces(display, "#dealer") == faces(console.page, ".box.dealer") == lying

    console.tap("Fix a mistake", "face-down card")
    console.shows("dialog", "The hole card on Dealer")
    assert not any(re.search("8H|8♥|8 of hearts", page.content()) for page in (console.page, display))
    console.press("*", "*", ".", ".")
    console.expect(display.locator("#dealer .total")).to_have_text("17")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]


def test_a_peek_that_finds_a_blackjack_is_keyed_and_one_that_does_not_needs_no_key(house):
    served, console, display = house('hole_card = "peek"')
    console.expect(display.locator("#rules")).to_contain_text("Dealer peeks under an ace or a ten")
    served.play("bet:1 TS KD 9C AH")
    console.tap("Blackjack? Turn it over")
    assert served.result().dealer.cards == ("KD",)
    console.tap("Yes, it is face up")
    assert console.confirm() == ["Box 1 On €100 Take €100"]

    served.play("bet:1 TS KD 9C 8H")
    console.tap("Stand", "Hole card turned")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]


def test_a_card_to_a_box_after_the_hole_card_was_turned_is_ruled_on(house):
    served, console, _ = house('hole_card = "no_peek"', has_display=False)
    served.play("bet:1 TS 9D 3C 8H")
    console.step("Box 1, 13")
    console.press("*", "/", "4", "Enter")
    console.step("Check the round")
    served.deal("8S")
    console.tap("8 of spades", "It went to another hand", "Box 1", "Confirm The screen matches")
    console.shows(".error", "hole card")
    console.tap("Supervisor rules")
    console.prove("91")
    console.tap("Suggested", "Confirm the ruling")
    assert console.payouts() == ["Box 1 On €100 Pay €100"]


def test_a_blackjack_that_the_peek_missed_is_ruled_on_with_what_to_give_back(house):
    served, console, _ = house('hole_card = "peek"', has_display=False)
    served.play("bet:1 6S KD 5C AH double:1 9H")
    console.tap("Hole card turned")
    console.shows(".error", "peek should have found")
    console.tap("Supervisor rules")
    console.prove("91")
    console.expect(console.page.locator(".costs")).to_contain_text(re.compile("€200.*€100"))
    console.tap("Suggested", "Confirm the ruling")
    assert console.confirm() == ["Box 1 Doubled to €200 Take €100"]


def test_a_hole_card_that_the_table_missed_is_added_unseen_and_read_when_turned(house):
    served, console, _ = house('hole_card = "no_peek"', has_display=False)
    served.play("bet:1 TS 9D 3C")
    console.step("Deal the hole card")
    console.tap("Fix a mistake", "Dealer 9", "The hole card, still face down", "Done")
    console.step("Box 1, 13")
    served.play("7S stand:1")
    console.tap("Hole card turned", "Enter the card", re.compile("^8$"), "8♥")
    assert console.confirm() == ["Box 1 On €100 Pay €100"]


def test_even_money_a_double_for_less_and_rounded_insurance(house):
    served, console, display = house(
        "even_money = true", "double_for_less = true", "insurance_rounds_up = true", "smallest_chip = 5"
    )
    served.key("bets", stakes=[{"box": 1, "amount": "100"}, {"box": 2, "amount": "25"}])
    served.deal("AS 6C AH KD 5D")
    console.tap("Even money Box 1", "✓ Even money Box 1", re.compile("^Even money Box 1"), "Insure Box 2")
    console.shows("[data-box='2']", "Insurance €15")
    console.tap("Double for less", *"10", "Record")
    console.step("one card for the double")
    served.deal("9S 7D")
    console.sees({"Box 1": "Even money", "Box 2": "€25 + €10"})
    console.expect(display.locator("[data-box='1']")).to_contain_text("Even money")
    console.expect(display.locator("[data-box='2']")).to_contain_text("Doubled for €10")
    assert console.confirm() == [
        "Box 2 Insurance On €15 Take €15",
        "Box 2 Bet Doubled to €35 Pay €35",
        "Box 1 On €100 Pay €100",
    ]


def test_forgotten_even_money_and_a_double_for_less_are_added_afterwards(house):
    served, console, _ = house("even_money = true", "double_for_less = true", has_display=False)
    served.play("bet:1 bet:2 AS 6C AH KD 5D 9S stand:2 7D")
    console.tap("Box 2 20", "It doubled for less", *"40", "Record")
    console.sees({"Box 2": "€100 + €40"})
    assert console.confirm() == ["Box 2 Doubled to €140 Pay €140", "Box 1 On €100 Pay €150"]

    console.tap("Fix a mistake", "Box 1 21", "It took even money")
    console.shows("dialog h2", "Held")
    console.tap(re.compile("^Even money"), "That did not happen")
    console.sees({"Box 1": "Not insured"})


def test_boxes_are_served_as_they_decide(house):
    served, console, display = house('play_order = "as_decided"')
    served.play("bet:1 bet:2 TS 5C 7H 9D 4D")
    console.expect(display.get_by_role("status")).to_have_text("All boxes to play")
    console.step("Box 1")
    console.press("2", ".", "/")
    wait_for(lambda: served.notation()[-1].startswith("hit 2"), "the hit")
    served.deal("KS")
    console.shows("[data-box='2']", "19")
    console.press("2")
    console.button("Double Not allowed").wait_for()
    console.tap("Stand Box 2", "Stand Box 1")
    console.step("Dealer must draw")
    served.deal("KH")
    assert console.confirm() == ["Box 2 On €100 Pay €100", "Box 1 On €100 Pay €100"]


def test_side_bets_need_no_code_of_their_own(house):
    served, console, display = house('side_bets = ["21+3", "lucky_ladies"]')
    console.tap("Chip 100", "21+3, bettor 1", "Chip 5", "Lucky Ladies, bettor 1", "Chip 5")
    console.shows("#fixes", "Lucky Ladies €5 on Box 1")
    console.expect(display.locator("[data-box='1']")).to_contain_text("21+3 €5")
    served.play("TS 7S 9S stand:1 KD")
    console.sees({"Box 1": "21+3 €5"})
    assert sorted(console.confirm()) == [
        "Box 1 21+3 On €5, Flush Pay €25",
        "Box 1 Bet On €100 Pay €100",
        "Box 1 Lucky Ladies On €5 Take €5",
    ]
    console.expect(display.locator("[data-box='1']")).to_contain_text("21+3 +€25")
    console.tap("Same as last round")
    console.shows("#duty", "Round 2")
    console.shows("[data-box='1']", "Lucky Ladies €5")


def test_pay_tables_take_turns_and_an_old_translation_still_names_bonus_pairs(
    serve_table, open_screen, tmp_path
):
    (tmp_path / "house.toml").write_text('extends = "mkd"\nside_bets = ["lucky_lucky"]')
    (tmp_path / "texts.toml").write_text('pairs = "Paare"\npairs_mixed = "Gemischt"')
    served = serve_table(
        {"table.rules": str(tmp_path / "house.toml"), "display.texts": tmp_path / "texts.toml"}
    )
    every_ms = "const every = setInterval; window.setInterval = (act) => every(act, 300);"
    panel = open_screen(f"{served.url}/display", script=every_ms).locator("#side-bet")
    for words in (r"Paare.*Gemischt 6:1", r"Lucky Lucky.*200:1"):
        panel.filter(has_text=re.compile(words)).wait_for()


def test_a_player_is_seated_on_two_boxes_and_named_on_no_display(house):
    served, console, display = house("bettors_per_box = 1")
    console.press("*", "/", "5", "2")
    console.page.get_by_label("Loyalty number").fill("<b>Ann</b>")
    console.press("Enter")
    console.shows("[data-box='2']", "<b>Ann</b>")
    console.press("*", "/", "5", "3")
    console.tap("<b>Ann</b>")
    console.shows("[data-box='3']", "<b>Ann</b>")
    console.press("*", "/", "5", "2", "Enter")
    console.expect(console.page.locator(".seated")).to_have_count(1)
    served.play("bet:3 TS")
    console.expect(display.get_by_role("status")).to_have_text("No more bets")
    assert "Ann" not in display.content() + served.service.ask(lambda table: table.state.model_dump_json())
