"""Onboard autonomy for search-and-rescue drones that knows when it cannot see."""

import os

# ONNX Runtime reports its use to its maker over the network, unless told so before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
