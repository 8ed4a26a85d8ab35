"""The core in order: one frame in, one step out. Time arrives with the inputs."""

import math
from functools import partial

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.detection.runtime import NetworkError
from drone_autonomy.core.detection.track_verifier import TrackVerifier
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.reliability.monitor import Monitor, SceneAnalyser, discounted
from drone_autonomy.core.reliability.reasons import Reason
from drone_autonomy.core.reliability.scene import scene_model
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.sightings import Sightings, sighting_ids
from drone_autonomy.core.types.clock import jumped_back
from drone_autonomy.core.types.decisions import Outcome
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.observations import Observation

Detected = tuple[NetworkOutput, tuple[Detection, ...]] | NetworkError


class Perception:
    """Perception and reliability: what is in a frame, and whether to believe it."""

    def __init__(self, settings: Settings, run: int = 0) -> None:
        self._settings = settings
        self._detector = PersonDetector(settings.detector)
        # A damaged bundle or terrain is refused now, and not at the first frame.
        scene_model(self._detector)
        terrain_of(settings.geo)
        self.bundle = self._detector.bundle
        self._stamp_s = -math.inf
        self._ids = sighting_ids(run)
        self._begin(run)

    @property
    def provider(self) -> str:
        return self._detector.runtime.provider

    @property
    def precision(self) -> str:
        return self._detector.runtime.precision

    def restart(self) -> None:
        """Forget the frames so far: the next is of another flight."""
        self._begin(self._run + 1)

    def detect(self, image: Image, *, verify: bool = False) -> Detected:
        """Run the network. It keeps nothing, so a thread may run it a frame ahead of `observe`."""
        try:
            return self._detector.detect(image, verify=verify)
        except NetworkError as error:
            return error

    def observe(self, frame: Frame, detected: Detected | None = None) -> Observation:
        """Take the next frame of a video."""
        if jumped_back(frame.stamp_s, self._stamp_s):
            self.restart()
        self._stamp_s = frame.stamp_s
        return self._observe(frame, detected or self.detect(frame.image), steady=False)

    def observe_photo(self, frame: Frame) -> Observation:
        """Take a photo alone, as if it had been steadily in view."""
        self.restart()
        return self._observe(frame, self.detect(frame.image, verify=True), steady=True)

    def _begin(self, run: int) -> None:
        self._run = run
        self._sightings = Sightings(self._settings, self._ids)
        self._verifier = TrackVerifier(self._detector, self._settings)
        self._analyser = SceneAnalyser(self._settings, self._detector)
        self._monitor = Monitor(self._settings)

    def _observe(self, frame: Frame, detected: Detected, *, steady: bool) -> Observation:
        track = partial(
            self._sightings.update, frame, steady=steady, embedding=self._verifier.embedding
        )
        if isinstance(detected, NetworkError):
            detections, sightings = track(())
            reliability, trees = self._monitor.fail(frame.stamp_s, Reason(*detected.args)), b""
        else:
            output, found = detected
            review = partial(self._verifier.review, frame, output)
            detections, sightings = track(found, review=review)
            try:
                findings = self._analyser.analyse(frame, output, self._sightings.motion)
                reliability, trees = self._monitor.judge(findings, detections), findings.canopy
            except NetworkError as error:
                reliability, trees = self._monitor.fail(frame.stamp_s, Reason(*error.args)), b""
            detections, sightings = discounted(detections, sightings, reliability.uncertainty)
        return Observation(
            stamp_s=frame.stamp_s,
            width=frame.image.shape[1],
            height=frame.image.shape[0],
            detections=detections,
            sightings=sightings,
            reliability=reliability,
            run=self._run,
            camera=frame.camera,
            pose=frame.pose,
            canopy=trees,
            camera_name=frame.camera_name,
            warnings=self._detector.warnings,
        )


class Pipeline:
    """The whole core in one process, on the camera's clock."""

    def __init__(self, settings: Settings) -> None:
        self.perception = Perception(settings)
        self.decider = Decider(settings.decision)

    def step(self, frame: Frame, detected: Detected | None = None) -> tuple[Observation, Outcome]:
        observation = self.perception.observe(frame, detected)
        return observation, self.decider.step(frame.stamp_s, observation)

    def step_photo(self, frame: Frame) -> tuple[Observation, Outcome]:
        observation = self.perception.observe_photo(frame)
        self.decider.new_scene()
        return observation, self.decider.step(frame.stamp_s, observation)
