"""What each sport's view draws while the coach marks a recording."""

from fastapi import APIRouter, Request, Response

from quietmark.club.http.responses import described
from quietmark.club.state import TheClub
from quietmark.core.catalogue import all_sports
from quietmark.core.club import Preview
from quietmark.core.settings import parse
from quietmark.errors import Refusal


def create_router() -> APIRouter:
    """Sports may share a path, as the recording says whose preview is meant."""
    router = APIRouter(tags=["Recordings"])
    by_path: dict[str, dict[str, Preview]] = {}
    for task, sport in all_sports().items():
        for preview in sport.club.previews:
            by_path.setdefault(preview.path, {})[task] = preview
    for path, by_task in by_path.items():
        _add_route(router, path, by_task)
    return router


def _add_route(router: APIRouter, path: str, by_task: dict[str, Preview]) -> None:
    first = next(iter(by_task.values()))
    parameters = []
    for name, schema in first.query.model_json_schema()["properties"].items():
        is_in_path = f"{{{name}}}" in path
        place = "path" if is_in_path else "query"
        parameters.append({"name": name, "in": place, "required": is_in_path, "schema": schema})

    @router.get(
        f"/recordings/{{recording_id}}/{path}",
        name=path,
        description=first.description,
        openapi_extra={"parameters": parameters},
        **described(first.media_type),
    )
    def preview(recording_id: str, request: Request, club: TheClub) -> Response:
        recording = club.history.recording(recording_id)
        if not (wanted := by_task.get(recording.task)):
            raise Refusal(f"This is for recordings of the task {' or '.join(by_task)}.")
        given = {**request.query_params, **request.path_params}
        known = {name: given[name] for name in wanted.query.model_fields if name in given}
        content = club.worker.call(
            "preview",
            folder=club.history.recordings / recording.id,
            wanted=wanted,
            files=club.history.files(recording),
            options=recording.options,
            query=parse(wanted.query, known),
        )
        return Response(content, media_type=wanted.media_type)
