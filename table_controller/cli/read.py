"""`table-controller read`: the cards or chips in photographs, or the cards dealt in a film."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from table_controller.cli.messages import fail

if TYPE_CHECKING:
    from table_controller.vision.chips import ChipCounter
    from table_controller.vision.reader import CardReader

FILM_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".mpg", ".mpeg", ".ts", ".wmv"})
MOST_THREADS = 4


def register(app: typer.Typer) -> None:
    app.command()(read)


def read(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Pictures, folders of pictures, or one film.")
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="A JSON line for each picture, or for each card of a film.")
    ] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each picture here, with what was read.")
    ] = None,
    chips: Annotated[
        bool, typer.Option("--chips", help="Count the stacks of chips instead of reading cards.")
    ] = False,
) -> None:
    """Read the cards or count the chips in photographs, or read the cards dealt in a film."""
    films = [path for path in paths if Path(path).suffix.lower() in FILM_SUFFIXES and not Path(path).is_dir()]
    if films and len(paths) > 1:
        fail(f"{films[0]} is a film. Give one film by itself, or only pictures.")
    if films and chips:
        fail("--chips is for pictures. Save a frame of the film as a picture, and give that.")
    if films and draw:
        fail("--draw is for pictures. Leave it out to read a film.")
    if films:
        _read_film(Path(films[0]), as_json)
    else:
        _read_pictures(paths, as_json, draw, chips)


def _threads() -> int:
    return min(MOST_THREADS, os.cpu_count() or 1)


def _read_film(path: Path, as_json: bool) -> None:
    from table_controller.vision.film import FilmError, read_film
    from table_controller.vision.reader import CardReader

    try:
        for dealt in read_film(path, CardReader(threads=_threads())):
            x, y, at_s = round(dealt.x), round(dealt.y), round(dealt.at_s, 2)
            row = {"card": dealt.card, "at_s": at_s, "x": x, "y": y, "sideways": dealt.sideways}
            text = f"{at_s:7.2f} s  {dealt.card} at {x}, {y}{', sideways' if dealt.sideways else ''}"
            print(json.dumps(row) if as_json else text, flush=True)
    except FilmError as error:
        fail(error)


def _pictures_in(path: str) -> list[str]:
    """A folder's pictures at any depth; any other path as it was given."""
    from table_controller.vision.pictures import SUFFIXES

    folder = Path(path)
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        return [path]
    return [
        str(found)
        for found in sorted(folder.rglob("*"))
        if found.suffix.lower() in SUFFIXES
        and found.is_file()
        and not any(part.startswith(".") for part in found.relative_to(folder).parts)
    ]


def _reading(chips: bool) -> Callable[[str, bool, Path | None], None]:
    from table_controller.vision.chips import ChipCounter
    from table_controller.vision.reader import CardReader

    if chips:
        return partial(_count_picture, ChipCounter(threads=_threads()))
    return partial(_read_picture, CardReader(threads=_threads()))


def _read_pictures(paths: list[str], as_json: bool, draw: Path | None, chips: bool) -> None:
    from table_controller.vision.pictures import PictureError

    listed = [(path, _pictures_in(path)) for path in paths]
    pictures = [picture for _, found in listed for picture in found]
    empty = [path for path, found in listed if not found]
    if draw:
        try:
            draw.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            fail(f"The folder {draw} cannot be made ({error.strerror}). Give --draw another.")
    read_picture, unread = _reading(chips), 0
    console = Console(stderr=True)
    quiet = len(pictures) < 2 or not console.is_terminal
    # Rich would send redirected output to the bar's stream, which is right only if both are the terminal.
    with Progress(console=console, transient=True, disable=quiet, redirect_stdout=sys.stdout.isatty()) as bar:
        for picture in bar.track(pictures, description="Reading"):
            try:
                read_picture(picture, as_json, draw)
            except PictureError as error:
                print(f"table-controller: {error}", file=sys.stderr)
                unread += 1
    if empty:
        fail(f"No JPEG, PNG or WebP pictures are in {', '.join(empty)}. Check the folder's name.")
    if unread:
        raise typer.Exit(2)


def _read_picture(reader: "CardReader", path: str, as_json: bool, draw: Path | None) -> None:
    from table_controller.vision.pictures import draw_cards, load_picture, save_beside_others

    picture = load_picture(Path(path))
    started = time.perf_counter()
    cards = sorted(reader.read(picture), key=lambda card: card.centre_x)
    backs = sorted(reader.read_backs(picture, faces=cards), key=lambda back: back.x)
    is_mirrored = any(card.is_mirrored for card in cards)
    took_ms = (time.perf_counter() - started) * 1000
    if as_json:
        rows = [
            {
                "card": card.card,
                "x": round(card.x),
                "y": round(card.y),
                "confidence": round(card.confidence, 3),
            }
            for card in cards
        ]
        face_down = [
            {"x": round(back.x), "y": round(back.y), "confidence": round(back.confidence, 3)}
            for back in backs
        ]
        found = {"cards": rows, "face_down": face_down, "mirrored": is_mirrored}
        print(json.dumps({"image": path, **found, "ms": round(took_ms, 1)}), flush=True)
    else:
        notes = [f"{len(backs)} face down"] * bool(backs) + ["mirrored picture"] * is_mirrored
        faces = " ".join(card.card for card in cards) or ("no faces" if backs else "no cards")
        print(f"{typer.format_filename(path)}: {faces}{''.join(f' ({note})' for note in notes)}", flush=True)
    if draw:
        save_beside_others(draw_cards(picture, cards, backs), draw, Path(path).stem)


def _count_picture(counter: "ChipCounter", path: str, as_json: bool, draw: Path | None) -> None:
    from table_controller.vision.chips import SURE
    from table_controller.vision.chips.drawing import draw_stacks
    from table_controller.vision.pictures import load_picture, save_beside_others

    picture = load_picture(Path(path))
    started = time.perf_counter()
    stacks = counter.find(picture)
    took_ms = (time.perf_counter() - started) * 1000
    if as_json:
        sides = picture.shape[1::-1] * 2
        rows = [
            {
                "box": [
                    round(min(1, max(0, at / side)), 4) for at, side in zip(stack.box, sides, strict=True)
                ],
                "count": stack.count,
                # Rounding down keeps a doubtful count from looking sure.
                "confidence": int(stack.confidence * 1000) / 1000,
            }
            for stack in stacks
        ]
        print(json.dumps({"image": path, "stacks": rows, "ms": round(took_ms, 1)}), flush=True)
    else:
        counts = [f"{stack.count}{'' if stack.confidence >= SURE else ' (not sure)'}" for stack in stacks]
        print(f"{typer.format_filename(path)}: {', '.join(counts) or 'no chips'}", flush=True)
    if draw:
        save_beside_others(draw_stacks(picture, stacks), draw, Path(path).stem)
