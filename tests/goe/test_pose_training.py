"""The candidates that learn from skeletons: `pose` for the grade, and the two jump finders."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from benchmarks.real.jump_clips import clip_path
from quietmark import api
from quietmark.core.examples import Examples
from quietmark.core.model import Card
from quietmark.core.task import Context, columns_of
from quietmark.core.training.source_model import SourceModel
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.options import AddOptions
from quietmark.goe.simulation.skeletons.jumping import jump
from quietmark.goe.simulation.skeletons.practice import perform, record
from quietmark.goe.simulation.skeletons.skating import MOVES
from quietmark.goe.training import skeleton_rows
from quietmark.goe.training.data import DATA
from quietmark.goe.training.examples import FeatureSettings
from quietmark.goe.training.task import TASK
from quietmark.lab.training.cross_validation import CachedCrossValidator, with_predictions
from quietmark.lab.training.onnx_export import PARITY_TOLERANCE, export

# Model-labelled marks in frames. The grades are made up.
CLIPS = {
    "social_jump_09": (38, 51, 2.0),
    "social_jump_03": (58, 69.5, -1.0),
    "social_jump_07": (59.5, 78, 4.0),
}
SAMPLING = {"frames": 8, "size_px": 32, "focus": 0.5, "follow": True}


@pytest.fixture(scope="module")
def context(tmp_path_factory, pose_weights):
    return Context("2a", "real", 3, tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def settings(training):
    return training.model_copy(update={"contenders": ["edges"], "finder_steps": 250})


def real_examples(real_data, folder, is_graded):
    recordings = {}
    for name, (takeoff, landing, goe) in CLIPS.items():
        marks = {"takeoff_s": takeoff / 30, "landing_s": landing / 30}
        (draft,) = DATA.drafts(
            [clip_path(real_data, name)], AddOptions(goe=goe if is_graded else None, **marks)
        )
        recordings[name] = draft.store(folder / draft.kind / name, name, "train")
    features = FeatureSettings(frozen=SAMPLING, vgg=SAMPLING)
    parts = DATA.features(recordings, lambda name: DATA.preprocess(recordings[name]), features)
    return Examples.concat([part.assign(recording=name, group=name) for name, part in parts])


def shipped(candidate, examples, settings, context, folder):
    fit = candidate.fit(examples, {})
    seen = with_predictions(examples.index, TASK.predict(SourceModel(fit), examples))
    final, _ = TASK.finish(fit, seen, settings, context)
    shared = TASK.companions(settings, context)
    fit = dataclasses.replace(
        fit, networks={**shared.networks, **fit.networks}, settings={**shared.settings, **final}
    )
    card = Card(
        name=f"goe-{context.domain}", task="goe", domain=context.domain, candidate=candidate.name,
        data="real", profile="smoke", data_hash="", athletes=3, examples=3, split="by athlete",
    )  # fmt: skip
    assert export(TASK, fit, card, examples, folder).export_error <= PARITY_TOLERANCE
    return seen


def by_name(settings, context):
    return {each.name: each for each in TASK.candidates(settings, context)}


def test_pose_learns_a_grade_that_simulated_skeletons_show(settings, context):
    rng, index, rows = (
        np.random.default_rng(0),
        [],
        np.full((40, 300, skeleton_rows.COLUMNS), np.nan),
    )
    glide = next(iter(MOVES))
    for number in range(len(rows)):
        ending = "fall" if number % 4 == 0 else "clean"
        practice = record(
            perform(rng, [glide, lambda line, end=ending: jump(line, end), glide]), 30
        )
        flight = practice.jumps[0]
        around = practice.skeletons.between(flight.takeoff_s - 5, flight.takeoff_s + 3)
        rows[number, : len(around)] = skeleton_rows.rows_of(around, flight.takeoff_s, 1)
        air_s = flight.landing_s - flight.takeoff_s
        index.append(
            {
                "goe": -4 if ending == "fall" else 8 * air_s - 3,
                "air_time_s": air_s,
                "group": str(number // 4),
                "time_s": 0.0,
                "recording": str(number),
            }
        )
    table = pd.DataFrame(index).assign(rate_hz=30, **dict.fromkeys(KINEMATICS, np.nan))
    examples, validator = (
        Examples(table, {"skeletons": rows}),
        CachedCrossValidator(TASK, 3, context.cache),
    )
    trial = validator.cross_validate(
        by_name(settings, context)["pose"], examples, validator.folds(examples, 2)
    )
    assert TASK.score(columns_of(trial.table))["rmse"] < 0.65 * table["goe"].std()


def test_an_unmarked_real_clip_gets_the_grade_that_training_gave_it(
    real_data, settings, context, tmp_path
):
    examples = real_examples(real_data, tmp_path, is_graded=True)
    for name in ("pose", "edges"):
        seen = shipped(
            by_name(settings, context)[name], examples, settings, context, tmp_path / name
        )
        answer = api.goe(
            clip_path(real_data, "social_jump_07"),
            model=tmp_path / name,
            takeoff_s=None if name == "pose" else 59.5 / 30,
        )
        assert answer.goe == pytest.approx(seen["predicted"][2], abs=0.3), answer.reason
        assert seen["predicted"][2] > seen["predicted"][1]


def test_clips_with_marks_and_no_grade_train_a_finder(real_data, settings, context, tmp_path):
    context = dataclasses.replace(context, domain="finder")
    examples = real_examples(real_data, tmp_path, is_graded=False)
    assert list(by_name(settings, context)) == ["default-finder", "tuned-finder"]
    seen = shipped(
        by_name(settings, context)["tuned-finder"], examples, settings, context, tmp_path / "model"
    )
    scores = TASK.score(columns_of(seen))
    assert scores["found"] == 1 and scores["rmse"] < 0.1
    answer = api.goe(clip_path(real_data, "social_jump_09"), model=tmp_path / "model")
    assert (answer.model.name, len(answer.jumps), answer.goe) == ("goe-finder", 1, None)
