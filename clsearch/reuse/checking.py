"""Check texts against an index, against other documents, or against each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from itertools import islice
from typing import Any

from clsearch.document import Document, Span
from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.index import Index
from clsearch.lexicon import Lexicon
from clsearch.lexicon.models import DEFAULT_MODEL
from clsearch.progress import Progress, silent
from clsearch.reuse.aligner import Aligner, Found
from clsearch.reuse.apparatus import Zone
from clsearch.reuse.disguises import as_seen, flags
from clsearch.reuse.leads import LONGEST_WHOLE, Scout
from clsearch.reuse.libraries import Indexed, Pool
from clsearch.reuse.results import Check, Passage, Source
from clsearch.reuse.spans import covered
from clsearch.reuse.texts import Text, Vocabulary

_FEW = 12  # so many documents are all aligned with a text, with no retrieval to pick among them
_GROUPS_AT_ONCE = 24
_SAME_SHARE = 0.97


def check(
    document: str | Document,
    index: Index | None = None,
    *,
    against: Iterable[Document] = (),
    filter: Filter | None = None,
    model: str | Lexicon | None = None,
    progress: Progress = silent,
) -> Check:
    """Find what a text reuses from an index, from the documents `against`, or from both.

    Only a source with the text's own id is left out, and whatever `filter` excludes. Nothing is stored.
    `model` serves where there is no index.
    """
    document = Document("", document) if isinstance(document, str) else document
    return check_each([document], index, against=against, filter=filter, model=model, progress=progress)[0]


def check_each(
    documents: Sequence[Document],
    index: Index | None = None,
    *,
    against: Iterable[Document] = (),
    filter: Filter | None = None,
    model: str | Lexicon | None = None,
    progress: Progress = silent,
) -> list[Check]:
    """Like `check` in a loop, but faster. For a class, give the same documents as `against`."""
    others, filter = _by_id(against), filter or Filter()
    for document in documents:
        replace(document, id=document.id or "text").validate()
        if index is None and not others.keys() - {document.id}:
            raise ClsearchError("there is nothing to check against: give an index or other documents")
    with index.searcher() if index else nullcontext() as searcher:
        view = searcher.view if searcher else None
        if searcher:
            searcher.check(1, filter)
        lexicon = searcher.lexicon if searcher else _lexicon(model, progress)
        aligner = Aligner(lexicon, Vocabulary(lexicon, view))

        def analysed(document: Document) -> Text:
            seen = as_seen(document)
            return Text(seen, searcher.analyse(seen) if searcher else lexicon.analyse(seen))

        texts = {}
        for id, document in others.items():
            texts[id] = analysed(document)
            progress("Reading sources", len(texts), len(others))
        shelf = _Shelf(list(texts.values()), aligner.vocabulary, _FEW)
        scout = Scout(Indexed(view), aligner.vocabulary) if view else None
        settings = {
            "version": version("clsearch"),
            "model": lexicon.model,
            "index": index.store.location if index else None,
            "indexed_documents": view.statistics.documents if view else 0,
            "excluded": list(filter.exclude),
            "excluded_but_unknown": sorted(
                {*filter.exclude} - {*others, *(view.held(filter.exclude) if view else ())}
            ),
            "before": filter.before,
            "languages": list(filter.languages),
            "where": {name: list(values) for name, values in filter.where},
        }
        checks = []
        for document in documents:
            wanted = filter.without([document.id])

            def leads(section: Text, wanted: Filter = wanted) -> Iterator[Text]:
                yield from shelf.leads(section, wanted)
                if scout:  # of two sources with one id, the one in hand is the newer
                    yield from scout.leads(section, wanted.without(others))

            text = texts[document.id] if others.get(document.id) is document else analysed(document)
            found = aligner.align(text, leads, by_zone=True, progress=progress)
            own = {"other_documents": len(others.keys() - {document.id})}
            checks.append(_summed_up(document, text.analysis.lang, found, filter, settings | own))
        return checks


def align(
    groups: Iterable[tuple[Document, Sequence[Document]]], *, model: str | Lexicon | None = None
) -> Iterator[dict[str, list[Passage]]]:
    """For each text with its known sources, the passages credited to each source, by its id.

    Every source is aligned, and quotations are treated like any other text.
    """
    lexicon = _lexicon(model, silent)
    aligner = Aligner(lexicon, Vocabulary(lexicon))
    stream = iter(groups)
    while batch := list(islice(stream, _GROUPS_AT_ONCE)):
        analysed = [[Text(each, lexicon.analyse(each)) for each in (one, *others)] for one, others in batch]
        # The encoder is faster on the new words of many texts than on those of each in turn.
        short = (text for group in analysed for text in group if len(text.analysis.tokens) <= LONGEST_WHOLE)
        aligner.vocabulary.learn(list({term: None for text in short for term in text.analysis.terms}))
        for text, *sources in analysed:
            shelf = _Shelf(sources, aligner.vocabulary, len(sources))
            found = aligner.align(text, partial(shelf.leads, filter=Filter()))
            credited = {each.document.id: [one for one in each.passages if one.credited] for each in found}
            yield {source.document.id: credited.get(source.document.id, []) for source in sources}


class _Shelf:
    """Documents in memory. If there are `few` at most, only the long ones go through retrieval."""

    def __init__(self, texts: Sequence[Text], vocabulary: Vocabulary, few: int) -> None:
        self._vocabulary = vocabulary
        self._whole = [
            text for text in texts if len(texts) <= few and len(text.analysis.tokens) <= LONGEST_WHOLE
        ]
        self._rest = [text for text in texts if text not in self._whole]

    def leads(self, section: Text, filter: Filter) -> Iterator[Text]:
        yield from (text for text in self._whole if filter.admits(text.document, text.analysis.lang))
        if self._rest:
            yield from self._scout.leads(section, filter)

    @cached_property
    def _scout(self) -> Scout:
        return Scout(Pool(self._rest, self._vocabulary), self._vocabulary)


def _lexicon(model: str | Lexicon | None, progress: Progress) -> Lexicon:
    return model if isinstance(model, Lexicon) else Lexicon(model or DEFAULT_MODEL, progress=progress)


def _by_id(documents: Iterable[Document]) -> dict[str, Document]:
    found: dict[str, Document] = {}
    for document in documents:
        if found.setdefault(document.id, document).text != document.text:
            raise ClsearchError(f"two different documents have the id {document.id!r}; give each its own")
    return found


def _summed_up(
    document: Document, lang: str, found: Sequence[Found], filter: Filter, settings: Mapping[str, Any]
) -> Check:
    passages = [passage for each in found for passage in each.passages]
    # Hidden text that nobody else wrote cannot thin out the share.
    reused = [passage.span for passage in passages]
    size = max(len(document.text) - (covered([*reused, *document.hidden]) - covered(reused)), 1)

    shares, counted = {}, list[Span]()
    for zone in Zone:
        before = covered(counted)
        counted += [passage.span for passage in passages if passage.zone == zone]
        shares[zone] = (covered(counted) - before) / size

    credited = {
        each.document.id: covered(one.span for one in each.passages if one.credited) / size for each in found
    }

    def rank(each: Found) -> tuple[float, float]:
        """Of near-duplicates with all but the same share, the one with the closer wording comes first."""
        most = max(credited[other.document.id] for other in found if other.group == each.group)
        own = credited[each.document.id]
        return -(most if own >= _SAME_SHARE * most else own), -sum(
            one.likeness * (one.end - one.start) for one in each.passages
        )

    sources = []
    leaders: dict[str, str] = {}
    for each in sorted(found, key=rank):
        leader = leaders.setdefault(each.group, each.document.id)
        duplicate_of = leader if leader != each.document.id else None
        uncertain = filter.is_uncertain(each.document)
        sources.append(
            Source(
                each.document,
                each.lang,
                tuple(each.passages),
                credited[each.document.id],
                duplicate_of,
                uncertain,
            )
        )
    return Check(document, lang, tuple(sources), shares, flags(document), settings)
