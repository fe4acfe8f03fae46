"""What each of the dealer's corrections does to a round's script, and how one is taken back."""

from dataclasses import dataclass, replace

from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import DEALER, Burn, Clear, Deal, Decision, Mend
from table_controller.game.judging.findings import Finding
from table_controller.game.judging.state import RoundState
from table_controller.game.record.corrections import corrected, refuse_if_ruled_on
from table_controller.game.script import Entry, Script, find_card, without

ARMS_A_BURN = (events.Shuffle, events.Refill, events.BurnNext, events.DealerChange)
_BEFORE_THE_DEAL = events.Bet | events.Side | events.Shuffle
_KEYS = (
    _BEFORE_THE_DEAL
    | events.Insure
    | events.EvenMoney
    | events.InsuranceClosed
    | Decision
    | events.BurnNext
    | events.Refill
)


@dataclass(slots=True)
class Mended:
    """A correction that has been made, with the script on either side of it."""

    entry: Entry
    mend: Mend
    before: Script
    after: Script
    had_shown_payouts: bool
    finding: Finding | None = None  # if it came late
    is_taken_back: bool = False

    def disallowed(self, script: Script, play: RoundState) -> Script:
        """`script` as a supervisor leaves it by refusing this correction. `play` is what it comes to now.

        A hand whose double or surrender is refused has still stopped drawing, so the cards stay where they
        lie. But a round that had been paid goes back to just what was paid.
        """
        added = getattr(self.mend.correction, "decision", None)
        ends_a_hand = isinstance(added, events.Double | events.Surrender)
        if self.had_shown_payouts or not (ends_a_hand and isinstance(self.mend.correction, events.Insert)):
            return self.reverted(script)
        return without(play.as_it_lies(script), [self.entry.number])

    def reverted(self, script: Script) -> Script:
        """`script` without this correction. Whatever has been recorded since stays."""
        kept = {id(entry) for entry in self.after} & {id(entry) for entry in self.before}
        script = without(script, [entry.number for entry in self.after if id(entry) not in kept])
        place = 0
        for entry in self.before:
            numbers = [other.number for other in script]
            if entry.number in numbers:
                place = numbers.index(entry.number) + 1
            elif id(entry) not in kept:
                script.insert(place, entry)
                place += 1
        return script


class Mends:
    """A round's corrections, by their places in its log."""

    def __init__(self) -> None:
        self.made: dict[int, Mended] = {}
        self.made_in_play = 0

    def copy(self) -> "Mends":
        twin = Mends()
        twin.made = {number: replace(each) for number, each in self.made.items()}
        twin.made_in_play = self.made_in_play
        return twin

    def findings(self) -> list[Finding]:
        """Surveillance keeps its silent flag on a change that was taken back; a hold goes with it."""
        return [
            each.finding
            for each in self.made.values()
            if each.finding and (each.finding.silent or not each.is_taken_back)
        ]

    def undoable(self, script: Script) -> list[Entry]:
        """The dealer's keys and corrections that still count, in the order in which they were made."""
        first_card = min((entry.number for entry in script if entry.card_number), default=0)
        keys = [
            entry
            for entry in script
            if isinstance(entry.event, _KEYS)
            and entry.number not in self.made
            and not events.is_counted(entry.event)
            and not (getattr(entry.event, "inferred", False) or entry.event == events.Shuffle(late=True))
            # One stray tap must not take away a bet that has been dealt to.
            and not (isinstance(entry.event, _BEFORE_THE_DEAL) and entry.number < first_card)
        ]
        corrections = [
            each.entry
            for each in self.made.values()
            if not (each.is_taken_back or isinstance(each.mend.correction, events.Undo | events.Reopen))
        ]
        return sorted([*keys, *corrections], key=lambda entry: entry.number)


def mended(script: Script, entry: Entry, mend: Mend, play: RoundState) -> Script:
    """The script as the correction leaves it. `entry` has the number for a card that it adds.

    An entry that it changes or moves is replaced by a new object, which is how `Mended` finds it.
    """
    match correction := mend.correction:
        case events.Drop():
            return _dropped(script, correction)
        case events.Unburn(burn):
            burns = [old for old in script if isinstance(old.event, Burn)]
            if burn > len(burns):
                raise Refused(f"The round has no burn number {burn}. Add the card instead.")
            return _unburnt(script, burns[burn - 1], entry)
        case events.Face():
            if (
                play.felt.hole
                and play.felt.is_hole_hidden
                and play.felt.hole.card_number == correction.card_number
            ):
                raise Refused("That is the hole card. Turn it first.")
            return _with_face(script, entry, correction)
        case events.Reopen():
            return [old for old in script if not isinstance(old.event, Clear)]
    # A card that comes over from the round before was read by the shoe.
    is_typed = entry.card_number is not None and not mend.joined
    new = replace(entry, event=correction, typed_at=entry.number if is_typed else 0)
    changed = corrected(script, new, play)
    if changed is None:
        raise Refused("That is no correction: key it in the ordinary way.")
    if isinstance(correction, events.Staking):
        # It takes the place of the same stake keyed too late.
        later = changed[changed.index(new) + 1 :]
        return without(changed, [old.number for old in later if _is_same_stake(old, correction)])
    return changed


def _is_same_stake(entry: Entry, stake: events.Staking) -> bool:
    old = entry.event
    is_ruled_on = entry.treatment in ("allowed", "returned")
    if not isinstance(old, type(stake)) or is_ruled_on or stake.bettor is None:
        return False
    return (old.box, old.bettor, getattr(old, "name", "")) == (
        stake.box,
        stake.bettor,
        getattr(stake, "name", ""),
    )


def _dropped(script: Script, drop: events.Drop) -> Script:
    card, deal = find_card(script, drop.card_number)
    refuse_if_ruled_on(card)
    if drop.really != "burn":
        return without(script, [card.number])
    # A burn that was drawn ahead of the key that calls for it belongs after that key.
    place = script.index(card)
    rest = without(script, [card.number])
    for index, later in enumerate(rest[place:], place):
        if later.card_number:
            break
        if isinstance(later.event, ARMS_A_BURN):
            place = index + 1
    burn = Burn(None if deal.card == UNREAD else deal.card)
    return [*rest[:place], Entry(card.number, burn, card.line), *rest[place:]]


def _unburnt(script: Script, burnt: Entry, entry: Entry) -> Script:
    face = burnt.event.card if isinstance(burnt.event, Burn) else None
    dealt = Entry(burnt.number, Deal(face or UNREAD, DEALER, by_turn=True), entry.line, entry.card_number)
    # A card that was taken for a burn may have been drawn before the stakes were keyed.
    first_card = next((i for i, old in enumerate(script) if old.card_number), len(script))
    stakes = [i for i, old in enumerate(script[:first_card]) if isinstance(old.event, events.Staking)]
    place = max([script.index(burnt), *stakes])
    rest = without(script, [burnt.number])
    return [*rest[:place], dealt, *rest[place:]]


def _with_face(script: Script, entry: Entry, face: events.Face) -> Script:
    card, deal = find_card(script, face.card_number)
    if face.card == UNREAD:
        raise Refused("Give the card's rank and suit.")
    if deal.card != UNREAD and not card.typed_at:
        raise Refused(f"Card {face.card_number} was read, not typed. Only a supervisor can correct its face.")
    typed = replace(card, event=replace(deal, card=face.card), typed_at=entry.number)
    return [typed if old is card else old for old in script]
