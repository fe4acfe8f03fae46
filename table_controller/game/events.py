"""Everything that can happen at a table, right or wrong. Each event is one line of the notation.

Boxes, hands and bettors count from 1. An amount of None is a stake that is not known. A card number is a
card's place among the cards dealt in its round, from 1: burns have none, and corrections never change it.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, TypeAlias

from pydantic import PlainSerializer, WithJsonSchema

from table_controller.game.cards import Card

if TYPE_CHECKING:
    from table_controller.game.sheet.rules import HouseRules


class Target(NamedTuple):
    """Where a card goes: a hand, by its box and its present position there, or `DEALER`."""

    box: int
    hand: int = 1

    def __str__(self) -> str:
        if self.box == 0:
            return "dealer"
        return str(self.box) if self.hand == 1 else f"{self.box}.{self.hand}"


DEALER = Target(0)

Place: TypeAlias = Annotated[
    Target,
    PlainSerializer(Target._asdict),
    WithJsonSchema({"type": "object", "properties": {name: {"type": "integer"} for name in Target._fields}}),
]
"""A target that is written in JSON as an object."""

BetKind: TypeAlias = str
"""`main`, `insurance`, or the name of a side bet."""
BET_NAME = r"[a-z0-9][a-z0-9_+\-]{0,31}"
Mode: TypeAlias = Literal["closed", "inspecting", "shuffling", "paused", "playing"]
SensorCode: TypeAlias = Literal[
    "card_mismatch",
    "card_not_from_shoe",
    "card_not_placed",
    "card_moved",
    "card_lost",
    "impossible_card",
    "possible_gap",
]
ChipCode: TypeAlias = Literal[
    "mispay", "stake_short", "stake_differs", "bet_changed", "bet_touched", "bet_placed_late"
]
ChipReason: TypeAlias = Literal[
    "overpaid", "underpaid", "loser_paid", "push_paid", "loser_left", "winner_taken", "push_taken",
    "added", "taken",
]  # fmt: skip
FlagCode: TypeAlias = Literal[
    "extra_hole_card",
    "hole_card_missing",
    "hole_card_exposed",
    "hole_card_mismatch",
    "peek_missed",
    "card_to_empty_box",
    "split_ace_extra_card",
    "card_to_closed_hand",
    "hand_incomplete",
    "out_of_turn",
    "dealer_overdraw",
    "dealer_stood_short",
    "stand_not_allowed",
    "double_not_allowed",
    "split_not_allowed",
    "surrender_not_allowed",
    "insurance_not_allowed",
    "even_money_not_allowed",
    "side_bet_not_allowed",
    "pairs_not_allowed",
    "late_bet",
    "too_many_bettors",
    "bet_outside_limits",
    "wrong_payout",
    "card_unread",
    "late_change",
    "round_expired",
    "card_on_21",
    "late_surrender",
    "needless_draw",
    "split_deal_order",
    "burn_missed",
    "after_cut_card",
    "early_shuffle",
    "put_right",
    SensorCode,
    ChipCode,
]
Gap: TypeAlias = Literal[
    "no_camera",  # none is fitted, or it was away for the whole round
    "no_shoe",
    "camera_lost",
    "unseen_card",  # the camera missed a card that the shoe read
    "unheard_card",  # the shoe missed a card that the camera saw, or could not read it
    "restart",
    "shoe_gap",  # its port was reopened, it restarted, or a message was lost
    "noise",
    "repeat",  # the same face came twice in a moment
    "refused_key",
    "outside_play",  # a card was drawn while the table was not playing
    "unsure",  # what the camera saw can be read in more than one way
    "corrected",  # the dealer has overruled the sensors
    "fault",  # in this software
]
"""Why shoe and camera cannot both vouch for a round."""
ROUTINE_GAPS: tuple[Gap, ...] = ("no_camera", "no_shoe")
Action: TypeAlias = Literal[
    "burn",  # take the flagged card out of play
    "offer",  # give it to the next hand that wants a card: `to`
    "move",  # put a card (`card_number`, or the flagged one) on another hand: `to`
    "let_stand",  # what happened counts
    "face",  # enter or correct the `face` of a card (`card_number`, or the flagged one)
    "place",  # enter a card that the record lacks: `to`, and `face` unless the flag has it
    "finish",  # the next cards from the shoe complete the hand or the dealer's
    "return_bet",  # give back the flagged stake, or take back the flagged decision
    "cap_bet",  # play the flagged stake at its limit
    "correct_payout",  # the difference has been paid or taken back
    "void_box",  # return every stake on `box`, or on the flagged box
    "void_round",
    "dismiss",  # a false alarm
]

# Stakes


@dataclass(frozen=True, slots=True)
class Bet:
    """`bet 1 100`, `bet 4`, `bet 1/2 50`. With no `bettor` it is the box's next; 0 withdraws a stake.

    `in_time`: keyed after the first card, but down before it. `inferred`: the camera saw the box being dealt
    to. That is never late, changes nothing on a box with a bet, and the next keyed bet there takes its place.
    `late`: put down once play was complete, so it does not start the next round.
    `joined`: keyed in one action with the line before, and undone with it.
    `counted`: a camera counted it at the first card. On every kind of stake that is never late, counts only
    on a box that is in play, and gives way to a keyed amount.
    """

    box: int
    amount: Decimal | None = None
    bettor: int | None = None
    in_time: bool = False
    inferred: bool = False
    late: bool = False
    joined: bool = False
    counted: bool = False


@dataclass(frozen=True, slots=True)
class Side:
    """`side 1/2 buster 10`, `pairs 1/2 10`. Another by the same bettor replaces it; 0 withdraws it."""

    box: int
    amount: Decimal | None = None
    bettor: int = 1
    in_time: bool = False
    late: bool = False
    joined: bool = False
    name: BetKind = "pairs"
    counted: bool = False


@dataclass(frozen=True, slots=True)
class Insure:
    """`insure 1/2 50`. Another by the same bettor replaces it; 0 withdraws it."""

    box: int
    amount: Decimal | None = None
    bettor: int = 1
    in_time: bool = False
    counted: bool = False


@dataclass(frozen=True, slots=True)
class EvenMoney:
    """`even_money 1/2`: that bettor takes 1 to 1 for a blackjack, whatever the dealer has."""

    box: int
    bettor: int = 1
    in_time: bool = False
    withdrawn: bool = False


Staking: TypeAlias = Bet | Side | Insure | EvenMoney


@dataclass(frozen=True, slots=True)
class InsuranceClosed:
    """`insurance closed`: the dealer's call."""


# Play


@dataclass(frozen=True, slots=True)
class Deal:
    """`deal 8S 1.2`. The card may be `UNREAD`.

    `by_turn`: nobody saw where it landed, so it belongs to the hand in turn. `to` is then where that was at
    the time, and the card follows the turn if a correction changes what came before it.
    `down`: it is the dealer's hole card.
    """

    card: Card
    to: Target
    by_turn: bool = False
    down: bool = False


@dataclass(frozen=True, slots=True)
class Reveal:
    """`reveal`: the hole card is turned. `reveal 5D` also gives the face that was seen on the felt."""

    card: Card | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """`hit 3`: the next card is for that hand. It is needed only where boxes are served as they decide."""

    box: int
    hand: int = 1
    inferred: bool = False


@dataclass(frozen=True, slots=True)
class Stand:
    """`stand 1.2`. On every decision, `inferred` means read from the felt, not keyed."""

    box: int
    hand: int = 1
    inferred: bool = False


@dataclass(frozen=True, slots=True)
class Double:
    """`double 1 without 2 3`: `without` lists the bettors who do not follow.

    `double 1 for 50`: the box's first bettor adds that `amount`, in place of an equal stake.
    """

    box: int
    hand: int = 1
    without: tuple[int, ...] = ()
    inferred: bool = False
    amount: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Split:
    """`split 1 without 2`: hand k becomes hands k and k+1, and later ones move up.

    `swapped`: the pair was drawn apart the other way, so that its second card begins hand k.
    """

    box: int
    hand: int = 1
    without: tuple[int, ...] = ()
    inferred: bool = False
    swapped: bool = False


@dataclass(frozen=True, slots=True)
class Surrender:
    """`surrender 1 without 2`: `without` lists the bettors who stay in, for whom the hand plays on."""

    box: int
    hand: int = 1
    inferred: bool = False
    without: tuple[int, ...] = ()


Decision: TypeAlias = Stand | Double | Split | Surrender | Hit


@dataclass(frozen=True, slots=True)
class Clear:
    """`clear`: the cards are swept, and the round ends. `inferred`: the camera saw it."""

    inferred: bool = False


# The shoe and the table


@dataclass(frozen=True, slots=True)
class Shuffle:
    """`shuffle`. `shuffle late`: one took place before this round and nobody keyed it; no burn is due."""

    late: bool = False


