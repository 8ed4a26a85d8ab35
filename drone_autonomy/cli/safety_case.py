"""`drone-autonomy safety-case`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides

PAGE = "safety-case.html"


def command(
    out: Annotated[Path, typer.Option(file_okay=False, help=f"The folder for {PAGE}.")],
    evidence: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="The --out folder of `evaluate` or `tune`. Repeatable."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier page.")
    ] = False,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Argue that a bundle, settings and rules are safe. Exit 1 on contrary or stale evidence."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.destination import check_out
    from drone_autonomy.lab.safety.argument import argue
    from drone_autonomy.lab.safety.page import render_page
    from drone_autonomy.lab.safety.subject import Subject

    check_out(out, [PAGE], overwrite=overwrite)
    subject = Subject(load_settings(config, overrides), evidence or ())
    argument = argue(subject)
    page = render_page(argument, subject)
    out.mkdir(parents=True, exist_ok=True)
    (out / PAGE).write_text(page, encoding="utf-8", errors="replace")
    typer.echo("\n".join([*argument.summary(), *subject.unused, f"Wrote {out / PAGE}"]))
    raise typer.Exit(0 if argument.passes else 1)
