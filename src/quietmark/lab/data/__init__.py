"""Recordings on their way to examples: adding, validating, splitting and preprocessing."""
