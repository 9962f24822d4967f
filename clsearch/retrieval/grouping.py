"""One hit for each patent family, or each value of any other field."""

from collections.abc import Callable
from itertools import islice

from clsearch.document import Document
from clsearch.filter import facets
from clsearch.stores import View


def group_of(document: Document, field: str) -> str | None:
    return ", ".join(sorted(value for name, value in facets(document) if name == field)) or None


def leaders(
    view: View, rank: Callable[[int], dict[str, float]], field: str, top: int, deepest: int
) -> dict[str, float]:
    """The best document of each group. Asks `rank` for more while a few large groups fill the list."""
    groups: dict[str, str | None] = {}
    depth = top
    while True:
        depth = min(4 * depth, deepest)
        ranking = rank(depth)
        documents = view.documents([id for id in ranking if id not in groups])
        groups.update((id, group_of(document, field)) for id, document in documents.items())
        best: dict[str | tuple[str], str] = {}
        for id in ranking:
            best.setdefault(groups.get(id) or (id,), id)  # a document without the field stands alone
        if len(best) >= top or len(ranking) < depth or depth == deepest:
            return {id: ranking[id] for id in islice(best.values(), top)}
