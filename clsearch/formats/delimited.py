"""CSV and TSV, with any of the usual separators."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from clsearch.errors import Problem
from clsearch.formats import grids, limits
from clsearch.formats.decoding import undecodable
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import is_unicode

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 200


def read_delimited(source: Source, *, needs_text: bool = False) -> Iterator[Row | Problem]:
    return grids.under_header(split_lines(source), source.options.fields, needs_text=needs_text)


def _reader(lines: Iterable[str], separator: str, **dialect: Any) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, **dialect)


def split_lines(source: Source) -> Iterator[grids.Line | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARS))
    sample = list(islice(source.lines(), _SAMPLE_LINES))
    declared = _DECLARED.fullmatch(sample[0]) if sample else None
    separator = declared[1] if declared else _separator(sample, source)
    is_quoted = separator != "\t" or _tabs_are_quoted(source)
    latest = ""

    def lines() -> Iterator[str]:
        nonlocal latest
        for latest in source.lines():
            yield latest.rstrip("\x1a")

    reader = _reader(
        lines(), separator, strict=True, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    )
    if declared:
        next(reader)
    while True:
        first = reader.line_num + 1
        location = f"{source.name}:{first}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > first or latest.count('"') % 2:
                yield Problem(
                    location, f"a quotation mark is not closed; unread up to line {reader.line_num}"
                )
                continue
            cells = next(_reader([latest], separator))  # such as a space after the closing mark
        yield (
            (location, cells)
            if is_unicode("".join(cells))
            else Problem(location, undecodable(source.encoding))
        )


def _separator(sample: list[str], source: Source) -> str:
    """The one that gives a header of known names, and then the most rows of the header's width."""
    chosen = source.options.fields

    def fit(separator: str) -> tuple[bool, bool, float, int]:
        rows = [row for row in _reader(sample, separator) if any(map(str.strip, row))][: grids.OPENING_ROWS]
        if not rows:
            return False, False, 0, 0
        at = grids.find_header(list(map(grids.trimmed, rows)), chosen)
        header, widths = grids.trimmed(rows[at]), Counter(map(len, rows[at:]))
        share = widths[len(rows[at])] / len(rows) * (1 if at == 0 else 0.99)
        return (
            grids.has_text(header, chosen),
            len(header) > 1 and (at == 0 or share > 0.3),
            share,
            len(header),
        )

    return max(_NO_SEPARATOR + _SEPARATORS, key=fit)


def _tabs_are_quoted(source: Source) -> bool:
    """Spreadsheets quote the cells of a TSV file; programs mostly do not, and then a mark is just text."""
    with suppress(csv.Error):
        rows = _reader(source.lines(), "\t", strict=True)
        return not any("\n" in cell and "\t" in cell for row in rows for cell in row)
    return False
