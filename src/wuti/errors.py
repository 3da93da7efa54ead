"""What can go wrong. Every message is one line, fit to show to a user."""


class WutiError(Exception):
    """The base of every error that wuti raises on purpose."""


class ImageError(WutiError):
    """A file or picture cannot be read."""


class ModelError(WutiError):
    """A model folder is missing, damaged or from a later release."""


class CorpusError(WutiError):
    """A corpus is not laid out as documented, or lacks what the job needs."""


class TrainingError(WutiError):
    """Training cannot start or go on."""
