"""MLflow's registry: a version for each model folder, found again by the folder's hash."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mlflow
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.types import ColSpec, Schema

from quietmark.core.catalogue import sport_named
from quietmark.core.hashing import hash_values
from quietmark.core.model import RELEASE_FILE, Card, Model, Release, model_hash
from quietmark.errors import Refusal
from quietmark.lab.files import replacing
from quietmark.lab.packaging.requirements import club_requirements
from quietmark.lab.registry.ledger import Promotion
from quietmark.lab.registry.tracking import (
    GIT_COMMIT_TAG,
    MANIFEST_FILE,
    MODEL_HASH_TAG,
    RunStore,
    run_tags,
)
from quietmark.workspace import Workspace

CHAMPION, CHALLENGER = "champion", "challenger"
HELD_OUT_FILE = "held-out.parquet"
_PROMOTION, _PURGED = "promotion ", "purged "
_COLUMN_TYPES = {"number": "double", "integer": "long", "boolean": "boolean"}


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.store = RunStore(workspace)
        self.client = self.store.client

    def names(self) -> list[str]:
        """Quietmark's registered models; a shared server may hold others."""
        models = self.client.search_registered_models("tags.product = 'quietmark'")
        return sorted(model.name for model in models)

    def versions(self, name: str) -> list[ModelVersion]:
        """Oldest first. Only those that `register` made, which carry their hash."""
        found = self.client.search_model_versions(f"name = '{name}'")
        ours = (version for version in found if MODEL_HASH_TAG in version.tags)
        return sorted(ours, key=lambda version: int(version.version))

    def all_versions(self) -> list[ModelVersion]:
        return [version for name in self.names() for version in self.versions(name)]

    def find(self, name: str, folder_hash: str) -> ModelVersion | None:
        return next((each for each in self.versions(name) if hash_of(each) == folder_hash), None)

    def aliased(self, name: str, alias: str) -> ModelVersion | None:
        try:
            return self.client.get_model_version_by_alias(name, alias)
        except MlflowException as error:
            if error.error_code in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                return None
            raise

    def set_alias(self, version: ModelVersion, alias: str) -> None:
        self.client.set_registered_model_alias(version.name, alias, version.version)

    def remove_alias(self, name: str, alias: str) -> None:
        if self.aliased(name, alias):
            self.client.delete_registered_model_alias(name, alias)

    def promotions(self, name: str) -> list[Promotion]:
        """They are the model's own tags, so that every clone sees them at once."""
        kept = (text for key, text in self._tags(name).items() if key.startswith(_PROMOTION))
        return [Promotion.model_validate_json(text) for text in kept]

    def keep_promotions(self, name: str, promotions: Sequence[Promotion]) -> None:
        kept = self.promotions(name)
        for promotion in promotions:
            if promotion not in kept:
                text = promotion.model_dump_json()
                self.client.set_registered_model_tag(name, _PROMOTION + hash_values(text), text)

    def note_promotion(self, version: ModelVersion, promotion: Promotion, number: int) -> None:
        """For people who look at the version in MLflow's page. Nothing reads it back."""
        when = f"{promotion.at:%Y-%m-%d %H:%M:%S} UTC"
        text = f"{promotion.action} by {promotion.by} at {when}: {promotion.reason}"
        self.tag_version(version, f"champion {number}", text)

    def tag_version(self, version: ModelVersion, key: str, text: str) -> None:
        self.client.set_model_version_tag(version.name, version.version, key, text)

    def purge(self, version: ModelVersion) -> None:
        """Delete it, and bar any clone's copy from being registered again."""
        key = _PURGED + hash_of(version)
        self.client.set_registered_model_tag(version.name, key, f"version {version.version}")
        self.client.delete_model_version(version.name, version.version)

    def is_purged(self, name: str, folder_hash: str) -> bool:
        return _PURGED + folder_hash in self._tags(name)

    def _tags(self, name: str) -> dict[str, str]:
        found = self.client.search_registered_models(f"name = '{name}'")
        return found[0].tags if found else {}

    def register(self, folder: Path, evidence: dict[str, bytes]) -> ModelVersion:
        """The folder's version, made now if there is none. Its files are stored before it exists.

        `evidence` goes into the run, by file name, and never into the model.
        """
        card = Model(folder).card
        tags = run_tags(card, folder)
        if version := self.find(card.name, tags[MODEL_HASH_TAG]):
            return version
        with (
            self.store.run_of(card.task, card.name, tags) as run,
            tempfile.TemporaryDirectory() as scratch,
        ):
            _save_pyfunc(card, folder, Path(scratch))
            for name, content in evidence.items():
                (Path(scratch) / name).write_bytes(content)
            run.log_files(Path(scratch))
        if card.name not in self.names():
            self.client.create_registered_model(card.name, tags={"product": "quietmark"})
        stored = self.client.get_run(run.id)
        commit = {"git_commit": stored.data.tags.get(GIT_COMMIT_TAG, "")}
        version = self.client.create_model_version(
            card.name,
            f"{stored.info.artifact_uri}/model",
            run.id,
            tags=tags | commit | {"candidate": card.candidate},
            description=" ".join([f"{card.candidate}, trained on {card.data} data.", *card.notes]),
        )
        # So that the MLflow model's answers name their version too.
        release_file = f"{_model_artifact(card.name)}/{RELEASE_FILE}"
        self.client.log_text(run.id, release_of(version).model_dump_json(), release_file)
        return version

    def restore(self, name: str, folder_hash: str) -> ModelVersion | None:
        """The model's version, registered again if only this clone still has its files."""
        if version := self.find(name, folder_hash):
            return version
        if found := self.local_files(name, folder_hash):
            folder, evidence = found
            return self.register(folder, {path.name: path.read_bytes() for path in evidence})
        return None

    def local_files(self, name: str, folder_hash: str) -> tuple[Path, list[Path]] | None:
        """This clone's folder of a model that is not purged, and the evidence kept beside it."""
        if self.is_purged(name, folder_hash):
            return None
        for run in self.workspace.state.glob("artifacts/*/*/artifacts"):
            folder = run / _model_artifact(name)
            if folder.is_dir() and model_hash(folder) == folder_hash:
                evidence = (run / HELD_OUT_FILE, run / MANIFEST_FILE)
                return folder, [path for path in evidence if path.exists()]
        copies = [self.workspace.champions / name, *self.workspace.versions.glob(f"{name}/[!.]*")]
        for copy in copies:
            if copy.is_dir() and model_hash(copy) == folder_hash:
                return copy, []
        return None

    def fetch(self, version: ModelVersion, target: Path) -> Model:
        """A version's model folder, checked against its hash and marked with its number."""
        if is_copy_of(version, target):
            return Model(target)
        with replacing(target) as draft, tempfile.TemporaryDirectory() as scratch:
            stored = self.download(version.run_id, _model_artifact(version.name), Path(scratch))
            if stored is None or model_hash(stored) != hash_of(version):
                raise Refusal(
                    f"The registry's files for {version.name} version {version.version} are "
                    "missing or changed. Delete that version in MLflow, and run: dvc repro"
                )
            shutil.copytree(stored, draft)
            (draft / RELEASE_FILE).write_text(release_of(version).model_dump_json(), "utf-8")
        return Model(target)

    @contextmanager
    def opened(self, version: ModelVersion) -> Iterator[Model]:
        """The version's model, in a folder that is deleted when the block ends."""
        with tempfile.TemporaryDirectory() as scratch:
            yield self.fetch(version, Path(scratch) / version.name)

    def download(self, run_id: str, artifact: str, folder: Path) -> Path | None:
        try:
            return Path(self.client.download_artifacts(run_id, artifact, str(folder)))
        except (MlflowException, FileNotFoundError):
            self.names()  # a server that has gone must not pass for a lost file
            return None


