"""The one error that users see."""

import reprlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails

MOST_FAULTS = 5


class InputError(Exception):
    """A mistake that the user can mend. The message is one line and names the cause."""


def faults_of(error: "ValidationError") -> str:
    """Word the first few of pydantic's findings as one line."""
    return "; ".join(map(_fault, error.errors()[:MOST_FAULTS]))


def _fault(found: "ErrorDetails") -> str:
    name, given = ".".join(map(str, found["loc"])), found["input"]
    problem = found["msg"].removeprefix("Value error, ")
    if given is None or found["type"] == "missing":
        problem = "has no value"
    elif found["type"] == "extra_forbidden":
        problem = "is not a known key"
    elif found["type"] in ("list_type", "tuple_type"):
        problem = f"should be a list, such as [a, b], not {reprlib.repr(given)}"
    elif problem.startswith("Input should"):
        problem = problem.partition(", unable to")[0]
        problem = f"{problem.removeprefix('Input ')}, not {reprlib.repr(given)}"
    return f"{name}: {problem}" if name else problem
