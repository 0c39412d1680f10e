import os
import sys

import pytest
import yaml

from quietmark.errors import Refusal
from quietmark.lab.packaging.image import containerize
from quietmark.workspace import Workspace
from tests.club.service import started
from tests.workbench import Workbench


def stored(workbench, tag):
    return workbench.root.parent / "bentoml" / "bentos" / tag.replace(":", "/")


def test_the_bento_says_what_it_holds_and_runs_as_no_root(smoke):
    workspace = Workspace(smoke.root)
    bento = stored(smoke, workspace.bento_tag)
    for model in workspace.open_champions().values():
        assert model.hash in (bento / "README.md").read_text()
    assert "/api/shots" in yaml.safe_load((bento / "apis/openapi.yaml").read_text())["paths"]
    assert "\nUSER bentoml\n" in (bento / "env/docker/Dockerfile").read_text()
    assert "tensorflow" not in (bento / "env/python/requirements.txt").read_text()
    samples = [path.read_text() for path in bento.rglob("recording.yaml")]
    assert ["source: simulated" in text for text in samples] == [True] * 3


def test_a_bento_of_one_task_holds_and_serves_that_task_alone(smoke, samples, tmp_path):
    own = Workbench(smoke.root, smoke.environment | {"BENTOML_HOME": str(tmp_path / "store")})
    script = "from quietmark.lab.packaging.bento import *\n"
    script += "print(package_task(Workspace.require(), 'shot'))"
    tag = own.run(sys.executable, "-c", script).split()[-1]
    assert not list((tmp_path / "store").rglob("*quiet?eye*"))
    (described,) = (tmp_path / "store").rglob("openapi.yaml")
    assert "/api/goe" not in described.read_text()
    with started(own, tmp_path / "history", command=("quietmark", "serve", tag)) as service:
        assert [model["task"] for model in service.get("models")] == ["shot"]
        assert service.post("shots", samples.imu.files)["shots"]
        service.post("recordings", samples.clip.files, 422)
        with service.sensor(samples.arrows.start) as sensor:
            assert "built without" in sensor.ready["error"]


def test_an_image_without_an_engine_is_refused(monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(Refusal, match="docker or podman or buildah"):
        containerize("quietmark:any")
