"""Gaze from eye trackers' exports and from tables."""
