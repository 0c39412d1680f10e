"""Which recordings each model trains on. Derived from the recording folders, never edited."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel

from quietmark.core.athletes import athlete_key, one_spelling
from quietmark.core.hashing import hash_values
from quietmark.core.model import Source, model_name
from quietmark.core.recording import Recording, Side
from quietmark.errors import Refusal
from quietmark.lab.data.splits import by_age, sides_of
from quietmark.lab.job import Job


class ManifestEntry(BaseModel):
    folder: str  # from the workspace's root
    hash: str
    dvc_md5: str | None  # of a recording in data/raw
    athlete: str
    side: Side


class DataSet(BaseModel):
    name: str
    domain: str
    source: Source
    entries: list[ManifestEntry]

    @property
    def hash(self) -> str:
        return hash_values(sorted((entry.hash, entry.side) for entry in self.entries))


class Manifest(BaseModel):
    # Empty, unless `dvc.yaml` is the first release's. Its later stages learn of new code by this.
    code: str
    # Of every recording that passed, in a data set or not.
    recordings_hash: str
    data_sets: list[DataSet]
    # By model name: how many more labelled real examples its training side needs.
    missing_examples: dict[str, int]
    excluded: dict[str, str] = {}  # the reason, by recording

    @classmethod
    def read(cls, job: Job) -> "Manifest":
        return cls.model_validate_json(job.manifest.read_bytes())


def recording_folders(root: Path, kinds: Sequence[str]) -> list[Path]:
    """The folders under `root/<kind>`, hidden ones aside."""
    return [path for kind in kinds for path in sorted(root.glob(f"{kind}/[!.]*")) if path.is_dir()]


def unpulled_pointers(root: Path, kinds: Sequence[str]) -> list[Path]:
    pointers = (path for kind in kinds for path in sorted(root.glob(f"{kind}/*.dvc")))
    return [pointer for pointer in pointers if not pointer.with_suffix("").is_dir()]


def require_pulled(job: Job) -> None:
    if absent := unpulled_pointers(job.workspace.raw, job.task_params.kinds):
        first = absent[0].relative_to(job.workspace.root)
        raise Refusal(
            f"The data of {len(absent)} {job.name} recording(s) is not here, such as {first}. "
            "Run: dvc pull"
        )


def choose_data(
    job: Job,
    recordings: Sequence[Recording],
    hashes: Mapping[Path, str],
    examples: Mapping[Path, float],
) -> Manifest:
    """Each domain's real recordings if there are enough, and otherwise its simulated ones."""
    pools: dict[tuple[str, Source], dict[str, Recording]] = defaultdict(dict)
    for recording in recordings:
        pools[recording.about.domain, recording.about.source][recording.id] = recording
    sides = {
        source: sides_of(
            each.about
            for each in recordings
            if (each.about.source, each.kind) == (source, job.main_kind)
        )
        for source in ("real", "simulated")
    }
    spellings = one_spelling(about.athlete for about in by_age(each.about for each in recordings))
    manifest = Manifest(
        code=job.whole_code_file.read_text("utf-8") if job.whole_code_file.exists() else "",
        recordings_hash=hash_values(sorted(hashes.values())),
        data_sets=[],
        missing_examples={},
    )
    for domain in sorted({domain for domain, _ in pools}):
        name = model_name(job.name, domain)
        for_training = sum(
            examples[each.folder]
            for each in pools[domain, "real"].values()
            if sides["real"].get(athlete_key(each.about.athlete)) == "train"
        )
        missing = max(0, job.task_params.minimum_examples - int(for_training))
        manifest.missing_examples[name] = missing
        source: Source = "simulated" if missing else "real"
        entries = [
            ManifestEntry(
                folder=each.folder.relative_to(job.workspace.root).as_posix(),
                hash=hashes[each.folder],
                dvc_md5=_dvc_md5(each.folder),
                athlete=spellings[each.about.athlete],
                side=sides[source].get(athlete_key(each.about.athlete), "train"),
            )
            for each in pools[domain, source].values()
        ]
        # A stray simulated file is no data set for a domain that the simulator does not cover.
        covered = any(
            each.folder.is_relative_to(job.simulated) for each in pools[domain, source].values()
        )
        if covered or not missing:
            manifest.data_sets.append(
                DataSet(name=name, domain=domain, source=source, entries=entries)
            )
    return manifest


def _dvc_md5(folder: Path) -> str | None:
    pointer = folder.with_suffix(".dvc")
    return yaml.safe_load(pointer.read_bytes())["outs"][0]["md5"] if pointer.exists() else None
