"""The paper's own experiment, under its protocol and under a clean one.

The paper drops lucky shots and aiming errors by their result, and then splits. What is left is
parted exactly by one feature's threshold, so any classifier looks good on it. The clean protocol
drops them from the training shots alone, and scores every shot of shooters that it has not seen.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from hyperopt import hp
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from quietmark.core.examples import Examples
from quietmark.core.task import Candidate, Context, CrossValidator, Exhibit, Fit, Fold, Trial
from quietmark.reports.figures import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, new_figure
from quietmark.shot.disciplines import Discipline, load_discipline
from quietmark.shot.measuring import features
from quietmark.shot.measuring.prediction import ModelSettings
from quietmark.shot.training.candidates import with_both_classes
from quietmark.shot.training.plots import draw_roc
from quietmark.shot.training.settings import TrainSettings

LUCKY_SHARE = 0.05
IMPORTANCE_THRESHOLD = 0.1
TEST_SHARE = 0.2
# Of each class; with fewer, a classifier gives way to the base rate.
_FEWEST = 3
_FEWEST_KEPT = 20
_COLOURS = {"kept": BLUE, "trigger error": RED, "lucky shot": GREEN, "aiming error": ORANGE}
_SCORES = {
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "auc_before": "AUC",
}


def movement_limit_deg(index: pd.DataFrame) -> float:
    """The movement that 5% of the cleanly released good shots exceed."""
    movement_deg = index.loc[index["good"] & ~index["trigger_error"], "movement_deg"]
    return float(movement_deg.quantile(1 - LUCKY_SHARE)) if len(movement_deg) else np.inf


def outlier_kinds(index: pd.DataFrame) -> np.ndarray:
    moved, good = index["movement_deg"] > movement_limit_deg(index), index["good"]
    return np.select(
        [index["trigger_error"], good & moved, ~good & ~moved],
        ["trigger error", "lucky shot", "aiming error"],
        "kept",
    )


def select_features(examples: Examples, trees: int, seed: int) -> SelectFromModel:
    forest = RandomForestClassifier(trees, random_state=seed)
    selector = SelectFromModel(forest, threshold=IMPORTANCE_THRESHOLD)
    return selector.fit(examples.arrays["before"], examples.index["good"])


def paper_tables(
    validator: CrossValidator,
    examples: Examples,
    trials: Mapping[str, Trial],
    settings: TrainSettings,
    context: Context,
) -> list[Exhibit]:
    shots = Examples(examples.index, {"before": examples.arrays["before"][:, features.PAPER]})
    kinds = outlier_kinds(shots.index)
    kept = shots.take(kinds == "kept")
    exhibits = _outlier_exhibits(shots.index, kinds, load_discipline(context.domain))
    if len(kept) < _FEWEST_KEPT or kept.index["good"].nunique() < 2:
        return exhibits
    selector = select_features(kept, settings.study_trees, context.seed)
    exhibits.append(_feature_table(shots, kept, selector))
    if settings.study_trials:
        tables = _compare(validator, shots, kept, _chosen(selector), settings, context.seed)
        exhibits += _classifier_exhibits(validator, tables)
    return exhibits


def _compare(
    validator: CrossValidator,
    shots: Examples,
    kept: Examples,
    paper_columns: np.ndarray,
    settings: TrainSettings,
    seed: int,
) -> dict[str, dict[str, pd.DataFrame]]:
    """Each protocol's held-out table for each classifier."""
    inner = settings.study_inner_folds
    selections: dict[bytes, np.ndarray] = {}

    def cleaned(training: Examples) -> tuple[Examples, np.ndarray]:
        """Every classifier and trial meets the same folds, so each selection is made once."""
        rest = training.take(outlier_kinds(training.index) == "kept")
        rest = rest if len(rest) else training
        key = rest.index["miss"].to_numpy().tobytes()
        if key not in selections:
            selections[key] = _chosen(select_features(rest, settings.study_trees, seed))
        return rest, selections[key]

    def shuffled(training: Examples) -> list[Fold]:
        return list(KFold(inner, shuffle=True, random_state=seed).split(training.index))

    split = list(ShuffleSplit(1, test_size=TEST_SHARE, random_state=seed).split(kept.index))
    protocols: dict[str, tuple[Any, Examples, Sequence[Fold], Any]] = {
        "clean": (
            cleaned,
            shots,
            validator.folds(shots, settings.study_folds),
            partial(validator.folds, count=inner),
        ),
        "paper protocol": (lambda training: (training, paper_columns), kept, split, shuffled),
    }
    return {
        protocol: {
            name: validator.cross_validate(
                Candidate(
                    f"{name}, {protocol}",
                    partial(_fit, build=build, clean=clean),
                    ships=False,
                    space=space,
                    trials=settings.study_trials,
                ),
                data,
                folds,
                inner_folds,
            ).table
            for name, (build, space) in _classifiers(settings.study_trees, seed).items()
        }
        for protocol, (clean, data, folds, inner_folds) in protocols.items()
    }


