"""What runs in the lab alone."""
