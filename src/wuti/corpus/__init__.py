"""The layout of labelled data on disk."""
