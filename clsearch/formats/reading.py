"""The ways into the reading layer: many documents, one document, rows, or bare text."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.catalogue import DELIMITED, TEXT, Format, format_of
from clsearch.formats.decoding import BOM
from clsearch.formats.options import DEFAULTS, ReadOptions
from clsearch.formats.prose import PARAGRAPH, Prose
from clsearch.formats.records import Records
from clsearch.formats.rows import Row
from clsearch.formats.sources import STDIN, Source, find_sources

_FAULTS = (ClsearchError, OSError, EOFError, zlib.error, UnicodeError)


def read(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULTS,
    progress: Callable[[int, int], None] | None = None,
) -> Iterator[Document | Problem]:
    """Streams the documents of files, folders and "-", and a Problem for whatever cannot be read.

    `progress` is given the bytes done and the bytes in all.
    """
    found = list(find_sources([paths] if isinstance(paths, str | Path) else paths, options))
    done, total = 0, sum(source.size for source in found if isinstance(source, Source))
    for source in found:
        if isinstance(source, Problem):
            yield source
            continue
        with closing(source):
            try:
                for item in _documents(source):
                    yield item
                    if progress:
                        progress(done + source.position, total)
            except _FAULTS as error:
                yield Problem(source.name, _explained(error))
        done += source.size
        if progress:
            progress(done, total)


def read_document(path: str | Path, options: ReadOptions = DEFAULTS) -> tuple[Document, list[Problem]]:
    """One file as one text. The records of a table are joined, unless there is only one."""
    with opened(path, options) as source:
        items = list(_documents(source))
        documents = [item for item in items if isinstance(item, Document)]
        problems = [item for item in items if isinstance(item, Problem)]
        if len(documents) > 1:
            joined = Prose(PARAGRAPH.join(document.content for document in documents))
            documents = [_whole_file(source, joined)]
    if not documents:
        raise ClsearchError(str(problems[0]))
    return documents[0], problems


def read_table(path: str | Path, options: ReadOptions = DEFAULTS) -> Iterator[Row]:
    """The rows of any tabular file, whatever its columns. A row that cannot be read is an error."""
    with opened(path, options) as source:
        format_ = format_of(source)
        format_ = DELIMITED if format_ == TEXT else format_
        if format_.shape == "prose":
            raise ClsearchError("it is not a table; give a CSV, TSV, XLSX, ODS, JSON or Parquet file")
        for row in format_.read(source):
            if isinstance(row, Problem):
                break
            yield row
        else:
            return
    raise ClsearchError(str(row))


def read_text(path: str | Path, options: ReadOptions = DEFAULTS, *, keep_bom: bool = False) -> str:
    """A file's characters, line ends as stored. With `keep_bom`, offsets are those of the stored file."""
    with opened(path, options) as source:
        text = source.read_text()
    return text if keep_bom else text.removeprefix(BOM)


@contextmanager
def opened(path: str | Path, options: ReadOptions) -> Iterator[Source]:
    """A single file, whose every fault is an error that names it."""
    try:
        with closing(Source(path, options)) as source:
            yield source
    except _FAULTS as error:
        name = "standard input" if str(path) == STDIN else path
        raise ClsearchError(f"{name}: {_explained(error)}") from error


def _explained(error: Exception) -> str:
    if isinstance(error, ClsearchError):
        return str(error)
    if isinstance(error, IsADirectoryError):
        return "it is a folder; name one file"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"it is damaged or cut short ({error})"


def _documents(source: Source) -> Iterator[Document | Problem]:
    format_ = format_of(source)
    items = _prose(source, format_) if format_.shape == "prose" else _records(source, format_)
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    if is_empty:
        raise ClsearchError("it holds no records")


def _records(source: Source, format_: Format) -> Records:
    if format_.shape == "grid":
        return Records(source, lambda: format_.read(source, needs_text=True), is_grid=True)
    return Records(source, lambda: format_.read(source), is_grid=False)


def _prose(source: Source, format_: Format) -> Iterator[Document | Problem]:
    prose: Prose = format_.read(source)
    if not prose.text.removeprefix(BOM).strip():
        scan = "it is a scan with no text, or its fonts name no letters; run text recognition (OCR) on it"
        raise ClsearchError(scan if prose.unread_pages else "it holds no text")
    document = _whole_file(source, prose)
    yield document
    if pages := prose.unread_pages:
        which = f"page {pages[0]} is" if len(pages) == 1 else f"pages {_ranges(pages)} are"
        message = f"{which} scanned or garbled and went unread; run text recognition (OCR) on the file"
        yield Problem(source.name, message, document.id)


def _whole_file(source: Source, prose: Prose) -> Document:
    document = Document(
        id=source.id,
        text=prose.text,
        title=prose.title,
        lang=prose.lang,
        metadata={"unread_pages": list(prose.unread_pages)} if prose.unread_pages else {},
        page_starts=prose.page_starts,
        hidden=prose.hidden,
        source=source.origin,
        location=source.name,
    )
    # Piped texts all have one name and one source, so each would replace the last.
    own_id = f"{document.id}#{document.digest()[:12]}" if source.is_pipe else document.id
    return replace(document, id=source.options.id_prefix + own_id)


def _ranges(numbers: Iterable[int]) -> str:
    """Such as "2, 5-9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
