"""The steps that a page goes through."""
