"""House rules in plain words."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from table_controller.game.money import format_amount
from table_controller.game.sheet.pay_tables import SideBet
from table_controller.game.sheet.rules import HouseRules, preset


class Point(NamedTuple):
    topic: str
    text: str
    settings: tuple[str, ...]
    to_confirm: bool


# The house's sheet is silent or unclear on these, or houses differ, and money depends on them.
_UNCONFIRMED_IN_ALL = {
    *("decks", "burn_cards", "boxes", "maximum_covers", "split_second_cards", "blackjack_after_split"),
    *("back_bettor_may_decline_double", "insurance_outlives_hand", "round_to_chip", "even_money"),
}
_UNCONFIRMED_IN_REGIONS = {
    "max_hands",
    "resplit_aces",
    "bettors_per_box",
    "insurance_rounds_up",
    "card_on_21",
    "charlie_cards",
}
_UNCONFIRMED = {
    "mkd": {"dealer_blackjack_takes", "resplit_aces", "back_bettor_may_decline_split"}
    | {"surrender_against_ace", "surrender_binds_box"},
    "european": {"dealer_blackjack_takes", "double_on", "doubled_ace_counts_11", "double_after_split"}
    | {"double_split_aces", "split_by", "insurance_closes_at_call"},
    "las-vegas": _UNCONFIRMED_IN_REGIONS
    | {"hole_card_dealt", "dealer_hits_soft_17", "blackjack_pays", "surrender", "must_draw_to_12"},
    "pennsylvania": _UNCONFIRMED_IN_REGIONS | {"hole_card", "double_for_less", "must_draw_to_12"},
    "uk": _UNCONFIRMED_IN_REGIONS
    | {"blackjack_pays", "double_on", "double_for_less", "surrender", "must_draw_to_12"},
    "australia": _UNCONFIRMED_IN_REGIONS
    | {
        "dealer_blackjack_takes",
        "dealer_hits_soft_17",
        "double_on",
        "doubled_ace_counts_11",
        "double_for_less",
    },
    "studio": _UNCONFIRMED_IN_REGIONS
    | {"hole_card", "dealer_blackjack_takes", "blackjack_pays", "double_for_less", "side_bets", "play_order"}
    | {"must_draw_to_12"},
}

_CHOICES: dict[str, dict[object, str]] = {
    "dealer_card": {
        "between": "One card to each box in order, one to the dealer, then each box's second.",
        "last": "Two cards to each box, one at a time, then one to the dealer.",
    },
    "hole_card": {
        "none": "No hole card: the dealer's second card comes after the boxes have played.",
        "peek": "The dealer has a hole card, and peeks under an ace or a ten. "
        "A blackjack ends the round, and takes only the opening bets.",
        "peek_ace": "The dealer has a hole card, and peeks under an ace only. "
        "A blackjack found there ends the round, and takes only the opening bets.",
        "no_peek": "The dealer has a hole card, and does not look at it until the boxes have played.",
    },
    "hole_card_dealt": {
        "second": "The dealer's second card is the hidden one, and ends the deal.",
        "first": "The dealer's first card is the hidden one. The second ends the deal, face up.",
    },
    "play_order": {
        "by_seat": "The boxes play in the order of their seats.",
        "as_decided": "The boxes are served in the order that they decide.",
    },
    "must_draw_to_12": {False: "A hand may stand on any total.", True: "A hand must draw on 11 or under."},
    "charlie_beats_blackjack": {
        True: "That beats even a dealer's blackjack.",
        False: "That loses to a dealer's blackjack.",
    },
    "double_with_ace": {True: "A hand with an ace may double.", False: "A hand with an ace may not double."},
    "double_for_less": {
        True: "A double may be for less than the stake.",
        False: "A double is for an equal stake.",
    },
    "even_money": {
        True: "A blackjack may take even money against an ace, if it would pay 3 to 2 or more.",
        False: "Even money is not offered.",
    },
    "insurance_rounds_up": {
        False: "Half the stake is not rounded up.",
        True: "Half the stake is rounded up to the smallest chip.",
    },
    "surrender_when": {
        "early": "That half is lost at once, whatever the dealer has.",
        "late": "It is called in turn, and a dealer's blackjack still takes the whole bet.",
    },
    "dealer_hits_soft_17": {
        False: "The dealer draws on 16 or less and stands on any 17.",
        True: "The dealer draws on 16 or less and on soft 17.",
    },
    "dealer_blackjack_takes": {
        "all": "A dealer's blackjack takes doubles and splits as well as the original bet.",
        "original": "A dealer's blackjack takes one opening bet from the box; all else goes back (OBO).",
        "original_and_busted": "A dealer's blackjack takes bust stakes, "
        "and an opening bet from each live hand (OBBO).",
        "busted_plus_one": "A dealer's blackjack takes bust stakes, and one opening bet from the box (BB+1).",
    },
    "maximum_covers": {
        "opening_bets": "The maximum covers a box's opening bets together; doubles and splits may exceed it.",
        "all_stakes": "The maximum covers all that is staked on a box, doubles and splits included.",
    },
    "card_on_21": {
        True: "A hand on 21 may draw, which brings a notice. A blackjack may not.",
        False: "A hand on 21, hard or soft, may not draw.",
    },
    "double_on": {
        "any_two": "Any two cards except a blackjack may double, for one card.",
        "under_12": "Two cards under 12, with an ace as 1, may double; a blackjack may not.",
        "9_to_11": "Two cards of 9 to 11, with an ace as 1, may double; a blackjack may not.",
        "10_or_11": "Two cards of 10 or 11, with an ace as 1, may double; a blackjack may not.",
        "none": "Not offered.",
    },
    "doubled_ace_counts_11": {
        True: "After the double's card, that ace may count 11 again.",
        False: "That ace stays 1 after the double's card.",
    },
    "double_after_split": {True: "A split hand may double.", False: "A split hand may not double."},
    "double_split_aces": {True: "A split ace may double.", False: "A split ace may not double."},
    "back_bettor_may_decline_double": {
        True: "A back bettor who does not follow keeps the single stake on the doubled hand.",
        False: "Every bettor must follow a double.",
    },
    "split_by": {
        "value": "Two cards of equal value may be split, a king and a queen too.",
        "rank": "Only two cards of the same rank may be split.",
    },
    "split_second_cards": {
        "in_turn": "Each split hand is played out before the next gets its second card.",
        "at_once": "Both hands get their second cards straight away, after every split.",
    },
    "hit_split_aces": {True: "A split ace may draw freely.", False: "A split ace gets one card."},
    "resplit_aces": {True: "Aces may be split again.", False: "Aces are split only once."},
    "blackjack_after_split": {
        "never": "An ace and a ten after a split are 21, not a blackjack, whichever was split.",
        "tens": "A split ten that gets an ace is a blackjack; a split ace that gets a ten is 21.",
        "always": "An ace and a ten after a split are a blackjack.",
    },
    "back_bettor_may_decline_split": {
        True: "A back bettor who does not follow stays on the first hand, and joins no later split.",
        False: "Every bettor must follow a split.",
    },
    "insure_blackjack": {True: "A blackjack may insure.", False: "A blackjack may not insure."},
    "insurance_closes_at_call": {
        True: "It closes at the dealer's call, or with the next card.",
        False: "It closes with the next card.",
    },
    "insurance_outlives_hand": {
        True: "It stays live when its hand busts or surrenders.",
        False: "It is lost when its hand busts or surrenders.",
    },
    "surrender": {
        True: "A box's first two cards, unless a blackjack or split, may give up half the stake.",
        False: "Not offered.",
    },
    "surrender_against_ace": {
        True: "It is allowed against an ace. Warning: if it is early, that gives players about 0.39%, "
        "roughly the whole of the mkd game's house edge.",
        False: "It is not allowed against an ace.",
    },
    "surrender_binds_box": {
        True: "It binds every bettor on the box.",
        False: "A bettor may stay in, and the hand then plays on.",
    },
    "extra_card_remedy": {
        "offer": "An extra card is offered to the next hand.",
        "burn": "An extra card is burnt.",
    },
    "misplaced_card_remedy": {
        "move": "A misplaced card is moved, if no card has followed.",
        "burn": "A misplaced card is burnt.",
    },
    "stood_short_remedy": {
        "finish": "A dealer who stood short finishes the hand from the shoe.",
        "void": "A round in which the dealer stood short is void.",
    },
    "wrong_stake_remedy": {
        "return": "A wrong stake is returned.",
        "cap": "A wrong stake plays at its limit.",
    },
}


_SIDE_BET_CARDS = {
    "box_first_two": "the box's first two cards",
    "box_and_upcard": "the box's first two cards and the upcard",
    "each_with_upcard": "each of the box's first two cards with the upcard, both wins added",
    "box_first_three": "the box's first three cards",
    "dealer_hand": "the dealer's hand",
}


def show_odds(odds: Decimal) -> str:
    """`3 to 2`."""
    return "{} to {}".format(*Fraction(odds).as_integer_ratio())


def describe(rules: HouseRules) -> list[Point]:
    """Each point of the rules. One that a house's file has changed needs no confirming."""
    base = preset(rules.extends)
    unconfirmed = _UNCONFIRMED_IN_ALL | _UNCONFIRMED[rules.extends]
    open_points = {key for key in unconfirmed if getattr(rules, key) == getattr(base, key)}
    points = []
    for topic, items in _topics(rules).items():
        for item in items:
            text, *settings = (_CHOICES[item][getattr(rules, item)], item) if isinstance(item, str) else item
            points.append(Point(topic, text, tuple(settings), not open_points.isdisjoint(settings)))
    return points


