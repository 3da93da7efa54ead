"""Names the script of Chinese calligraphy from a photo or scan.

>>> import wuti
>>> wuti.identify("leaf.jpg").script  # doctest: +SKIP
<Script.RUNNING: 'running'>
"""

from importlib import import_module
from typing import TYPE_CHECKING

from wuti.errors import WutiError
from wuti.scripts import Script

if TYPE_CHECKING:
    from wuti.collection.catalog import read_catalog
    from wuti.curation import Collection
    from wuti.layout.direction import Direction
    from wuti.pipeline.hands import attribute, compare
    from wuti.pipeline.identification import Identification, Page, identify, identify_each
    from wuti.results import Character, Characters, Role, Section, Status, Verdict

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
    "wuti.layout.direction",
    "wuti.results",
    "wuti.pipeline.identification",
    "wuti.pipeline.hands",
    "wuti.curation",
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
