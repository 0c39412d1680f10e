"""BrainVision and EEGLAB recordings, through MNE. Each may lie in several files."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from quietmark.errors import Refusal
from quietmark.readers.eog import matlab
from quietmark.readers.eog.channels import Channel, Channels, Choose, Label
from quietmark.readers.files import as_utf8, check_values, damaged, first_bytes
from quietmark.readers.signals import Marker

_HEADER_OF = {".vhdr": ".vhdr", ".vmrk": ".vhdr", ".eeg": ".vhdr", ".set": ".set", ".fdt": ".set"}
_NAMED_FILE = re.compile(r"^\s*(?:Data|Marker)File\s*[=:]\s*(.*?)\s*$", re.MULTILINE | re.I)
_HEADER_BYTES = 1_000_000
_BREAKS = ("boundary", "New Segment")


def is_eeg(path: Path) -> bool:
    return path.suffix.lower() in _HEADER_OF


def files_of(path: Path) -> list[Path]:
    """The header of the recording that this file is part of, then the files that it names."""
    if not is_eeg(path):
        return [path]
    suffix = _HEADER_OF[path.suffix.lower()]
    header = path if path.suffix.lower() == suffix else path.with_suffix(suffix)
    if not header.is_file():
        raise Refusal(f"{path.name} is only a part of a recording. Give {header.name} with it.")
    names = _brainvision_names(header) if suffix == ".vhdr" else _eeglab_names(header)
    # A header must not lead to anything but its own neighbours.
    if absent := [n for n in names if Path(n).name != n or not header.with_name(n).is_file()]:
        raise Refusal(f"{header.name} needs {absent[0][:80]} beside it. Give all of its files.")
    return [header, *map(header.with_name, names)]


def only_recording(files: Sequence[Path]) -> Path:
    """The file to read, of those that make up one recording."""
    headers = [path for path in files if path.suffix.lower() in _HEADER_OF.values()]
    main = (headers or files)[0]
    own = {path.name for path in files_of(main)} if len(files) > 1 else {main.name}
    if len(files) > len(own) or not {path.name for path in files} <= own:
        raise Refusal(f"Give one EOG file, not {len(files)}.")
    return main


def read_eeg(path: Path, choose: Choose) -> Channels:
    import mne

    header, *others = files_of(path)
    for other in others:
        first_bytes(other)
    is_brainvision = header.suffix.lower() == ".vhdr"
    kind = "BrainVision" if is_brainvision else "EEGLAB"
    with (
        damaged(header.name, f"a continuous {kind} recording"),
        warnings.catch_warnings(action="ignore"),
        mne.use_log_level("critical"),
    ):
        raw = (mne.io.read_raw_brainvision if is_brainvision else mne.io.read_raw_eeglab)(header)
        volts = [each["unit"] == mne.io.constants.FIFF.FIFF_UNIT_V for each in raw.info["chs"]]
        labels = [Label(n, "uV" if v else None) for n, v in zip(raw.ch_names, volts, strict=True)]
        chosen = choose(labels)
        check_values(header.name, len(chosen) * raw.n_times)
        samples = raw.get_data(chosen) * np.where(volts, 1e6, 1)[chosen, None]
    rate_hz, markers = float(raw.info["sfreq"]), []
    for onset_s, text in zip(raw.annotations.onset, raw.annotations.description, strict=True):
        if not text.startswith(_BREAKS):
            markers.append(Marker(float(onset_s), " ".join(text.split("/", 1)[-1].split())))
        elif (at := round(onset_s * rate_hz)) > 0:
            # What lies on either side of a cut is no one fixation.
            samples[:, max(0, at - round(0.05 * rate_hz)) : at + round(0.05 * rate_hz)] = np.nan
    channels = [Channel(labels[at], own, rate_hz) for at, own in zip(chosen, samples, strict=True)]
    return Channels(kind, channels, markers)


def _brainvision_names(header: Path) -> list[str]:
    text = as_utf8(first_bytes(header, _HEADER_BYTES)).decode()
    return [name for name in _NAMED_FILE.findall(text) if name]


def _eeglab_names(header: Path) -> list[str]:
    from scipy.io import loadmat

    matlab.check_version(header)
    with damaged(header.name, "an EEGLAB recording"):
        content = loadmat(header, variable_names=["EEG", "data"], simplify_cells=True)
        data = content.get("EEG", content)["data"]
    if not isinstance(data, str):
        return []
    renamed = header.with_suffix(".fdt")  # as MNE does, after a user renamed both files
    is_renamed = Path(data).name == data and not header.with_name(data).exists()
    return [renamed.name if is_renamed and renamed.exists() else data]
