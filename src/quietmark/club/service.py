"""The BentoML service: an upload endpoint for each task."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bentoml
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from quietmark.api import analyse
from quietmark.core.catalogue import command_of, load_analysis, task_names
from quietmark.core.model import Model
from quietmark.errors import Refusal
from quietmark.workspace import open_models


def create_service(champions: Path) -> Any:
    models = open_models(champions)
    app = FastAPI(docs_url=None, redoc_url=None)

    @app.exception_handler(Refusal)
    def refuse(request: Request, refusal: Refusal) -> Response:
        return JSONResponse({"error": str(refusal)}, status_code=422)

    @app.get("/api/models")
    def list_models() -> list[dict[str, Any]]:
        return [model.info.model_dump() for model in models.values()]

    for task in task_names():
        _add_endpoint(app, task, models)

    @bentoml.service(name="quietmark", http={"host": "127.0.0.1"}, traffic={"timeout": 300})
    @bentoml.asgi_app(app)
    class Quietmark:
        pass

    return Quietmark


def _add_endpoint(app: FastAPI, task: str, models: Mapping[str, Model]) -> None:
    @app.post(f"/api/{command_of(task)}", name=task)
    async def endpoint(request: Request) -> Response:
        async with request.form() as form:
            answer = await run_in_threadpool(_answer, task, form, models)
        return Response(answer, media_type="application/json")


def _answer(task: str, form: FormData, models: Mapping[str, Model]) -> str:
    kinds = load_analysis(task).options.field_kinds() | {"file": "file"}
    with tempfile.TemporaryDirectory() as scratch:
        files: list[Any] = []
        options: dict[str, Any] = {}
        for number, (name, value) in enumerate(form.multi_items()):
            if (kinds.get(name) == "file") != isinstance(value, UploadFile):
                raise Refusal(f"{name} is unknown, or should be an upload and is not.")
            if isinstance(value, UploadFile):
                path = Path(scratch) / str(number) / (Path(value.filename or "").name or "upload")
                path.parent.mkdir()
                with path.open("wb") as file:
                    shutil.copyfileobj(value.file, file)
            given = path if isinstance(value, UploadFile) else value
            if name == "file":
                files.append(given)
            else:
                options[name] = given
        return analyse(task, files, models, options).model_dump_json()
