"""From one skater's skeletons to their jumps, measured."""
