"""Splits, search, validation, export, tracking and the registry."""
