"""What the club's benchmarks share: a served Bento, and simulated sensors that stream to it."""

import asyncio
import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
from pydantic_core import to_json
from websockets.asyncio.client import connect

from quietmark.core.recording import Recording
from quietmark.feed.files import Replay, read_replay
from quietmark.feed.source import PACKET_S
from quietmark.workspace import Workspace

SCRIPTS = Path(sys.executable).parent


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process
    ready_s: float

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def memory_mb(self) -> np.ndarray:
        """Resident memory with each library counted once, and then once for each process."""
        resident, own, libraries = 0, 0, {}
        for member in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                for mapped in member.memory_maps():
                    resident, own = resident + mapped.rss, own + mapped.anonymous
                    shared = mapped.rss - mapped.anonymous
                    libraries[mapped.path] = max(libraries.get(mapped.path, 0), shared)
        return np.array([own + sum(libraries.values()), resident]) / 1e6


@contextlib.contextmanager
def running(command: Sequence[Any], ready_path: str, folder: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile("w+") as log:
        environment = os.environ | {
            "QUIETMARK_DATA": data,
            "QUIETMARK_KEY": "",
            "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
        }
        with httpx.Client(trust_env=False, timeout=120) as client:
            began_s = time.monotonic()
            process = psutil.Popen(
                [*map(str, command), f"--port={port}"],
                cwd=folder,
                env=environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
            try:
                while not _answers(client, f"http://127.0.0.1:{port}{ready_path}"):
                    if process.poll() is not None:
                        log.seek(0)
                        sys.exit(log.read())
                    time.sleep(0.03)
                yield Server(port, process, time.monotonic() - began_s)
            finally:
                with contextlib.suppress(psutil.NoSuchProcess):
                    for member in [process, *process.children(recursive=True)]:
                        with contextlib.suppress(psutil.NoSuchProcess):
                            member.kill()
                process.wait()


def _answers(client: httpx.Client, address: str) -> bool:
    with contextlib.suppress(httpx.TransportError):
        return client.get(address).is_success
    return False


def served(workspace: Workspace) -> contextlib.AbstractContextManager[Server]:
    return running([SCRIPTS / "quietmark", "serve"], "/readyz", workspace.root)


def sample_of(workspace: Workspace, task: str) -> Recording:
    return Recording.open(workspace.bundle / "samples" / task)


def replay_of(workspace: Workspace, task: str) -> Replay:
    return read_replay(sample_of(workspace, task).files)


@dataclass
class Tally:
    # From sending a packet to having its feedback. Sending never waits for a reply.
    latencies_s: list[float] = field(default_factory=list)
    # How long after its time each packet left, which is the load generator's own delay.
    slips_s: list[float] = field(default_factory=list)
    events: dict[str, int] = field(default_factory=dict)


async def stream_lane(
    server: Server, replay: Replay, lane: int, duration_s: float, tally: Tally, kept: bool = True
) -> None:
    """Loop a recording in real time, from a place and at a phase that are the lane's own."""
    rng = np.random.default_rng(lane)
    size, rate_hz = round(PACKET_S * replay.start["rate_hz"]), replay.start["rate_hz"]
    first, sent_s = int(rng.integers(len(replay.rows))), []
    start = replay.start | {"type": "start", "stream": secrets.token_hex(8), "lane": str(lane)}
    start |= {"warn": True, "athlete": f"Athlete {lane}" if kept else None}
    async with connect(f"ws://127.0.0.1:{server.port}/api/live", compression=None) as link:
        await link.send(json.dumps(start))
        assert (ready := json.loads(await link.recv()))["type"] == "ready", ready

        async def send() -> None:
            began_s = time.monotonic() + 1 + rng.uniform(0, 0.2)
            for seq in range(round(duration_s / PACKET_S)):
                numbers = np.arange(seq * size, (seq + 1) * size)
                rows = replay.rows.take(first + numbers, axis=0, mode="wrap")
                rows[:, 0] = numbers / rate_hz
                message = to_json({"type": "samples", "seq": seq, "rows": rows.tolist()})
                await asyncio.sleep((due_s := began_s + seq * PACKET_S) - time.monotonic())
                sent_s.append(time.monotonic())
                tally.slips_s.append(sent_s[-1] - due_s)
                await link.send(message, text=True)

        sender = asyncio.create_task(send())
        for seq in range(round(duration_s / PACKET_S)):
            reply = await link.recv()
            tally.latencies_s.append(time.monotonic() - sent_s[seq])
            for event in json.loads(reply)["events"]:
                tally.events[event["kind"]] = tally.events.get(event["kind"], 0) + 1
        await sender
        await asyncio.sleep(1)  # so that keeping this lane is no part of the others' timing
        await link.send('{"type": "end"}')
        await link.recv()


async def watch(server: Server) -> None:
    """As a page does: follow the first lane."""
    async with connect(f"ws://127.0.0.1:{server.port}/api/watch") as link:
        async for text in link:
            if lanes := json.loads(text).get("lanes"):
                await link.send(json.dumps({"type": "watch", "stream": lanes[0]["stream"]}))
