"""The Bento and its container image."""
