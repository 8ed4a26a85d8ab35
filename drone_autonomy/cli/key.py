"""`drone-autonomy key`."""

from pathlib import Path

import typer

from drone_autonomy.cli._options import Config, Overrides
from drone_autonomy.core.errors import InputError


def command(config: Config = None, overrides: Overrides = None) -> None:
    """Make the team's key, without which nobody can answer, order or enable a drone."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.radio.keys import make_key

    path = Path(load_settings(config, overrides).radio.key).expanduser()
    try:
        make_key(path)
    except FileExistsError:
        raise InputError(f"{path} already holds a key: copy that one, or delete it first") from None
    typer.echo(f"Wrote {path}. Copy it to every drone and station, and keep it secret.")
