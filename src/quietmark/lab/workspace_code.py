"""Finds what `params.yaml` names as `package.module.NAME`, or as `FILE.py:NAME` in a workspace."""

import ast
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quietmark.errors import Refusal

_FORMS = "Write package.module.NAME, or FILE.py:NAME from the workspace's root."


def load(root: Path, address: str) -> Any:
    """A file is run anew each time, so that a process that lives on sees every edit."""
    file_name, _, name = address.partition(":")
    if not file_name.endswith(".py"):
        return _installed(address)
    path = root / file_name
    if not (path.is_file() and path.resolve().is_relative_to(root.resolve())):
        raise Refusal(f"The workspace has no file {file_name}. {_FORMS}")
    spec = importlib.util.spec_from_file_location(f"workspace_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        with _importing_from(path.parent):
            spec.loader.exec_module(module)
    except Exception as error:  # somebody else's code may raise anything
        raise Refusal(f"{file_name} fails with {described(error, root)}. Put it right.") from error
    if not hasattr(module, name):
        raise Refusal(f"{file_name} defines no {name!r}. Name its function after the colon.")
    return getattr(module, name)


def files_and_imports(root: Path, address: str) -> tuple[list[str], set[str]]:
    """The workspace's files behind an address, from its root, and what else they import."""
    file_name = address.partition(":")[0]
    if not file_name.endswith(".py"):
        return [], {file_name, file_name.rpartition(".")[0] or file_name}
    folder, files, imports = Path(file_name).parent, [file_name], set()
    for name in files:  # which grows
        for module in _imported_by(root / name):
            top = module.split(".")[0]
            if (root / folder / f"{top}.py").is_file():
                beside = [root / folder / f"{top}.py"]
            else:
                beside = sorted((root / folder / top).rglob("*.py"))
            found = (path.relative_to(root).as_posix() for path in beside)
            files += [each for each in found if each not in files]
            if not beside:
                imports.add(module)
    return files, imports


def described(error: Exception, root: Path) -> str:
    """In one line, with the last place in the workspace's own code that it passed."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in frames
        if Path(frame.filename).is_relative_to(root)
        and "site-packages" not in frame.filename
        and not frame.filename.startswith(str(Path(__file__).parents[1]))
    ]
    message = " ".join(str(error).split())[:300].rstrip(".")
    return f"{type(error).__name__}: {message}{own[-1] if own else ''}"


def _installed(address: str) -> Any:
    try:
        return pkgutil.resolve_name(address)
    except (ImportError, AttributeError, ValueError) as error:
        raise Refusal(f"{address} is not installed ({error}). {_FORMS}") from error


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Its modules can be imported meanwhile. None stays loaded, or leaves bytecode for git."""
    loaded, no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = no_bytecode
        for name in set(sys.modules) - loaded:
            top = folder / name.split(".")[0]
            source = Path(getattr(sys.modules[name], "__file__", None) or top)
            if source.exists() and (source.is_relative_to(top) or source.parent == folder):
                del sys.modules[name]


def _imported_by(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (OSError, SyntaxError):  # `load` says what is wrong
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
