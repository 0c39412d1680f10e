"""The HTTP and WebSocket routes. They are thin: the work is in the modules beside this."""
