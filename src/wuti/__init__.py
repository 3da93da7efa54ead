"""Reads Chinese calligraphy from a photo or scan, and names its script.

>>> import wuti
>>> wuti.identify("leaf.jpg").script  # doctest: +SKIP
<Script.RUNNING: 'running'>
"""

import lazy_loader

__version__ = "0.3.0"

# The names in __init__.pyi load on first use, so that `wuti --help` does not wait for NumPy and onnxruntime.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
