"""Chinese text: forms of characters, names of scripts, transcriptions and tables."""
