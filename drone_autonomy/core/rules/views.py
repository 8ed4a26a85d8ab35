"""A rule file for people to read: its check, its diagram, its words, and why a rule fired."""

import textwrap
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.rules.checker import CLAIMS, CheckResult
from drone_autonomy.core.rules.machine import Act
from drone_autonomy.core.rules.rule_book import RuleBook
from drone_autonomy.core.rules.vocabulary import (
    QUANTITIES,
    RELATIONS,
    STATES,
    THRESHOLDS,
    TRIGGERS,
    UNMEASURED,
)
from drone_autonomy.core.types.decisions import Mode

MAX_EXAMPLES = 3
_WIDTH = 100
_NOT_IN_OLD_LOGS = ("late", "near")


class LoggedDecision(BaseModel):
    """A line of `events.jsonl`."""

    stamp: float
    rule: str
    mode: Mode
    priority: str | None = None
    sighting: int | None = None
    reason: str = ""
    readings: dict[str, Any] = {}


def verdicts(book: RuleBook, report: CheckResult) -> Iterator[str]:
    """Give the claims that fail, with counter-examples; or all of them, proved."""
    for claim in CLAIMS:
        examples = [finding.example for finding in report.findings if finding.claim == claim]
        if examples or not report.findings:
            yield _wrapped(claim, "FAILED  " if examples else "ok      ")
        for example in examples[:MAX_EXAMPLES]:
            yield _wrapped(example, "        - ")
        if len(examples) > MAX_EXAMPLES:
            yield f"        - and {len(examples) - MAX_EXAMPLES} more"
    outcome = "fail" if report.findings else "pass"
    explored = f"{report.cases:,} cases in {report.situations} situations"
    yield f"{len(book.rules)} rules {outcome}: {explored}."


def diagram(book: RuleBook, report: CheckResult) -> Iterator[str]:
    """Draw, in Mermaid, each change of mode that the checker found possible."""
    yield "stateDiagram-v2"
    yield f"    [*] --> {Mode.SEARCHING.value}"
    for start in Mode:
        for end in Mode:
            if names := [r.name for r in book.rules if (start, end, r.name) in report.moves]:
                yield f"    {start.value} --> {end.value}: {', '.join(names)}"


def words() -> Iterator[str]:
    comparisons = f"Quantities (is {' | '.join(RELATIONS)}, then a number or a threshold)"
    sections = {
        "Events (after When or If)": list(TRIGGERS),
        "States (after While, Where, When or If; 'is not' or 'is no' turns one round)": list(
            STATES
        ),
        comparisons: list(QUANTITIES),
        "Thresholds": list(THRESHOLDS),
        "Responses (after 'the drone shall')": [act.value for act in Act],
    }
    for title, phrases in sections.items():
        yield title
        yield from (f"  {phrase}" for phrase in phrases if phrase.split()[0] not in UNMEASURED)


def explanation(book: RuleBook, line: bytes, where: str) -> Iterator[str]:
    """Set a logged decision beside its rule and the values that the rule saw."""
    try:
        logged = LoggedDecision.model_validate_json(line)
    except ValidationError as error:
        cause = faults_of(error)
        raise InputError(f"{where} is not a decision from events.jsonl: {cause}") from None
    rule = next((rule for rule in book.rules if rule.name == logged.rule), None)
    read = {*logged.readings, *_NOT_IN_OLD_LOGS}
    if rule is None or (logged.readings and not read.issuperset(rule.reads)):
        raise InputError(
            f"{where}: this {logged.rule!r} is not in the rule file; give the flight's with --rules"
        )
    about = "" if logged.sighting is None else f" on sighting {logged.sighting}"
    yield f"{where}: {rule.name} fired{about} at {logged.stamp:.2f} s"
    yield _wrapped(rule.sentence, "  Rule     ")
    if logged.readings:
        seen = ", ".join(f"{name}={value}" for name, value in logged.readings.items())
        yield _wrapped(seen, "  Saw      ")
    if logged.reason:
        yield _wrapped(logged.reason, "  Said     ")
    priority = f", priority {logged.priority}" if logged.priority else ""
    yield f"  Then     {logged.mode.value}{priority}"


def _wrapped(text: str, label: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    indent = " " * len(label)
    return textwrap.fill(
        text, _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False
    )
