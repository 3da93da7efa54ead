"""Finds works and characters by their text or by their hand."""
