"""Stored results as they would have been under other thresholds.

Scores go through the real `ScoreFilter` again, and reliability through the real `Gate`. Identities
and expected recall stay as they were stored.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from drone_autonomy.core.reliability.gate import Gate
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.score_filter import FilterParams, ScoreFilter, filter_scores
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.reports.flight_replay import regated


def rejudged(stored: Iterable[Observation], settings: Settings) -> Iterator[Observation]:
    # Most sightings never could alert, and the shipped rules say nothing of those.
    least = -1.0 if settings.decision.rules else settings.decision.alert_threshold
    last: Observation | None = None
    for seen in stored:
        if last is None or seen.run != last.run:
            last, gate = seen, Gate(settings)
            evidence: dict[int, ScoreFilter] = {}
            noted: set[int] = set()
        params = FilterParams.of(max(seen.stamp_s - last.stamp_s, 0.0), settings)
        last, evidence = seen, _weighed(evidence, seen, params)
        noted.update(key for key, each in evidence.items() if each.score > least)
        sightings = (
            _rescored(each, evidence.get(each.id) or ScoreFilter())
            for each in seen.sightings
            if each.id in noted
        )
        yield replace(seen, sightings=tuple(sightings), reliability=regated(gate, seen))


def _rescored(sighting: Sighting, scores: ScoreFilter) -> Sighting:
    return replace(sighting, score=scores.score, maturity=scores.maturity, best_score=0.0)


def _weighed(
    evidence: dict[int, ScoreFilter], seen: Observation, params: FilterParams
) -> dict[int, ScoreFilter]:
    strongest: dict[int, Detection] = {
        each.track or 0: each for each in sorted(seen.detections, key=lambda each: each.score)
    }
    evidence = filter_scores(evidence, evidence.keys() | strongest.keys(), strongest, params)
    return {key: each for key, each in evidence.items() if not each.is_spent}
