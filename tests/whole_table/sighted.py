"""A dealer's hands at a whole table with a camera: the shoe's bytes, and hand-written sightings."""

import itertools

from table_controller.vision import sightings
from table_controller.vision.layout import default_layout

LAYOUT = default_layout()
_TICK_S = 0.25
_BOX_STEP_MM, _DEALER_STEP_MM = (20, 30), (70, 0)


class Sighted:
    """Box 0 is the dealer, and a place is (across, along) from a box's anchor."""

    def __init__(self, table, after_each=lambda: None):
        self.table, self.asked = table, []
        self.lying = {}  # track: (box, place)
        self.first_card_mm = (0, 0)
        self._after_each, self._tracks, self._backs = after_each, itertools.count(1), set()
        self.see(sightings.CameraHealth, "ok")
        self.see(sightings.FeltEmpty)

    def _look(self):
        if (question := self.table.controller.fusion.question) and question not in self.asked:
            self.asked.append(question)
        self._after_each()

    def wait(self, seconds):
        for _ in range(ticks := max(1, round(seconds / _TICK_S))):
            self.table.wait(seconds / ticks)
            self._look()

    def see(self, kind, *details):
        self.table.take(kind(self.table.now_s, *details))
        self._look()

    def draw(self, face):
        self.table.hear(self.table.message(face), after_s=0)
        self._look()

    def _lay(self, track, box, turn_deg):
        others = [place for other, (on, place) in self.lying.items() if on == box and other != track]
        step = _BOX_STEP_MM if box else _DEALER_STEP_MM
        place = (others[-1][0] + step[0], others[-1][1] + step[1]) if others else self.first_card_mm
        self.lying[track] = box, place
        return self._sighting_of(track, turn_deg)

    def _sighting_of(self, track, turn_deg=0):
        box, place = self.lying[track]
        area = LAYOUT.area(box or "dealer")
        point = area.to_felt(*place)
        angle_deg = (area.axis_deg + turn_deg) % 180
        return *point, LAYOUT.zone_at(*point), angle_deg, turn_deg > 45, self.table.now_s

    def land(self, face, box, turn_deg=0):
        """With no `face`, it lies face down."""
        track = next(self._tracks)
        if face:
            self.see(sightings.CardRested, track, face, 0.99, True, *self._lay(track, box, turn_deg))
        else:
            self._backs.add(track)
            self.see(sightings.BackRested, track, 0.99, *self._lay(track, box, turn_deg))
        return track

    def deal(self, face, box, turn_deg=0, is_down=False, shoe_late_s=0):
        """`shoe_late_s` is how long after the card is seen the shoe speaks."""
        if not shoe_late_s:
            self.draw(face)
            self.wait(0.5)
        track = self.land(None if is_down else face, box, turn_deg)
        if shoe_late_s:
            self.wait(shoe_late_s)
            self.draw(face)
        self.wait(0.5)
        return track

    def play(self, cards):
        """`8S:1 6H:0` deals the 8♠ to box 1, then the 6♥ to the dealer."""
        return [self.deal(card[:2], int(card[3:])) for card in cards.split()]

    def move(self, track, box):
        self.see(sightings.CardMoved, track, *self._lay(track, box, 0))

    def turn_over(self, back, face):
        self.see(sightings.BackGone, back)
        self.lying[track := next(self._tracks)] = self.lying.pop(back)
        self.see(sightings.CardRested, track, face, 0.99, True, *self._sighting_of(track))

    def take_box(self, box):
        for track in [track for track, (on, _) in self.lying.items() if on == box]:
            del self.lying[track]
            self.see(sightings.BackGone if track in self._backs else sightings.CardGone, track)

    def sweep(self):
        self.wait(3)
        for box in sorted({box for box, _ in self.lying.values()}, key=lambda box: (not box, box)):
            self.take_box(box)
            self.wait(0.25)
        self.see(sightings.FeltEmpty)
        self.wait(3)

    def answer(self, kind, choice):
        question = self.table.console["question"]
        assert question["kind"] == kind
        self.table.key("answer", question=question["id"], choice=choice)
