"""From the likeliest accounts to what the table shows, pays and asks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from table_controller.fusion.account import Account, Error, Line
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Key, Rest
from table_controller.fusion.facts import FACE_DOWN, NOWHERE, Subject, answer_of, facts_of
from table_controller.fusion.model import play, timing
from table_controller.fusion.unexplained import awaits_a_card, open_until_s
from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.sheet import allowed

LIKELY = 6.5
"""An account within this of the best, about 1 in 700, must agree before anything is paid or flagged."""
LIKELY_IF_CHECKED = 3.0
"""The same for a round that the dealer will check before it is paid anyway."""
WORTH_WAITING = 11.0
"""Payouts wait a moment for an account this close, if it may yet be borne out."""
_PATIENCE_S = timing.SHOE_LATE_S
_QUIET_S = 8.0
_ACCUSING_S = 6.0


class SoFar(NamedTuple):
    """What the table has already said of the round."""

    raised: set[Error]
    is_checked: bool  # it lacks a witness
    is_asking: bool
    awaits_shoe: bool  # so the latest sightings have not been weighed


@dataclass(slots=True)
class Verdict:
    shown: Account
    lines: list[Line]  # those of the shown account that may go into the record
    is_whole: bool  # no line is being kept back
    may_pay: bool = False
    rivals: list[Account] = field(default_factory=list)  # likely, and different in what matters
    surrender: Subject | None = None  # one that the dealer has yet to confirm
    may_ask: bool = False

    @property
    def is_in_dispute(self) -> bool:
        return bool(self.rivals or self.surrender)


def outcome_of(account: Account) -> object:
    """All that matters to a player or to surveillance."""
    round_ = account.round
    if round_.outcome is None:
        round_.outcome = round_.state.payouts(), round_.errors
    return round_.outcome


def inferred_surrenders(account: Account) -> dict[Subject, float]:
    """Each with its time. No camera can tell one from a hand swept by mistake, so each is asked about."""
    lines = ((line.event, line.at_s) for line in account.round.lines)
    return {("surrender", e.box): at_s for e, at_s in lines if isinstance(e, events.Surrender) and e.inferred}


def judge(case: Case, accounts: Sequence[Account], so_far: SoFar, hurry: bool) -> Verdict:
    best, now_s = accounts[0], math.inf if hurry else case.now_s
    likely = [each for each in accounts if each.score - best.score < LIKELY]
    if raised := best.round.errors & so_far.raised:
        # An error that has been raised is withdrawn only when the best account lacks it.
        likely = [each for each in likely if raised <= each.round.errors]
    agreed = frozenset.intersection(*(each.round.errors for each in likely))
    shown = next((each for each in likely if each.round.errors <= agreed), best)
    round_, close = shown.round, likely
    if shown is best and (so_far.is_checked or round_.unseen) and not so_far.is_asking:
        close = [
            e for e in likely if e.score - best.score < LIKELY_IF_CHECKED or _hides_what_is_shown(e, shown)
        ]
    lines, is_whole = _sure_lines(case, shown, likely, close, agreed, now_s)
    verdict = Verdict(shown, *_proven(case, shown, accounts, lines, so_far, now_s))
    verdict.is_whole &= is_whole and not so_far.awaits_shoe
    is_over = shown.ended is not None or round_.state.is_decided()
    verdict.rivals = [
        each for each in close if each is not shown and round_.cards and _differs(each, shown, is_over)
    ]
    for subject, at_s in (inferred_surrenders(shown) or inferred_surrenders(best)).items():
        if subject not in case.answers and not verdict.surrender:
            verdict.surrender, verdict.may_ask = subject, is_over or now_s > at_s + _PATIENCE_S
    if not verdict.is_in_dispute:
        verdict.may_pay = verdict.is_whole and is_over and _has_waited(case, shown, accounts, now_s)
    elif verdict.is_whole and verdict.rivals and not verdict.may_ask:
        verdict.may_ask = _is_time_to_ask(case, shown, verdict.rivals, is_over, now_s)
    verdict.may_ask &= verdict.is_whole
    return verdict


def is_contradicted(case: Case, account: Account, asked: Subject | None) -> bool:
    """By the dealer's answer, or by a card in plain sight on a hand that has no card of its face."""
    if any(answer_of(account, about) not in (said, None) for about, (said, _) in case.answers.items()):
        return True
    known = {card.track for card in (*account.cards, *account.old)}
    questioned = [*case.answers, *([asked] if asked else [])]
    known |= {about.track for _, about in questioned if isinstance(about, Rest)}
    faces = {(card.box or "dealer", card.face) for card in account.cards}
    zones = {zone for zone, _ in faces}
    return any(
        track.last.zone in zones and (track.last.zone, track.face) not in faces
        for track in case.camera.tracks.values()
        if track.is_sure and track.last and track not in known
    )


