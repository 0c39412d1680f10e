"""All that one running service holds."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from quietmark.club import home
from quietmark.club.desk import Desk
from quietmark.club.history.store import History
from quietmark.club.worker import Worker

if TYPE_CHECKING:
    from quietmark.club.live.hub import Hub
    from quietmark.core.model import Model


@dataclass(frozen=True)
class Club:
    models: dict[str, "Model"]
    samples: dict[str, Path]
    key: str | None
    history: History
    worker: Worker
    desk: Desk
    hub: "Hub"


@asynccontextmanager
async def open_club(champions: Path) -> AsyncIterator[Club]:
    # Not at the top: BentoML's supervisor imports this module too, and needs none of these.
    from quietmark.club.live.hub import Hub
    from quietmark.workspace import open_models

    models = open_models(champions)
    history = History(home.data_folder())
    history.sweep()
    worker = Worker(champions)
    try:
        desk = Desk(history, worker)
        hub = Hub(models, history, desk)
        samples = {path.name: path for path in sorted(champions.parent.glob("samples/*"))}
        # A full collection of the libraries' objects would stop every lane for 50 ms or more.
        gc.freeze()
        clock = asyncio.create_task(hub.run())
        yield Club(models, samples, home.load_key(history.folder), history, worker, desk, hub)
        clock.cancel()
        await hub.close()
    finally:
        worker.close()


async def _club(connection: HTTPConnection) -> Club:
    return connection.app.state.club


TheClub = Annotated[Club, Depends(_club)]
