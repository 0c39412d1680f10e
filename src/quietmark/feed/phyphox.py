"""A phone that runs phyphox, through its remote interface."""

import itertools
import logging
import math
import time
from collections.abc import Iterator
from typing import Any

import httpx
import numpy as np

from quietmark.core.streams import PACKET_ROWS
from quietmark.errors import Refusal
from quietmark.feed.source import PACKET_S, Packet, Source, describe, rate_of
from quietmark.readers.tables.motion_headings import GRAVITY_MS2

_SCALES = {"gyroscope": math.degrees(1), "accelerometer": 1 / GRAVITY_MS2}
_SAMPLES_TO_LEARN_FROM = 50
_PATIENCE_S = 60
# Readings are not drawn across a longer silence of the accelerometer.
_BRIDGED_S = 0.1

logger = logging.getLogger("quietmark")


def open_phone(address: str) -> Source:
    try:
        phone = _Phone(address if "://" in address else f"http://{address}")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        if isinstance(error, Refusal):
            raise
        raise Refusal(
            f"No phyphox answers at {address}. In the experiment's menu choose 'Allow remote "
            "access', and give the address that it shows."
        ) from error
    packets, head = phone.packets(), []
    for packet in packets:
        head.append(packet)
        if len(times_s := [row[0] for each in head for row in each.rows]) >= _SAMPLES_TO_LEARN_FROM:
            return Source(describe(6, rate_of(times_s)), itertools.chain(head, packets))
    raise Refusal("The phone sent too few samples. Start the experiment on it, and try again.")


class _Phone:
    def __init__(self, address: str) -> None:
        self._client = httpx.Client(base_url=address, timeout=2, trust_env=False)
        inputs = {each["source"]: each for each in self._get("/config")["inputs"]}
        self._buffers = {}
        for sensor in _SCALES:
            outputs = inputs.get(sensor, {}).get("outputs", [])
            names = {axis: name for output in outputs for axis, name in output.items()}
            if not names.keys() >= set("txyz"):
                raise Refusal(
                    f"The experiment on the phone has no {sensor}. Add a simple experiment with "
                    "the gyroscope and the accelerometer (with g), at rate 0."
                )
            self._buffers[sensor] = [names[axis] for axis in "txyz"]
        # What the phone measured before now is no part of the stream.
        now = self._get("/get", {names[0]: "" for names in self._buffers.values()})
        self._session = now["status"]["session"]
        self._since_s = {
            sensor: (now["buffer"][names[0]]["buffer"] or [None])[0] or 0.0
            for sensor, names in self._buffers.items()
        }
        self._waiting = {sensor: np.empty((0, 4)) for sensor in _SCALES}
        if not now["status"]["measuring"]:
            self._get("/control", {"cmd": "start"})

    def packets(self) -> Iterator[Packet]:
        heard_s = time.monotonic()
        while (asked_s := time.monotonic()) - heard_s < _PATIENCE_S:
            try:
                if not self._poll():
                    logger.warning("The phone has gone on to another experiment.")
                    return
            except (httpx.HTTPError, ValueError, KeyError):
                pass  # the next answer brings what this one missed
            rows = self._pair()
            for first in range(0, len(rows), PACKET_ROWS):
                heard_s = asked_s
                yield Packet(rows[first : first + PACKET_ROWS].tolist())
            time.sleep(max(0, asked_s + PACKET_S - time.monotonic()))
        logger.warning("The phone has sent nothing for %d s.", _PATIENCE_S)

    def _poll(self) -> bool:
        query: dict[str, str] = {}
        for sensor, (times, *axes) in self._buffers.items():
            # The phone takes the logarithm of a threshold, so none may be 0.
            since_s = max(self._since_s[sensor], 1e-9)
            query |= {times: f"{since_s}"} | dict.fromkeys(axes, f"{since_s}|{times}")
        reply = self._get("/get", query)
        if reply["status"]["session"] != self._session:
            return False
        for sensor, names in self._buffers.items():
            columns = [reply["buffer"][name]["buffer"] for name in names]
            rows = np.array(list(zip(*columns, strict=False)), dtype=float).reshape(-1, 4)
            # After a clear or a restart it sends everything, whatever was asked.
            rows = rows[rows[:, 0] > self._since_s[sensor]]
            if len(rows):
                self._since_s[sensor] = float(rows[-1, 0])
                rows[:, 1:] *= _SCALES[sensor]
                self._waiting[sensor] = np.concatenate([self._waiting[sensor], rows])
        return True

    def _pair(self) -> np.ndarray:
        """The gyroscope's samples that the accelerometer has caught up with."""
        gyro, acc = self._waiting.values()
        if not len(gyro) or not len(acc):
            return np.empty((0, 7))
        ready = gyro[gyro[:, 0] <= acc[-1, 0]]
        kept = max(0, np.searchsorted(acc[:, 0], gyro[-1, 0]) - 1)
        self._waiting = dict(zip(_SCALES, (gyro[len(ready) :], acc[kept:]), strict=True))
        ready = ready[acc[np.searchsorted(acc[:, 0], ready[:, 0]), 0] - ready[:, 0] <= _BRIDGED_S]
        between = [np.interp(ready[:, 0], acc[:, 0], axis) for axis in acc[:, 1:].T]
        return np.column_stack([ready, *between])

    def _get(self, path: str, query: dict[str, str] | None = None) -> Any:
        return self._client.get(path, params=query).raise_for_status().json()
