"""Does the shoe's port open, and do cards come through it?"""

import time
from collections.abc import Callable, Iterator

from firmware_interface.card_table import open_decoder
from firmware_interface.codec import Decoder
from firmware_interface.diagnosis import Diagnosis
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import FaceToFollow, PossibleGap, ShoeEvent, UnreadCard, is_draw, to_json
from firmware_interface.formats import find_format
from firmware_interface.port import Port, PortError, check_port, stable_name
from table_controller.table.config import ShoeSection
from table_controller.table.doctor.finding import Finding, Verdict

CARDS_WANTED = 3
_NUMBERED_PORTS = ("/dev/ttyUSB", "/dev/ttyACM")


def check_shoe(shoe: ShoeSection | None, wait_s: float, tell: Callable[[str], object]) -> Iterator[Finding]:
    if shoe is None:
        yield Finding("shoe port", Verdict.SKIPPED, "The table has no shoe.")
        return
    baud = shoe.baud or find_format(shoe.format).baud
    try:
        check_port(shoe.port, baud)
        decoder = open_decoder(shoe.format, shoe.table, shoe.repeat_window_s)
        with Port(shoe.port, baud) as port:
            yield _judge_name(shoe.port, baud)
            if wait_s:
                tell(f"Draw {CARDS_WANTED} cards within {wait_s:g} s, and see that each is named rightly.")
                yield _await_cards(port, decoder, Diagnosis(shoe.format, baud), wait_s, tell)
            else:
                yield Finding("cards", Verdict.SKIPPED, "No card was waited for.")
    except (ShoeSetupError, PortError) as error:
        yield Finding("shoe port", Verdict.FAILED, str(error))


def _judge_name(url: str, baud: int) -> Finding:
    if not url.startswith(_NUMBERED_PORTS):
        return Finding("shoe port", Verdict.OK, f"{url} opens at {baud} baud.")
    better = stable_name(url)
    advice = "Install the udev rule, and use /dev/shoe." if better == url else f"Use {better}."
    return Finding(
        "shoe port", Verdict.WARNING, f"{url} opens, but replugging may change its number. {advice}"
    )


def _await_cards(
    port: Port, decoder: Decoder, diagnosis: Diagnosis, wait_s: float, tell: Callable[[str], object]
) -> Finding:
    deadline_s = time.monotonic() + wait_s
    events: list[ShoeEvent] = []
    heard = False
    while time.monotonic() < deadline_s and sum(map(is_draw, events)) < CARDS_WANTED:
        data = port.read()
        heard = heard or bool(data)
        for event in decoder.feed(data, time.monotonic()):
            if is_draw(event) or isinstance(event, PossibleGap):
                events.append(event)
            if face := to_json(event)["card"]:
                tell(face)
        diagnosis.observe(data, decoder.understood)
        if diagnosis.problem:
            return Finding("cards", Verdict.FAILED, diagnosis.problem)
    return Finding("cards", *_judge_cards(events, heard))


def _judge_cards(events: list[ShoeEvent], heard: bool) -> tuple[Verdict, str]:
    kinds = set(map(type, events))
    drawn = sum(map(is_draw, events))
    if PossibleGap in kinds:
        return Verdict.FAILED, "Messages arrive damaged. Check the cable, its ground, and any card table."
    if UnreadCard in kinds:
        return Verdict.FAILED, (
            "A card was drawn but not read. Clean the shoe's sensor, and check that the card table "
            "holds these decks (`table-controller shoe learn` makes one for tags)."
        )
    if FaceToFollow in kinds:
        return Verdict.FAILED, "The shoe holds its faces back. Set it to send each face as the card is drawn."
    if drawn >= CARDS_WANTED:
        return Verdict.OK, f"{drawn} cards arrived."
    if drawn:
        return (
            Verdict.WARNING,
            f"Only {drawn} of {CARDS_WANTED} cards arrived. If you drew more, check the shoe.",
        )
    if heard:
        return Verdict.FAILED, "Bytes arrived, but no card. Run `table-controller shoe detect`."
    return Verdict.FAILED, (
        "Nothing arrived. Check that the shoe is on and set to report every card, "
        "and try swapping pins 2 and 3 with a null-modem adapter."
    )
