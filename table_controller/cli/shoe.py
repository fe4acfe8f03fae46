"""`shoe`: tools for finding, hearing and imitating a shoe."""

import json
import random
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from firmware_interface.card_table import load_table, open_decoder, parse_face
from firmware_interface.codec import Encoder
from firmware_interface.detect import BAUDS, detect
from firmware_interface.diagnosis import Diagnosis, guess_format
from firmware_interface.emulator import EmulatedPort
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import FACES, Card, ShoeEvent, is_draw, to_json
from firmware_interface.formats import FORMATS, find_format, make_encoder
from firmware_interface.learning import Learning, TagDecoder
from firmware_interface.port import Port, PortError, check_port, find_ports
from table_controller.cli.messages import fail

_MAX_RECORDING_BYTES = 20_000_000
_ROW_BYTES = 16
_EMULATED_DECKS = 6

FormatOption = Annotated[str, typer.Option("--format", help=f"One of: {', '.join(FORMATS)}.")]
PortArgument = Annotated[str, typer.Argument(help="A device, socket://HOST:PORT or rfc2217://HOST:PORT.")]
BaudOption = Annotated[int | None, typer.Option(help="The baud rate, if not the format's usual one.")]
TableOption = Annotated[
    str | None, typer.Option("--card-table", help="For barcode and rfid: a CSV file or a built-in's name.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print a JSON line for each.")]

shoe = typer.Typer(no_args_is_help=True, help="Find, listen to and imitate shoes.")


def register(app: typer.Typer) -> None:
    app.add_typer(shoe, name="shoe")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (ShoeSetupError, PortError) as error:
        fail(error)
    except BrokenPipeError:
        raise
    except OSError as error:
        fail(f"Cannot use {error.filename or 'the file'}: {error.strerror}. Check the path, or give another.")


def _open(url: str, baud: int) -> Port:
    check_port(url, baud)
    return Port(url, baud)


def _describe(event: ShoeEvent) -> str:
    name, *values = to_json(event).items()
    details = [
        str(value) if key in ("card", "reason", "message") else f"({key.replace('_', ' ')}: {value})"
        for key, value in values
        if value not in (None, False)
    ]
    return " ".join([name[1].replace("_", " "), *details])


@shoe.command()
def decode(
    file: Annotated[Path, typer.Argument(help="Raw bytes, as `shoe listen --record` saves them.")],
    format: FormatOption,
    card_table: TableOption = None,
    as_json: JsonOption = False,
) -> None:
    """Decode a recording of a shoe."""
    with _plain_errors():
        decoder = open_decoder(format, card_table)
        with file.open("rb") as recording:
            data = recording.read(_MAX_RECORDING_BYTES + 1)
    if len(data) > _MAX_RECORDING_BYTES:
        fail(f"{file} is over {_MAX_RECORDING_BYTES // 1_000_000} MB. Split it into smaller files.")
    for event in decoder.feed(data) + decoder.finish():
        print(json.dumps(to_json(event)) if as_json else _describe(event))
    if data and not decoder.understood:
        guess = guess_format(data[:4096])
        advice = (
            f"It looks like {guess}." if guess else "Check the format, and the baud rate of the recording."
        )
        typer.echo(f"No {format} message is in {file}. {advice}", err=True)
    elif format == "rfid" and card_table is None:
        typer.echo("Tags have faces only with --card-table, which `shoe learn` makes.", err=True)


@shoe.command()
def ports(as_json: JsonOption = False) -> None:
    """List the serial ports, by the names that survive replugging."""
    found = find_ports()
    for port in found:
        details = ", ".join(
            f"{key.replace('_', ' ')} {value}" for key, value in list(port.items())[1:] if value
        )
        typer.echo(json.dumps(port) if as_json else f"{port['port']}\n    {details}")
    if not found:
        typer.echo(
            "No serial port was found. Plug the adapter in, or use socket://HOST:PORT for a device server.",
            err=True,
        )


def _show_bytes(data: bytes, events: list[ShoeEvent]) -> None:
    rows = [data[at : at + _ROW_BYTES] for at in range(0, len(data), _ROW_BYTES)] or [b""]
    for number, row in enumerate(rows, 1):
        text = "".join(chr(byte) if 0x20 <= byte < 0x7F else "." for byte in row)
        said = "; ".join(map(_describe, events)) if number == len(rows) else ""
        typer.echo(f"{row.hex(' '):{3 * _ROW_BYTES}} {text:{_ROW_BYTES}}  {said}".rstrip())


@shoe.command()
def listen(
    port: PortArgument,
    format: Annotated[str | None, typer.Option(help="Decode as this format. Without it, bytes only.")] = None,
    baud: BaudOption = None,
    card_table: TableOption = None,
    record: Annotated[Path | None, typer.Option(help="Save the raw bytes in this new file.")] = None,
    cards: Annotated[int | None, typer.Option(min=1, help="Stop after this many cards.")] = None,
) -> None:
    """Show a shoe's raw bytes beside what they mean, until Ctrl-C."""
    if cards and not format:
        fail("--cards needs --format, to tell what a card is. `shoe detect` finds the format.")
    with _plain_errors(), suppress(KeyboardInterrupt), ExitStack() as stack:
        if baud is None:
            baud = find_format(format).baud if format else BAUDS[0]
        decoder = open_decoder(format, card_table) if format else None
        diagnosis = Diagnosis(format, baud) if format else None
        line = stack.enter_context(_open(port, baud))
        recording = stack.enter_context(record.open("xb", buffering=0)) if record else None
        typer.echo(f"Listening on {port} at {baud} baud. Draw some cards; Ctrl-C stops.", err=True)
        unshown, drawn, told = b"", 0, None
        while cards is None or drawn < cards:
            data = line.read()
            if recording:
                recording.write(data)
            events = decoder.feed(data, time.monotonic()) if decoder else []
            drawn += sum(map(is_draw, events))
            unshown += data
            if events or (unshown and not data) or len(unshown) >= 4 * _ROW_BYTES:
                _show_bytes(unshown, events)
                unshown = b""
            if decoder and diagnosis:
                diagnosis.observe(data, decoder.understood)
                if diagnosis.problem and diagnosis.problem != told:
                    typer.echo(diagnosis.problem, err=True)
                told = diagnosis.problem


