"""The paper's own models and tables. They run in the lab alone."""
