"""Judges each frame of a run: the figures, through their bands, with the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.geo.projection import camera_pitch_deg
from drone_autonomy.core.reliability import reasons
from drone_autonomy.core.reliability.camera import CameraFaultDetector
from drone_autonomy.core.reliability.daylight import is_night
from drone_autonomy.core.reliability.evidence import Evidence, EvidenceCollector
from drone_autonomy.core.reliability.gate import Gate, LatchStates
from drone_autonomy.core.reliability.pixels import REGIONS
from drone_autonomy.core.reliability.reasons import Reason
from drone_autonomy.core.reliability.recall import (
    PERSON_SIZE_M,
    guessed_size_px,
    local_share,
    resolved,
)
from drone_autonomy.core.reliability.regions import RegionMonitor, Regions
from drone_autonomy.core.reliability.scene import SceneEstimate, SceneModel, scene_model
from drone_autonomy.core.reliability.taggers import WORDS_ONLY, taggers
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.motion import Motion
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.observations import Sighting
from drone_autonomy.core.types.reliability import Covariate, Level, Reliability

HARMLESS = {"", "clear", "none"}
"""Reported conditions that lower no trust."""
MOST_RECALL = 0.98


@dataclass(frozen=True)
class Measurements:
    """All that was measured of one frame. No threshold has been applied to it."""

    frame: Frame
    output: NetworkOutput
    model: SceneModel
    evidence: Evidence
    scene: SceneEstimate
    regions: Regions
    fault: str

    @property
    def canopy(self) -> bytes:
        """`Observation.canopy`."""
        return _as_bytes(self.regions.canopy) if self.frame.pose.position else b""


class SceneAnalyser:
    """Measures one run of frames. The first is measured alone, which is how a photo is."""

    def __init__(self, settings: Settings, detector: PersonDetector) -> None:
        self._detector = detector
        self._camera = CameraFaultDetector(settings.reliability.frozen_after_s)
        self._evidence = EvidenceCollector(detector.encoder)
        self._regions = RegionMonitor(settings.geo)
        self._estimated: tuple[Floats, SceneEstimate] | None = None

    def analyse(
        self, frame: Frame, output: NetworkOutput, motion: Motion | None = None
    ) -> Measurements:
        model = scene_model(self._detector)
        evidence = self._evidence.collect(frame.stamp_s, output)
        regions = self._regions.update(frame, evidence, motion)
        fault = frame.fault or self._camera.fault(frame)
        if self._estimated is None or self._estimated[0] is not evidence.features:
            self._estimated = evidence.features, model.estimate(evidence.features)
        return Measurements(frame, output, model, evidence, self._estimated[1], regions, fault)


class Monitor:
    """Turns one run's measurements into `Reliability`, under the thresholds."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._gate = Gate(settings)
        self._fault = Reason("")

    def fail(self, stamp_s: float, fault: Reason) -> Reliability:
        """Judge a frame that shows nothing, or that the network could not read."""
        self._fault = fault
        self._gate.fail(stamp_s)
        return Reliability(
            uncertainty_interval=(1.0, 1.0), reasons=(str(fault),), causes=(fault.cause,)
        )

    def judge(self, found: Measurements, detections: Sequence[Detection]) -> Reliability:
        frame, scene, regions = found.frame, found.scene, found.regions
        if fault := Reason(found.fault) if found.fault else self._flood(detections):
            return replace(self.fail(frame.stamp_s, fault), coverage=scene.coverage)
        sizes_px = np.full(REGIONS, guessed_size_px(detections))
        if regions.resolution_m is not None:
            sizes_px = np.nan_to_num(PERSON_SIZE_M / regions.resolution_m.clip(1e-4))
        # The sky, and ground that is too far off to search, say nothing against the rest.
        weights = resolved(sizes_px) + 1e-9
        weights /= weights.sum()
        size_px = max(float(sizes_px @ weights), 0.1)
        by_region = self._recall_by_region(found, sizes_px, size_px)
        seen = float(by_region @ weights)
        reported = _reported(frame)
        recall = self._claimed(found, detections, seen, reported)

        doubts = regions.doubts(weights)
        sighted = float(np.prod([1 - doubt for doubt in doubts.values()]))
        uncertainty, low, high = (
            1 - (1 - each) * sighted for each in (scene.uncertainty, *scene.interval)
        )
        latches = self._gate.judge(frame.stamp_s, uncertainty, scene.coverage, seen)
        tags = _tags(found)
        causes = [reasons.TOO_HIGH] * (size_px < reasons.TOO_SMALL_PX and _has_scale(found))
        causes += reasons.likely_tags(tags) + [cause for cause in doubts if doubts[cause] > 0]
        why = self._reasons(latches, causes, recall)
        why += [Reason(f"{who} reports {name.replace('_', ' ')}") for name, who in reported.items()]
        cautious = bool(reported)
        if not found.output.calibrated:
            by_region, cautious = 0 * by_region, True
            why.append(Reason(reasons.UNCALIBRATED, "no ground counts as searched"))
        return Reliability(
            uncertainty=uncertainty,
            uncertainty_interval=(low, high),
            level=Level.UNCERTAIN if cautious and not any(latches) else latches.level,
            coverage=scene.coverage,
            expected_recall=recall,
            loss_of_reliability=latches.loss_of_reliability,
            reasons=tuple(map(str, why)),
            causes=tuple(reason.cause for reason in why),
            covariates=_covariates(found, tags, size_px),
            recall_by_region=_as_bytes(by_region * recall / max(seen, 1e-6)),
        )

    def _flood(self, detections: Sequence[Detection]) -> Reason | None:
        count = sum(each.score > self._settings.decision.alert_threshold for each in detections)
        if count < self._settings.reliability.flood_candidates:
            return None
        return Reason("the detector is flooded", f"{count} candidates in one frame")

    def _recall_by_region(self, found: Measurements, sizes_px: Floats, size_px: float) -> Floats:
        recall = found.model.recall.expected(
            found.scene.predictors,
            sizes_px,
            self._settings.decision.alert_threshold,
            self._settings.reliability.false_alarms_per_mpx,
        )
        shown = found.regions.shown
        local = local_share(found.evidence.visibility, size_px, shown * (recall > 0))
        return np.asarray(np.minimum(recall * local, MOST_RECALL) * shown)

    def _claimed(
        self,
        found: Measurements,
        detections: Sequence[Detection],
        seen: float,
        reported: dict[str, str],
    ) -> float:
        """Lower the recall for an unknown scale, and to what is usual in each reported condition.

        Neither was seen in the picture, so neither alone takes it to a loss of reliability.
        """
        caps = [facts.recall for tag, facts in found.model.tag_facts.items() if tag in reported]
        if not _has_scale(found):
            caps.append(found.model.recall.unscaled(seen, detections))
        return min(seen, max(min(caps, default=1.0), self._settings.decision.min_expected_recall))

    def _reasons(self, latches: LatchStates, causes: list[str], recall: float) -> list[Reason]:
        why = [self._fault._replace(cause=f"a moment ago {self._fault.cause}")] * latches.faulty
        if latches.cautious or latches.blind or latches.missing:
            why += reasons.poor_sight(causes, recall)
        if latches.uncovered:
            why.append(Reason(reasons.UNFAMILIAR, "the drone was never tested on one like it"))
        return why


