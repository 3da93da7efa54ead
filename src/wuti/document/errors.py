"""What can go wrong. Every message is one line, fit to show to a user."""


class WutiError(Exception):
    """The base of every error that wuti raises on purpose."""


class ImageError(WutiError):
    """A file or picture cannot be read."""


class RefusedError(ImageError):
    """A server will not give a picture, and asking again would not help."""


class ModelError(WutiError):
    """A model folder is missing, damaged or from a later release."""


class CorpusError(WutiError):
    """A corpus is not laid out as documented, or lacks what the job needs."""


class TrainingError(WutiError):
    """Training cannot start or go on."""


class TableError(WutiError):
    """A catalog or other table cannot be read, or could be read in two ways."""


class HeaderError(TableError):
    """A table lacks a column, or has it twice."""


class TextError(WutiError):
    """A file of known texts cannot be used."""


class CollectionError(WutiError):
    """A collection cannot be opened, or cannot do what was asked."""


class NotFoundError(CollectionError):
    """No work, page or character has that number."""


class ConflictError(CollectionError):
    """Something else has changed what an edit was about to change."""


class StorageError(CollectionError):
    """The database cannot be read or written now, as when the disk is full. What was stored is safe."""


class ClusterError(WutiError):
    """A Dask cluster cannot be reached, or cannot give the results of a local run."""
