"""What a truthful dealer answers when the table asks."""

import re
from decimal import Decimal

from table_controller.fusion.questions import Question
from table_controller.simulator.score import Trial
from table_controller.simulator.script import Step


def true_answer(question: Question, trial: Trial) -> str:
    """If the truth is not among the choices, the dealer takes the last, and the score shows the harm."""
    steps = trial.show.script.steps
    on_box = [step for step in steps if step.box == question.box]
    index = _card_index(question, trial)
    card = steps[index] if index is not None else Step("lose")
    match question.kind:
        case "surrender":
            truths = [_yes_if(any(step.verb == "surrender" for step in on_box))]
        case "extra_card":
            truths = [_yes_if(any(step.shoe_says == "nothing" for step in on_box))]
        case "double" if not _has_doubled(question, card, on_box):
            truths = ["no"]
        case "double" | "followers":
            earlier = (step for step in steps[:index] if step.box == question.box)
            decisions = [step for step in earlier if step.verb in ("split", "double")]
            without = decisions[-1].without if decisions else ()
            truths = [" ".join(map(str, ("without", *without))), "yes"]
        case "place" if card.down:
            # One back on the felt and a card astray: the dealer cannot know which draw was which.
            truths = ["nowhere" if any(step.verb == "lose" for step in steps) else "down", "0.1"]
        case "place" if card.verb == "deal":
            truths = [f"{card.box}.{hand}" for hand in (card.hand, 1, 2, 3, 4)]
        case "place":
            truths = ["nowhere"]
        case "stake":
            truths = _about_a_stake(question, on_box)
        case "face":
            truths = [card.card]
        case _:
            # The simulated dealer keys every shuffle and all insurance, and draws no card in a pause.
            truths = ["no"]
    offered = [choice.id for choice in question.choices]
    return next((truth for truth in truths if truth in offered), offered[-1])


def _about_a_stake(question: Question, on_box: list[Step]) -> list[str]:
    """The dealer reads the question, as "Box 3, bettor 2: is the bet 25?", and looks at the box."""
    stakes = [step for step in on_box if step.verb in ("bet", "side", "insure")]
    if asked := re.fullmatch(r"Box \d(?:, bettor (\d))?: is the (.*)bet ([\d,.]+)\?", question.text):
        bettor, title, amount = int(asked[1] or 1), asked[2].lower(), Decimal(asked[3].replace(",", ""))
        verb = "insure" if "insurance" in title else "side" if title else "bet"
        is_right = any((step.verb, step.bettor, step.amount) == (verb, bettor, amount) for step in stakes)
        return ["yes" if is_right else "odds"]
    # It has found a stack that it cannot place.
    others = [step.bet or "main" for step in stakes if step.bet or step.bettor > 1]
    return [*others, "none"] if len(others) == 1 else ["none"]


def _yes_if(condition: bool) -> str:
    return "yes" if condition else "no"


def _has_doubled(question: Question, card: Step, on_box: list[Step]) -> bool:
    if card.verb == "deal" and card.box == question.box:
        return card.sideways
    return any(step.verb == "double" and step.hand == (question.hand or step.hand) for step in on_box)


def _card_index(question: Question, trial: Trial) -> int | None:
    """Which step the question's card number means: it counts all that left the shoe or landed, but burns."""
    cards = [index for index, step in enumerate(trial.show.script.steps) if step.verb in ("deal", "lose")]
    number = question.card_number
    return cards[number - 1] if number and number <= len(cards) else None
