"""The same thing in several languages: glossaries, sentence pairs and aligned documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import ReadOptions
from clsearch.formats.reading import read, read_table
from clsearch.formats.sources import Source
from clsearch.formats.values import as_language, as_text
from clsearch.text.identify import language_of_text

_SAMPLE = 500  # rows by which a column's language is told
_SHEETS = ("csv", "xlsx", "xls", "ods", "parquet", "json", "jsonl")
_NOT_LANGUAGES = {"id", "no", "nr", "pos", "ref", "def", "cat", "src", "url", "key", "tag"}  # ISO codes, too

Cells = list[tuple[str, str]]
"""The filled cells of one row, each with its language."""


def read_glossary(path: str | Path, languages: Sequence[str] = ()) -> list[dict[str, list[str]]]:
    """Each entry's words by language. A cell may list synonyms with ";" or "|"."""
    entries = []
    for cells in _rows(path, languages):
        words: defaultdict[str, list[str]] = defaultdict(list)
        for lang, cell in cells:
            words[lang] += [" ".join(word.split()) for word in re.split("[;|\n]", cell) if word.strip()]
        entries.append(dict(words))
    return entries


def read_parallel(paths: Sequence[str | Path], languages: Sequence[str] = ()) -> Iterator[dict[str, str]]:
    """Sentences by language, streamed from tables and TMX files, or from two line-aligned files."""
    if len(paths) == 2 and not any(map(_is_table, paths)):
        rows = _checked(f"{paths[0]} and {paths[1]}", _side_by_side(*paths), languages or _by_ending(paths))
    else:
        rows = chain.from_iterable(_rows(path, languages) for path in paths)
    return (line for line in map(dict, rows) if len(line) > 1)


def read_sentences(path: str | Path, lang: str) -> Iterator[dict[str, str]]:
    return (dict(cells) for cells in _checked(str(path), ([line] for line in _lines(path)), [lang]) if cells)


def read_aligned(paths: Sequence[str | Path]) -> list[dict[str, str]]:
    """Documents by language: a table with a column for each, or records that share a `concept` or an id."""
    if all(_is_table(path) and len(_header_languages(next(_cells(path), []))) > 1 for path in paths):
        return list(read_parallel(paths))
    concepts: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for item in read(paths):
        if isinstance(item, Problem):
            raise ClsearchError(str(item))
        concepts[_concept(item)][item.lang or language_of_text(item.text) or "en"] = item.content
    return [texts for texts in concepts.values() if len(texts) > 1]


def _concept(document: Document) -> str:
    whole_file = document.id.endswith(Path(document.source).name)
    return str(document.metadata.get("concept") or (Path(document.id).name if whole_file else document.id))


def _rows(path: str | Path, languages: Sequence[str]) -> Iterator[Cells]:
    if _ending(path) in ("tbx", "tmx", "xml"):
        from clsearch.formats.translation_xml import read_units

        return read_units(Source(path, ReadOptions()))
    rows = _cells(path)
    header = next(rows, [])
    if len(named := _header_languages(header)) > 1:
        picked = ([row[column] if column < len(row) else "" for column in named] for row in rows)
        return _checked(str(path), picked, list(named.values()))
    if len(header) != (len(languages) or 2):
        raise ClsearchError(f"{path}: head each column with its language, such as en, de or ru")
    return _checked(str(path), chain([header], rows), languages)


def _header_languages(header: Sequence[str]) -> dict[int, str]:
    named = {column: as_language(name) for column, name in enumerate(header) if _names_language(name.strip())}
    return {column: lang for column, lang in named.items() if lang}


def _names_language(name: str) -> bool:
    """ "de", "en-GB", "rus" and "Deutsch" do; "cat" and a sentence that begins with "In" do not."""
    word = re.fullmatch(r"([^\W\d_]+)([-_ ]\(?\w{1,4}\)?)?", name.lower())
    return bool(
        word and word[1] not in _NOT_LANGUAGES and (len(word[1]) != 3 or len(as_language(name) or "") == 2)
    )


def _checked(name: str, rows: Iterator[list[str]], declared: Sequence[str]) -> Iterator[Cells]:
    """The words of each column must bear out its language, or tell it if none is declared."""
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        raise ClsearchError(f"{name}: there is nothing in it")
    columns = list(zip_longest(*sample, fillvalue=""))[: len(declared) or 2]
    found = [language_of_text("\n".join(column)) for column in columns]
    languages = list(declared) or [lang for lang in found if lang]
    if len(languages) < len(columns) or (not declared and len(set(languages)) < 2):
        raise ClsearchError(
            f"{name}: cannot tell two languages apart in it; name them, as in --languages de,en"
        )
    for lang, seen in zip(languages, found, strict=False):
        # A glossary of jargon can look English, so only a swap or another alphabet proves a label wrong.
        swapped = seen in languages and lang in found
        if seen and seen != lang and (swapped or "ru" in (seen, lang)):
            cause = "the languages are swapped: " if swapped else ""
            raise ClsearchError(f"{name}: {cause}what is given as {lang} reads as {seen}")
    for row in chain(sample, rows):
        yield [(lang, cell.strip()) for lang, cell in zip(languages, row, strict=False) if cell.strip()]


def _cells(path: str | Path) -> Iterator[list[str]]:
    """Every row, the header included. Tab-separated sentences use no quoting, so lines are just split."""
    if _ending(path) in _SHEETS:
        for number, row in enumerate(read_table(path)):
            if not number:
                yield list(row.cells)
            yield [as_text(cell) if cell is not None else "" for cell in row.cells.values()]
        return
    lines = (line for line in _lines(path) if line.strip() and not line.startswith("#"))
    first = next(lines, "")
    separator = next((each for each in ("\t", "=", ";", ",") if each in first), None)
    yield from (line.split(separator) for line in chain([first] if first else [], lines))


def _side_by_side(first: str | Path, second: str | Path) -> Iterator[list[str]]:
    lengths = [
        max((number for number, line in enumerate(_lines(path), 1) if line.strip()), default=0)
        for path in (first, second)
    ]
    if lengths[0] != lengths[1]:
        raise ClsearchError(
            f"{first} has {lengths[0]:,} lines and {second} has {lengths[1]:,}; they must be aligned"
        )
    return map(list, zip(_lines(first), _lines(second), strict=False))


def _by_ending(paths: Iterable[str | Path]) -> list[str]:
    """The languages of "corpus.ru" and "corpus.en"."""
    endings = [_ending(path) for path in paths]
    return endings if all(len(ending) == 2 and as_language(ending) for ending in endings) else []


def _is_table(path: str | Path) -> bool:
    return _ending(path) in (*_SHEETS, "tsv", "tmx", "xml") or "\t" in next(_lines(path), "")


def _ending(path: str | Path) -> str:
    return Source(path, ReadOptions()).ending


def _lines(path: str | Path) -> Iterator[str]:
    return (as_text(line.rstrip("\n")) for line in Source(path, ReadOptions()).lines())
