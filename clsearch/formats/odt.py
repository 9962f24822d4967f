"""OpenDocument text: tables, frames, notes and tracked insertions, with the writer's own page breaks."""

import re
from dataclasses import replace
from zipfile import ZipFile

from clsearch.formats import limits
from clsearch.formats.archives import (
    Element,
    attribute,
    local_name,
    open_archive,
    optional_xml,
    parse_xml,
    read_part,
)
from clsearch.formats.prose import (
    CELL,
    LINE,
    PARAGRAPH,
    SMALLEST_VISIBLE_PT,
    SPACE,
    Prose,
    ProseWriter,
    is_white,
    with_real_pages,
)
from clsearch.formats.sources import Source

Look = dict[str, str]

_NOT_TEXT = {"tracked-changes", "annotation", "note-citation", "binary-data", "desc", "index-title-template"}
_GAPS = {"s": SPACE, "tab": CELL, "line-break": LINE, "text-box": PARAGRAPH}
_PROPERTIES = ("display", "color", "background-color", "font-size", "break-before", "break-after")
_WHITESPACE = re.compile(r"[ \t\r\n]+")


def read_odt(source: Source) -> Prose:
    with open_archive(source.read_bytes(limits.FILE_BYTES)) as archive:
        return _Reader(archive).read()


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        self._content = parse_xml(read_part(archive, "content.xml"))
        roots = (optional_xml(archive, "styles.xml"), self._content)
        self._styles = {attribute(style, "name"): style for root in roots for style in root.iter("{*}style")}
        self._looks: dict[str, Look] = {}
        self._writer = ProseWriter()
        self._notes_due: list[Element] = []
        self._title = ""

    def read(self) -> Prose:
        for body in self._content.iterfind("{*}body"):
            self._children(body, {})
        is_laid_out = self._content.find(".//{*}soft-page-break") is not None
        return replace(with_real_pages(self._writer.finish(), is_laid_out), title=self._title)

    def _children(self, parent: Element, look: Look) -> None:
        self._write(parent.text, look)
        for element in parent:
            self._visit(element, look)
            self._write(element.tail, look)

    def _write(self, text: str | None, look: Look) -> None:
        if text:
            self._writer.write(_WHITESPACE.sub(" ", text), hidden=_is_hidden(look))

    def _visit(self, element: Element, inherited: Look) -> None:
        tag, own = local_name(element), self._style(attribute(element, "style-name"))
        if tag in _NOT_TEXT:
            return
        if tag == "note":
            self._notes_due.append(element)
            return
        if tag == "soft-page-break" or (own.get("break-before") == "page" and not self._writer.at_page_start):
            self._writer.next_page()
        if tag == "table-row":
            self._writer.next_row()
        if tag == "table-cell":
            self._writer.next_cell()
        if tag == "section" and attribute(element, "display") == "none":
            own = own | {"display": "none"}
        if own.get("is-title") and not self._title:
            self._title = " ".join("".join(element.itertext()).split())
        self._writer.gap(_GAPS.get(tag, ""))
        self._children(element, inherited | own)
        if tag in ("p", "h"):
            self._writer.gap(PARAGRAPH)
            notes, self._notes_due = self._notes_due, []
            for note in notes:
                self._children(note, {})
        if own.get("break-after") == "page":
            self._writer.next_page()

    def _style(self, name: str, depth: int = 0) -> Look:
        style = self._styles.get(name)
        if style is None or depth > limits.NESTING:
            return {}
        if name not in self._looks:
            stated = ((key, attribute(properties, key)) for properties in style for key in _PROPERTIES)
            own = {key: value for key, value in stated if value not in ("", "transparent")}
            inherited = self._style(attribute(style, "parent-style-name"), depth + 1)
            self._looks[name] = inherited | own | ({"is-title": "yes"} if name == "Title" else {})
        return self._looks[name]


def _is_hidden(look: Look) -> bool:
    size = re.fullmatch(r"(\d*\.?\d+)pt", look.get("font-size", ""))
    white_on_white = is_white(look.get("color", "")) and is_white(look.get("background-color", "ffffff"))
    return (
        look.get("display") == "none" or white_on_white or bool(size and float(size[1]) < SMALLEST_VISIBLE_PT)
    )
