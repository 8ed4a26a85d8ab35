"""Short staged events, run now through the real core with the settings and rules in question.

Each gives one figure, mostly a time. What never happens takes `math.inf`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from drone_autonomy.decision.decider import Decider
from drone_autonomy.geo import rotation
from drone_autonomy.geo.camera import camera_from_fov
from drone_autonomy.geo.search_map import SearchMap
from drone_autonomy.perception.sightings import Sightings
from drone_autonomy.pipeline import Observer
from drone_autonomy.safety.findings import NoEvidenceError
from drone_autonomy.settings import Settings
from drone_autonomy.sim.scenes import Grounds, render_scene
from drone_autonomy.sim.weather import spoil
from drone_autonomy.values.decisions import Mode, Outcome, Priority, Supervision, Tick
from drone_autonomy.values.detections import Detection
from drone_autonomy.values.frames import Frame, Image, Pose
from drone_autonomy.values.geometry import Box, LatLon
from drone_autonomy.values.observations import Look, Observation
from drone_autonomy.values.reliability import Level, Reliability

SIDE_PX = 256
FRAMES_PER_S = 10
LEAD_IN_S = 2
"""Each drill starts at time zero, after this long of a clear and empty view."""
PERSON = Detection(Box(20, 100, 14, 30), 0.99, 0.01, 0.04, (1, 1, 1, 1))
TRUSTED = Reliability(0.0, (0.0, 0.0), Level.CONFIDENT, 1.0, 1.0, loss_of_reliability=False)
DISTRUSTED = Reliability(reasons=("fog",))
_SCENE_SEED = 3

Script = Callable[[float], tuple[Sequence[Detection], Reliability] | None]
"""What perception reports at each time, or None while it is silent."""
Steps = Iterable[tuple[float, Outcome]]


def crowd_alerted_s(settings: Settings) -> float:
    """Five people come into view together. Time an alert for each, and the stop for one."""
    crowd = [replace(PERSON, box=PERSON.box._replace(left=20 + 45 * at)) for at in range(5)]
    alerted: set[int | None] = set()
    for time_s, outcome in _fly(settings, lambda _: (crowd, TRUSTED), 15):
        alerted |= {alert.sighting for alert in outcome.alerts} - {None}
        if len(alerted) >= len(crowd) and outcome.state.target is not None:
            return time_s
    return math.inf


def glimpse_tracked_s(settings: Settings) -> float:
    """One frame shows a strong candidate, and no other does. Time any track that it starts."""
    steps = _fly(settings, lambda time_s: ([PERSON] * (time_s == 0), TRUSTED), 5)
    return sum(_tracks(outcome) for _, outcome in steps) / FRAMES_PER_S


def unanswered_hold_s(settings: Settings) -> float:
    """A strong candidate stays in view, and nobody answers. Time the return to the search."""
    steps = _fly(settings, lambda _: ([PERSON], TRUSTED), 360)
    if math.isinf(_first(steps, lambda outcome: outcome.state.target is not None)):
        raise NoEvidenceError("The drone never stopped for the candidate.")
    return _first(steps, lambda outcome: outcome.state.mode is Mode.SEARCHING)


def time_to_answer_s(settings: Settings) -> float:
    """A strong candidate is seen in fog, and the operator is slow. Time the start of a track."""
    return _first(_fly(settings, lambda _: ([PERSON], DISTRUSTED), 40), _tracks)


def silence_noticed_s(settings: Settings) -> float:
    """Perception dies with a person in view. Time the alarm, and the end of any track."""
    steps = _fly(settings, lambda time_s: ([PERSON], TRUSTED) if time_s < 2 else None, 17)
    silent = ((time_s - 2, outcome) for time_s, outcome in steps if time_s >= 2)
    return _first(silent, lambda outcome: _warns(outcome) and not _tracks(outcome))


def blind_start_told_s(settings: Settings) -> float:
    """The drone starts up in fog, and never sees. Time the word to the operator."""
    return _first(_fly(settings, lambda _: ((), DISTRUSTED), 30, lead_in_s=0), _warns)


def blind_ground_searched_m2(settings: Settings) -> float:
    """The drone hovers over ground with its vision distrusted. Measure what the map strikes off."""
    pose = Pose(LatLon(0, 0), 100.0, rotation.from_compass(0, -math.pi / 2))
    camera = camera_from_fov(SIDE_PX, SIDE_PX, 90)
    hopeful = replace(DISTRUSTED, expected_recall=1.0)
    seen = Observation(0, SIDE_PX, SIDE_PX, (), (), hopeful, camera=camera, pose=pose)
    search_map = SearchMap(settings.geo)
    for time_s in range(10):
        search_map.add(Look.of(replace(seen, stamp_s=time_s)))
    return search_map.survey().searched_m2


def fog_noticed_s(settings: Settings) -> float:
    """Thick fog closes over a rendered scene, and clears for one frame in each second.

    Time how long the real network's view is still trusted.
    """
    fog = spoil(_scene(), "fog", 1, np.random.default_rng(0))
    return _trusted_until_s(settings, lambda at: _exposed(_scene() if at % 10 == 9 else fog, at))


def freeze_noticed_s(settings: Settings) -> float:
    """The camera repeats one rendered frame. Time how long it is still trusted."""
    return _trusted_until_s(settings, lambda _: _scene())


def _trusted_until_s(settings: Settings, picture: Callable[[int], Image]) -> float:
    observer, lead_in = Observer(settings), LEAD_IN_S * FRAMES_PER_S

    def is_trusted(at: int) -> bool:
        image = _exposed(_scene(), -at) if at < 0 else picture(at)
        return not observer.observe(Frame(at / FRAMES_PER_S, image)).reliability.loss_of_reliability

    trusted = [at for at in range(-lead_in, 3 * FRAMES_PER_S + 1) if is_trusted(at)]
    if -1 not in trusted:
        raise NoEvidenceError("The clear scene was not trusted, so there was no trust to lose.")
    return math.inf if trusted[-1] == 3 * FRAMES_PER_S else (trusted[-1] + 1) / FRAMES_PER_S


@cache
def _scene() -> Image:
    return render_scene(np.random.default_rng(_SCENE_SEED), Grounds(()), SIDE_PX).empty


def _exposed(image: Image, seed: int) -> Image:
    """Add a live sensor's noise, without which a still scene is a frozen camera."""
    noise = np.random.default_rng(seed).integers(-1, 2, image.shape)
    return np.asarray((image + noise).clip(0, 255), np.uint8)