def discounted(
    detections: Sequence[Detection], sightings: Sequence[Sighting], uncertainty: float
) -> tuple[tuple[Detection, ...], tuple[Sighting, ...]]:
    """Trust the evidence for what is in a frame only as far as the frame is trusted."""
    kept, in_view = 1 - uncertainty, {each.track for each in detections}
    return (
        tuple(replace(each, epistemic=1 - (1 - each.epistemic) * kept) for each in detections),
        tuple(
            replace(each, uncertainty=1 - (1 - each.uncertainty) * kept)
            if each.id in in_view
            else each
            for each in sightings
        ),
    )


def _has_scale(found: Measurements) -> bool:
    return found.regions.resolution_m is not None


def _as_bytes(shares: Floats) -> bytes:
    return bytes((255 * shares.clip(0, 1)).astype(np.uint8))


def _reported(frame: Frame) -> dict[str, str]:
    """Return who reports each condition."""
    return {
        name: report.source or "context"
        for report in frame.context
        for name in map(reasons.condition_name, report.conditions)
        if name not in HARMLESS
    }


def _tags(found: Measurements) -> dict[str, float]:
    """Leave out the light and the weather for a thermal picture, which does not show them."""
    tags = taggers().tags(found.evidence.features)
    return {tag: tags[tag] for tag in ("blur", "noise")} if found.output.thermal else tags


def _covariates(
    found: Measurements, tags: dict[str, float], size_px: float
) -> tuple[Covariate, ...]:
    frame, regions = found.frame, found.regions
    values = {
        **{tag: chance for tag, chance in tags.items() if tag not in WORDS_ONLY},
        "terrain_water": None if found.output.thermal else regions.water.mean(),
        "terrain_canopy": regions.canopy.mean(),
        "night": is_night(frame),
        "person_size_px": size_px,
        "height_agl_m": frame.pose.height_agl_m,
        "camera_pitch_deg": camera_pitch_deg(frame.pose),
        "ground_resolution_m": PERSON_SIZE_M / size_px if _has_scale(found) else None,
    }
    return tuple(Covariate(name, float(each)) for name, each in values.items() if each is not None)
