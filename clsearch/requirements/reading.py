"""Which records of a file are requirements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import Problem
from clsearch.formats import ReadOptions, read
from clsearch.formats.columns import key_of
from clsearch.formats.options import DEFAULTS
from clsearch.requirements.obligation import FORCES
from clsearch.requirements.phrasebooks import PHRASEBOOKS
from clsearch.requirements.statement import NUMBERING
from clsearch.text.sentences import paragraphs

LONGEST_REQUIREMENT = 10_000
"""In characters."""

_HEADING_WORDS = 6
_TYPE_COLUMNS = {
    "kind",
    "type",
    "objecttype",
    "itemtype",
    "artifacttype",
    "typ",
    "objekttyp",
    "art",
    "тип",
    "вид",
}
_HEADING_TYPES = {
    "heading",
    "header",
    "title",
    "section",
    "chapter",
    "folder",
    "überschrift",
    "kapitel",
    "заголовок",
    "раздел",
}
_PLACEHOLDER = re.compile(
    r"[\W\d_]*(?:deleted|removed|reserved|void|tbd|n/?a|entfällt|gelöscht|удалено|исключено?)?\W*", re.I
)
_LABEL = re.compile(rf"\s*({NUMBERING})\s")
# A row of a table in a document: an id, the text, and attributes of a word or two, such as "High".
_TABLE_ROW = re.compile(r"(?P<id>[\w.-]{0,20}\d)\t(?P<text>.*[.!;])(?:\t[^\t\d ]+(?: [^\t\d ]+)?){0,9}", re.S)
_SECTION = re.compile(r"\s*(?:#+|\d+(?:\.\d+)*\.?)\s+(?=[^\W\d_]{3})")
_LINE = re.compile(rf"\n(?=[ \t]*(?:{NUMBERING}\s|[A-ZÄÖÜА-ЯЁ]))")


def read_requirements(
    path: str | Path, options: ReadOptions = DEFAULTS
) -> tuple[list[Document], list[Problem]]:
    """A record of a table is one requirement, and so is a paragraph of a text, a DOCX or a PDF."""
    documents, problems = [], []
    for item in read([path], options):
        if isinstance(item, Problem):
            problems.append(item)
            continue
        is_whole_file = item.location == "standard input" or Path(item.location).expanduser().exists()
        for document in _paragraphs(item) if is_whole_file else [item]:
            if len(document.text) > LONGEST_REQUIREMENT:
                problems.append(Problem(document.location, too_long(document), document.id))
            else:
                documents.append(document)
    return documents, problems


def too_long(document: Document) -> str:
    return f"it has {len(document.text):,} characters, over the limit of {LONGEST_REQUIREMENT:,}; split it"


def _paragraphs(whole: Document) -> list[Document]:
    """Named by their own numbers, or else by line."""
    documents, line, seen, done = [], 1, set(), 0
    for start, end in _spans(whole.text):
        if not (text := whole.text[start:end].strip().lstrip("\ufeff")):
            continue
        line, done = line + whole.text.count("\n", done, start), start
        label = found[1].strip("[]:.)") if (found := _LABEL.match(text)) else ""
        if row := _TABLE_ROW.fullmatch(text):
            label, text = row["id"], row["text"]
        name = label if label[-1:].isalnum() and label not in seen else f"{Path(whole.location).name}:{line}"
        seen.add(name)
        documents.append(
            Document(name, text, lang=whole.lang, source=whole.source, location=f"{whole.location}:{line}")
        )
    return [replace(documents[0], id=whole.id)] if len(documents) == 1 else documents


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """A list with a requirement on each line need not end them in full stops."""
    for start, end in paragraphs(text):
        lines = list(pairwise([start, *(found.end() for found in _LINE.finditer(text, start, end)), end]))
        cuts = [first for first, last in lines if _has_modal(text[first:last]) or _LABEL.match(text, first)]
        yield from pairwise([start, *cuts[1:], end])


def split_headings(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The requirements, and the headings and placeholders."""
    sample = documents[:: len(documents) // 200 + 1]
    sentences = sum(len(each.text.split()) > _HEADING_WORDS or _has_modal(each.text) for each in sample)
    kinds: tuple[list[Document], list[Document]] = [], []
    for document in documents:
        kinds[_is_heading(document, 2 * sentences >= len(sample))].append(document)
    return kinds


def _is_heading(document: Document, among_sentences: bool) -> bool:
    """Among requirements in note form, such as "Stainless housing", only a number marks a heading."""
    text = document.text.strip()
    types = {str(value).lower() for name, value in document.metadata.items() if key_of(name) in _TYPE_COLUMNS}
    if types & _HEADING_TYPES or (len(text) < 40 and _PLACEHOLDER.fullmatch(text)):
        return True
    section = _SECTION.match(text)
    words = text[section.end() if section else 0 :]
    if (
        len(words.split()) > _HEADING_WORDS
        or words[-1] in ".!;"
        or _has_modal(words)
        or re.search(r"\b\d", words)
    ):
        return False
    return bool(section) or (among_sentences and len(words.split()) <= 4)


def _has_modal(text: str) -> bool:
    lower = text.lower()
    return any(tag in FORCES for book in PHRASEBOOKS.values() for tag, _, _ in book.cues.find(lower))
