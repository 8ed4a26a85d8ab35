"""Spends the verifier's time on the tracks of a video, and remembers what it said of each."""

import math
from contextlib import suppress
from dataclasses import dataclass

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.detection.runtime import NetworkError
from drone_autonomy.core.detection.size_prior import size_gains
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame

MOST_A_FRAME = 2
SAVED_S = 2.0
"""Looks that were not needed are saved up for this long."""
STRONG_SCORE = 0.3
"""A weaker candidate must be seen twice before it is worth a look: most are flickers."""
AGAIN_AFTER_S = 1.0
LOOKS_AVERAGED = 3
TRUSTED_S = 10.0
"""An older opinion is dropped, so that one poor view cannot hold a person down for good."""


@dataclass(slots=True)
class _Opinion:
    seen_s: float
    hits: int = 0
    looks: int = 0
    looked_s: float = -math.inf
    gain: float = 0.0
    embedding: bytes = b""


class TrackVerifier:
    """Serves one run. Its budget follows the frames' stamps, so a replay takes the same looks."""

    def __init__(self, detector: PersonDetector, settings: Settings) -> None:
        self._detector, self._geo = detector, settings.geo
        self._per_s = settings.detector.verify_per_s if detector.verifier else 0.0
        self._opinions: dict[int, _Opinion] = {}
        self._credit, self._stamp_s = 0.0, -math.inf

    def review(
        self, frame: Frame, output: NetworkOutput, people: dict[int, Detection]
    ) -> dict[int, Detection]:
        """Return each track's detection, rescored by its size and by the verifier.

        One that the verifier has not reached keeps the detector's score.
        """
        height, width = frame.image.shape[:2]
        view = view_of(frame.camera, frame.pose, width, height, self._geo) if people else ""
        if isinstance(view, View):
            gains = size_gains(list(people.values()), view)
            people = {key: people[key].with_gain(g) for key, g in zip(people, gains, strict=True)}
        self._remember(frame.stamp_s, people)
        if output.embeddings is None:
            self._spend(frame.stamp_s, output, people)
            return {key: each.with_gain(self._opinions[key].gain) for key, each in people.items()}
        for key, person in people.items():
            self._opinions[key].embedding = output.embeddings.get(person.box, b"")
        return people

    def embedding(self, track: int) -> bytes:
        """Return how a track last looked to the encoder, or nothing."""
        return self._opinions[track].embedding if track in self._opinions else b""

    def _remember(self, stamp_s: float, people: dict[int, Detection]) -> None:
        self._opinions = {
            key: each for key, each in self._opinions.items() if stamp_s - each.seen_s < TRUSTED_S
        }
        for key in people:
            opinion = self._opinions.setdefault(key, _Opinion(stamp_s))
            opinion.seen_s, opinion.hits = stamp_s, opinion.hits + 1
            if stamp_s - opinion.looked_s > TRUSTED_S:
                opinion.looks, opinion.gain, opinion.embedding = 0, 0.0, b""

    def _spend(self, stamp_s: float, output: NetworkOutput, people: dict[int, Detection]) -> None:
        elapsed_s, self._stamp_s = min(max(stamp_s - self._stamp_s, 0), SAVED_S), stamp_s
        self._credit = min(self._credit + elapsed_s * self._per_s, max(SAVED_S * self._per_s, 1))
        needs = {key: self._need(stamp_s, key, person) for key, person in people.items()}
        due = sorted((key for key in needs if needs[key]), key=lambda key: -needs[key])
        for key in due[: min(int(self._credit), MOST_A_FRAME)]:
            with suppress(NetworkError):  # the track keeps the score that it has
                self._look(stamp_s, self._opinions[key], output, people[key])

    def _need(self, stamp_s: float, key: int, person: Detection) -> float:
        """Rank first looks before later ones, and each by what is at stake."""
        opinion = self._opinions[key]
        if not opinion.looks:
            if person.score >= STRONG_SCORE:
                return 1 + person.score
            return person.score if opinion.hits > 1 else 0.0
        waited = (stamp_s - opinion.looked_s) / AGAIN_AFTER_S
        stake = max(person.score, person.with_gain(opinion.gain).score)
        return min(stake * waited / opinion.looks, 1.0) if waited >= 1 else 0.0

    def _look(
        self, stamp_s: float, opinion: _Opinion, output: NetworkOutput, person: Detection
    ) -> None:
        self._credit -= 1
        verified = self._detector.verify(output, person)
        opinion.looks = min(opinion.looks + 1, LOOKS_AVERAGED)
        opinion.gain += (verified.gain - opinion.gain) / opinion.looks
        opinion.looked_s, opinion.embedding = stamp_s, verified.embedding
