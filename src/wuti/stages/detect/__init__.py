"""Finds the boxes of characters and stamps."""
