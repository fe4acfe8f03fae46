"""The lines of a recording's `inputs.jsonl` and `live.jsonl`. Recordings are kept, so these never change."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from firmware_interface.line import LineHealth
from firmware_interface.textfile import open_text
from table_controller.access.staff import Role
from table_controller.journal.entry import Json
from table_controller.vision.layout import Layout
from table_controller.vision.side.view import SideView
from table_controller.vision.sightings import CameraState

LONGEST_S = 31 * 24 * 3600
MAX_LINES = 2_000_000
MAX_LINE_CHARACTERS = 8_000_000  # The longest is where a table with a hundred held rounds stood.
MAIN_CAMERA = "table"
STOPPED = "the table was stopped"
# Two sources may stamp their inputs a little out of turn. The file's order holds.
_OUT_OF_TURN_S = 1.0


class RecordingError(Exception):
    """The message names the cause and the next step."""


def _from_hex(text: object) -> bytes:
    try:
        return text if isinstance(text, bytes) else bytes.fromhex(text)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError('give the bytes in hex, as "2a30"') from None


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Giver(_Part):
    """Who the live table had proved that a command came from."""

    id: str
    role: Role


class Offered(_Part):
    id: str
    label: str


class Asked(_Part):
    """The question that an answer was to. Another version gives the same question another id."""

    kind: str
    round: int
    box: int | None = None
    hand: int | None = None
    card_number: int | None = None
    choices: tuple[Offered, ...] = ()


class Directive(_Part):
    id: str
    by: str
    do: str
    line: str | None = None


class CameraFault(_Part):
    """A fault that the film cannot show. It lasts until the state is `ok`."""

    state: CameraState
    name: str = MAIN_CAMERA


class SideChange(_Part):
    """A side camera was calibrated (`is_aimed`), or its chips were changed."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    camera: str
    view: SideView | None
    chips: bytes
    is_aimed: bool


class Line(_Part):
    kinds: ClassVar[tuple[str, ...]]
    at_s: float = Field(allow_inf_nan=False, ge=-3600, le=LONGEST_S)

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in self.kinds) != 1:
            raise ValueError(f"beside at_s it needs exactly one of {', '.join(self.kinds)}")
        return self

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True) + "\n"


class InputLine(Line):
    kinds = (
        "shoe", "command", "shoe_line", "camera", "camera_lag_s", "layout", "floor",
        "side", "turned_away", "resume", "end",
    )  # fmt: skip

    shoe: Annotated[bytes, BeforeValidator(_from_hex), PlainSerializer(bytes.hex)] | None = None
    command: Json | None = None
    person: Giver | None = None
    denied: str | None = None  # Why the command was refused for something that a recording lacks, as a PIN.
    asked: Asked | None = None
    flag_code: str | None = None  # Of the flag that a ruling was on.
    shoe_line: LineHealth | None = None
    camera: CameraFault | None = None
    # From the frame taken this long ago on, the table heard of each frame this late.
    camera_lag_s: float | None = Field(None, ge=0, le=60)
    lagging: str = MAIN_CAMERA  # The camera that `camera_lag_s` is of.
    layout: Layout | None = None
    side: SideChange | None = None
    floor: Directive | None = None
    turned_away: bool | None = None  # A command was malformed, or came in a flood.
    resume: Json | None = None  # Where the table stood when the recording began, as a journal's checkpoint.
    end: str | None = None  # Why the recording stops.


class LiveLine(Line):
    """What the live table concluded."""

    kinds = ("start", "began", "result", "question", "dropped_frames")

    start: Json | None = None  # version, wall_s
    began: int | None = None  # A round had its first card.
    result: Json | None = None
    question: Json | None = None
    dropped_frames: int | None = None


L = TypeVar("L", bound=Line)


def read_lines(path: Path, kind: type[L], note: Callable[[str], object]) -> list[L]:
    """Their times never fall. Raises RecordingError."""
    lines: list[L] = []
    latest_s = -float("inf")
    for number, text in _numbered(path):
        try:
            line = kind.model_validate_json(text)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            if problem["type"] == "json_invalid" and "EOF" in problem["msg"] and not text.endswith("\n"):
                note(f"{path} is cut off in line {number}, as by a power cut. That line is left out.")
                break
            raise RecordingError(f"{path}, line {number}: {_explain(problem)}.") from None
        if line.at_s < latest_s - _OUT_OF_TURN_S:
            raise RecordingError(
                f"{path}, line {number}: at_s goes back from {latest_s:g} to {line.at_s:g}. "
                "Put the lines in order of time."
            )
        latest_s = max(latest_s, line.at_s)
        at_s = max(latest_s, 0.0)
        lines.append(line if line.at_s == at_s else line.model_copy(update={"at_s": at_s}))
    return lines


def _numbered(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as file, open_text(file) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS or number > MAX_LINES:
                    raise RecordingError(
                        f"{path} has more than {MAX_LINES:,} lines, or one of more than "
                        f"{MAX_LINE_CHARACTERS:,} characters. Check that it is the right file."
                    )
                # After a power cut a file may end in zeros.
                if content := line.rstrip("\0").lstrip():
                    yield number, content
    except OSError as error:
        raise RecordingError(f"{path} cannot be read ({error.strerror}). Check who owns it.") from None


def _explain(problem: Any) -> str:
    """Values are never echoed: one may spell a hidden card."""
    place = ".".join(str(part)[:40] for part in problem["loc"][:3])
    if place == "at_s":
        return f"at_s must be the seconds since the film's first frame, up to {LONGEST_S:,}"
    if problem["type"] in ("json_invalid", "model_type") and not place:
        return 'it is not one JSON object. Write each input on a line, as {"at_s": 4.37, "shoe": "2a30"}'
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message[0].lower()}{message[1:]}" if place else str(message)
