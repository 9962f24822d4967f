"""Files as users have them, read into documents or rows. Each format loads on first use."""

from clsearch.formats.dates import parse_date
from clsearch.formats.options import ReadOptions
from clsearch.formats.reading import read, read_document, read_table, read_text
from clsearch.formats.rows import Row

__all__ = ["ReadOptions", "Row", "parse_date", "read", "read_document", "read_table", "read_text"]
