"""A file in, a typed recording in known units out."""