def _hides_what_is_shown(account: Account, shown: Account) -> bool:
    """In that account, a card that the shown one has face up and unseen is the hole card."""
    return any(shown.round.cards[index].source is account.round.hole for index, _ in shown.round.unseen)


def _differs(account: Account, shown: Account, is_over: bool) -> bool:
    """Until play is over, only a mistake or a card that was never seen is worth a question."""
    ours, theirs = shown.round, account.round
    if ours.errors and theirs.errors:
        return _surrendered(account) != _surrendered(shown)  # Otherwise the round is held either way.
    if ours.errors != theirs.errors or (is_over and outcome_of(account) != outcome_of(shown)):
        return True
    places: list[Subject] = [("place", ours.cards[index].source) for index, _ in ours.unseen]
    return any(answer_of(theirs, place) not in (answer_of(ours, place), None) for place in places)


def _surrendered(account: Account) -> set[object]:
    return {box for kind, box in facts_of(account.round) if kind == "surrender"}


def _is_ripe(case: Case, accounts: Sequence[Account], now_s: float) -> bool:
    return all(now_s >= open_until_s(each.round, case.shoe.draws, with_loose=True) for each in accounts)


def _is_time_to_ask(case: Case, shown: Account, rivals: list[Account], is_over: bool, now_s: float) -> bool:
    """Later cards settle most doubts, so a question waits for the end of play or for a lull."""
    last_s = max((line.at_s for each in (shown, *rivals) for line in each.round.lines[-1:]), default=now_s)
    if shown.ended and (shown.cards or now_s > last_s + timing.HIDDEN_S):
        return True
    return (is_over or now_s > last_s + _QUIET_S) and _is_ripe(case, [shown, *rivals], now_s)


def _has_waited(case: Case, shown: Account, accounts: Sequence[Account], now_s: float) -> bool:
    if shown.ended:
        return True
    draws = case.shoe.draws
    if now_s < open_until_s(shown, draws, with_loose=False) or awaits_a_card(shown, draws, now_s):
        return False
    return not any(
        each.score + _diversion_cost(each, shown) - accounts[0].score < WORTH_WAITING
        and now_s < open_until_s(each.round, draws, with_loose=True)
        and outcome_of(each) != outcome_of(shown)
        for each in accounts
        if each is not shown and each.score - accounts[0].score < WORTH_WAITING
    )


def _diversion_cost(account: Account, shown: Account) -> float:
    """An account in which the last card is still on its way matters only if a box could yet have it."""
    if account.ended or not shown.cards or account.draws >= shown.draws or account.absent:
        return 0
    if account.lines != shown.lines[: len(account.lines)]:
        return 0
    felt, rules = account.state.felt, account.state.table.rules
    last = shown.cards[-1].box
    hands = (hand for hand in felt.hands if hand.box != last or hand.split_from)
    open_hands = (hand for hand in hands if not (hand.passed or allowed.is_finished(hand, rules)))
    return min((play.hit_cost(hand, felt.dealer) for hand in open_hands), default=math.inf)


