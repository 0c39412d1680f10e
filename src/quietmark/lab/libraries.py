"""The installed versions of the libraries behind some imports."""

from collections.abc import Iterable
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# What a library loads for us without requiring it: a back end, an exporter, a file format.
_ALSO_LOADS = {"keras": ("tensorflow", "tf2onnx"), "pandas": ("pyarrow",)}
# What a library requires by mistake, as bioread does its test runner.
_NEVER_LOADED = {"mypy", "pytest", "ruff"}


def library_versions(imports: Iterable[str]) -> dict[str, str]:
    """Of the distributions that hold these top-level names, and of all that those require."""
    names = {each for name in imports for each in (name, *_ALSO_LOADS.get(name, ()))}
    pending = {(library, "") for name in names for library in _libraries_by_import().get(name, ())}
    seen: set[tuple[str, str]] = set()
    while pending:
        seen |= pending
        pending = {needed for each in pending for needed in _requirements(*each)} - seen
    return {name: version for name, _ in seen if (version := _installed(name)[0])}


@cache
def _libraries_by_import() -> dict[str, list[str]]:
    found = metadata.packages_distributions()
    return {name: [canonicalize_name(each) for each in found[name]] for name in found}


@cache
def _requirements(library: str, extra: str) -> list[tuple[str, str]]:
    """Each as a name and one of its extras, where "" stands for none."""
    needs = []
    for line in _installed(library)[1]:
        if "extra ==" in line and not extra:  # most lines are such, and parsing them is slow
            continue
        needed = Requirement(line)
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            needs += [(str(canonicalize_name(needed.name)), each) for each in ("", *needed.extras)]
    return [(name, each) for name, each in needs if name not in _NEVER_LOADED]


@cache
def _installed(library: str) -> tuple[str | None, list[str]]:
    """Its version and its requirements' lines."""
    try:
        about = metadata.metadata(library)
    except metadata.PackageNotFoundError:
        return None, []
    return about["Version"], about.get_all("Requires-Dist") or []