def hash_of(version: ModelVersion) -> str:
    """A version that somebody registered by hand has none."""
    return version.tags.get(MODEL_HASH_TAG, "unknown")


def is_copy_of(version: ModelVersion, folder: Path) -> bool:
    if not folder.is_dir() or model_hash(folder) != hash_of(version):
        return False
    return Model(folder).release == release_of(version)


def release_of(version: ModelVersion) -> Release:
    return Release(
        version=version.version,
        run_id=version.run_id,
        git_commit=version.tags.get("git_commit") or None,
    )


def _model_artifact(name: str) -> str:
    """Where the model folder lies among its run's files."""
    return f"model/artifacts/{name}"


def _save_pyfunc(card: Card, folder: Path, scratch: Path) -> None:
    with tempfile.TemporaryDirectory() as bare, warnings.catch_warnings(action="ignore"):
        copy = Path(bare) / card.name
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns(RELEASE_FILE))
        mlflow.pyfunc.save_model(
            str(scratch / "model"),
            python_model=str(Path(__file__).with_name("pyfunc.py")),
            artifacts={"model": str(copy)},
            signature=_signature(card.task),
            # Quietmark itself is on no package index, so naming it would fetch a stranger's.
            pip_requirements=[f"mlflow=={mlflow.__version__}", *club_requirements(card.task)],
        )


def _signature(task: str) -> Any:
    options = [
        ColSpec(_COLUMN_TYPES.get(kind, "string"), name, required=False)
        for name, kind in sport_named(task).options.field_kinds().items()
    ]
    return mlflow.models.ModelSignature(
        inputs=Schema([ColSpec("string", "file"), *options]),
        outputs=Schema([ColSpec("string", "answer")]),
    )
