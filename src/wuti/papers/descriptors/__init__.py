"""The features of the two papers, computed on ink masks."""
