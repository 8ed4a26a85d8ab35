"""Fits the one-class classifiers."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, neighbors, svm

from drone_autonomy.core.detection import novelty
from drone_autonomy.core.detection.fitted import Affine
from drone_autonomy.core.detection.layout import FEATURE_GROUPS
from drone_autonomy.core.detection.novelty import Classifier, Member, Novelty, familiarity
from drone_autonomy.core.types.arrays import Floats

MOST_POINTS = 600
"""The classifiers that keep their points get no more than this, to bound their size and time."""
COMPONENTS = 24
LEAST_OF_A_CLASS = 30


def _svm(rows: Floats) -> Classifier:
    gamma = 0.5 / rows.shape[1]
    fitted = svm.OneClassSVM(nu=0.1, gamma=gamma).fit(rows)
    return novelty.OneClassSvm(
        support_vectors=fitted.support_vectors_, weights=fitted.dual_coef_[0], gamma=gamma
    )


def _forest(rows: Floats) -> Classifier:
    forest = ensemble.IsolationForest(n_estimators=40, random_state=0).fit(rows)
    trees = [member.tree_ for member in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
    root = np.repeat(roots, [tree.node_count for tree in trees])[:, None]
    # A leaf stands for the subtree that would have isolated the points left in it.
    left = np.hstack([tree.n_node_samples for tree in trees])
    subtree = 2 * (np.log((left - 1).clip(1)) + np.euler_gamma - (left - 1) / left)
    depth = np.hstack([tree.compute_node_depths() - 1 for tree in trees])
    return novelty.IsolationForest(
        roots=roots,
        feature=np.hstack([tree.feature for tree in trees]).clip(0),
        threshold=np.hstack([tree.threshold for tree in trees]),
        children=np.where(children < 0, np.arange(len(root))[:, None], children + root),
        path_length=depth + np.where(left > 2, subtree, left - 1),
        depth=int(depth.max()),
    )


def _lof(rows: Floats) -> Classifier:
    neighbours = min(20, len(rows) - 1)
    distance, near = neighbors.NearestNeighbors(n_neighbors=neighbours).fit(rows).kneighbors()
    reach = distance[:, -1]
    density = 1 / (np.maximum(distance, reach[near]).mean(1) + 1e-10)
    return novelty.LocalOutlierFactor(
        points=rows, reach=reach, density=density, neighbours=neighbours
    )


METHODS: dict[str, Callable[[Floats], Classifier]] = {
    "mahalanobis": lambda _rows: novelty.Mahalanobis(),
    "svm": _svm,
    "forest": _forest,
    "lof": _lof,
}


def fit_member(method: str, rows: Floats, columns: slice) -> Member:
    own = rows[:, columns].astype(float)
    variance, axes = np.linalg.eigh(np.cov(own.T))
    # The floor keeps a direction in which the training data never varies from ruling the rest.
    weights = axes / np.sqrt(variance + 0.02 * variance.mean())
    if method != "mahalanobis":
        weights = weights[:, -COMPONENTS:]
    whitening = Affine(weights=weights, bias=-own.mean(0) @ weights)
    points = np.random.default_rng(0).permutation(whitening(own))[:MOST_POINTS]
    classifier = METHODS[method](points)
    return Member(columns=(columns.start, columns.stop), whitening=whitening, classifier=classifier)


def _scaled(member: Member, scores: Floats, rare_percentile: float) -> Member:
    usual, rare = np.percentile(scores, (50, rare_percentile)).tolist()
    return member.model_copy(update={"usual": usual, "rare": max(rare, usual + 1e-3)})


def fit_frame_novelty(
    methods: Sequence[str], features: Floats, clean: NDArray[np.bool_], folds: NDArray[np.intp]
) -> tuple[Novelty, Floats]:
    """Fit each method to each group of the clean frames' features.

    Also return every frame's familiarity to a fit that left its fold out. The scale is set there.
    """
    members, votes = [], []
    for method, columns in product(methods, FEATURE_GROUPS.values()):
        scores = np.zeros(len(features))
        for fold in np.unique(folds):
            without = fit_member(method, features[clean & (folds != fold)], columns)
            scores[folds == fold] = without(features[folds == fold])
        member = _scaled(fit_member(method, features[clean], columns), scores[clean], 95)
        members.append(member)
        votes.append((scores - member.usual) / (member.rare - member.usual))
    return Novelty(members=tuple(members), by_class=False), familiarity(np.mean(votes, 0))


def fit_candidate_novelty(
    method: str, training: tuple[Floats, Floats], held_out: tuple[Floats, Floats]
) -> Novelty:
    """Fit a member to each posture. Each argument is real people's features and postures."""
    columns = slice(0, training[0].shape[1])
    classes = [
        [features[postures.argmax(1) == kind] for features, postures in (training, held_out)]
        for kind in range(training[1].shape[1])
    ]
    enough = [pair for pair in classes if min(map(len, pair)) >= LEAST_OF_A_CLASS]
    pairs = enough or [[training[0], held_out[0]]]
    fitted = [(fit_member(method, known, columns), unseen) for known, unseen in pairs]
    members = [_scaled(member, member(unseen), 99) for member, unseen in fitted]
    return Novelty(members=tuple(members), by_class=True)
