"""The script of a character, and of many together."""
