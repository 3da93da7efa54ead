"""Many pages in parallel."""
