"""TREC's files: runs and relevance judgements."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from clsearch.errors import ClsearchError
from clsearch.formats import read_text

Qrels = dict[str, dict[str, int]]
"""Relevance by query id and document id, both as `trec_id` spells them."""

_STEP = 1e-6  # trec_eval compares scores as 32-bit floats


def trec_id(id: str) -> str:
    """The format separates columns by white space, so white space in an id is percent-encoded."""
    return re.sub(r"\s", lambda found: quote(found[0]), id)


def scored_as_ranked(ranking: Mapping[str, float]) -> dict[str, float]:
    """With ties broken, because scorers ignore the rank column and order equal scores by id."""
    scores, last = {}, float("inf")
    for id, score in ranking.items():
        scores[trec_id(id)] = last = round(min(score, last - _STEP), 6)
    return scores


def run_lines(query_id: str, ranking: Mapping[str, float]) -> Iterator[str]:
    for rank, (id, score) in enumerate(scored_as_ranked(ranking).items(), 1):
        yield f"{trec_id(query_id)} Q0 {id} {rank} {score:.6f} clsearch\n"


def read_qrels(path: str | Path) -> Qrels:
    qrels: Qrels = defaultdict(dict)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            if line.strip():
                query, _, document, relevance = line.split()
                qrels[query][document] = int(relevance)
        except ValueError:
            raise ClsearchError(
                f"{path}:{number}: expected QUERY 0 DOCUMENT RELEVANCE, not {line[:80]!r}"
            ) from None
    return dict(qrels)
