"""EOG from amplifiers' files and from tables."""
