"""Acts a script out: when each card leaves the shoe, where it lands, and whose arm is in the way."""

import math
from random import Random

from table_controller.simulator.hands import DECK
from table_controller.simulator.motion import Arm, Cue, Path, Performance, Piece, PieceKind, Pose
from table_controller.simulator.script import DEALER, ScriptedRound, Step
from table_controller.vision.layout import Area, Layout

SHOE_MOUTH = Pose(1335, 62, -90)
DISCARD_TRAY = Pose(405, 48, -90)
CHIP_FLOAT = Pose(900, 70)
_TURNED_OVER = Pose(1235, 150, -35)
_HAND_SPACING_MM = {1: 0, 2: 96, 3: 82, 4: 72}
# The boxes close in on each other towards the dealer, and split hands close in with them.
_ARC_RADIUS_MM = 700
# How much of a tucked hole card shows beside the upcard.
_TUCKED_MM = (8, 24)


def perform(script: ScriptedRound, layout: Layout, start_s: float, rng: Random) -> Performance:
    return _Stage(script, layout, start_s, rng).act()


class _Stage:
    """One method a verb. `now_s` is when the dealer is ready for the next step."""

    def __init__(self, script: ScriptedRound, layout: Layout, start_s: float, rng: Random) -> None:
        self.layout, self.rng, self.now_s = layout, rng, start_s + (2 if script.number == 1 else 0.3)
        self.show = Performance(script, start_s)
        self.card_interval_s = rng.uniform(0.5, 1.0)
        self.sloppiness = rng.uniform(0.6, 1.5)
        self.shoe_lag_s = rng.uniform(0.3, 0.9) if rng.random() < 0.05 else rng.uniform(0.01, 0.08)
        self.left = self._arm(DEALER, Pose(1110, -260), Pose(1240, 20))
        self.right = self._arm(DEALER, Pose(690, -260), Pose(600, 20))
        self.players: dict[int, Arm] = {}
        self.hands: dict[int, list[list[Piece]]] = {}
        self.stakes: dict[int, list[Piece]] = {}
        self.landed_s = start_s
        # The dealer's cards that lie face down, each with the step that dealt it.
        self.holes: list[tuple[Step, Piece]] = []

    def act(self) -> Performance:
        for step in self.show.script.steps:
            getattr(self, f"_{step.verb}")(step)
        for arm in self.show.arms:
            self._withdraw(arm)
        self.show.end_s = max(self.now_s, *(arm.path.free_s for arm in self.show.arms)) + 1.2
        return self.show

    # Between rounds

    def _spread(self, step: Step) -> None:
        self._cue(step)
        faces = DECK
        start_s = self.now_s + 1
        for index, face in enumerate(faces):
            bearing = (index / len(faces) - 0.5) * 120
            x, y = math.sin(math.radians(bearing)), math.cos(math.radians(bearing))
            place = Pose(900 + 560 * x, 60 + 560 * y, -bearing)
            at_s = start_s + 1.5 * index / len(faces)
            self.show.pieces.append(
                Piece("card", face, Path(place), at_s, at_s + 4, taken_s=at_s + 4),
            )
            if index % 8 == 0:
                self.right.path.go(at_s - 0.25, at_s, place)
        self.now_s = start_s + 7

    def _shuffle(self, step: Step) -> None:
        for arm, side in ((self.left, 1), (self.right, -1)):
            pile = self._piece("card", "back", Pose(900 + 70 * side, 290, 20 * side), self.now_s + 0.4)
            for riffle in range(3):
                at_s = self.now_s + 0.7 * riffle
                self._carry(
                    [pile], arm, at_s + 0.4, at_s + 0.7, Pose(900 + side * (40 + riffle % 2 * 40), 290)
                )
            self._remove([pile], arm, self.now_s + 2.3, SHOE_MOUTH)
        self.now_s += 3.2
        self._cue(step)
        self.now_s += 1

    def _burn(self, step: Step) -> None:
        """Face down from the shoe to the tray."""
        self._cue(step, self.shoe_lag_s)
        piece = self._piece("card", "cut" if step.verb == "cut" else "back", SHOE_MOUTH, self.now_s)
        self._remove([piece], self._free_arm(1), self.now_s, DISCARD_TRAY)
        self.now_s += 1.2

    _cut = _burn

    def _lose(self, step: Step) -> None:
        self._settle(0.3)
        self._burn(step)

    def _fill(self, step: Step) -> None:
        self._cue(step)
        for index, value in enumerate(("5", "25", "100", "25", "500")):
            stack = self._piece("chips", value, CHIP_FLOAT, self.now_s + 0.3 * index)
            place = Pose(780 + 55 * index, 300)
            self._carry([stack], self.right, stack.from_s, stack.from_s + 0.3, place)
            stack.taken_s = stack.until_s = self.now_s + 3
        self.now_s += 3.5

    def _resume(self, step: Step) -> None:
        self.now_s += 1
        self._cue(step)

    def _buy_in(self, step: Step) -> None:
        circle = Pose(*self.layout.boxes[step.box - 1].circle_mm)
        note = self._piece("note", "100", circle, self.now_s)
        self._carry([note], self.right, self.now_s + 0.6, self.now_s + 1.2, Pose(880, 300, 85))
        self._remove([note], self.right, self.now_s + 2, CHIP_FLOAT)
        chips = self._piece("chips", "25", CHIP_FLOAT, self.now_s + 2.6)
        chips.box = step.box
        self._carry([chips], self.right, chips.from_s, chips.from_s + 0.6, circle)
        player = self._player(step.box)
        self._remove([chips], player, self.now_s + 4.5, player.path.origin)
        self.now_s += 3.6

    # Money

    def _bet(self, step: Step) -> None:
        across = {"bet": (0, 30, -30)[(step.bettor - 1) % 3], "side": 78, "insure": 40 * step.bettor - 150}
        along = {"bet": -120 - 22 * (step.bettor > 1), "side": -92, "insure": 325}
        if step.verb == "insure":
            self._settle(0.5)
        self._stake(step, across[step.verb], along[step.verb])
        self.now_s += 0.25
        self._cue(step)
        self.now_s += 0.3 if step.verb == "insure" or step.planted else 0

    _side = _insure = _bet

    def _even_money(self, step: Step) -> None:
        self._stand(step)
        self.now_s += 0.3

    def _paid(self, step: Step) -> None:
        self._settle(2.5)
        self._cue(step)

    def _stake(self, step: Step, across_mm: float, along_mm: float) -> None:
        player = self._player(step.box)
        start_s = max(self.now_s, player.path.free_s)
        value = next(value for value in (500, 100, 25, 5, 0) if value <= (step.amount or 25)) or 5
        chips = self._piece("chips", str(value), player.path.origin, start_s)
        chips.box = step.box if step.verb == "bet" else 0
        self._carry([chips], player, start_s, start_s + 0.4, self._place(step.box, across_mm, along_mm))
        self.stakes.setdefault(step.box, []).append(chips)

    # Play

    def _deal(self, step: Step) -> None:
        hands = self.hands.setdefault(step.box, [[]])
        pile = hands[step.hand - 1]
        if step.down:
            self._deal_down(step, pile)
            return
        if not self.show.dealt:
            self.now_s += 0.8
        elif step.planted or (step.box != DEALER and len(pile) >= 2):
            # A player must see a card before asking for the next.
            self._settle(self.rng.uniform(0.4, 1.2))
            self._signal(step.box)
        elif step.box == DEALER and pile:
            self._settle(self.rng.uniform(0.1, 0.5))
        if step.box == DEALER and self.holes and not pile:
            place = self._beside(self.holes[0][1].path.last_pose, self.rng.uniform(*_TUCKED_MM))
        else:
            place = self._next_place(step.box, step.hand - 1, pile)
        if step.sideways:
            place = place._replace(angle_deg=place.angle_deg + 90)
        self._cue(step, self.shoe_lag_s)
        card = self._piece("card", step.card, SHOE_MOUTH, self.now_s)
        card.face_up_s, card.box = self.now_s + 0.15, step.box
        reach_s = 0.25 + math.dist(place[:2], _TURNED_OVER[:2]) / 3000 * self.rng.uniform(0.8, 1.3)
        self.landed_s = max(self.now_s + 0.2 + reach_s, self.landed_s + 0.3)
        card.path.go(self.now_s, self.now_s + 0.2, _TURNED_OVER)
        self._carry([card], self._free_arm(step.box), self.now_s + 0.2, self.landed_s, place)
        pile.append(card)
        self.show.dealt.append((step, card))
        self.now_s += self.card_interval_s * self.rng.uniform(0.85, 1.25)

    def _deal_down(self, step: Step, pile: list[Piece]) -> None:
        """Slid along the felt. The first goes under the upcard, if that is there; a second lies apart."""
        self._cue(step, self.shoe_lag_s)
        card, arm = self._piece("card", "back", SHOE_MOUTH, self.now_s), self._free_arm(DEALER)
        card.is_tucked = True
        place = self._place(DEALER, -72 if pile or self.holes else 0, 0)
        self.landed_s = max(self.now_s + 0.45, self.landed_s + 0.3)
        self._carry([card], arm, self.now_s, self.landed_s, place)
        self.now_s += self.card_interval_s * self.rng.uniform(1.1, 1.4)
        if pile and not self.holes:
            start_s = self.landed_s + self.rng.uniform(0.05, 0.4)
            self.landed_s = start_s + 0.25
            self._carry(
                [card],
                arm,
                start_s,
                self.landed_s,
                self._beside(pile[0].path.last_pose, -self.rng.uniform(*_TUCKED_MM)),
            )
            self._settle(0.1)
        self.holes.append((step, card))

    def _peek(self, step: Step) -> None:
        """Both cards go to the reader at the chip float's edge, an ace turned a quarter, and come back."""
        self._settle(self.rng.uniform(0.8, 1.4))
        cards = [self.holes[0][1], *self.hands[DEALER][0]]
        home = cards[-1].path.last_pose
        reader = Pose(home.x_mm - 30, home.y_mm - 45, home.angle_deg + 90 * step.sideways)
        back_s = self.now_s + 0.4 + self.rng.uniform(0.4, 1.0)
        self._carry(cards, self.left, self.now_s, self.now_s + 0.4, reader)
        self._carry(cards, self.left, back_s, back_s + 0.4, self._beside(home, 0))
        self._cue(step)
        self.landed_s = back_s + 0.4
        self._settle(0.2)

    def _reveal(self, step: Step) -> None:
        """The hole card is drawn out, turned, and laid beside the upcard."""
        self._settle(self.rng.uniform(0.4, 0.9))
        (dealt, back), pile = self.holes.pop(0), self.hands[DEALER][0]
        arm, lifted = self._free_arm(DEALER), self._beside(back.path.last_pose, -50)
        turned_s = self.now_s + 0.25
        self._carry([back], arm, self.now_s, turned_s, lifted)
        back.taken_s, back.until_s = self.now_s, turned_s
        card = self._piece("card", dealt.card, lifted, turned_s)
        self.now_s = self.landed_s = turned_s + 0.35
        self._carry([card], arm, turned_s, self.landed_s, self._next_place(DEALER, 0, pile))
        pile.append(card)
        self.show.dealt.append((dealt, card))
        self._cue(step)

    def _stand(self, step: Step) -> None:
        self._settle(self.rng.uniform(0.3, 0.7))
        self._signal(step.box)
        self._cue(step)

    _hit = _stand

    def _double(self, step: Step) -> None:
        self._settle(self.rng.uniform(0.4, 1.0))
        self._stake(step, -62, -120)
        self.now_s += 0.6
        self._cue(step)

    def _split(self, step: Step) -> None:
        self._double(step)
        hands = self.hands[step.box]
        index = step.hand - 1
        before = [self._slot_mm(position, len(hands)) for position in range(len(hands))]
        hands.insert(index + 1, [hands[index].pop()])
        before.insert(index, before[index])
        # The outer hands make room first, then the pair is drawn apart.
        for position in sorted(range(len(hands)), key=lambda other: other in (index, index + 1)):
            if not (pile := hands[position]):
                continue
            across_mm = self._slot_mm(position, len(hands))
            if position in (index, index + 1):
                place = self._place(step.box, across_mm, 0)
            else:
                area, top = self._area(step.box), pile[-1].path.last_pose
                across, along = area.to_local(top.x_mm, top.y_mm)
                place = Pose(*area.to_felt(across + across_mm - before[position], along), top.angle_deg)
            arm = self.left if position <= index else self.right
            start_s = max(self.now_s, arm.path.free_s) + 0.4
            self._carry(pile, arm, start_s, start_s + 0.35, place)
            self.landed_s = max(self.landed_s, start_s + 0.35)
        self._settle(self.rng.uniform(0.1, 0.5))

    def _surrender(self, step: Step) -> None:
        self._settle(self.rng.uniform(0.6, 1.2))
        self._cue(step)
        self.now_s += 0.4

    def _sweep(self, step: Step) -> None:
        self._settle(self.rng.uniform(0.9, 1.6))
        pile = self.hands[step.box][step.hand - 1]
        self._remove(pile, self._free_arm(step.box), self.now_s, DISCARD_TRAY)
        pile.clear()
        self.now_s += self.rng.uniform(0.8, 1.3)

    def _move(self, step: Step) -> None:
        self._settle(1.5)
        card = self.hands[step.box][step.hand - 1].pop()
        if step.to_box is None:
            self._remove([card], self._free_arm(step.box), self.now_s, DISCARD_TRAY)
        else:
            pile = self.hands[step.to_box][0]
            place = self._next_place(step.to_box, 0, pile)
            self._carry([card], self._free_arm(step.box), self.now_s, self.now_s + 0.6, place)
            pile.append(card)
        self.now_s += 1.5

    def _clear(self, step: Step) -> None:
        self._settle(self.rng.uniform(1.0, 1.6))
        self._pay()
        held: list[Piece] = []
        self.hands[DEALER][0] += [card for _, card in self.holes]
        boxes = sorted(self.hands, key=lambda box: (box == DEALER, box))
        for pile in (pile for box in boxes for pile in self.hands[box] if pile):
            stop = pile[0].path.last_pose
            arrive_s = self.now_s + self.rng.uniform(0.2, 0.35)
            self._gather(held, self.right, self.now_s, arrive_s, stop)
            for card in pile:
                card.taken_s = arrive_s
            held += pile
            self.now_s = arrive_s
        self._remove(held, self.right, self.now_s, DISCARD_TRAY)
        self.now_s += 0.6
        self._cue(step)

    def _pay(self) -> None:
        """Losing stakes go to the float. Winnings lie in the circle until the player takes them."""
        won = {due.box for due in self.show.script.due or () if due.odds >= 0 and due.bet == "main"}
        for box in sorted(self.stakes, reverse=True):
            arm, chips = self._free_arm(box), self.stakes[box]
            if box in won:
                paid = self._piece("chips", chips[0].look, CHIP_FLOAT, self.now_s)
                self._carry([paid], arm, self.now_s, self.now_s + 0.45, self._place(box, 42, -112))
                player = self._player(box)
                self._remove([paid, *chips], player, self.now_s + 1.2, player.path.origin)
            else:
                self._remove(chips, arm, self.now_s + 0.3, CHIP_FLOAT)
            self.now_s += 0.4
        self.now_s = max(self.now_s, self.right.path.free_s)

    # Places

    def _area(self, box: int) -> Area:
        return self.layout.area("dealer" if box == DEALER else box)

    def _place(self, box: int, across_mm: float, along_mm: float) -> Pose:
        area, error = self._area(box), self.rng.gauss
        across_mm += error(0, 2.5 * self.sloppiness)
        along_mm += error(0, 2.5 * self.sloppiness)
        return Pose(*area.to_felt(across_mm, along_mm), area.axis_deg + error(0, 4 * self.sloppiness))

    def _beside(self, pose: Pose, across_mm: float) -> Pose:
        """A place so far along the dealer's row from `pose`."""
        across, along = self._area(DEALER).to_local(*pose[:2])
        return self._place(DEALER, across + across_mm, along)

    def _slot_mm(self, position: int, count: int) -> float:
        # With more than seven boxes each is narrower, and its hands lie closer.
        width_mm = 288 * min(1, 7 / len(self.layout.boxes))
        spacing_mm = min(_HAND_SPACING_MM.get(count, 280 / count), width_mm / count)
        return (position - (count - 1) / 2) * spacing_mm

    def _next_place(self, box: int, position: int, pile: list[Piece]) -> Pose:
        count = len(self.hands[box])
        if not pile:
            spread_mm = 7 * self.sloppiness
            across_mm = self._slot_mm(position, count) + self.rng.gauss(0, spread_mm)
            return self._place(box, across_mm, self.rng.gauss(0, spread_mm))
        across_mm, along_mm = self._area(box).to_local(*pile[-1].path.last_pose[:2])
        if box == DEALER:
            return self._place(box, across_mm + (70 if len(pile) < 6 else 30), 0)
        # A cascade leaves the corner nearest the player showing. A long one is packed tighter.
        if count > 1:
            return self._place(box, across_mm * (1 - 35 / _ARC_RADIUS_MM), min(along_mm + 35, 275))
        return self._place(box, across_mm + (19 if len(pile) < 4 else -4), min(along_mm + 32, 275))

    # Arms

    def _arm(self, seat: int, shoulder: Pose, rest: Pose) -> Arm:
        self.show.arms.append(Arm(seat, shoulder, Path(rest)))
        return self.show.arms[-1]

    def _player(self, box: int) -> Arm:
        if box not in self.players:
            area = self._area(box)
            self.players[box] = self._arm(
                box, Pose(*area.to_felt(-110, -800)), Pose(*area.to_felt(-70, -330))
            )
        return self.players[box]

    def _free_arm(self, box: int) -> Arm:
        near, far = (self.left, self.right) if box in (1, 2, 3) else (self.right, self.left)
        return near if near.path.free_s <= max(self.now_s, far.path.free_s) else far

    def _signal(self, box: int) -> None:
        """A tap or a wave, which now and then strays over the cards."""
        if box != DEALER and self.rng.random() < 0.5:
            path, along_mm = self._player(box).path, self.rng.uniform(-110, 20)
            self._reach(self._player(box), self.now_s - 0.3, self._place(box, -40, along_mm))
            path.go(self.now_s - 0.3, self.now_s, self._place(box, 30, along_mm))

    def _withdraw(self, arm: Arm) -> None:
        if arm.path.last_pose != arm.path.origin:
            start_s = arm.path.free_s + self.rng.uniform(0.02, 0.15)
            arm.path.go(start_s, start_s + 0.35, arm.path.origin)

    def _reach(self, arm: Arm, at_s: float, to: Pose) -> None:
        if at_s - arm.path.free_s > 0.85:
            self._withdraw(arm)
        if arm.path.last_pose != to:
            arm.path.go(at_s - 0.35, at_s, to)

    @staticmethod
    def _grip(arm: Arm, pose: Pose) -> Pose:
        """The fingertips rest on the near half of what they hold."""
        distance_mm = math.dist(arm.shoulder[:2], pose[:2])
        return pose.towards(arm.shoulder, 8 / distance_mm)

    def _carry(self, pile: list[Piece], arm: Arm, start_s: float, end_s: float, to: Pose) -> None:
        """Slide the pile's top piece to `to`; the rest keep their places beneath it."""
        top = pile[-1].path.last_pose
        self._reach(arm, start_s, self._grip(arm, top))
        arm.path.go(start_s, end_s, self._grip(arm, to))
        for piece in pile[:-1]:
            x_mm, y_mm, angle_deg = piece.path.last_pose
            piece.path.go(
                start_s, end_s, Pose(x_mm + to.x_mm - top.x_mm, y_mm + to.y_mm - top.y_mm, angle_deg)
            )
        pile[-1].path.go(start_s, end_s, to)

    def _gather(self, pile: list[Piece], arm: Arm, start_s: float, end_s: float, to: Pose) -> None:
        arm.path.go(start_s, end_s, self._grip(arm, to))
        for piece in pile:
            piece.path.go(start_s, end_s, to._replace(angle_deg=to.angle_deg + self.rng.uniform(-12, 12)))

    def _remove(self, pile: list[Piece], arm: Arm, start_s: float, to: Pose) -> None:
        self._reach(arm, start_s, self._grip(arm, pile[-1].path.last_pose))
        start_s = max(start_s, arm.path.free_s)
        self._gather(pile, arm, start_s, start_s + 0.55, to)
        for piece in pile:
            piece.taken_s, piece.until_s = min(piece.taken_s, start_s), start_s + 0.55

    # Time

    def _settle(self, pause_s: float) -> None:
        self.now_s = max(self.now_s, self.landed_s + pause_s)

    def _piece(self, kind: PieceKind, look: str, at: Pose, from_s: float) -> Piece:
        self.show.pieces.append(Piece(kind, look, Path(at), from_s))
        return self.show.pieces[-1]

    def _cue(self, step: Step, lag_s: float = 0.0) -> None:
        """However late the shoe speaks, the dealer keys nothing before the card that prompted it."""
        earliest_s = self.show.cues[-1].at_s + 0.01 if self.show.cues else 0
        self.show.cues.append(Cue(max(self.now_s + lag_s, earliest_s), step))
