"""Live streams: sensors send packets, and they and any watching page get feedback."""
