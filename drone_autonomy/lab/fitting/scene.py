"""Fits coverage, the chance of being blind, and expected recall.

It is done in two stages (Wolpert, 1992). Linear heads and one-class classifiers read the many
features. Small perceptrons then read those, but as they came out for a kind of fault and a site
that were left out of their fit. So they learn how far to believe each of them about the unknown.
"""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.fitted import Affine, MlpEnsemble, logit
from drone_autonomy.core.detection.layout import TAGS
from drone_autonomy.core.reliability.evidence import NETWORK, OVERVIEW, PATCHES, PIXELS, SUMMARY
from drone_autonomy.core.reliability.scene import SceneModel, TagFacts
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.fitting.estimators import (
    components,
    even_sources,
    mlp_ensemble,
    ridge,
    side_by_side,
)
from drone_autonomy.lab.fitting.novelty import fit_frame_novelty
from drone_autonomy.lab.fitting.scene_recall import fit_recall, on_whole_photos, person_weights
from drone_autonomy.lab.fitting.scene_samples import FOLDS, Sampler, SampleTable
from drone_autonomy.lab.fitting.scene_survey import subjects
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.lab.training.tiles import SPOILED_SHARE
from drone_autonomy.lab.training.trials import CLEAN, RENDERED, spread_over_sources
from drone_autonomy.sim import weather
from drone_autonomy.sim.scenes import Grounds, background_photos

PARTS = ((NETWORK, 200, 1.5), (PIXELS, 48, 2.0), (PATCHES, 256, 1.0), (OVERVIEW, 128, 0.7))
"""Each part of the features, how many of its components the heads read, and how heavily."""
PENALTY = 1000.0
CLEAN_FLAGGED = 0.1
"""The most clean pictures of left-out sites that the default threshold may flag."""
SCENES_A_PHOTO = 15


