"""From files, PDFs, IIIF and pictures in memory to pixels, and from files to tables."""
