"""The tests' stream server, for the benchmarks."""

import sys
from pathlib import Path
from types import ModuleType

# The standard library's package of the same name would hide the tests' folder.
sys.modules["test"] = ModuleType("test")
sys.modules["test"].__path__ = [str(Path(__file__).parents[2] / "test")]
from test.io.streams.server import Sender, Server, number_of  # noqa: E402
from test.waiting import free_port  # noqa: E402

__all__ = ["Sender", "Server", "free_port", "number_of"]