def _sure_lines(
    case: Case,
    shown: Account,
    likely: list[Account],
    close: list[Account],
    agreed: frozenset[Error],
    now_s: float,
) -> tuple[list[Line], bool]:
    """A doubtful line keeps back those after it, but only for as long as the doubt may soon clear."""
    round_ = shown.round
    if round_.undrawn and not round_.draws and case.has_shoe and round_.state.felt.opening:
        return [], False  # Only a whole deal without the shoe says that it has fallen silent.
    unseen = {round_.cards[index].source for index, _ in round_.unseen}
    others = [each.round for each in likely if each is not shown]
    lines: list[Line] = []
    for index, line in enumerate(round_.lines):
        event, about = line.event, line.about
        if now_s < line.at_s + _PATIENCE_S and _must_wait(case, shown, likely, index, agreed):
            return lines, False
        if line.errors - agreed:
            is_either = isinstance(event, events.Surrender | events.Sensed)
            if is_either and any(_surrendered(each) != _surrendered(shown) for each in others):
                continue  # The dealer will be asked which mistake it was.
            is_open = isinstance(about, Key) or not _is_ripe(case, likely, now_s)
            if is_open and now_s < line.at_s + timing.CAMERA_LATE_S:
                return lines, False
        if about in unseen and isinstance(event, events.Deal) and isinstance(about, Draw) and not event.down:
            place: Subject = ("place", about)
            elsewhere = {answer_of(each, place) for each in others} - {answer_of(round_, place), None}
            if elsewhere and now_s < about.at_s + round_.lag.latest_s + timing.HIDDEN_S:
                return lines, False
            # Its face stays out of the record while it may well not be face up at all.
            if any(answer_of(each.round, place) in (NOWHERE, FACE_DOWN) for each in close):
                lines.append(line._replace(event=replace(event, card=UNREAD)))
                continue
        lines.append(line)
    return lines, True


def _proven(
    case: Case, shown: Account, accounts: Sequence[Account], lines: list[Line], so_far: SoFar, now_s: float
) -> tuple[list[Line], bool]:
    """In a muddled round, an accusation waits while an account without it may yet be borne out."""
    round_ = shown.round
    is_muddled = bool(round_.unseen or round_.loose or len(round_.errors) > 1)
    for index, line in enumerate(lines):
        errors = line.errors - so_far.raised
        if not errors or isinstance(line.about, Key) or now_s > line.at_s + _ACCUSING_S:
            continue
        innocent = (each.round for each in accounts if not errors <= each.round.errors)
        is_pending = is_muddled and any(now_s < open_until_s(each, (), with_loose=True) for each in innocent)
        if is_pending or so_far.awaits_shoe:
            return lines[:index], False
    return lines, True


def _is_misread(account: Account, draw: Draw) -> bool:
    landing = next((card.landing for card in reversed(account.cards) if card.source is draw), None)
    return landing is not None and landing.track.face != draw.face


def _must_wait(
    case: Case, shown: Account, likely: list[Account], index: int, agreed: frozenset[Error]
) -> bool:
    """For a line that has only just come."""
    round_ = shown.round
    line = round_.lines[index]
    event, about = line.event, line.about
    if shown is not likely[0] and not isinstance(about, Key) and line not in likely[0].round.lines:
        return True
    if isinstance(about, Rest) and round_.undrawn and case.has_shoe:
        return True
    if isinstance(event, events.Deal) and isinstance(about, Draw) and _is_misread(round_, about):
        # The shoe's face must not be shown for what may be a burn card or the hole card.
        places = {answer_of(each.round, ("place", about)) for each in likely}
        if about.is_burn or places & {NOWHERE, FACE_DOWN}:
            return True
    if isinstance(event, events.Clear) and not all(each.ended for each in likely):
        return True
    if isinstance(event, events.Reveal) and any(each.round.hole is not None for each in likely):
        return True
    if not line.errors:
        return False
    # A late message from the shoe can put a key, or a sighting that has no draw, in a new light.
    if isinstance(about, Key):
        return not isinstance(event, events.Clear)
    undrawn = (loose.since_s for loose in round_.loose if loose.draw is None)
    return not line.errors <= agreed or any(case.now_s < at_s + timing.SHOE_LATE_S for at_s in undrawn)
