"""MATLAB files: BIOPAC's export, or named vectors with their times or their rate."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.clock import sample
from quietmark.readers.eog.channels import Channel, Channels, Choose, heading_label, label
from quietmark.readers.files import check_values, damaged, first_bytes, listed
from quietmark.readers.tables.time_columns import SECONDS

_RATE = re.compile(r"fs|srate|rate_hz|sampl(e|ing)_?rate", re.IGNORECASE)
_TIME = re.compile(r"(t|time|x)_(s|sec)", re.IGNORECASE)


def check_version(path: Path) -> None:
    if first_bytes(path).startswith(b"MATLAB 7.3"):
        raise Refusal(f"{path.name} is in MATLAB's 7.3 format. Save it again with '-v7'.")


def read_mat(path: Path, choose: Choose, rate_hz: float | None) -> Channels:
    from scipy.io import loadmat, whosmat

    check_version(path)
    with damaged(path.name, "a MATLAB file"), path.open("rb") as file:
        flat = {n: shape for n, shape, kind in whosmat(file) if kind not in ("cell", "struct")}
        check_values(path.name, sum(map(math.prod, flat.values())))
        content = loadmat(file, variable_names=list(flat))
        if {"data", "labels", "isi", "isi_units"} <= set(flat):
            return _biopac(content, choose)
        return _vectors(path.name, {name: content[name] for name in flat}, choose, rate_hz)


def _biopac(content: dict[str, Any], choose: Choose) -> Channels:
    labels = [label(*pair) for pair in zip(content["labels"], content["units"], strict=True)]
    rate_hz = round(1 / (content["isi"].item() * SECONDS[content["isi_units"].item().strip()]), 9)
    start_s = float(np.ravel(content.get("start_sample", 0))[0]) / rate_hz
    return Channels(
        "BIOPAC MATLAB export",
        [
            Channel(labels[at], content["data"][:, at].astype(float), rate_hz, start_s)
            for at in choose(labels)
        ],
    )


def _vectors(name: str, content: dict[str, Any], choose: Choose, rate_hz: float | None) -> Channels:
    numeric = {n: v.squeeze().astype(float) for n, v in content.items() if v.dtype.kind in "iuf"}
    vectors = {n: value for n, value in numeric.items() if value.ndim == 1 and len(value) > 1}
    time_s = next((vectors.pop(n) for n in list(vectors) if _TIME.fullmatch(n)), None)
    rate_hz = next((v.item() for n, v in numeric.items() if _RATE.fullmatch(n)), rate_hz)
    if not vectors:
        raise Refusal(
            f"{name} is not a BIOPAC export, and nothing says what is in its variables "
            f"({listed(list(content))}). Save each channel as a vector, with the rate as fs."
        )
    labels = [heading_label(variable) for variable in vectors]
    channels = []
    for at in choose(labels):
        samples = vectors[labels[at].name]
        if time_s is not None and len(time_s) == len(samples):
            timed = sample(name, time_s, samples[:, None])
            grid = timed.on_grid(name)[:, 0]
            channels.append(Channel(labels[at], grid, timed.rate_hz, float(timed.time_s[0])))
        elif rate_hz:
            channels.append(Channel(labels[at], samples, rate_hz))
        else:
            raise Refusal(f"{name} has neither time_s nor fs. Give --rate-hz.", needs=["rate_hz"])
    return Channels("MATLAB", channels)
