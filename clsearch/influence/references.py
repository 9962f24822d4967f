"""What a reference can name: a document's id, or its DOI."""

from collections import Counter
from collections.abc import Iterable, Iterator

from clsearch.document import Document
from clsearch.index import Index


def count_resolved(index: Index, references: Iterable[str]) -> int:
    """How many of some references name an indexed document."""
    counts = Counter(references)
    with index.store.reading() as view:
        found = set(view.held(counts))
        rest = [each for each in counts.keys() - found if each.startswith("10.")]
        known = view.known_values("doi", {*rest, *map(str.upper, rest)})
        found.update(each for each in rest if each in known or each.upper() in known)
    return sum(counts[each] for each in found)


def dois(document: Document) -> Iterator[str]:
    given = document.metadata.get("doi")
    for doi in given if isinstance(given, list) else [given]:
        if isinstance(doi, str):
            yield from (doi, doi.lower())
