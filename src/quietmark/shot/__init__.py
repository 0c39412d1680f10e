"""Give feedback on shots, from an IMU or an aim trace."""

COMMAND = "shots"
