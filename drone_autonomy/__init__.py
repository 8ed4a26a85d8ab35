"""Onboard autonomy for search-and-rescue drones that knows when it cannot see."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from drone_autonomy.core.errors import InputError
    from drone_autonomy.core.settings import Settings
    from drone_autonomy.detector import Detector
    from drone_autonomy.reports.replay import replay

__all__ = ["Detector", "InputError", "Settings", "replay"]
_HOMES = {
    "Detector": "detector",
    "InputError": "core.errors",
    "Settings": "core.settings",
    "replay": "reports.replay",
}

# ONNX Runtime reports its use to its maker over the network, unless told so before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# In a crowded frame numpy's matrices grow large enough for threads, which then spin on the
# network's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def __getattr__(name: str) -> Any:
    """Load a public name when it is first used, so that importing the package stays quick."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
