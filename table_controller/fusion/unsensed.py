"""Questions about what no sensor has told: a face, insurance, and who followed a double or a split."""

from dataclasses import replace
from itertools import combinations

from table_controller.fusion.questions import Choice, Doubt, Outcome, doubt, name
from table_controller.game import events
from table_controller.game.cards import DECK, show_card
from table_controller.game.events import Double, Insert, Split, Target
from table_controller.game.felt import Felt
from table_controller.game.sheet.rules import HouseRules

MAX_LISTED_BACKERS = 3
_FACES = tuple(Choice(card, show_card(card)) for card in DECK)


def about_face(round_number: int, number: int, to: Target, holds_payouts: bool) -> Doubt:
    outcomes = {face: Outcome((events.Mend(events.Face(number, face), round_number),)) for face in DECK}
    text = f"A card for {name(to)} was not read. Which card is it?"
    return doubt("face", text, round_number, outcomes, _FACES, to, number, holds_payouts=holds_payouts)


def about_insurance(round_number: int) -> Doubt:
    choices = (Choice("no", "Nobody insured"), Choice("keyed", "I have keyed it now"))
    text = "No insurance is keyed. If somebody insured, key it as down in time."
    return doubt("insurance", text, round_number, {}, choices)


def about_followers(
    round_number: int, before: int, decision: Split | Double, felt: Felt, rules: HouseRules
) -> Doubt | None:
    """None if no back bettor has a say. One who declined a split stays on the first hand alone."""
    is_split, at = isinstance(decision, Split), Target(decision.box, decision.hand)
    box, hand = felt.boxes.get(decision.box), felt.hand_at(*at)
    is_optional = rules.back_bettor_may_decline_split if is_split else rules.back_bettor_may_decline_double
    if not (box and hand and is_optional):
        return None
    left_behind = box.declined_split if is_split else hand.not_staked_by
    backers = [bettor for bettor in sorted(box.bets)[1:] if bettor not in left_behind]
    if not backers:
        return None
    # On a crowded box, other mixtures are keyed.
    sizes = range(1, len(backers) + 1) if len(backers) <= MAX_LISTED_BACKERS else (1, len(backers))
    choices, outcomes = [Choice("yes", "Yes, all of them")], {}
    for group in (group for size in sizes for group in combinations(backers, size)):
        words = [str(bettor) for bettor in group]
        choices.append(Choice("without " + " ".join(words), "All but bettor " + " and ".join(words)))
        outcomes[choices[-1].id] = Outcome((Insert(before, replace(decision, without=group), round_number),))
    whose = name(at, len(felt.hands_of(at.box)) > 1 + is_split)
    text = f"Did every bettor on {whose} follow the {'split' if is_split else 'double'}?"
    return doubt("followers", text, round_number, outcomes, tuple(choices), at, before)
