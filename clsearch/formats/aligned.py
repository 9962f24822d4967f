"""The same thing in several languages: glossaries, sentence pairs and aligned documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats import delimited, grids
from clsearch.formats.catalogue import FORMATS, WORKBOOK, format_of
from clsearch.formats.columns import key_of
from clsearch.formats.decoding import undecodable
from clsearch.formats.options import DEFAULTS, ReadOptions
from clsearch.formats.prose import PARAGRAPH
from clsearch.formats.reading import opened, read
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import as_language, as_text, is_unicode
from clsearch.text.identify import language_of_text

_SAMPLE = 500  # rows by which a column's language is told
_XML = ("tbx", "tmx", "xml")
_RECORDS = ("parquet", "json", "jsonl", "ndjson")
_TABLES = (*_XML, *_RECORDS, *(ending for ending, format_ in FORMATS.items() if format_.shape == "grid"))
_NOT_LANGUAGES = {"id", "no", "nr", "pos", "ref", "def", "cat", "src", "url", "key", "tag"}  # ISO codes, too

Cells = list[tuple[str, str]]
"""The filled cells of one row, each with its language."""


def read_glossary(
    path: str | Path, languages: Sequence[str] = (), *, options: ReadOptions = DEFAULTS
) -> list[dict[str, list[str]]]:
    """Each entry's words by language. A cell may list synonyms with ";" or "|"."""
    entries = []
    for cells in _rows(path, languages, options):
        words: defaultdict[str, list[str]] = defaultdict(list)
        for lang, cell in cells:
            words[lang] += [" ".join(word.split()) for word in re.split("[;|\n]", cell) if word.strip()]
        entries.append(dict(words))
    return entries


def read_parallel(
    paths: Sequence[str | Path], languages: Sequence[str] = (), *, options: ReadOptions = DEFAULTS
) -> Iterator[dict[str, str]]:
    """Sentences by language, streamed from tables and TMX files, or from two line-aligned files."""
    if len(paths) == 2 and not any(_holds_pairs(path, options) for path in paths):
        rows = _side_by_side(paths[0], paths[1], languages or _by_ending(paths), options)
    else:
        rows = chain.from_iterable(_rows(path, languages, options) for path in paths)
    return (line for line in map(dict, rows) if len(line) > 1)


def read_sentences(
    path: str | Path, lang: str, *, options: ReadOptions = DEFAULTS
) -> Iterator[dict[str, str]]:
    with opened(path, options) as source:
        yield from (dict(cells) for cells in _checked(([line] for line in _lines(source)), [lang]) if cells)


def read_aligned(paths: Sequence[str | Path], *, options: ReadOptions = DEFAULTS) -> list[dict[str, str]]:
    """Documents by language: a table with a column for each, or records that share a `concept` or an id."""
    if all(_has_language_columns(path, options) for path in paths):
        return list(read_parallel(paths, options=options))
    concepts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for document in _versions(paths, options):
        texts, lang = concepts[_concept(document)], document.lang or language_of_text(document.text) or "en"
        texts[lang] = texts[lang] + PARAGRAPH + document.content if lang in texts else document.content
    return [texts for texts in concepts.values() if len(texts) > 1]


def _versions(paths: Sequence[str | Path], options: ReadOptions) -> list[Document]:
    """Here an id may repeat within a file, so a record that reading gave a numbered one gets its own back."""
    documents: list[Document] = []
    for item in read(paths, options):
        if isinstance(item, Document):
            documents.append(item)
        elif item.id and documents and documents[-1].location == item.where and documents[-1].id != item.id:
            documents[-1] = replace(documents[-1], id=item.id)
        else:
            raise ClsearchError(str(item))
    return documents


def _concept(document: Document) -> str:
    named = next((value for name, value in document.metadata.items() if key_of(name) == "concept"), None)
    whole_file = document.id.endswith(Path(document.source).name)
    return as_text(named) or (Path(document.id).name if whole_file else document.id)


class _Table:
    """Rows under a header that names their languages, or with no header at all."""

    def __init__(self, lines: Iterable[grids.Line | Problem]) -> None:
        rows = filter(None, map(_cells, lines))
        opening = list(islice(rows, grids.OPENING_ROWS)) or [[]]
        first_wide = grids.past_titles(opening)
        self._width = len(opening[first_wide])
        self.languages: dict[int, str] = {}
        """By column; none if there is no header."""
        for at, row in enumerate(opening[: first_wide + 1]):
            named = {column: lang for column, name in enumerate(row) if (lang := _language_named(name))}
            if len(set(named.values())) > 1:
                self.languages, opening = named, opening[at + 1 :]
                break
        self._rows = chain(opening, rows)

    def rows(self, declared: Sequence[str]) -> Iterator[Cells]:
        if self.languages:
            picked = ([row[at] if at < len(row) else "" for at in self.languages] for row in self._rows)
            return _checked(picked, list(self.languages.values()))
        if self._width != (len(declared) or 2):
            raise ClsearchError("head each column with its language, such as en, de or ru")
        return _checked(self._rows, declared)


def _cells(line: grids.Line | Problem) -> list[str]:
    if isinstance(line, Problem):
        raise ClsearchError(f"line {line.where.rpartition(':')[2]}: {line.message}")
    return grids.trimmed(line[1])


def _rows(path: str | Path, languages: Sequence[str], options: ReadOptions) -> Iterator[Cells]:
    with opened(path, options) as source:
        if source.ending in _XML:
            from clsearch.formats.translation_xml import read_units

            yield from read_units(source)
            return
        tables = _tables(source)
        for table in [each for each in tables if each.languages] or tables:  # the others are cover sheets
            yield from table.rows(languages)


