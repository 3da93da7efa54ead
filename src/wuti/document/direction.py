"""Reading directions."""

from enum import StrEnum


class Direction(StrEnum):
    AUTO = "auto"
    """Columns from the right; a single row from the right."""
    COLUMNS_FROM_RIGHT = "columns-rtl"
    COLUMNS_FROM_LEFT = "columns-ltr"
    ROWS_FROM_RIGHT = "rows-rtl"
    ROWS_FROM_LEFT = "rows-ltr"
