"""The open streams, the pages that watch them, and the clock that notices silence."""

import asyncio
import contextlib
import importlib
import itertools
import logging
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import Any

from quietmark.club import limits
from quietmark.club.errors import Busy
from quietmark.club.live.keeper import Keeper
from quietmark.club.live.protocol import Event, Start
from quietmark.club.live.sense import Sense
from quietmark.club.live.stream import Stream
from quietmark.club.recordings import Recordings
from quietmark.core.catalogue import all_sports
from quietmark.core.model import Model
from quietmark.errors import Refusal

_TICK_S = 0.05
_TICKS_PER_LIST = 10
_MOST_UNREAD = 100
_DISK_S = 1.0
_UNKEPT = (
    "Ended, but the disk is full. What was written is safe, and the rest follows once there is "
    "room: free some space before Quietmark is stopped."
)
_SENSES = {"imu": ("shot", "shot", "ShotSense"), "eog": ("quiet-eye", "quiet_eye", "EyeSense")}


@dataclass(eq=False)
class Watcher:
    stream: str | None = None
    outbox: asyncio.Queue[dict[str, Any] | None] = field(default_factory=asyncio.Queue)

    def tell(self, message: dict[str, Any]) -> None:
        """A page that falls behind is dropped, and comes back to the present by itself."""
        if self.outbox.qsize() <= _MOST_UNREAD:
            self.outbox.put_nowait(message if self.outbox.qsize() < _MOST_UNREAD else None)


class Hub:
    def __init__(self, models: Mapping[str, Model], keeper: Keeper, desk: Recordings) -> None:
        self.streams: dict[str, Stream] = {}
        self.watchers: set[Watcher] = set()
        self.sensors = 0  # connections, whether or not they have started a stream
        self._models, self.keeper, self._desk = models, keeper, desk
        self._chores: set[asyncio.Task[Any]] = set()
        self._farewells: set[asyncio.Task[Any]] = set()
        self._one_analysis = asyncio.Lock()
        # Loaded now, as loading for one lane would hold up the others.
        self._senses: dict[str, Callable[[Start, Mapping[str, Model]], Sense]] = {
            kind: getattr(importlib.import_module(f"quietmark.{module}.club.stream"), name)
            for kind, (task, module, name) in _SENSES.items()
            if task in all_sports()
        }
        for model in models.values():
            if any(model.card.task == task for task, _, _ in _SENSES.values()):
                model.load_networks()

    def open(self, start: Start) -> Stream:
        """A new stream, or the one that this sensor had before its connection broke."""
        if stream := self.streams.get(start.stream):
            if not stream.start.is_same_stream(start):
                raise Refusal("That stream is open with other settings. Choose a new stream id.")
            return stream
        if start.kind not in self._senses:
            raise Refusal(f"This service was built without the task for {start.kind} streams.")
        sense = self._senses[start.kind](start, self._models)
        for other in list(self.streams.values()):
            if other.start.lane == start.lane and other.connection is None:
                self.end(other)
        if len(self.streams) >= limits.STREAMS:
            raise Busy(f"{limits.STREAMS} streams are open, which is the limit. End one first.")
        spool = self.keeper.spool_for(start, sense) if start.athlete else None
        stream = self.streams[start.stream] = Stream(start, sense, spool, time.monotonic())
        return stream

    def is_open(self, stream: Stream) -> bool:
        return self.streams.get(stream.start.stream) is stream

    def publish(self, stream: Stream, events: list[Event]) -> None:
        stream_id = stream.start.stream
        watchers = [watcher for watcher in self.watchers if watcher.stream == stream_id]
        if watchers and ((trace := stream.trace()) or events):
            for watcher in watchers:
                watcher.tell({"type": "feedback", "events": events, "trace": trace})

    def end(self, stream: Stream) -> asyncio.Task[list[Event]]:
        """The task gives the last events once the stream is in the history."""
        del self.streams[stream.start.stream]
        events = []
        with contextlib.suppress(Refusal):
            events = stream.finish(time.monotonic())
        farewell = self._begin(self._see_off(stream, events))
        self._farewells.add(farewell)
        farewell.add_done_callback(self._farewells.discard)
        return farewell

    def lanes(self) -> dict[str, Any]:
        return {"type": "lanes", "lanes": [each.describe() for each in self.streams.values()]}

    async def run(self) -> None:
        self._begin(self._look_after_disk())
        for tick in itertools.count():
            await asyncio.sleep(_TICK_S)
            for stream in list(self.streams.values()):
                self._attend(stream, time.monotonic())
            if self.watchers and tick % _TICKS_PER_LIST == 0:
                lanes = self.lanes()
                for watcher in self.watchers:
                    watcher.tell(lanes)

    async def close(self) -> None:
        """Keep the open streams, for their sensors' return or the page's first look at them."""
        for chore in self._chores - self._farewells:
            chore.cancel()
        await asyncio.gather(*self._farewells, return_exceptions=True)
        while self.streams:
            _, stream = self.streams.popitem()
            with contextlib.suppress(Refusal):
                stream.pause(time.monotonic())
            if stream.spool:
                self.keeper.keep(stream.spool, may_return=True)

    async def _look_after_disk(self) -> None:
        while True:
            await asyncio.sleep(_DISK_S)
            try:
                await asyncio.to_thread(self.keeper.attend)
            except Exception:  # the next second may go better
                logging.getLogger("bentoml.quietmark").exception("A stream could not be kept")

    def _attend(self, stream: Stream, now_s: float) -> None:
        try:
            if events := stream.advance(now_s):
                stream.unsent += events
            self.publish(stream, events)
            if now_s - stream.active_s <= limits.STREAM_IDLE_S:
                return
        except Refusal:
            pass
        except Exception:  # one stream's fault must not stop the clock for all
            logging.getLogger("bentoml.quietmark").exception("A stream failed")
        self.end(stream)

    async def _see_off(self, stream: Stream, events: list[Event]) -> list[Event]:
        ended: Event = {"kind": "ended", "recording": None}
        if spool := stream.spool:
            ended["recording"] = await asyncio.to_thread(self.keeper.keep, spool)
            if self.keeper.is_unkept(spool):
                ended["text"] = _UNKEPT
        self.publish(stream, events := [*events, ended])
        if ended["recording"] and "text" not in ended:
            self._begin(self._analyse(ended["recording"]))
        return events

    async def _analyse(self, recording_id: str) -> None:
        async with self._one_analysis:
            with contextlib.suppress(Refusal, OSError):
                await asyncio.to_thread(self._desk.analyse, recording_id)

    def _begin(self, chore: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task
