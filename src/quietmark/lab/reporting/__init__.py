"""The scores, plots and pages of a run."""
