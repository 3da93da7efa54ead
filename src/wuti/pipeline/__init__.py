"""One page end to end, and many pages in parallel."""
