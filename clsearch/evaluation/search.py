"""How well each search method ranks."""

from collections.abc import Iterable, Mapping, Sequence

import ir_measures
from ir_measures import AP, R, nDCG

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.evaluation.trec import Qrels, scored_as_ranked, trec_id
from clsearch.index import Index
from clsearch.retrieval import Method

DEPTH = 100
MEASURES = {"MAP": AP, "R@1": R @ 1, "R@10": R @ 10, "R@20": R @ 20, "R@100": R @ 100, "nDCG": nDCG}


def evaluate_search(
    index: Index, queries: Sequence[Document], qrels: Qrels, methods: Iterable[Method] = tuple(Method)
) -> dict[str, dict[str, float]]:
    """Each method's measures, over the queries that have judgements."""
    judged = [query for query in queries if trec_id(query.id) in qrels]
    if not judged:
        raise ClsearchError("no query's id occurs in the relevance judgements")
    return {
        str(method): score_run(
            {query.id: ranking for query, ranking in index.rank(judged, top=DEPTH, method=method)}, qrels
        )
        for method in methods
    }


def score_run(rankings: Mapping[str, Mapping[str, float]], qrels: Qrels) -> dict[str, float]:
    """A query that found nothing counts as zero."""
    run = {trec_id(query): scored_as_ranked(ranking) for query, ranking in rankings.items()}
    means = ir_measures.calc_aggregate(MEASURES.values(), {query: qrels[query] for query in run}, run)
    return {name: float(means[measure]) for name, measure in MEASURES.items()}
