"""Let a searcher correct a query: add a term to it, drop one from it, or insist on one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.lexicon.vectors import largest
from clsearch.retrieval.searcher import Searcher
from clsearch.retrieval.translation import Translation
from clsearch.text import Analysis, language_of, term_ids
from clsearch.text.analysis import COMPOUND, PART

_MOST_REQUIRED = 12
_ALTERNATIVES = 10  # of a required word, over all languages
_EQUIVALENT = 0.65  # the least cosine of a translation that meets a requirement


@dataclass(frozen=True)
class Steering:
    """Each word or phrase may be in any language and any form."""

    require: Sequence[str] = ()
    add: Sequence[str] = ()
    drop: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, words in vars(self).items():
            if isinstance(words, str):
                object.__setattr__(self, name, [words])

    def apply(self, searcher: Searcher, query: Document, filter: Filter) -> tuple[Document, Analysis, Filter]:
        if added := [*self.add, *self.require]:
            query = replace(query, text="\n\n".join([query.text, *added]))
        analysis = searcher.analyse(query)
        if not analysis.terms:
            raise ClsearchError("the query has no words to search for")
        required = [
            each for words in self.require for each in _translated(searcher, words, analysis.lang, COMPOUND)
        ]
        if len(required) > _MOST_REQUIRED:
            raise ClsearchError(f"at most {_MOST_REQUIRED} words can be required")
        if self.drop:
            analysis = self._dropped(searcher, analysis)
        return query, analysis, filter.requiring([_equivalents(searcher, each) for each in required])

    def _dropped(self, searcher: Searcher, analysis: Analysis) -> Analysis:
        synsets = searcher.lexicon.describe(analysis.terms).synsets[analysis.tokens]
        gone = np.zeros(len(synsets), bool)
        for words in self.drop:
            terms = [each.term for each in _translated(searcher, words, analysis.lang, PART)]
            found = np.isin(synsets, searcher.lexicon.describe(terms).synsets)
            if not found.any():
                raise ClsearchError(f"cannot drop {words!r}: the query does not hold it")
            gone |= found | np.isin(analysis.starts, analysis.starts[found & (analysis.flags & COMPOUND > 0)])
        if gone.all():
            raise ClsearchError("nothing is left of the query")
        return analysis.keeping(~gone)


def _translated(searcher: Searcher, words: str, lang: str, skipped: int) -> list[Translation]:
    analysis = searcher.analyse(Document("", words, lang=lang))
    if not analysis.terms:
        raise ClsearchError(f"{words!r} has no word that can be searched for")
    (expansion,) = searcher.expand([analysis])
    return [expansion.translations[token] for token in analysis.tokens[analysis.flags & skipped == 0]]


def _equivalents(searcher: Searcher, word: Translation) -> list[str]:
    targets = [term for each in word.targets.values() for term, _ in each]
    found = searcher.view.terms(term_ids(targets))
    cosines = found.vectors @ word.vector
    # In its own language only the word itself will do.
    cosines[found.languages == language_of(word.term)] = 0
    near = [row for row in largest(cosines, _ALTERNATIVES - 1) if cosines[row] >= _EQUIVALENT]
    return [word.term, *found.terms[near]]
