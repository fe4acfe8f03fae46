"""What a dealer could be asked about an account, and what the answer would be if the account were true."""

from typing import Literal

from table_controller.fusion.account import Account, Line
from table_controller.fusion.evidence import Draw, Key, Rest, Source
from table_controller.game.events import Burn, Deal, Double, Mark, Sensed, Surrender

Subject = tuple[Literal["place", "double", "surrender", "extra_card"], Source]
"""A kind of question, and the card that it is about; for a surrender, the box."""

NOWHERE, FACE_DOWN = "nowhere", "down"


def facts_of(account: Account) -> dict[Subject, str]:
    if account.facts is None:
        account.facts = dict(fact for line in account.lines if (fact := _fact(line)))
    return account.facts


def answer_of(account: Account, subject: Subject) -> str | None:
    """None if the account has not got so far as to say."""
    kind, about = subject
    is_away = kind == "surrender" and any(account.cards[index].box == about for index in account.absent)
    silence = None if kind == "place" or is_away else "no"
    return facts_of(account).get(subject, silence)


def _fact(line: Line) -> tuple[Subject, str] | None:
    event, about = line.event, line.about
    if isinstance(event, Surrender):
        return ("surrender", event.box), "yes"
    if about is None or isinstance(about, Key):
        return None
    match event:
        case Deal() if isinstance(about, Rest):
            return ("extra_card", about), "yes"
        case Deal(to=to):
            return ("place", about), FACE_DOWN if event.down else f"{to.box}.{to.hand}"
        case Burn() | Mark() | Sensed(code="card_not_placed") if isinstance(about, Draw):
            return ("place", about), NOWHERE
        case Double():
            return ("double", about), "yes"
    return None
