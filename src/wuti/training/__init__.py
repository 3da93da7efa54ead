"""Building and measuring models. The only package that imports PyTorch."""
