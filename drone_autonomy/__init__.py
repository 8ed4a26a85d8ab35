"""Onboard autonomy for search-and-rescue drones that knows when it cannot see."""

import os

# ONNX Runtime reports its use to its maker over the network, unless told so before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# In a crowded frame numpy's matrices grow large enough for threads, which then spin on the
# network's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
