"""Hashes of the code that a stage or a cached result rests on. DVC does not follow imports."""

import importlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import grimp

from quietmark.core.catalogue import PACKAGE_FOLDER, all_sports
from quietmark.core.hashing import hash_file, hash_values
from quietmark.core.sport import DEFAULT_PARAMS_FILE
from quietmark.core.task import WorkspaceCandidate
from quietmark.lab.job import Job
from quietmark.lab.libraries import library_versions
from quietmark.lab.workspace_code import files_and_imports

# These find things and shape no result. Following them would lead to the club's code too.
_NOT_FOLLOWED = (
    "quietmark.core.catalogue",
    "quietmark.core.sport",
    "quietmark.lab.fingerprint",
    "quietmark.workspace",
)
# Of files beside a module, these are for readers and browsers.
_NOT_DATA = {".css", ".js", ".md", ".py", ".pyc", ".svg", ".typed"}


def code_hash(job: Job, lab_module: str, *parts: str, without: tuple[str, ...] = ()) -> str:
    """Of a module of the lab, the parts of the job's sport that it runs, and the sport's files.

    A part is a module's name inside the sport's package. Packages in `without` are not followed.
    """
    sport = job.sport
    modules = tuple(f"{sport.package}.{part}" for part in parts if sport.has(part))
    return hash_values(
        # The lab's Keras code runs only on networks that other code built, by importing Keras.
        _modules_hash((lab_module,), (*without, "keras")),
        _modules_hash(modules, without),
        _workspace_hashes(job, sport.workspace_files),
    )


def candidate_hash(job: Job, candidate: WorkspaceCandidate) -> str:
    """Of its entry in `params.yaml`, its code in the workspace, and all that this imports."""
    files, imports = files_and_imports(job.workspace.root, candidate.address)
    if candidate.keras:
        imports.add("keras")
    return hash_values(
        candidate.model_dump(mode="json"),
        _workspace_hashes(job, [*files, *candidate.reads]),
        _modules_hash(tuple(sorted(imports)), ()),
    )


def used_by(modules: Iterable[str], without: tuple[str, ...] = ()) -> tuple[set[Path], set[str]]:
    """The files of these modules and of all that they import, and the libraries that they name."""
    graph, barred = _import_graph(), tuple(f"{name}." for name in (*_NOT_FOLLOWED, *without))
    files, libraries, seen, pending = set(), set(), set(), list(modules)
    while pending:
        module = pending.pop()
        if module in seen or f"{module}.".startswith(barred):
            continue
        seen.add(module)
        if (package := module.split(".")[0]) not in _own_packages():
            libraries.add(package)
        elif source := _source_of(module):
            files |= {source, *_data_files(source.parent)}
            pending += graph.find_modules_directly_imported_by(module)
    return files, libraries


@cache
def _modules_hash(modules: tuple[str, ...], without: tuple[str, ...]) -> str:
    files, libraries = used_by(modules, without)
    hashes = sorted((path.name, _hash_installed(path)) for path in files)
    return hash_values(hashes, library_versions(libraries))


_hash_installed = cache(hash_file)


def _workspace_hashes(job: Job, names: Iterable[str]) -> dict[str, str]:
    """Never kept between calls: a Dask worker outlives an edit."""
    root = job.workspace.root
    return {name: hash_file(root / name) for name in names if (root / name).is_file()}


def _source_of(module: str) -> Path | None:
    top, *rest = module.split(".")
    path = Path(importlib.import_module(top).__path__[0], *rest)
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return source if source.is_file() else None


@cache
def _data_files(folder: Path) -> frozenset[Path]:
    """Which of them a module opens cannot be seen, so all count for each module in the folder."""
    if folder == PACKAGE_FOLDER:  # it holds only what `quietmark init` copies
        return frozenset()
    return frozenset(path for path in _files_in(folder) if not path.match(DEFAULT_PARAMS_FILE))


def _files_in(folder: Path) -> Iterator[Path]:
    """With those in folders such as `templates`, which are no packages."""
    for path in folder.glob("[!._]*"):
        if path.is_dir() and not any(path.glob("*.py")):
            yield from _files_in(path)
        elif path.is_file() and path.suffix not in _NOT_DATA and not path.name.endswith("~"):
            yield path


@cache
def _own_packages() -> set[str]:
    return {"quietmark", *(each.package.split(".")[0] for each in all_sports().values())}


@cache
def _import_graph() -> grimp.ImportGraph:
    return grimp.build_graph(
        *_own_packages(),
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )
