"""Fixations, areas of interest, heat maps, and the study of where judges and skaters look."""
