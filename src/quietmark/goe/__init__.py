"""Grade a figure-skating jump from its clip, with its air time and height."""
