"""What several sports need in order to train. It runs in the lab alone."""