def fit_scene(
    folder: Path, val: Sequence[LabelledImage], backgrounds: Path | None, scenes: int, method: str
) -> SceneModel:
    """Fit one model, which serves both precisions, to the bundle in a folder."""
    sampler, table = survey_scenes(folder, val, backgrounds, scenes)
    model = fit_to(table, method)
    peopled = [each for each in val if each.people]
    chosen = sorted(spread_over_sources(peopled, max(1, scenes // SCENES_A_PHOTO)))
    photos = in_parallel(sampler.photo, [peopled[index] for index in chosen], "Checking recall")
    return model.model_copy(update={"recall": on_whole_photos(model, photos)})


def survey_scenes(
    folder: Path, val: Sequence[LabelledImage], backgrounds: Path | None, scenes: int
) -> tuple[Sampler, SampleTable]:
    ground = background_photos(backgrounds) if backgrounds else []
    sampler = Sampler(folder, Grounds(ground))
    surveyed = in_parallel(sampler.scene, subjects(val, ground, scenes), "Spoiling")
    return sampler, SampleTable([sample for scene in surveyed for sample in scene])


def fit_to(table: SampleTable, method: str) -> SceneModel:
    novelty, coverage = fit_frame_novelty([method], table.features, table.harmless, table.site_fold)
    blindness_heads, for_blindness = fit_heads(table, table.as_flown, coverage)
    recall_heads, for_recall = fit_heads(table, table.features, coverage)
    return SceneModel(
        tag_facts={tag: _facts(table, tag) for tag in TAGS},
        novelty=novelty,
        blindness_heads=blindness_heads,
        recall_heads=recall_heads,
        blindness=fit_blindness(table, for_blindness, np.ones(len(coverage), bool)),
        recall=fit_recall(table, for_recall),
    )


def family_fold(table: SampleTable) -> NDArray[np.intp]:
    """Return each row's fold by its kind of fault. Clean rows, and mixtures, are in none: -1."""
    named = [kind for kind in (*weather.FITTED, *weather.UNTRAINED) if kind != "mixture"]
    order = np.random.default_rng(0).permutation(len(named)) % FOLDS
    folds = dict(zip(named, order.tolist(), strict=True))
    return np.array([folds.get(kind, -1) for kind in table.kind.tolist()])


def fit_heads(table: SampleTable, features: Floats, coverage: Floats) -> tuple[Affine, Floats]:
    """Return the heads, and each row's predictors from a fit without its fault or its site."""
    blocks = []
    for part, count, emphasis in PARTS:
        axes = components(features[:, part], count).weights
        blocks.append(np.zeros((features.shape[1], axes.shape[1]), np.float32))
        blocks[-1][part] = axes * emphasis
    projection = np.hstack(blocks)
    rows = features @ projection
    lost, sureness = _lost(table)
    wrong = np.maximum(lost, np.minimum(2.5 * table.severity, 1)) * ~table.harmless
    recall = table.found / np.maximum(table.people, 1)
    knots = np.log(table.size_px)[:, None].clip(0, np.log([8, 16, 32]))
    weights = person_weights(table) * table.people
    usual = ridge(knots, recall, weights, 1)(knots)
    tasks = (
        (lost, sureness * np.where(table.harmless, 0.2, 1), table.site_fold),
        (wrong, np.ones(len(rows)), table.site_fold),
        (recall - usual, weights / weights.mean(), table.flight_fold),
    )
    family, heads, left_out = family_fold(table), [], np.zeros((len(rows), len(tasks)))
    for column, (target, weight, site) in enumerate(tasks):
        for pair in product(range(FOLDS), repeat=2):
            asked = (np.where(family < 0, site, family) == pair[0]) & (site == pair[1])
            taught = (family != pair[0]) & (site != pair[1])
            if asked.any():
                fitted = ridge(rows[taught], target[taught], weight[taught], PENALTY)
                left_out[asked, column] = fitted(rows[asked])
        head = ridge(rows, target, weight, PENALTY)
        heads.append(Affine(weights=projection @ head.weights, bias=head.bias))
    return side_by_side(heads), np.column_stack([features[:, SUMMARY], left_out, coverage])


def _lost(table: SampleTable) -> tuple[Floats, Floats]:
    """Return the share of people that each fault lost, and how far that count can be relied on."""
    lost = np.nan_to_num(1 - table.kept.clip(0, 1)) * ~table.harmless
    clean = table.kind == CLEAN.kind
    found_clean = np.bincount(table.scene[clean], table.found[clean])[table.scene]
    return lost, np.where(table.harmless, 1, np.minimum(found_clean, 4) / 4)


def fit_blindness(table: SampleTable, predictors: Floats, among: NDArray[np.bool_]) -> MlpEnsemble:
    lost, sureness = _lost(table)
    blind = np.interp(lost, (0.2, 0.8), (0, 1))
    weights = sureness * among * even_sources(table.source.tolist())
    # Each row counts as blind by its share, and as sighted by the rest.
    both_ways = np.hstack([weights * blind, weights * (1 - blind)])
    rows = np.flatnonzero(both_ways)
    own = rows % len(blind)
    fitted = mlp_ensemble(predictors[own], rows < len(blind), table.scene[own], both_ways[rows])
    # How often frames are blind is the survey's choice, so the odds are set by the clean ones.
    clean = among & (table.kind == CLEAN.kind) & (table.source != RENDERED)
    rare = np.quantile(fitted(predictors[clean]).mean(0), 1 - CLEAN_FLAGGED)
    edges = logit(np.array([rare, DecisionSettings().uncertainty_threshold]))
    bias = fitted.output.bias + min(0, edges[1] - edges[0])
    return fitted.model_copy(update={"output": Affine(weights=fitted.output.weights, bias=bias)})


def _facts(table: SampleTable, tag: str) -> TagFacts:
    kinds = [kind for kind in weather.FITTED if weather.TAGS[kind] == tag]
    rows = np.isin(table.kind, kinds)
    return TagFacts(
        training_share=SPOILED_SHARE * len(kinds) / len(weather.FITTED),
        recall=table.found[rows].sum() / max(1, table.people[rows].sum()),
    )
