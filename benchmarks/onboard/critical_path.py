"""The CPU time that the live node's network waits for between one frame and the next.

Give it a command that runs the nodes of any release with `detector.threads=1`, such as
`python -m benchmarks.onboard.live --set detector.threads=1`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WARM_UP_FRAMES = 10
# Loaded by each node's interpreter. A row a frame: the CPU clocks of the network's thread and of
# the process as the network starts, and the time so far in that network and in all networks.
PROBE = """
import pathlib, time, drone_autonomy, onnxruntime

log, spent = pathlib.Path(__file__).with_name("log").open("a", 1), [0.0, 0.0]

def run(session, names, inputs, *more, plain=onnxruntime.InferenceSession.run):
    is_detector = "region_weights" in inputs and inputs["image"].shape[1] > 400  # not a crop
    if is_detector:
        print(time.thread_time(), time.process_time(), *spent, file=log)
    started_s = time.thread_time()
    outputs = plain(session, names, inputs, *more)
    for index in range(not is_detector, 2):
        spent[index] += time.thread_time() - started_s
    return outputs

onnxruntime.InferenceSession.run = run
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(PROBE)
        subprocess.run(
            sys.argv[1:], env={**os.environ, "PYTHONPATH": f"{folder}:{Path.cwd()}"}, check=True
        )
        rows = np.loadtxt(Path(folder, "log"))[WARM_UP_FRAMES:]
    thread, process, detector, networks = 1000 * np.diff(rows, axis=0).mean(0)
    print(f"in the detector's network       {detector:.2f} ms of CPU a frame")
    print(f"outside it, on its own thread   {thread - detector:.2f} ms")
    print(f"in other networks               {networks - detector:.2f} ms")
    print(f"outside networks, on any thread {process - networks:.2f} ms")


if __name__ == "__main__":
    main()
