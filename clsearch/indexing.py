"""Put a stream of documents into a store, in batches that each commit whole."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.lexicon import Lexicon, Terms
from clsearch.progress import Progress
from clsearch.stores import Entry, View, Writer
from clsearch.stores.entry import passage_bags
from clsearch.stores.holders import holders
from clsearch.stores.protocol import Held, Rejected
from clsearch.text import Analysis, lemma_of, term_ids
from clsearch.text.phrasebook import unmarked
from clsearch.text.terms import WORD_JOINER
from clsearch.text.workers import Analysed, analyse_chunks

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
    return Entry(document, analysis, lexicon.document_vector(analysis, terms), passage_bags(analysis))


def add(
    writer: Writer,
    lexicon: Lexicon,
    items: Iterable[Document | Problem],
    replace: bool,
    progress: Progress,
    donor: View | None = None,
) -> IndexReport:
    """`donor` is another index with the same lexicon. Its terms need not be encoded again."""
    admission = _Admission(writer, replace)
    report = admission.report
    chunks = analyse_chunks(admission.chunks(items, progress), writer.settings.default_language)
    with closing(chunks):  # which ends the worker processes
        for batch in _batches(writer, lexicon, chunks, donor):
            try:
                batch.commit(progress)
            except Rejected as rejected:
                report.problems += rejected.problems
                report.added -= rejected.new
                report.updated -= len(rejected.problems) - rejected.new
            admission.settle(batch.documents)
    return report


def rederive(writer: Writer, lexicon: Lexicon, changed: set[str] | None, progress: Progress) -> int:
    """Bring terms and documents in line with a new lexicon, and return the number of documents redone.

    `changed` names the terms that may differ; None means all.
    """
    terms = list((writer.vocabulary() if changed is None else writer.terms(term_ids(changed))).terms)
    described = [lexicon.describe([])]
    for start in range(0, len(terms), _TERMS_AT_ONCE):
        progress("Updating terms", start, len(terms))
        described.append(lexicon.describe(terms[start : start + _TERMS_AT_ONCE]))
    writer.set_terms(Terms.union(described))

    if changed is None:
        ids = [document.id for document, _ in writer.scan()]
    else:
        ids = holders(writer, [*terms, *_words_of_phrases(writer, changed)])
    done = 0
    for batch in _batches(writer, lexicon, _stored(writer, ids)):
        batch.commit(progress)
        done += len(batch.documents)
        progress("Updating documents", done, len(ids))
    return len(ids)


def _stored(view: View, ids: Sequence[str]) -> Iterator[Analysed]:
    """A lexicon changes no word's lemma, so the stored analyses serve again."""
    for start in range(0, len(ids), _CHUNK_DOCUMENTS):
        chunk = ids[start : start + _CHUNK_DOCUMENTS]
        documents, analyses = view.documents(chunk), view.analyses(chunk)
        yield [(each, unmarked(analyses[id])) for id, each in documents.items() if id in analyses]


def _words_of_phrases(view: View, terms: Iterable[str]) -> list[str]:
    """Those that are stored, in any language. A phrase may be new to a document that holds its words."""
    words = {word for term in terms if WORD_JOINER in term for word in lemma_of(term).split(WORD_JOINER)}
    spellings = words | set(map(str.capitalize, words))
    return list(
        view.terms(term_ids(f"{lang}:{each}" for lang in view.statistics.holders for each in spellings)).terms
    )


class _Admission:
    """Lets new and changed documents through, and keeps the count."""

    def __init__(self, writer: Writer, replace: bool) -> None:
        self.report = IndexReport()
        self._writer, self._replace = writer, replace
        self._under_way: dict[str, Document] = {}

    def chunks(self, items: Iterable[Document | Problem], progress: Progress) -> Iterator[list[Document]]:
        seen = 0
        for chunk in _chunks(items, self.report.problems):
            held = self._writer.held([document.id for document in chunk])
            yield [document for document in chunk if self._admit(document, held.get(document.id))]
            seen += len(chunk)
            progress("Indexing documents", seen, None)

    def settle(self, documents: Iterable[Document]) -> None:
        """From now on the store answers for these."""
        for document in documents:
            if self._under_way.get(document.id) is document:
                del self._under_way[document.id]

    def _admit(self, document: Document, before: Held | None) -> bool:
        if earlier := self._under_way.get(document.id):
            before = Held(earlier.digest(), earlier.source)
        if before is None:
            self.report.added += 1
        elif before.digest == document.digest():
            self.report.unchanged += 1
            return False
        elif self._replace or before.source == document.source:
            self.report.updated += 1
        else:
            holder = before.source or "a program"
            message = f"this id holds other content, from {holder}; give --replace or --id-prefix"
            self.report.problems.append(Problem(document.location or "document", message, document.id))
            return False
        self._under_way[document.id] = document
        return True


def _chunks(items: Iterable[Document | Problem], problems: list[Problem]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
            continue
        if not isinstance(item, Document):
            raise TypeError(
                f"an index takes Documents, not a {type(item).__name__}; see `read` and `Document`"
            )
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
    if chunk:
        yield chunk


def _batches(
    writer: Writer, lexicon: Lexicon, chunks: Iterable[Analysed], donor: View | None = None
) -> Iterator["_Batch"]:
    """Each must be committed before the next is asked for."""
    with ThreadPoolExecutor(1) as background:
        try:
            batch = _Batch(writer, lexicon, background, donor)
            for chunk in chunks:
                batch.extend(chunk)
                if batch.is_full():
                    yield batch
                    batch = _Batch(writer, lexicon, background, donor)
            if batch.documents:
                yield batch
        finally:
            background.shutdown(cancel_futures=True)


class _Batch:
    """Documents on their way to one commit. Another thread encodes new terms while analysis goes on."""

    def __init__(self, writer: Writer, lexicon: Lexicon, background: Executor, donor: View | None) -> None:
        self._writer, self._lexicon, self._background = writer, lexicon, background
        self._donor = donor or writer
        self._documents: dict[str, tuple[Document, Analysis]] = {}
        self._characters = 0
        self._met: set[str] = set()
        self._stored: list[Terms] = []
        self._described: list[Future[Terms]] = []

    @property
    def documents(self) -> list[Document]:
        return [document for document, _ in self._documents.values()]

    def extend(self, chunk: Analysed) -> None:
        terms: set[str] = set()
        for document, plain in chunk:
            analysis = self._lexicon.with_phrases(document, plain)
            self._documents[document.id] = document, analysis
            self._characters += len(document.text)
            terms.update(analysis.terms)
        if new := sorted(terms - self._met):
            self._met.update(new)
            stored = self._donor.terms(term_ids(new))
            self._stored.append(stored)
            self._described.append(self._background.submit(self._lexicon.describe, stored.lacking(new)))

    def is_full(self) -> bool:
        return len(self._documents) >= _BATCH_DOCUMENTS or self._characters >= _BATCH_CHARACTERS

    def commit(self, progress: Progress) -> None:
        described: list[Terms] = []
        for future in self._described:
            if not future.done():
                progress("Encoding new words", len(described) + 1, len(self._described))
            described.append(future.result())
        terms = Terms.union([*self._stored, *described, self._lexicon.describe([])])
        entries = [make_entry(*each, terms, self._lexicon) for each in self._documents.values()]
        self._writer.put(entries, terms)
