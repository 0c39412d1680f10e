"""How far a dart misses, from the hand's wobble."""
