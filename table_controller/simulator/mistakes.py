"""Every kind of mistake, as an edit of a round that was otherwise dealt by the book.

A planter returns the edited steps, or None if this round gives no opening for its mistake. The dealer plays
on as if nothing had happened, except after a forbidden decision or a missed peek, which is played out.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import points
from table_controller.simulator.play import Play, most_insurance, offers_even_money
from table_controller.simulator.script import DEALER, LIMITS, Step

Steps = list[Step]
_MINIMUM, _MAXIMUM = LIMITS["main"]


@dataclass(frozen=True)
class Mistake:
    title: str
    plant: Callable[[Play, Random], Steps | None]
    # With no camera a card goes to the hand in turn, so a card that went elsewhere cannot show.
    needs_camera: bool = False
    needs_stakes: bool = False
    # Whether the round's own payouts may rightly go out before the mistake comes to light.
    payable: bool = False
    is_possible: Callable[[HouseRules], bool] = lambda _: True


def _pick(play: Play, rng: Random, wanted: Callable[[Step], bool], start: int = 0) -> int | None:
    found = [index for index, step in enumerate(play.steps) if index >= start and wanted(step)]
    return rng.choice(found) if found else None


def _insert(play: Play, index: int, step: Step) -> Steps:
    return [*play.steps[:index], replace(step, planted=True), *play.steps[index:]]


def _change(play: Play, index: int, step: Step | None) -> Steps:
    return [*play.steps[:index], *([replace(step, planted=True)] if step else []), *play.steps[index + 1 :]]


def _dealer_draws(play: Play) -> list[int]:
    """The steps at which the dealer's hand grows after the opening deal, turning the hole card included."""
    return [
        index
        for index, step in enumerate(play.steps)
        if index >= play.opening_end and step.verb in ("deal", "reveal") and step.box == DEALER
    ]


def _is_face_up(step: Step) -> bool:
    return step.verb == "deal" and not step.down


def _hole(play: Play) -> int:
    return next(index for index, step in enumerate(play.steps) if step.down)


def _is_drawn_to(play: Play) -> bool:
    """Whether a box takes a card after the opening deal, which shows a camera that play has begun."""
    return any(step.verb == "deal" and step.box for step in play.steps[play.opening_end :])


def _extra_card(play: Play, rng: Random, *closed: str) -> Steps | None:
    if (index := _pick(play, rng, lambda step: step.closes in closed)) is None:
        return None
    last = play.steps[index]
    return _insert(play, index + 1, Step("deal", last.box, last.hand, play.draw()))


def _split_ace_extra_card(play: Play, rng: Random) -> Steps | None:
    return _extra_card(play, rng, "split_ace")


def _card_to_closed_hand(play: Play, rng: Random) -> Steps | None:
    return _extra_card(play, rng, rng.choice(("bust", "doubled", "on_21", "charlie")))


def _card_to_empty_box(play: Play, rng: Random) -> Steps | None:
    empty = [box for box in range(1, play.rules.boxes + 1) if box not in play.boxes]
    index = _pick(play, rng, lambda step: step.verb == "deal" and not step.sideways, play.opening_end)
    if not empty or index is None:
        return None
    return _insert(play, index, Step("deal", rng.choice(empty), 1, play.draw()))


def _hand_incomplete(play: Play, rng: Random) -> Steps | None:
    for index, step in enumerate(play.steps):
        hands = play.boxes[step.box].hands if step.box else []
        if (
            step.verb == "deal"
            and step.hand == len(hands) == 2 == len(hands[1].cards)
            and _dealer_draws(play)
        ):
            stood = Step("stand", step.box, 2)
            return [other for other in _change(play, index, None) if other != stood]
    return None


def _out_of_turn(play: Play, rng: Random) -> Steps | None:
    steps = play.steps
    if rng.random() < 0.5 or play.rules.play_order == "as_decided":
        # A box is missed on the second pass, and gets its card last.
        opening = [index for index in range(play.opening_end) if steps[index].verb == "deal"]
        seconds = [index for index in opening if steps[index].box][len(play.boxes) : -1]
        if not seconds:
            return None
        missed = rng.choice(seconds)
        late = replace(steps[missed], planted=True)
        return [*steps[:missed], *steps[missed + 1 : opening[-1] + 1], late, *steps[opening[-1] + 1 :]]
    if (stood := _pick(play, rng, lambda step: step.verb == "stand")) is None:
        return None
    passed = steps[stood]
    index = _pick(play, rng, lambda step: step.verb == "deal" and step.box > passed.box, stood)
    if index is None:
        return None
    return _insert(play, index + 1, Step("deal", passed.box, passed.hand, play.draw()))


