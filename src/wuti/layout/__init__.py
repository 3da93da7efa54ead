"""Boxes, lines, sections and reading order."""
