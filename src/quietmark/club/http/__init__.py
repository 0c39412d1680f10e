"""The HTTP and WebSocket routes, and their guard. They are thin: the work is done elsewhere."""
