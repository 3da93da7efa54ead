"""From files, PDFs and pictures in memory to pixels."""
