"""Whether a dealer's correction came so late that somebody could have profited by it.

One that did goes silently to surveillance. It also waits for a supervisor if it changes a keyed amount, adds
a side bet that is already decided, or changes payouts that have been shown. Mending in time raises nothing,
and nor does mending that the shoe's own record bears out.
"""

from decimal import Decimal
from typing import NamedTuple

from table_controller.game import events
from table_controller.game.cards import UNREAD, show_card
from table_controller.game.events import DEALER, BetKind, Burn, Deal, Decision, Target
from table_controller.game.felt import Felt, Seat
from table_controller.game.judging.state import RoundState
from table_controller.game.money import format_amount
from table_controller.game.record.corrections import is_same_decision
from table_controller.game.record.mends import ARMS_A_BURN, Mended
from table_controller.game.results import Payout
from table_controller.game.script import Entry, Script, find_card
from table_controller.game.sheet.allowed import dealer_peeks
from table_controller.game.sheet.side_bets import find, title_of

_MAY_HAVE_LOST_A_CARD = {"restart", "shoe_gap", "noise", "repeat", "outside_play", "unheard_card", "fault"}
_BET_NAMES = {"main": "bet", "insurance": "insurance", "even money": "even money"}


class LateChange(NamedTuple):
    message: str
    at: Target | None = None
    needs_supervisor: bool = False


def judge(
    change: Mended,
    undone: Entry | None,
    before: RoundState,
    after: RoundState,
    shown: tuple[Payout, ...] | None,
) -> LateChange | None:
    """`undone` is what an undo took back, and `shown` the payouts that the round has shown, if any."""
    stake = change.mend.correction
    if isinstance(stake, events.Bet | events.Side) and _was_flagged_late(stake, before):
        message = f"A stake on box {stake.box} that was keyed as late is now said to have been down in time"
        return LateChange(message, Target(stake.box), needs_supervisor=True)
    added = stake.decision if isinstance(stake, events.Insert) else None
    replaces_a_key = isinstance(added, Decision) and late_key(added, before)
    if before.felt.summary() == after.felt.summary() and not (change.mend.why or replaces_a_key):
        return None
    late = _late_stake(before, after) or _about_play(change, undone)
    if shown is not None and after.payouts() != shown:
        return LateChange(f"{late.message}, once the payouts had been shown", late.at, True)
    if change.mend.why:
        return LateChange(change.mend.why)
    if not _is_in_time(change, undone, before, after):
        return late
    was, hole = before.felt.hole, after.felt.hole
    if was and was.turned and hole and not hole.turned and hole.card_number == was.card_number:
        return LateChange("A card that was misplaced showed the hole card on the screens too soon", DEALER)
    return None


def late_key(decision: Decision, play: RoundState) -> Entry | None:
    """The same decision, if it was keyed too late and is in the record as an error."""
    keys = (found.entry for found in play.findings.open_errors())
    return next(
        (k for k in keys if isinstance(k.event, Decision) and is_same_decision(k.event, decision)), None
    )


def _was_flagged_late(stake: events.Bet | events.Side, before: RoundState) -> bool:
    """The dealer's word alone must not lift a hold, once a card that bears on the stake is down."""
    kind = stake.name if isinstance(stake, events.Side) else "main"
    return bool(_cards_bearing(before, stake.box, kind)[0]) and any(
        found.code == "late_bet" and (found.box, found.bettor) == (stake.box, stake.bettor)
        for found in before.holding_errors()
    )


def _late_stake(before: RoundState, after: RoundState) -> LateChange | None:
    """The first stake that has changed, once a card that bears on it was down."""
    old, new = _staked(before.felt), _staked(after.felt)
    for place in sorted(old.keys() | new.keys()):
        box, bettor, kind = place
        if old.get(place, 0) == new.get(place, 0):
            continue
        seen, needed = max(_cards_bearing(state, box, kind) for state in (before, after))
        if not seen:
            continue
        who = f"box {box}" if bettor == 1 else f"bettor {bettor} on box {box}"
        if kind == "even money":
            what = "added" if place in new else "withdrawn"
        elif place not in old:
            what = f"added, at {_sum(new[place])},"
        elif place not in new:
            what = f"withdrawn, from {_sum(old[place])},"
        else:
            what = f"changed from {_sum(old[place])} to {_sum(new[place])}"
        name = _BET_NAMES.get(kind) or f"{title_of(kind, after.table.rules)} bet"
        message = f"The {name} of {who} was {what} after cards that bear on it were seen"
        is_decided_side_bet = kind != "main" and seen >= needed
        return LateChange(message, Target(box), old.get(place) is not None or is_decided_side_bet)
    return None


def _staked(felt: Felt) -> dict[Seat, Decimal | None]:
    """Even money counts as a side bet: it is insurance on a blackjack."""
    taken = (
        (box.number, bettor, "even money") for box in felt.boxes.values() for bettor in box.took_even_money
    )
    return felt.amounts() | dict.fromkeys(taken)


