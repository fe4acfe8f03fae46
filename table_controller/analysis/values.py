"""What standing, drawing, doubling and surrendering are worth: for every hand, against each dealer's start.

It makes no difference to the chances when the dealer's second card is drawn, so it is drawn last here, and
every value includes the rounds that the dealer's blackjack wins. A peek is then only a rule about what that
blackjack takes. Arrays are by hand and dealer's start.
"""

from functools import cached_property

import numpy as np

from table_controller.analysis.dealer import BLACKJACK, TOTALS, dealer_with
from table_controller.analysis.hands import Bools, Floats, HandGraph, Ints
from table_controller.analysis.terms import ACE, CARDS, Cards, Choice, Shoe, Terms

UPCARDS: tuple[Cards, ...] = tuple((card,) for card in CARDS)
PLAYS: tuple[Choice, ...] = ("stand", "hit", "double", "surrender")
STAND, HIT, DOUBLE, SURRENDER = range(len(PLAYS))
BARRED = -np.inf


class Showdown:
    """What each hand is worth if it takes no more cards, and the chance of each card that it might take.

    `shoe` still holds the hand's cards and the dealer's. Only the hands in `wanted` are worked out.
    """

    def __init__(
        self,
        terms: Terms,
        shoe: Shoe,
        hands: HandGraph,
        starts: tuple[Cards, ...] = UPCARDS,
        wanted: Bools | None = None,
    ) -> None:
        self.terms, self.shoe, self.hands, self.starts = terms, shoe, hands, starts
        dealer = dealer_with(terms.hits_soft_17, starts)
        left = np.array(shoe) - hands.counts
        rows = np.flatnonzero((left >= 0).all(axis=1) & (True if wanted is None else wanted))
        self._ends = np.zeros((hands.bust, len(starts), BLACKJACK + 1))
        self._ends[rows] = dealer.ends(left[rows])
        self.dealer_blackjack = self._ends[:, :, BLACKJACK]
        self._left, self._dealt = left.astype(float), dealer.starts.T.astype(float)
        self._cards_left = np.maximum(left.sum(axis=1)[:, None] - dealer.starts.sum(axis=1), 1)

        self.takes = np.array([terms.takes_under(start[0]) for start in starts])
        self.is_peeked = np.array([start[0] in terms.peeks_under for start in starts])
        self.is_charlie: Bools = hands.size >= (terms.charlie or 99)
        self.stand = self._stand_on(np.arange(hands.bust), hands.total)

    def _stand_on(self, rows: Ints, totals: Ints) -> Floats:
        wins, blackjack = self.terms.win_pays, self.dealer_blackjack[rows]
        margin = totals[:, None] - np.array([*TOTALS, 22])
        short_of_win = np.select([margin < 0, margin == 0], [wins + 1, wins], 0.0)
        value: Floats = wins - np.einsum("hse,he->hs", self._ends[rows], short_of_win)
        if self.terms.charlie:
            loses = self.is_peeked | (not self.terms.charlie_beats_blackjack)
            value = np.where(self.is_charlie[rows, None], wins - (wins + 1) * blackjack * loses, value)
        return value

    def chances(self, rows: Ints | slice) -> Floats:
        """By hand, next card and dealer's start."""
        chances: Floats = np.maximum(self._left[rows][:, :, None] - self._dealt, 0)
        chances /= self._cards_left[rows][:, None, :]
        return chances

    def expected(self, rows: Ints | slice, by_card: Floats) -> Floats:
        mean: Floats = np.einsum("hcs,hcs->hs", self.chances(rows), by_card)
        return mean

    def doubled(self, rows: Ints, stake: float = 2.0) -> Floats:
        """By two-card hand, next card and start. For a bust it is right on average over the next cards."""
        hands = self.hands
        is_live = hands.after[rows] != hands.bust
        after = np.where(is_live, hands.after[rows], 0)
        totals = hands.total[after]
        if not self.terms.doubled_ace_counts_11:
            totals = np.where(np.array(CARDS) == ACE, totals, hands.hard_total[after])
        stands = self._stand_on(after.ravel(), totals.ravel()).reshape(*after.shape, len(self.starts))
        # The added stake may come back from a dealer's blackjack: always, or only if the hand has not bust.
        always = (self.takes == "original") * self.dealer_blackjack[rows][:, None, :]
        if_live = ((self.takes != "original") & (self.takes != "all")) * self.dealer_blackjack[after]
        value: Floats = np.where(is_live[:, :, None], stake * stands + (stake - 1) * if_live, -stake)
        value += (stake - 1) * always
        return value

    def natural(self, row: int) -> Floats:
        """What the hand is worth as a blackjack."""
        value: Floats = self.terms.blackjack_pays * (1 - self.dealer_blackjack[row])
        return value


class Values:
    """Each play's value when the hand is played as well as its own cards allow. One not allowed is BARRED."""

    def __init__(
        self, terms: Terms, shoe: Shoe, hands: HandGraph, starts: tuple[Cards, ...] = UPCARDS
    ) -> None:
        self.terms, self.hands = terms, hands
        table = self.showdown = Showdown(terms, shoe, hands, starts)
        self.plays = np.full((len(PLAYS), hands.bust, len(starts)), BARRED)
        stand, hit, double, surrender = self.plays

        may_draw = ((hands.total < 21) | terms.card_on_21) & ~table.is_charlie
        may_stand = (hands.total > 11) | (not terms.must_draw_under_12) | table.is_charlie
        stand[may_stand] = table.stand[may_stand]
        self.played_on = np.full((hands.bust + 1, len(starts)), -1.0)  # with only standing and drawing left
        for level in reversed(hands.levels):
            drawn = table.expected(level, self.played_on[hands.after[level]])
            hit[level] = np.where(may_draw[level, None], drawn, BARRED)
            self.played_on[level] = np.maximum(stand[level], hit[level])

        rows = np.flatnonzero(self._may_double)
        double[rows] = table.expected(rows, table.doubled(rows))

        if terms.surrender != "none":
            fresh = hands.size == 2
            surrender[fresh] = -0.5 - 0.5 * table.dealer_blackjack[fresh] * (terms.surrender == "late")
            if not terms.surrender_against_ace:
                surrender[:, [start[0] == ACE for start in starts]] = BARRED

    @cached_property
    def _may_double(self) -> Bools:
        terms, hands = self.terms, self.hands
        totals = terms.double_totals
        may: Bools = (hands.size == 2) & (hands.hard_total >= totals.start) & (hands.hard_total < totals.stop)
        # Where doubling goes by the total, a split ten and ace is doubled as 11, not as 21.
        on_21 = (hands.total == 21) & (totals.stop > 12) & (not terms.card_on_21)
        may &= ~on_21 & (terms.double_with_ace | ~hands.has_ace)
        return may

    def after_split(self, pair: int) -> Floats:
        """`plays` for hands that began with a split card: the same values, and fewer of them allowed."""
        terms, plays = self.terms, self.plays.copy()
        plays[SURRENDER] = BARRED
        if not terms.double_after_split or (pair == ACE and not terms.double_split_aces):
            plays[DOUBLE] = BARRED
        if pair == ACE and not terms.hit_split_aces:
            plays[HIT] = BARRED
        return plays
