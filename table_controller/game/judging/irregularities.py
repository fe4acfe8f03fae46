"""Every error and notice that the referee can raise, with its rule and its remedies."""

from typing import NamedTuple

from table_controller.game.events import Action, FlagCode


class Irregularity(NamedTuple):
    title: str
    rule: str
    remedies: tuple[Action, ...] = ()  # besides voiding, which is always open


_EXTRA_CARD: tuple[Action, ...] = ("offer", "burn", "let_stand")
_DECISION: tuple[Action, ...] = ("return_bet", "let_stand")
_STAKE: tuple[Action, ...] = ("return_bet", "cap_bet", "let_stand")

# Where one line breaks several rules, the first of them here gives the code.
ERRORS: dict[FlagCode, Irregularity] = {
    "impossible_card": Irregularity(
        "Impossible card",
        "A shoe holds each card once for each of its decks.",
        ("let_stand", "burn", "dismiss"),
    ),
    "extra_hole_card": Irregularity(
        "One hole card too many",
        "Where the game has a hole card, the dealer gets one and no more.",
        ("burn",),
    ),
    "hole_card_missing": Irregularity(
        "No hole card",
        "The dealer has the hole card before any box plays.",
        ("move", "burn", "let_stand", "return_bet"),
    ),
    "hole_card_exposed": Irregularity(
        "Hole card turned early",
        "The hole card stays hidden until every box has played, unless the peek finds a blackjack.",
        ("let_stand", "burn", "return_bet"),
    ),
    "hole_card_mismatch": Irregularity(
        "Hole card differs from the shoe's",
        "The card that is turned is the one that left the shoe.",
        ("face", "dismiss"),
    ),
    "peek_missed": Irregularity(
        "Blackjack missed at the peek",
        "A blackjack that the peek covers ends the round at once, and takes only the opening bets.",
        ("let_stand",),
    ),
    "card_to_empty_box": Irregularity(
        "Card to an empty box", "Cards go only to hands that have a bet.", ("move", "burn")
    ),
    "split_ace_extra_card": Irregularity(
        "Extra card on a split ace", "A split ace gets one card and no more.", _EXTRA_CARD
    ),
    "card_to_closed_hand": Irregularity(
        "Card to a closed hand", "A hand that is finished gets no further card.", _EXTRA_CARD
    ),
    "hand_incomplete": Irregularity(
        "Hand left incomplete",
        "A double gets its card, and every hand its second, before play moves on.",
        ("finish", "burn", "return_bet", "let_stand"),
    ),
    "out_of_turn": Irregularity(
        "Out of turn",
        "Cards and decisions follow the order of the boxes, and never go back.",
        ("move", "burn", "return_bet", "let_stand"),
    ),
    "dealer_overdraw": Irregularity(
        "Dealer overdrew", "The dealer takes no card on a standing or bust total.", ("burn", "let_stand")
    ),
    "dealer_stood_short": Irregularity(
        "Dealer stood short",
        "The dealer draws until every bet on the table is decided.",
        ("finish", "let_stand"),
    ),
    "stand_not_allowed": Irregularity(
        "Stand not allowed", "In this house a hand draws on 11 or under.", _DECISION
    ),
    "double_not_allowed": Irregularity(
        "Double not allowed", "Only two cards that the house rules name may be doubled.", _DECISION
    ),
    "split_not_allowed": Irregularity(
        "Split not allowed", "Only a pair may be split, up to the house's number of hands.", _DECISION
    ),
    "surrender_not_allowed": Irregularity(
        "Surrender not allowed", "Where it is offered, only a box's first two cards may surrender.", _DECISION
    ),
    "insurance_not_allowed": Irregularity(
        "Insurance not allowed",
        "Insurance is for up to half the stake, against an ace, straight after the deal.",
        _STAKE,
    ),
    "even_money_not_allowed": Irregularity(
        "Even money not allowed",
        "Where it is offered, even money is for a blackjack against an ace.",
        _DECISION,
    ),
    "side_bet_not_allowed": Irregularity(
        "Side bet not allowed", "A side bet must be one that the table offers, and needs a main bet.", _STAKE
    ),
    "pairs_not_allowed": Irregularity(
        "Bonus Pairs not allowed", "Where it is offered, Bonus Pairs needs a main bet.", _STAKE
    ),
    "late_bet": Irregularity("Late bet", "No bet is made or changed after the first card.", _STAKE),
    "too_many_bettors": Irregularity(
        "Too many bettors", "A box takes no more bettors than the house allows.", _STAKE
    ),
    "bet_outside_limits": Irregularity(
        "Bet outside the limits", "Each stake meets the minimum, and a box stays within the maximum.", _STAKE
    ),
    "card_mismatch": Irregularity(
        "Card differs from the shoe's",
        "The card on the felt is the one that left the shoe.",
        ("face", "dismiss"),
    ),
    "card_not_from_shoe": Irregularity(
        "Card not from the shoe",
        "Every card on the felt comes out of the shoe.",
        ("place", "let_stand", "dismiss"),
    ),
    "card_not_placed": Irregularity(
        "Card not placed", "Every card out of the shoe is dealt or burnt.", ("burn", "place", "dismiss")
    ),
    "card_moved": Irregularity(
        "Card moved", "A card stays on its hand until that is split or swept.", ("let_stand", "dismiss")
    ),
    "wrong_payout": Irregularity(
        "Wrong payout", "Each bettor is paid exactly what is due.", ("correct_payout", "dismiss")
    ),
    "card_lost": Irregularity(
        "Card lost", "Every card out of the shoe is on the record.", ("place", "burn", "dismiss")
    ),
    "card_unread": Irregularity(
        "Card never read", "A round is settled only when every card in play is known.", ("face",)
    ),
    "late_change": Irregularity(
        "Late change",
        "Stakes, decisions and cards are recorded before the cards that bear on them are seen.",
        ("return_bet", "let_stand"),
    ),
    "round_expired": Irregularity(
        "Round never decided", "Every round is confirmed or ruled on at its table."
    ),
}

