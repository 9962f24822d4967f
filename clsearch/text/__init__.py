"""From untouched text to terms, noun phrases and sentences, all with offsets."""

from clsearch.text.analysis import Analysis
from clsearch.text.analyzer import analyse, analyse_document
from clsearch.text.terms import NO_LANGUAGE, language_of, lemma_of, term_id, term_ids

__all__ = [
    "NO_LANGUAGE",
    "Analysis",
    "analyse",
    "analyse_document",
    "language_of",
    "lemma_of",
    "term_id",
    "term_ids",
]