def _dealer_overdraw(play: Play, rng: Random) -> Steps | None:
    if play.dealer.total < 17 or not play.has_live_hand:
        return None
    return _insert(play, len(play.steps) - 1, Step("deal", DEALER, 1, play.draw()))


def _dealer_stood_short(play: Play, rng: Random) -> Steps | None:
    draws = _dealer_draws(play)
    if not play.has_live_hand or len(draws) < 2 or play.steps[draws[-2]].total < rng.choice((14, 16, 16)):
        return None
    return [*play.steps[: draws[-1]], Step("clear", planted=True)]


def _played_out(play: Play, rng: Random) -> Steps | None:
    return play.steps if any(step.planted for step in play.steps) else None


def _peek_missed(play: Play, rng: Random) -> Steps | None:
    return _played_out(play, rng) if _is_drawn_to(play) and play.has_live_hand else None


def _hole_card_missing(play: Play, rng: Random) -> Steps | None:
    """The dealer plays as if the game had no hole card."""
    if not (_is_drawn_to(play) and play.has_live_hand):
        return None
    drawn_late = replace(play.steps[_hole(play)], down=False, planted=True)
    kept = (step for step in play.steps if not step.down and step.verb != "peek")
    return [drawn_late if step.verb == "reveal" else step for step in kept]


def _extra_hole_card(play: Play, rng: Random) -> Steps | None:
    if not play.has_live_hand:
        return None
    return _insert(play, _hole(play) + 1, Step("deal", card=play.draw(), down=True))


def _hole_card_exposed(play: Play, rng: Random) -> Steps | None:
    """It is dealt face up, or is turned while a box has still to draw.

    Turned early on a hand that stands, it would end the round: nothing tells that from every box standing.
    """
    if not (_is_drawn_to(play) and play.has_live_hand):
        return None
    hole = _hole(play)
    if rng.random() < 0.5 or len(play.dealer.cards) == 2:
        steps = _change(play, hole, replace(play.steps[hole], down=False))
    else:
        steps = _insert(play, play.opening_end, Step("reveal"))
    return [step for step in steps if step.planted or step.verb not in ("peek", "reveal")]


def _hole_card_mismatch(play: Play, rng: Random) -> Steps | None:
    return _switched(play, _hole(play)) if play.has_live_hand else None


def _surrender_not_allowed(play: Play, rng: Random) -> Steps | None:
    index = _pick(play, rng, lambda step: step.verb == "stand")
    if index is None:
        return None
    box = play.boxes[play.steps[index].box]
    if len(box.hands) > 1 or (play.rules.surrender and len(box.hands[0].cards) == 2):
        return None
    return _insert(play, index, Step("surrender", box.number))


def _insurance_not_allowed(play: Play, rng: Random) -> Steps | None:
    box = rng.choice(list(play.boxes.values()))
    if box.insurance or box.even_money or not play.has_live_hand:
        return None
    # Against an ace, only the amount can be wrong.
    amount = 2 * most_insurance(box.opening_stakes[1], play.rules) if points(play.upcard) == 1 else Decimal(5)
    return _insert(play, play.opening_end, Step("insure", box.number, amount=amount))


def _even_money_not_allowed(play: Play, rng: Random) -> Steps | None:
    box = rng.choice(list(play.boxes.values()))
    is_offered = offers_even_money(play.rules) and points(play.upcard) == 1
    has_blackjack = len(box.hands) == 1 and box.hands[0].is_blackjack
    if not has_blackjack or is_offered or not play.has_live_hand:
        return None
    return _insert(play, play.opening_end, Step("even_money", box.number))


def _first_card(play: Play) -> int:
    return next(index for index, step in enumerate(play.steps) if step.verb == "deal")


