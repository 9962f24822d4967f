"""Align a text with its sources, a section at a time, so that no table grows with its length."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np
from scipy.special import expit

from clsearch.arrays import Floats, Places, max_by
from clsearch.document import Document
from clsearch.lexicon import Lexicon
from clsearch.progress import Progress, silent
from clsearch.reuse import credit
from clsearch.reuse.apparatus import Apparatus, Zone
from clsearch.reuse.duplicates import Duplicates
from clsearch.reuse.judge import Judge
from clsearch.reuse.overlap import Overlap
from clsearch.reuse.passages import passage
from clsearch.reuse.results import Kind, Passage, Technique
from clsearch.reuse.runs import Run, runs
from clsearch.reuse.summaries import summary
from clsearch.reuse.texts import Text, Vocabulary

Leads = Callable[[Text], Iterable[Text]]
"""Gives the sources that a section of the text is to be aligned with."""

_SECTION_TOKENS = 3_000  # about a dozen pages
_SEAM = 20  # characters between the halves of a passage that a section's end has cut

# Log-odds. Doubtful sentences are believed more readily where a section is plainly a compilation.
_COMPILATION = (0.25, 0.45)  # the share of reused sentences at which that begins, and is complete
_SENTENCE_ODDS = (-1.0, -2.0)  # for a sentence's best pair: usually, and in a compilation
_PASSAGE_ODDS = (2.0, -2.5)
_FURTHER_ODDS = -0.5  # for a sentence's other pairs
_PER_SENTENCE, _PER_WEIGHT, _USUAL_WEIGHT = 1.2, 1.5, 30.0  # what a passage's size adds, by its logarithm
_TRANSLATED = 1.5  # stock phrases, the usual false alarm, are not shared across languages

_LIKENESS_CLAIM = 25.0  # between sources, the closer wording counts for more than the odds
_AS_CLOSE = 0.02  # in likeness


@dataclass(frozen=True)
class Found:
    document: Document
    lang: str
    group: str
    """The same for near-duplicates."""
    passages: list[Passage] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Judged:
    overlap: Overlap
    odds: Floats
    found: Found

    def by_sentence(self, values: Floats) -> Floats:
        return max_by(self.overlap.rows, values, len(self.overlap.ours.text))

    def evidence(self, run: Run) -> float:
        """The log-odds of a passage."""
        sentences, weight = len(set(self.overlap.rows[run.pairs])), self.overlap.shared[run.pairs].sum()
        size = _PER_SENTENCE * np.log(sentences) + _PER_WEIGHT * np.log(weight / _USUAL_WEIGHT)
        return float(self.odds[run.pairs].max() + size + _TRANSLATED * self.overlap.across[run.pairs].mean())


class Aligner:
    def __init__(self, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._judge = Judge(lexicon)

    def align(
        self, text: Text, leads: Leads, *, by_zone: bool = False, progress: Progress = silent
    ) -> list[Found]:
        """With `by_zone`, quotations and the bibliography become passages of their own."""
        found: dict[str, Found] = {}
        duplicates = Duplicates()
        apparatus = text.apparatus if by_zone else None
        for section in _sections(text):
            judged = []
            for source in leads(section):
                overlap = Overlap.between(section, source, self.vocabulary)
                if len(overlap.rows) and (odds := self._judge.odds(overlap)).max() > 0:
                    id = source.document.id
                    if id not in found:
                        group = duplicates.group(id, source.whole)
                        found[id] = Found(source.document, source.analysis.lang, group)
                    judged.append(_Judged(overlap, odds, found[id]))
                progress("Checking characters", int(section.spans[0, 0]), len(text.document.text))
            for each, one in _passages(judged, apparatus):
                each.passages.append(one)
        return [replace(each, passages=_sewn(each.passages)) for each in found.values() if each.passages]


def _sections(text: Text) -> Iterator[Text]:
    size, edges = int(text.edges[-1]), text.analysis.sentence_edges
    count = -(-size // _SECTION_TOKENS)
    if count == 1:
        yield text
    elif count:
        cuts = np.unique(edges[np.searchsorted(edges, np.arange(count + 1) * size // count)])
        yield from (text.between(first, last) for first, last in pairwise(cuts))


def _passages(judged: Sequence[_Judged], apparatus: Apparatus | None) -> Iterator[tuple[Found, Passage]]:
    if not judged:
        return
    reused = np.any([each.by_sentence(each.odds) for each in judged], axis=0)
    share = reused.sum() / (len(reused) + 20)  # a few sentences make no compilation
    least, needed = (float(np.interp(share, _COMPILATION, odds)) for odds in (_SENTENCE_ODDS, _PASSAGE_ODDS))
    accepted = [
        (each.odds > _FURTHER_ODDS) | (each.overlap.leading(each.odds) & (each.odds > least))
        for each in judged
    ]

    names, groups = np.unique([each.found.group for each in judged], return_inverse=True)
    claims, closeness = np.zeros((2, len(names), len(reused)))
    for each, pairs, group in zip(judged, accepted, groups, strict=True):
        claim = each.by_sentence(pairs * (each.odds - least + _LIKENESS_CLAIM * each.overlap.likeness))
        claims[group] = np.maximum(claims[group], claim)
        closeness[group] = np.maximum(closeness[group], each.by_sentence(pairs * each.overlap.likeness))
    owners, sentences = credit.owners(claims), np.arange(len(reused))

    for each, pairs, group in zip(judged, accepted, groups, strict=True):
        taken = (owners != group) & (claims[owners, sentences] > 0)
        own = np.flatnonzero(pairs & (owners == group)[each.overlap.rows])
        for one in _described(each, own, taken, needed, apparatus):
            yield each.found, one
        tied = taken & (closeness[group] >= closeness[owners, sentences] - _AS_CLOSE)
        others = np.flatnonzero(pairs & tied[each.overlap.rows])
        for one in _described(each, others, taken & ~tied, _PASSAGE_ODDS[0], apparatus):
            yield each.found, replace(one, credited=False)


def _described(
    judged: _Judged, pairs: Places, taken: Floats, needed: float, apparatus: Apparatus | None
) -> Iterator[Passage]:
    if not len(pairs):
        return
    overlap = judged.overlap
    found = runs(overlap, pairs, taken)
    if digest := summary(overlap, judged.odds, found):
        rows = digest.rows
        found = [
            digest,
            *(run for run in found if run.rows.stop <= rows.start or rows.stop <= run.rows.start),
        ]
    for run in found:
        margin = judged.evidence(run) - needed
        if margin <= 0 and run is not digest:
            continue
        for zone, part in _by_zone(overlap, run, apparatus) if apparatus else [(Zone.BODY, run)]:
            one = replace(passage(overlap, part, float(expit(max(margin, 0)))), zone=zone)
            if run is digest and one.kind != Kind.VERBATIM:
                one = replace(one, techniques=(*one.techniques, Technique.SUMMARISING))
            yield one


def _by_zone(overlap: Overlap, run: Run, apparatus: Apparatus) -> Iterator[tuple[Zone, Run]]:
    pairs = np.sort(run.pairs)
    zones = [apparatus.zone(span) for span in overlap.ours.text.spans[overlap.rows[pairs]].tolist()]
    if Zone.QUOTATION in zones and Zone.BODY in zones:
        # Quote marks that were copied along with the text around them credit nobody.
        theirs = overlap.theirs.text
        for place, span in enumerate(theirs.spans[overlap.columns[pairs]].tolist()):
            if zones[place] == Zone.QUOTATION == theirs.apparatus.zone(span):
                zones[place] = Zone.BODY
    for zone, places in groupby(range(len(pairs)), zones.__getitem__):
        yield zone, Run.of(overlap, pairs[list(places)])


def _sewn(passages: list[Passage]) -> list[Passage]:
    """In the order of the text, and whole again where one ran across the end of a section."""
    sewn: list[Passage] = []
    for one in sorted(passages, key=lambda one: one.span):
        last = sewn[-1] if sewn else None
        if (
            last
            and (last.kind, last.zone, last.credited) == (one.kind, one.zone, one.credited)
            and 0 <= one.start - last.end <= _SEAM
            and 0 <= one.source_start - last.source_end <= _SEAM
        ):
            sewn[-1] = last.followed_by(one)
        else:
            sewn.append(one)
    return sewn