def _cards_bearing(state: RoundState, number: int, kind: BetKind) -> tuple[int, int]:
    """How many cards that bear on a stake are down, and how many decide it if it is a side bet."""
    felt, bet = state.felt, find(kind, state.table.rules)
    own, dealers = len(felt.first_cards.get(number, ())), len(felt.dealer.cards)
    if kind in ("insurance", "even money"):
        # Once a box has played, the peek has shown what the hole card is not.
        has_peeked = felt.phase == "boxes" and dealer_peeks(felt.dealer, state.table.rules)
        return max(dealers - 1, has_peeked), 1
    if bet is None:
        return own + dealers, 0
    if bet.cards == "dealer_hand":
        return dealers, 2
    return (own + min(dealers, 1), 3) if "upcard" in bet.cards else (own, 2)


def _sum(amount: Decimal | None) -> str:
    return "an unknown stake" if amount is None else format_amount(amount)


def _about_play(change: Mended, undone: Entry | None) -> LateChange:
    script = change.before
    match undone.event if undone else change.mend.correction:
        case events.Insert(decision=Deal(card, to)):
            return LateChange(f"The dealer added {show_card(card)}, which the shoe had not reported", to)
        case events.Insert(decision=told) if isinstance(told, Decision):
            return LateChange(f"{_decision_words(told)} was keyed after later cards were seen", _hand(told))
        case events.Retract(decision=told) | told if isinstance(told, Decision):
            message = f"{_decision_words(told)} was taken back after later cards were seen"
            return LateChange(message, _hand(told))
        case events.Reassign(number, to):
            return LateChange(f"The dealer moved {_card_words(script, number)} to another hand", to)
        case events.Drop(number):
            return LateChange(f"The dealer took {_card_words(script, number)} out of the round")
        case events.Unburn():
            return LateChange("The dealer put a burn card into play")
        case events.Face(number, card):
            return LateChange(f"The dealer made {_card_words(script, number)} into {show_card(card)}")
    return LateChange("The dealer took back a key or a correction" if undone else "The dealer keyed a stake")


def _hand(decision: Decision) -> Target:
    return Target(decision.box, decision.hand)


def _decision_words(decision: Decision) -> str:
    return f"A {type(decision).__name__.lower()} on box {_hand(decision)}"


def _card_words(script: Script, card_number: int) -> str:
    return f"card {card_number} ({show_card(find_card(script, card_number)[1].card)})"


def _is_in_time(change: Mended, undone: Entry | None, before: RoundState, after: RoundState) -> bool:
    mend, script = change.mend, change.before
    if undone and isinstance(undone.event, events.Mend):
        # Putting a burn into play and taking it out again would be a way to look at it.
        return not (
            isinstance(undone.event.correction, events.Unburn) or _has_card_since(script, undone.number)
        )
    if undone and not _has_card_since(script, undone.number):
        return True
    if _staked(before.felt) != _staked(after.felt):
        return _late_stake(before, after) is None
    moves_no_money = after.payouts() is not None and after.payouts() == before.payouts()
    match mend.correction:
        case events.Insert(card_number, told):
            if isinstance(told, Deal):
                return mend.joined or not _MAY_HAVE_LOST_A_CARD.isdisjoint(before.gaps)
            return mend.joined or all(old.card_number != card_number for old in script)
        case events.Retract(card_number):
            return mend.joined or all(old.card_number != card_number for old in script)
        case events.Drop(card_number, really):
            return moves_no_money or _is_borne_out(script, find_card(script, card_number), really)
        case events.Unburn():
            new = next(entry for entry in change.after if entry.card_number == change.entry.card_number)
            return "outside_play" in before.gaps or _is_first_card(change.after, new)
        case events.Face(card_number):
            card, deal = find_card(script, card_number)
            return deal.card == UNREAD or not _has_card_since(script, card.typed_at)
    return False


def _has_card_since(script: Script, number: int) -> bool:
    return any(entry.card_number and entry.number > number for entry in script)


def _is_first_card(script: Script, card: Entry) -> bool:
    return not any(entry.card_number for entry in script[: script.index(card)])


def _is_borne_out(script: Script, dropped: tuple[Entry, Deal], really: str) -> bool:
    """A card that came twice lies next to its twin, and a burn is the first card after its key."""
    card, deal = dropped
    if really == "burn":
        return _is_first_card(script, card) and any(isinstance(entry.event, ARMS_A_BURN) for entry in script)
    drawn = [entry for entry in script if isinstance(entry.event, Deal | Burn)]
    place = drawn.index(card)
    beside = (*drawn[max(place - 1, 0) : place], *drawn[place + 1 : place + 2])
    return really == "twice" and any(getattr(entry.event, "card", None) == deal.card for entry in beside)
