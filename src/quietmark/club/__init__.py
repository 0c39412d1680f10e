"""What a coach runs: the service, its page, live streams and the history."""
