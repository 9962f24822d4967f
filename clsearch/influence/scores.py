"""Score every document of an index, and keep the scores with it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np

from clsearch.errors import ClsearchError
from clsearch.index import Index
from clsearch.influence import stamps
from clsearch.influence.citations import Audit
from clsearch.influence.corpus import Corpus
from clsearch.influence.extended import Measure
from clsearch.influence.forecast import forecast
from clsearch.influence.implicit import IdeologicalInfluence, Neighbours
from clsearch.influence.lda import TopicModel
from clsearch.influence.matrices import Matrix
from clsearch.influence.pagerank import pagerank
from clsearch.influence.profile import CITATIONS, CitationProfile
from clsearch.progress import Progress, silent
from clsearch.stores import View


@dataclass(frozen=True)
class Score:
    id: str
    title: str
    year: int | None
    pagerank: float
    """On formal citations. It adds up to 1."""
    cited_by: int
    iii: float
    """The Index of Ideological Influence: `iii_1`, refined by PageRank over implicit links."""
    iii_1: int
    """Later documents that are similar to it."""
    iii_2: int
    """Other documents that follow those."""
    forecast: float | None
    """Citations in the next three years."""


STORED = [field.name for field in fields(Score)[3:]]


@dataclass(frozen=True)
class Influence:
    documents: Sequence[Score]
    """By PageRank, and then by III."""
    as_of: int | None
    audit: Audit
    implicit_links: int
    notes: Sequence[str]
    outdated: bool = False

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"documents": list(map(vars, self.documents)), "audit": asdict(self.audit)}


@dataclass(frozen=True, eq=False)
class Study:
    """Scores, with all that they were drawn from."""

    corpus: Corpus
    links: Matrix
    """The ISTS of each implicit link, from the row's document to the column's."""
    influence: Influence

    @classmethod
    def of(
        cls,
        measure: Measure,
        profile: CitationProfile,
        as_of: int | None,
        notes: Sequence[str],
        progress: Progress = silent,
    ) -> Self:
        corpus, audit = measure.corpus, measure.corpus.audit()
        neighbours = Neighbours.of(measure, progress)
        links = neighbours.links(corpus, profile)
        iii = IdeologicalInfluence.of(links)
        expected = forecast(measure, neighbours, links, progress)
        columns = (
            pagerank(corpus.citations.matrix).tolist(),
            corpus.citations.matrix.sum(axis=0).astype(int).tolist(),
            iii.refined.round(4).tolist(),
            iii.first_level.tolist(),
            iii.second_level.tolist(),
            [None if np.isnan(each) else float(f"{each:.6g}") for each in expected.citations.tolist()],
        )
        scores = [
            Score(each.id, each.title, each.year, *values)
            for each, *values in zip(corpus.documents, *columns, strict=True)
        ]
        notes = [*notes, *audit.notes(), *expected.notes]
        if not audit.citations:
            notes.append(
                "no document cites another, so all have the same PageRank; the III needs no references"
            )
        return cls(corpus, links, Influence(_ranked(scores), as_of, audit, links.nnz, notes))


def study(index: Index, as_of: int | None = None) -> Study:
    """Score every document and store the scores. Nothing later than the year `as_of` is used or scored."""
    with index.store.reading() as view:
        whole = Corpus.read(view, index.lexicon(view), index.progress)
        model, tuned = TopicModel.stored(view, as_of), CitationProfile.stored(view, as_of)
        notes = tuned.notes(view) if tuned else _unused_profile(view, as_of)
        basis = stamps.basis(view, stamps.SCORES)
    corpus = whole.until(as_of)
    if left_out := len(whole) - len(corpus):
        notes.append(f"documents later than {as_of} or without a year, left out: {left_out:,}")
    result = Study.of(Measure(corpus, model), tuned or CITATIONS, as_of, notes, index.progress)

    values: dict[str, dict[str, Any]] = {id: dict.fromkeys(STORED) for id in whole.ids[len(corpus) :]}
    values |= {each.id: {name: getattr(each, name) for name in STORED} for each in result.influence.documents}
    summary = vars(result.influence) | {"audit": asdict(result.influence.audit), "documents": None}
    stamps.store(index, stamps.SCORES, basis, values, summary)
    return result


def stored_influence(index: Index) -> Influence:
    """The scores of the last `study`, marked as outdated if the index has changed since."""
    with index.store.reading() as view:
        if not (packed := view.blob(stamps.SCORES)):
            raise ClsearchError("no scores are stored yet; run `clsearch influence`")
        summary = json.loads(packed)
        known = {each.id: (each.title, each.year) for each, _ in view.scan()}
        scores = [
            Score(id, *known[id], *map(values.get, STORED))  # type: ignore[arg-type]
            for id, values in view.derived(known).items()
            if values.get("pagerank") is not None
        ]
        outdated = summary["basis"] != stamps.basis(view, stamps.SCORES)
    warning = "these scores are outdated: the index has changed since; run `clsearch influence` again"
    notes = [warning] if outdated else summary["notes"]
    audit = Audit(**summary["audit"])
    return Influence(_ranked(scores), summary["as_of"], audit, summary["implicit_links"], notes, outdated)


def _unused_profile(view: View, as_of: int | None) -> list[str]:
    if CitationProfile.stored(view) is None:
        return []
    return [f"the tuned profile has seen years after {as_of}, so the default one is used"]


def _ranked(scores: list[Score]) -> list[Score]:
    return sorted(scores, key=lambda each: (-each.pagerank, -each.iii, each.id))
