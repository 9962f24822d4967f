"""The formats, and how a file is found to be one of them."""

import re
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from clsearch.errors import ClsearchError
from clsearch.formats import columns, exports
from clsearch.formats.sources import Source


@dataclass(frozen=True)
class Format:
    shape: Literal["prose", "grid", "records"]
    """One text; rows of text cells under a header; or records of JSON values."""
    module: str
    function: str

    def read(self, source: Source, **settings: bool) -> Any:
        return getattr(import_module(f"clsearch.formats.{self.module}"), self.function)(source, **settings)


TEXT = Format("prose", "plain", "read_plain")
DELIMITED = Format("grid", "delimited", "read_delimited")
WORKBOOK = Format("grid", "workbooks", "read_workbook")
_JSON = Format("records", "json_records", "read_values")
_JSON_LINES = Format("records", "json_records", "read_lines")
_BY_ENDINGS = {
    "txt text rst tex": TEXT,
    "md markdown": Format("prose", "plain", "read_markdown"),
    "html htm xhtml": Format("prose", "html", "read_html"),
    "pdf": Format("prose", "pdf", "read_pdf"),
    "docx docm": Format("prose", "docx", "read_docx"),
    "odt": Format("prose", "odt", "read_odt"),
    "csv tsv tab": DELIMITED,
    "xlsx xlsm xls ods": WORKBOOK,
    "json": _JSON,
    "jsonl ndjson": _JSON_LINES,
    "parquet": Format("records", "parquet", "read_parquet"),
    "reqif reqifz": Format("records", "reqif", "read_reqif"),
    "ris": Format("records", "tagged", "read_ris"),
    "wos ciw isi": Format("records", "tagged", "read_web_of_science"),
    "aminer": Format("records", "tagged", "read_aminer"),
    "bib bibtex": Format("records", "bibtex", "read_bibtex"),
}
FORMATS = {ending: format_ for endings, format_ in _BY_ENDINGS.items() for ending in endings.split()}

_MAGIC = {
    rb"%PDF-": "pdf",
    rb"PAR1": "parquet",
    rb"PK\x03\x04.*opendocument\.text": "odt",
    rb"PK\x03\x04.*opendocument\.spreadsheet": "ods",
    rb"PK\x03\x04.*word/": "docx",
    rb"PK\x03\x04.*xl/": "xlsx",
    rb"PK\x03\x04.*\.reqif": "reqifz",
}
_OPENINGS = {
    r"FN .*\nVR ": "wos",
    r"PT [A-Z]\n[A-Z]{2} ": "wos",
    r"(?:.*\n){0,6}TY  - ": "ris",
    r"(?:\d+\n)?#(?:\*|index).*\n#[*@!%a-z]": "aminer",
    r"(?:%.*\n|\n)*@\w+\s*\{[^\n,]*,\s*\w+\s*=": "bib",
    r'(?:\[\s*)?\{\s*"': "json",
    r"(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:\w+:)?REQ-IF": "reqif",
    r"(?i:<!doctype html|<html)": "html",
}
_OPENING_SIZE = 1 << 16


def format_of(source: Source) -> Format:
    """By --format, else by ending; by content where the ending says little, as databases export ".txt"."""
    named = (source.options.format or "").lower().removeprefix(".")
    if named and named not in FORMATS:
        raise ClsearchError(f"--format {named} is unknown; choose one of {', '.join(FORMATS)}")
    found = FORMATS.get(named or source.ending)
    if not named and source.ending in ("", "txt", "xml"):
        found = _by_content(source) or (None if source.ending == "xml" else TEXT)
    if found is None:
        raise ClsearchError(
            f"files of type .{source.ending} are not read; save it as PDF, DOCX, XLSX, CSV or text, "
            "or say what it is with --format"
        )
    return _json_layout(source, found) if found in (_JSON, _JSON_LINES) else found


def _opening(source: Source) -> str:
    with source.open_text() as text:
        return text.read(_OPENING_SIZE).lstrip()


def _by_content(source: Source) -> Format | None:
    head = source.head(_OPENING_SIZE)
    for pattern, ending in _MAGIC.items():
        if re.match(pattern, head, re.DOTALL):
            return FORMATS[ending]
    opening = _opening(source)
    for start, ending in _OPENINGS.items():
        if re.match(start, opening):
            return FORMATS[ending]
    return DELIMITED if _is_header(opening.partition("\n")[0], source) else None


def _is_header(line: str, source: Source) -> bool:
    """A text may begin "Title, abstract, ...", so in a named file only tabs count."""
    for delimiter in "\t" if source.ending else "\t;,":
        names = [name.strip('" ') for name in line.split(delimiter)]
        has_text = columns.columns_for("text", names, source.options.fields)
        is_named = source.options.fields or len(set(map(columns.usual_field, names)) - {None}) > 1
        if len(names) > 1 and ((has_text and is_named) or exports.recognise(names)):
            return True
    return False


def _json_layout(source: Source, by_ending: Format) -> Format:
    """Either ending is used for either layout."""
    opening = _opening(source)
    if re.match(r"\{.*\}[ \t]*\n\s*\{", opening):
        return _JSON_LINES
    return _JSON if re.match(r"\[|\{[ \t]*\n", opening) else by_ending
