"""A sentence that asks for an option also names it in `needs`, which is all that the page reads."""

import ast
import re

from quietmark.core.catalogue import PACKAGE_FOLDER, all_sports
from quietmark.core.sport import LAB_FOLDERS

FLAG = re.compile(r"(?<![\w-])--(?:no-)?([a-z]+(?:-[a-z]+)*)")
OPTIONS = {name for sport in all_sports().values() for name in sport.options.model_fields}


def club_side_functions():
    for folder in [PACKAGE_FOLDER / "readers", *(sport.folder for sport in all_sports().values())]:
        for path in folder.rglob("*.py"):
            if set(path.relative_to(folder).parts).isdisjoint(LAB_FOLDERS):
                nodes = ast.walk(ast.parse(path.read_text()))
                yield from ((path, node) for node in nodes if isinstance(node, ast.FunctionDef))


def test_every_flag_in_a_message_is_among_its_needs():
    checked = 0
    for path, function in club_side_functions():
        body = function.body[1:] if ast.get_docstring(function) else function.body
        nodes = [node for statement in body for node in ast.walk(statement)]
        texts = {node.value for node in nodes if isinstance(getattr(node, "value", None), str)}
        if any(getattr(node, "id", None) == "KINEMATICS" for node in nodes):
            texts |= {"height_m", "distance_m", "landing_speed_ms"}
        asked = {flag.replace("-", "_") for text in texts for flag in FLAG.findall(text)} & OPTIONS
        assert asked <= texts, f"{path.name}: {function.name}"
        checked += len(asked)
    assert checked > 40