def _forbidden_side_bet(play: Play, rng: Random, name: str) -> Steps | None:
    # Where the bet is offered, it is wrong for want of a main bet.
    bet = play.rules.offered.get(name)
    boxes = [box for box in range(1, play.rules.boxes + 1) if (box in play.boxes) != bool(bet)]
    if not boxes:
        return None
    amount = (bet and (bet.minimum or bet.maximum)) or Decimal(10)
    return _insert(play, _first_card(play), Step("side", rng.choice(boxes), amount=amount, bet=name))


def _pairs_not_allowed(play: Play, rng: Random) -> Steps | None:
    return _forbidden_side_bet(play, rng, "pairs")


def _side_bet_not_allowed(play: Play, rng: Random) -> Steps | None:
    return _forbidden_side_bet(play, rng, rng.choice(sorted({*play.rules.offered, "21+3"} - {"pairs"})))


def _further_bet(play: Play, rng: Random, index: int, *, on_full_box: bool) -> Steps | None:
    box = rng.choice(list(play.boxes.values()))
    bettors = len(box.opening_stakes)
    if (bettors >= play.rules.bettors_per_box) != on_full_box:
        return None
    return _insert(play, index, Step("bet", box.number, bettor=bettors + 1, amount=_MINIMUM))


def _late_bet(play: Play, rng: Random) -> Steps | None:
    return _further_bet(play, rng, play.opening_end, on_full_box=False) if play.has_live_hand else None


def _too_many_bettors(play: Play, rng: Random) -> Steps | None:
    return _further_bet(play, rng, _first_card(play), on_full_box=True)


def _bet_outside_limits(play: Play, rng: Random) -> Steps | None:
    box = rng.choice(list(play.boxes.values()))
    if len(box.opening_stakes) > 1 or box.insurance:
        return None
    index = next(
        index for index, step in enumerate(play.steps) if step.verb == "bet" and step.box == box.number
    )
    amount = rng.choice((_MINIMUM / 2, _MAXIMUM * 2))
    return _change(play, index, replace(play.steps[index], amount=amount))


def _card_mismatch(play: Play, rng: Random) -> Steps | None:
    return _switched(play, _pick(play, rng, _is_face_up))


def _switched(play: Play, index: int | None) -> Steps | None:
    """The card is switched on its way, and play follows the one that lands."""
    if index is None or (drawn := play.draw()) == play.steps[index].card:
        return None
    return _change(play, index, replace(play.steps[index], shoe_says=drawn))


def _card_not_from_shoe(play: Play, rng: Random) -> Steps | None:
    index = _pick(play, rng, _is_face_up, _first_card(play) + 1)
    return None if index is None else _change(play, index, replace(play.steps[index], shoe_says="nothing"))


def _card_not_placed(play: Play, rng: Random) -> Steps | None:
    index = _pick(play, rng, lambda step: step.verb == "deal", _first_card(play) + 1)
    return None if index is None else _insert(play, index, Step("lose", card=play.draw()))


def _card_moved(play: Play, rng: Random) -> Steps | None:
    live = [box for box in play.boxes.values() if len(box.hands) == 1 and box.hands[0].is_live]
    if len(live) < 2:
        return None
    source, target = rng.sample(live, 2)
    step = Step("move", source.number, to_box=rng.choice((target.number, None)))
    return _insert(play, _dealer_draws(play)[0], step)


def _wrong_payout(play: Play, rng: Random) -> Steps | None:
    box = rng.choice(list(play.boxes.values()))
    won = [due for due in play.due() if due[:4] == (box.number, 1, 1, "main") and due.odds > 0]
    if len(box.hands) > 1 or not won or won[0].net is None:
        return None
    return _insert(play, len(play.steps) - 1, Step("paid", box.number, amount=won[0].net + _MINIMUM))


def _impossible_card(play: Play, rng: Random) -> Steps | None:
    """Nothing to edit: the shift has stacked the pack with one copy too many."""
    return play.steps


def _has_hole(rules: HouseRules) -> bool:
    return rules.hole_card != "none"


def _may_split(rules: HouseRules) -> bool:
    return rules.max_hands > 1


