"""From labelled images to the scoreboard."""

from collections.abc import Sequence

from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.evaluation import scoreboard
from drone_autonomy.lab.evaluation.outcomes import Frames, PictureEvaluator
from drone_autonomy.lab.evaluation.scoreboard import Table
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.trials import (
    CLEAN,
    Condition,
    Plan,
    TrialRunner,
    spread_over_sources,
)
from drone_autonomy.sim import weather

SEVERITIES = (0.3, 0.6, 0.9)
SPOILED = [
    Condition(kind, severity)
    for kind in (*weather.FITTED, *weather.HELD_OUT)
    for severity in SEVERITIES
]
SEED = 1
"""Calibration renders and spoils with another."""


def plans(images: Sequence[LabelledImage], spoil: int, renders: int) -> list[Plan]:
    """Plan every image clean, `spoil` of each source spoiled too, and `renders` clean scenes."""
    peopled = [image for image in images if image.people]
    chosen = {peopled[index] for index in spread_over_sources(peopled, spoil)}
    return [
        Plan(scene, image, [CLEAN, *SPOILED] if image in chosen else [CLEAN])
        for scene, image in enumerate([*images, *[None] * renders])
    ]


def judge(planned: Sequence[Plan], settings: Settings) -> Frames:
    trials = TrialRunner(PictureEvaluator(settings), SEED).run(planned, "Evaluating")
    return Frames(trials, settings.decision.alert_threshold)


def tables(frames: Frames, images: int, settings: Settings, model: SceneModel) -> dict[str, Table]:
    """Return the tables that the trials can fill, by title. The labelled `images` come first."""
    real = [trial for trial in frames.trials if trial.scene < images]
    clean = [trial for trial in real if trial.condition == CLEAN]
    found = {
        "Clean images": scoreboard.accuracy(clean, settings),
        "Is it a person? Clean images": scoreboard.detection_signals(clean, settings),
    }
    if len(clean) < len(real):
        spoiled = {trial.scene for trial in real if trial.condition != CLEAN}
        tried = Frames([t for t in real if t.scene in spoiled], settings.decision.alert_threshold)
        found["Is it blind?"] = scoreboard.blindness(tried, scoreboard.blindness_signals(tried))
        found["Spoiled images"] = scoreboard.conditions(tried, settings)
    if len(real) < len(frames.trials):
        found["Rendered people"] = scoreboard.traits(frames, settings.decision.alert_threshold)
    return found | {"Training data": scoreboard.training_data(model)}
