"""Suggests what single characters say."""
