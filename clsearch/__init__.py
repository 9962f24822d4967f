"""Cross-lingual similar-document search. Names load on first use, so importing the package is instant."""

from typing import TYPE_CHECKING

from clsearch.lazy import on_first_use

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
__getattr__ = on_first_use(__name__, _HOMES)
