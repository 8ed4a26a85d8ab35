"""What `summary.json` holds."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from drone_autonomy.io.recording import Recording
from drone_autonomy.reports.digest import AlertHistory, Digest
from drone_autonomy.reports.logs import FORMAT_VERSION
from drone_autonomy.reports.players import Player


def summarise(
    source: Path, recording: Recording, player: Player, digest: Digest, *, complete: bool
) -> dict[str, Any]:
    warnings = [f"{count} not searched: {reason}" for reason, count in digest.dropped.items()]
    warnings += recording.warnings
    if unused := digest.description.unused:
        warnings.append(f"these words of fleet.description were not used: {', '.join(unused)}")
    facts = player.facts()
    if complete:
        warnings += player.warnings()
    else:
        warnings.insert(0, f"the replay was stopped after {digest.frames} frames")
        facts["same_decisions_as_flight"] = None
    return {
        "format_version": FORMAT_VERSION,
        "version": version("drone_autonomy"),
        "input": str(source.resolve()),
        "kind": recording.kind,
        "sources": recording.sources,
        "complete": complete,
        "warnings": warnings,
        **facts,
        "start_stamp": digest.start_s,
        "duration_s": round(digest.elapsed_s, 3),
        "frames": digest.frames,
        "trusted_frames": digest.trusted_frames,
        "dropped_frames": digest.dropped.total(),
        "detections": digest.detections,
        "sightings": sum(case.alert.sighting is not None for case in digest.cases.values()),
        "decisions": digest.rules.total(),
        "rules": dict(digest.rules),
        "mode_s": {mode.value: round(time_s, 3) for mode, time_s in digest.mode_s.items()},
        "loss_of_reliability_s": round(digest.lost_s, 3),
        "description": digest.description.text,
        "alerts": [_alert(case) for case in digest.cases.values()],
        "decision_settings": player.settings.decision.model_dump(mode="json"),
    }


def _alert(case: AlertHistory) -> dict[str, Any]:
    alert, place = case.alert, case.alert.place
    return {
        "id": alert.id,
        "stamp": alert.raised_s,
        "file": case.raised.file,
        "rule": alert.rule,
        "priority": alert.priority.value,
        "reason": alert.reason,
        "sighting": alert.sighting,
        "score": round(float(alert.score), 3),
        "best_score": round(float(case.best_score), 3),
        "posture": alert.posture.value,
        "matches": list(case.match.garments),
        "position": place and list(place.position),
        "error_m": place and round(float(place.error_m), 1),
        "open": alert.open,
        "answer": alert.verdict and alert.verdict.value,
    }
