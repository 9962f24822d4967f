"""What a reference can name: a document's id, or its DOI."""

from collections import Counter
from collections.abc import Iterable, Iterator

from clsearch.document import Document
from clsearch.index import Index


def count_resolved(index: Index, references: Iterable[str]) -> int:
    """How many of some references name an indexed document. The index is scanned only for DOIs."""
    counts = Counter(references)
    with index.store.reading() as view:
        found = set(view.held(counts))
        if any(each.startswith("10.") for each in counts.keys() - found) and view.has_field("doi"):
            found.update(doi for document, _ in view.scan() for doi in dois(document) if doi in counts)
    return sum(counts[each] for each in found)


def dois(document: Document) -> Iterator[str]:
    given = document.metadata.get("doi")
    for doi in given if isinstance(given, list) else [given]:
        if isinstance(doi, str):
            yield from (doi, doi.lower())