_Item = str | tuple[str, ...]  # a setting with its words above, or words and the settings behind them


def _topics(rules: HouseRules) -> dict[str, list[_Item]]:
    shuffler = (
        "in a continuous shuffler, so copies are not counted" if rules.continuous_shuffler else "in a shoe"
    )
    burns = f"Cards burnt: {rules.burn_cards} after a shuffle, "
    burns += f"{rules.burn_cards_on_dealer_change} for a new dealer."
    pays = (
        f"A win pays {show_odds(rules.win_pays)} and a blackjack {show_odds(rules.blackjack_pays)}; "
        "a tie pushes; a bust always loses. A blackjack beats a drawn 21, on either side."
    )
    surrender: list[_Item] = (
        ["surrender_when", "surrender_against_ace", "surrender_binds_box"] if rules.surrender else []
    )
    pairs = (
        f"First two cards of one rank pay {show_odds(rules.pairs_mixed_pays)} in mixed colours, "
        f"{show_odds(rules.pairs_coloured_pays)} in one colour "
        f"and {show_odds(rules.pairs_suited_pays)} in one suit. "
        "It needs a main bet, and has its own limits."
    )
    return {
        "Shoe": [
            (f"Decks: {rules.decks}, {shuffler}.", "decks", "continuous_shuffler"),
            (burns, "burn_cards", "burn_cards_on_dealer_change"),
        ],
        "Boxes": [
            (
                f"Boxes: {rules.boxes}. Bettors on each: up to {rules.bettors_per_box}.",
                "boxes",
                "bettors_per_box",
            ),
            "maximum_covers",
        ],
        "Deal": ["dealer_card", "hole_card", *["hole_card_dealt"] * (rules.hole_card != "none")],
        "Play": ["play_order", "must_draw_to_12", "card_on_21", "dealer_hits_soft_17"],
        "Pays": [
            (pays, "win_pays", "blackjack_pays"),
            *["dealer_blackjack_takes"] * (rules.hole_card != "peek"),
            *_charlie(rules),
            _rounding(rules),
        ],
        "Double": _double(rules),
        "Split": _split(rules),
        "Insurance": _insurance(rules),
        "Surrender": ["surrender", *surrender],
        "Bonus Pairs": [
            (pairs, "pairs", "pairs_mixed_pays", "pairs_coloured_pays", "pairs_suited_pays")
            if rules.pairs
            else ("Not offered.", "pairs")
        ],
        "Other side bets": [(_side_bet(bet), "side_bets") for bet in rules.side_bets]
        or [("None.", "side_bets")],
        "Suggested remedies": [key for key in _CHOICES if key.endswith("_remedy")],
    }