def _tables(source: Source) -> list[_Table]:
    if FORMATS.get(source.ending) == WORKBOOK:
        from clsearch.formats.workbooks import sheets

        return [_Table(lines) for _, lines in sheets(source)]
    if source.ending in _RECORDS:
        return [_Table(_record_lines(source))]
    return [_Table(delimited.split_lines(source) if source.ending == "csv" else _list_lines(source))]


def _record_lines(source: Source) -> Iterator[grids.Line | Problem]:
    """Records may order their keys as they like, and leave some out."""
    records = format_of(source).read(source)
    sample = list(islice(records, _SAMPLE))
    names = list(dict.fromkeys(name for row in sample if isinstance(row, Row) for name in row.cells))
    yield source.name, names
    for row in chain(sample, records):
        yield (
            (row.location, [as_text(row.cells.get(name)) for name in names]) if isinstance(row, Row) else row
        )


def _list_lines(source: Source) -> Iterator[grids.Line | Problem]:
    """Word lists and tab-separated sentences use no quoting, so lines are just split."""
    lines = (each for each in enumerate(_lines(source), 1) if not re.match(r"#(?!\t)|\s*$", each[1]))
    opening = list(islice(lines, grids.OPENING_ROWS))
    usual = (each for each in "\t=;," if 2 * sum(each in line for _, line in opening) >= len(opening))
    separator = next(usual, None)
    sample = [line.split(separator) for _, line in opening] or [[]]
    width = len(sample[grids.past_titles(sample)])
    for number, line in chain(opening, lines):
        where, cells = f"{source.name}:{number}", grids.trimmed(line.split(separator))
        if len(cells) > width > 1 and separator != "\t" and number > opening[0][0]:
            yield Problem(where, f"it has {len(cells)} parts, not {width}; part the columns with tabs")
        else:
            yield where, cells


def _language_named(name: str) -> str | None:
    """ "de", "en-GB", "rus" and "Deutsch" name one; "cat" and a sentence that begins with "In" do not."""
    word = re.fullmatch(r"([^\W\d_]+)([-_ ]\(?\w{1,4}\)?)?", name.lower())
    lang = as_language(word[1]) if word and word[1] not in _NOT_LANGUAGES else None
    return lang if lang and len(lang) == 2 else None


def _checked(rows: Iterator[list[str]], declared: Sequence[str], name: str = "") -> Iterator[Cells]:
    """The words of each column must bear out its language, or tell it if none is declared."""
    where = f"{name}: " if name else ""
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        raise ClsearchError(f"{where}there is nothing in it")
    columns = list(zip_longest(*sample, fillvalue=""))[: len(declared) or 2]
    found = [language_of_text("\n".join(column)) for column in columns]
    languages = list(declared) or [lang for lang in found if lang]
    if len(languages) < len(columns) or (not declared and len(set(languages)) < 2):
        raise ClsearchError(
            f"{where}cannot tell two languages apart in it; name them, as in --languages de,en"
        )
    for lang, seen in zip(languages, found, strict=False):
        # A glossary of jargon can look English, so only a swap or another alphabet proves a label wrong.
        swapped = seen in languages and lang in found
        if seen and seen != lang and (swapped or "ru" in (seen, lang)):
            cause = "the languages are swapped: " if swapped else ""
            raise ClsearchError(f"{where}{cause}what is given as {lang} reads as {seen}")
    for row in chain(sample, rows):
        yield [(lang, cell.strip()) for lang, cell in zip(languages, row, strict=False) if cell.strip()]


def _side_by_side(
    first: str | Path, second: str | Path, languages: Sequence[str], options: ReadOptions
) -> Iterator[Cells]:
    def lines(path: str | Path) -> Iterator[str]:
        with opened(path, options) as source:
            yield from _lines(source)

    lengths = [
        max((number for number, line in enumerate(lines(path), 1) if line.strip()), default=0)
        for path in (first, second)
    ]
    if lengths[0] != lengths[1]:
        raise ClsearchError(
            f"{first} has {lengths[0]:,} lines and {second} has {lengths[1]:,}; they must be aligned"
        )
    pairs = map(list, zip(lines(first), lines(second), strict=False))
    return _checked(pairs, languages, f"{first} and {second}")


def _by_ending(paths: Iterable[str | Path]) -> list[str]:
    """The languages of "corpus.ru" and "corpus.en"."""
    endings = [Source(path, DEFAULTS).ending for path in paths]
    return endings if all(len(ending) == 2 and as_language(ending) for ending in endings) else []


def _is_table(source: Source) -> bool:
    return source.ending in _TABLES or "\t" in next(source.lines(), "").strip()


def _holds_pairs(path: str | Path, options: ReadOptions) -> bool:
    with opened(path, options) as source:
        return _is_table(source)


def _has_language_columns(path: str | Path, options: ReadOptions) -> bool:
    with opened(path, options) as source:
        if source.path.is_dir() or source.ending not in (*_TABLES, "txt", "") or not _is_table(source):
            return False
        return source.ending == "tmx" or any(table.languages for table in _tables(source))


def _lines(source: Source) -> Iterator[str]:
    for number, line in enumerate(source.lines(), 1):
        if not is_unicode(line):
            raise ClsearchError(f"line {number}: {undecodable(source.encoding)}")
        yield line.rstrip("\n")
