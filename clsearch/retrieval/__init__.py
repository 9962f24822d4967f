"""Finding similar documents: translation, candidates, ISTS and evidence."""

from clsearch.retrieval.hits import Hit, Method

__all__ = ["Hit", "Method"]
