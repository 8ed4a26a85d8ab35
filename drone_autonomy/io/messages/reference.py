"""Prints the page of topics: `python -m drone_autonomy.io.messages.reference > docs/topics.md`."""

import ast
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise

from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import PACKAGE
from drone_autonomy.io.messages.topics import Topic

_INTRODUCTION = """\
# Topics

Names are relative to the drone's namespace. A link leads to a type in `drone_autonomy_msgs`, which
describes each field. An optional field is a list of at most one.

A best-effort input also hears a reliable publisher; a reliable one hears only a reliable one.
A frame whose stamp is zero or stuck is timed by its arrival.

This page is generated: `python -m drone_autonomy.io.messages.reference > docs/topics.md`.
"""
_HEADINGS = {
    "In": "In",
    "Out": "Out",
    "Service": "Services",
    "Internal": "Between the onboard nodes",
    "Recorded": "Only in flight recordings",
}


def reference_page() -> str:
    tables = {
        kind: f"## {heading}\n\n| Name | Type | Delivery | Meaning |\n|---|---|---|---|\n"
        for kind, heading in _HEADINGS.items()
    }
    for entry, docstring in _described():
        kind, _, meaning = " ".join(docstring.split()).partition(": ")
        tables[kind] += f"| {' | '.join(_cells(entry))} | {meaning} |\n"
    return "\n".join([_INTRODUCTION, *tables.values()])


def _described() -> Iterator[tuple[Topic | str, str]]:
    """Yield each topic, and each service's name, with the docstring below it."""
    for statement, following in pairwise(ast.parse(inspect.getsource(topics)).body):
        match statement, following:
            case ast.Assign([ast.Name(name)]), ast.Expr(ast.Constant(str(docstring))):
                if isinstance(entry := getattr(topics, name), Topic | str):
                    yield entry, docstring


def _cells(entry: Topic | str) -> tuple[str, str, str]:
    if isinstance(entry, str):
        return f"`{entry}`", _type(f"{PACKAGE}/srv/{entry.title().replace('_', '')}"), "reliable"
    qos = "reliable" if entry.qos.reliable else "best effort"
    return f"`{entry.name}`", _type(entry.type), qos + ", latched" * entry.qos.latched


def _type(full_name: str) -> str:
    package, kind, name = full_name.split("/")
    if package == PACKAGE:
        return f"[`{name}`](../msgs/{kind}/{name}.{kind})"
    return f"`{package}/{name}`"


if __name__ == "__main__":
    sys.stdout.write(reference_page())
