"""Rows become documents."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, TypeVar

from clsearch.document import LITERAL, RECORD_KEYS, Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats import columns, exports
from clsearch.formats.dates import AmbiguousDateError, optional_date, order_shown_by
from clsearch.formats.options import DateOrder
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.uniqueness import UniqueIds
from clsearch.formats.values import as_doi, as_json, as_language, as_list, as_text

T = TypeVar("T")


@dataclass(frozen=True)
class _Plan:
    """What to do with each column. Worked out once per header, since most rows share one."""

    export: exports.Export | None
    fields: Mapping[str, list[str]]
    metadata_names: Mapping[str, str]
    lists: frozenset[str]


class Records:
    """Reads the rows of one file as documents with distinct ids."""

    def __init__(self, source: Source, rows: Callable[[], Iterable[Row | Problem]], *, is_grid: bool) -> None:
        self._source = source
        self._options = source.options
        self._rows = rows
        self._is_grid = is_grid
        self._plan = lru_cache(maxsize=512)(self._make_plan)

    def __iter__(self) -> Iterator[Document | Problem]:
        unmet = dict(self._options.fields)
        header: tuple[str, ...] = ()
        with UniqueIds() as ids:
            for row in self._rows():
                if isinstance(row, Problem):
                    yield row
                    continue
                if unmet:
                    header = tuple(row.cells)
                    unmet = {f: name for f, name in unmet.items() if not columns.named_columns(name, header)}
                item, has_id = self.read(row)
                yield from [item] if isinstance(item, Problem) else ids.admit(item, is_given=has_id)
        for field in unmet.keys() - {"text"} if header else ():
            yield Problem(self._source.name, str(columns.no_such_column(field, header, unmet)))

    def read(self, row: Row) -> tuple[Document | Problem, bool]:
        """Also tells whether the row had an id of its own."""
        given_id = None
        try:
            if row.cells.get(LITERAL) is True:
                return self._literal(row), True
            cells, plan = self._planned(row)
            given_id = _take(cells, plan.fields["id"], _nonblank)
            return self._document(row, cells, plan, given_id), given_id is not None
        except ClsearchError as error:
            return Problem(row.location, str(error), given_id), False

    def _literal(self, row: Row) -> Document:
        document, prefix = Document.from_record(row.cells), self._options.id_prefix
        return replace(
            document,
            id=prefix + document.id,
            references=tuple(each if as_doi(each) else prefix + each for each in document.references),
            source=self._source.origin,
            location=row.location,
        )

    def _planned(self, row: Row) -> tuple[dict[str, Any], _Plan]:
        header = tuple(row.cells)
        plan = self._plan(header)
        if plan.export is None:
            return dict(row.cells), plan
        cells = plan.export.convert(row.cells)
        for wanted in self._options.fields.values():
            cells |= {column: row.cells[column] for column in columns.named_columns(wanted, header)}
        return cells, self._plan(tuple(cells))

    def _make_plan(self, header: tuple[str, ...]) -> _Plan:
        chosen = self._options.fields
        renamed = {
            column: name
            for name, wanted in chosen.items()
            if name not in columns.FIELDS
            for column in columns.named_columns(wanted, header)[:1]
        }
        names: dict[str, str] = {}
        taken = {*header, *renamed.values()}
        for column in header:
            name = renamed.get(column, as_text(column))
            if self._is_grid and name.lower() not in taken and (columns.holds_list(name) or name == "DOI"):
                name = name.lower()
            # Exported and read again, a usual name that --field passed over would be taken for the field.
            passed_over = (chosen and columns.usual_field(name)) or (column not in renamed and name in chosen)
            if name in RECORD_KEYS or passed_over or name in names.values():
                name = f"original_{name}"
                while name in taken or name in names.values():
                    name = f"original_{name}"
            names[column] = name
        return _Plan(
            export=exports.recognise(header),
            fields={field: columns.columns_for(field, header, chosen) for field in columns.FIELDS},
            metadata_names=names,
            lists=frozenset(c for c in header if self._is_grid and columns.holds_list(names[c])),
        )

    def _document(self, row: Row, cells: dict[str, Any], plan: _Plan, given_id: str | None) -> Document:
        text = "\n\n".join(
            filter(None, [_nonblank(cells.pop(column, None)) for column in plan.fields["text"]])
        )
        title = _take(cells, plan.fields["title"], _nonblank) or ""
        if not plan.fields["text"] and (
            not title or "text" in self._options.fields or _has_prose(cells, title)
        ):
            raise columns.no_such_column("text", list(row.cells), self._options.fields)
        if not (text := text or title):
            raise ClsearchError("it has no text")
        date = _take(cells, plan.fields["date"], self._date)
        references = _take(cells, plan.fields["references"], self._references) or ()
        lang = _take_language(cells, plan.fields["lang"])
        page_starts, hidden = _take_offsets(cells, len(text))
        metadata = {
            plan.metadata_names[column]: as_list(value) if column in plan.lists else as_json(value)
            for column, value in cells.items()
            if value != "" or not self._is_grid
        }
        document_id = self._options.id_prefix + (given_id or self._derived_id(row, title, text))
        _settle_doi(metadata, given_id, document_id)
        return Document(
            id=document_id,
            text=text,
            title=title,
            lang=lang,
            date=date,
            references=references,
            metadata=metadata,
            page_starts=page_starts,
            hidden=hidden,
            source=f"{self._source.origin}#{row.sheet}" if row.sheet else self._source.origin,
            location=row.location,
        )

    @cached_property
    def _file_id(self) -> PurePosixPath:
        return PurePosixPath(self._source.id)

    def _derived_id(self, row: Row, title: str, text: str) -> str:
        """Holds while rows are added or sorted, as a row number would not."""
        content = f"{self._file_id}\0{row.sheet}\0{title}\0{text}"
        return f"{self._file_id.name}#{hashlib.blake2b(content.encode(), digest_size=6).hexdigest()}"

    def _references(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, list):
            value = [item.get("id") or item.get("doi") if isinstance(item, dict) else item for item in value]
        cited = as_list(value)
        if isinstance(value, str) and len(cited) == 1 and not as_doi(cited[0]):
            by_comma = [part.strip() for part in cited[0].split(",") if part.strip()]
            cited = cited if any(" " in part for part in by_comma) else by_comma
        return tuple([as_doi(item) or self._options.id_prefix + item for item in cited])

    def _date(self, value: Any) -> str | None:
        text = as_text(value)
        try:
            return optional_date(text, self._options.date_order)
        except AmbiguousDateError:
            if self._date_order is None:
                raise ClsearchError(
                    f"the date {text!r} could have the day or the month first, and the file's other dates "
                    "do not settle it; add --date-order dmy or --date-order mdy"
                ) from None
            return optional_date(text, self._date_order)

    @cached_property
    def _date_order(self) -> DateOrder | None:
        """The one order that the file's dates show. Costs a second pass, so asked only when needed."""
        shown: set[DateOrder | None] = set()
        for row in self._rows():
            if isinstance(row, Row):
                cells, plan = self._planned(row)
                shown.update(order_shown_by(as_text(cells[column])) for column in plan.fields["date"])
        shown.discard(None)
        return shown.pop() if len(shown) == 1 else None