def _charlie(rules: HouseRules) -> list[_Item]:
    if not rules.charlie_cards:
        return [("No number of cards wins by itself.", "charlie_cards")]
    return [(f"{rules.charlie_cards} cards without busting win.", "charlie_cards"), "charlie_beats_blackjack"]


def _side_bet(bet: SideBet) -> str:
    pays = "; ".join(f"{line.line}, {show_odds(line.odds)}" for line in bet.pays)
    limits = [
        (word, amount) for word, amount in (("Minimum", bet.minimum), ("Maximum", bet.maximum)) if amount
    ]
    return " ".join(
        [
            f"{bet.title} ({bet.name}), on {_SIDE_BET_CARDS[bet.cards]}: {pays}.",
            *["The dealer plays the hand out for it."] * bet.dealer_plays_on,
            *(f"{word} {format_amount(amount)}." for word, amount in limits),
        ]
    )


def _rounding(rules: HouseRules) -> _Item:
    text = f"Bettor by bettor, anything under {Decimal(10) ** -rules.currency_decimals} is dropped"
    if rules.round_to_chip != "no":
        chip = format_amount(rules.smallest_chip)
        text += f"; what is handed over is then rounded {rules.round_to_chip} to a multiple of {chip}"
    return f"{text}.", "currency_decimals", "round_to_chip", "smallest_chip"


def _double(rules: HouseRules) -> list[_Item]:
    if rules.double_on == "none":
        return ["double_on"]
    ace = [] if rules.double_on == "any_two" else ["doubled_ace_counts_11"]
    return [
        *("double_on", "double_with_ace", *ace, "double_after_split", "double_split_aces"),
        *("double_for_less", "back_bettor_may_decline_double"),
    ]


def _split(rules: HouseRules) -> list[_Item]:
    if rules.max_hands == 1:
        return [("Not offered.", "max_hands")]
    return [
        "split_by",
        (f"A box plays up to {rules.max_hands} hands.", "max_hands"),
        "split_second_cards",
        "hit_split_aces",
        "resplit_aces",
        "blackjack_after_split",
        "back_bettor_may_decline_split",
    ]


def _insurance(rules: HouseRules) -> list[_Item]:
    if not rules.insurance:
        return [("Not offered.", "insurance")]
    text = (
        "Against an ace, after the deal, for up to half the bettor's own stake. "
        f"It pays {show_odds(rules.insurance_pays)}."
    )
    return [
        (text, "insurance", "insurance_pays"),
        "insurance_rounds_up",
        "insure_blackjack",
        "even_money",
        "insurance_closes_at_call",
        "insurance_outlives_hand",
    ]
