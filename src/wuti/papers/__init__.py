"""The two papers' methods as parts for your own experiments. Most follow scikit-learn's conventions."""

import lazy_loader

# The names in __init__.pyi load on first use, so that `--method strokes` does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
