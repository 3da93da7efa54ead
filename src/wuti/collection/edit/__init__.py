"""Changes that people make, each of which can be undone."""
