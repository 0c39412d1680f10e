import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from quietmark import api
from quietmark.core.examples import Examples
from quietmark.core.training.source_model import SourceModel
from quietmark.goe.measuring import prediction
from quietmark.goe.measuring.grades import KINEMATICS
from quietmark.goe.measuring.picture_sampling import Sampling, moments_s
from quietmark.goe.measuring.prediction import grade
from quietmark.goe.paper import tables
from quietmark.goe.training import backbones, pretrained
from quietmark.goe.training.candidates import fit_kinematics
from quietmark.goe.training.frozen_backbone import FrozenContender
from quietmark.goe.training.gaze_targets import NOT_WATCHED, heat_maps
from quietmark.goe.training.guards import calibrated
from quietmark.goe.training.metrics import conformal_bound
from quietmark.goe.training.task import TASK
from tests.own_candidates import NETWORK, shipped_own


def rmse(table):
    return TASK.score({name: column.to_numpy() for name, column in table.items()})["rmse"]


def test_the_papers_sampling_is_every_frame():
    times_s = moments_s(Sampling(frames=240, size_px=224, focus=0, follow=False))
    assert times_s == pytest.approx((np.arange(-150, 90) + 0.5) / 30)


def test_a_conformal_bound_takes_the_rank_that_guarantees_it():
    assert conformal_bound(np.arange(1.0, 20), 0.9) == 18
    assert conformal_bound(np.arange(1.0, 10), 0.9) == 9
    assert conformal_bound(np.arange(1.0, 9), 0.9) is None


def test_video_beats_the_constant_on_unseen_skaters(validator, contenders, examples, held_out):
    constant = validator.cross_validate(
        contenders["constant"], examples, validator.folds(examples, 5)
    )
    assert rmse(held_out) < 0.9 * rmse(constant.table)


def test_shuffled_grades_cannot_be_learnt(validator, contenders, examples):
    shuffled = examples.assign(goe=np.random.default_rng(0).permutation(examples.index["goe"]))
    folds = validator.folds(shuffled, 5)
    edges, constant = (
        rmse(validator.cross_validate(contenders[name], shuffled, folds).table)
        for name in ("edges", "constant")
    )
    assert edges > 0.95 * constant


def test_kinematics_recover_a_known_law(examples):
    law = examples.assign(goe=10 * examples.index["height_m"] - 3)
    predicted = TASK.predict(SourceModel(fit_kinematics(law, {})), law)["predicted"]
    assert predicted.tolist() == pytest.approx(law.index["goe"].tolist(), abs=0.02)


def test_clips_alone_are_enough_to_train(contenders, examples):
    arrays = {**examples.arrays, "frozen_gaze": np.nan * examples.arrays["frozen_gaze"]}
    bare = Examples(examples.index.assign(**dict.fromkeys(KINEMATICS, np.nan)), arrays)
    fit = contenders["edges"].fit(bare, {})
    assert not {"gaze", "kinematics"} & set(fit.networks)
    table = TASK.predict(SourceModel(fit), examples)
    assert table["predicted"].std() > 0.3 and not table["uses_kinematics"].any()


def test_kinematics_that_were_never_held_out_are_not_used(examples, held_out):
    settings = fit_kinematics(examples, {}).settings
    assert "kinematics" in calibrated(settings, held_out)
    assert "kinematics" not in calibrated(settings, held_out.assign(uses_kinematics=False))


def test_gaze_lands_on_the_skater(examples):
    places = examples.arrays["frozen_gaze"]
    assert np.isfinite(places[..., 0]).any(axis=(1, 2)).sum() == 8
    assert np.nanmedian(np.abs(places[..., 0] - 0.5)) < 0.1
    is_judge = examples.arrays["viewers"][:, None, :, 0]
    judges, skaters = (
        np.nanmean(np.where(is_judge == is_one, places[..., 1], np.nan)) for is_one in (1, 0)
    )
    assert judges > skaters  # lower down


def test_heat_maps_peak_at_each_viewer():
    nobody = [np.nan, np.nan]
    seen, unseen = heat_maps(np.array([[[0.3, 0.8], [0.9, 0.1], nobody], [nobody] * 3]), 8)
    assert np.argwhere(seen == 1).tolist() == [[0, 7], [6, 2]]
    assert seen[6, 3] == pytest.approx(np.exp(-0.72))
    assert (unseen == NOT_WATCHED).all()


def test_the_focal_loss_is_the_papers_equation():
    from quietmark.goe.training.gaze_vgg import focal_loss

    heat, predicted = np.float32([1, 1, 0.5, 0, NOT_WATCHED]), np.float32([0.6, 0.9, 0.4, 0.2, 0.7])
    hits = 0.4**2 * np.log(0.6) + 0.1**2 * np.log(0.9)
    misses = 0.5**4 * 0.4**2 * np.log(0.6) + 0.2**2 * np.log(0.8)
    assert float(focal_loss(heat, predicted)) == pytest.approx(-(hits + misses) / 2, rel=1e-5)


