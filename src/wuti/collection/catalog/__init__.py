"""A curator's catalog, and how it is applied."""
