"""How large and how deep input may be. docs/formats.md states the same figures."""

from clsearch.errors import ClsearchError

MB = 1 << 20

FILE_BYTES = 1024 * MB
"""A PDF, workbook or word-processor file, pictures included."""
UNPACKED_BYTES = 512 * MB
"""Text or XML that is held in memory whole, after any unpacking."""
RECORD_CHARS = 64 * MB
"""One line or record of a file that streams. Such a file may be of any size."""
GZIP_RATIO = 500
"""Text packs about 4:1 and repetitive exports about 50:1; gzip's own ceiling is 1,032:1."""
NESTING = 250
"""Levels of JSON, XML or HTML."""
PDF_PAGES = 20_000
SHEET_CELLS = 50_000_000
"""Rows times columns, up to the last filled cell."""


def too_large(what: str, limit: int) -> ClsearchError:
    return ClsearchError(f"{what} is over the limit of {limit // MB} MB; split it into smaller parts")


def too_deep() -> ClsearchError:
    return ClsearchError(f"it is nested deeper than the limit of {NESTING} levels")
