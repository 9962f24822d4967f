"""What the sentences of a text share with those of one source, by their terms alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from clsearch.arrays import Floats, Places, max_by, ranges
from clsearch.lexicon.vectors import largest
from clsearch.reuse.texts import Text, Vocabulary
from clsearch.text import NO_LANGUAGE

# A link's strength rises from 0 to 1 between two cosines.
_ACROSS = (0.2, 0.55)
_WITHIN = (0.25, 0.8)
_FLOOR = 3e-3  # no term is rarer than one in this share of sentences
_RARE_WORD = 5.0  # nats
_CANDIDATES = 4  # source sentences for each sentence of the text
_LEAST_SHARED = 0.13
_RUNNING_ON = 0.3  # how much of its neighbours' likeness helps a pair to become a candidate
_BLOCK = 2_000_000  # cells of a dense table


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two texts, with what the other has for each of its terms."""

    text: Text
    answers: csr_array
    """The other's sentences by this one's terms: how well each sentence renders each term, from 0 to 1."""
    weights: Floats
    """Of each term: how surprising it is, in nats, to meet it in a sentence of either text."""

    @classmethod
    def of(cls, text: Text, other: Text, links: csr_array) -> "Side":
        """`links` leads from the other's terms to this one's."""
        # A cubic norm stands in for the strongest link, which a sparse product cannot give.
        answers = (other.bags.sign() @ links.power(3)).power(1 / 3).minimum(1)
        rates = (text.rates + other.rate(answers.sum(axis=0))) / 2
        return cls(text, answers, -np.log((rates + _FLOOR).clip(max=0.9)).astype(np.float32))

    @cached_property
    def bags(self) -> csr_array:
        bags = self.text.bags
        return csr_array((bags.data * self.weights[bags.indices], bags.indices, bags.indptr), bags.shape)

    @cached_property
    def masses(self) -> Floats:
        """The weight of each sentence."""
        return self.text.bags @ self.weights

    @cached_property
    def sizes(self) -> Floats:
        """One rare word more than `masses`, so that two words alike prove little."""
        return self.masses + _RARE_WORD

    def terms(self, sentences: Places) -> Places:
        """The term of each token of some sentences."""
        edges = self.text.edges
        return self.text.analysis.tokens[ranges(edges[sentences], edges[sentences + 1])]

    def rendered(self, others: slice) -> Floats:
        """How well each term is rendered anywhere in a run of the other's sentences."""
        entries = slice(self.answers.indptr[others.start], self.answers.indptr[others.stop])
        return max_by(self.answers.indices[entries], self.answers.data[entries], len(self.weights))


@dataclass(frozen=True, eq=False)
class Overlap:
    ours: Side
    theirs: Side
    rows: Places
    columns: Places
    """With `rows`, the pairs of our sentence and their sentence that are worth judging, in rising order."""

    @classmethod
    def between(cls, text: Text, source: Text, vocabulary: Vocabulary) -> "Overlap":
        links = _links(text, source, vocabulary)
        ours, theirs = Side.of(text, source, links.T), Side.of(source, text, links)
        return cls(ours, theirs, *_candidates(ours, theirs))

    @cached_property
    def across(self) -> Floats:
        """Whether the two sentences of each pair are in different languages."""
        return self.ours.text.languages[self.rows] != self.theirs.text.languages[self.columns]

    @cached_property
    def forth(self) -> csr_array:
        """Pairs by our terms: the weight of our sentence that theirs renders."""
        return self.ours.bags[self.rows] * self.ours.answers[self.columns]

    @cached_property
    def back(self) -> csr_array:
        return self.theirs.bags[self.columns] * self.theirs.answers[self.rows]

    @cached_property
    def shared(self) -> Floats:
        """The weight that the two sentences of each pair have in common, in nats."""
        return np.sqrt(self.forth.sum(axis=1) * self.back.sum(axis=1))

    @cached_property
    def likeness(self) -> Floats:
        """Their common weight as a share of their whole: from 0 to nearly 1."""
        return self.shared / np.sqrt(self.ours.sizes[self.rows] * self.theirs.sizes[self.columns])

    @cached_property
    def sameness(self) -> Floats:
        """Like `likeness`, with no credit for synonyms and translations."""
        ours, theirs = self.ours, self.theirs
        _, here, there = np.intersect1d(ours.text.analysis.ids, theirs.text.analysis.ids, True, True)
        both = ours.text.bags[:, here][self.rows] * theirs.text.bags[:, there][self.columns]
        shared = both @ np.sqrt(ours.weights[here] * theirs.weights[there])
        return shared / np.sqrt(ours.sizes[self.rows] * theirs.sizes[self.columns])

    def leading(self, odds: Floats) -> Floats:
        """Whether each pair has the best odds of those that hold our sentence."""
        best = np.full(len(self.ours.text), -np.inf)
        np.maximum.at(best, self.rows, odds)
        return odds == best[self.rows]


