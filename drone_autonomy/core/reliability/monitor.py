"""Judges each frame of a run: the figures, through their bands, with the reasons."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.geo.projection import camera_pitch_deg, ground_resolution_m
from drone_autonomy.core.reliability import reasons
from drone_autonomy.core.reliability.camera import CameraFaultDetector, is_thermal
from drone_autonomy.core.reliability.gate import Gate
from drone_autonomy.core.reliability.reasons import Reason
from drone_autonomy.core.reliability.recall import person_size_px
from drone_autonomy.core.reliability.scene import SceneEstimate, SceneModel
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.reliability import Covariate, Level, Reliability

HARMLESS = {"", "clear", "none"}
"""Reported conditions that lower no trust."""


class Monitor:
    """The first frame is judged alone, which is how a photo is judged."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._gate = Gate(settings)
        self._camera = CameraFaultDetector(settings.reliability.frozen_after_s)
        self._fault = Reason("")

    def fail(self, stamp_s: float, fault: Reason) -> Reliability:
        """Judge a frame that shows nothing, or that the network could not read."""
        self._fault = fault
        self._gate.fail(stamp_s)
        return Reliability(
            uncertainty_interval=(1.0, 1.0), reasons=(str(fault),), causes=(fault.cause,)
        )

    def judge(
        self,
        frame: Frame,
        output: NetworkOutput,
        detections: Sequence[Detection],
        model: SceneModel,
    ) -> Reliability:
        estimate = model.estimate(output)
        broken = self._camera.fault(frame)
        if fault := Reason(broken) if broken else self._flood(detections):
            return replace(self.fail(frame.stamp_s, fault), coverage=estimate.coverage)
        height, width = frame.image.shape[:2]
        resolution_m = ground_resolution_m(frame.camera, frame.pose, width, height)
        size_px = person_size_px(resolution_m, detections)
        reported = _reported(frame)
        recall = self._expected_recall(estimate, model, size_px, reported)
        doubts = self._gate.judge(frame.stamp_s, estimate.uncertainty, estimate.coverage, recall)

        why = (
            [self._fault._replace(cause=f"a moment ago {self._fault.cause}")]
            if doubts.faulty
            else []
        )
        if doubts.cautious or doubts.blind or doubts.missing:
            why += reasons.poor_sight(estimate, model, size_px, recall)
        if doubts.uncovered:
            why.append(Reason("unlike the training data", f"coverage {estimate.coverage:.2f}"))
        why += [
            Reason(f"{source} reports {name.replace('_', ' ')}")
            for name, source in reported.items()
        ]
        return Reliability(
            uncertainty=estimate.uncertainty,
            uncertainty_interval=estimate.interval,
            level=Level.UNCERTAIN if reported and not any(doubts) else doubts.level,
            coverage=estimate.coverage,
            expected_recall=recall,
            loss_of_reliability=doubts.loss_of_reliability,
            reasons=tuple(map(str, why)),
            causes=tuple(reason.cause for reason in why),
            covariates=_covariates(frame, estimate, resolution_m, size_px),
        )

    def _flood(self, detections: Sequence[Detection]) -> Reason | None:
        count = sum(each.score > self._settings.decision.alert_threshold for each in detections)
        if count < self._settings.reliability.flood_candidates:
            return None
        return Reason("the detector is flooded", f"{count} candidates in one frame")

    def _expected_recall(
        self, estimate: SceneEstimate, model: SceneModel, size_px: float, reported: dict[str, str]
    ) -> float:
        """Cap recall at what is usual in each reported condition. A report never raises it."""
        seen = model.recall.expected(
            estimate.features,
            size_px,
            self._settings.decision.alert_threshold,
            self._settings.reliability.false_alarms_per_mpx,
        )
        usual = [facts.recall for tag, facts in model.tag_facts.items() if tag in reported]
        return min([seen, *usual])


def discounted(detections: Iterable[Detection], uncertainty: float) -> tuple[Detection, ...]:
    """Trust each detection's evidence only as far as its frame is trusted."""
    return tuple(
        replace(each, epistemic=1 - (1 - each.epistemic) * (1 - uncertainty)) for each in detections
    )


def _reported(frame: Frame) -> dict[str, str]:
    """Return who reports each condition."""
    return {
        name: report.source or "context"
        for report in frame.context
        for name in map(reasons.condition_name, report.conditions)
        if name not in HARMLESS
    }


def _covariates(
    frame: Frame, estimate: SceneEstimate, resolution_m: float | None, size_px: float
) -> tuple[Covariate, ...]:
    terrain = {} if is_thermal(frame.image) else estimate.terrain
    values = {
        **estimate.tags,
        **{f"terrain_{name}": share for name, share in terrain.items()},
        "person_size_px": size_px,
        "height_agl_m": frame.pose.height_agl_m,
        "camera_pitch_deg": camera_pitch_deg(frame.pose),
        "ground_resolution_m": resolution_m,
    }
    return tuple(Covariate(name, value) for name, value in values.items() if value is not None)
