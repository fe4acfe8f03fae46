"""What a truthful dealer answers when the table asks."""

from table_controller.fusion.questions import Question
from table_controller.journal.entry import Kind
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
        case "double" if not card.sideways:
            truths = ["no"]
        case "double" | "followers":
            decisions = [step for step in steps[:index] if step.verb in ("split", "double")]
            without = decisions[-1].without if decisions else ()
            truths = [" ".join(map(str, ("without", *without))), "yes"]
        case "place" if card.down:
            truths = ["down" if card.planted else "nowhere"]
        case "place" if card.verb == "deal":
            truths = [f"{card.box}.{hand}" for hand in (card.hand, 1, 2, 3, 4)]
        case "place":
            truths = ["nowhere"]
        case "face":
            truths = [card.card]
        case _:
            # The simulated dealer keys every shuffle and all insurance, and draws no card in a pause.
            truths = ["no"]
    offered = [choice.id for choice in question.choices]
    return next((truth for truth in truths if truth in offered), offered[-1])


def _yes_if(condition: bool) -> str:
    return "yes" if condition else "no"


def _card_index(question: Question, trial: Trial) -> int | None:
    """Which step the question's card number means. A card written off as never placed has no number."""
    lines = [entry.data["line"] for entry in trial.entries if entry.kind == Kind.EVENT]
    written_off = any("card_not_placed" in line and "card=" not in line for line in lines)
    numbered = ("deal",) if written_off else ("deal", "lose")
    cards = [index for index, step in enumerate(trial.show.script.steps) if step.verb in numbered]
    number = question.card_number
    return cards[number - 1] if number and number <= len(cards) else None
