"""The `gaze-study` stage: where judges and skaters look."""

from pathlib import Path

from quietmark.core.recording import Recording
from quietmark.gaze.study import gaze_study


def run_study(raw: Path, simulated: Path, folder: Path) -> None:
    """On the workspace's own viewers once it has any, and on simulated ones until then."""
    viewers = (Recording.open(path) for path in raw.glob("gaze/[!.]*") if path.is_dir())
    has_own = any(not viewer.about.excluded for viewer in viewers)
    answer = gaze_study(raw if has_own else simulated)
    (folder / "study.json").write_text(answer.model_dump_json(indent=1), encoding="utf-8")
    (folder / "index.html").write_text(answer.report(), encoding="utf-8")
