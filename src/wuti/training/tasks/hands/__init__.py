"""Trains and measures the hand embedding."""
