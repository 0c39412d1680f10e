import dataclasses

import numpy as np
import pytest

from quietmark.core.model import Card, Model
from quietmark.core.task import Context
from quietmark.quiet_eye.measuring.fixed_windows import scenario_signals
from quietmark.quiet_eye.measuring.trace import to_trace
from quietmark.quiet_eye.simulation.archers import simulate_session, write_recording
from quietmark.quiet_eye.training.examples import build_examples
from quietmark.quiet_eye.training.settings import DilatedSettings
from quietmark.quiet_eye.training.task import TASK


@pytest.fixture(scope="session")
def session():
    return simulate_session(np.random.default_rng(7), 8, ("heog", "veog"), rest_s=(4, 8))


@pytest.fixture(scope="session")
def examples(session):
    recording, shots = session
    arrays = scenario_signals(recording.samples[:, 0], recording.rate_hz) | {
        "trace": to_trace(recording.samples, recording.rate_hz).values,
        "start_s": np.array(0.0),
        "release_s": shots.release_s.to_numpy(),
        "qe_onset_s": shots.qe_onset_s.to_numpy(),
    }
    return build_examples(arrays).assign(athlete="one")


@pytest.fixture(scope="session")
def fitter(tmp_path_factory):
    from quietmark.quiet_eye.training.candidates import DilatedFitter

    settings = DilatedSettings(movement_steps=200, release_steps=120, fine_tuning_steps=4)
    return DilatedFitter(settings, Context("", "simulated", 1, tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def ship(examples, tmp_path_factory):
    """Exports a fit, and opens it as the club would."""
    from quietmark.lab.training.onnx_export import export

    def ship(fit):
        folder = tmp_path_factory.mktemp("model")
        card = Card(
            name="quiet-eye", task="quiet-eye", domain="", candidate="test", data="simulated",
            profile="smoke", data_hash="", athletes=1, examples=len(examples), split="",
        )  # fmt: skip
        export(TASK, fit, card, examples.take(np.arange(2)), folder)
        return Model(folder)

    return ship


@pytest.fixture(scope="session")
def model(fitter, examples, ship):
    return ship(fitter(examples, {}))


@pytest.fixture
def files(session, tmp_path):
    """The session as a real device would have written it, and its table of shots."""
    recording, shots = session
    write_recording(tmp_path / "eog.csv", dataclasses.replace(recording, simulated=False))
    shots[["release_s", "score"]].to_csv(tmp_path / "releases.csv", index=False)
    return tmp_path / "eog.csv", tmp_path / "releases.csv"
