"""Making, opening and locking an embedded index."""

import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from clsearch.errors import ClsearchError
from clsearch.stores.embedded.catalogue import SCHEMA, connect, read_state, write_state
from clsearch.stores.embedded.view import EmbeddedView, Snapshot
from clsearch.stores.embedded.writer import EmbeddedWriter
from clsearch.stores.protocol import Replacement, Settings, Statistics, check_format, no_index

_LOCK_WAIT = 30  # seconds
_LOCK, _NEXT = "writer.lock", "catalogue.next"


class EmbeddedStore:
    def __init__(self, root: Path, name: str) -> None:
        self._folder = root / name
        self._catalogue = self._folder / "catalogue.sqlite"
        self._snapshot: Snapshot | None = None

    @property
    def location(self) -> str:
        return str(self._folder)

    def describe(self) -> dict[str, Any]:
        size = sum(path.stat().st_size for path in self._folder.rglob("*") if path.is_file())
        return {"kind": "embedded", "megabytes": round(size / 1e6, 1)}

    def exists(self) -> bool:
        return self._catalogue.exists()

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self._folder.parent.glob(f"*/{self._catalogue.name}"))

    def drop(self) -> None:
        if not self.exists():
            raise no_index(self)
        with self._locked():
            self._catalogue.unlink()  # from here on there is no index, whatever else is left
            for folder in ("segments", _NEXT):
                shutil.rmtree(self._folder / folder, ignore_errors=True)
            self._remove_leftovers()
        with suppress(OSError):  # the folder stays if it holds anything else
            (self._folder / _LOCK).unlink(missing_ok=True)
            self._folder.rmdir()

    def create(self, settings: Settings, blobs: Mapping[str, bytes]) -> None:
        self._claim()
        with self._locked():
            if self.exists():
                return
            self._remove_leftovers()
            draft = self._catalogue.with_suffix(".draft")
            with connect(draft) as database:
                database.executescript(SCHEMA)
                database.executemany("INSERT INTO blobs VALUES (?, ?)", blobs.items())
                empty = asdict(Statistics(0, {}, {}))
                write_state(
                    database, settings=asdict(settings), statistics=empty, generation=uuid.uuid4().hex
                )
            draft.rename(self._catalogue)

    @contextmanager
    def reading(self) -> Iterator[EmbeddedView]:
        with self._opened() as database:
            view = self._view(database)
            self._snapshot = view.snapshot
            yield view

    @contextmanager
    def writing(self) -> Iterator[EmbeddedWriter]:
        with self._opened() as database, self._locked():
            writer = EmbeddedWriter(database, self._folder, self._snapshot)
            writer.sweep()
            yield writer

    @contextmanager
    def replacing(self) -> Iterator[Replacement]:
        self._claim()
        draft = EmbeddedStore(self._folder, _NEXT)
        with self._locked():
            shutil.rmtree(draft._folder, ignore_errors=True)
            try:
                yield Replacement(draft, freeze=lambda: False)  # the lock has kept writers out all along
                self._take_over(draft)
            finally:
                shutil.rmtree(draft._folder, ignore_errors=True)

    def _take_over(self, draft: "EmbeddedStore") -> None:
        """The draft's catalogue is copied in as one transaction, so readers see the old index or the new."""
        (self._folder / "segments").mkdir(exist_ok=True)
        for segment in list(draft._folder.glob("segments/*")):
            segment.rename(self._folder / "segments" / segment.name)
        if not self.exists():
            draft._catalogue.rename(self._catalogue)
            return
        with connect(draft._catalogue) as new, connect(self._catalogue) as database:
            new.backup(database)
            EmbeddedWriter(database, self._folder, None).sweep()

    def _remove_leftovers(self) -> None:
        for leftover in self._folder.glob("catalogue.[ds]*"):  # the draft, and SQLite's side files
            leftover.unlink()

    def _claim(self) -> None:
        """A run that was killed may have left segments, but never without its lock."""
        ours = ("catalogue.", _LOCK, *["segments"] * (self._folder / _LOCK).exists())
        if not self.exists() and any(not path.name.startswith(ours) for path in self._folder.glob("*")):
            raise ClsearchError(f"{self._folder} holds other files; choose another --store or --index")
        self._folder.mkdir(parents=True, exist_ok=True)

    def _view(self, database: sqlite3.Connection) -> EmbeddedView:
        """A writer may merge a segment away between our reading its name and opening it. Then look again."""
        seen = None
        while True:
            database.execute("BEGIN")
            try:
                return EmbeddedView(database, self._folder, self._snapshot)
            except FileNotFoundError as error:
                generation = read_state(database)["generation"]
                if generation == seen:
                    raise ClsearchError(
                        f"the index at {self._folder} is damaged: {error.filename} is missing"
                    ) from error
                seen = generation
                database.rollback()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if not self.exists():
            raise no_index(self)
        with connect(self._catalogue) as database:
            check_format(read_state(database)["settings"]["format"], self.location)
            yield database

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._folder / _LOCK, timeout=_LOCK_WAIT)
        try:
            lock.acquire()
        except Timeout:
            raise ClsearchError(
                f"another process is writing to {self._folder}; try again when it ends"
            ) from None
        try:
            yield
        finally:
            lock.release()
