"""Draws up the question that best separates rival accounts, and what each answer to it would record."""

import math
from collections.abc import Callable, Sequence

from table_controller.fusion.account import Account
from table_controller.fusion.facts import FACE_DOWN, NOWHERE, Subject, answer_of, facts_of
from table_controller.fusion.questions import YES_NO, Choice, Doubt, Outcome, doubt, name
from table_controller.fusion.verdict import LIKELY, inferred_surrenders, outcome_of
from table_controller.game import events
from table_controller.game.cards import show_card
from table_controller.game.events import Deal, Sensed, Target

MOST_IN_A_ROW = 4
"""After so many questions about one round, the dealer is asked to check it instead."""
ELSEWHERE = "elsewhere"
_UNSEEN = "A card left the shoe and the camera did not see it. Where is it?"
_PLACES = {
    FACE_DOWN: "Face down, with the hole card",
    NOWHERE: "It is not on the table",
    ELSEWHERE: "Somewhere else",
}


def separates(subject: Subject, accounts: Sequence[Account]) -> bool:
    return len({answer_of(each.round, subject) for each in accounts} - {None}) > 1


def best_subject(accounts: Sequence[Account]) -> Subject | None:
    """The question whose answer leaves the least chance on accounts that would pay otherwise."""
    facts = [facts_of(each.round) for each in accounts]
    weights = [math.exp(accounts[0].score - each.score) for each in accounts]

    def left_in_doubt(subject: Subject | None) -> float:
        chances: dict[str | None, dict[object, float]] = {}
        for account, weight in zip(accounts, weights, strict=True):
            outcomes = chances.setdefault(subject and answer_of(account.round, subject), {})
            outcomes[outcome_of(account)] = outcomes.get(outcome_of(account), 0) + weight
        return round(sum(sum(each.values()) - max(each.values()) for each in chances.values()), 9)

    subjects = [
        s for s in dict.fromkeys(subject for each in facts for subject in each) if separates(s, accounts)
    ]
    # Whether a card is there, and where, is asked before what it meant.
    return min(subjects, key=lambda each: (left_in_doubt(each), each[0] == "double"), default=None)


def separating(
    subject: Subject,
    accounts: Sequence[Account],
    round_number: int,
    as_outcome: Callable[[Account], Outcome],
    asked: set[Subject],
) -> Doubt:
    """Each answer leads to the best account that it bears out, and to another question if one is needed."""
    groups: dict[str | None, list[Account]] = {}
    for account in accounts:
        groups.setdefault(answer_of(account.round, subject), []).append(account)
    unsure, asked = (events.Mark("needs_confirmation", round_number, "unsure"),), asked | {subject}
    outcomes = {}
    for choice, group in groups.items():
        likely = [each for each in group if each.score - group[0].score < LIKELY]
        is_split = len({outcome_of(each) for each in likely}) > 1 and not all(e.round.errors for e in likely)
        further = next((each for each in inferred_surrenders(group[0]) if each not in asked), None)
        if is_split and not further and len(asked) < MOST_IN_A_ROW:
            further = best_subject(likely)
        if choice and further:
            outcomes[choice] = Outcome((), (separating(further, group, round_number, as_outcome, asked),))
        elif choice:
            outcome = as_outcome(group[0])
            outcomes[choice] = Outcome((*unsure * is_split, *outcome.events), outcome.then)
    answers = [choice for choice in groups if choice]
    if (
        subject[0] == "place"
        and NOWHERE not in answers
        and any(_is_unseen(each, subject) for each in accounts)
    ):
        answers.append(NOWHERE)
        outcomes[NOWHERE] = Outcome((*unsure, Sensed("card_not_placed", round=round_number)))
    witness = next(each.round for each in accounts if subject in facts_of(each.round))
    return _worded(subject, witness, answers, round_number, outcomes)


def _is_unseen(account: Account, subject: Subject) -> bool:
    return any(account.round.cards[index].source is subject[1] for index, _ in account.round.unseen)


def _worded(
    subject: Subject, account: Account, answers: list[str], round_number: int, outcomes: dict[str, Outcome]
) -> Doubt:
    kind, source = subject
    number, at = _place_in_round(account, subject)
    hand = name(at, len(account.piles[at.box]) > 1)
    choices: tuple[Choice, ...] = YES_NO
    if kind == "surrender":
        text = f"The cards of {hand} are gone. Did it surrender?"
    elif kind == "double":
        text = f"Did {hand} double?"
    elif kind == "extra_card":
        text = f"Does {hand} hold a card that the screen does not show?"
    else:
        landing = next((card.landing for card in account.cards if card.source is source), None)
        text = f"Which hand does the {show_card(landing.track.face)} belong to?" if landing else _UNSEEN
        ordered = [*sorted(answers, key=lambda each: each in _PLACES), ELSEWHERE]
        choices = tuple(Choice(each, _PLACES.get(each) or _hand_label(account, each)) for each in ordered)
    return doubt(
        kind, text, round_number, outcomes, choices, at, number, likeliest=answers[0], rewrites_play=True
    )


def _place_in_round(account: Account, subject: Subject) -> tuple[int | None, Target]:
    """Which of the round's cards it is, counting those that never landed, and the hand in question."""
    kind, source = subject
    if kind == "surrender" and isinstance(source, int):
        return None, Target(source)
    number = account.dealt - sum(isinstance(line.event, Deal) for line in account.lines)
    for line in account.lines:
        event = line.event
        if isinstance(event, Deal) or (isinstance(event, Sensed) and event.code == "card_not_placed"):
            number += 1
            if line.about is source:
                return number, event.to if isinstance(event, Deal) else events.DEALER
    return None, events.DEALER


def _hand_label(account: Account, choice: str) -> str:
    target = Target(*map(int, choice.split(".")))
    return name(target, len(account.piles[target.box]) > 1).capitalize()