def _take(cells: dict[str, Any], candidates: list[str], convert: Callable[[Any], T]) -> T | None:
    """Removes cells until one has a value. What is left over becomes metadata."""
    for column in candidates:
        if value := convert(cells.pop(column, None)):
            return value
    return None


def _nonblank(value: Any) -> str:
    text = as_text(value)
    return "" if text.isspace() else text


def _take_language(cells: dict[str, Any], candidates: list[str]) -> str | None:
    """A cell such as "language": "Python" is no fault; it stays, as metadata."""
    for column in candidates:
        written = _nonblank(cells.get(column))
        code = as_language(written[:40])
        if code or not written:
            cells.pop(column, None)
        if code:
            return code
    return None


def _take_offsets(cells: dict[str, Any], length: int) -> tuple[tuple[int, ...], tuple[tuple[int, int], ...]]:
    """The page starts and hidden spans of an exported record. Other values of those names stay."""

    def ascending(offsets: Any) -> bool:
        whole = isinstance(offsets, list) and all(type(offset) is int for offset in offsets)
        return whole and all(a <= b for a, b in pairwise([0, *offsets, length]))

    pages = cells.pop("page_starts") if ascending(cells.get("page_starts")) else ()
    spans = cells.get("hidden_spans")
    if isinstance(spans, list) and all(ascending(span) and len(span) == 2 for span in spans):
        return tuple(pages), tuple((start, end) for start, end in cells.pop("hidden_spans"))
    return tuple(pages), ()


def _has_prose(cells: dict[str, Any], title: str) -> bool:
    """Whether a field of unknown name may be the text, so that the title must not stand in for it."""
    return any(
        isinstance(value, str) and len(value) > len(title) and " " in value for value in cells.values()
    )


def _settle_doi(metadata: dict[str, Any], given_id: str | None, document_id: str) -> None:
    """References to DOIs are lower-case and unprefixed, so a document that has one must offer that form."""
    if "doi" in metadata:
        if isinstance(metadata["doi"], str):
            metadata["doi"] = as_doi(metadata["doi"]) or metadata["doi"]
    elif given_id and (doi := as_doi(given_id)) and doi != document_id:
        metadata["doi"] = doi
