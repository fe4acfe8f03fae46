"""Counted stakes and a mispay on the console in Chromium. The sightings are hand-written."""

import time

from table_controller.vision.layout import default_layout
from table_controller.vision.sightings import SeenStack, StacksHidden, StacksSeen
from tests.whole_table.chipped import prove

LAYOUT = default_layout()


def stand(table, box, *amounts):
    x_mm, y_mm = LAYOUT.boxes[box - 1].circle_mm
    stacks = tuple(
        SeenStack(x_mm + 40 * place, y_mm, 3, amount.strip("?"), 0.6 if "?" in amount else 0.99)
        for place, amount in enumerate(amounts)
    )
    now_s = time.monotonic()
    for sighting in (StacksHidden(now_s, "left", box), StacksSeen(now_s, "left", box, stacks, now_s)):
        table.service.ask(lambda controller, seen=sighting: controller.take(seen, controller.books.now))


def test_stakes_are_counted_and_a_mispay_stays_up_until_it_is_ruled_on(serve_table, open_console):
    table = serve_table({"table.maximum": 200, "table.confirm_every_round": False}, layout=LAYOUT)
    table.service.ask(lambda controller: prove(controller.fusion.stakes.known))
    console = open_console(table.url)
    for box, amount in ((1, "75"), (2, "15?"), (4, "300")):
        stand(table, box, amount)
    console.shows("[data-box='1']", "Counted€75")
    console.shows("[data-box='2']", "?")
    console.shows("[data-box='4'] .outside", "€300")
    for box in (1, 2):
        table.key("bet", box=box)
    table.deal("TS 9S 9H QS KS")
    console.shows("#alerts", "Box 2: is the bet 15?")
    console.tap("Yes")
    table.play("stand:1 stand:2 8C")
    assert console.payouts() == ["Box 2 On €15 Pay €15", "Box 1 On €75 Pay €75"]
    stand(table, 1, "75", "100")
    console.shows("#alerts", "Check box 1. Box 1 was paid too much: take 25 to put it right.")
    assert len(console.payouts()) == 2
    console.tap("Supervisor rules")
    console.prove("91")
    console.button("The difference has been put right").wait_for()
    console.tap("The difference has been put right", "Confirm")
    console.expect(console.page.locator("#alerts")).not_to_contain_text("Check box")
