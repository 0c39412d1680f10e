"""Measure each arrow's Quiet Eye from EOG."""
