"""The worker process: all that reads a recording or draws a plot."""

import gc
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import psutil
from pydantic_core import from_json, to_json

from quietmark import api
from quietmark.club import previews
from quietmark.club.errors import NO_ROOM
from quietmark.club.history import trends
from quietmark.club.history.export import plain_copy
from quietmark.club.history.records import Details, Result, ResultSummary
from quietmark.club.history.tables import to_csv
from quietmark.club.limits import MB
from quietmark.club.sports import paired_impacts, sport_of
from quietmark.club.worker import samples
from quietmark.core.analysis import Answer
from quietmark.core.catalogue import all_sports, sport_named
from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.processes import end_with
from quietmark.workspace import open_models

# Memory that a large file took is not all handed back, so past this the process is replaced.
_BLOATED_BYTES = 230 * MB
_NICENESS = 10

_models: dict[str, Model] = {}


def answer(task: str, files: list[str], options: Mapping[str, Any]) -> str:
    return api.analyse(task, files, _models, options).model_dump_json()


def result(task: str, files: list[str], options: Mapping[str, Any], guesses: list[float]) -> Result:
    return _result(task, api.analyse(task, files, _models, options), guesses)


def upright_result(
    task: str,
    files: list[str],
    options: Mapping[str, Any],
    answer: Mapping[str, Any],
) -> Result:
    """A SCATT file's result the right way up, with the predictions that it had."""
    from quietmark.shot.analysis import with_predictions_of

    found = with_predictions_of(answer, api.analyse(task, files, {}, options))
    upright = _result(task, found, [])
    upright.typed_scores = to_csv(paired_impacts(upright.details.answer))
    return upright


def _result(task: str, found: Answer, guesses: list[float]) -> Result:
    content, model = from_json(found.model_dump_json()), found.model
    series, measures = sport_of(task).measure(content)
    return Result(
        summary=ResultSummary(
            series=series,
            measures={
                name: float(f"{value:.4g}") for name, value in measures.items() if value is not None
            },
            model=model.name if model else None,
            model_version=model.version if model else None,
            model_data=model.data if model else None,
            inputs=found.inputs(),
            guesses=sorted({*guesses, *sport_of(task).guesses(content)}),
        ),
        details=Details(answer=content, rows=found.rows(), remarks=found.remarks()),
        report=found.report(),
    )


def identify(files: list[str], task: str | None) -> dict[str, Any]:
    """The task and facts of some dropped files, and which of them are tables for its options."""
    facts, refusals = {}, []
    for file in files:
        try:
            facts[file] = api.inspect(file)
        except Refusal as refusal:
            refusals.append(refusal)
    owners = {kind: name for name in all_sports() for kind in sport_of(name).kinds}
    signals = [each for each in facts.values() if each["kind"] in owners]
    if task is None:
        tasks = {owners[each["kind"]] for each in signals}
        if len(tasks) > 1:
            raise Refusal("These files are of different sports. Give one recording at a time.")
        if not tasks:
            raise refusals[0] if refusals else _no_recording(files[0], facts[files[0]]["kind"])
        (task,) = tasks
    tables: dict[str, str] = {}
    for file, each in facts.items():
        columns = {name.lower() for name in each["channels"]}
        options = [option for name, option in sport_of(task).tables.items() if name in columns]
        if each["kind"] in ("table", "impacts") and options and len(files) > len(tables) + 1:
            tables.setdefault(options[0], file)
    return {"task": task, "facts": signals[0] if signals else {}, "tables": tables}


def _no_recording(file: str, kind: str) -> Refusal:
    name = Path(file).name
    if kind == "impacts":
        return Refusal(f"{name} lists impacts. Give it together with the sensor's recording.")
    titles = ", ".join(sport_of(task).title for task in all_sports())
    return Refusal(f"{name} does not say that it is a recording for any of: {titles}.")


_JOBS: dict[str, Callable[..., Any]] = {
    job.__name__: job
    for job in (
        answer,
        result,
        upright_result,
        identify,
        plain_copy,
        previews.columns,
        previews.trace,
        previews.frame_times,
        previews.frame,
    )
} | {"sample": samples.unpack, "sample_stream": samples.stream, "trends": trends.render}


def _run(line: bytes) -> dict[str, Any]:
    job, arguments = from_json(line)
    try:
        return {"value": _JOBS[job](**arguments)}
    except Refusal as refusal:
        return {"refusal": str(refusal)}
    except MemoryError:
        return {"refusal": "The recording does not fit in memory. Give a shorter stretch of it."}
    except Exception as error:
        if getattr(error, "errno", None) in NO_ROOM:
            return {"disk_is_full": True}
        traceback.print_exc()
        return {"fault": True}


def main() -> None:
    # Whatever a library prints must not get among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    end_with(os.getppid())
    _models.update(open_models(Path(sys.argv[1])))
    for task in all_sports():
        sport_named(task).analysis
    process = psutil.Process()
    gc.freeze()
    for line in sys.stdin.buffer:
        reply = _run(line) | {"is_bloated": process.memory_info().rss > _BLOATED_BYTES}
        replies.write(
            to_json(reply, inf_nan_mode="null", fallback=lambda each: each.item()) + b"\n"
        )
        replies.flush()
        gc.collect()  # a plot is a knot of references
