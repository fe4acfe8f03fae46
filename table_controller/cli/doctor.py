"""`doctor`: check a table's installation, part by part."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from firmware_interface.errors import ShoeSetupError
from table_controller.cli import options
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.table.config import load_config
from table_controller.table.doctor.checks import examine
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.table.doctor.support import support_text

_COLOURS = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAILED: "red", Verdict.SKIPPED: None}


def doctor(
    config: options.Config = None,
    table: options.Table = None,
    rules: options.Rules = None,
    shoe: options.Shoe = None,
    camera: options.Camera = None,
    layout: options.Layout = None,
    broker: options.Broker = None,
    data: options.Data = None,
    wait_s: Annotated[
        float, typer.Option("--wait", min=0, max=600, help="Seconds to wait for drawn cards; 0 skips that.")
    ] = 20,
    support: Annotated[Path | None, typer.Option(help="Also write this file, which holds no secret.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line a check.")] = False,
) -> None:
    """Check a stopped table, given as for `run`, and say what to mend. Exits 1 if a check fails."""
    settings = None
    try:
        flags = options.table_flags(table, rules, shoe, camera, layout, broker, data)
        settings = load_config(config, flags)
        coming: Iterable[Finding] = examine(
            settings, wait_s, lambda text: typer.echo(f"{'':9}{text}", err=True)
        )
    except (SettingsError, ShoeSetupError) as error:
        coming = [Finding("configuration", Verdict.FAILED, str(error))]
    findings = []
    for finding in coming:
        findings.append(finding)
        verdict = typer.style(f"{finding.verdict:8}", fg=_COLOURS[finding.verdict], bold=True)
        typer.echo(
            json.dumps(asdict(finding)) if as_json else f"{verdict} {finding.check:14} {finding.message}"
        )
    counts = Counter(finding.verdict for finding in findings)
    typer.echo(f"\n{counts[Verdict.FAILED]} failed, {counts[Verdict.WARNING]} to look at.", err=True)
    if support:
        try:
            with support.open("x", encoding="utf-8") as file:
                file.write(support_text(settings, findings))
        except OSError as error:
            fail(
                f"cannot write {support} ({error.strerror}). Give --support a new file in a folder of yours."
            )
        typer.echo(f"Wrote {support}.", err=True)
    raise typer.Exit(1 if counts[Verdict.FAILED] else 0)


def register(app: typer.Typer) -> None:
    app.command()(doctor)
