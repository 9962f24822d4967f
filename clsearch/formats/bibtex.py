"""BibTeX and BibLaTeX, with LaTeX's accents and braces turned into plain letters."""

import logging
import re
from collections.abc import Iterator

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from clsearch.errors import Problem
from clsearch.formats import exports
from clsearch.formats.rows import Row
from clsearch.formats.sources import Source
from clsearch.formats.values import as_list

_LATEX = LatexNodes2Text(math_mode="verbatim")
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # each fault becomes a Problem instead


def read_bibtex(source: Source) -> Iterator[Row | Problem]:
    for block in parse_string(source.read_text()).blocks:
        location = f"{source.name}:{(block.start_line or 0) + 1}"
        # An entry that only repeats a key or a field is whole.
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) else block
        if isinstance(entry, Entry):
            yield Row(_record(entry), location)
        elif entry is None:
            yield Problem(location, "the entry cannot be read; check its braces and commas")


def _record(entry: Entry) -> exports.Record:
    cells = exports.Cells({field.key: str(field.value) for field in entry.fields})

    def text(*names: str) -> str:
        return _plain(cells.text(*names))

    return exports.filled(
        {
            "id": entry.key,
            "title": text("title"),
            "text": text("abstract"),
            "lang": text("language", "langid").replace("ngerman", "german"),
            "date": text("date").partition("/")[0] or exports.issue_date(text("year"), text("month")),
            **exports.cited_works(
                text("references", "cited-references").split("; ")
                if cells.get("references", "cited-references")
                else []
            ),
            "doi": re.sub(r"[\\{}]", "", cells.text("doi")),
            "authors": as_list(text("author").split(" and ")),
            "venue": text("journal", "journaltitle", "booktitle"),
            "keywords": as_list(text("keywords", "author_keywords").replace(",", ";")),
            "type": entry.entry_type,
        }
    )


def _plain(latex: str) -> str:
    latex = re.sub(r'^"(.*)"$', r"\1", latex)
    if "\\" not in latex:
        return latex.replace("{", "").replace("}", "").replace("~", " ")
    try:
        # Exports leave % and & bare, where LaTeX would see a comment and a table cell.
        return " ".join(_LATEX.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex)).split())
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):  # a macro short of arguments
        return latex
