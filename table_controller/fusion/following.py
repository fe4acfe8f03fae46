"""Follows the game by camera: gives the search its evidence, and carries out each verdict."""

import math
from collections.abc import Iterable
from typing import cast

from table_controller.fusion import asking, fit
from table_controller.fusion.account import Account, Error, as_recorded
from table_controller.fusion.case import Case
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.deck import UNSEEN
from table_controller.fusion.evidence import Draw, Key, Placed, Rest, Seen, Track
from table_controller.fusion.facts import Subject, answer_of, facts_of
from table_controller.fusion.model import faces, timing
from table_controller.fusion.moves.keying import KEYED_LATE_S, is_opening_stake
from table_controller.fusion.questions import Doubt
from table_controller.fusion.scribe import Scribe
from table_controller.fusion.search import Search
from table_controller.fusion.unexplained import open_until_s
from table_controller.fusion.verdict import LIKELY, WORTH_WAITING, SoFar, Verdict, is_contradicted, judge
from table_controller.fusion.warning import stop_short_warning
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.errors import Refused
from table_controller.game.events import Event, Mark
from table_controller.vision.sightings import CardRead

MAX_WAITING_KEYS = 50
MAX_WAITING_DRAWS = 100
"""Past this, the draws that have waited longest are accounted for at once."""
_TICK_S = 0.25
_SWEEP_S = 2.0
_IN_THE_AIR_S = 1.5

_AMONG_THE_CARDS = events.Staking | events.Decision | events.InsuranceClosed | events.Reveal | events.Clear
_AFTER_ALL_CARDS = events.Shuffle | events.Refill | events.BurnNext | events.SetMode | events.SetRules
_OF_NO_CARD = (
    events.Paid | events.DealerChange | events.Limits | events.Player | events.Silence | events.CutCard
)


