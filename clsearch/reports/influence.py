"""One page with the most influential documents, term trends and a map of topics. It has no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from clsearch.arrays import Floats, Places
from clsearch.extras import require
from clsearch.index import Index
from clsearch.influence import Score, Study, Term, TermImpact, Topics
from clsearch.influence.corpus import Corpus
from clsearch.influence.lda import TooLittle, TopicModel
from clsearch.reports.html import render

_DOCUMENTS, _TERMS = 15, 12
_POINTS = 2_000  # t-SNE takes seconds for these, and the page stays under a megabyte
_LANDMARKS = 200  # the most influential are always on the map
_LEAST_POINTS = 5
_MAP = np.array([800, 560])  # pixels
_MARGIN = 30
_SPARK_WIDTH, _SPARK_HEIGHT, _SPARK_YEARS = 150, 30, 15
_GOLDEN_ANGLE = 137.5  # degrees of hue between topics, so that no two in a row look alike


@dataclass(frozen=True)
class _Point:
    x: float
    y: float
    radius: float
    topic: int
    score: Score


def influence_report(index: Index, study: Study) -> str:
    """If the index has no topics, or they have seen later years, some are fitted for the page alone."""
    corpus, influence = study.corpus, study.influence
    notes = list(influence.notes)
    with index.store.reading() as view:
        terms = TermImpact.of(view, corpus, _TERMS) if corpus.calendar else None
        try:
            model = TopicModel.stored(view, influence.as_of) or TopicModel.fit(
                corpus, progress=index.progress
            )
            topics = Topics.of(view, corpus, model)
        except TooLittle as error:
            topics = None
            notes.append(str(error))
    index.progress("Drawing the map", 0, 1)
    points = _points(corpus, influence.documents, topics) if topics else []
    index.progress("Drawing the map", 1, 1)
    return render(
        "influence.html",
        influence=influence,
        calendar=corpus.calendar,
        languages=corpus.tongues,
        notes=dict.fromkeys([*notes, *(terms.notes if terms else ())]),
        leaders={name: _leaders(influence.documents, name) for name in ("cited_by", "iii", "forecast")},
        terms=terms,
        spark=_spark,
        spark_size=(_SPARK_WIDTH, _SPARK_HEIGHT),
        spark_years=_SPARK_YEARS,
        topics=topics.topics if topics else [],
        colour=_colour,
        map_size=_MAP.tolist(),
        steps=[(year, list(each)) for year, each in groupby(points, lambda point: point.score.year)],
        labels=_labels(points),
        points=len(points),
    )


def _leaders(scores: Sequence[Score], name: str) -> list[Score]:
    """Cited documents stay in the order of PageRank."""
    scored = [score for score in scores if getattr(score, name)]
    if name != "cited_by":
        scored.sort(key=lambda score: -getattr(score, name))
    return scored[:_DOCUMENTS]


def _spark(term: Term, name: str) -> str:
    """The points of a line through a term's last years, from zero to its own peak."""
    last = term.years[-1].year
    known = [(each.year, getattr(each, name) or 0) for each in term.years if each.year > last - _SPARK_YEARS]
    highest = max(value for _, value in known) or 1
    step = _SPARK_WIDTH / (_SPARK_YEARS - 1)
    return " ".join(
        f"{_SPARK_WIDTH - step * (last - year):.0f},{_SPARK_HEIGHT * (1 - value / highest):.1f}"
        for year, value in known
    )


def _points(corpus: Corpus, ranked: Sequence[Score], topics: Topics) -> list[_Point]:
    """In the order of years."""
    scores = {corpus.places[score.id]: score for score in ranked}
    clusters = topics.clusters
    order = np.array([place for place in scores if clusters[place]], np.intp)
    rest = np.random.default_rng(0).permutation(order[_LANDMARKS:])
    places = np.sort(np.concatenate([order[:_LANDMARKS], rest])[:_POINTS])
    if len(places) < _LEAST_POINTS:
        return []
    sizes = np.array([scores[place].cited_by for place in places])
    sizes = sizes if sizes.any() else np.array([scores[place].iii_1 for place in places])
    radii = (2.2 + 7 * np.sqrt(sizes / max(sizes.max(), 1))) * (2 if len(places) < 100 else 1)
    rows = zip(
        _layout(topics.vectors, places).tolist(), radii.round(1).tolist(), places.tolist(), strict=True
    )
    return [_Point(x, y, radius, int(clusters[place]), scores[place]) for (x, y), radius, place in rows]


def _layout(vectors: Floats, places: Places) -> Floats:
    """Square roots make distance Hellinger's. The noise parts documents of the very same mixture."""
    roots = np.sqrt(vectors[places]) + np.random.default_rng(0).normal(0, 0.01, vectors[places].shape)
    tsne = require("sklearn.manifold").TSNE(perplexity=min(40, len(places) / 3), max_iter=500, random_state=0)
    plane = tsne.fit_transform(roots).astype(float)
    spread = (plane - plane.min(axis=0)) / np.ptp(plane, axis=0).clip(1e-9)
    return (_MARGIN + spread * (_MAP - 2 * _MARGIN)).round(1)


def _labels(points: Sequence[_Point]) -> dict[int, list[float]]:
    """Where each topic's number goes."""
    return {
        topic: np.median([(point.x, point.y) for point in points if point.topic == topic], axis=0).tolist()
        for topic in sorted({point.topic for point in points})
    }


def _colour(topic: int) -> str:
    return f"hsl({(215 + (topic - 1) * _GOLDEN_ANGLE) % 360:.0f} 62% {(42, 56)[topic % 2]}%)"
