"""The ways to find characters, and to tell their script."""

from enum import StrEnum


class _Option(StrEnum):
    @classmethod
    def _missing_(cls, value: object) -> None:
        raise ValueError(f"{value!r} is not one of {', '.join(cls)}")


class Method(_Option):
    NEURAL = "neural"
    STROKES = "strokes"
    STRUCTURE = "structure"


class Segmentation(_Option):
    DETECTOR = "detector"
    PROJECTION = "projection"


class Format(_Option):
    """What a collection can be exported as."""

    CSV = "csv"
    PARQUET = "parquet"
    PAGE = "page"
    ALTO = "alto"
    IIIF = "iiif"
    CORPUS = "corpus"


LOCAL_SERVER = "http://localhost:8000"
"""Where `python -m http.server` would serve an IIIF export."""