class Follower:
    def __init__(self, clerk: Clerk, case: Case) -> None:
        self._clerk, self._case, self._referee = clerk, case, clerk.referee
        self._scribe = Scribe(clerk, case.shoe)
        self._shown = as_recorded(clerk.referee.kept(self.round), {}, (), case.lag)
        self._accounts = [self._shown]
        self._search = Search(case, self._shown, [])
        self._is_whole = True
        self._looked_into: set[Error] = set()
        self._asking: tuple[Subject, Doubt] | None = None
        self._next_look_s = -math.inf

    @property
    def round(self) -> int:
        return self._scribe.round

    def is_due(self, now_s: float) -> bool:
        """Whether the verdict may have changed."""
        return now_s >= self._next_look_s or self._search.has_news

    # Evidence

    def see(self, seen: Iterable[Seen]) -> None:
        for each in seen:
            self._search.see(each)

    def heard(self, draw: Draw | None) -> None:
        """The shoe has spoken, perhaps of a card that has been seen already."""
        draws = self._case.shoe.draws
        if len(draws) > self._shown.draws + 1 and draws[-1].is_lost and draws[-2].is_lost:
            draws.pop()  # A count that is far out is the line's fault. The camera will show what was lost.
        shown, lying, now_s = self._accounts[0], self._case.camera.tracks, self._clerk.now_s
        cards = (*shown.round.cards, *(shown.cards if shown.ended else ()))
        drawn = {card.landing for card in cards if isinstance(card.source, Draw) and card.source is not draw}
        # A sighting that was taken for a switched card may be this one.
        drawn -= {
            card.landing
            for card in cards
            if card.face != getattr(card.source, "face", None) and draw and card.face == draw.face
        }
        followed = {card.track for card in cards if card.has_moved} | {e.track for e in shown.loose if e.draw}
        own = {c.landing for c in cards if c.source is draw or (draw and c.face == draw.face)} - drawn

        def is_affected(seen: Seen) -> bool:
            if not isinstance(seen, Rest) or seen in drawn:
                return False
            track, is_recent = seen.track, seen.heard_s > now_s - timing.SHOE_LATE_S
            is_spare = seen.is_new and track not in followed and lying.get(track.id) is track
            return seen in own or (is_recent and (is_spare or (draw is not None and draw.face == track.face)))

        self._search.reconsider(is_affected, self._clerk.now_s)
        is_plain = draw is not None and not draw.is_burn and len(self._case.shoe.draws) < MAX_WAITING_DRAWS
        self._next_look_s = min(self._next_look_s, self._clerk.now_s + 4 * _TICK_S * is_plain)

    def reread(self, read: CardRead) -> None:
        camera, now_s = self._case.camera, self._clerk.now_s
        track = camera.tracks[read.track]
        best = self._accounts[0]
        is_agreed = any(
            card.track is track and card.face == read.face for card in (*best.round.cards, *best.cards)
        )
        is_agreed = is_agreed or any(
            e.track is track and e.draw and e.draw.face == read.face for e in best.loose
        )
        is_no_news = read.face == track.face and (is_agreed or track.is_sure or not read.steady)
        if is_no_news or (
            not track.is_sure and self._search.reconsider(lambda seen: seen is track.first, now_s)
        ):
            camera.reread(read)
        elif read.steady or not track.is_sure:
            self.see(camera.replace(read, now_s))

    # Keys

    def key(self, event: Event) -> None:
        """Raises Refused."""
        clerk = self._clerk
        if isinstance(event, events.Confirm) and event.round in (None, self.round) and self._is_in_doubt:
            raise Refused("The table is still checking a card. Confirm again in a few seconds.")
        if isinstance(event, events.Mend) and self._may_open_next_round(event.correction):
            event = cast(Event, event.correction)
        if isinstance(event, _AMONG_THE_CARDS) and self._must_take_its_turn(event):
            self._queue(event)
            if isinstance(event, events.Clear):
                self.advance(hurry=True)
            return
        if isinstance(event, _AFTER_ALL_CARDS):
            self.advance(hurry=True)
        is_ours = getattr(event, "round", None) in (None, self.round)
        changes_play = is_ours and not (isinstance(event, _OF_NO_CARD) and self._referee.cards_dealt)
        if changes_play and not isinstance(event, events.Confirm):
            self.vouch()
        clerk.record(event)
        if changes_play or self._referee.round != self.round:
            self.follow_record()

    @property
    def _is_in_doubt(self) -> bool:
        """An accusation is being kept back, and would be lost if the record became the one account."""
        return not self._is_whole and bool(self._shown.errors - self._scribe.raised)

    @property
    def _is_behind(self) -> bool:
        """Something that came before this moment is not in the record yet."""
        case, shown = self._case, self._shown
        return not self._is_whole or shown.draws < len(case.shoe.draws) or shown.keys < len(case.keys)

    def _may_open_next_round(self, stake: Event | events.Correction) -> bool:
        """While the camera lags, a new round's stake looks like the missing amount of this one's."""
        shown, is_between_cards = (
            self._shown,
            self._clerk.now_s > self._case.shoe.last_drawn_s + _IN_THE_AIR_S,
        )
        is_lagging = self._is_behind and is_between_cards and shown.lag.mean_s > _IN_THE_AIR_S
        dealers = shown.pile(0, 0)
        is_swept = bool(dealers) and all(card.gone_s for card in dealers)
        return is_opening_stake(stake) and (is_lagging or is_swept or len(dealers) > 1)

    def _must_take_its_turn(self, event: Event) -> bool:
        case, shown, now_s = self._case, self._shown, self._clerk.now_s
        if getattr(event, "in_time", False):
            return False
        if isinstance(event, events.Double) and self._is_for_a_plain_hit(event):
            return False
        if self._referee.cards_dealt or shown.cards or shown.keys < len(case.keys):
            return True
        waiting = [draw for draw in list(case.shoe.draws)[shown.draws :] if not draw.is_burn]
        wait_s = _IN_THE_AIR_S if isinstance(event, events.Bet | events.Side) else 0
        return bool(waiting) and waiting[0].at_s <= now_s - wait_s

    def _is_for_a_plain_hit(self, double: events.Double) -> bool:
        """A double that is keyed once its card has been seen, and that nothing showed, is not to slip in."""
        hand = self._shown.state.felt.hand_at(double.box, double.hand)
        if hand is None or hand.double or len(hand.cards) != 3 or self._is_behind or self._asking:
            return False
        landing = self._shown.pile(double.box, double.hand - 1)[-1].landing
        return landing is not None and self._clerk.now_s > landing.heard_s + KEYED_LATE_S

    def _queue(self, event: Event) -> None:
        case, now_s = self._case, self._clerk.now_s
        if len(case.keys) - self._shown.keys >= MAX_WAITING_KEYS:
            raise Refused("Too many keys are waiting for the last card. Lay it where the camera can see it.")
        if not isinstance(event, events.Stand):
            # A late picture may have yet to show the cards, or the split, that a decision is about.
            if not (self._is_behind and isinstance(event, events.Decision) and self._is_in_play(event.box)):
                self._referee.preview(event)
        elif not self._is_behind:
            self._referee.preview(events.Stand(event.box, event.hand, inferred=True))
        case.keys.append(Key(now_s, event, len(case.shoe.draws)))
        if isinstance(event, events.Double | events.Split | events.Hit):
            self._search.reconsider(lambda seen: seen.heard_s > now_s - KEYED_LATE_S, now_s)

    def _is_in_play(self, box: int) -> bool:
        return box in self._shown.state.felt.boxes or box in self._case.camera.chips

    def withdraw_waiting_key(self) -> bool:
        keys = self._case.keys
        last = max((index for index, key in enumerate(keys) if not events.is_counted(key.event)), default=-1)
        if last < 0 or keys[last] in self._scribe.used or (self._is_whole and self._shown.keys > last):
            return False
        del keys[last]
        self._search.begin_again()
        return True

    def answer(self, doubt: Doubt, choice: str) -> bool:
        """An answer about the round in play is one more piece of evidence. False if it is about another."""
        if self._asking is None or self._asking[1] is not doubt:
            return False
        subject, self._asking = self._asking[0], None
        self._case.answers[subject] = choice, self._clerk.now_s
        self._hold()
        if any(answer_of(account.round, subject) == choice for account in self._accounts):
            self._clerk.close(doubt)
        else:
            self._clerk.settle(doubt, choice)
        return True

    # Verdicts

    def advance(self, hurry: bool = False) -> None:
        """With `hurry`, no card is left in the air and no line is kept back."""
        case, now_s = self._case, self._clerk.now_s
        while True:
            is_flooded = len(case.shoe.draws) - self._shown.draws > MAX_WAITING_DRAWS
            verdict = self._verdict(hurry or is_flooded)
            self._shown, self._is_whole = verdict.shown.round, verdict.is_whole
            if not self._carry_out(verdict):
                if is_flooded:
                    self.follow_record()
                break
        self._next_look_s = now_s + self._wait_s(verdict)

    def _verdict(self, hurry: bool) -> Verdict:
        """Nobody is accused on the quick search alone."""
        now_s = self._clerk.now_s
        self._accounts = self._search.accounts(now_s, hurry)
        verdict = judge(self._case, self._accounts, self._so_far, hurry)
        read_off_felt = (line.errors for line in verdict.lines if not isinstance(line.about, Key))
        if accusations := set().union(*read_off_felt) - self._looked_into:
            self._looked_into |= accusations
            if accounts := self._search.second_look(self._accounts[0], now_s, hurry):
                self._accounts, verdict = accounts, judge(self._case, accounts, self._so_far, hurry)
        return verdict

    @property
    def _so_far(self) -> SoFar:
        return SoFar(
            self._scribe.raised,
            is_checked=bool(self._referee.kept(self.round).play.gaps),
            is_asking=self._asking is not None and self._asking[0][0] == "place",
            awaits_shoe=self._search.waits_until_s is not None,
        )

    def _wait_s(self, verdict: Verdict) -> float:
        case, shown, now_s = self._case, self._shown, self._clerk.now_s
        is_weighing = self._is_holding and not self._asking
        if self._search.waits_until_s is not None:
            return self._search.waits_until_s - now_s
        if is_weighing or not verdict.is_whole or now_s < shown.last_gone_s + _SWEEP_S:
            return _TICK_S
        is_open = (each.round for each in self._accounts if each.score - verdict.shown.score < WORTH_WAITING)
        if self._is_behind or any(
            now_s < open_until_s(each, case.shoe.draws, with_loose=True) for each in is_open
        ):
            return 2 * _TICK_S
        return 8 * _TICK_S

    def _carry_out(self, verdict: Verdict) -> bool:
        """Returns whether the search must be consulted again."""
        clerk, scribe, shown = self._clerk, self._scribe, verdict.shown.round
        lines = verdict.lines
        sweep = lines.pop() if lines and isinstance(lines[-1].event, events.Clear) else None
        if scribe.is_behind(lines, verdict.is_whole):
            was_paid = self._referee.kept(self.round).status() == "settled"
            may_settle = verdict.shown.ended or shown.state.is_decided() or not verdict.is_whole
            if (
                may_settle
                and not (verdict.may_pay or was_paid)
                and len(shown.piles[0][0]) + bool(shown.lines) > 1
            ):
                self._hold()
            if verdict.may_pay:
                self._mark_unwitnessed()
            paid = self._referee.kept(self.round).play.payouts() if was_paid else None
            if scribe.write(shown, lines, verdict.is_whole) and was_paid:
                if self._referee.kept(self.round).play.payouts() != paid:
                    clerk.witnesses.lacking("unsure")
            elif not (verdict.may_pay or was_paid) and self._referee.kept(self.round).status() == "settled":
                self._hold()
        has_burnt = bool(lines) and isinstance(lines[-1].event, events.Burn) and not self._referee.cards_dealt
        if scribe.refused or has_burnt or self._referee.round != self.round:
            self.follow_record()
            return True
        if verdict.may_ask and self._ask(verdict):
            return True
        if self._asking and verdict.is_whole and not verdict.is_in_dispute:
            self._drop_question()
        # With no question that could settle a dispute, the dealer's check must.
        is_done = verdict.may_pay or (verdict.may_ask and (sweep or self._asking is None))
        if is_done or (sweep and not verdict.is_in_dispute):
            self._mark_unwitnessed()
            self._release()
            if sweep:
                self._end_round(shown, sweep.about if isinstance(sweep.about, Key) else None)
                return True
        return False

    def _drop_question(self) -> None:
        if self._asking:
            self._hold()
            self._clerk.close(self._asking[1])
        self._asking = None

    def _ask(self, verdict: Verdict) -> bool:
        """Returns whether it has been answered already, as it is at a shadow table."""
        clerk, case = self._clerk, self._case
        self._mark_unseen()
        in_dispute = sorted([verdict.shown, *verdict.rivals], key=lambda account: account.score)
        subject = self._asking[0] if self._asking else None
        if not (subject and (subject == verdict.surrender or asking.separates(subject, in_dispute))):
            is_patient = sum(kind != "surrender" for kind, _ in case.answers) < asking.MOST_IN_A_ROW
            subject = verdict.surrender or (asking.best_subject(in_dispute) if is_patient else None)
        subject = None if subject in case.answers else subject
        doubt = subject and asking.separating(
            subject, self._accounts, self.round, self._scribe.as_outcome, {*case.answers}
        )
        if self._asking and doubt and self._asking[0] == subject:
            clerk.redraw(self._asking[1], doubt)
            return False
        self._drop_question()
        if not (subject and doubt):
            clerk.witnesses.lacking("unsure")
        elif case.settings.shadow:
            case.answers[subject] = doubt.likeliest or "", clerk.now_s
            return True
        elif asked := clerk.ask(doubt):
            self._asking = subject, asked
        return False

    @property
    def _is_holding(self) -> bool:
        return "weighing" in self._referee.kept(self.round).play.marks

    def _hold(self) -> None:
        if not self._is_holding and self._shown.cards:
            self._clerk.write(Mark("weighing", self.round))

    def _release(self) -> None:
        if self._is_holding:
            self._clerk.write(Mark("weighed", self.round))

    def _mark_unwitnessed(self) -> None:
        """The sensors and the dealer do not all bear out the account that is shown, so it must be checked."""
        self._mark_unseen()
        if is_contradicted(self._case, self._shown, self._asking[0] if self._asking else None):
            self._clerk.witnesses.lacking("unsure", self.round)

    def _mark_unseen(self) -> None:
        """A card that was never seen, or only ever read as another, has the shoe alone for a witness."""
        deck, used = self._case.deck, self._scribe.used
        for card in self._shown.cards:
            tracks = (rest.track for rest in (card.landing, card.rest) if rest)
            if card.source in used and not any(
                card.face == UNREAD or faces.bears_out(each, card.face, deck) for each in tracks
            ):
                self._clerk.witnesses.lacking("unseen_card", self.round)

    def vouch(self) -> None:
        """The rivals of the account that is shown are about to be forgotten, so the dealer must check it."""
        shown, best = self._shown, self._accounts[0]
        if not self._referee.kept(self.round).cards_dealt:
            return
        self._mark_unwitnessed()
        ours = facts_of(shown)
        for account in self._accounts:
            if account.score - best.score < LIKELY and account.round is not shown:
                theirs = facts_of(account.round)
                if any(ours.get(key, "no") != value for key, value in theirs.items() if key[0] != "place"):
                    self._clerk.witnesses.lacking("unsure", self.round)
                if any(theirs.get(key, value) != value for key, value in ours.items()):
                    self._clerk.witnesses.lacking("unsure", self.round)

    # Beginning afresh

    def _end_round(self, ended: Account, key: Key | None) -> None:
        clerk = self._clerk
        if key is None or not (isinstance(key.event, events.Clear) or self._referee.is_play_complete):
            clerk.write(events.Clear(inferred=True))
        if key:
            try:
                clerk.record(key.event)
            except Refused as refusal:
                clerk.key_failed(refusal)
        self._asking = None  # It stays open, with what each answer would record.
        self._begin(ended, ended.draws, ended.keys + bool(key), self._search.since(ended))

    def follow_record(self) -> None:
        """Somebody else has changed the record. It is now the one account."""
        case, scribe = self._case, self._scribe
        if self._asking and self._referee.round == self.round:
            self._clerk.witnesses.lacking("unsure", self.round)
            self._clerk.close(self._asking[1])
        self._asking = None
        draws = max(
            (index + 1 for index, draw in enumerate(case.shoe.draws) if draw in scribe.used), default=0
        )
        keys = max((index + 1 for index, key in enumerate(case.keys) if key in scribe.used), default=0)
        self._begin(self._shown, draws, max(keys, self._shown.keys * self._is_whole), [])

    def _begin(self, shown: Account, draws: int, keys: int, later: list[Seen]) -> None:
        case, scribe, now_s = self._case, self._scribe, self._clerk.now_s
        if self.round in (self._referee.round, *self._referee.recent):
            self._release()
        for _ in range(min(draws, len(case.shoe.draws))):
            case.shoe.draws.popleft()
        del case.keys[:keys]
        for key in case.keys:
            key.draws = max(key.draws - draws, 0)
        case.answers.clear()
        case.lag, case.is_shoe_silent = shown.lag, case.is_shoe_silent or shown.undrawn > 1
        known = self._numbered(shown)
        old = tuple(card for card in shown.old if card.track or now_s < (card.gone_s or 0) + timing.LIFTED_S)
        if self._referee.round != self.round:
            self._learn(shown)
            old, known = tuple(card._replace(is_free=True) for card in known.values()), {}
        # A sighting that is no card in the record may be one that the shoe has yet to report.
        followed = {card.track for card in (*known.values(), *old)}
        lying = case.camera.tracks.values()
        loose = [
            track.last for track in lying if track not in followed and track.last and track.last not in later
        ]
        recent = [rest for rest in loose if rest.heard_s > now_s - timing.SHOE_LATE_S]
        for rest in recent:
            rest.track.first = rest
        self._scribe = scribe = Scribe(self._clerk, case.shoe)
        self._shown = as_recorded(self._referee.kept(scribe.round), known, old, shown.lag)
        self._accounts, self._is_whole, self._looked_into = [self._shown], True, set()
        self._search = Search(case, self._shown, sorted([*recent, *later], key=lambda seen: seen.heard_s))

    def _numbered(self, account: Account) -> dict[int, Placed]:
        """The account's cards that are in the record, by their numbers there."""
        numbers = {**account.numbers, **self._scribe.numbers}
        cards = [*account.cards, *([Placed(account.hole, "", 0)] if account.hole is not None else [])]
        return {numbers[card.source]: card for card in cards if card.source in numbers}

    def _learn(self, account: Account) -> None:
        case = self._case
        for card in account.cards:
            if isinstance(card.source, Draw) and card.source.face:
                case.deck.learn(card.source.face, card.landing.track.face if card.landing else UNSEEN)
        if not account.errors and not account.state.findings.open_errors():
            case.habits = fit.learnt(case.habits, account)
            case.landings += fit.landings(account)

    def leave(self) -> list[Key]:
        """The camera is lost. What it has shown is recorded, and the keys that still wait are handed back."""
        case = self._case
        self._accounts = self._search.accounts(self._clerk.now_s)
        verdict = judge(case, self._accounts, self._so_far, hurry=True)
        self._shown, self._is_whole = verdict.shown.round, verdict.is_whole
        self._carry_out(verdict)
        self.vouch()
        self.follow_record()
        keys, case.keys = case.keys, []
        return keys

    # For the console and surveillance

    @property
    def is_shoe_silent(self) -> bool:
        return self._shown.undrawn > 1

    def track_of(self, card_number: int) -> Track | None:
        card = self._numbered(self._shown).get(card_number)
        return card.rest.track if card and card.rest else None

    @property
    def warning(self) -> str:
        return "" if self._search.waits_until_s else stop_short_warning(self._case, self._shown)
