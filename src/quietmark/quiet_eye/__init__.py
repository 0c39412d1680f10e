"""Quiet Eye in archery from EOG, after Söğüt et al. (2025)."""
