"""Word documents: tables, text boxes, notes and tracked insertions, with Word's own page breaks."""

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
    Prose,
    ProseWriter,
    is_white,
    with_real_pages,
)
from clsearch.formats.sources import Source

Look = dict[str, str]
"""The properties that decide whether text shows: vanish, color, sz, and the fill behind it."""

_NOT_TEXT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "tcPr", "tblPr", "trPr", "sectPr", "sdtPr"}
_OFF = ("0", "false", "off")


def read_docx(source: Source) -> Prose:
    with open_archive(source.read_bytes(limits.FILE_BYTES)) as archive:
        return _Reader(archive).read()


class _Reader:
    def __init__(self, archive: ZipFile) -> None:
        targets = (
            link.get("Target", "")
            for link in optional_xml(archive, "_rels/.rels")
            if link.get("Type", "").endswith("/officeDocument")
        )
        self._body = parse_xml(read_part(archive, next(targets, "word/document.xml").lstrip("/")))
        styles = optional_xml(archive, "word/styles.xml").iterfind("{*}style")
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._looks: dict[str, Look] = {}
        self._notes = {
            (f"{kind}Reference", attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in optional_xml(archive, f"word/{kind}s.xml")
        }
        self._writer = ProseWriter()
        self._notes_due: list[Element] = []
        self._page_turned_in_row: bool | None = None
        self._title = ""

    def read(self) -> Prose:
        self._visit(self._body, {})
        is_laid_out = self._body.find(".//{*}lastRenderedPageBreak") is not None
        return replace(with_real_pages(self._writer.finish(), is_laid_out), title=self._title)

    def _visit(self, parent: Element, look: Look) -> None:
        writer = self._writer
        for element in parent:
            match tag := local_name(element):
                case "t":
                    writer.write(element.text or "", hidden=_is_hidden(look))
                case "r" | "tbl":
                    self._visit(element, look | self._look(element.find(f"{{*}}{tag}Pr")))
                case "p":
                    self._paragraph(element, look)
                case "tr":
                    self._row(element, look)
                case "tab":
                    writer.gap(CELL)
                case "br" | "cr":
                    writer.gap(LINE)
                    if attribute(element, "type") == "page":
                        writer.next_page()
                case "noBreakHyphen":
                    writer.write("-", hidden=_is_hidden(look))
                case "lastRenderedPageBreak":
                    # Word marks it again after a typed break, and in each cell of a row that is split.
                    if not (writer.at_page_start or self._page_turned_in_row):
                        writer.next_page()
                    if self._page_turned_in_row is not None:
                        self._page_turned_in_row = True
                case "footnoteReference" | "endnoteReference":
                    if (note := self._notes.pop((tag, attribute(element, "id")), None)) is not None:
                        self._notes_due.append(note)
                case _ if tag not in _NOT_TEXT:
                    self._visit(element, look)

    def _paragraph(self, paragraph: Element, look: Look) -> None:
        properties = paragraph.find("{*}pPr")
        if properties is not None:
            look = look | self._look(properties)
            if look.pop("name", "").lower() == "title" and not self._title:
                self._title = "".join(paragraph.itertext("{*}t", with_tail=False)).strip()
            if look.pop("pageBreakBefore", "0") not in _OFF and not self._writer.at_page_start:
                self._writer.next_page()
        if local_name(paragraph.getparent()) == "txbxContent":
            self._writer.gap(PARAGRAPH)
        self._visit(paragraph, look)
        self._writer.gap(PARAGRAPH)
        # A note follows the paragraph that cites it, so that it counts to the page that shows it.
        notes, self._notes_due = self._notes_due, []
        for note in notes:
            self._visit(note, {})

    def _row(self, row: Element, look: Look) -> None:
        self._writer.next_row()
        outer, self._page_turned_in_row = self._page_turned_in_row, False
        for cell in row.xpath("*[local-name()='tc'] | *[local-name()='sdt']/*/*[local-name()='tc']"):
            self._writer.next_cell()
            self._visit(cell, look | self._look(cell.find("{*}tcPr")))
        self._page_turned_in_row = outer

    def _look(self, properties: Element | None) -> Look:
        look: Look = {}
        for element in properties if properties is not None else ():
            match tag := local_name(element):
                case "pStyle" | "rStyle" | "tblStyle":
                    look = self._style(attribute(element, "val")) | look
                case "vanish" | "color" | "sz" | "pageBreakBefore":
                    look[tag] = attribute(element, "val")
                case "shd" | "highlight":
                    fill = attribute(element, "fill" if tag == "shd" else "val")
                    if fill not in ("", "auto", "none", "white") and not is_white(fill):
                        look["fill"] = fill
        return look

    def _style(self, style_id: str, depth: int = 0) -> Look:
        style = self._styles.get(style_id)
        if style is None or depth > limits.NESTING:
            return {}
        if style_id not in self._looks:
            look = dict(self._style(attribute(style.find("{*}basedOn"), "val"), depth + 1))
            for part in ("{*}pPr", "{*}rPr", ".//{*}tcPr"):
                found = style.find(part)
                if found is not None and not any(local_name(child).endswith("Style") for child in found):
                    look |= self._look(found)
            self._looks[style_id] = look | {"name": attribute(style.find("{*}name"), "val")}
        return self._looks[style_id]


def _is_hidden(look: Look) -> bool:
    half_points = look.get("sz", "")
    is_tiny = half_points.isdecimal() and float(half_points) / 2 < SMALLEST_VISIBLE_PT
    return (
        is_tiny
        or look.get("vanish", "0") not in _OFF
        or ("color" in look and "fill" not in look and is_white(look["color"]))
    )
