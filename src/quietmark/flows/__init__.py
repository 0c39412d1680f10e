"""Prefect flows: one for each step of the pipeline, shared by all tasks."""
