"""A round as `audit` prints it for a person: a table of the hands, with each mistake marked."""

from collections.abc import Iterator

from table_controller.game.cards import UNREAD, show_card
from table_controller.game.record.remedies import describe_payouts
from table_controller.game.results import Flag, HandResult, Payout, RoundResult

_LETTERS = dict(zip("♣♦♥♠×", "CDHSx", strict=True))
_HEADINGS = ("Hand", "Cards", "Total", "Outcome", "Due", "")


def printable(text: str) -> str:
    """Text from the file must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def suits_as_letters(error: UnicodeError) -> tuple[str, int]:
    """For an output that has no suit symbols, as a file redirected on Windows has none."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(
        _LETTERS.get(character, "?") for character in error.object[error.start : error.end]
    ), error.end


def render(result: RoundResult) -> str:
    facts = [f"rules {result.rules}", *(mark.replace("_", " ") for mark in result.marks)]
    facts += [f"dealer {result.dealer_id}"] if result.dealer_id else []
    facts += [f"revision {result.revision}"] if result.revision > 1 else []
    due: dict[tuple[int, int], list[str]] = {}
    for payout in result.payouts:
        due.setdefault((payout.box, payout.hand or 1), []).append(_due(payout))
    rows: list[tuple[str, ...]] = [_HEADINGS]
    for hand in (*result.hands, result.dealer):
        first, *further = due.get((hand.box, hand.hand), [""])
        rows.append(_row(hand, first, result))
        for each in further:
            rows.append(("", "", "", "", each, ""))
    columns = "".join(f"  %-{max(map(len, column))}s" for column in zip(*rows, strict=True))
    lines = [f"Round {result.round}: {result.status} ({', '.join(facts)})"]
    lines += [(columns % row).rstrip() for row in rows]
    lines += [line for flag in result.flags for line in _explain(flag)]
    lines += [f"  Ruling: {r.action}, by {r.by}. {r.why}" for r in result.rulings if r.flag is None]
    return "\n".join(map(printable, lines)) + "\n"


def _row(hand: HandResult, due: str, result: RoundResult) -> tuple[str, ...]:
    """A card that was set aside is in brackets."""
    cards = [card if card == UNREAD else show_card(card) for card in hand.cards]
    marks = []
    for flag in result.flags:
        if flag.box == hand.box and (flag.hand or 1) == hand.hand:
            marks.append(f"{flag.severity} {flag.id}")
            if flag.card and flag.card_number not in hand.card_numbers:
                cards.append(f"[{show_card(flag.card)}]")
    if not hand.box and result.hole and not result.hole.turned:
        cards.insert(result.hole.position - 1, "(hole card)")
    if hand.doubled:
        cards.append(f"(doubled for {hand.doubled_for})" if hand.doubled_for else "(doubled)")
    if hand.even_money:
        cards.append("(even money)")
    name = f"Box {hand.box}.{hand.hand}" if hand.from_split else f"Box {hand.box}" if hand.box else "Dealer"
    total = (
        "?" if hand.total is None else f"soft {hand.total}" if hand.soft and hand.total < 21 else hand.total
    )
    outcome = "void" if hand.void else hand.outcome or ("blackjack" if hand.blackjack else "")
    return name, " ".join(cards), str(total), outcome, due, f"<-- {', '.join(marks)}" if marks else ""


def _due(payout: Payout) -> str:
    who = f"bettor {payout.bettor}" + ("" if payout.bet == "main" else f", {payout.bet}")
    who += f": {payout.line}" if payout.line else ""
    if payout.net is None:
        return f"{payout.odds:+} × the {'doubled ' * payout.doubled}stake ({who})"
    return f"{payout.net:+} on {payout.stake!s} ({who})"


def _explain(flag: Flag) -> Iterator[str]:
    yield f"  {flag.severity.upper()} {flag.id}, line {flag.line}, {flag.code}: {flag.message}."
    if flag.severity == "error":
        yield f"    Rule:     {flag.rule}"
    if flag.cost.as_dealt:
        yield f"    As dealt: {describe_payouts(flag.cost.as_dealt)}"
    if flag.cost.as_due is not None:
        yield f"    As due:   {describe_payouts(flag.cost.as_due)}"
    if flag.ruling:
        yield f"    Ruling:   {flag.ruling.action}, by {flag.ruling.by}. {flag.ruling.why}"
    elif flag.remedies:
        yield f"    Remedy:   {flag.remedies[0].label}"
