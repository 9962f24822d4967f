"""The options of every command that takes a file."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import DateOrder, ReadOptions


def _option(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Reading files")


FieldOption = Annotated[
    list[str] | None,
    _option(
        "--field", "FIELD=COLUMN", "The column that holds a field, such as text=Beschreibung. Repeatable."
    ),
]
IdPrefixOption = Annotated[str, _option("--id-prefix", "TEXT", "Put this before every id and reference.")]
IdRootOption = Annotated[
    Path | None,
    _option("--id-root", "FOLDER", "Make files' ids relative to this folder, not your home folder."),
]
DateOrderOption = Annotated[
    str | None,
    _option("--date-order", "dmy|mdy", "How to read 03/04/2020 where the file does not settle it."),
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "NAME", "The encoding, such as koi8-r, if it is not recognised.")
]
FormatOption = Annotated[
    str | None, _option("--format", "ENDING", "Read the input as this type, such as csv or jsonl.")
]
SheetOption = Annotated[str | None, _option("--sheet", "NAME", "Read only this sheet of a workbook.")]


def read_options(
    field: list[str] | None = None,
    *,
    id_prefix: str = "",
    id_root: Path | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    sheet: str | None = None,
) -> ReadOptions:
    """The options as typed, checked before any file is opened."""
    if date_order not in (None, "dmy", "mdy"):
        raise ClsearchError(f"--date-order must be dmy or mdy, not {date_order!r}")
    if id_root and not id_root.is_dir():
        raise ClsearchError(f"--id-root {id_root} is not a folder")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ClsearchError(f"--encoding {encoding} is unknown; try utf-8, cp1251 or cp1252") from None
    return ReadOptions(
        fields=dict(map(_field_and_column, field or [])),
        id_prefix=id_prefix,
        id_root=id_root,
        date_order=cast(DateOrder | None, date_order),
        encoding=encoding,
        format=format,
        sheet=sheet,
    )


def documents_of(items: Iterable[Document | Problem], problems: list[Problem]) -> Iterator[Document]:
    """Streams the documents, and adds the rest to `problems`."""
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
        else:
            yield item


def _field_and_column(assignment: str) -> tuple[str, str]:
    field, _, column = (part.strip() for part in assignment.partition("="))
    if not field or not column:
        raise ClsearchError(f"--field takes FIELD=COLUMN, such as text=Beschreibung, not {assignment!r}")
    return "date" if field.lower() == "year" else field.lower(), column
