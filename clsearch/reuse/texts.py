"""A text as the aligner sees it: sentences, each a bag of weighted terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from clsearch.arrays import Floats, Places
from clsearch.document import Document
from clsearch.lexicon import Lexicon
from clsearch.lexicon.vectors import Vectors, pack, unit
from clsearch.reuse.apparatus import Apparatus
from clsearch.stores import View
from clsearch.text import NO_LANGUAGE, Analysis, language_of, lemma_of, term_ids
from clsearch.text.analysis import COMPOUND, PART
from clsearch.text.frequency import zipf

# The analysis keeps a quotation in one piece, however many sentences it has.
_BREAK = regex.compile(r"""(?<=\p{Ll}{3}\p{Ll}|[\d)»”“"])[.!?…]+[»”“"')]*\K\s+(?=[«„“"'(]*\p{Lu})""")
_SENTENCE_WORDS = 15
_PRIOR_SENTENCES = 20  # the language at large counts for this many


@dataclass(frozen=True, eq=False)
class Text:
    """Only `Document.text` takes part: a title kept apart from it has no offsets."""

    document: Document
    analysis: Analysis
    cut_from: "Text | None" = None

    @property
    def whole(self) -> Analysis:
        """The analysis of all of the document."""
        return self.analysis if self.cut_from is None else self.cut_from.analysis

    @cached_property
    def apparatus(self) -> Apparatus:
        return Apparatus.of(self.document.text) if self.cut_from is None else self.cut_from.apparatus

    @cached_property
    def spans(self) -> Places:
        """A row of start and end offsets for each sentence."""
        text = self.document.text
        whole = self.analysis.sentences
        whole = whole[whole[:, 0] < len(text)].clip(max=len(text))
        found = _BREAK.finditer(text, whole[0, 0], whole[-1, 1]) if len(whole) else ()
        breaks = np.array([each.span() for each in found], np.int32).reshape(-1, 2)
        # Starts and ends alternate, so a break lies inside a sentence if an odd number of them precede it.
        before, after = (
            np.searchsorted(whole.ravel(), breaks[:, side], ("left", "right")[side]) for side in (0, 1)
        )
        inside = breaks[(before == after) & (before % 2 == 1)]
        return np.sort(np.append(whole, inside)).reshape(-1, 2)

    def __len__(self) -> int:
        return len(self.spans)

    def between(self, first: int, last: int) -> "Text":
        """The sentences of some tokens. Offsets stay those of the whole document."""
        return Text(self.document, self.analysis.between(first, last), self)

    def sentence(self, number: int) -> str:
        start, end = self.spans[number]
        return self.document.text[start:end]

    @cached_property
    def edges(self) -> Places:
        """Sentence i holds the tokens from edge i up to edge i + 1."""
        return np.searchsorted(self.analysis.starts, np.append(self.spans[:, 0], len(self.document.text)))

    @cached_property
    def owners(self) -> Places:
        """The sentence of each token."""
        return np.repeat(np.arange(len(self)), np.diff(self.edges))

    @cached_property
    def bags(self) -> csr_array:
        """Sentences by terms: 1 where a sentence holds a term, and a half for a compound and its parts."""
        count = len(self.owners)
        shares = np.where(self.analysis.flags[:count] & (COMPOUND | PART), np.float32(0.5), np.float32(1))
        shape = len(self), len(self.analysis.terms)
        bags = csr_array((shares, (self.owners, self.analysis.tokens[:count])), shape)
        bags.data = bags.data.clip(max=1)
        return bags

    @cached_property
    def term_languages(self) -> NDArray[np.str_]:
        return np.array([language_of(term) for term in self.analysis.terms], "U3")

    @cached_property
    def languages(self) -> NDArray[np.str_]:
        """Of each sentence: the text's own, unless most of its words are in another."""
        names = [self.analysis.lang, *sorted(set(self.term_languages) - {self.analysis.lang, NO_LANGUAGE})]
        votes = self.bags @ (self.term_languages[:, None] == np.array(names))
        return np.array(names)[votes.argmax(axis=1)]

    @cached_property
    def commonness(self) -> Floats:
        """The Zipf value of each term."""
        return np.array([zipf(lemma_of(term), language_of(term)) for term in self.analysis.terms])

    @cached_property
    def rates(self) -> Floats:
        """For each term, the chance that some other sentence of this text holds it."""
        at_large = (_SENTENCE_WORDS * 10 ** (self.commonness - 9)).clip(max=0.3)
        return at_large + self.rate(self.bags.sum(axis=0))

    def rate(self, holders: Floats) -> Floats:
        """The share of sentences that hold a term, leaving out the one that is being judged."""
        return (holders - 1).clip(0) / (len(self) + _PRIOR_SENTENCES)


class Vocabulary:
    """The vectors of the terms met so far, in memory only. An index supplies those that it holds."""

    def __init__(self, lexicon: Lexicon, view: View | None = None) -> None:
        self._lexicon, self._view = lexicon, view
        self._packed: dict[str, bytes] = {}

    def vectors(self, terms: Sequence[str]) -> Vectors:
        self.learn(terms)
        packed = np.frombuffer(b"".join(map(self._packed.__getitem__, terms)), np.int8)
        return unit(packed.reshape(len(terms), self._lexicon.space.dimension))

    def learn(self, terms: Sequence[str]) -> None:
        new = [term for term in terms if term not in self._packed]
        if new and self._view:
            stored = self._view.terms(term_ids(new))
            self._keep(stored.terms.tolist(), stored.vectors)
            new = [term for term in new if term not in self._packed]
        if new:
            self._keep(new, self._lexicon.vectors(new))

    def _keep(self, terms: Sequence[str], vectors: Vectors) -> None:
        self._packed.update(zip(terms, map(bytes, pack(vectors)), strict=True))
