"""scikit-learn's estimators, turned into the plain arrays that the aircraft runs."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from drone_autonomy.core.detection.fitted import Affine, MlpEnsemble
from drone_autonomy.core.types.arrays import Floats

MEMBERS = 8
HIDDEN = 16


def _unscaled(scaler: StandardScaler, weights: Floats, bias: Floats) -> Affine:
    """Return the map of raw rows that equals the given map of standardised ones."""
    weights = (weights.T / scaler.scale_).T
    return Affine(weights=weights, bias=bias - scaler.mean_ @ weights)


def linear(estimator: Any, rows: Floats, targets: NDArray[Any], weights: Floats | None) -> Affine:
    """Fit a linear model with one output, and return its decision function."""
    scaler = StandardScaler().fit(rows)
    estimator.fit(scaler.transform(rows), targets, sample_weight=weights)
    return _unscaled(scaler, estimator.coef_.ravel(), np.ravel(estimator.intercept_)[0])


def side_by_side(maps: list[Affine]) -> Affine:
    """Join maps with one output each."""
    weights, bias = zip(*((each.weights, each.bias) for each in maps), strict=True)
    return Affine(weights=np.stack(weights, -1), bias=np.stack(bias))


def mlp_ensemble(
    rows: Floats, targets: NDArray[np.bool_], scenes: NDArray[np.intp], weights: Floats
) -> MlpEnsemble:
    """Fit each member to a Bayesian bootstrap of the scenes, whose rows are not independent."""
    scaler = StandardScaler().fit(rows)
    hidden, members = [], []
    for seed in range(MEMBERS):
        drawn = weights * np.random.default_rng(seed).exponential(size=scenes.max() + 1)[scenes]
        member = MLPClassifier(
            (HIDDEN,), "tanh", solver="lbfgs", alpha=len(rows) / 600, max_iter=80, random_state=seed
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
            member.fit(scaler.transform(rows), targets, sample_weight=drawn / drawn.mean())
        hidden.append(_unscaled(scaler, member.coefs_[0], member.intercepts_[0]))
        members.append(member)
    return MlpEnsemble(
        hidden=Affine(
            weights=np.stack([layer.weights for layer in hidden]),
            bias=np.stack([layer.bias[None] for layer in hidden]),
        ),
        output=Affine(
            weights=np.stack([member.coefs_[1] for member in members]),
            bias=np.stack([member.intercepts_[1][None] for member in members]),
        ),
    )


def components(rows: Floats, count: int) -> Affine:
    """Return the map onto the main axes of the standardised rows."""
    spread = rows.std(0)
    spread += 0.05 * spread.mean() + 1e-6  # so that a feature which never varies stays quiet
    scaled = (rows - rows.mean(0)) / spread
    weights = np.linalg.eigh(scaled.T @ scaled)[1][:, -count:] / spread[:, None]
    return Affine(weights=weights, bias=-rows.mean(0) @ weights)


def ridge(rows: Floats, targets: Floats, weights: Floats, penalty: float) -> Affine:
    fitted = Ridge(penalty, solver="cholesky").fit(rows, targets, sample_weight=weights)
    return Affine(weights=fitted.coef_, bias=fitted.intercept_)


def even_sources(sources: list[str]) -> Floats:
    """Return weights, 1 on average, under which no source outweighs another by its size alone."""
    _, which, counts = np.unique(sources, return_inverse=True, return_counts=True)
    weights = counts[which] ** -0.75
    return np.asarray(weights / weights.mean())
