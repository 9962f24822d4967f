"""The options of every command that takes a file."""

import codecs
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import DateOrder, ReadOptions

Command = Callable[..., None]


def option(metavar: str, description: str) -> Any:
    return typer.Option(metavar=metavar, help=description, rich_help_panel="Reading files")


def read_options(
    field: Annotated[
        list[str] | None,
        option("FIELD=COLUMN", "The column that holds a field, such as text=Beschreibung. Repeatable."),
    ] = None,
    sheet: Annotated[str | None, option("NAME", "Read only this sheet of a workbook.")] = None,
    format: Annotated[
        str | None, option("ENDING", "Read the input as this type, such as csv or jsonl.")
    ] = None,
    encoding: Annotated[
        str | None, option("NAME", "The encoding, such as koi8-r, if it is not recognised.")
    ] = None,
    date_order: Annotated[
        str | None, option("dmy|mdy", "How to read 03/04/2020 where the file does not settle it.")
    ] = None,
    id_prefix: Annotated[str, option("TEXT", "Put this before every id and reference.")] = "",
    id_root: Annotated[
        Path | None, option("FOLDER", "Make files' ids relative to this folder, not your home folder.")
    ] = None,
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
        fields=columns(field or []),
        id_prefix=id_prefix,
        id_root=id_root,
        date_order=cast(DateOrder | None, date_order),
        encoding=encoding,
        format=format,
        sheet=sheet,
    )


def reads(*only: str) -> Callable[[Command], Command]:
    """Gives a command the options of `read_options`, or those named, and hands it the result as `options`."""
    shared = [
        each.replace(kind=each.KEYWORD_ONLY)
        for each in inspect.signature(read_options).parameters.values()
        if each.name in only or not only
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            options = read_options(**{each.name: given.pop(each.name) for each in shared})
            command(**given, options=options)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]
        run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        return run

    return decorate


reads_documents = reads()
reads_tables = reads("field", "sheet", "format", "encoding")


def columns(assignments: Iterable[str]) -> dict[str, str]:
    """What --field says."""
    found = {}
    for assignment in assignments:
        field, _, column = (part.strip() for part in assignment.partition("="))
        if not field or not column:
            raise ClsearchError(f"--field takes FIELD=COLUMN, such as text=Beschreibung, not {assignment!r}")
        found["date" if field.lower() == "year" else field.lower()] = column
    return found


def meant_ids(
    given: Sequence[str], held: Callable[[list[str]], Collection[str]], root: Path | None
) -> list[str]:
    """Where something is no id that is `held`, but the path of a file whose id is, it stands for that."""
    from clsearch.formats.sources import file_id

    known = held(list(given))
    of_files = {each: file_id(Path(each), root) for each in given if each not in known}
    known = held(list(of_files.values()))
    return [of_files[each] if of_files.get(each) in known else each for each in given]


def documents_of(items: Iterable[Document | Problem], problems: list[Problem]) -> Iterator[Document]:
    """Streams the documents, and adds the rest to `problems`."""
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
        else:
            yield item
