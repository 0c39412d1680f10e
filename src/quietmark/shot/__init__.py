"""Shooting: a warning while aiming, and feedback after each shot."""

from quietmark.core.sport import Sport

SPORT = Sport(
    name="shot",
    package=__name__,
    command="shots",
    title="Shots",
    summary="Say where the points went, from an IMU, an aim trace or a target's file.",
    workspace_files=("disciplines.yaml",),
)
