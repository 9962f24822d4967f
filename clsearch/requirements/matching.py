"""Match requirements with another set, with each other, or with an index."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from clsearch.arrays import Places
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.lexicon import Lexicon
from clsearch.lexicon.models import DEFAULT_MODEL
from clsearch.lexicon.vectors import nearest
from clsearch.progress import Progress, silent
from clsearch.requirements.judge import CLOSE, RELATED, Batch, Judgement
from clsearch.requirements.prepared import Prepared
from clsearch.requirements.reading import LONGEST_REQUIREMENT, split_headings, too_long
from clsearch.requirements.relation import Relation
from clsearch.requirements.results import Matches, Pair, Verdict
from clsearch.requirements.verdicts import Review, locate
from clsearch.retrieval.sentence_vectors import sentence_model

if TYPE_CHECKING:
    from clsearch.index import Index

MOST_PAIRS = 1_000_000
DEEPEST = 320
"""The most counterparts that one requirement is compared with, word by word."""

_SHORTLIST = 20  # and the fewest
_PAIRS_AT_ONCE = 20_000
_SMALL_INDEX = 2_000  # documents; a smaller one is read whole


def match(
    left: Iterable[Document],
    right: "Iterable[Document] | Index | None" = None,
    *,
    top: int = 3,
    min_score: float | None = None,
    model: str | Lexicon | None = None,
    sentences: str | None = None,
    reviews: Sequence[Review] = (),
    progress: Progress = silent,
) -> Matches:
    """Each left requirement's duplicates and conflicts, and its `top` counterparts that reach `min_score`.

    Without `right`, finds the redundant ones among `left`. `model` gives the vectors of words and `sentences`
    those of sentences: LaBSE and MiniLM unless named. A pair in `reviews` is listed, with its verdict, for as
    long as both its texts exist.
    """
    from clsearch.index import Index

    if not 1 <= top <= DEEPEST:
        raise ClsearchError(f"the number of counterparts must be from 1 to {DEEPEST}, not {top}")
    ours, headings = _requirements(left, "left")
    sides, problems = [ours], []
    if isinstance(right, Index):
        fetched, model = _from_index(right, ours, max(_SHORTLIST, top), reviews)
        problems = [
            Problem(right.store.location, too_long(each), each.id) for each in fetched if _is_long(each)
        ]
        sides.append(split_headings([each for each in fetched if not _is_long(each)])[0])
    elif right is not None:
        theirs, more = _requirements(right, "right")
        sides, headings = [ours, theirs], headings + more
    lexicon = model if isinstance(model, Lexicon) else Lexicon(model or DEFAULT_MODEL, progress=progress)

    prepared = Prepared.of(sides, lexicon, sentence_model(lexicon, sentences), progress)
    search = _Search(sides, prepared, top, RELATED if min_score is None else min_score)
    crowded = search.run(progress)
    verdicts, notes = search.include(reviews)
    pairs = [
        Pair(
            search.documents[here],
            search.documents[there],
            *judgement,
            verdicts.get((here, there), Verdict()),
        )
        for (here, there), judgement in sorted(
            search.found.items(), key=lambda item: (item[0][0], -item[1].score)
        )
    ]
    known = None if right is None else sides[1]
    if isinstance(right, Index):  # the rest of an index is not missing a counterpart; it was not asked about
        known = [search.documents[place] for place in sorted({there for _, there in search.found})]
        notes = {place: note for place, note in notes.items() if place < len(ours)}
    lapsed = len({(each.ids, each.digests) for each in reviews}) - len(verdicts) - len(notes)
    return Matches(ours, known, pairs, headings, [ours[place] for place in crowded], notes, lapsed, problems)


def _is_long(document: Document) -> bool:
    return len(document.text) > LONGEST_REQUIREMENT


def _requirements(documents: Iterable[Document], side: str) -> tuple[list[Document], list[Document]]:
    requirements, headings = split_headings(list(documents))
    if not requirements:
        raise ClsearchError(f"the {side} side has no requirements" + (", only headings" if headings else ""))
    for document in requirements:
        if _is_long(document):
            raise ClsearchError(f"{document.id}: {too_long(document)}")
    return requirements, headings


def _from_index(
    index: "Index", queries: Sequence[Document], depth: int, reviews: Sequence[Review]
) -> tuple[list[Document], Lexicon]:
    """Encoding every stored text would cost more than searching a large index for those that matter."""
    with index.store.reading() as view:
        lexicon = index.lexicon(view)
        if view.statistics.documents <= max(_SMALL_INDEX, depth * len(queries) // 4):
            return [document for document, _ in view.scan()], lexicon
        ids = {id for _, ranking in index.rank(queries, top=depth) for id in ranking}
        ids.update(review.ids[1] for review in reviews if review.ids[1])
        return sorted(view.documents(ids).values(), key=lambda document: document.id), lexicon


class _Search:
    """A place is a requirement's position in `documents`: the left side, then the right."""

    def __init__(
        self, sides: Sequence[Sequence[Document]], prepared: Prepared, top: int, min_score: float
    ) -> None:
        self.documents = [document for side in sides for document in side]
        self.found: dict[tuple[int, int], Judgement] = {}
        self._first_found: dict[tuple[int, int], tuple[int, int]] = {}  # by the selves of its two sides
        self._size = len(sides[0])
        self._first = self._size if len(sides) > 1 else 0  # the first place on the right
        self._prepared, self._top, self._min_score = prepared, top, min_score
        # A file that is on both sides, or in the index too, must not match itself.
        known: dict[object, int] = {}
        self._selves = [
            known.setdefault((each.source, each.id, each.text) if each.source else place, place)
            for place, each in enumerate(self.documents)
        ]

    def run(self, progress: Progress) -> list[int]:
        """Looks deeper wherever duplicates and conflicts fill a shortlist. Returns those that still do."""
        if self._first == len(self.documents):
            return []
        places, depth = np.arange(self._size), max(_SHORTLIST, self._top)
        while True:
            step = _PAIRS_AT_ONCE // depth
            full: list[int] = []
            for start in range(0, len(places), step):
                full += self._examine(places[start : start + step], depth)
                progress("Matching", min(start + step, len(places)), len(places))
                if len(self.found) > MOST_PAIRS:
                    raise ClsearchError(
                        f"there are over {MOST_PAIRS:,} pairs; remove repeated rows, or split the files"
                    )
            if not full or depth >= len(self.documents) - self._first:
                return []
            if depth == DEEPEST:
                return full
            places, depth = np.array(full), min(4 * depth, DEEPEST)

    def _examine(self, places: Places, depth: int) -> Iterator[int]:
        """Yields the places whose shortlist is too short."""
        outlines = self._prepared.outlines
        shortlists = nearest(outlines[places], outlines[self._first :], depth + 1)[0] + self._first
        batch = self._measure(places.repeat(shortlists.shape[1]), shortlists.ravel())
        scores = batch.scores.reshape(shortlists.shape)
        for row, place in enumerate(places.tolist()):
            listed = decided = 0
            for column in np.argsort(-scores[row], kind="stable").tolist():
                other = int(shortlists[row, column])
                is_wanted = listed < self._top and scores[row, column] >= self._min_score
                if not is_wanted and scores[row, column] < CLOSE:
                    break
                if self._selves[other] == self._selves[place]:
                    continue
                pair = _ordered(place, other)
                judgement = self.found.get(pair) or batch.judge(
                    row * shortlists.shape[1] + column, pair[0] != place
                )
                if is_wanted or judgement.relation != Relation.RELATED:
                    listed += 1
                    decided += judgement.relation != Relation.RELATED
                    both = _ordered(self._selves[place], self._selves[other])
                    if self._first_found.setdefault(both, pair) == pair:
                        self.found[pair] = judgement
            if 2 * decided > depth:
                yield place

    def _measure(self, left: Places, right: Places) -> Batch:
        return Batch(self._prepared, left, right, symmetric=self._first == 0)

    def include(self, reviews: Sequence[Review]) -> tuple[dict[tuple[int, int], Verdict], dict[int, Verdict]]:
        """Adds the reviewed pairs that were not found. Returns the verdicts of pairs and of lone texts."""
        sides = range(self._size), range(self._first, len(self.documents))
        of_pairs, of_lone = locate(reviews, self.documents, *sides)
        if missing := [pair for pair in of_pairs if pair not in self.found]:
            batch = self._measure(*np.array(missing).T)
            self.found.update((pair, batch.judge(number)) for number, pair in enumerate(missing))
        return of_pairs, of_lone


def _ordered(one: int, other: int) -> tuple[int, int]:
    return (one, other) if one < other else (other, one)
