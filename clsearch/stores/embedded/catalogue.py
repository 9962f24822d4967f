"""The SQLite file. A commit to it is the one moment at which an index changes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from clsearch.errors import ClsearchError

SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE blobs (name TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE documents (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, because segments refer to it
    id TEXT NOT NULL UNIQUE,
    digest TEXT NOT NULL,
    source TEXT NOT NULL,
    lang TEXT NOT NULL,
    earliest TEXT NOT NULL,
    derived TEXT NOT NULL
);
CREATE INDEX documents_by_lang ON documents (lang);
CREATE INDEX documents_by_date ON documents (earliest);
CREATE TABLE bodies (
    number INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    analysis BLOB NOT NULL,
    fields TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE TABLE facets (
    field TEXT, value TEXT, number INTEGER REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (field, value, number)
) WITHOUT ROWID;
CREATE INDEX facets_by_document ON facets (number);
CREATE TABLE terms (
    id INTEGER PRIMARY KEY,
    term TEXT NOT NULL,
    synset TEXT NOT NULL,
    vector BLOB NOT NULL,
    zipf REAL NOT NULL,
    frequency INTEGER NOT NULL
);
CREATE TABLE segments (name TEXT PRIMARY KEY);
CREATE TABLE deleted (number INTEGER PRIMARY KEY);  -- gone from here, but still in a segment
"""

AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes any number of values as one parameter, made by `several`."""


def several(values: Iterable[Any]) -> str:
    return json.dumps(list(values))


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(
            sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        ) as database:
            database.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -65536"
            )
            yield database
    except sqlite3.DatabaseError as error:
        raise ClsearchError(f"cannot use the index at {path.parent}: {error}") from error


def read_state(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in database.execute("SELECT name, json FROM state")}


def write_state(database: sqlite3.Connection, **values: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    database.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", rows)
