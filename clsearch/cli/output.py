"""Results go to standard output; progress and problems go to standard error. Users' text stays text."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import typer

from clsearch.errors import ClsearchError, Problem
from clsearch.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

PAGE = ("html", "htm", "xhtml")

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_INTERVAL = 5.0  # seconds between lines of progress where there is no terminal


def printable(text: object) -> str:
    """On one line, with terminal escapes and direction overrides spelled out."""
    return _CONTROLS.sub(
        lambda found: found[0].encode("unicode_escape").decode(), " ".join(str(text).split())
    )


def console() -> "Console":
    """Interprets no markup."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 110)


def print_json(value: Any) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(json_line(value).encode())


def json_line(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Column, Table

    table = Table(
        *(Column(printable(name), overflow="fold") for name in header),
        box=None,
        pad_edge=False,
        show_header=any(header),
    )
    for row in rows:
        table.add_row(
            *(
                f"{cell:.3f}" if isinstance(cell, float) else printable("" if cell is None else cell)
                for cell in row
            )
        )
    console().print(table)


def warn(message: object) -> None:
    print(printable(message), file=sys.stderr)


def note(*remarks: str) -> None:
    for remark in remarks:
        warn(f"note: {remark}")


def report(problems: Sequence[Problem]) -> None:
    """List what could not be done, and end with a failing status if there is any."""
    for problem in problems:
        warn(f"error: {problem}")
    if problems:
        raise typer.Exit(1)


def check_destination(
    option: str, path: Path | None, *inputs: str | Path | None, endings: Sequence[str] = ()
) -> None:
    """Before the work, not after it. With `endings`, one that names another format is refused."""
    from clsearch.formats.catalogue import FORMATS

    if path and endings and (ending := path.suffix.lower()[1:]) in FORMATS and ending not in endings:
        raise ClsearchError(f"{option} {path} would not be a .{ending} file; end its name in .{endings[0]}")
    if path and path.is_dir():
        raise ClsearchError(f"{option} {path} is a folder; name a file")
    if (
        path
        and path.is_file()
        and any(each and Path(each).exists() and path.samefile(each) for each in inputs)
    ):
        raise ClsearchError(f"{option} {path} would overwrite an input; name another file")


@contextmanager
def output_file(path: Path | None) -> Iterator[TextIO]:
    """Standard output for None or "-". A file is replaced only once all of it is written."""
    if path is None or str(path) == "-":
        sys.stdout.flush()
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as stream:
            yield stream
        return
    path = path.resolve()
    draft = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.{os.getpid()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        if draft != path:
            draft.replace(path)
    finally:
        if draft != path:
            draft.unlink(missing_ok=True)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Bars on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    from rich import progress as drawing
    from rich.console import Console

    columns = (
        drawing.TextColumn("{task.description}", markup=False),
        drawing.BarColumn(),
        drawing.MofNCompleteColumn(),
        drawing.TimeElapsedColumn(),
    )
    with drawing.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:
        tasks: dict[str, drawing.TaskID] = {}

        def draw(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(printable(task), total=total)
            bars.update(tasks[task], completed=done, total=total)

        yield draw


def _log_lines() -> Progress:
    announced: set[str] = set()
    last = time.monotonic()

    def log(task: str, done: int, total: int | None) -> None:
        nonlocal last
        if done == 0 and total is None and task not in announced:  # work that has no steps to report
            announced.add(task)
            warn(task)
        elif time.monotonic() - last >= _LOG_INTERVAL:
            warn(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))
        else:
            return
        last = time.monotonic()

    return log
