"""Analyses pages and stores them, or analyses stored pages again."""
