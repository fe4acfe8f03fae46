"""`table-controller replay`: run a recording, or a film, through this version."""

import codecs
import contextlib
import io
import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from table_controller.cli import options
from table_controller.cli.audit_report import printable, suits_as_letters
from table_controller.cli.messages import fail
from table_controller.journal.entry import Kind
from table_controller.recording.folder import Recording, open_recording, parts_of
from table_controller.recording.lines import RecordingError
from table_controller.recording.replaying import Note, Replay
from table_controller.recording.report import Conclusions, Report, clock, live_conclusions
from table_controller.recording.watching import Seen, length_s, watch

INTERRUPTED = 130


def replay(
    path: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="A recording's folder, or a film from a fixed camera.")
    ],
    rules: options.Rules = None,
    layout: options.Layout = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON object for each result and each question.")
    ] = False,
) -> None:
    """Replay a recording. Exit 0: done; 1: a round differs from the live table's; 2: it cannot be read."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("suit_letters", suits_as_letters)
        sys.stdout.reconfigure(errors="suit_letters")
    status = 0
    try:
        parts = parts_of(path)
        for part, folder in parts.items():
            if len(parts) > 1 and not as_json:
                typer.echo("\n" * (part > 1) + printable(f"== Part {part}: {folder}"))
            try:
                recording = open_recording(folder, rules, layout)
                differs = _replay_part(recording, {"part": part} if len(parts) > 1 else {}, as_json)
                status = max(status, int(differs))
            except RecordingError as error:
                # A part that a crash has spoilt must not hide the ones after it.
                typer.echo(f"table-controller: {printable(str(error))}", err=True)
                status = 2
    except BrokenPipeError:
        # Whoever read the output has seen enough, as `head` does; the flush at exit must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fail(f"the replay cannot write ({error.strerror}). Free some space, or send its output elsewhere.")
    raise typer.Exit(status)


def _replay_part(recording: Recording, label: dict[str, int], as_json: bool) -> bool:
    """Returns whether any round differs from the live table's."""
    live = None if recording.live is None else live_conclusions(recording.live)
    replayed, notes, is_whole = Conclusions(), [], False
    # A bar among JSON lines on one terminal would tear them.
    seen = watch_with_progress(recording, hide=as_json and sys.stdout.isatty())
    with Replay(recording) as run, contextlib.closing(seen), contextlib.suppress(KeyboardInterrupt):
        for told in run.run(seen):
            if isinstance(told, Note):
                notes.append(told)
            elif told.kind == Kind.RESULT:
                supposed = None if as_json else run.if_confirmed(told.round)
                replayed.result(told.monotonic_s, told.data["result"], supposed)
                if as_json:
                    typer.echo(json.dumps({"at_s": told.monotonic_s, "result": told.data["result"], **label}))
            elif told.kind == Kind.QUESTION:
                replayed.question(told.data)
                if as_json:
                    typer.echo(json.dumps({"at_s": told.monotonic_s, "question": told.data, **label}))
        is_whole = True
    referee = run.controller.referee
    if referee.cards_dealt and referee.round not in replayed.finished:
        last = referee.result(referee.round).to_json()
        replayed.left_in_play(run.now_s, last, run.if_confirmed(referee.round))
    if not is_whole and recording.live:
        live = live_conclusions([line for line in recording.live if line.at_s <= run.now_s])
    report = Report(replayed, live, run.rounds)
    remarks = [f"Note, at {clock(note.at_s)}: {note.text}" for note in sorted(notes, key=lambda n: n.at_s)]
    for line in remarks if as_json else (*report.lines(), *remarks, *report.summary()):
        typer.echo(printable(line), err=as_json)
    if not is_whole:
        fail(f"interrupted at {clock(run.now_s)}.", INTERRUPTED)
    return bool(report.differing)


def watch_with_progress(recording: Recording, hide: bool = False) -> Generator[Seen]:
    console = Console(stderr=True)
    is_shown = console.is_terminal and not hide
    with Progress(console=console, transient=True, redirect_stdout=False, disable=not is_shown) as progress:
        bar = progress.add_task("Replaying", total=length_s(recording) or None if is_shown else None)
        for seen in watch(recording):
            progress.update(bar, completed=seen.at_s)
            yield seen


def register(app: typer.Typer) -> None:
    app.command()(replay)
