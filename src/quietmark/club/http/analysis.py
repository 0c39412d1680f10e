"""What the service holds, and each task's analysis with nothing kept."""

from typing import Any

from fastapi import APIRouter, Request, Response

from quietmark import __version__
from quietmark.club import limits
from quietmark.club.http.uploads import Form, form_schema, read_form, write_attachments
from quietmark.club.live.protocol import OneShot
from quietmark.club.sports import sport_of
from quietmark.club.state import TheClub
from quietmark.core.catalogue import all_sports, sport_named

_JSON = "application/json"
_CARD_FIELDS = {"task", "domain", "profile", "athletes", "examples", "split", "cross_validation"}


def create_router() -> APIRouter:
    router = APIRouter(tags=["Analysis"])
    if "shot" in all_sports():
        body = {"content": {_JSON: {"schema": OneShot.model_json_schema()}}, "required": True}
        router.post("/one-shot", openapi_extra={"requestBody": body})(one_shot)
    router.get("/models")(models)
    router.get("/about")(about)
    for task in all_sports():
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
                    name: {
                        "kind": kind,
                        "help": sport_named(task).options.model_fields[name].description,
                    }
                    for name, kind in sport_named(task).options.field_kinds().items()
                },
            }
            for task in all_sports()
        ],
    }


async def one_shot(request: Request) -> Response:
    """Feedback on one shot, from a few seconds of raw IMU samples."""
    from quietmark.shot.club.stream import judge_one_shot

    # Parsed here, as FastAPI's way takes three times as long, and on the loop, as it is quick.
    shot = OneShot.model_validate_json(await request.body())
    return Response(judge_one_shot(shot, request.app.state.club.models), media_type=_JSON)


def _add_task(router: APIRouter, task: str) -> None:
    options = sport_named(task).options
    kinds = options.field_kinds() | {"file": "file"}

    @router.post(
        f"/{sport_named(task).command}",
        name=task,
        description=f"{sport_named(task).summary} The answer is what the command prints with `--json`.",
        openapi_extra=form_schema(options.model_json_schema()["properties"], with_files=True),
    )
    def analyse(form: Form, club: TheClub) -> Response:
        with club.history.scratch() as folder:
            upload = read_form(form, kinds, folder)
            given = upload.fields | write_attachments(upload.attachments, folder)
            answer = club.worker.call("answer", task=task, files=upload.files, options=given)
        return Response(answer, media_type=_JSON)
