import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quietmark.errors import Refusal
from quietmark.goe.measuring.flight import measure_flight, slow_motion_of
from quietmark.readers.skating.video import describe_clip, read_clip, read_frames


def numbered(number):
    """Its grey level tells the frame, and a white corner tells which way up it is."""
    picture = np.full((48, 64, 3), 20 + 3 * (number % 75), np.uint8)
    picture[:12, :12] = 255
    return picture


def number_of(frames):
    middle = frames[:, frames.shape[1] // 2, frames.shape[2] // 2].mean(axis=-1)
    return np.round((middle - 20) / 3).astype(int).tolist()


def write(path, time_s, codec="libx264", rate=30, rotation=0, tags=None, **flips):
    flags = {"movflags": "use_metadata_tags"} if tags else {}
    with av.open(str(path), "w", options=flags) as container:
        container.metadata.update(tags or {})
        options = {"g": "10", "bf": "2", "crf": "4", "x265-params": "log-level=none"}
        stream = container.add_stream(codec, rate, options)
        stream.width, stream.height, stream.bit_rate = 64, 48, 2_000_000
        tick = Fraction(1, rate if path.suffix == ".avi" else 12000)
        stream.codec_context.time_base = tick
        if rotation or flips:
            stream.set_display_rotation(rotation, **flips)
        for number, moment_s in enumerate(time_s):
            frame = av.VideoFrame.from_ndarray(numbered(number), format="rgb24")
            frame.pts, frame.time_base = round(moment_s / tick), tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.mp4", "libx264", 24),
        ("a.mp4", "libx264", 240),
        ("a.mov", "libx265", 60),
        ("a.mkv", "libx264", 50),
        ("a.webm", "libvpx-vp9", 25),
        ("a.avi", "mpeg4", 25),
        ("a.avi", "libx264", 25),
        ("a.ts", "libx264", 30),
    ],
)
def test_the_frames_asked_for_come_back(tmp_path, name, codec, rate):
    clip = read_clip(write(tmp_path / name, np.arange(60) / rate, codec, rate))
    assert clip.rate_hz == pytest.approx(rate, rel=0.002)
    assert clip.duration_s == pytest.approx(60 / rate, rel=0.002)
    for wanted in ([0, 1, 2, 30], [59, 41, 41, 47], [39], list(range(60))):
        assert number_of(read_frames(clip, np.array(wanted) / rate, 64)) == wanted


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("flips", [{"hflip": True}, {"vflip": True}])
def test_a_mirrored_clip_is_shown_as_a_player_shows_it(tmp_path, rotation, flips):
    def first_frame(name, **display):
        clip = read_clip(write(tmp_path / name, np.arange(5) / 30, **display))
        return read_frames(clip, np.array([0.1]), 64)[0]

    # FFmpeg's own rule: turned anticlockwise first, and then flipped.
    turned = np.rot90(first_frame("plain.mp4"), rotation // 90)
    wanted = np.flip(turned, axis=1 if "hflip" in flips else 0)
    np.testing.assert_array_equal(first_frame("a.mp4", rotation=rotation, **flips), wanted)


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    time_s = np.concatenate([np.arange(30) / 60, 0.5 + np.arange(30) / 20])
    clip = read_clip(write(tmp_path / "phone.mp4", time_s))
    assert clip.time_s == pytest.approx(time_s, abs=1e-4)
    assert number_of(read_frames(clip, np.array([0.25, 1.0]), 64)) == [15, 40]
    assert measure_flight(clip, 0.25, 0.8, 1).error_s == pytest.approx((1 / 60 + 1 / 20) / 2, 0.01)


@pytest.mark.parametrize(
    ("rotation", "size", "corner"),
    [(90, (48, 64), (-3, 2)), (-90, (48, 64), (2, -3)), (180, (64, 48), (-3, -3))],
)
def test_a_rotation_tag_turns_the_picture_anticlockwise(tmp_path, rotation, size, corner):
    clip = read_clip(write(tmp_path / "a.mp4", np.arange(5) / 30, rotation=rotation))
    (frame,) = read_frames(clip, np.zeros(1), 64)
    assert (clip.width_px, clip.height_px) == size == frame.shape[1::-1]
    assert frame[corner].min() > 240


@pytest.mark.parametrize(("tag", "slower"), [("240.000000", 8), ("60", 1), ("nan", 1)])
def test_a_phones_capture_rate_gives_the_slow_motion(tmp_path, tag, slower):
    tags = {"com.android.capture.fps": tag}
    clip = read_clip(write(tmp_path / "a.mp4", np.arange(30) / 30, tags=tags))
    assert (slow_motion_of(clip, None), slow_motion_of(clip, 2)) == (slower, 2)


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8", ".ffconcat"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{folder}/other.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "playlist"],
)
def test_a_file_cannot_name_another_to_be_read(tmp_path, monkeypatch, suffix, text):
    monkeypatch.chdir(tmp_path)
    assert describe_clip(write(tmp_path / "other.ts", np.arange(30) / 30))["frames"] == 30
    path = tmp_path / f"upload{suffix}"
    path.write_text(text.format(folder=tmp_path))
    with pytest.raises(Refusal, match="no MP4"):
        describe_clip(path)


def test_a_name_is_not_taken_for_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "other.mp4", np.arange(9) / 30)
    shutil.move(write(tmp_path / "own.mp4", np.arange(5) / 30), "concat:other.mp4")
    assert describe_clip(type(tmp_path)("concat:other.mp4"))["frames"] == 5


def test_one_frame_is_no_clip(tmp_path):
    with pytest.raises(Refusal, match="no moving picture"):
        read_clip(write(tmp_path / "a.mp4", [0]))


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    return write(tmp_path_factory.mktemp("clips") / "intact.mkv", np.arange(40) / 30)


@given(st.floats(0, 1), st.binary(max_size=40), st.booleans())
def test_a_damaged_clip_is_read_or_refused(intact, place, noise, cut_short):
    data = intact.read_bytes()
    at = int(place * len(data))
    path = intact.with_name("damaged.mkv")
    path.write_bytes(data[:at] + noise + (b"" if cut_short else data[at + len(noise) :]))
    try:
        clip = read_clip(path)
        frames = read_frames(clip, clip.time_s, 32)
    except Refusal as refusal:
        assert "damaged.mkv" in str(refusal)
    else:
        assert len(frames) == len(clip.time_s) and (np.diff(clip.time_s) > 0).all()


def test_real_clips_with_odd_timestamps(real_data):
    for name in ("gaze/findwho/videos/012.mp4", "gaze/lund2013_video/triple_jump.avi"):
        clip = read_clip(real_data / name)
        assert 23 < clip.rate_hz < 31
        early, late = read_frames(clip, np.array([1.0, clip.duration_s]), 64).astype(int)
        assert np.abs(early - late).mean() > 1
