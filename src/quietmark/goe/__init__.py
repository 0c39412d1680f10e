"""Grade a figure-skating jump from its clip."""
