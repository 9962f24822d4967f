"""Requirements made ready to be compared: statements, bags of words and sentence vectors."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from clsearch.arrays import Floats
from clsearch.document import Document, Span
from clsearch.lexicon import Lexicon, load_encoder
from clsearch.lexicon.glossary import Glossary
from clsearch.lexicon.vectors import Vectors, unit
from clsearch.progress import Progress
from clsearch.requirements.phrasebooks import Tag
from clsearch.requirements.statement import Statement
from clsearch.retrieval.alignment import Bag, Bags
from clsearch.retrieval.sentence_vectors import sentence_vectors
from clsearch.text import NO_LANGUAGE, Analysis

_PRIOR_TEXTS = 20  # the language at large counts for this many requirements
_PRIOR_WORDS = 100  # in each of them
_OPENING = 200  # characters; a word this far in counts half, as examples and notes come last
_REMEMBERED = 5_000  # requirements whose words are kept at hand, at 3 kB each
_STEP = 500  # requirements
_QUANTITY = " in "  # stands between a value and its units in a term; no lemma has a space


class Word(NamedTuple):
    span: Span
    weight: float
    """About 1 for a technical word, whatever the other requirements are."""
    place: int
    """In its bag."""
    parts: tuple[int, ...]
    """The places of a compound's parts."""


@dataclass(frozen=True, eq=False)
class Prepared:
    statements: Sequence[Statement]
    bags: Bags
    sentences: Vectors
    lexicon: Lexicon
    _words: dict[int, list[Word]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, sides: Sequence[Sequence[Document]], lexicon: Lexicon, model: str, progress: Progress
    ) -> "Prepared":
        """The requirements of all sides, one after another."""
        statements: list[Statement] = []
        bags: list[Bag] = []
        with closing(_Sentences(model, progress)) as sentences:
            for document, analysis in chain.from_iterable(_analysed(side, lexicon) for side in sides):
                statements.append(Statement.read(document.text, analysis.lang))
                bags.append(_bag(statements[-1], analysis, lexicon.glossary))
                sentences.add(statements[-1].subject)
                if len(bags) % _STEP == 0:
                    progress("Reading requirements", len(bags), sum(map(len, sides)))
            vectors = sentences.vectors()
        return cls(statements, Bags(bags, lexicon), vectors, lexicon)

    @cached_property
    def weights(self) -> Floats:
        """Of each slot, by how few requirements use its term: a project's own boilerplate weighs little."""
        bags = self.bags
        holders = Counter(statement.lang for statement in self.statements)
        wholes = np.array([holders.get(lang, len(self.statements)) for lang in bags.languages.tolist()])
        counts = np.bincount(bags.rows, minlength=len(bags.terms))
        prior = -np.expm1(-_PRIOR_WORDS * 10.0 ** (bags.zipf - 9))
        rates = (counts + _PRIOR_TEXTS * prior) / (np.maximum(wholes, counts) + _PRIOR_TEXTS)
        starts = np.array([start for bag in bags.bags for start, _ in bag.spans.values()])
        return -np.log(rates.clip(max=0.95))[bags.rows] * bags.shares / (1 + starts / _OPENING)

    def words(self, text: int) -> list[Word]:
        """Those of one requirement, less its quantities."""
        if text not in self._words:
            if len(self._words) >= _REMEMBERED:
                self._words.clear()
            places: dict[Span, list[int]] = {}
            whole = (0, 0)
            for place, (term, span) in enumerate(self.bags.bags[text].spans.items()):
                if _QUANTITY not in term:  # the parts of a compound or of a glossary's phrase follow it
                    whole = whole if whole[0] <= span[0] < whole[1] else span
                    places.setdefault(whole, []).append(place)
            weights = np.sqrt(
                self.bags.rarities[self.bags.edges[text] : self.bags.edges[text + 1]] / 3
            ).tolist()
            self._words[text] = [
                Word(span, weights[first], first, tuple(parts)) for span, (first, *parts) in places.items()
            ]
        return self._words[text]

    @cached_property
    def outlines(self) -> Vectors:
        """A vector of each sentence and its words, by which candidates are picked."""
        bags = self.bags
        weights = sparse.csr_array(
            (self.weights.astype(np.float32), bags.rows, bags.edges), (len(bags.sizes), len(bags.terms))
        )
        return np.hstack([self.sentences, self.lexicon.text_vector(weights, bags.vectors)])


class _Sentences:
    """Encodes texts as they come, on the cores that analysis leaves idle."""

    def __init__(self, model: str, progress: Progress) -> None:
        self._model, self._progress = model, progress
        self._thread = ThreadPoolExecutor(1)
        self._rows: dict[str, int] = {}
        self._order: list[int] = []
        self._waiting: list[str] = []
        self._batches: list[Future[Vectors]] = []
        load_encoder(model, progress)

    def add(self, text: str) -> None:
        if text not in self._rows:
            self._waiting.append(text)
        self._order.append(self._rows.setdefault(text, len(self._rows)))
        if len(self._waiting) == _STEP:
            self._send()

    def vectors(self) -> Vectors:
        self._send()
        encoded = []
        for batch in self._batches:
            encoded.append(unit(batch.result()))
            self._progress("Encoding sentences", sum(map(len, encoded)), len(self._rows))
        return np.concatenate(encoded)[self._order]

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _send(self) -> None:
        if self._waiting:
            self._batches.append(self._thread.submit(sentence_vectors, self._model, self._waiting))
            self._waiting = []


def _analysed(documents: Sequence[Document], lexicon: Lexicon) -> Iterator[tuple[Document, Analysis]]:
    """Where a requirement's own words do not tell its language, the one before it does."""
    lang = "en"
    for document in documents:
        analysis = lexicon.analyse(Document("", document.text, lang=document.lang), lang)
        lang = analysis.lang
        yield document, analysis


def _bag(statement: Statement, analysis: Analysis, glossary: Glossary) -> Bag:
    """A quantity is one term, however it is written. An abbreviation keeps its letters: LED is not "lead"."""
    quantities = [each for each in statement.quantities if not each.faint]
    spans = [(each.start, each.end) for each in quantities] + [
        each.cue[1:] for each in quantities if each.cue
    ]
    lemmas = Bag.of(analysis, [*statement.compared_apart, *statement.tagged(Tag.FILLER), *spans])
    bag = Bag()
    for term, span in lemmas.spans.items():  # in order: `Prepared.words` finds parts by it
        share = lemmas.shares[term]
        if statement.is_abbreviation(span) and term not in glossary.by_term:
            term = f"en:{statement.text[slice(*span)].lower()}"
        bag.add(term, span, share)
    for quantity in quantities:
        value = quantity.magnitude
        name = value if isinstance(value, str) else f"{value:.6g}"
        bag.add(f"{NO_LANGUAGE}:{name}{_QUANTITY}{quantity.kind}", (quantity.start, quantity.end))
    return bag
