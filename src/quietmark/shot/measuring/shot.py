"""All that is known of one shot, as the answer's JSON holds it."""

from typing import Literal

from pydantic import BaseModel

Cause = Literal["aim", "hold", "release"]
CAUSES: tuple[Cause, ...] = ("aim", "hold", "release")


class Impact(BaseModel):
    """Where the shot landed. It has no score on the target of an unknown event."""

    x_mm: float | None
    y_mm: float | None
    score: float | None
    shot_angle_deg: float
    good: bool | None
    inner_ten: bool | None = None


class Landing(BaseModel):
    """Where the shot would have landed from a centred hold. Pairs are to the right and up."""

    offset_deg: tuple[float, float]
    release_deg: tuple[float, float]  # the part of it that the release added to the hold's sway
    usual_deg: float  # how far out this shooter's shots have come so far, on average
    x_mm: float | None = None
    y_mm: float | None = None
    score: float | None = None


class Shot(BaseModel):
    """A value is None where it cannot be given, and `reason` says why."""

    fired_s: float | None
    series: int = 1
    sighter: bool = False
    number: int | None = None  # match shots count from 1, and so do sighters
    since_last_s: float | None = None
    aiming_s: float | None = None
    poor: bool | None = None
    cause: Cause | None = None
    direction: str | None = None
    remedy: str | None = None
    points_lost: float | None = None
    cause_shares: dict[Cause, float] | None = None
    landing: Landing | None = None
    p_good_before: float | None = None
    p_good_after: float | None = None
    warned: bool | None = None
    expected_shot_angle_deg: float | None = None
    expected_score: float | None = None
    score_interval: tuple[float, float] | None = None
    trigger_error: bool | None = None
    trigger_deg: float | None = None
    movement_error: bool | None = None
    movement_deg: float | None = None
    steadiness_percent: float | None = None
    inner_steadiness_percent: float | None = None
    in_ten_percent: float | None = None
    in_inner_ten_percent: float | None = None
    hold_radius_deg: float | None = None
    trace_length_deg: float | None = None
    release_speed_dps: float | None = None
    release_shift_deg: float | None = None
    follow_through_deg: float | None = None
    # The same lengths on the target, where its distance is known.
    trigger_mm: float | None = None
    movement_mm: float | None = None
    hold_radius_mm: float | None = None
    trace_length_mm: float | None = None
    release_speed_mm_s: float | None = None
    release_shift_mm: float | None = None
    follow_through_mm: float | None = None
    cant_deg: float | None = None  # the top of the gun leans to the right
    recoil: bool | None = None
    impact: Impact | None = None
    reason: str | None = None

    @property
    def name(self) -> str:
        return f"{'Sighter' if self.sighter else 'Shot'} {self.number}"
