"""A round's phases, and all that moves it from one to the next.

    betting     stakes go down, and may change freely
    opening     two cards to each box, and one or two to the dealer
    offers      insurance, even money and early surrender are open, and the dealer peeks
    boxes       the boxes draw and decide
    dealer      the hole card is turned, and the dealer draws
    swept       the cards are gone
    called_off  the stakes were cleared before any card

The referee refuses nothing that happened, so a happening that a phase does not list leaves the round where it
is, and is flagged by whoever judged it. Whose turn it is within a phase is `sheet.order_of_play`'s to say.
"""

from typing import Literal, TypeAlias

from table_controller.game.felt import Felt, Phase

Happening: TypeAlias = Literal[
    "first_card", "all_dealt", "box_plays", "dealer_plays", "boxes_resume", "sweep"
]

TRANSITIONS: dict[Phase, dict[Happening, Phase]] = {
    "betting": {"first_card": "opening", "sweep": "called_off"},
    "opening": {"all_dealt": "offers", "box_plays": "boxes", "dealer_plays": "dealer", "sweep": "swept"},
    "offers": {"box_plays": "boxes", "dealer_plays": "dealer", "sweep": "swept"},
    "boxes": {"dealer_plays": "dealer", "sweep": "swept"},
    # A box that plays on shows that the hole card was turned too soon.
    "dealer": {"boxes_resume": "boxes", "sweep": "swept"},
    "swept": {},
    "called_off": {},
}


def advance(felt: Felt, happening: Happening) -> None:
    phase = felt.phase = TRANSITIONS[felt.phase].get(happening, felt.phase)
    felt.dealing, felt.swept = phase not in ("betting", "called_off"), phase in ("swept", "called_off")
