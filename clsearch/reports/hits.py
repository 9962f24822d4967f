"""The hits of a search as a sheet to sort and annotate."""

from collections.abc import Sequence

from clsearch.reports.sheets import Cell, Sheet
from clsearch.retrieval.hits import Hit

_COLUMNS = {
    "rank": 6, "score": 8, "id": 24, "title": 50, "lang": 6, "date": 12, "date_uncertain": 8, "group": 14,
    "terms": 50, "query_passage": 60, "passage": 60, "page": 6,
}  # fmt: skip


def hit_sheet(hits: Sequence[Hit]) -> Sheet:
    return Sheet("Hits", _COLUMNS, [_row(rank, hit) for rank, hit in enumerate(hits, 1)])


def _row(rank: int, hit: Hit) -> list[Cell]:
    evidence = hit.evidence
    return [
        *(rank, round(hit.score, 4), hit.id, hit.title, hit.lang),
        *(hit.document.date, "yes" if hit.date_uncertain else None, hit.group),
        ", ".join(map(str, evidence.terms)),
        *(each.text if each else None for each in (evidence.query_passage, evidence.passage)),
        evidence.passage.page if evidence.passage else None,
    ]