def test_the_papers_network_ships_and_repeats(ship, contenders, examples, unseen):
    model = ship("gaze-vgg")
    assert model.card.export_error < 1e-4
    # The second fit reuses the compiled model, and must start from the same state.
    again = TASK.predict(SourceModel(contenders["gaze-vgg"].fit(examples, {})), examples)
    first = TASK.predict(model, examples)
    assert again["predicted"].tolist() == pytest.approx(first["predicted"].tolist(), abs=1e-4)
    answer = api.goe(unseen[0].files[0], model=model.folder)
    assert sum(moment.weight for moment in answer.timeline) == pytest.approx(1, abs=1e-3)
    assert "Key frames" in answer.report()


def test_the_papers_tables_cover_every_variant():
    variants = {variant for variant, _ in tables.TABLE_10.values()}
    assert len(variants) == 9
    from quietmark.goe.training import gaze_vgg

    for position, cells in zip(tables.TABLE_11, (16, 8, 4, 2), strict=True):
        design = gaze_vgg.Design(4, 32, 1, position, attention=True)
        assert gaze_vgg.build(design).output_shape[2][1:] == (4, cells, cells)


def test_full_vgg16_takes_a_step_from_imagenet_weights(examples, training):
    from quietmark.goe.training import gaze_vgg

    if (path := pretrained.weights_file(pretrained.VGG16)) is None:
        pytest.skip("VGG16's weights cannot be downloaded")
    settings = training.vgg.model_copy(update={"width": 64, "pretrained": True, "epochs": 1})
    watched = examples.take(np.flatnonzero(examples.arrays["viewers"][:, 0, 0] == 1)[:2])
    inputs = watched.arrays["vgg_pictures"], np.zeros((2, 3))
    grades, gaze = watched.index["goe"].to_numpy(), watched.arrays["vgg_gaze"]
    model, losses = gaze_vgg.train(
        gaze_vgg.Design(4, 32, 64, 2, True), settings, 0, inputs, grades, gaze
    )
    stack = [layer for layer in model.layers if layer.name.startswith("vgg")]
    assert sum(layer.count_params() for layer in stack) == 14_714_688
    stored = pretrained.read_weights(path, ("features.28.weight",))["features.28.weight"]
    moved = np.abs(stack[-1].get_weights()[0] - stored.transpose(2, 3, 1, 0)).max()
    assert np.isfinite(losses).all() and 0 < moved <= 1.01 * settings.learning_rate


def test_resnets_gaze_map_moves_with_the_skater(training, context, examples):
    if pretrained.weights_file(pretrained.RESNET18) is None:
        pytest.skip("ResNet-18's weights cannot be downloaded")
    (*_, resnet) = TASK.candidates(
        training.model_copy(update={"contenders": ["resnet18"]}), context
    )
    model = SourceModel(resnet.fit(examples.take(np.arange(6)), {}))
    pictures, outlines = (examples.arrays[name][-1] for name in ("frozen_pictures", "outlines"))
    moved = np.roll(pictures, 16, axis=2)
    here, there = (
        grade(model, each, outlines, np.full(3, np.nan)).gaze.mean(axis=(0, 1))
        for each in (pictures, moved)
    )
    assert (there - here).argmax() > here.argmax()


def test_with_no_hub_the_contest_goes_on(training, tmp_path):
    settings = training.model_copy(update={"contenders": ["edges", "resnet18"]})
    script = (
        "import sys; from quietmark.goe.training import candidates, settings;"
        "given = settings.TrainSettings.model_validate_json(sys.argv[1]);"
        "from quietmark.core.task import Context;"
        "chosen = candidates.candidates(given, Context('2a', 'simulated', 0, None));"
        "print(*[each.name for each in chosen])"
    )
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script, settings.model_dump_json()],
        env=os.environ | offline, capture_output=True, text=True, check=True,
    )  # fmt: skip
    assert done.stdout.split() == ["constant", "kinematics", "edges"]
    assert "resnet18 was left out" in done.stderr


def test_a_workspaces_regressor_gives_its_own_grade_and_each_pictures_part(examples, tmp_path):
    entry = {"estimator": "sklearn.linear_model.Ridge", "arguments": {"alpha": 30}}
    model = shipped_own(tmp_path, "goe", "2a", entry, examples)
    features = FrozenContender(backbones.edges).features(examples)
    rows = features.reshape(len(examples), -1)
    ridge = Ridge(30).fit(rows, examples.index["goe"])
    clip = (examples.arrays[name][0] for name in ("frozen_pictures", "outlines"))
    graded = prediction.grade(model, *clip, np.full(3, np.nan))
    assert graded.grade == pytest.approx(ridge.predict(rows[:1])[0], abs=1e-3)
    parts = (features[0] - features.mean(axis=0)) * ridge.coef_.reshape(features[0].shape)
    assert graded.moments == pytest.approx(parts.sum(axis=1), abs=1e-3)


def test_a_workspaces_network_learns_grades(examples, tmp_path):
    model = shipped_own(
        tmp_path, "goe", "2a", NETWORK | {"standardise": False, "epochs": 20}, examples
    )
    errors = TASK.predict(model, examples)["predicted_from_video"] - examples.index["goe"]
    assert errors.std() < 0.7 * examples.index["goe"].std()