@dataclass(frozen=True, slots=True)
class Burn:
    """`burn 5D`, `burn`: a card has been burnt."""

    card: Card | None = None


@dataclass(frozen=True, slots=True)
class BurnNext:
    """`burn next`: the next card out of the shoe will be burnt. A live table's `burn` command is this."""


@dataclass(frozen=True, slots=True)
class CutCard:
    """`cut`: the cut card has come out, so a shuffle is due before another round begins."""


@dataclass(frozen=True, slots=True)
class Refill:
    """`refill`: the shoe ran out, and the discards were shuffled into it to finish the round."""


@dataclass(frozen=True, slots=True)
class DealerChange:
    """`dealer "D17"`; an empty id signs the dealer out. Any dealer but the table's first arms a burn."""

    dealer: str


@dataclass(frozen=True, slots=True)
class Player:
    """`player 1/2 "P3"`: who bets there from now on. An empty name leaves the seat to nobody known."""

    box: int
    name: str
    bettor: int = 1


@dataclass(frozen=True, slots=True)
class SetMode:
    """`table paused`. Cards and decisions are refused unless the table is `playing`."""

    mode: Mode


@dataclass(frozen=True, slots=True)
class SetRules:
    """`rules european`, `rules house.toml`, `rules mkd decks=8`: between rounds."""

    rules: "HouseRules"


@dataclass(frozen=True, slots=True)
class Limits:
    """`limits 10 500`, `limits pairs 5 100`, `limits 10 none`, `limits none`."""

    minimum: Decimal | None = None
    maximum: Decimal | None = None
    bet: BetKind = "main"


@dataclass(frozen=True, slots=True)
class Silence:
    """`silent card_mismatch card_moved`, `silent all`, `silent none`: errors that are to hold nothing."""

    codes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RoundNumber:
    """`round 17`: the number of the round about to begin.

    `exported`: an export begins here, and in an audit nothing that came before it carries over.
    """

    number: int
    exported: bool = False


@dataclass(frozen=True, slots=True)
class ShoeState:
    """`shoe counted burns=1 AS=3`: how an exported round found the shoe."""

    counted: bool = False
    cut: bool = False
    uses_cut_card: bool = False
    burns: int = 0
    seen: tuple[tuple[Card, int], ...] = ()


# What the sensors and the chip system report


@dataclass(frozen=True, slots=True)
class Sensed:
    """`sensed card_mismatch at=1 card=5 shoe=5D felt=6D`: the shoe and the felt disagree.

    `card_number` names a card already dealt. `shoe` is the face that the shoe read, `felt` the one that the
    camera read. `detail` is shown as it is, so it must name no card that is not face up; the referee never
    shows the face of a `card_not_placed`. A `silent` flag goes to surveillance and holds nothing.
    `card_lost` about an unread card is withdrawn when that card's face is entered.
    """

    code: SensorCode
    at: Target | None = None
    card_number: int | None = None
    shoe: Card | None = None
    felt: Card | None = None
    detail: str = ""
    silent: bool = False
    round: int | None = None  # to flag a round that has been swept


@dataclass(frozen=True, slots=True)
class Paid:
    """`paid 1/2 150`, `paid 1 -10 bet=pairs`: what a bettor gained, as a payout's `net`.

    With no `hand` it covers all the bettor's hands. With no `round` it is about the last round with cards.
    """

    box: int
    amount: Decimal
    bettor: int = 1
    bet: BetKind = "main"
    hand: int | None = None
    round: int | None = None


@dataclass(frozen=True, slots=True)
class ChipReport:
    """`chips mispay 3 reason=overpaid due=50 seen=75`: what the cameras found wrong with a box's chips.

    `due` and `seen` are the bettors' gain for a mispay, and otherwise the stake. The chips were last seen
    right `before_s` seconds ago, and first seen wrong `after_s` seconds ago. A report that is `put_right`
    or `withdrawn` ends the earlier one. With no `round` it is about the last round with cards.
    """

    code: ChipCode
    box: int
    reason: ChipReason | None = None
    bet: BetKind = "main"
    due: Decimal | None = None
    seen: Decimal | None = None
    before_s: float | None = None
    after_s: float | None = None
    put_right: bool = False
    withdrawn: bool = False
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """`mark needs_confirmation`: no payouts until `Confirm`. `mark single_source`: only recorded.

    With a `gap` the round lacks a witness for good, and a confirmation lapses if the payouts then change.
    `mark weighing`: no payouts until `mark weighed`, since the sensors may have more to say.
    """

    mark: Literal["needs_confirmation", "single_source", "weighing", "weighed"]
    round: int | None = None
    gap: Gap | None = None


