"""How unlike the training data something is: four one-class classifiers, and their ensemble."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from drone_autonomy.core.detection.fitted import Affine, Array, Fitted
from drone_autonomy.core.types.arrays import Floats


def _squared_distances(rows: Floats, points: Floats) -> Floats:
    cross = rows @ points.T
    return np.asarray(((rows**2).sum(1)[:, None] + (points**2).sum(1) - 2 * cross).clip(0))


class Mahalanobis(Fitted):
    """The distance from the mean, which in whitened features needs nothing fitted."""

    method: Literal["mahalanobis"] = "mahalanobis"

    def anomaly_score(self, rows: Floats) -> Floats:
        return np.asarray(np.linalg.norm(rows, axis=1))


class OneClassSvm(Fitted):
    """Schölkopf et al., 2001, with a Gaussian kernel."""

    method: Literal["svm"] = "svm"
    support_vectors: Array
    weights: Array
    gamma: float

    def anomaly_score(self, rows: Floats) -> Floats:
        kernel = np.exp(-self.gamma * _squared_distances(rows, self.support_vectors))
        return np.asarray(-np.log(kernel @ self.weights + 1e-30))


class IsolationForest(Fitted):
    """Liu et al., 2008. The trees' nodes share one numbering, and a leaf leads to itself."""

    method: Literal["forest"] = "forest"
    roots: Array
    feature: Array
    threshold: Array
    children: Array
    path_length: Array
    depth: int

    def anomaly_score(self, rows: Floats) -> Floats:
        node = np.tile(self.roots.astype(int), (len(rows), 1))
        for _ in range(self.depth):
            right = (
                np.take_along_axis(rows, self.feature[node].astype(int), 1) > self.threshold[node]
            )
            node = self.children[node, right.astype(int)].astype(int)
        return np.asarray(-self.path_length[node].mean(1))


class LocalOutlierFactor(Fitted):
    """Breunig et al., 2000."""

    method: Literal["lof"] = "lof"
    points: Array
    reach: Array
    """Each point's distance to the farthest of its neighbours."""
    density: Array
    neighbours: int

    def anomaly_score(self, rows: Floats) -> Floats:
        distance = np.sqrt(_squared_distances(rows, self.points))
        near = distance.argpartition(self.neighbours - 1)[:, : self.neighbours]
        reach = np.maximum(np.take_along_axis(distance, near, 1), self.reach[near])
        return np.asarray(self.density[near].mean(1) * reach.mean(1))


Classifier = Mahalanobis | OneClassSvm | IsolationForest | LocalOutlierFactor


class Member(Fitted):
    """One classifier on one group of features, or on one class."""

    columns: tuple[int, int]
    whitening: Affine
    classifier: Annotated[Classifier, Field(discriminator="method")]
    usual: float = 0.0
    rare: float = 1.0
    """Anomaly scores on held-out data: the median, and the rarest 1% of people or 5% of frames."""

    def __call__(self, rows: Floats) -> Floats:
        anomaly_score = self.classifier.anomaly_score(self.whitening(rows[:, slice(*self.columns)]))
        return (anomaly_score - self.usual) / (self.rare - self.usual)


class Novelty(Fitted):
    """An ensemble. 0 is as strange as most held-out data, and 1 as strange as what is rare."""

    members: tuple[Member, ...]
    by_class: bool
    """A candidate need be like only one class. A frame must be familiar in each feature group."""

    def __call__(self, rows: Floats) -> Floats:
        votes = np.array([member(rows) for member in self.members])
        return np.asarray(votes.min(0) if self.by_class else votes.mean(0))

    def familiarity(self, rows: Floats) -> Floats:
        return familiarity(self(rows))


def familiarity(novelty: Floats) -> Floats:
    """Return 1 for the usual, a half for the rare, and towards 0 beyond."""
    return np.asarray(1 / (1 + novelty.clip(0) ** 2))
