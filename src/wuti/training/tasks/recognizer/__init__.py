"""Trains the recogniser, and learns the language model."""