@shoe.command("detect")
def detect_command(
    port: PortArgument,
    wait_s: Annotated[float, typer.Option("--wait", min=0, help="Seconds to wait for each card.")] = 60,
) -> None:
    """Find a shoe's baud rate and format, from a few drawn cards."""

    def ask_for_card(baud: int | None) -> None:
        typer.echo(f"Draw a card (trying {baud} baud)." if baud else "Draw a card.")

    with _plain_errors(), _open(port, BAUDS[0]) as line:
        found = detect(line, ask_for_card, wait_s)
    settings = {
        "format": found.guess.format,
        "port": port,
        "baud": found.baud,
        "table": found.guess.table,
    }
    typer.echo(f"This is {found.guess}. Put this in the table's configuration:\n\n[shoe]")
    for key, value in settings.items():
        if value:
            typer.echo(f"{key} = {json.dumps(value, ensure_ascii=False)}")


def _encode(encoder: Encoder, word: str) -> bytes:
    others = {
        "unread": encoder.unread,
        "cut": encoder.cut_card,
        "restart": encoder.restart,
        "error": encoder.error,
    }
    if face := parse_face(word):
        return encoder.card(face)
    if word.lower() not in others:
        raise ShoeSetupError(f"{word!r} is not a card, such as TD, nor one of: {', '.join(others)}.")
    if not (data := others[word.lower()]()):
        raise ShoeSetupError(f"This format has no message for {word!r}. Leave it out.")
    return data


def _typed(encoder: Encoder) -> Iterator[tuple[str, bytes]]:
    for word in (word for line in sys.stdin for word in line.replace(",", " ").split()):
        try:
            yield word, _encode(encoder, word)
        except ShoeSetupError as error:
            typer.echo(error, err=True)


@shoe.command()
def emulate(
    format: FormatOption,
    port: Annotated[str | None, typer.Argument(help="Where to play. Without it, a new port is made.")] = None,
    cards: Annotated[
        str | None, typer.Option(help='Such as "AS TD unread cut"; - to type them. Default: a shuffled shoe.')
    ] = None,
    every_s: Annotated[float, typer.Option("--every", min=0, max=3600, help="Seconds between cards.")] = 2,
    baud: BaudOption = None,
    seed: Annotated[int | None, typer.Option(help="Repeat the same shuffle.")] = None,
) -> None:
    """Play a shoe of any format on a port."""
    with _plain_errors(), suppress(KeyboardInterrupt):
        encoder = make_encoder(format)
        shuffled = random.Random(seed).sample(FACES * _EMULATED_DECKS, len(FACES) * _EMULATED_DECKS)
        words = cards.replace(",", " ").split() if cards else shuffled
        messages: Iterable[tuple[str, bytes]] = (
            _typed(encoder) if cards == "-" else [(word, _encode(encoder, word)) for word in words]
        )
        with (
            _open(port, find_format(format).baud if baud is None else baud)
            if port
            else EmulatedPort() as line
        ):
            typer.echo(f"Playing a shoe on {format}:{line.url}")
            for word, data in messages:
                time.sleep(0 if cards == "-" else every_s)
                line.write(data)
                typer.echo(word)
            # Closing at once would throw away what the other end has not yet read.
            time.sleep(1)


@shoe.command()
def learn(
    port: PortArgument,
    out: Annotated[Path, typer.Option(help="The card table to write, or to go on with.")] = Path("tags.csv"),
    decks: Annotated[int, typer.Option(min=1, max=200, help="How many decks the table should hold.")] = 6,
    suits: Annotated[
        str, typer.Option(help="The suits' order in each deck, each from ace to king.")
    ] = "SHDC",
    baud: BaudOption = None,
) -> None:
    """Learn the tags of RFID cards, by drawing each sorted deck once."""
    rfid = find_format("rfid")
    with _plain_errors(), suppress(KeyboardInterrupt):
        if not out.parent.is_dir():
            fail(f"The folder {out.parent} does not exist. Make it, or give another --out.")
        learning = Learning(load_table(out) if out.exists() else {}, suits)
        decoder = TagDecoder()
        bar = Progress(TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), transient=True)
        with _open(port, rfid.baud if baud is None else baud) as line, bar:
            task, asked = bar.add_task("", total=decks * len(FACES)), ""
            while (learnt := learning.decks) < decks:
                check = " again, as a check" if learning.checking else ""
                if asked != (asked := f"Deck {learnt + 1} of {decks}: draw {learning.wanted}{check}"):
                    bar.update(task, description=asked, completed=learning.cards)
                    if not bar.console.is_terminal:
                        typer.echo(asked)
                for event in decoder.feed(line.read(), time.monotonic()):
                    if isinstance(event, Card) and event.tag and (objection := learning.take(event.tag)):
                        bar.console.print(objection, soft_wrap=True, highlight=False)
                if learning.decks > learnt:
                    learning.save(out)
        typer.echo(f'{out} holds {len(learning.table)} cards. Set table = "{out}" under [shoe].')
        return
    fail(f"Stopped. Whole decks are kept in {out}; the same command goes on with the next one.", 1)
