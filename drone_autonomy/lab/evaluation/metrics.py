"""Scores for a signal against a yes-or-no truth. Each is NaN where there is nothing to score."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score, roc_curve

from drone_autonomy.core.types.arrays import Floats

Truth = NDArray[np.bool_]
BINS = 10


def mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if values.size else math.nan


def separable(truth: Truth) -> bool:
    return bool(truth.any() and not truth.all())


def auroc(signal: Floats, truth: Truth) -> float:
    return float(roc_auc_score(truth, signal)) if separable(truth) else math.nan


def fpr95(signal: Floats, truth: Truth) -> float:
    """Return the false-positive rate at the first threshold that catches 95% of the true."""
    if not separable(truth):
        return math.nan
    false_rate, true_rate, _ = roc_curve(truth, signal, drop_intermediate=False)
    return float(false_rate[np.argmax(true_rate >= 0.95)])


def calibration_bins(chance: Floats, truth: Truth) -> tuple[Floats, Floats, Floats]:
    """Return each occupied bin's mean chance, its share that was true, and its share of all."""
    which = np.minimum(chance * BINS, BINS - 1).astype(int)
    count, claimed, true = (np.bincount(which, each) for each in (None, chance, truth))
    used = count > 0
    return claimed[used] / count[used], true[used] / count[used], count[used] / len(chance)


def ece(chance: Floats, truth: Truth) -> float:
    """Return the expected calibration error."""
    claimed, true, share = calibration_bins(chance, truth)
    return float(share @ np.abs(claimed - true)) if len(chance) else math.nan


def risk_by_coverage(signal: Floats, truth: Truth) -> Floats:
    """Return the share that is wrong among the strongest one, the strongest two, and so on."""
    return np.cumsum(~truth[np.argsort(-signal)]) / np.arange(1, len(truth) + 1)


def summary(chance: Floats, truth: Truth) -> dict[str, float]:
    return {
        "AUROC": auroc(chance, truth),
        "FPR95": fpr95(chance, truth),
        "ECE": ece(chance, truth),
        "Brier": mean((chance - truth) ** 2),
        "wrong at 99%": mean(~truth[chance >= 0.99]),
        "mean risk": mean(risk_by_coverage(chance, truth)),
    }
