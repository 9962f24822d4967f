"""Build an index anew beside the old one, and put it in its place at one moment."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from clsearch import indexing
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.index import Index
from clsearch.lexicon.models import model_name
from clsearch.progress import Progress
from clsearch.stores import Store, View
from clsearch.stores.lexicons import SPACE, finish_teaching, is_unfinished
from clsearch.stores.protocol import FORMAT, Rejected
from clsearch.text import Analysis

_TIED_TO_MODEL = "vectors/"
_AT_ONCE = 5_000  # documents
_CHARACTERS_AT_ONCE = 16_000_000


@dataclass(frozen=True)
class ReindexReport:
    store: str
    documents: int
    model: str
    dropped: list[str]
    """What was fitted to the old model's vectors, and has to be made again."""


def reindex(
    index: Index, *, model: str | Path | None = None, to: Store | None = None, overwrite: bool = False
) -> ReindexReport:
    """Analyses every document again. Terms are encoded again for a new `model` or a new format.

    With `to`, from `open_store`, the result goes there and the index is left as it is. If the model and
    format stay, that is a plain copy. Searches go on meanwhile, and after a failure nothing has changed.
    """
    source, target = index.store, to or index.store
    with source.reading() as view:
        settings, is_current = view.settings, view.settings.format == FORMAT and not is_unfinished(view)
    is_copy = target.location != source.location
    if is_copy and target.exists() and not overwrite:
        raise ClsearchError(f"there is an index at {target.location}; give --replace to overwrite it")
    name = model_name(model) if model else settings.model
    # The model in a folder can change while its name stays.
    is_new_model = bool(model) and (name != settings.model or Path(name).is_absolute())
    vectors_hold = is_current and not is_new_model

    with target.replacing() as replacement:
        draft, blobs = replacement.draft, _blobs(source)
        dropped = [each for each in blobs if is_new_model and each.startswith(_TIED_TO_MODEL)]
        if is_new_model:
            language = settings.default_language
            Index(draft, model=name, default_language=language, progress=index.progress).create()
            with draft.writing() as writer:
                for each in blobs.keys() - {SPACE, *dropped}:
                    writer.set_blob(each, blobs[each])
        else:
            draft.create(replace(settings, format=FORMAT), blobs)
        ids = _transfer(index, draft) if is_copy and vectors_hold else set()
        ids = _copy(source, draft, ids, vectors_hold, index.progress)
        if replacement.freeze():
            if _blobs(source) != blobs:
                raise ClsearchError(
                    f"the lexicon or models of {source.location} changed meanwhile; run it again"
                )
            ids = _copy(source, draft, ids, vectors_hold, index.progress)
        _copy_pending(source, draft)
    return ReindexReport(target.location, len(ids), name, dropped)


def _blobs(store: Store) -> dict[str, bytes]:
    with store.reading() as view:
        return {name: content for name in view.blob_names() if (content := view.blob(name)) is not None}


def _transfer(index: Index, draft: Store) -> set[str]:
    """Moves stored analyses and term vectors as they are. What changes meanwhile is left to `_copy`."""
    ids: set[str] = set()
    with index.store.reading() as view, draft.writing() as writer:
        lexicon = index.lexicon(view)
        for batch in _batches(view):
            terms = view.terms(np.unique(np.concatenate([analysis.ids for _, analysis in batch])))
            entries = [
                indexing.make_entry(*each, terms, lexicon) for each in batch if terms.holds(each[1].ids).all()
            ]
            with suppress(Rejected):
                writer.put(entries, terms)
            ids.update(entry.document.id for entry in entries)
            index.progress("Copying documents", len(ids), view.statistics.documents)
    return ids


def _batches(view: View) -> Iterator[list[tuple[Document, Analysis]]]:
    batch, characters = [], 0
    for document, analysis in view.scan():
        batch.append((document, analysis))
        characters += len(document.text)
        if len(batch) >= _AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _copy(source: Store, draft: Store, copied: set[str], vectors_hold: bool, progress: Progress) -> set[str]:
    """Makes the draft hold what the source does, and returns the ids. Only what differs is analysed."""
    ids: list[str] = []

    def documents(view: View) -> Iterator[Document]:
        for document, _ in view.scan():
            ids.append(document.id)
            yield document

    with source.reading() as view, draft.writing() as writer:
        lexicon, donor = Index(draft, progress=progress).lexicon(writer), view if vectors_hold else None
        if problems := indexing.add(writer, lexicon, documents(view), True, progress, donor).problems:
            more = f", and {len(problems) - 1:,} more" if len(problems) > 1 else ""
            raise ClsearchError(
                f"nothing has changed, because a document cannot be copied: {problems[0]}{more}"
            )
        finish_teaching(writer)
        if gone := copied.difference(ids):
            writer.delete(gone)
        for start in range(0, len(ids), _AT_ONCE):
            some = ids[start : start + _AT_ONCE]
            stale = writer.derived(some) if copied else {}
            values = {id: dict.fromkeys(stale.get(id, ())) | new for id, new in view.derived(some).items()}
            writer.set_derived({id: each for id, each in values.items() if each})
    return set(ids)


def _copy_pending(source: Store, draft: Store) -> None:
    from clsearch.stores.cluster import ClusterStore

    if isinstance(source, ClusterStore) and isinstance(draft, ClusterStore):
        with source.reading() as view, draft.writing() as writer:
            writer.add_pending(view.pending())
