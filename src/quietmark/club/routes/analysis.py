"""What the service holds, and each task's analysis with nothing kept."""

from typing import Any

from fastapi import APIRouter, Request, Response

from quietmark import __version__
from quietmark.club import limits
from quietmark.club.live.protocol import OneShot
from quietmark.club.sports import sport_of
from quietmark.club.state import TheClub
from quietmark.club.uploads import Form, form_schema, read_form, write_attachments
from quietmark.core.catalogue import command_of, options_of, summary_of, task_names

_JSON = "application/json"
_CARD_FIELDS = {"task", "domain", "profile", "athletes", "examples", "split", "cross_validation"}


def create_router() -> APIRouter:
    router = APIRouter(tags=["Analysis"])
    if "shot" in task_names():
        body = {"content": {_JSON: {"schema": OneShot.model_json_schema()}}, "required": True}
        router.post("/one-shot", openapi_extra={"requestBody": body})(one_shot)
    router.get("/models")(models)
    router.get("/about")(about)
    for task in task_names():
        _add_task(router, task)
    return router


async def models(club: TheClub) -> list[dict[str, Any]]:
    """Each model's version, and the data that it rests on."""
    return [
        model.info.model_dump() | model.card.model_dump(include=_CARD_FIELDS)
        for model in club.models.values()
    ]


async def about(club: TheClub) -> dict[str, Any]:
    """The version, and each task with its options."""
    return {
        "version": __version__,
        "has_key": club.key is not None,
        "upload_bytes": limits.UPLOAD_BYTES,
        "tasks": [
            {
                "name": task,
                "title": sport_of(task).title,
                "columns": sport_of(task).columns,
                "has_sample": task in club.samples,
                "options": {
                    name: {"kind": kind, "help": options_of(task).model_fields[name].description}
                    for name, kind in options_of(task).field_kinds().items()
                },
            }
            for task in task_names()
        ],
    }


async def one_shot(request: Request) -> Response:
    """Feedback on one shot, from a few seconds of raw IMU samples."""
    from quietmark.club.live.shots import judge_one_shot

    # Parsed here, as FastAPI's way takes three times as long, and on the loop, as it is quick.
    shot = OneShot.model_validate_json(await request.body())
    return Response(judge_one_shot(shot, request.app.state.club.models), media_type=_JSON)


def _add_task(router: APIRouter, task: str) -> None:
    options = options_of(task)
    kinds = options.field_kinds() | {"file": "file"}

    @router.post(
        f"/{command_of(task)}",
        name=task,
        description=f"{summary_of(task)} The answer is what the command prints with `--json`.",
        openapi_extra=form_schema(options.model_json_schema()["properties"], with_files=True),
    )
    def analyse(form: Form, club: TheClub) -> Response:
        with club.history.scratch() as folder:
            upload = read_form(form, kinds, folder)
            given = upload.fields | write_attachments(upload.attachments, folder)
            answer = club.worker.call("answer", task=task, files=upload.files, options=given)
        return Response(answer, media_type=_JSON)
