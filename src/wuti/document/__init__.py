"""Scripts, boxes, errors, and the page record with its JSON form."""
