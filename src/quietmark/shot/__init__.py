"""Shooting: a warning while aiming, and feedback after each shot."""

from quietmark.core.sport import Sport

SPORT = Sport(
    name="shot",
    package=__name__,
    command="shots",
    title="Shots",
    summary="Give feedback on shots, from an IMU or an aim trace.",
    workspace_files=("disciplines.yaml",),
)
