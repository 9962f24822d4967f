"""Word-to-word matches between many pairs of short texts at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from clsearch.arrays import Floats, Places, ranges
from clsearch.document import Span
from clsearch.lexicon import Lexicon
from clsearch.lexicon.vectors import Vectors
from clsearch.text import NO_LANGUAGE, Analysis, language_of, lemma_of
from clsearch.text.analysis import COMPOUND, PART
from clsearch.text.frequency import zipf

_WORDS_AT_ONCE = 2_000  # on one side of a batch: 3 MB of vectors, which stay in the processor's cache
_COMMONEST, _RAREST = 6.5, 2.5  # Zipf values; a word's rarity is its distance from the first
_NUMBER_RARITY = 4.5


@dataclass(slots=True)
class Bag:
    """The distinct terms of a short text, each with the place of its first use."""

    shares: dict[str, float] = field(default_factory=dict)
    """A compound stands beside its parts, so each counts for less than a word."""
    spans: dict[str, Span] = field(default_factory=dict)

    @classmethod
    def of(cls, analysis: Analysis, skipped: Iterable[Span] = ()) -> "Bag":
        bag, gaps = cls(), {offset for start, end in skipped for offset in range(start, end)}
        columns = (analysis.tokens, analysis.starts, analysis.ends, analysis.flags)
        for token, start, end, flags in zip(*(column.tolist() for column in columns), strict=True):
            if start not in gaps:
                bag.add(
                    analysis.terms[token],
                    (start, end),
                    0.5 if flags & COMPOUND else 0.7 if flags & PART else 1,
                )
        return bag

    def add(self, term: str, span: Span, share: float = 1) -> None:
        self.shares[term] = max(share, self.shares.get(term, 0))
        self.spans.setdefault(term, span)


class Bags:
    """Bags laid end to end. A slot is one term of one bag, and a row is one distinct term of them all."""

    def __init__(self, bags: Sequence[Bag], lexicon: Lexicon) -> None:
        rows: dict[str, int] = {}
        self.bags = bags
        self.rows = np.array(
            [rows.setdefault(term, len(rows)) for bag in bags for term in bag.shares], np.intp
        )
        self.sizes = np.array([len(bag.shares) for bag in bags], np.intp)
        self.edges = np.append(0, np.cumsum(self.sizes))
        self.shares = np.array([share for bag in bags for share in bag.shares.values()], np.float32)

        self.terms = list(rows)
        self.vectors: Vectors = lexicon.vectors(self.terms)
        self.languages = np.array([language_of(term) for term in self.terms], "U3")
        spellings: dict[str, int] = {}
        self.spellings = np.array(
            [spellings.setdefault(lemma_of(t).lower(), len(spellings)) for t in self.terms]
        )
        self.zipf = np.array([zipf(lemma_of(term), language_of(term)) for term in self.terms], np.float32)
        rarities = np.where(
            self.languages == NO_LANGUAGE, _NUMBER_RARITY, _COMMONEST - self.zipf.clip(_RAREST)
        )
        self.rarities = rarities.clip(0.1)[self.rows]
        """Of each slot's term in the language at large, from 0 to about 4."""

    def slots(self, texts: Places) -> Places:
        return ranges(self.edges[texts], self.edges[texts + 1])


@dataclass(frozen=True, eq=False)
class Side:
    """The words of one side of every pair, each with its nearest word on the other side."""

    size: int
    edges: Places
    pairs: Places
    slots: Places
    cosines: Floats
    """1 for a word that is spelled the same."""
    partners: Places
    """Slots. A word that faces an empty text is its own partner, at cosine 0."""
    rivals: Floats
    """The cosine between its partner and the word that is nearest to that."""

    @classmethod
    def unmatched(cls, bags: Bags, texts: Places) -> "Side":
        slots, sizes = bags.slots(texts), bags.sizes[texts]
        pairs = np.repeat(np.arange(len(texts)), sizes)
        blank = np.zeros(len(slots), np.float32), slots.copy(), np.zeros(len(slots), np.float32)
        return cls(len(texts), np.append(0, np.cumsum(sizes)), pairs, slots, *blank)

    def strengths(self, bags: Bags, across: tuple[float, float], within: tuple[float, float]) -> Floats:
        """From 0 to 1 between two cosines. A translation is never as near as a word is to itself."""
        foreign = bags.languages[bags.rows[self.slots]] != bags.languages[bags.rows[self.partners]]
        return np.where(foreign, ramp(self.cosines, *across), ramp(self.cosines, *within))

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.pairs, values, self.size)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """Over each pair, by a weight for each slot of the bags."""
        own = weights[self.slots]
        return self.total(values * own) / self.total(own).clip(1e-9)


def align(bags: Bags, left: Places, right: Places) -> tuple[Side, Side]:
    """Pair i is the texts `left[i]` and `right[i]`."""
    sides = Side.unmatched(bags, left), Side.unmatched(bags, right)
    for batch in _batches(bags.sizes[left], bags.sizes[right]):
        ours, theirs = (_padded(bags, texts[batch]) for texts in (left, right))
        here, there = bags.rows[ours], bags.rows[theirs]
        cosines = bags.vectors[here] @ bags.vectors[there].transpose(0, 2, 1)
        cosines[bags.spellings[here][:, :, None] == bags.spellings[there][:, None, :]] = 1
        views = cosines, cosines.transpose(0, 2, 1)
        best = [view.max(axis=2) for view in views]
        for side, view, others, own, back in zip(sides, views, (theirs, ours), best, best[::-1], strict=True):
            nearest = view.argmax(axis=2)
            real = np.arange(nearest.shape[1]) < np.diff(side.edges)[batch, None]
            places = ranges(side.edges[batch], side.edges[batch + 1])
            side.cosines[places] = own[real]
            side.partners[places] = np.take_along_axis(others, nearest, 1)[real]
            side.rivals[places] = np.take_along_axis(back, nearest, 1)[real]
    return sides


def _batches(ours: Places, theirs: Places) -> Iterator[Places]:
    """Pairs of about one size, so that little is padded. Those with an empty side are left out."""
    longer = np.maximum(ours, theirs)
    order = np.argsort(-longer, kind="stable")
    order = order[np.minimum(ours, theirs)[order] > 0]
    start = 0
    while start < len(order):
        count = _WORDS_AT_ONCE // longer[order[start]] + 1
        yield order[start : start + count]
        start += count


def _padded(bags: Bags, texts: Places) -> Places:
    """A row of slots for each text. Repeating its last word changes no maximum."""
    sizes = bags.sizes[texts]
    return bags.edges[texts, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)


def ramp(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, 1 from `high` on, and a straight line between."""
    return ((values - low) / (high - low)).clip(0, 1)
