"""Tells one calligrapher's hand from another's, as far as that can be done."""
