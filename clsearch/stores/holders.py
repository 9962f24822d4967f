"""Every document that holds one of some terms, however many there are."""

from collections.abc import Collection

from clsearch.filter import Filter
from clsearch.stores.protocol import MOST_CLAUSES, MOST_HITS, TermQuery, View


def holders(view: View, terms: Collection[str], filter: Filter = Filter()) -> list[str]:  # noqa: B008
    """Their ids, by a search where one can hold them all, and otherwise by a scan."""
    wanted = set(terms)
    if 0 < len(wanted) <= MOST_CLAUSES:
        (matches,) = view.search([TermQuery(dict.fromkeys(wanted, 1.0), MOST_HITS, filter)])
        if len(matches) < MOST_HITS:
            return [match.id for match in matches]
    return [
        document.id
        for document, analysis in (view.scan() if wanted else ())
        if not wanted.isdisjoint(analysis.terms) and filter.admits(document, analysis.lang, analysis.terms)
    ]
