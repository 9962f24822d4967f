"""Which documents and ideas matter: citations, term impact, topics and implicit links."""

from clsearch.influence.ranking import Ranker

__all__ = ["Ranker"]
