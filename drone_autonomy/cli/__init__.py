"""The command line. Each command is one file, and imports what is slow only when it runs."""

import importlib
import pkgutil
import signal
import sys
from typing import Annotated

import typer

from drone_autonomy.core.errors import InputError

USAGE_ERROR = 2
INTERRUPTED = 130


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"drone_autonomy {version('drone_autonomy')}")
        raise typer.Exit


def _root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Onboard autonomy for search-and-rescue drones."""


def build_app() -> typer.Typer:
    """Gather the `command` of each module here: a function, or a Typer with subcommands."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_root)
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("_"):
            continue
        command = importlib.import_module(f"{__name__}.{found.name}").command
        name = found.name.replace("_", "-")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _on_hang_up(*_: object) -> None:
    """Stop in good order when the terminal is closed, which can signal twice."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.raise_signal(signal.SIGTERM)


def main() -> None:
    """Run the command line, turning a user's mistake into one line and exit status 2."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that files are closed
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _on_hang_up)
    try:
        sys.exit(build_app()(sys.argv[1:] or ["--help"], standalone_mode=False))
    except KeyboardInterrupt:  # before Typer has taken over
        sys.exit(INTERRUPTED)
    except (InputError, OSError) as error:
        message = str(error)
    except typer.TyperException as error:
        message = error.format_message()
    typer.echo(f"error: {' '.join(message.split())}", err=True)
    sys.exit(USAGE_ERROR)
