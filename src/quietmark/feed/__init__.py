"""The sensor's side of a live stream: where samples come from, and how they are sent."""
