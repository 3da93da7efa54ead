"""集字: sets a text from characters that others wrote."""
