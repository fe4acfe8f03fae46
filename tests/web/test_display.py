"""The players' display in Chromium."""

import pytest
from fastapi import Request, WebSocket

from table_controller.game.cards import DECK
from table_controller.web.display import display_page
from table_controller.web.feed import Feed
from table_controller.web.server import WebServer
from table_controller.web.site import new_app

LANDSCAPE, PORTRAIT = (1920, 1080), (1080, 1920)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


def box(page, number):
    return page.get_by_role("region", name=f"Box {number}")


def test_a_round_is_shown_from_stakes_to_results(serve_table, open_screen, expect):
    table = serve_table({"table.minimum": 10, "table.maximum": 1000})
    page = open_screen(f"{table.url}/display", LANDSCAPE)
    for text in ("Blackjack 7", "€1,000", "Blackjack pays 3:2", "Place your bets", "25:1"):
        expect(page.locator("body")).to_contain_text(text)
    table.key("bet", box=1, amount="100")
    table.key("bet", box=1, amount="12.50")
    table.key("bet", box=2)
    table.key("bet", box=3)
    table.deal("AS AD TC 9H 6D KH 6C")

    expect(box(page, 1)).to_contain_text("7/17")
    expect(box(page, 1)).to_contain_text("To play")
    expect(box(page, 1).get_by_role("img", name="ace of spades")).to_have_text("A♠")
    expect(page.get_by_role("status")).to_have_text("Box 1 to play")
    assert box(page, 1).bounding_box()["x"] > box(page, 7).bounding_box()["x"]

    table.key("double", box=1, without=[2])
    table.deal("3S")
    table.key("surrender", box=3)
    table.deal("TD")
    expect(page.get_by_role("status")).to_have_text("The dealer is checking the round")
    expect(box(page, 1)).not_to_contain_text("+€")
    table.key("confirm")
    expect(box(page, 1).get_by_role("listitem", name="Bettor 1")).to_contain_text("+€200")
    expect(box(page, 1).get_by_role("listitem", name="Bettor 2")).to_contain_text("+€12.50")
    expect(box(page, 1)).to_contain_text("Doubled")
    expect(box(page, 2)).to_contain_text("Wins 3:2")
    expect(box(page, 3)).to_contain_text("Loses half")
    expect(page.locator("#recent li")).to_have_text(["19"])

    table.key("bet", box=1)
    expect(box(page, 2).get_by_role("listitem", name="Blackjack")).to_have_text("★")


def test_a_double_with_no_amount_reads_as_two_stakes(served, open_screen, expect):
    page = open_screen(f"{served.url}/display", LANDSCAPE)
    served.key("bets", stakes=[{"box": 1}, {"box": 2}])
    served.play("6S 5C 9H 5D 6H double:1 TC double:2 2C KD")
    served.key("confirm")
    expect(box(page, 1)).to_contain_text("Wins two stakes")
    expect(box(page, 2)).to_contain_text("Loses two stakes")


def test_a_held_round_keeps_its_cards_and_gives_no_reason(served, open_screen, expect):
    page = open_screen(f"{served.url}/display", LANDSCAPE)
    served.key("bet", box=1, amount="100")
    served.deal("TS 7H 9D")
    served.key("stand", box=1)
    served.deal("KH")
    served.key("confirm")
    expect(box(page, 1)).to_contain_text("+€100")
    served.deal("4C")

    expect(page.get_by_role("status")).to_have_text("A supervisor is on the way")
    expect(box(page, 1).locator(".total")).to_have_text("19")
    text = page.inner_text("body").lower()
    assert not any(word in text for word in ("+€", "€100", "win", "drew", "overdraw"))


def test_a_cut_connection_hides_the_old_totals_until_it_mends(served, cable, open_screen, expect):
    page = open_screen(f"{cable.url}/display", LANDSCAPE)
    served.key("bet", box=1, amount="100")
    served.deal("TS 7H 4D")
    expect(box(page, 1).locator(".total")).to_have_text("14")

    cable.is_cut = True
    expect(page.get_by_role("alert")).to_contain_text("out of date")
    assert page.locator(".total, .card").count() == 0
    served.deal("5C")
    cable.is_cut = False
    expect(box(page, 1).locator(".total")).to_have_text("19")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_house_gets_its_own_words_numbers_and_direction(serve_table, open_screen, expect, tmp_path):
    texts = tmp_path / "texts.toml"
    texts.write_text('box_to_play = "دور الخانة {box}"\ndealer = "<b>الموزع</b>"', encoding="utf-16")
    settings = {"display.texts": texts, "display.locale": "ar-EG", "table.currency": "EGP"}
    table = serve_table(settings | {"table.name": "<img src=x>"})
    page = open_screen(f"{table.url}/display", LANDSCAPE)
    table.key("bet", box=1, amount="1250.50")
    table.deal("TS 7H 4D")

    expect(page.get_by_role("status")).to_have_text("دور الخانة ١")
    expect(page.locator("[data-box='1']")).to_contain_text("١٬٢٥٠٫٥٠")
    expect(page.locator("#dealer h2")).to_have_text("<b>الموزع</b>")
    expect(page.locator("h1")).to_have_text("<img src=x>")
    assert page.get_attribute("html", "dir") == "rtl"
    first, last = (page.locator(f"[data-box='{number}']").bounding_box() for number in (1, 7))
    assert first["x"] > last["x"]


