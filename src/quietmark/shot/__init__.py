"""Shots: feedback before, after and across shots, from a gun-mounted IMU or an aim trace."""

COMMAND = "shots"
