"""JSON Lines, and JSON as a list of records, a page of results or a single record."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from clsearch.errors import ClsearchError, Problem
from clsearch.formats import columns, limits
from clsearch.formats.decoding import undecodable
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import is_unicode

_DECODER = json.JSONDecoder(strict=False)  # a tab or line break typed inside a string is plain enough
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a]*")


def read_lines(source: Source) -> Iterator[Row | Problem]:
    """A record on each line, so that a bad line costs only itself."""
    for number, line in enumerate(source.lines(), 1):
        location = f"{source.name}:{number}"
        if not (line := line.strip(" \t\n,\ufeff\x1a")):
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            yield Problem(location, _explained(error))
        else:
            yield from _rows(value, line, location, source)


def read_values(source: Source) -> Iterator[Row | Problem]:
    """Values in any layout. A list streams, since database dumps are one list of many gigabytes."""
    with source.open_text() as text:
        for value, written, line in _values(text):
            yield from _rows(value, written, f"{source.name}:{line}", source)


def _values(text: IO[str]) -> Iterator[tuple[Any, str, int]]:
    buffer, start, line, is_list_open = "", 0, 1, False
    while True:
        gap = _BETWEEN_RECORDS.match(buffer, start)
        assert gap
        is_list_open = "[" in gap[0] or (is_list_open and "]" not in gap[0])
        is_list_open &= not gap[0].rstrip().endswith("]")
        line, start = line + gap[0].count("\n"), gap.end()
        try:
            value, end = _DECODER.raw_decode(buffer, start)
        except (ValueError, RecursionError) as error:
            pending = len(buffer) - start
            if _may_be_cut_short(error) and (more := text.read(max(pending, limits.MB))):
                if pending >= limits.RECORD_CHARS:
                    raise limits.too_large(f"the record at line {line}", limits.RECORD_CHARS) from None
                buffer, start = buffer[start:] + more, 0
                continue
            if pending or is_list_open:
                line += buffer.count("\n", start, getattr(error, "pos", start))
                cause = _explained(error) if pending else "the list is never closed"
                raise ClsearchError(f"reading stopped at line {line}: {cause}") from None
            return
        yield value, buffer[start:end], line
        line, start = line + buffer.count("\n", start, end), end


def _may_be_cut_short(error: Exception) -> bool:
    """Whether more of the file could mend it: the fault lies in the buffer's last token."""
    if not isinstance(error, json.JSONDecodeError):
        return False
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos < len("\\ud83d\\ude00 ")


def _explained(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return str(limits.too_deep())
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "not valid JSON (a number is too long)"


def _rows(value: Any, written: str, location: str, source: Source) -> Iterator[Row | Problem]:
    if not (written.isascii() or is_unicode(written)):
        yield Problem(location, undecodable(source.encoding))
        return
    records = _records_in(value, source)
    for number, record in enumerate(records, 1):
        where = location if len(records) == 1 else f"{location}, record {number}"
        if isinstance(record, dict):
            yield Row(record, where)
        else:
            yield Problem(where, 'a record must be an object, such as {"id": "1", "text": "..."}')


def _records_in(value: Any, source: Source) -> list[Any]:
    """The value itself, or the records that it only wraps: {"results": [...]} or {"id": {...}}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if rows := _transposed(value):
        return rows
    if "text" in value or _is_record(value, source):
        return [value]
    lists = [
        inner for inner in value.values() if isinstance(inner, list) and inner and type(inner[0]) is dict
    ]
    if wrapped := [inner for inner in lists if _is_record(inner[0], source)]:
        # A list of things that have only names, such as facets, may stand beside the records.
        texts = [
            inner for inner in wrapped if columns.columns_for("text", list(inner[0]), source.options.fields)
        ]
        return [record for inner in texts or wrapped[:1] for record in inner]
    if value and all(_is_record(inner, source) for inner in value.values()):
        return [{"id": key} | inner for key, inner in value.items()]
    return lists[0] if len(lists) == 1 and len(value) <= 2 and "title" not in value else [value]


def _transposed(value: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table by columns, as data frames write it: {"text": {"0": "a", "1": "b"}}."""
    if not all(isinstance(column, dict) and all(map(str.isdecimal, column)) for column in value.values()):
        return []
    numbers = dict.fromkeys(number for column in value.values() for number in column)
    return [
        {name: column[number] for name, column in value.items() if number in column} for number in numbers
    ]


def _is_record(value: Any, source: Source) -> bool:
    """Whether it has a text or title of its own; a wrapper's own title does not count."""
    if not isinstance(value, dict):
        return False
    named = [name for name, cell in value.items() if isinstance(cell, str)]
    if "text" in source.options.fields:
        return bool(columns.named_columns(source.options.fields["text"], list(value)))
    wraps = any(
        isinstance(value.get(name), list) for name in ("results", "documents", "records", "items", "data")
    )
    return not wraps and any(columns.usual_field(name) in ("text", "title") for name in named)
