"""The open streams, the pages that watch them, and the clock that notices silence."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass, field
from typing import Any

from quietmark.club import limits
from quietmark.club.errors import Busy
from quietmark.club.live.keeper import Keeper
from quietmark.club.live.protocol import Start
from quietmark.club.live.stream import Stream
from quietmark.club.recordings import Recordings
from quietmark.core.catalogue import all_sports
from quietmark.core.model import Model
from quietmark.core.settings import Strict
from quietmark.core.streams import Event
from quietmark.errors import Refusal

_TICK_S = 0.05
_TICKS_PER_LIST = 10
_MOST_UNREAD = 100
_DISK_S = 1.0
_UNKEPT = (
    "Ended, but the disk is full. What was written is safe, and the rest follows once there is "
    "room: free some space before Quietmark is stopped."
)


@dataclass(eq=False)
class Watcher:
    stream: str | None = None
    outbox: asyncio.Queue[dict[str, Any] | None] = field(default_factory=asyncio.Queue)

    def tell(self, message: dict[str, Any]) -> None:
        """A page that falls behind is dropped, and comes back to the present by itself."""
        if self.outbox.qsize() <= _MOST_UNREAD:
            self.outbox.put_nowait(message if self.outbox.qsize() < _MOST_UNREAD else None)


class Hub:
    def __init__(self, models: Mapping[str, Model], keeper: Keeper, recordings: Recordings) -> None:
        self.streams: dict[str, Stream] = {}
        self.watchers: set[Watcher] = set()
        self.sensors = 0  # connections, whether or not they have started a stream
        self._models, self.keeper, self._recordings = models, keeper, recordings
        self._chores: set[asyncio.Task[Any]] = set()
        self._farewells: set[asyncio.Task[Any]] = set()
        self._one_analysis = asyncio.Lock()
        # Loaded now, as loading for one lane would hold up the others.
        self._kinds = {
            kind.name: (task, kind)
            for task, sport in all_sports().items()
            if (kind := sport.stream)
        }
        streamed = {task for task, _ in self._kinds.values()}
        for model in models.values():
            if model.card.task in streamed:
                model.load_networks()

    def open(self, start: Start) -> Stream:
        """A new stream, or the one that this sensor had before its connection broke."""
        if start.kind not in self._kinds:
            raise Refusal(
                f"This service was built without a task for streams of the kind {start.kind!r}. "
                f"It takes: {', '.join(self._kinds) or 'none'}."
            )
        task, kind = self._kinds[start.kind]
        settings = self._settings(start, kind.settings)
        start = start.with_settings(settings)
        if stream := self.streams.get(start.stream):
            if not stream.start.is_same_stream(start):
                raise Refusal("That stream is open with other settings. Choose a new stream id.")
            return stream
        adapter = kind.open(start.rate_hz, start.simulated, settings, self._models)
        for other in list(self.streams.values()):
            if other.start.lane == start.lane and other.connection is None:
                self.end(other)
        if len(self.streams) >= limits.STREAMS:
            raise Busy(f"{limits.STREAMS} streams are open, which is the limit. End one first.")
        spool = self.keeper.spool_for(start, task, adapter) if start.athlete else None
        stream = self.streams[start.stream] = Stream(start, adapter, spool, time.monotonic())
        return stream

    def kind_of(self, task: str) -> str | None:
        """The kind of stream that this task takes, if any."""
        return next((name for name, (own, _) in self._kinds.items() if own == task), None)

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

    def _settings(self, start: Start, own: type[Strict]) -> Strict:
        """A client may send another kind's settings along, and they are passed over."""
        known = {name for _, kind in self._kinds.values() for name in kind.settings.model_fields}
        foreign = known - own.model_fields.keys()
        sent = start.model_extra or {}
        return own.model_validate({name: sent[name] for name in sent if name not in foreign})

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
                await asyncio.to_thread(self._recordings.analyse, recording_id)

    def _begin(self, chore: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task
