"""Chinese text: forms of characters, names of scripts, and transcriptions."""
