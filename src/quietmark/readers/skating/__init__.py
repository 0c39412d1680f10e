"""Video clips, and the judges' protocols."""
