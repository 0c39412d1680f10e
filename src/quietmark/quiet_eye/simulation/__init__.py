"""Simulated recordings with known answers. They are made in the lab alone."""
