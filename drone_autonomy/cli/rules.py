"""`drone-autonomy rules`."""

import codecs
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides
from drone_autonomy.core.errors import InputError

if TYPE_CHECKING:
    from drone_autonomy.core.rules.checker import CheckResult
    from drone_autonomy.core.rules.rule_book import RuleBook

command = typer.Typer(help="Check, draw and explain the rules that the drone flies by.")

File = Annotated[Path | None, typer.Argument(help="A rule file. Default: the one in use.")]


@command.callback(invoke_without_command=True)
def _list_commands(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


@command.command()
def check(file: File = None, config: Config = None, overrides: Overrides = None) -> None:
    """Explore every mode, event and threshold region. Exit 1 with a counter-example."""
    from drone_autonomy.core.rules.views import verdicts

    book, report = _checked(file, config, overrides)
    _print(verdicts(book, report))
    raise typer.Exit(1 if report.findings else 0)


@command.command()
def diagram(file: File = None, config: Config = None, overrides: Overrides = None) -> None:
    """Print the state diagram, in Mermaid."""
    from drone_autonomy.core.rules import views

    _print(views.diagram(*_checked(file, config, overrides)))


@command.command()
def explain(
    events: Annotated[Path, typer.Argument(help="An events.jsonl, or replay's folder.")],
    line: Annotated[int | None, typer.Option(min=1, help="Only this line.")] = None,
    rules: Annotated[Path | None, typer.Option(help="The rule file that was flown.")] = None,
) -> None:
    """Show each logged decision beside its rule and the values that it saw."""
    from drone_autonomy.core.rules.loading import SHIPPED_RULES, read_rules
    from drone_autonomy.core.rules.views import explanation

    book = read_rules(rules or SHIPPED_RULES)
    path = events / "events.jsonl" if events.is_dir() else events
    explained = False
    with path.open("rb") as file:
        for number, text in enumerate(file, start=1):
            if line in (None, number) and text.strip():
                logged = text.removeprefix(codecs.BOM_UTF8)
                _print(explanation(book, logged, f"{path.name}, line {number}"))
                explained = True
    if line and not explained:
        raise InputError(f"{path} has no decision on line {line}")
    if not explained:
        typer.echo(f"{path} holds no decisions.")


@command.command()
def show() -> None:
    """Print the rule file that ships, to start your own from."""
    from drone_autonomy.core.rules.loading import SHIPPED_RULES, read_rules

    typer.echo(read_rules(SHIPPED_RULES).text)


@command.command()
def words() -> None:
    """List all that a rule can say."""
    from drone_autonomy.core.rules import views

    _print(views.words())


def _checked(
    file: Path | None, config: Path | None, overrides: list[str] | None
) -> "tuple[RuleBook, CheckResult]":
    from drone_autonomy.core.rules.loading import check_rules, read_rules, rules_path
    from drone_autonomy.core.settings.loading import load_settings

    settings = load_settings(config, overrides).decision
    book = read_rules(file or rules_path(settings))
    return book, check_rules(book, settings)


def _print(lines: Iterable[str]) -> None:
    typer.echo("\n".join(lines))
