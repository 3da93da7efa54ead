"""Lines, sections and reading order."""
