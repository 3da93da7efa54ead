"""Scores the script of each character."""
