"""Turn a run of sentences into a passage: where exactly it ends, its kind, and how it was rewritten."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from clsearch.document import Span
from clsearch.reuse.overlap import Overlap, Side
from clsearch.reuse.results import Kind, Passage, Rewrite, Technique
from clsearch.reuse.runs import Run
from clsearch.reuse.spans import merged
from clsearch.reuse.techniques import Wording, copied, techniques

# A word pays its way into a passage if it is rendered better than this. Inside the run, the bar is this
# share of the run's own level, squared: a loose paraphrase has stretches with nothing in common.
_BAR_INSIDE, _BAR_OUTSIDE = 0.7, 0.5
_SENTENCE_END = 12.0  # nats in favour of ending where a sentence does
_MARKED = 0.5  # how well a word must be rendered to be shown as shared
_USUAL = 0.2  # a passage names the techniques seen in this share of its sentences


def passage(overlap: Overlap, run: Run, confidence: float) -> Passage:
    ours, theirs = overlap.ours, overlap.theirs
    span, source_span = _bounds(ours, run.rows, run.columns), _bounds(theirs, run.columns, run.rows)
    kind = Kind.TRANSLATED if overlap.across[run.pairs].mean() > 0.5 else Kind.PARAPHRASED
    rewrites, words, source_words = [], list[Span](), list[Span]()
    if same := copied(ours.text.document.text, span, theirs.text.document.text, source_span):
        kind, (words, source_words) = Kind.VERBATIM, same
        span, source_span = ((each[0][0], each[-1][1]) for each in same)

    for rows, columns in _tied(overlap, run):
        here, there = ours.text.spans[rows].tolist(), theirs.text.spans[columns].tolist()
        seen = set()
        if kind != Kind.TRANSLATED:
            seen = techniques(Wording.of(ours.text, here), Wording.of(theirs.text, there))
        named = tuple(each for each in Technique if each in seen)
        rewrites.append(Rewrite(here[0][0], here[-1][1], there[0][0], there[-1][1], named))
        if kind != Kind.VERBATIM:
            words += _shared_words(ours, rows, columns, span)
            source_words += _shared_words(theirs, columns, rows, source_span)
    counts = Counter(each for rewrite in rewrites for each in rewrite.techniques)
    usual = min(_USUAL * len(rewrites), max(counts.values(), default=1))
    return Passage(
        *span,
        *source_span,
        kind,
        confidence,
        float(overlap.likeness[run.pairs].mean()),
        techniques=tuple(each for each in Technique if counts[each] >= usual and kind != Kind.VERBATIM),
        sentences=tuple(rewrites),
        words=tuple(merged(words, reach=1)),
        source_words=tuple(merged(source_words, reach=1)),
    )


def _bounds(side: Side, own: slice, others: slice) -> Span:
    """A run's offsets on one side: sentence boundaries, unless the shared words clearly end elsewhere."""
    text = side.text
    edges = text.edges[max(own.start - 1, 0) : own.stop + 2]
    first, last = text.edges[own.start] - edges[0], text.edges[own.stop] - edges[0]
    terms = text.analysis.tokens[edges[0] : edges[-1]]
    inside = np.zeros(len(terms), bool)
    inside[first:last] = True
    weights = side.weights[terms]
    rendered = side.rendered(others)[terms] * (inside | ~np.isin(terms, terms[inside]))
    bar = np.where(
        inside, _BAR_INSIDE * np.average(rendered[inside], weights=weights[inside]) ** 2, _BAR_OUTSIDE
    )
    gains = np.append(0, np.cumsum(weights * (rendered - bar)))
    bonus = np.zeros(len(gains))
    bonus[edges - edges[0]] = _SENTENCE_END

    # The stretch of the greatest gain that holds some of the run.
    openings = np.append(np.inf, np.minimum.accumulate(gains - bonus)[:-1])
    end = first + 1 + (gains + bonus - openings)[first + 1 :].argmax()
    start = (gains - bonus)[: min(end, last)].argmin() + edges[0]
    end += edges[0]
    # Sentences of nothing but function words have no tokens, and belong to the run if they lie in it.
    opening = own.start if start == text.edges[own.start] else text.owners[start]
    closing = own.stop - 1 if end == text.edges[own.stop] else text.owners[end - 1]
    return (
        int(text.spans[opening, 0] if start in edges else text.analysis.starts[start]),
        int(text.spans[closing, 1] if end in edges else text.analysis.ends[end - 1]),
    )


def _tied(overlap: Overlap, run: Run) -> Iterator[tuple[list[int], list[int]]]:
    """The sentences of either text that the run's pairs tie together, in the order of the text."""
    rows: set[int] = set()
    columns: set[int] = set()
    pairs = np.sort(run.pairs)
    for row in np.unique(overlap.rows[pairs]).tolist():
        own = set(overlap.columns[pairs[overlap.rows[pairs] == row]].tolist())
        if rows and not own & columns:
            yield sorted(rows), sorted(columns)
            rows, columns = set(), set()
        rows.add(row)
        columns |= own
    yield sorted(rows), sorted(columns)


def _shared_words(side: Side, own: list[int], others: list[int], within: Span) -> list[Span]:
    analysis, edges = side.text.analysis, side.text.edges
    places = np.arange(edges[own[0]], edges[own[-1] + 1])
    rendered = np.max(
        [side.rendered(slice(each, each + 1))[analysis.tokens[places]] for each in others], axis=0
    )
    places = places[rendered >= _MARKED]
    spans = zip(analysis.starts[places].tolist(), analysis.ends[places].tolist(), strict=True)
    return [(start, end) for start, end in spans if within[0] <= start and end <= within[1]]
