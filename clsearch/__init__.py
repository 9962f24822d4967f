"""Cross-lingual similar-document search. Names load on first use, so importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clsearch.document import Document as Document
    from clsearch.errors import ClsearchError as ClsearchError
    from clsearch.errors import Problem as Problem
    from clsearch.filter import Filter as Filter
    from clsearch.formats import ReadOptions as ReadOptions
    from clsearch.formats import read as read
    from clsearch.index import Index as Index
    from clsearch.reindexing import reindex as reindex
    from clsearch.requirements.matching import match as match
    from clsearch.retrieval import Hit as Hit
    from clsearch.retrieval import Method as Method
    from clsearch.retrieval.compare import compare as compare
    from clsearch.retrieval.steering import Steering as Steering
    from clsearch.reuse import check as check

_HOMES = {
    "ClsearchError": "errors",
    "Document": "document",
    "Filter": "filter",
    "Hit": "retrieval",
    "Index": "index",
    "Method": "retrieval",
    "Problem": "errors",
    "ReadOptions": "formats",
    "Steering": "retrieval.steering",
    "check": "reuse",
    "compare": "retrieval.compare",
    "match": "requirements.matching",
    "read": "formats",
    "reindex": "reindexing",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
