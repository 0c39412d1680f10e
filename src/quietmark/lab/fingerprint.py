"""A hash of the installed code that a task's stages run. DVC does not follow imports; this does."""

import importlib
from functools import cache
from pathlib import Path

import grimp

from quietmark.core.catalogue import PACKAGE_FOLDER, all_sports, sport_named
from quietmark.core.hashing import hash_file, hash_folder, hash_values


def template_folder() -> Path:
    """Where `dvc.yaml` and its companions lie: in the checkout, or in the installed wheel."""
    packaged = PACKAGE_FOLDER / "template"
    return packaged if packaged.is_dir() else PACKAGE_FOLDER.parents[1]


def modules_behind(*modules: str) -> set[str]:
    return set(modules).union(*map(_import_graph().find_upstream_modules, modules))


def files_behind(*modules: str) -> set[Path]:
    sources = set(map(source_of, modules_behind(*modules)))
    beside = (path for folder in {each.parent for each in sources} for path in folder.glob("[!.]*"))
    return sources | {path for path in beside if path.is_file() and path.suffix != ".py"}


def source_of(module: str) -> Path:
    top, *rest = module.split(".")
    path = Path(importlib.import_module(top).__path__[0], *rest)
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def stage_code_hash(task: str) -> str:
    return code_hash(task, "quietmark.flows.stages")


def code_hash(task: str, caller: str) -> str:
    return modules_hash(f"{sport_named(task).package}.training.task", caller)


@cache
def modules_hash(*modules: str) -> str:
    """Of the modules, of all that they import, of the tables beside them, and of the lock file."""
    return hash_values(
        sorted((path.name, hash_file(path)) for path in files_behind(*modules)),
        hash_folder(PACKAGE_FOLDER / "reports" / "templates"),
        hash_file(template_folder() / "requirements.lock"),
    )


@cache
def _import_graph() -> grimp.ImportGraph:
    packages = {"quietmark", *(each.package.split(".")[0] for each in all_sports().values())}
    return grimp.build_graph(*packages, cache_dir=None, exclude_type_checking_imports=True)