def novel(shared: csr_array, sentences: Places, ranks: Floats) -> Floats:
    """For each pair, the part of its shared weight that no higher-ranked pair gives the same sentence."""
    cells = shared.tocoo()
    keys = sentences[cells.row].astype(np.int64) * shared.shape[1] + cells.col
    order = np.lexsort((-ranks[cells.row], keys))
    # Lifting each term of each sentence above the last lets one running maximum serve them all.
    floors = np.unique(keys[order], return_inverse=True)[1] * (float(cells.data.max(initial=0)) + 1)
    running = np.maximum.accumulate(floors + cells.data[order])
    gains = running - np.maximum(np.append(0, running)[:-1], floors)
    return np.bincount(cells.row[order], gains, shared.shape[0])


def strengths(cosines: Floats, across: Floats | bool) -> Floats:
    """How well one term stands for another, from 0 to 1, within a language or across two."""
    low, high = np.where(across, _ACROSS[0], _WITHIN[0]), np.where(across, _ACROSS[1], _WITHIN[1])
    return ((cosines - low) / (high - low)).clip(0, 1).astype(np.float32)


def _links(text: Text, source: Text, vocabulary: Vocabulary) -> csr_array:
    """Our terms by theirs: 1 for the same term, and up to 1 for a synonym or a translation."""
    _, same, twins = np.intersect1d(text.analysis.ids, source.analysis.ids, True, True)
    found = [(same, twins, np.ones(len(same), np.float32))]

    here, ours = _vectors(text, vocabulary)
    there, theirs = _vectors(source, vocabulary)
    step = _BLOCK // (len(there) + 1) + 1
    for start in range(0, len(here), step):
        table = ours[start : start + step] @ theirs.T
        places = np.flatnonzero(table > min(_ACROSS[0], _WITHIN[0]))
        rows, columns = here[start + places // table.shape[1]], there[places % table.shape[1]]
        across = text.term_languages[rows] != source.term_languages[columns]
        values = strengths(table.ravel()[places], across)
        kept = (values > 0) & (text.analysis.ids[rows] != source.analysis.ids[columns])
        found.append((rows[kept], columns[kept], values[kept]))
    rows, columns, values = map(np.concatenate, zip(*found, strict=True))
    return csr_array((values, (rows, columns)), (len(text.analysis.terms), len(source.analysis.terms)))


def _vectors(text: Text, vocabulary: Vocabulary) -> tuple[Places, Floats]:
    places = np.flatnonzero(text.term_languages != NO_LANGUAGE)
    return places, vocabulary.vectors([text.analysis.terms[place] for place in places.tolist()])


def _candidates(ours: Side, theirs: Side) -> tuple[Places, Places]:
    width = len(theirs.text)
    step = _BLOCK // (width + 1) + 1
    found = [np.zeros(0, np.intp)]
    for start in range(0, len(ours.text) if width else 0, step):
        rows = np.arange(start, min(start + step, len(ours.text)))
        forth, back = (ours.bags[rows] @ ours.answers.T), (theirs.answers[rows] @ theirs.bags.T)
        likeness = np.sqrt(forth.toarray() * back.toarray() / np.outer(ours.sizes[rows], theirs.sizes))
        promise = likeness.copy()
        promise[1:, 1:] += _RUNNING_ON * likeness[:-1, :-1] ** 2
        promise[:-1, :-1] += _RUNNING_ON * likeness[1:, 1:] ** 2
        best = largest(promise * (likeness > 0), _CANDIDATES)
        kept = (np.take_along_axis(promise, best, 1) >= _LEAST_SHARED) & (
            np.take_along_axis(likeness, best, 1) > 0
        )
        found.append((rows[:, None] * width + best)[kept])
    return np.divmod(np.sort(np.concatenate(found)), width or 1)
