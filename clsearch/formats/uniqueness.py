"""No record of a file is lost to another with the same id."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from clsearch.document import Document
from clsearch.errors import Problem

_CACHE_KB = 32_000


class UniqueIds:
    """Remembers hashes only, in a temporary database, so that memory stays level however long a file is."""

    def __enter__(self) -> Self:
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KB};
            CREATE TABLE seen (id INTEGER PRIMARY KEY, content INTEGER, uses INTEGER DEFAULT 1)"""
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._seen.close()

    def admit(self, document: Document, *, is_given: bool) -> Iterator[Document | Problem]:
        """It comes with a numbered id if its own is taken; nothing if it repeats a given id exactly."""
        key = hash((document.source, document.id))
        described = (document.lang, document.date, document.references, repr(document.metadata))
        content = hash((document.text, document.title, described))
        if self._add(key, content):
            yield document
            return
        first, uses = self._seen.execute("SELECT content, uses FROM seen WHERE id = ?", (key,)).fetchone()
        if is_given and content == first:
            return
        while True:
            uses += 1
            numbered = f"{document.id}~{uses}"
            if self._add(hash((document.source, numbered)), content):
                break
        self._seen.execute("UPDATE seen SET uses = ? WHERE id = ?", (uses, key))
        yield replace(document, id=numbered)
        if is_given:
            message = f"an earlier record has this id and other content; this one is kept as {numbered}"
            yield Problem(document.location, message, document.id)

    def _add(self, key: int, content: int) -> bool:
        insert = "INSERT OR IGNORE INTO seen (id, content) VALUES (?, ?)"
        return self._seen.execute(insert, (key, content)).rowcount == 1