MISTAKES = {
    "split_ace_extra_card": Mistake(
        "A second card on a split ace",
        _split_ace_extra_card,
        needs_camera=True,
        payable=True,
        is_possible=lambda rules: _may_split(rules) and not rules.hit_split_aces,
    ),
    "dealer_stood_short": Mistake("The dealer stops short of 17", _dealer_stood_short),
    "dealer_overdraw": Mistake("The dealer draws on 17 or more", _dealer_overdraw, payable=True),
    "card_mismatch": Mistake("A card is switched", _card_mismatch, needs_camera=True),
    "card_to_closed_hand": Mistake(
        "A card on a finished hand", _card_to_closed_hand, needs_camera=True, payable=True
    ),
    "card_to_empty_box": Mistake("A card to an empty box", _card_to_empty_box, needs_camera=True),
    "hand_incomplete": Mistake(
        "A split hand is left with one card", _hand_incomplete, needs_camera=True, is_possible=_may_split
    ),
    "out_of_turn": Mistake("A card out of turn", _out_of_turn, needs_camera=True, payable=True),
    "double_not_allowed": Mistake("A forbidden double", _played_out),
    "split_not_allowed": Mistake("A forbidden split", _played_out, is_possible=_may_split),
    "stand_not_allowed": Mistake(
        "A stand on 11 or under", _played_out, is_possible=lambda rules: rules.must_draw_to_12
    ),
    "surrender_not_allowed": Mistake("A forbidden surrender", _surrender_not_allowed),
    "insurance_not_allowed": Mistake("Forbidden insurance", _insurance_not_allowed, needs_stakes=True),
    "pairs_not_allowed": Mistake("A forbidden pairs bet", _pairs_not_allowed, needs_stakes=True),
    "side_bet_not_allowed": Mistake("A forbidden side bet", _side_bet_not_allowed, needs_stakes=True),
    "even_money_not_allowed": Mistake("Forbidden even money", _even_money_not_allowed, needs_stakes=True),
    "late_bet": Mistake(
        "A bet after the first card",
        _late_bet,
        needs_stakes=True,
        is_possible=lambda rules: rules.bettors_per_box > 1,
    ),
    "too_many_bettors": Mistake(
        "One bettor too many on a box",
        _too_many_bettors,
        needs_stakes=True,
        is_possible=lambda rules: rules.bettors_per_box <= 3,
    ),
    "bet_outside_limits": Mistake("A bet outside the limits", _bet_outside_limits, needs_stakes=True),
    "card_not_from_shoe": Mistake("A card from a sleeve", _card_not_from_shoe, needs_camera=True),
    "card_not_placed": Mistake("A drawn card vanishes", _card_not_placed, needs_camera=True, payable=True),
    "card_moved": Mistake("A card leaves its hand", _card_moved, needs_camera=True, payable=True),
    "wrong_payout": Mistake("A winner is overpaid", _wrong_payout, needs_stakes=True, payable=True),
    "impossible_card": Mistake(
        "One copy too many of a card",
        _impossible_card,
        is_possible=lambda rules: not rules.continuous_shuffler,
    ),
    "hole_card_missing": Mistake(
        "No hole card", _hole_card_missing, needs_camera=True, is_possible=_has_hole
    ),
    "extra_hole_card": Mistake("Two hole cards", _extra_hole_card, needs_camera=True, is_possible=_has_hole),
    "hole_card_exposed": Mistake(
        "The hole card is shown early", _hole_card_exposed, needs_camera=True, is_possible=_has_hole
    ),
    "hole_card_mismatch": Mistake(
        "The hole card is switched", _hole_card_mismatch, needs_camera=True, is_possible=_has_hole
    ),
    "peek_missed": Mistake(
        "The peek misses a blackjack",
        _peek_missed,
        is_possible=lambda rules: rules.hole_card in ("peek", "peek_ace"),
    ),
}


# A mistake of the first group may be joined by one of the second, which comes earlier in the round.
MADE_LATE = ("dealer_stood_short", "dealer_overdraw", "split_ace_extra_card", "card_to_closed_hand")
MADE_EARLY = (
    *("card_not_from_shoe", "card_not_placed", "card_to_empty_box", "card_to_closed_hand"),
    *("late_bet", "bet_outside_limits", "insurance_not_allowed"),
)


def possible_mistakes(rules: HouseRules, *, camera: bool = True) -> dict[str, Mistake]:
    """Those that can be made under these rules, and that the table has the means to see."""
    return {
        code: mistake
        for code, mistake in MISTAKES.items()
        if mistake.is_possible(rules) and (camera or not mistake.needs_camera)
    }