def _classifiers(trees: int, seed: int) -> dict[str, tuple[Callable[..., Any], dict[str, Any]]]:
    """The paper's seven and a baseline: a builder that also takes `shots`, and its search space."""

    def scaled(classifier: Any) -> Any:
        return make_pipeline(StandardScaler(), classifier)

    def between(name: str, low: float, high: float) -> dict[str, Any]:
        return {name: hp.loguniform(name, np.log(low), np.log(high))}

    depth, leaf = {"depth": hp.uniformint("depth", 1, 8)}, {"leaf": hp.uniformint("leaf", 1, 20)}
    rate = between("rate", 0.03, 1)
    return {
        "majority": (lambda shots: _base_rate(), {}),
        "LR": (
            lambda shots, c: scaled(LogisticRegression(C=c, max_iter=1000)),
            between("c", 0.01, 100),
        ),
        "SVM": (
            lambda shots, c, gamma: scaled(
                CalibratedClassifierCV(SVC(C=c, gamma=gamma), cv=_FEWEST, ensemble=False)
            ),
            between("c", 0.1, 100) | between("gamma", 0.01, 1),
        ),
        "DT": (
            lambda shots, depth, leaf: DecisionTreeClassifier(
                max_depth=depth, min_samples_leaf=leaf, random_state=seed
            ),
            depth | leaf,
        ),
        "KNN": (
            lambda shots, k: scaled(KNeighborsClassifier(min(k, shots))),
            {"k": hp.uniformint("k", 1, 40)},
        ),
        "RF": (
            lambda shots, depth, leaf: RandomForestClassifier(
                trees, max_depth=depth, min_samples_leaf=leaf, random_state=seed
            ),
            depth | leaf,
        ),
        "AdaBoost": (
            lambda shots, rate: AdaBoostClassifier(
                n_estimators=trees, learning_rate=rate, random_state=seed
            ),
            rate,
        ),
        "GBDT": (
            lambda shots, rate, depth: GradientBoostingClassifier(
                n_estimators=trees, learning_rate=rate, max_depth=depth, random_state=seed
            ),
            rate | depth,
        ),
    }


def _base_rate() -> Any:
    return DecisionTreeClassifier(min_samples_split=2**30)


def _fit(
    training: Examples,
    chosen: Mapping[str, Any],
    build: Callable[..., Any],
    clean: Callable[[Examples], tuple[Examples, np.ndarray]],
) -> Fit:
    rest, columns = clean(training)
    vectors, good = rest.arrays["before"][:, columns], rest.index["good"].to_numpy()
    has_both = _FEWEST <= good.sum() <= len(good) - _FEWEST
    classifier = build(len(good), **chosen) if has_both else _base_rate()
    classifier.fit(*with_both_classes(vectors, good))
    settings = ModelSettings(columns=columns.tolist(), calibration={"before": (1, 0)})
    return Fit({"before": classifier}, settings.model_dump())


