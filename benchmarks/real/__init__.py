"""Scores on the public recordings, a module for each task."""
