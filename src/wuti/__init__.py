"""Names the script of Chinese calligraphy from a photo or scan.

>>> import wuti
>>> wuti.identify("leaf.jpg").script  # doctest: +SKIP
<Script.RUNNING: 'running'>
"""

from importlib import import_module
from typing import TYPE_CHECKING

from wuti.document.errors import WutiError
from wuti.document.scripts import Script

if TYPE_CHECKING:
    from wuti.api import Identification, Page, identify, identify_each
    from wuti.collection.catalog.rows import read_catalog
    from wuti.collection.collection import Collection
    from wuti.document.direction import Direction
    from wuti.document.results import Character, Characters, Role, Section, Status, Verdict
    from wuti.hands.attribution import attribute
    from wuti.hands.comparison import compare

__version__ = "0.2.0"
__all__ = [
    "Character",
    "Characters",
    "Collection",
    "Direction",
    "Identification",
    "Page",
    "Role",
    "Script",
    "Section",
    "Status",
    "Verdict",
    "WutiError",
    "attribute",
    "compare",
    "identify",
    "identify_each",
    "read_catalog",
]

_LAZY_MODULES = (
    "wuti.document.direction",
    "wuti.document.results",
    "wuti.api",
    "wuti.hands.attribution",
    "wuti.hands.comparison",
    "wuti.collection.collection",
)


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `wuti --help` does not wait for NumPy and onnxruntime.
    if name in __all__:
        for module in map(import_module, _LAZY_MODULES):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'wuti' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
