"""A table for fusion alone: the real referee, hand-written shoe events and sightings, and a virtual clock."""

from itertools import count

import pytest

from firmware_interface import events as wire
from table_controller.fusion.fusion import Fusion
from table_controller.fusion.settings import FusionSettings
from table_controller.game.notation import format_event, parse_line
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import load_rules
from table_controller.vision import sightings
from table_controller.vision.layout import default_layout

LAYOUT = default_layout()
DEALER_STEP_MM = (70, 0)


class Table:
    def __init__(self, rules="mkd", camera=True, step_mm=(20, 30), **settings):
        self.referee = Referee(load_rules(rules))
        self.settings = FusionSettings(layout=LAYOUT if camera else None, **settings)
        self.fusion = Fusion(self.referee, self._record, self.settings)
        self.step_mm = step_mm
        self.now_s = 100.0
        self.lines, self.flags, self.asked, self.paid = [], [], [], []
        self.lying = {}  # track: (box, across, along)
        self._tracks = count(1)
        self._looked_at = 0
        if camera:
            self.camera("ok")
            self.see(sightings.FeltEmpty)

    def _record(self, event):
        change = self.referee.apply(event)
        self.lines.append(format_event(event))
        self.flags += change.flags
        return change

    def _look(self):
        if (question := self.fusion.question) and question not in self.asked:
            self.asked.append(question)
        is_changed, self._looked_at = len(self.lines) > self._looked_at, len(self.lines)
        if is_changed and (payouts := self.result.payouts) and payouts not in self.paid[-1:]:
            self.paid.append(payouts)

    def restart(self):
        self.referee = Referee.restore(self.referee.checkpoint())
        self.fusion = Fusion(self.referee, self._record, self.settings)
        self.fusion.resumed(self.now_s)

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.now_s += 0.1
            self.fusion.tick(self.now_s)
            self._look()

    # The console

    def key(self, *lines):
        for line in lines:
            self.fusion.keyed(parse_line(line), self.now_s)
            self._look()

    def answer(self, kind, choice):
        assert self.fusion.question.kind == kind
        self.fusion.answer(self.fusion.question.id, choice, self.now_s)
        self._look()

    def confirm(self, gap, number=None):
        """The round has paid nothing for want of a witness, and the dealer now vouches for it."""
        result = self.referee.result(number)
        assert (gap in result.gaps, result.payouts) == (True, ())
        self.key(f"confirm round={result.round}")

    # The shoe

    def shoe(self, *events):
        for event in events:
            self.fusion.shoe(event, self.now_s)
            self._look()

    def draw(self, faces):
        for face in faces.split():
            self.shoe(wire.Card(face))
            self.wait(0.3)

    # The camera. Box 0 is the dealer; places are (across, along) in that box's area.

    def see(self, kind, *details):
        self.fusion.sighting(kind(self.now_s, *details), self.now_s)
        self._look()

    def camera(self, state):
        self.see(sightings.CameraHealth, state)

    def chips(self, *boxes):
        for box in boxes:
            self.see(sightings.ChipsChanged, box, True)

    def _place(self, track, box, at, turn_deg):
        self.lying[track] = (box, *at)
        area = LAYOUT.area(box or "dealer")
        point = area.to_felt(*at)
        return (*point, LAYOUT.zone_at(*point), (area.axis_deg + turn_deg) % 180, turn_deg > 45, self.now_s)

    def next_spot(self, box):
        on_box = [place[1:] for place in self.lying.values() if place[0] == box]
        step = self.step_mm if box else DEALER_STEP_MM
        return (on_box[-1][0] + step[0], on_box[-1][1] + step[1]) if on_box else (0, 0)

    def land(self, face, box, at=None, turn_deg=0, sure=True):
        track = next(self._tracks)
        place = self._place(track, box, at or self.next_spot(box), turn_deg)
        self.see(sightings.CardRested, track, face, 0.99 if sure else 0.6, sure, *place)
        return track

    def deal(self, face, box, at=None, turn_deg=0, seen_as=None, sure=True):
        self.shoe(wire.Card(face))
        self.wait(0.5)
        track = self.land(seen_as or face, box, at, turn_deg, sure)
        self.wait(0.5)
        self.let_settle()
        return track

    def let_settle(self):
        """Payouts wait a moment while the last card may only be pausing on its way."""
        for _ in range(20):
            if "weighing" in self.referee.kept(self.referee.round).play.marks:
                self.wait(0.1)

    def play(self, cards):
        """`8S:1 6H:0` deals the 8♠ to box 1, then the 6♥ to the dealer."""
        return [self.deal(card[:2], int(card[3:])) for card in cards.split()]

    def reread(self, track, face, confidence=0.99):
        self.see(sightings.CardRead, track, face, confidence, True)

    def move(self, track, box, at, turn_deg=0):
        self.see(sightings.CardMoved, track, *self._place(track, box, at, turn_deg))

    def take(self, *tracks):
        for track in tracks:
            del self.lying[track]
            self.see(sightings.CardGone, track)

    def take_box(self, box):
        self.take(*[track for track, place in self.lying.items() if place[0] == box])

    def sweep(self):
        self.wait(3)
        for box in (*range(1, 8), 0):
            self.take_box(box)
            self.wait(0.2)
        self.see(sightings.FeltEmpty)
        self.wait(3)

    # What came of it

    @property
    def result(self):
        return self.referee.result()

    @property
    def hands(self):
        """`{"1.1": "8S 3C", "dealer": "6H"}`."""
        result = self.result
        hands = {f"{hand.box}.{hand.hand}": " ".join(hand.cards) for hand in result.hands}
        return hands | {"dealer": " ".join(result.dealer.cards)}

    @property
    def errors(self):
        return [flag.code for flag in self.flags if flag.severity == "error"]

    @property
    def notices(self):
        return [flag.code for flag in self.flags if flag.severity == "notice"]

    @property
    def nets(self):
        return [str(payout.net) for payout in self.result.payouts]

    @property
    def is_settled_quietly(self):
        return (self.result.status, self.errors, self.asked) == ("settled", [], [])


@pytest.fixture
def new_table():
    return Table


@pytest.fixture
def table():
    return Table()


@pytest.fixture
def blind():
    """A table with no camera, whose house confirms only after a sign of trouble."""
    return Table(camera=False, confirm_every_round=False)
