"""Put a stream of documents into a store, in batches that each commit whole."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.lexicon import Lexicon, Terms
from clsearch.progress import Progress
from clsearch.stores import Entry, Writer
from clsearch.stores.entry import passage_bags
from clsearch.stores.protocol import Held, Rejected
from clsearch.text import Analysis, lemma_of, term_ids
from clsearch.text.terms import WORD_JOINER

# A chunk is looked up and analysed together; a batch is held in memory and committed together.
_CHUNK_DOCUMENTS, _CHUNK_CHARACTERS = 250, 500_000
_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 20_000, 32_000_000
_TERMS_AT_ONCE = 2_000


@dataclass
class IndexReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)
    """What was not stored, or not stored whole."""


def make_entry(document: Document, analysis: Analysis, terms: Terms, lexicon: Lexicon) -> Entry:
    rows = terms.rows(analysis.ids)
    vectors, zipf = terms.vectors[rows], terms.zipf[rows]
    vector = lexicon.text_vector(lexicon.text_weights(analysis.counts, zipf), vectors)
    bags = passage_bags(analysis)
    passage_vectors = [vector]
    if len(bags) > 1:
        passage_vectors = [
            lexicon.text_vector(lexicon.text_weights(bag.counts, zipf[bag.places]), vectors[bag.places])
            for bag in bags
        ]
    return Entry(document, analysis, vector, bags, np.stack(passage_vectors))


def add(
    writer: Writer, lexicon: Lexicon, items: Iterable[Document | Problem], replace: bool, progress: Progress
) -> IndexReport:
    report = IndexReport()
    admit = partial(_admit, replace=replace, report=report)
    for rejected in _store(writer, lexicon, _chunks(items, report.problems), admit, progress):
        report.problems += rejected.problems
        report.added -= rejected.new
        report.updated -= len(rejected.problems) - rejected.new
    return report


def _store(
    writer: Writer,
    lexicon: Lexicon,
    chunks: Iterable[list[Document]],
    admit: Callable[[Document, Held | None], bool] | None,
    progress: Progress,
) -> list[Rejected]:
    """Returns the store's refusals. Without `admit` every document is stored, and a refusal is an error."""
    refusals, seen = [], 0
    with ThreadPoolExecutor(1) as background:
        batch = _Batch(writer, lexicon, background)
        try:
            for chunk in chain(chunks, [[]]):
                held = writer.held([document.id for document in chunk]) if admit and chunk else {}
                for document in chunk:
                    if admit is None or admit(document, batch.held(document.id) or held.get(document.id)):
                        batch.add(document)
                batch.describe_new_terms()
                seen += len(chunk)
                progress("Indexing documents", seen, None)
                if batch.is_full() or not chunk:
                    try:
                        batch.commit(progress)
                    except Rejected as rejected:
                        if admit is None:
                            raise
                        refusals.append(rejected)
                    batch = _Batch(writer, lexicon, background)
        finally:
            background.shutdown(cancel_futures=True)
    return refusals


def rederive(writer: Writer, lexicon: Lexicon, changed: set[str] | None, progress: Progress) -> int:
    """Bring terms and documents in line with a new lexicon, and return the number of documents redone.

    `changed` names the terms that may differ; None means all.
    """
    terms = [term for term in writer.vocabulary().terms if changed is None or term in changed]
    described = [lexicon.describe([])]
    for start in range(0, len(terms), _TERMS_AT_ONCE):
        progress("Updating terms", start, len(terms))
        described.append(lexicon.describe(terms[start : start + _TERMS_AT_ONCE]))
    writer.set_terms(Terms.union(described))

    # A phrase may be new to a document that holds its words.
    words = {
        key for term in changed or () if WORD_JOINER in term for key in lemma_of(term).split(WORD_JOINER)
    }
    ids = [
        document.id
        for document, analysis in writer.scan()
        if changed is None
        or not changed.isdisjoint(analysis.terms)
        or (words and not words.isdisjoint(lemma_of(term).lower() for term in analysis.terms))
    ]
    chunks = (ids[start : start + _CHUNK_DOCUMENTS] for start in range(0, len(ids), _CHUNK_DOCUMENTS))
    _store(writer, lexicon, (list(writer.documents(chunk).values()) for chunk in chunks), None, progress)
    return len(ids)


def _admit(document: Document, before: Held | None, replace: bool, report: IndexReport) -> bool:
    if before is None:
        report.added += 1
    elif before.digest == document.digest():
        report.unchanged += 1
        return False
    elif replace or before.source == document.source:
        report.updated += 1
    else:
        holder = before.source or "a program"
        message = f"this id holds other content, from {holder}; give --replace or --id-prefix"
        report.problems.append(Problem(document.location or "document", message, document.id))
        return False
    return True


def _chunks(items: Iterable[Document | Problem], problems: list[Problem]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
            continue
        try:
            item.validate()
        except ClsearchError as error:
            problems.append(Problem(item.location or "document", str(error), str(item.id)))
            continue
        chunk.append(item)
        size += len(item.text)
        if len(chunk) >= _CHUNK_DOCUMENTS or size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk


class _Batch:
    """Documents on their way to one commit. Another thread encodes new terms while analysis goes on."""

    def __init__(self, writer: Writer, lexicon: Lexicon, background: Executor) -> None:
        self._writer, self._lexicon, self._background = writer, lexicon, background
        self._documents: dict[str, tuple[Document, Analysis]] = {}
        self._characters = 0
        self._met: set[str] = set()
        self._new: list[str] = []
        self._stored: list[Terms] = []
        self._described: list[Future[Terms]] = []

    def held(self, id: str) -> Held | None:
        if id not in self._documents:
            return None
        document, _ = self._documents[id]
        return Held(document.digest(), document.source)

    def add(self, document: Document) -> None:
        analysis = self._lexicon.analyse(document, self._writer.settings.default_language)
        self._documents[document.id] = document, analysis
        self._characters += len(document.text)
        new = set(analysis.terms) - self._met
        self._met |= new
        self._new += sorted(new)

    def is_full(self) -> bool:
        return len(self._documents) >= _BATCH_DOCUMENTS or self._characters >= _BATCH_CHARACTERS

    def describe_new_terms(self) -> None:
        if not self._new:
            return
        ids = term_ids(self._new)
        stored = self._writer.terms(ids)
        unknown = [self._new[place] for place in np.flatnonzero(~stored.holds(ids)).tolist()]
        self._stored.append(stored)
        self._described.append(self._background.submit(self._lexicon.describe, unknown))
        self._new = []

    def commit(self, progress: Progress) -> None:
        if not self._documents:
            return
        described = []
        for future in self._described:
            if not future.done():
                progress("Encoding new words", len(described) + 1, len(self._described))
            described.append(future.result())
        terms = Terms.union([*self._stored, *described, self._lexicon.describe([])])
        entries = [make_entry(*each, terms, self._lexicon) for each in self._documents.values()]
        self._writer.put(entries, terms)
