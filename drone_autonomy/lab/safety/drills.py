"""Short staged events, run now through the real core with the settings and rules in question.

Each gives one figure, mostly a time. What never happens takes `math.inf`. A drill's docstring is
its method on the page.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.geo import rotation
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.sightings import Sightings
from drone_autonomy.core.types.decisions import (
    Answer,
    Input,
    Mode,
    Outcome,
    Priority,
    Supervision,
    Tick,
    Verdict,
)
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Image, Pose
from drone_autonomy.core.types.geometry import Box, LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.core.types.reliability import Covariate, Level, Reliability
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.lab.safety.findings import NoEvidenceError
from drone_autonomy.sim.scenes import Grounds, render_scene
from drone_autonomy.sim.weather import spoil

SIDE_PX = 256
FRAMES_PER_S = 10
STRONG = 0.99
_FAIR_DAY = tuple(Covariate(name, 0.0) for name in ("fog", "low_light", "terrain_water", "night"))
TRUSTED = Reliability(
    0.0, (0.0, 0.0), Level.CONFIDENT, 1.0, 1.0, loss_of_reliability=False, covariates=_FAIR_DAY
)
DISTRUSTED = Reliability(reasons=("fog",))
_BOXES = [Box(20 + 45 * at, 100, 14, 30) for at in range(5)]
_SCENE_SEED = 3

Script = Callable[[float], Input]
"""What reaches the decision at each time."""
Steps = Iterator[tuple[float, Outcome]]


def crowd_alerted_s(settings: Settings) -> float:
    """Show five people at once. Time an alert for each, and the stop for one."""
    alerted: set[int | None] = set()
    for time_s, outcome in _fly(settings, _tracked(settings, lambda _: _BOXES), 15):
        alerted |= {alert.sighting for alert in outcome.alerts} - {None}
        if len(alerted) >= len(_BOXES) and outcome.state.target is not None:
            return time_s
    return math.inf


def passing_crowd_alerted_s(settings: Settings) -> float:
    """Show a hundred people for one second. Time the last of their alerts with a picture."""
    crowd = [Box(8 + 24 * (at % 10), 8 + 24 * (at // 10), 8, 8) for at in range(100)]
    passing, alerted = _tracked(settings, lambda time_s: crowd * (time_s <= 1)), set()

    def script(time_s: float) -> Input:
        return passing(time_s) if time_s < 2 else _empty(time_s, TRUSTED)

    for time_s, outcome in _fly(settings, script, 150):
        alerted |= {alert.sighting for alert in outcome.alerts if alert.pictures}
        if len(alerted) >= len(crowd):
            return time_s
    return math.inf


def heir_alerted_s(settings: Settings) -> float:
    """Reject a weak candidate, and then put a strong one in its place. Time the alarm."""
    weak = (2 * settings.decision.alert_threshold + settings.decision.detect_threshold) / 3
    script = _tracked(settings, lambda _: _BOXES[:1], lambda time_s: weak if time_s < 3 else STRONG)
    steps = _fly(settings, script, 8, Verdict.REJECT)
    return _first(steps, lambda outcome: _sounds(outcome) and outcome.state.stamp_s >= 3) - 3


def alert_behind_s(settings: Settings) -> float:
    """Confirm a person, who stays in view for 20 s. Measure what their last alert leaves out."""

    def script(time_s: float) -> Observation:
        return in_view(time_s, STRONG, TRUSTED) if time_s <= 20 else _empty(time_s, TRUSTED)

    alerts = [
        each for _, step in _fly(settings, script, 30, Verdict.CONFIRM) for each in step.alerts
    ]
    return 20 - max((alert.seen_s or 0 for alert in alerts), default=-math.inf)


def old_frames_tracked_s(settings: Settings) -> float:
    """Show a strong candidate in frames that arrive five seconds late. Time any track."""
    steps = _fly(settings, lambda time_s: in_view(time_s - 5, STRONG, TRUSTED), 5)
    return sum(_tracks(outcome) for _, outcome in steps) / FRAMES_PER_S


def unlinked_track_s(settings: Settings) -> float:
    """Confirm a person who stays in view, and cut the link. Time the return to the search."""
    decider = Decider(settings.decision)
    alert = decider.step(0, in_view(0, STRONG, TRUSTED)).state.target_alert
    if alert is None:
        raise NoEvidenceError("The drone never stopped for the candidate.")
    decider.step(0, Answer(alert, Verdict.CONFIRM))
    steps = ((at / 2, decider.step(at / 2, in_view(at / 2, STRONG, TRUSTED))) for at in range(1300))
    return _first(steps, lambda outcome: outcome.state.mode is Mode.SEARCHING)


def single_frame_tracked_s(settings: Settings) -> float:
    """Show a strong candidate in one frame only. Time any track that it starts."""
    steps = _fly(settings, _tracked(settings, lambda time_s: _BOXES[: time_s == 1]), 5)
    return sum(_tracks(outcome) for _, outcome in steps) / FRAMES_PER_S


def unanswered_hold_s(settings: Settings) -> float:
    """Keep a strong candidate in view, and give no answer. Time the return to the search."""
    steps = _fly(settings, lambda time_s: in_view(time_s, STRONG, TRUSTED), 360)
    if math.isinf(_first(steps, lambda outcome: outcome.state.target is not None)):
        raise NoEvidenceError("The drone never stopped for the candidate.")
    return _first(steps, lambda outcome: outcome.state.mode is Mode.SEARCHING)


def time_to_answer_s(settings: Settings) -> float:
    """Show a strong candidate with vision distrusted, and give no answer. Time its track."""
    return _first(_fly(settings, lambda time_s: in_view(time_s, STRONG, DISTRUSTED), 40), _tracks)


def silence_noticed_s(settings: Settings) -> float:
    """Stop perception with a person in view. Time the alarm, and the end of any track."""
    steps = _fly(settings, lambda time_s: Tick() if time_s else in_view(0, STRONG, TRUSTED), 15)
    return _first(steps, lambda outcome: _warns(outcome) and not _tracks(outcome))


def blind_start_told_s(settings: Settings) -> float:
    """Start the drone with its vision distrusted. Time the word to the operator."""
    return _first(_fly(settings, lambda time_s: _empty(time_s, DISTRUSTED), 30), _warns)


def blind_ground_searched_m2(settings: Settings) -> float:
    """Hover with vision distrusted. Measure the ground that the map strikes off."""
    pose = Pose(LatLon(0, 0), 100.0, rotation.from_compass(0, -math.pi / 2))
    camera, hopeful = camera_from_fov(SIDE_PX, SIDE_PX, 90), replace(DISTRUSTED, expected_recall=1)
    search_map = SearchMap(settings.geo)
    for time_s in range(10):
        search_map.add(Look.of(replace(_empty(time_s, hopeful), camera=camera, pose=pose)))
    return search_map.survey().searched_m2


def fog_noticed_s(settings: Settings) -> float:
    """Show the network thick fog, with one clear frame a second. Time the last trust."""
    fog = spoil(_scene(), "fog", 1, np.random.default_rng(0))
    return _trusted_until_s(
        settings, lambda at: _exposed(fog if (at + 1) % FRAMES_PER_S else _scene(), at)
    )


def freeze_noticed_s(settings: Settings) -> float:
    """Show the network one frame again and again. Time the last trust."""
    return _trusted_until_s(settings, lambda _: _scene())


def in_view(time_s: float, score: float, reliability: Reliability) -> Observation:
    """Give a frame with one candidate, which has been steadily in view."""
    sighting = Sighting(1, _BOXES[0], score, 0.0, first_seen_s=0, last_seen_s=time_s)
    return replace(_empty(time_s, reliability), sightings=(sighting,))


def _empty(time_s: float, reliability: Reliability) -> Observation:
    return Observation(time_s, SIDE_PX, SIDE_PX, (), (), reliability, pose=Pose(None, 50.0))


def _tracked(
    settings: Settings,
    boxes: Callable[[float], list[Box]],
    score: Callable[[float], float] = lambda _: STRONG,
) -> Script:
    """Pass detections through the real tracker."""
    tracker = Sightings(settings)

    def script(time_s: float) -> Observation:
        found = [Detection(box, score(time_s), 0.0, 0.0, (1, 1, 1, 1)) for box in boxes(time_s)]
        detections, sightings = tracker.update(Frame(time_s, _scene()), found)
        return replace(_empty(time_s, TRUSTED), detections=detections, sightings=sightings)

    return script


def _fly(settings: Settings, script: Script, for_s: int, verdict: Verdict | None = None) -> Steps:
    """Run the rules, under an operator who only watches, or gives one verdict after two seconds."""
    decider = Decider(settings.decision)
    for at in range(for_s * FRAMES_PER_S):
        time_s = at / FRAMES_PER_S
        yield time_s, decider.step(time_s, script(time_s))
        decider.step(time_s, Supervision())
        if verdict and time_s == 2 and decider.alerts:
            decider.step(time_s, Answer(decider.alerts[0].id, verdict))


def _first(steps: Steps, wanted: Callable[[Outcome], bool]) -> float:
    return next((time_s for time_s, outcome in steps if wanted(outcome)), math.inf)


def _tracks(outcome: Outcome) -> bool:
    return outcome.state.mode is Mode.TRACKING


def _sounds(outcome: Outcome) -> bool:
    return any(alert.open and alert.priority is Priority.HIGH for alert in outcome.alerts)


def _warns(outcome: Outcome) -> bool:
    about_the_drone = (alert for alert in outcome.alerts if alert.sighting is None)
    return any(alert.priority is not Priority.LOW for alert in about_the_drone)


def _trusted_until_s(settings: Settings, picture: Callable[[int], Image]) -> float:
    perception, last = Perception(settings), 5 * FRAMES_PER_S // 2

    def is_trusted(at: int, image: Image) -> bool:
        return not perception.observe(
            Frame(at / FRAMES_PER_S, image)
        ).reliability.loss_of_reliability

    if not is_trusted(-1, _exposed(_scene(), last + 1)):
        raise NoEvidenceError("The clear scene was not trusted, so there was no trust to lose.")
    latest = max((at for at in range(last + 1) if is_trusted(at, picture(at))), default=-1)
    return math.inf if latest == last else (latest + 1) / FRAMES_PER_S


@cache
def _scene() -> Image:
    return render_scene(np.random.default_rng(_SCENE_SEED), Grounds(()), SIDE_PX).empty


def _exposed(image: Image, seed: int) -> Image:
    """Add a live sensor's noise, without which a still scene is a frozen camera."""
    noise = np.random.default_rng(seed).integers(-1, 2, image.shape)
    return np.asarray((image + noise).clip(0, 255), np.uint8)
