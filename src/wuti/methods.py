"""The ways to find characters, and to tell their script."""

from enum import StrEnum


class Method(StrEnum):
    NEURAL = "neural"
    STROKES = "strokes"
    STRUCTURE = "structure"


class Segmentation(StrEnum):
    DETECTOR = "detector"
    PROJECTION = "projection"


class Format(StrEnum):
    """What a collection can be exported as."""

    CSV = "csv"
    PARQUET = "parquet"
    PAGE = "page"
    ALTO = "alto"
    IIIF = "iiif"
    CORPUS = "corpus"


LOCAL_SERVER = "http://localhost:8000"
"""Where `python -m http.server` would serve an IIIF export."""