def _chosen(selector: SelectFromModel) -> np.ndarray:
    """Twelve features may all fall short of 0.1."""
    columns = selector.get_support(indices=True)
    return columns if len(columns) else features.PAPER


def _outlier_exhibits(
    index: pd.DataFrame, kinds: np.ndarray, discipline: Discipline
) -> list[Exhibit]:
    limit_deg = movement_limit_deg(index)
    figure, axes = new_figure(height_in=4)
    for kind, colour in _COLOURS.items():
        rows = index[kinds == kind]
        label = f"{kind} ({len(rows)})"
        place = rows["shot_angle_deg"], rows["movement_deg"]
        axes.plot(*place, ".", color=colour, markersize=3, label=label, rasterized=True)
    axes.axvline(2 * discipline.good_deg, color=INK, linewidth=0.8)
    axes.axhline(limit_deg, color=INK, linewidth=0.8)
    used = "each shooter's own"
    if (own_deg := discipline.movement_deg) is not None:
        axes.axhline(own_deg, color=GREY, linestyle=":", label="the discipline's limit")
        used = f"the discipline's {own_deg:g}"
    axes.set(xscale="log", yscale="log", xlabel="shot angle (deg)", ylabel="StdAx (deg)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    axes.legend(markerscale=3)
    caption = (
        f"The paper's outlier rules. The 5% rule puts the movement limit at {limit_deg:.3g} "
        f"degrees on these shots; feedback uses {used}."
    )
    return [Exhibit("paper-outliers", caption, figure)]


def _feature_table(shots: Examples, kept: Examples, selector: SelectFromModel) -> Exhibit:
    def pearson(examples: Examples) -> pd.Series:
        vectors = pd.DataFrame(examples.arrays["before"])
        varying = vectors.loc[:, vectors.std() > 0]
        return varying.corrwith(examples.index["good"].astype(float)).reindex(vectors.columns)

    table = pd.DataFrame(
        {
            "feature": features.PAPER_NAMES,
            "Pearson, all shots": pearson(shots),
            "Pearson, paper protocol": pearson(kept),
            "importance, paper protocol": selector.estimator_.feature_importances_,
            "selected": np.where(selector.get_support(), "yes", "no"),
        }
    )
    caption = (
        "Each feature's correlation with a good result, its importance in a forest, and whether "
        f"that reaches {IMPORTANCE_THRESHOLD}. An aim trace has no roll and no acceleration."
    )
    return Exhibit("paper-features", caption, table)


def _classifier_exhibits(
    validator: CrossValidator, tables: Mapping[str, Mapping[str, pd.DataFrame]]
) -> list[Exhibit]:
    figure, panels = new_figure(columns=len(tables), height_in=4)
    rows = []
    for axes, (protocol, own) in zip(panels, tables.items(), strict=True):
        axes.set_title(protocol)
        axes.set_prop_cycle(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK])
        for name, table in own.items():
            scores = validator.scores(table)
            shown = {label: scores[key].text(".2f") for key, label in _SCORES.items()}
            rows.append({"protocol": protocol, "classifier": name, "shots": len(table)} | shown)
            if name != "majority":
                good, chance = table["good"].to_numpy(bool), table["p_good_before"].to_numpy()
                draw_roc(axes, good, chance, name)
    caption = (
        "The paper's classifiers, each tuned by hyperopt, with 95% intervals. The paper protocol "
        "drops outliers by their result and then splits 80:20 at random, which flatters it. The "
        "clean one scores every shot of held-out shooters."
    )
    return [
        Exhibit("paper-classifiers", caption, pd.DataFrame(rows)),
        Exhibit("paper-roc", "The same classifiers' ROC curves.", figure),
    ]