_OF_CHIPS: tuple[Action, ...] = ("correct_payout", "dismiss")
# The cameras report these, and they hold no payout.
CHIP_ERRORS: dict[FlagCode, Irregularity] = {
    "mispay": Irregularity(
        "Mispay", "A winner is paid what is due, a loser is taken, a push stays.", _OF_CHIPS
    ),
    "stake_short": Irregularity("Short stake", "A double or a split is staked in full.", _OF_CHIPS),
    "stake_differs": Irregularity(
        "Chips differ from the key", "The stake that is keyed is the one on the felt.", ("dismiss",)
    ),
    "bet_changed": Irregularity("Bet changed", "No bet is changed after the first card.", _OF_CHIPS),
    "bet_touched": Irregularity("Bet touched", "No player handles a bet after the first card.", _OF_CHIPS),
    "bet_placed_late": Irregularity("Bet put down late", "No bet is made after the first card.", _OF_CHIPS),
}
FOR_SURVEILLANCE = ("bet_changed", "bet_touched", "bet_placed_late")
"""A player may be cheating, so these are always silent."""
ERRORS |= CHIP_ERRORS

NOTICES: dict[FlagCode, Irregularity] = {
    "card_on_21": Irregularity("Card on 21", "A hand on 21 may draw here, but seldom means to."),
    "late_surrender": Irregularity("Late surrender", "Surrender is called before any box draws."),
    "needless_draw": Irregularity("Needless draw", "The dealer draws only while a bet depends on it."),
    "split_deal_order": Irregularity(
        "Split dealt in another order", "Split hands get their second cards in the house's order."
    ),
    "burn_missed": Irregularity("Burn missed", "The burn comes before the next card is dealt."),
    "possible_gap": Irregularity("Possible gap", "The shoe is heard without a break throughout a round."),
    "after_cut_card": Irregularity("Round after the cut card", "A shuffle follows the cut card's round."),
    "put_right": Irregularity("Chips put right", "A mistake with chips is put right before the next round."),
    "early_shuffle": Irregularity(
        "Early shuffle", "The cards are shuffled between rounds, after the cut card."
    ),
}

IRREGULARITIES = ERRORS | NOTICES
