"""An 8 s 1080p clip, decoding included, against VGG16 over its 240 frames.

python benchmarks/goe_speed.py [MODEL]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from quietmark import api
from quietmark.goe.simulation.jumps import film_skater
from quietmark.readers.signals import SIMULATED_TAG

FRAMES, REPEATS = 240, 3
# A process of its own, so that its peak memory is the command's. Linux only.
COMMAND = """
import sys
from quietmark import api
api.goe(sys.argv[1], model=sys.argv[2]).model_dump_json()
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3)
"""


def full_hd(folder: Path) -> tuple[Path, float]:
    """A simulated jump, enlarged, with grain and a broadcast's bit rate; and its take-off."""
    draft = next(film_skater(folder, seed=7, number=0, jumps=1)).draft
    path, skipped = folder / "1080p.mp4", 15
    grain = np.random.default_rng(0).integers(0, 6, (1080 + FRAMES, 1920), np.uint8)
    with av.open(str(draft.files[0])) as source, av.open(str(path), "w") as target:
        target.metadata["comment"] = SIMULATED_TAG
        stream = target.add_stream("libx264", 30, {"preset": "superfast"})
        stream.width, stream.height, stream.bit_rate = 1920, 1080, 12_000_000
        for number, frame in enumerate(list(source.decode(video=0))[skipped:][:FRAMES]):
            planes = frame.to_ndarray(width=1920, height=1080)
            planes[:1080] = np.minimum(planes[:1080], 250) + grain[number:][:1080]
            target.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        target.mux(stream.encode(None))
    return path, float(draft.details["takeoff_s"]) - skipped / 30


def timed_s(job, *arguments, **options) -> tuple[float, object]:
    started_s = time.perf_counter()
    result = job(*arguments, **options)
    return time.perf_counter() - started_s, result


def vgg16_s() -> float:
    import keras

    network = keras.applications.VGG16(include_top=False, weights=None, input_shape=(224, 224, 3))
    batch = np.zeros((8, 224, 224, 3), np.float32)
    network.predict_on_batch(batch)
    return sum(timed_s(network.predict_on_batch, batch)[0] for _ in range(FRAMES // len(batch)))


def main(folder: Path, scratch: Path) -> None:
    path, takeoff_s = full_hd(scratch)
    times_s, found = {}, {"clip_mb": round(path.stat().st_size / 1e6, 1)}
    for name, options in {"marked": {"takeoff_s": takeoff_s}, "unmarked": {}}.items():
        runs = [timed_s(api.goe, path, model=folder, **options) for _ in range(REPEATS)]
        if runs[0][1].goe is None:
            sys.exit(f"The clip was not graded, so there is nothing to time. {runs[0][1].reason}")
        times_s[name] = float(np.median([took_s for took_s, _ in runs]))
    command = [sys.executable, "-c", COMMAND, str(path), str(folder)]
    times_s["unmarked, in a new process"], peak_mb = timed_s(subprocess.check_output, command)
    found |= {"peak_mb": round(float(peak_mb)), "vgg16_s": round(vgg16_s(), 2)}
    for name, took_s in times_s.items():
        found[name] = {"s": round(took_s, 2), "times_faster": round(found["vgg16_s"] / took_s, 1)}
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    model = api.find_models("goe", sys.argv[1] if sys.argv[1:] else None).get("goe-2a")
    if model is None:
        sys.exit("No GOE model is at hand. Run `make repro`, or name a model folder.")
    with tempfile.TemporaryDirectory() as scratch:
        main(model.folder, Path(scratch))
