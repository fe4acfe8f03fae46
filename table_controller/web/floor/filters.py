"""How the templates write times, money and codes."""

from decimal import Decimal
from itertools import groupby
from pathlib import Path

from fastapi.templating import Jinja2Templates
from jinja2.filters import make_attrgetter

from table_controller.analysis.words import choice_words
from table_controller.floor import words
from table_controller.floor.calendar import Calendar
from table_controller.floor.reports import Line
from table_controller.journal.entry import Json
from table_controller.web.floor.charts import bet_charts
from table_controller.web.site import templates


def money(amount: Decimal | str | None, currency: str = "", signed: bool = False) -> str:
    if amount is None:
        return "–"
    value = Decimal(amount)
    digits = f"{abs(value):,.2f}" if value == round(value, 2) else f"{abs(value).normalize():,f}"
    sign = "−" if value < 0 else "+" if signed and value else ""
    return f"{sign}{digits}\u00a0{currency}".rstrip("\u00a0")


def sentence(message: object) -> str:
    text = str(message)
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def differing_payouts(cost: Json) -> list[tuple[Json, Json | None, Json | None]]:
    """Each bet that a mistake changes, with its payout as dealt and as due."""
    dealt, due = (
        {(row["box"], row["hand"] or 0, row["bettor"], row["bet"]): row for row in cost.get(side) or ()}
        for side in ("as_dealt", "as_due")
    )
    both = ((row, dealt.get(bet), due.get(bet)) for bet, row in sorted((due | dealt).items()))
    return [(row, as_dealt, as_due) for row, as_dealt, as_due in both if as_dealt != as_due]


def chart_top(lines: list[Line]) -> float:
    """The scale's end. The wide interval of a line with few rounds may run off it."""
    rates = [rate for line in lines if (rate := line.rate)]
    return max((min(rate.high, 3 * rate.value) for rate in rates), default=0) or 1


def floor_templates(calendar: Calendar) -> Jinja2Templates:
    made = templates(Path(__file__).parent / "templates")
    made.env.globals["zone"] = calendar.zone.key
    made.env.filters.update(
        money=money,
        sentence=sentence,
        differing_payouts=differing_payouts,
        chart_top=chart_top,
        bet_charts=bet_charts,
        choice_words=choice_words,
        labelled=lambda values, labels: list(zip(values, labels, strict=True)),
        runs=lambda items, name: [
            (key, list(run)) for key, run in groupby(items, make_attrgetter(made.env, name))
        ],
        code_words=words.title,
        bet_words=words.bet_words,
        ruling_words=words.ruling_words,
        card_words=words.card_words,
        day=lambda at_s: f"{calendar.local(at_s):%d %b %Y}",
        clock=lambda at_s: f"{calendar.local(at_s):%H:%M:%S}",
        instant=lambda at_s: f"{calendar.local(at_s):%H:%M:%S.%f}"[:-4],
        moment=lambda at_s: f"{calendar.local(at_s):%d %b %Y, %H:%M:%S %Z}",
    )
    return made
