"""`POST /api/one-shot`: feedback on a few seconds of raw IMU samples."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from quietmark.core.club import QuickRoute
from quietmark.core.model import Model
from quietmark.core.streams import to_array
from quietmark.readers.signals import IMU_COLUMNS
from quietmark.shot.options import StreamOptions

MOST_ROWS = 10_000


class OneShot(StreamOptions):
    rate_hz: float = Field(gt=0)
    simulated: bool = False
    fired_s: float | None = Field(None, description="Without it, the shot is found by its shock.")
    rows: list[list[float]] = Field(
        max_length=MOST_ROWS,
        description=f"From 3 s before the shot to 1 s after it: {', '.join(IMU_COLUMNS)}.",
    )


def _judge(request: OneShot, models: Mapping[str, Model]) -> dict[str, Any]:
    from quietmark.shot.live import judge_one

    rows = to_array(request.rows, IMU_COLUMNS)
    shot, model = judge_one(
        models=models,
        time_s=rows[:, 0],
        gyro_dps=rows[:, 1:4],
        acc_g=rows[:, 4:],
        **request.model_dump(exclude={"rows"}),
    )
    return {"model": model and model.info, "shot": shot}


ONE_SHOT = QuickRoute(
    "one-shot", "Feedback on one shot, from a few seconds of raw IMU samples.", OneShot, _judge
)
