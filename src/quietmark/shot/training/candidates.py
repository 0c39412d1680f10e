"""The contest. Each candidate has three networks: before, after and the expected miss."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from hyperopt import hp
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from quietmark.core.examples import Examples
from quietmark.core.network import Network
from quietmark.core.task import Candidate, Fit
from quietmark.shot.measuring import features
from quietmark.shot.measuring.prediction import (
    INTERVAL_LEVEL,
    MOMENTS,
    MissScale,
    ModelSettings,
    log_odds,
)
from quietmark.shot.training.impact_model import fit_impact_model
from quietmark.shot.training.settings import TrainSettings

# A network, and its answers for the training rows: unspoilt by over-fitting, to calibrate on.
Trained = tuple[Any, np.ndarray]
_SHOTS_PER_BAND, _MOST_BANDS = 100, 5


def candidates(settings: TrainSettings, seed: int) -> list[Candidate]:
    return [
        Candidate("constant", _fit_constant, baseline=True),
        # A coach's guess. It needs impacts, which a warning does not have.
        Candidate("earlier-scores", _fit_earlier_scores, baseline=True, ships=False),
        Candidate(
            "paper-forest",
            partial(_fit_forest, trees=settings.forest_trees, seed=seed),
            space={
                "min_samples_leaf": hp.qloguniform("min_samples_leaf", np.log(5), np.log(60), 1),
                "max_features": hp.uniform("max_features", 0.2, 0.6),
            },
            trials=settings.forest_trials,
        ),
        Candidate("impact-one-shot", partial(_fit_impact, with_habit=False)),
        Candidate("impact", partial(_fit_impact, with_habit=True)),
    ]


def with_both_classes(vectors: np.ndarray, good: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A shooter may have no good shot yet. One of each at the mean keeps every fit defined."""
    if 0 < good.sum() < len(good):
        return vectors, good
    return np.vstack([vectors, [vectors.mean(axis=0)] * 2]), np.r_[good, False, True]


def _fit_constant(examples: Examples, _: Mapping[str, Any]) -> Fit:
    never_split = {"min_samples_split": 2**30}
    return _fit_estimators(
        examples,
        np.array([0]),
        lambda: DecisionTreeClassifier(**never_split),
        DecisionTreeRegressor(**never_split),
    )


def _fit_earlier_scores(examples: Examples, _: Mapping[str, Any]) -> Fit:
    earlier = examples.arrays["earlier"]
    swapped = Examples(examples.index, dict.fromkeys(MOMENTS, earlier))
    fit = _fit_estimators(swapped, np.arange(earlier.shape[1]), LogisticRegression, Ridge())
    return Fit(fit.networks, {**fit.settings, "reads_scores": True})


def _fit_forest(examples: Examples, chosen: Mapping[str, Any], trees: int, seed: int) -> Fit:
    shared = {
        "n_estimators": trees,
        "min_samples_leaf": int(chosen["min_samples_leaf"]),
        "max_features": chosen["max_features"],
        "oob_score": True,
        "random_state": seed,
    }
    return _fit_estimators(
        examples,
        features.PAPER,
        lambda: RandomForestClassifier(**shared),
        RandomForestRegressor(**shared),
    )


def _fit_estimators(
    examples: Examples, columns: np.ndarray, classifier: Callable[[], Any], regressor: Any
) -> Fit:
    trained: dict[str, Trained] = {}
    for moment in MOMENTS:
        vectors = examples.arrays[moment][:, columns]
        model = classifier().fit(*with_both_classes(vectors, examples.index["good"].to_numpy()))
        chances = getattr(model, "oob_decision_function_", None)
        chances = model.predict_proba(vectors) if chances is None else chances[: len(vectors)]
        trained[moment] = model, chances[:, 1]
    regressor.fit(vectors, examples.index["miss"])
    misses = getattr(regressor, "oob_prediction_", None)
    trained["miss"] = regressor, regressor.predict(vectors) if misses is None else misses
    return calibrated_fit(examples, columns, trained)


def _fit_impact(examples: Examples, _: Mapping[str, Any], with_habit: bool) -> Fit:
    impacts, misses = examples.index[["x", "y"]].to_numpy(), examples.index["miss"].to_numpy()

    trained = {}
    for moment in MOMENTS:
        vectors = examples.arrays[moment]
        model = fit_impact_model(vectors, impacts, misses, with_habit)
        trained[str(moment)] = with_answers(model.network("chance"), vectors)
    trained["miss"] = with_answers(model.network("miss"), vectors)
    return calibrated_fit(examples, np.arange(features.COUNT), trained)


def with_answers(graph: Any, vectors: np.ndarray) -> Trained:
    return graph, Network(graph.SerializeToString())(vectors)[0][:, -1]


def calibrated_fit(examples: Examples, columns: np.ndarray, trained: Mapping[str, Trained]) -> Fit:
    index = examples.index
    settings = ModelSettings(
        columns=columns.tolist(),
        calibration={
            moment: _platt(trained[moment][1], index["good"].to_numpy()) for moment in MOMENTS
        },
        miss=_miss_scale(trained["miss"][1], index["miss"].to_numpy()),
        sensors=sorted(index["sensor"].unique()),
        # Above the grid's rate, more samples change little.
        lowest_rate_hz=round(0.9 * min(index["rate_hz"].min(), features.GRID_HZ)),
    )
    return Fit({name: network for name, (network, _) in trained.items()}, settings.model_dump())


def _platt(chances: np.ndarray, good: np.ndarray) -> tuple[float, float]:
    line = LogisticRegression().fit(*with_both_classes(log_odds(chances)[:, None], good))
    return round(float(line.coef_[0, 0]), 6), round(float(line.intercept_[0]), 6)


def _miss_scale(raw: np.ndarray, misses: np.ndarray) -> MissScale:
    """How true misses relate to predicted ones, in bands of the prediction."""
    raw = np.maximum(raw.astype(float), 1e-3)
    count = int(np.clip(len(raw) // _SHOTS_PER_BAND, 1, _MOST_BANDS)) if np.ptp(raw) else 1
    bands = np.array_split(np.argsort(raw, kind="stable"), count)
    ratios, tail = misses / raw, (1 - INTERVAL_LEVEL) / 2
    return MissScale(
        raw=[raw[band].mean() for band in bands],
        mean=[ratios[band].mean() for band in bands],
        low=[np.quantile(ratios[band], tail) for band in bands],
        high=[np.quantile(ratios[band], 1 - tail) for band in bands],
    )
