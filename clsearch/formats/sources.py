"""Where bytes come from: files, folders, gzip and standard input."""

import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast

from clsearch.errors import ClsearchError, Problem
from clsearch.formats import limits
from clsearch.formats.decoding import BOM, encoding_of, telling_sample, undecodable
from clsearch.formats.options import ReadOptions
from clsearch.formats.values import as_text

STDIN = "-"
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
_OWN_REPORT = b'<meta name="generator" content="clsearch">'


class Source:
    """One file, which can be opened any number of times, also at once."""

    def __init__(self, path: str | Path, options: ReadOptions) -> None:
        self.options = options
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on "~WRL1.tmp")
        self._is_stdin = str(path) == STDIN
        self.is_pipe = self._is_stdin or self.path.is_fifo()
        self._spool: IO[bytes] | None = None
        self._outermost: _Cursor | None = None
        self.name = "standard input" if self._is_stdin else as_text(str(path))
        """As the user wrote it, for messages."""
        self.origin = "stdin" if self.is_pipe else as_text(os.path.realpath(self.path))
        self.size = 0 if self.is_pipe else self.path.stat().st_size

    @property
    def id(self) -> str:
        return self.origin if self.is_pipe else file_id(self.path, self.options.id_root)

    @property
    def ending(self) -> str:
        """Such as "csv" for "pumps.CSV.gz"."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix.removeprefix(".")

    @property
    def position(self) -> int:
        """How many of the stored bytes have been read."""
        return min(self._outermost.position, self.size) if self._outermost else 0

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, unpacked if they are gzip."""
        with self._stored() as stored:
            cursor = _Cursor(stored)
            if self._outermost is None or self._outermost.closed:
                self._outermost = cursor
            with io.BufferedReader(cursor, 1 << 16) as stream:
                packed = stream.peek(2).startswith(b"\x1f\x8b")
                yield cast(IO[bytes], _BoundedGzip(stream, cursor)) if packed else stream

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read_bytes(self, limit: int) -> bytes:
        if self.size <= limit:
            with self.open() as stream:
                data = io.BytesIO()
                while data.tell() <= limit and (block := stream.read(limits.MB)):
                    data.write(block)
            if data.tell() <= limit:
                return data.getvalue()
        raise limits.too_large("the file", limit)

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        with self.open() as stream:
            sample = telling_sample(stream)
        return encoding_of(sample) if sample else "utf_8"

    def read_text(self) -> str:
        """All the characters as stored: line ends and a UTF-8 byte-order mark stay."""
        data = self.read_bytes(limits.UNPACKED_BYTES)
        try:
            text = data.decode(self.encoding)
        except UnicodeError:
            raise ClsearchError(undecodable(self.encoding)) from None
        if text.count("\0") > max(len(text) // 100, 1):
            raise ClsearchError("it holds binary data, not text")
        return as_text(text)

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Text past any byte-order mark. A bad byte becomes a surrogate, and so spoils only its record."""
        encoding = self.encoding
        with self.open() as stream:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            if text.read(1) != BOM:
                text.seek(0)
            yield text

    def lines(self) -> Iterator[str]:
        """Lines of any convention, each ending in "\\n"."""
        with self.open_text() as text:
            while line := text.readline(limits.RECORD_CHARS):
                if len(line) == limits.RECORD_CHARS:
                    raise limits.too_large("a line", limits.RECORD_CHARS)
                yield line

    def close(self) -> None:
        if self._spool:
            self._spool.close()

    @contextmanager
    def _stored(self) -> Iterator[IO[bytes]]:
        if not self.is_pipe:
            with self.path.open("rb", buffering=0) as file:
                yield file
            return
        if self._spool is None:
            # A pipe can be read only once. What outgrows memory goes to a file that has no name.
            self._spool = SpooledTemporaryFile(64 * limits.MB)  # noqa: SIM115 (closed by `close`)
            if self._is_stdin:
                shutil.copyfileobj(sys.stdin.buffer, self._spool)
            else:
                with self.path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, self._spool)
        yield self._spool


def file_id(path: Path, root: Path | None = None) -> str:
    """The same however the file is named and wherever the command runs, and no other file's."""
    path = path.parent.resolve() / path.name
    roots = (each.resolve() for each in (root, Path.home(), Path(path.anchor)) if each)
    return as_text(path.relative_to(next(filter(path.is_relative_to, roots))).as_posix())


class _Cursor(io.RawIOBase):
    """A position of its own in a file that others may be reading too."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._file.seek(self.position)
        self.position = self._file.seek(offset, whence)
        return self.position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self.position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class _BoundedGzip(gzip.GzipFile):
    """Refuses a file that unpacks out of all proportion, as soon as it begins to."""

    def __init__(self, stream: IO[bytes], cursor: _Cursor) -> None:
        super().__init__(fileobj=stream, mode="rb")
        self._cursor = cursor

    def read(self, size: int | None = -1) -> bytes:
        self._check()
        return super().read(size)

    def read1(self, size: int = -1) -> bytes:
        self._check()
        return super().read1(size)

    def _check(self) -> None:
        if self.tell() > max(limits.GZIP_RATIO * self._cursor.position, limits.RECORD_CHARS):
            raise ClsearchError(f"it unpacks to over {limits.GZIP_RATIO} times its size; unpack it first")


def find_sources(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Source | Problem]:
    """Every file that the paths name or hold, once, in a fixed order."""
    seen: set[str] = set()

    def visit(path: str | Path, named: bool = False) -> Iterator[Source | Problem]:
        try:
            source = Source(path, options)
            if source.origin in seen and source.origin != "stdin":
                return
            seen.add(source.origin)
            if str(path) == STDIN or not source.path.is_dir():
                if named or not _is_own_report(source):
                    yield source
                return
            children = sorted(child for child in source.path.iterdir() if not _is_clutter(child))
        except OSError as error:
            yield Problem(as_text(str(path)), error.strerror or str(error))
            return
        if named and not children:
            yield Problem(source.name, "the folder holds no files")
        for child in children:
            yield from visit(child)

    for path in paths:
        yield from visit(path, named=True)


def _is_own_report(source: Source) -> bool:
    """It quotes the text that was checked, and would be found as its source."""
    if source.path.suffix.lower() not in (".html", ".htm"):
        return False
    with source.path.open("rb") as file:
        return _OWN_REPORT in file.read(200)


def _is_clutter(path: Path) -> bool:
    """What systems and office programs leave in folders, and what is no stored file at all."""
    special = path.exists() and not (path.is_file() or path.is_dir())
    return special or path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER
