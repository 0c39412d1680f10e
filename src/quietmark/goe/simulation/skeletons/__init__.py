"""Skaters' skeletons as a pose network would report them, from physics and key poses alone."""
