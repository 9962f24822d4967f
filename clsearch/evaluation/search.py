"""How well each search method ranks: the table of Zubarev and Sochenkov (2019), for any collection."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

import ir_measures
import numpy as np
from ir_measures import AP, R, nDCG
from numpy.typing import NDArray
from scipy import stats

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.evaluation.trec import Qrels, scored_as_ranked, trec_id
from clsearch.filter import Filter
from clsearch.index import Index, Ranking
from clsearch.lexicon import Lexicon
from clsearch.lexicon.glossary import Glossary
from clsearch.lexicon.models import NO_MODEL
from clsearch.retrieval import Method, esa
from clsearch.retrieval.ists import DOCUMENTS, Profile
from clsearch.retrieval.searcher import Searcher
from clsearch.stores import lexicons
from clsearch.text import Analysis

DEPTH = 100
MEASURES = {"MAP": AP, "R@1": R @ 1, "R@10": R @ 10, "R@20": R @ 20, "R@100": R @ 100, "nDCG": nDCG}
LENGTHS = {"short": 0, "medium": 200, "long": 600}
"""The fewest words of a query in each class."""
_PHRASED = (Method.HYBRID, Method.KEYWORDS)

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class System:
    method: str
    source: str
    """Of its term vectors."""
    phrases: bool
    measures: Mapping[str, float]
    by_length: Mapping[str, float | None]
    """MAP for each class of query; None where there is none."""
    p: float | None
    """Of a paired t-test on average precision against the first system; None for that one."""


def evaluate_search(
    index: Index,
    queries: Sequence[Document],
    qrels: Qrels,
    methods: Sequence[Method] = (),
    *,
    full: bool = False,
) -> list[System]:
    """Scores each method, by default all that the index has, on the queries that have judgements.

    `full` adds rows without phrases, and rows for each source of term vectors alone, in temporary indexes.
    """
    judged = [query for query in queries if trec_id(query.id) in qrels]
    if not judged:
        raise ClsearchError("no query's id occurs in the relevance judgements")
    ((commonest, uses),) = Counter(query.id for query in judged).most_common(1)
    if uses > 1:
        raise ClsearchError(f"{uses} queries have the id {commonest!r}; give each its own")
    words = np.array([len(query.text.split()) for query in judged])
    classes = np.searchsorted(list(LENGTHS.values()), words, "right") - 1
    systems, baseline = [], None
    for each, method, source, phrases in _systems(index, methods, full):
        scores = score_queries(
            each, judged, qrels, with_profile(method, DOCUMENTS if phrases else DOCUMENTS.without("phrases"))
        )
        precision = scores["MAP"]
        by_length = {
            name: float(precision[classes == at].mean()) if at in classes else None
            for at, name in enumerate(LENGTHS)
        }
        means = {name: float(values.mean()) for name, values in scores.items()}
        systems.append(
            System(
                method,
                source,
                phrases,
                means,
                by_length,
                None if baseline is None else _p(precision, baseline),
            )
        )
        baseline = precision if baseline is None else baseline
    return systems


def score_queries(
    index: Index, queries: Sequence[Document], qrels: Qrels, method: Method | Ranking
) -> dict[str, Scores]:
    return score_run(
        {query.id: ranking for query, ranking in index.rank(queries, top=DEPTH, method=method)}, qrels
    )


def score_run(rankings: Mapping[str, Mapping[str, float]], qrels: Qrels) -> dict[str, Scores]:
    """Each measure for each query, in the order given. A query that found nothing scores zero."""
    run = {trec_id(query): scored_as_ranked(ranking) for query, ranking in rankings.items()}
    found = ir_measures.iter_calc(MEASURES.values(), {query: qrels[query] for query in run}, run)
    values = {(each.measure, each.query_id): each.value for each in found}
    return {
        name: np.array([values.get((measure, query), 0.0) for query in run])
        for name, measure in MEASURES.items()
    }


def with_profile(method: Method, profile: Profile) -> Ranking:
    def rank(
        searcher: Searcher, analyses: Iterable[Analysis], top: int, filter: Filter
    ) -> Iterable[dict[str, float]]:
        return searcher.rank(analyses, top, method, filter, profile)

    return rank


def _systems(
    index: Index, methods: Sequence[Method], full: bool
) -> Iterator[tuple[Index, Method, str, bool]]:
    with index.store.reading() as view:
        lexicon, language = index.lexicon(view), view.settings.default_language
        methods = methods or [each for each in Method if each != Method.ESA or view.blob(esa.BLOB)]
    for method in methods:
        yield index, method, "concepts" if method == Method.ESA else _source(lexicon), method in _PHRASED
        if full and method in _PHRASED:
            yield index, method, _source(lexicon), False
    for other in _single_sources(lexicon) if full else ():
        with TemporaryDirectory() as folder:
            copy = Index(folder, model=other.model, default_language=language, progress=index.progress)
            copy.create()
            with copy.store.writing() as writer:
                lexicons.save_teaching(writer, other)
                lexicons.finish_teaching(writer)
            copy.add(index.export())
            yield from (
                (copy, method, _source(other), method in _PHRASED)
                for method in methods
                if method != Method.ESA
            )


def _single_sources(lexicon: Lexicon) -> list[Lexicon]:
    alone = [lexicon.taught(None, Glossary())] if lexicon.model != NO_MODEL else []
    if lexicon.trained:
        alone.append(Lexicon(NO_MODEL, trained=replace(lexicon.trained, replaces=True)))
    return [each for each in alone if _source(each) != _source(lexicon)]


def _source(lexicon: Lexicon) -> str:
    encoder = lexicon.model != NO_MODEL and not (lexicon.trained and lexicon.trained.replaces)
    used = {"encoder": encoder, "trained": lexicon.trained, "glossary": lexicon.glossary.entries}
    return "+".join(name for name, is_used in used.items() if is_used) or "none"


def _p(ours: Scores, theirs: Scores) -> float:
    differences = ours - theirs
    if differences.std() < 1e-12:  # the test is undefined; one query, or none that differs, proves nothing
        return 0.0 if len(differences) > 1 and differences.any() else 1.0
    return float(stats.ttest_rel(ours, theirs).pvalue)
