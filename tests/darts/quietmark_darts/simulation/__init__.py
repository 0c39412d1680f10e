"""It runs in the lab alone."""
