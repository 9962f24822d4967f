"""The default store: a folder with one SQLite catalogue and immutable, memory-mapped segments."""

from clsearch.stores.embedded.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