@pytest.fixture
def relayed(served):
    """A display fed only the public payloads, as the floor feeds one, and a state and a status to vary."""
    latest, feed, app = {}, Feed(), new_app()
    served.service.subscribe(latest.__setitem__)
    served.key("bet", box=1, amount="100")
    served.deal("TS 7H 9D")
    served.key("stand", box=1)
    served.deal("KH")
    served.key("confirm")
    served.key("clear")
    served.ask(lambda _: None)

    @app.get("/")
    def page(request: Request):
        return display_page(request, "/feed")

    @app.websocket("/feed")
    async def live(websocket: WebSocket):
        await feed.serve(websocket)

    with WebServer(app) as server:
        yield server.url, feed, latest["state"].model_dump(), latest["status"].model_dump()


def keep_alive(served, feed):
    served.service.subscribe(lambda name, value: name == "status" and feed.publish(name, value))


def test_only_a_fresh_heartbeat_makes_a_state_live(relayed, open_screen, expect):
    url, feed, state, status = relayed
    feed.publish("state", state)
    feed.publish("status", status, age_s=60)
    page = open_screen(url, LANDSCAPE)
    expect(page.locator("h1")).to_have_text("Blackjack 7")
    assert page.locator(".total").count() == 0

    feed.publish("status", status)
    expect(box(page, 1)).to_contain_text("+€100")
    # The feed itself stays up: it is the table that has fallen silent.
    expect(page.get_by_role("alert")).to_contain_text("out of date")


OUT_OF_PLACE = """() => [...document.querySelectorAll(".box")].flatMap((box) => {
    const edges = (element) => element.getBoundingClientRect();
    const shared = (a, b) =>
        Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
        Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
    const others = [...document.querySelectorAll(".box, #dealer, footer")].filter((other) => other !== box);
    const isOut = (at) =>
        shared(at, edges(box)) < 0.97 * shared(at, at) || others.some((other) => shared(at, edges(other)));
    const parts = [...box.querySelectorAll(".card, .score, .amount, .part")];
    return parts.filter((part) => isOut(edges(part))).map((part) => `${box.dataset.box} ${part.className}`);
})"""


def test_seven_boxes_of_four_long_hands_fit(served, relayed, open_screen, expect):
    url, feed, state, _ = relayed
    keep_alive(served, feed)
    places = [{"box": number, "hand": hand} for number in range(1, 8) for hand in range(1, 5)]
    hand = state["hands"][0] | {"cards": ["2S", "3D", "AC", "2H", "4C", "AD", "2D", "5S"], "total": 20}
    payout = state["payouts"][0] | {"net": "12500.50"}
    payouts = [payout | place | {"bettor": bettor} for place in places for bettor in (1, 2, 3)]
    feed.publish("state", state | {"hands": [hand | place for place in places], "payouts": payouts})
    for size in (LANDSCAPE, PORTRAIT):
        page = open_screen(url, size)
        expect(page.locator(".box .card")).to_have_count(7 * 4 * 8)
        assert page.evaluate(OUT_OF_PLACE) == []
        assert min(page.locator(".box .card").evaluate_all("all => all.map((c) => c.offsetWidth)")) >= 30
        expect(box(page, 4)).to_contain_text("+€50,002")
        page.close()


def test_the_page_does_not_grow(served, relayed, open_screen, expect):
    url, feed, state, _ = relayed
    keep_alive(served, feed)
    page = open_screen(url, (640, 360))
    browser_tools = page.context.new_cdp_session(page)

    def size_after(rounds):
        for number in rounds:
            hand = state["hands"][0] | {"cards": [DECK[number % 52], "9D"]}
            feed.publish("state", state | {"round": number, "hands": [hand]})
            page.locator("#name", has_text=f"Round {number}").wait_for()
        browser_tools.send("HeapProfiler.collectGarbage")
        return browser_tools.send("Memory.getDOMCounters")

    before, after = size_after(range(1, 3)), size_after(range(3, 55))
    assert after["nodes"] <= before["nodes"] + 50
    assert after["jsEventListeners"] <= before["jsEventListeners"]
