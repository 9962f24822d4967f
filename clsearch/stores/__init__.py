"""Where an index lives."""

import os
import re
from pathlib import Path

from clsearch.errors import ClsearchError
from clsearch.stores.embedded import EmbeddedStore
from clsearch.stores.entry import Entry
from clsearch.stores.protocol import Match, Query, Settings, Store, TermQuery, VectorQuery, View, Writer

__all__ = [
    "Entry",
    "Match",
    "Query",
    "Settings",
    "Store",
    "TermQuery",
    "VectorQuery",
    "View",
    "Writer",
    "open_store",
]


def open_store(location: str | Path | None, name: str | None) -> Store:
    """Touches nothing until it is used. Both arguments fall back on the environment, then on defaults."""
    name = name or os.environ.get("CLSEARCH_INDEX") or "default"
    if not re.fullmatch(r"[^\W_][\w.-]{0,99}", name):
        raise ClsearchError(f"{name!r} cannot name an index; use letters, digits, '.', '-' and '_'")
    location = location or os.environ.get("CLSEARCH_STORE")
    if not location:
        from platformdirs import user_data_path

        location = user_data_path("clsearch")
    return EmbeddedStore(Path(location).expanduser().absolute(), name)
