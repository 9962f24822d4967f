"""The first stage: ask the store for documents that may be similar, and merge its answers."""

from collections.abc import Sequence

from clsearch.filter import Filter
from clsearch.lexicon import Lexicon
from clsearch.retrieval.expansion import Expansion
from clsearch.retrieval.hits import Method
from clsearch.stores import Match, Query, TermQuery, VectorQuery
from clsearch.text.analysis import PASSAGE_TOKENS

_EACH_LANGUAGE = 10  # a language's best are kept however the others score, unless they are far behind
_FAR_BEHIND = 0.3
_CLOSE = 0.6  # of the best score; reranking seldom brings a document up from further back


def requests(
    expansion: Expansion, lexicon: Lexicon, method: Method, count: int, filter: Filter, phrases: bool = True
) -> list[Query]:
    """A keyword query for each indexed language, and one vector query."""
    queries: list[Query] = []
    if method != Method.VECTORS:
        keywords = expansion.keywords(phrases).values()
        queries += [TermQuery(weights, count, filter) for weights in keywords]
        if method == Method.HYBRID and len(expansion.analysis.tokens) < PASSAGE_TOKENS / 2:
            # Length normalisation would bury the one paragraph of a long document that answers a short query.
            queries += [TermQuery(weights, _beside(count), filter, passages=True) for weights in keywords]
    if method != Method.KEYWORDS and (vector := expansion.vector(lexicon)).any():
        queries.append(
            VectorQuery(vector, count if method == Method.VECTORS or not queries else _beside(count), filter)
        )
    return queries


def merge(queries: Sequence[Query], results: Sequence[list[Match]], top: int) -> dict[str, float]:
    """Candidates by id, with their scores: the `top` best of the main queries, and what may overtake them."""
    main: dict[str, float] = {}
    others: list[Match] = []
    best = max(
        (
            matches[0].score
            for query, matches in zip(queries, results, strict=True)
            if matches and _alike(query, queries[0])
        ),
        default=0,
    )
    for query, matches in zip(queries, results, strict=True):
        if _alike(query, queries[0]):
            main.update({id: max(score, main.get(id, 0)) for id, score, _ in matches})
            others += [match for match in matches[:_EACH_LANGUAGE] if match.score >= _FAR_BEHIND * best]
        else:
            others += matches
    order = sorted(main.items(), key=lambda item: (-item[1], item[0]))[: queries[0].count if queries else 0]
    ranked = {id: score for place, (id, score) in enumerate(order) if place < top or score >= _CLOSE * best}
    return ranked | {match.id: main.get(match.id, 0.0) for match in others if match.id not in ranked}


def _alike(query: Query, other: Query) -> bool:
    """Whether their scores are on one scale."""
    return type(query) is type(other) and query.passages == other.passages


def _beside(count: int) -> int:
    """The size of a list that only backs up the main one."""
    return max(count // 4, 5)
