"""Keeps the record in step with the account that is shown: it adds lines, or revises those it has written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from table_controller.fusion import unsensed
from table_controller.fusion.account import Account, Error, Line
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.evidence import Draw, Key, Rest, Source
from table_controller.fusion.questions import Doubt, Outcome
from table_controller.fusion.shoe import FACE_WAIT_S, Shoe
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import DEALER, Deal, Event, Mark, Revise, Sensed, is_revisable
from table_controller.game.sheet import allowed

_KEY_WAIT_S = 2.0  # for the key that would answer a question


def _is_same(one: Line, other: Line) -> bool:
    return one is other or (one.about == other.about and one.event == other.event)


def _name(line: Line) -> object:
    """A line that cannot be revised is written once, however the accounts change."""
    return getattr(line.event, "code", type(line.event)), line.about


class Scribe:
    """It begins where the record stands, and revises nothing from before that."""

    def __init__(self, clerk: Clerk, shoe: Shoe) -> None:
        self._clerk, self._shoe = clerk, shoe
        self.round = clerk.referee.round
        round_ = clerk.referee.kept(self.round)
        self._cards_before = round_.cards_dealt
        since_card = takewhile(lambda entry: entry.card_number is None, reversed(round_.script))
        self._keys_before = [entry.event for entry in since_card if is_revisable(entry.event)][::-1]
        self._play: list[Line] = []
        self._once: set[object] = set()
        self._doubts: dict[tuple[Event, int], Doubt | None] = {}
        self.numbers: dict[Source, int] = {}
        self.used: set[object] = set()  # the draws, sightings and keys that are in the record
        self.refused: list[Key] = []
        self.raised: set[Error] = set()

    def is_behind(self, lines: Sequence[Line], is_whole: bool) -> bool:
        play = [line for line in lines if is_revisable(line.event)]
        if len(play) > len(self._play) or self._changed_from(play, is_whole) is not None:
            return True
        return len(play) < len(lines) and any(self._is_unwritten(line) for line in lines)

    def _is_unwritten(self, line: Line) -> bool:
        return not is_revisable(line.event) and _name(line) not in self._once

    def _changed_from(self, play: list[Line], is_whole: bool) -> int | None:
        for index, (written, line) in enumerate(zip(self._play, play, strict=False)):
            if not _is_same(written, line):
                return index
        return len(play) if is_whole and len(play) < len(self._play) else None

    def write(self, account: Account, lines: Sequence[Line], is_whole: bool) -> bool:
        """Returns whether anything that was in the record had to be revised."""
        play = [line for line in lines if is_revisable(line.event)]
        changed = self._changed_from(play, is_whole)
        burns = (
            i
            for i, line in enumerate(lines)
            if isinstance(line.event, events.Burn) and self._is_unwritten(line)
        )
        # A burn goes in its place among the cards, so those after it are written again.
        ahead = sum(is_revisable(line.event) for line in lines[: next(burns, len(lines))])
        if ahead < min(len(play), len(self._play)):
            changed = ahead if changed is None else min(changed, ahead)
        if changed is not None:
            self._revise(play[:ahead], changed)
        index = 0
        for line in lines:
            if is_revisable(line.event):
                index += 1
                if index > len(self._play):
                    self._append(line)
            elif _name(line) not in self._once:
                self._once.add(_name(line))
                self._write_once(line)
        self.raised = {error for line in (*lines, *self._play) for error in line.errors}
        self._ask_what_no_camera_tells(account)
        return changed is not None

    # Play

    def _append(self, line: Line) -> None:
        self._play.append(line)
        event, about = line.event, line.about
        if not isinstance(event, Deal):
            if isinstance(event, events.Reveal):
                self._before_turning(line)
            self._record(event, about)
            return
        self._before_card(event, about)
        if self._clerk.write(event):
            self._after_card(event, about, self._clerk.referee.cards_dealt)
        self.used.add(about)

    def _revise(self, play: list[Line], changed: int) -> None:
        """From the last card that stays, since the decisions after it may differ."""
        staying = [index for index in range(changed) if isinstance(play[index].event, Deal)]
        start = staying[-1] + 1 if staying else 0
        first = self._cards_before + len(staying) + 1
        for line in play[start:]:
            if isinstance(line.event, Deal):
                self._before_card(line.event, line.about)
            elif isinstance(line.event, events.Reveal):
                self._before_turning(line)
        lead = () if staying else self._keys_before
        self._clerk.write(Revise(first, (*lead, *(line.event for line in play[start:]))))
        self.numbers = {source: number for source, number in self.numbers.items() if number < first}
        for line in self._play[start:]:
            if isinstance(line.about, Draw) and isinstance(line.event, Deal):
                line.about.number = None
        cards = ((line.event, line.about) for line in play[start:] if isinstance(line.event, Deal))
        for number, (deal, about) in enumerate(cards, first):
            self._after_card(deal, about, number)
        self.used -= {line.about for line in self._play[start:]}
        self.used |= {line.about for line in play}
        self._play = play

    def _before_card(self, deal: Deal, source: object) -> None:
        draw, witnesses = source if isinstance(source, Draw) else None, self._clerk.witnesses
        if draw and draw.round is not None:
            return
        if draw and not (draw.face or draw.is_owed or deal.down):
            witnesses.lacking("unheard_card")
        if (draw.is_lost if draw else not deal.down) and "single_source" not in self._once:
            self._once.add("single_source")
            self._clerk.write(Mark("single_source"))
        self._shoe.before_card(deal, draw)

    def _after_card(self, deal: Deal, source: Source | Key | None, number: int) -> None:
        if source is not None and not isinstance(source, Key):
            self.numbers[source] = number
        self._shoe.after_card(deal, source if isinstance(source, Draw) else None, number, self.round)

    def _before_turning(self, line: Line) -> None:
        self._clerk.witnesses.before_turning()
        if isinstance(line.about, int) or (isinstance(line.about, Draw) and not line.about.face):
            self._clerk.witnesses.lacking("unheard_card")

    def _record(self, event: Event, about: object) -> None:
        self.used.add(about)
        if not isinstance(about, Key):
            self._clerk.write(event)
            return
        try:
            self._clerk.record(event)
        except Refused as refusal:
            self._clerk.key_failed(refusal)
            self.refused.append(about)

    # What is written once

    def _write_once(self, line: Line) -> None:
        event, about = line.event, line.about
        if not isinstance(about, Draw) or (isinstance(event, Sensed) and event.code != "card_not_placed"):
            self._record(self._numbered(line, self.numbers), about)
            return
        self.used.add(about)
        if isinstance(event, Mark):
            self._shoe.drop(about)
        elif isinstance(event, Sensed):
            self._clerk.write(event)
        elif about.is_called_burn or self._clerk.referee.burns_due or not self._shoe.ask_about_burn(about):
            self._shoe.burn(about)

    @staticmethod
    def _numbered(line: Line, numbers: dict[Source, int]) -> Event:
        about = line.about
        if isinstance(line.event, Sensed) and about is not None and not isinstance(about, Key):
            return replace(
                line.event, card_number=numbers.get(about, about if isinstance(about, int) else None)
            )
        return line.event

    # Questions that come with a line

    def _ask_what_no_camera_tells(self, account: Account) -> None:
        wanted = dict(self._doubtful_lines(account, self._play))
        for key in self._doubts.keys() - wanted.keys():
            self._clerk.close(self._doubts.pop(key))
        for key, doubt in wanted.items():
            if key not in self._doubts:
                wait_s = {"face": FACE_WAIT_S, "followers": _KEY_WAIT_S}.get(doubt.question.kind, 0)
                self._doubts[key] = self._clerk.ask(doubt, wait_s)

    def _doubtful_lines(
        self, account: Account, play: list[Line]
    ) -> Iterator[tuple[tuple[Event, int], Doubt]]:
        state, number, doubt = account.state, self._cards_before + 1, None
        felt = state.felt
        hole = felt.hole if felt.hole and felt.hole.card == UNREAD else None
        for line in play:
            event, doubt = line.event, None
            if isinstance(event, Deal):
                is_withheld = isinstance(line.about, Draw) and line.about.face is not None
                if event.card == UNREAD and not (event.down or is_withheld):
                    doubt = unsensed.about_face(self.round, number, event.to, True)
                elif event.to == DEALER and self._may_be_for_insurance(account, number):
                    doubt = unsensed.about_insurance(self.round)
            elif (
                isinstance(event, events.Reveal)
                and hole
                and not event.card
                and not isinstance(line.about, Rest)
            ):
                doubt = unsensed.about_face(self.round, hole.card_number, DEALER, True)
            elif isinstance(event, events.Split | events.Double) and event.inferred and not line.errors:
                doubt = self._doubts.get((event, number)) or self._about_followers(event, number)
            if doubt:
                yield (event, number), doubt
            number += isinstance(event, Deal)

    def _about_followers(self, decision: events.Split | events.Double, before: int) -> Doubt | None:
        play = self._clerk.referee.kept(self.round).play
        if not self._clerk.settings.ask_back_bettors:
            return None
        return unsensed.about_followers(self.round, before, decision, play.felt, play.table.rules)

    @staticmethod
    def _may_be_for_insurance(account: Account, number: int) -> bool:
        """Where stakes are keyed, a needless card under an ace is what a dealer draws for insurance."""
        felt = account.state.felt
        if felt.hole or felt.dealer.card_numbers[1:2] != (number,) or not allowed.shows_ace(felt.dealer):
            return False
        is_needless = any(
            f.code == "needless_draw" and f.card_number == number for f in account.state.findings.all
        )
        return is_needless and account.state.table.rules.insurance

    # For a question that outlasts the round

    def as_outcome(self, whole: Account) -> Outcome:
        """What would make the record say what this account does, whatever has been written by then."""
        account = whole.round
        play = [line for line in account.lines if is_revisable(line.event)]
        cards = (line.about for line in play if isinstance(line.event, Deal))
        numbers = {
            source: number
            for number, source in enumerate(cards, self._cards_before + 1)
            if source is not None and not isinstance(source, Key)
        }
        gaps: list[events.Gap] = ["unseen_card"] * bool(account.unseen)
        gaps += ["unheard_card"] * any(isinstance(source, Rest) for source in numbers)
        lines = (*self._keys_before, *(line.event for line in play))
        sensed = (self._numbered(line, numbers) for line in account.lines if self._is_unwritten(line))
        return Outcome(
            (
                *(Mark("needs_confirmation", self.round, gap) for gap in gaps),
                Revise(self._cards_before + 1, lines, self.round),
                *(replace(event, round=self.round) for event in sensed if isinstance(event, Sensed)),
            ),
            tuple(doubt for key, doubt in self._doubtful_lines(account, play) if key not in self._doubts),
        )