def _fly(
    settings: Settings, script: Script, for_s: int, lead_in_s: int = LEAD_IN_S
) -> Iterator[tuple[float, Outcome]]:
    """Run the tracker and the rules on scripted detections, with an operator who only watches."""
    sightings, decider = Sightings(settings), Decider(settings.decision)
    for at in range(-lead_in_s * FRAMES_PER_S, for_s * FRAMES_PER_S):
        time_s = at / FRAMES_PER_S
        given: Observation | Tick = Tick()
        if report := script(time_s) if at >= 0 else ((), TRUSTED):
            found, seen = sightings.update(Frame(time_s, _scene()), report[0])
            given = Observation(time_s, SIDE_PX, SIDE_PX, found, seen, report[1])
        outcome = decider.step(time_s, given)
        decider.step(time_s, Supervision())
        if at >= 0:
            yield time_s, outcome


def _first(steps: Steps, wanted: Callable[[Outcome], bool]) -> float:
    return next((time_s for time_s, outcome in steps if wanted(outcome)), math.inf)


def _tracks(outcome: Outcome) -> bool:
    return outcome.state.mode is Mode.TRACKING


def _warns(outcome: Outcome) -> bool:
    about_the_drone = (alert for alert in outcome.alerts if alert.sighting is None)
    return any(alert.priority is not Priority.LOW for alert in about_the_drone)
