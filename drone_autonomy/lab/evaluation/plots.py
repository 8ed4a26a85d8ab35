"""The curves behind the scoreboard, as one picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from drone_autonomy.lab.evaluation.metrics import calibration_bins, risk_by_coverage, separable
from drone_autonomy.lab.evaluation.outcomes import Detections, Frames
from drone_autonomy.lab.evaluation.scoreboard import blindness_signals


def plot(frames: Frames, min_score: float, path: Path) -> None:
    judged = frames.blind | frames.sighted
    spoiled = separable(frames.blind[judged])
    figure = Figure((13 if spoiled else 9, 4), layout="constrained")
    calibration, risk, *roc = figure.subplots(1, 2 + spoiled)
    calibration.set(title="Calibration", xlabel="score", ylabel="share that are people")
    calibration.plot((0, 1), (0, 1), ":", color="grey")
    risk.set(title="Risk and coverage", xlabel="share of detections kept", ylabel="share wrong")
    for name, raw in (("score", False), ("raw score", True)):
        found = Detections(frames.trials, min_score, raw=raw)
        calibration.plot(*calibration_bins(found.score, found.right)[:2], "o-", label=name)
        wrong = risk_by_coverage(found.score, found.right)
        risk.plot(np.linspace(0, 1, len(wrong)), wrong, label=name)
    for axes in roc:
        axes.set(title="Blind against sighted", xlabel="sighted flagged", ylabel="blind flagged")
        for name, signal in blindness_signals(frames).items():
            axes.plot(*roc_curve(frames.blind[judged], signal[judged])[:2], label=name)
    for axes in figure.axes:
        axes.legend()
    figure.savefig(path, dpi=90)
