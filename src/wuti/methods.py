"""The ways to find characters, and to tell their script."""

from enum import StrEnum


class Method(StrEnum):
    NEURAL = "neural"
    STROKES = "strokes"
    STRUCTURE = "structure"


class Segmentation(StrEnum):
    DETECTOR = "detector"
    PROJECTION = "projection"
