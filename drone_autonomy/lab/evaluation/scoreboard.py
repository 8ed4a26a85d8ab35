"""The tables that `evaluate` prints."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.evaluation import metrics
from drone_autonomy.lab.evaluation.metrics import auroc, mean
from drone_autonomy.lab.evaluation.outcomes import Detections, Frames, PictureResult
from drone_autonomy.lab.evaluation.precision import Found, ap50_by_source
from drone_autonomy.lab.training.trials import Trial, grouped
from drone_autonomy.sim import weather
from drone_autonomy.sim.scenes import RenderedPerson

Table = dict[str, dict[str, float]]
"""Figures by row, then by column."""
KINDS = {"fitted kinds": weather.FITTED, "held-out kinds": weather.HELD_OUT}


def accuracy(clean: Sequence[Trial[PictureResult]], settings: Settings) -> Table:
    """Score the clean pictures, by source."""
    ap50 = ap50_by_source(Found(trial, *trial.result[:2]) for trial in clean)
    ap50["overall"] = mean(np.array(list(ap50.values())))
    table = {}
    sources = dict(sorted(grouped(clean, lambda trial: trial.source).items()))
    for source, trials in (sources | {"overall": list(clean)}).items():
        found = Detections(trials, settings.detector.min_score)
        frames = Frames(trials, settings.decision.alert_threshold)
        strong = found.right & (found.score >= settings.decision.detect_threshold)
        table[source] = {
            "AP50": ap50.get(source, math.nan),
            "recall": frames.found.sum() / max(1, frames.people.sum()),
            "expected recall": mean(frames.expected_recall),
            "ECE": metrics.ece(found.score, found.right),
            "90% intervals hold": mean(found.interval_held),
            "loss of reliability": mean(frames.lost),
            "strong people passed": mean(~frames.lost[found.frame[strong]]),
        }
    return table


def detection_signals(trials: Sequence[Trial[PictureResult]], settings: Settings) -> Table:
    """Score the answers to "is this a person?"."""
    table = {}
    for name, raw in (("score", False), ("raw score", True)):
        found = Detections(trials, settings.detector.min_score, raw=raw)
        table[name] = metrics.summary(found.score, found.right)
    return table


def blindness_signals(frames: Frames) -> dict[str, Floats]:
    """Return the answers to "has the detector gone blind?". Higher means blinder."""
    results = [trial.result for trial in frames.trials]
    return {
        "uncertainty": frames.uncertainty,
        "expected recall": -frames.expected_recall,
        "coverage": -frames.coverage,
        "best raw score": -np.array([each.raw_scores.max(initial=0) for each in results]),
        "raw vacuity": np.array([np.mean([*each.raw_vacuity, 1, 1, 1][:3]) for each in results]),
    }


def blindness(frames: Frames, signals: dict[str, Floats]) -> Table:
    table: Table = {name: {} for name in signals}
    for label, kinds in KINDS.items():
        rows = np.isin(frames.kind, kinds) & (frames.blind | frames.sighted)
        for name, signal in signals.items():
            table[name][f"AUROC, {label}"] = auroc(signal[rows], frames.blind[rows])
            table[name][f"FPR95, {label}"] = metrics.fpr95(signal[rows], frames.blind[rows])
    return table


def conditions(frames: Frames, settings: Settings) -> Table:
    """Score each kind of spoiling, those that cost the most recall first, and then all together."""
    each = {kind: frames.kind == kind for kind in (*weather.FITTED, *weather.HELD_OUT)}
    ranked = sorted(each, key=lambda kind: frames.found[each[kind]].sum())
    groups = {kind: each[kind] for kind in ranked}
    groups |= {label: np.isin(frames.kind, kinds) for label, kinds in KINDS.items()}
    ours = Detections(frames.trials, settings.decision.detect_threshold)
    raw = Detections(frames.trials, settings.detector.min_score, raw=True)
    table = {}
    for name, rows in groups.items():
        judged = rows & (frames.blind | frames.sighted)
        table[name] = {
            "recall": frames.found[rows].sum() / max(1, frames.people[rows].sum()),
            "expected recall error": _recall_error(frames, rows),
            "AUROC": auroc(frames.uncertainty[judged], frames.blind[judged]),
            "blind flagged": mean(frames.lost[rows & frames.blind]),
            "sighted flagged": mean(frames.lost[rows & frames.sighted]),
            "false AR1 ratio": _false_ratio(frames, rows | frames.clean, ours, raw),
        }
    return table


def _recall_error(frames: Frames, rows: NDArray[np.bool_]) -> float:
    """Return the mean error of expected recall over each source, kind and severity."""
    peopled: list[int] = np.flatnonzero(rows & (frames.people > 0)).tolist()
    cells = grouped(peopled, lambda at: (frames.source[at], frames.trials[at].condition)).values()
    errors = [
        frames.expected_recall[cell].mean() - frames.found[cell].sum() / frames.people[cell].sum()
        for cell in cells
    ]
    return mean(np.abs(errors))


def _false_ratio(
    frames: Frames, rows: NDArray[np.bool_], ours: Detections, raw: Detections
) -> float:
    """Compare the false detections that AR1 passes with a raw threshold's, at as many people."""
    passed = ours.right[(rows & ~frames.lost)[ours.frame]]
    ranked = raw.right[rows[raw.frame]][np.argsort(-raw.score[rows[raw.frame]])]
    false = (~ranked)[np.cumsum(ranked) < passed.sum()].sum()
    return float((~passed).sum() / false) if false else math.nan


def _band(value: float, edges: Sequence[float], names: Sequence[str]) -> str:
    return names[int(np.searchsorted(edges, value))]


_TRAITS: dict[str, Callable[[RenderedPerson], str]] = {
    "skin": lambda who: _band(who.skin_tone, (1 / 3, 2 / 3), ("dark", "medium", "light")),
    "top": lambda who: _band(max(who.top_rgb), (0.25, 0.6), ("dark", "medium", "bright")),
    "size": lambda who: _band(
        math.sqrt(who.box[2] * who.box[3]),
        (12, 20, 40),
        ("under 12 px", "12-20 px", "20-40 px", "over 40 px"),
    ),
    "hidden": lambda who: _band(who.occlusion, (0.1, 0.35), ("under 10%", "10-35%", "over 35%")),
    "posture": lambda who: who.posture.replace("_", " "),
}


def scores_by_trait(frames: Frames) -> dict[str, Floats]:
    """Give the scores of rendered people, or 0 where one was missed, by what they look like."""
    rows = [
        (f"{name}: {trait(who)}", score)
        for trial, scores in zip(frames.trials, frames.best_scores, strict=True)
        if trial.rendered_people
        for who, score in zip(trial.rendered_people, scores, strict=True)
        for name, trait in _TRAITS.items()
    ]
    by_trait = sorted(grouped(rows, lambda row: row[0]).items())
    return {name: np.array([score for _, score in own]) for name, own in by_trait}


def traits(frames: Frames, found_score: float) -> Table:
    people = sum(len(trial.rendered_people) for trial in frames.trials)
    return {
        name: {"recall": mean(scores > found_score), "share": len(scores) / people}
        for name, scores in scores_by_trait(frames).items()
    }


def training_data(model: SceneModel) -> Table:
    """Give the share of the training data under each tag."""
    return {
        tag: {"share": facts.training_share, "held-out recall": facts.recall}
        for tag, facts in model.tag_facts.items()
    }
