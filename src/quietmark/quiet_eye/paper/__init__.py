"""The paper's own experiments and tables. They run in the lab alone."""
