"""A round line by line: what really happened, beside all that the table was told and concluded."""

from collections.abc import Iterable

from table_controller.journal.entry import Entry, Json, Kind
from table_controller.simulator.motion import Performance

_SIGHTED = (
    "track",
    "face",
    "confidence",
    "steady",
    "others",
    "may_be",
    "zone",
    "box",
    "present",
    "state",
    "by",
)
_PLACED = ("x_mm", "y_mm", "angle_deg", "sideways")


def account(show: Performance, entries: Iterable[Entry]) -> list[tuple[float, str, str]]:
    """In order of time: the truth, and the table's side, whose inputs are in brackets."""
    lines = [(cue.at_s, str(cue.step), "") for cue in show.cues]
    lines += [(at_s, f"  {note}", "") for at_s, note in show.notes]
    lines += [(card.laid_s, f"  {card.look} lands", "") for _, card in show.dealt]
    lines += [
        (
            since_s,
            f"  box {piece.box}: {piece.stack.amount} in {len(piece.stack.chips)} at {x:.0f},{y:.0f}",
            "",
        )
        for piece in show.pieces
        if piece.stack and piece.box
        for since_s, _, (x, y, _) in piece.rests()
    ]
    lines += [
        (piece.taken_s, f"  box {piece.box}: {piece.stack.amount} goes", "")
        for piece in show.pieces
        if piece.stack and piece.box and piece.taken_s < show.end_s
    ]
    for entry in entries:
        is_new = entry.kind == Kind.SIGHTING and entry.data["sighting"].endswith("_rested")
        truth = show.tracks.get(entry.data["track"]) if is_new else None
        if text := _describe(entry):
            lines.append((entry.monotonic_s, f"  track {entry.data['track']} {truth}" if truth else "", text))
    return sorted(lines, key=lambda line: line[0])


def _describe(entry: Entry) -> str:
    data = entry.data
    match entry.kind:
        case Kind.EVENT:
            return str(data["line"])
        case Kind.FLAG if data["type"] != "ruling":
            return f"{data['type'].upper()} {data['code']}: {data['message']}"
        case Kind.QUESTION:
            return f"QUESTION {data['text']} [{', '.join(choice['id'] for choice in data['choices'][:9])}]"
        case Kind.COMMAND if not data["reply"]["ok"]:
            return f"REFUSED {data['command']['do']}: {data['reply']['error']}"
        case Kind.COMMAND:
            return _input(
                ["key", *(value for key, value in data["command"].items() if key != "id" and value)]
            )
        case Kind.SHOE:
            # The journal seals the face, which the truth's side gives.
            return _input(
                ["shoe", *(each for each in data.values() if isinstance(each, str) and len(each) < 40)]
            )
        case Kind.RESULT:
            rows = (
                f"{row['box']}/{row['bettor']} {row['net'] or row['odds']}"
                for row in data["result"]["payouts"]
            )
            return f"ROUND {entry.round} {data['result']['status']} {', '.join(rows)}"
        case Kind.SIGHTING if data["sighting"] == "stacks_seen":
            return _input(
                [data["camera"], f"box {data['box']}:", ", ".join(map(_stack, data["stacks"])) or "bare"]
            )
        case Kind.SIGHTING if data["sighting"] == "stacks_hidden":
            return _input([data["camera"], f"box {data['box']} hidden"])
        case Kind.SIGHTING:
            return _input([data["sighting"], *(_brief(key, data) for key in (*_SIGHTED, *_PLACED))])
    return ""


def _stack(stack: Json) -> str:
    reading = "{amount} in {count} at {x_mm:.0f},{y_mm:.0f} {confidence:.2f}".format(**stack)
    return reading + " part hidden" * (not stack["is_whole"])


def _input(words: list[object]) -> str:
    return "  (" + " ".join(str(word) for word in words if word) + ")"


def _brief(key: str, sighting: Json) -> str:
    match key, sighting.get(key, ""):
        case "present", False:
            return "absent"
        case _, value if not value:
            return ""
        case "confidence", value:
            return f"{value:.2f}"
        case "others", value:
            return " ".join(f"or {face} {chance:.2f}" for face, chance in value)
        case "x_mm" | "y_mm" | "angle_deg", value:
            return f"{key.partition('_')[0]}={value:.0f}"
        case "by", "unknown":
            return ""
        case "face" | "state", value:
            return str(value)
        case _, value:
            return key if value is True else f"{key}={value}"
