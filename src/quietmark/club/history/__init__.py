"""The club's athletes, recordings and results: SQLite, with the devices' files beside it."""
