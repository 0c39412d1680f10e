"""Examples, candidates, metrics and the model card. They run in the lab alone."""