@dataclass(frozen=True, slots=True)
class Confirm:
    """`confirm`: the dealer vouches for the round (with no `round`, the latest that needs it)."""

    round: int | None = None


# Corrections. By themselves they are the word of a sensor or of a file, and are taken as true until the round
# ends or, naming its `round`, while it awaits confirmation. The dealer's come wrapped in a `Mend`.


@dataclass(frozen=True, slots=True)
class Face:
    """`face 5 TD`: the first face of an unread card. It may come after the sweep, naming its `round`."""

    card_number: int
    card: Card
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Undo:
    """`undo`: take back the last keyed stake, decision or call."""


@dataclass(frozen=True, slots=True)
class Reassign:
    """`reassign 7 2`: card 7 was dealt to box 2. `reassign 7 none`: it never reached the felt."""

    card_number: int
    to: Target | None
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Insert:
    """`before 7 double 1`: this came before card 7 (last, if there is no such card yet).

    A double or a split replaces one already recorded there for the same hand, so `without` can be corrected.
    `back=2`: it also came before the last two keys ahead of that card.
    """

    card_number: int
    decision: Decision | Bet | Insure | Deal
    round: int | None = None
    back: int = 0


@dataclass(frozen=True, slots=True)
class Drop:
    """`mend drop 7`: card 7 is not this round's. It `really` came twice, was a burn, or is the next's."""

    card_number: int
    really: Literal["twice", "burn", "next_round"] = "twice"


@dataclass(frozen=True, slots=True)
class Unburn:
    """`mend unburn 1`: the round's first burn was really dealt, to the hand then in turn."""

    burn: int


@dataclass(frozen=True, slots=True)
class Retract:
    """`retract 7 double 1`: that decision, recorded just before card 7, was never made."""

    card_number: int
    decision: Decision
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Revise:
    """`revise 5 "split 1 inferred" "deal 3C 1.1" "deal TH 1.2"`: a better account of the play after card 4.

    It takes the place of every later line that `is_revisable`, and its cards are numbered from 5.
    """

    card_number: int
    play: tuple["Event", ...]
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Reopen:
    """`mend reopen`: `clear` was keyed by mistake, and nothing has happened since."""


Correction: TypeAlias = Staking | Face | Undo | Reassign | Insert | Drop | Unburn | Retract | Reopen


@dataclass(frozen=True, slots=True)
class Mend:
    """`mend before 7 double 1 by="D17"`: a dealer's correction, to any round that the table keeps.

    It can be undone, and it is flagged if it comes late (see `late_changes`) or the table says `why`.
    `joined`: made in one action with the line before, and undone with it.
    """

    correction: Correction
    round: int | None = None
    joined: bool = False
    by: str = ""
    why: str = ""


@dataclass(frozen=True, slots=True)
class Ruling:
    """`ruling burn round=3 flag=1 by="Supervisor 1" why="Overdraw"`: a supervisor's decision.

    With no `round` it is about the round on show. With no `flag` it answers that round's first open error,
    unless it names a card or a box of its own.
    """

    action: Action
    by: str
    why: str = ""
    round: int | None = None
    flag: int | None = None
    card_number: int | None = None
    to: Place | None = None
    face: Card | None = None
    box: int | None = None


Event: TypeAlias = (
    Staking
    | InsuranceClosed
    | Deal
    | Reveal
    | Decision
    | Clear
    | Shuffle
    | Burn
    | BurnNext
    | CutCard
    | Refill
    | DealerChange
    | Player
    | SetMode
    | SetRules
    | Limits
    | Silence
    | RoundNumber
    | ShoeState
    | Sensed
    | Paid
    | ChipReport
    | Mark
    | Confirm
    | Face
    | Undo
    | Reassign
    | Insert
    | Retract
    | Revise
    | Mend
    | Ruling
)


_PLAY = Deal | Decision | Reveal | Insure | EvenMoney | InsuranceClosed


def is_counted(event: object) -> bool:
    """A stake that a camera read, and nobody keyed."""
    return isinstance(event, Bet | Side | Insure) and event.counted


def is_revisable(event: object) -> bool:
    """A card, or whatever counts by its place among the cards."""
    return isinstance(event, _PLAY) or (isinstance(event, Bet) and event.inferred)
