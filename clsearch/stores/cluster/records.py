"""How a document is written for the engine, and read back. mappings/documents.json has the fields."""

import hashlib
import json
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.filter import earliest, facets
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import pack
from clsearch.stores.cluster.connection import Json
from clsearch.stores.entry import Entry, dump_fields, impacts, load_document
from clsearch.text import NO_LANGUAGE, Analysis
from clsearch.text.terms import pair_term, term_id

ANALYSED = {"exists": {"field": "clsearch.digest"}}
"""Leaves out the pending documents, which other programs wrote."""
DOCUMENT_FIELDS = ["id", "text", "clsearch.source", "clsearch.fields"]

_LONGEST_KEY = 512  # bytes of an `_id`
_LONGEST_TERM = 200
_PHRASES = 50  # for facets; every pair of words in a phrase is among the terms


def document_key(id: str) -> str:
    """The engine's `_id`."""
    encoded = id.encode(errors="replace")
    return id if 0 < len(encoded) <= _LONGEST_KEY else hashlib.sha256(encoded).hexdigest()


@lru_cache(maxsize=2**16)
def term_key(term: str) -> str:
    """A term as the engines can index it: with no dot, and not too long. Nearly every term is its own key."""
    if "." in term or "#" in term or len(term) > _LONGEST_TERM:
        return f"{term[:40].replace('.', '_')}#{term_id(term)}"
    return term


def id_of_key(key: str) -> int:
    return int(key.rpartition("#")[2]) if "#" in key else term_id(key)


def facet(name: str, value: str) -> str:
    """Such as "cpc=F04B": one field serves any metadata, whatever its names and types."""
    return name.replace("\\", "\\\\").replace("=", "\\=") + "=" + value


def to_record(entry: Entry, terms: Terms) -> Json:
    document, analysis = entry.document, entry.analysis
    keys = np.array([term_key(term) for term in analysis.terms], object)
    rows = terms.rows(analysis.ids)
    words = rows[terms.languages[rows] != NO_LANGUAGE]
    pairs, pair_counts = _pairs(analysis)
    counts = np.concatenate([analysis.counts, pair_counts])
    return {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "lang": analysis.lang,
        "date": document.date,
        "year": document.year,
        "references": document.references,
        "metadata": orjson.Fragment(json.dumps(dict(document.metadata))),  # its integers may pass 64 bits
        "facets": [facet(*each) for each in facets(document)],
        "lemmas": keys.tolist(),
        "synsets": sorted(set(terms.synsets[words])),
        "phrases": _phrases(document, analysis),
        "terms": _impacts([*keys, *pairs], counts, len(analysis.tokens)),
        "passages": [{"terms": _impacts(keys[bag.places], bag.counts, bag.length)} for bag in entry.passages],
        **({"vector": pack(entry.vector)} if entry.vector.any() else {}),  # the engines refuse a zero vector
        "indexed_at": datetime.now(UTC),
        "clsearch": {
            "digest": document.digest(),
            "source": document.source,
            "earliest": earliest(document.date),
            "languages": sorted(analysis.languages),
            "fields": dump_fields(document),
            "analysis": to_binary(analysis.to_bytes()),
        },
    }


def to_document(record: Json) -> Document:
    own = record["clsearch"]
    return load_document(record["id"], own["source"], own["fields"], record["text"])


def to_analysis(packed: str) -> Analysis:
    return Analysis.from_bytes(from_binary(packed))


def derived_of(record: Json) -> Json:
    return json.loads(record.get("clsearch", {}).get("derived", "{}"))


def with_derived(record: Json, values: Mapping[str, Any]) -> Json:
    """Values are kept exactly, as JSON text. Numbers and words are also fields, to sort and chart by."""
    kept = json.dumps({name: value for name, value in values.items() if value is not None})
    shown = {name: _chartable(value) for name, value in values.items() if name.isidentifier()}
    return record | {"derived": shown, "clsearch": record.get("clsearch", {}) | {"derived": kept}}


def to_binary(content: bytes) -> str:
    return b64encode(zlib.compress(content, 1)).decode()


def from_binary(text: str) -> bytes:
    return zlib.decompress(from_base64(text))


def from_base64(text: str) -> bytes:
    return b64decode(text + "==")  # some versions return doc values without their padding


def _chartable(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return float(value) if isinstance(value, int | float) else None


def _impacts(keys: Iterable[str], counts: NDArray[Any], length: int) -> dict[str, float]:
    """The engine multiplies a stored impact by the query's weight, so no statistic of a shard comes in."""
    values = impacts(counts, length).astype(np.float64).round(6).clip(1e-6)
    return dict(zip(keys, values.tolist(), strict=True))


def _pairs(analysis: Analysis) -> tuple[list[str], NDArray[np.intp]]:
    _, firsts, counts = np.unique(analysis.pair_ids(), return_index=True, return_counts=True)
    terms, places = analysis.terms, analysis.tokens[analysis.pairs[firsts]].tolist()
    return [term_key(pair_term(terms[first], terms[second])) for first, second in places], counts


def _phrases(document: Document, analysis: Analysis) -> list[str]:
    """The commonest noun phrases, as they are written."""
    text, starts, ends = document.content, analysis.starts.tolist(), analysis.ends.tolist()
    written = Counter(text[starts[phrase[0]] : ends[phrase[-1]]].lower() for phrase in analysis.phrases())
    return [" ".join(phrase.split()) for phrase, _ in written.most_common(_PHRASES)]
