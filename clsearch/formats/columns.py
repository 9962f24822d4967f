"""Which column holds which field of a document."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from clsearch.errors import ClsearchError

_USUAL_NAMES = {
    "id": """id, identifier, doc id, document id, record id, req id, requirement id, object id,
        object identifier, paper id, patent id, query id, qid, docno, uid, uuid, key, issue key,
        publication number, patent number, kennung, anforderungs id, anforderungsnummer, dokument id,
        veröffentlichungsnummer, идентификатор, ид, номер публикации, номер требования, код, number, nummer,
        номер, nr, no, lfd nr, № п/п""",
    "text": """text, текст, full text, content, contents, body, abstract, summary, description, claims,
        requirement, requirement text, requirement description, object text, statement, query, volltext,
        inhalt, zusammenfassung, kurzfassung, beschreibung, ansprüche, anforderung, anforderungstext,
        objekttext, полный текст, содержание, аннотация, реферат, описание, формула изобретения, требование,
        текст требования""",
    "title": """title, document title, article title, headline, heading, object heading, name, titel,
        überschrift, bezeichnung, название, заголовок, заглавие, наименование""",
    "lang": "lang, language, language code, sprache, язык",
    "date": """date, publication date, date published, published, pub date, datum,
        veröffentlichungsdatum, publikationsdatum, erscheinungsdatum, дата, дата публикации, year,
        publication year, pub year, jahr, erscheinungsjahr, veröffentlichungsjahr, год, год публикации,
        год издания""",
    "references": "references, refs, cites, cited references, referenzen, literatur, ссылки, литература",
}
"""For each field, best first."""
_LISTS = (
    "authors, keywords, tags, cpc, ipc, inventors, applicants, autoren, schlagwörter, авторы, ключевые слова"
)

FIELDS = tuple(_USUAL_NAMES)


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


_RANKED = {
    key_of(name): (field, rank)
    for field, names in _USUAL_NAMES.items()
    for rank, name in enumerate(names.split(","))
}
_LIST_KEYS = {key_of(name) for name in _LISTS.split(",")}


def usual_field(column: str) -> str | None:
    return _RANKED.get(key_of(column), (None, 0))[0]


def holds_list(column: str) -> bool:
    """Whether a table's cell under this name is several values."""
    return key_of(column) in _LIST_KEYS


def named_columns(wanted: str, header: Sequence[str]) -> list[str]:
    """The columns that the right side of a --field means: one, or several joined by "+"."""
    by_key = {key_of(column): column for column in reversed(header)}
    for names in ([wanted], wanted.split("+")):
        found = [name if name in header else by_key.get(key_of(name)) for name in names]
        if any(found):
            return [column for column in found if column]
    return []


def columns_for(field: str, header: Sequence[str], chosen: Mapping[str, str]) -> list[str]:
    """The columns that may hold a field, best first; for the text, all that make it up."""
    if field in chosen:
        return named_columns(chosen[field], header)
    taken = {column for wanted in chosen.values() for column in named_columns(wanted, header)}
    usual = [column for column in header if usual_field(column) == field and column not in taken]
    ranked = sorted(usual, key=lambda column: (column != field, _RANKED[key_of(column)][1]))
    if field != "text":
        return ranked
    # An abstract, claims and a description are all text; a column called "text" is the whole of it.
    return ranked[:1] if ranked and key_of(ranked[0]) in ("text", "текст") else usual


def no_such_column(field: str, header: Sequence[str], chosen: Mapping[str, str]) -> ClsearchError:
    listed = ", ".join(repr(column[:40]) for column in header[:20]) + (", ..." if len(header) > 20 else "")
    if field in chosen:
        return ClsearchError(f"--field {field}={chosen[field]} names none of its columns: {listed}")
    return ClsearchError(
        f"no column is known to hold the {field}; name one of {listed} with --field {field}=NAME"
    )
