"""Collections: a folder with a SQLite database of works, pages and characters."""
