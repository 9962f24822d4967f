"""Literature exports with a tag before each line: RIS, Web of Science and AMiner."""

import re
from collections.abc import Callable, Iterator

from clsearch.errors import Problem
from clsearch.formats import exports
from clsearch.formats.decoding import BOM, undecodable
from clsearch.formats.exports import Cells, Record
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import as_doi, as_list, is_unicode

Tags = dict[str, list[str]]
"""Each tag's lines, whether it was repeated or continued."""

_RIS = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s(.*))?")
_WEB_OF_SCIENCE = re.compile(r"([A-Z][A-Z0-9])(?:\s(.*))?")
_AMINER = re.compile(r"#(index|year|conf|citation|arnetid|[*@otc%!]) ?(.*)")


def read_ris(source: Source) -> Iterator[Row | Problem]:
    return _rows(source, _RIS, _ris, openers={"TY"})


def read_web_of_science(source: Source) -> Iterator[Row | Problem]:
    return _rows(source, _WEB_OF_SCIENCE, exports.WEB_OF_SCIENCE.convert, openers={"PT"})


def read_aminer(source: Source) -> Iterator[Row | Problem]:
    return _rows(source, _AMINER, _aminer, openers={"index", "*"})


def _rows(
    source: Source, line_pattern: re.Pattern[str], convert: Callable[[Tags], Record], openers: set[str]
) -> Iterator[Row | Problem]:
    for number, tags in _records(source, line_pattern, openers):
        location = f"{source.name}:{number}"
        if is_unicode("".join(map("".join, tags.values()))):
            yield Row(convert(tags), location)
        else:
            yield Problem(location, undecodable(source.encoding))


def _records(source: Source, line_pattern: re.Pattern[str], openers: set[str]) -> Iterator[tuple[int, Tags]]:
    """A record runs from an opening tag to "ER", or to where that tag comes again."""
    tags: Tags = {}
    start, tag = 0, ""
    for number, line in enumerate(source.lines(), 1):
        if match := line_pattern.fullmatch(line.lstrip(BOM).rstrip()):
            tag = match[1]
            if tags and (tag == "ER" or (tag in openers and tag in tags)):
                yield start, tags
                tags = {}
            if tags or tag in openers:
                start = start if tags else number
                tags.setdefault(tag, []).append((match[2] or "").strip())
        elif tags and line.strip():
            tags[tag].append(line.strip())
    if tags:
        yield start, tags


def _ris(tags: Tags) -> Record:
    cells = Cells(tags)
    # Scopus lists the cited works in a note.
    citations = tags.get("CR") or as_list("\n".join(tags.get("N1", [])).partition("References: ")[2])
    scopus_id = re.search(r"eid=(2-s2\.0-\d+)", cells.text("UR"))
    web_of_science_id = re.match(r"WOS:\w+", cells.text("AN"))
    database_id = scopus_id[1] if scopus_id else web_of_science_id and web_of_science_id[0]
    published = cells.text("PY", "Y1")
    return exports.filled(
        {
            "id": cells.text("ID") or database_id or as_doi(cells.text("DO")),
            "title": cells.text("TI", "T1", "CT", "BT"),
            "text": cells.text("AB", "N2"),
            "lang": cells.text("LA"),
            "date": exports.issue_date(published, cells.text("DA") or published),
            **exports.cited_works(citations),
            "doi": cells.text("DO"),
            "authors": cells.all("AU", "A1"),
            "venue": cells.text("T2", "JF", "JO", "JA", "C3"),
            "keywords": cells.all("KW"),
            "type": cells.text("TY"),
        }
    )


def _aminer(tags: Tags) -> Record:
    def text(*names: str) -> str:
        return " ".join(line for name in names for line in tags.get(name, [])).strip()

    authors = text("@")
    return exports.filled(
        {
            "id": text("index"),
            "title": text("*"),
            "text": text("!"),
            "date": text("t", "year").removeprefix("-1"),
            "references": as_list(tags.get("%", [])),
            "authors": as_list(authors if ";" in authors else authors.replace(",", ";")),
            "venue": text("c", "conf"),
        }
    )
