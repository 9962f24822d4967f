"""PDF: the words of each page with their places, and the pages that have none to read."""

import re
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_uint, c_void_p, cast
from dataclasses import replace
from math import hypot
from threading import Lock
from typing import Any

import pypdfium2
from pypdfium2 import raw

from clsearch.errors import ClsearchError
from clsearch.formats import limits
from clsearch.formats.archives import ENCRYPTED
from clsearch.formats.page_layout import Line, Word, lines_of, write_pages
from clsearch.formats.prose import SMALLEST_VISIBLE_PT, Prose, ProseWriter, is_white
from clsearch.formats.sources import Source
from clsearch.formats.values import as_text

_PDFIUM = Lock()  # it must never be entered by two threads at once
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")
_NO_LETTER = re.compile(r"[\x01-\x1f\ue000-\uf8ff\ufffd]")
_LINE_END_HYPHENS = "\x02\ufffe"
_STAMP_WORDS = 12
"""A scan may still carry this much real text: a page number, a library's stamp."""


def read_pdf(source: Source) -> Prose:
    data = source.read_bytes(limits.FILE_BYTES)
    writer = ProseWriter()
    unread: list[int] = []
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise ClsearchError(ENCRYPTED if is_locked else "it is damaged, or not a PDF") from None
        with closing(document):
            if len(document) > limits.PDF_PAGES:
                raise ClsearchError(f"it has more pages than the limit of {limits.PDF_PAGES:,}; split it")
            write_pages(_pages(document, unread), writer)
    return replace(writer.finish(), unread_pages=tuple(unread))


def _pages(document: Any, unread: list[int]) -> Iterator[list[Line]]:
    for index in range(len(document)):
        try:
            with closing(document[index]) as page:
                words = list(_Page(page).words())
                if _is_garbled(words):
                    words = []
                    unread.append(index + 1)
                elif len(words) <= _STAMP_WORDS and _is_scan(page, has_words=bool(words)):
                    unread.append(index + 1)
        except pypdfium2.PdfiumError:
            words = []
            unread.append(index + 1)
        yield lines_of(words)


def _is_garbled(words: list[Word]) -> bool:
    """A font that does not say which letters it draws yields its glyph numbers."""
    text = "".join(word.text for word in words)
    return len(words) > _STAMP_WORDS and len(_NO_LETTER.findall(text)) > len(text) / 4


def _is_scan(page: Any, *, has_words: bool) -> bool:
    """Mostly picture, or letters drawn as outlines; a blank page is neither."""
    pictures = [item.get_bounds() for item in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    if has_words:
        return bool(covered > 0.6 * page.get_width() * page.get_height())
    return bool(pictures) or raw.FPDFPage_CountObjects(page) > 200


class _Page:
    def __init__(self, page: Any) -> None:
        self._page = page
        self._text = page.get_textpage()
        self._looks: dict[int | None, tuple[bool, bool]] = {}
        self._backgrounds: list[tuple[float, float, float, float]] | None = None

    def words(self) -> Iterator[Word]:
        handle, count = self._text.raw, self._text.count_chars()
        text = self._text.get_text_range()
        if len(text) != count:  # positions count characters that the text leaves out or pairs up
            text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count))
        first, last = raw.FS_RECTF(), raw.FS_RECTF()
        for match in _WORD.finditer(text):
            raw.FPDFText_GetLooseCharBox(handle, match.start(), first)
            raw.FPDFText_GetLooseCharBox(handle, match.end() - 1, last)
            written = match[0][:-1] + "-" if match[0][-1] in _LINE_END_HYPHENS else match[0]
            if not written.isascii():
                written = as_text(written.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
            word = Word(
                written, first.left, last.right, first.bottom, max(first.top - first.bottom, 0.1), False
            )
            is_tiny, is_blank = self._look(match.start())
            word.hidden = is_tiny or (is_blank and not self._has_background(word))
            yield word

    def _look(self, at: int) -> tuple[bool, bool]:
        """Whether a character is tiny, and whether it leaves no mark on white paper."""
        handle = self._text.raw
        run = raw.FPDFText_GetTextObject(handle, at)
        key = cast(run, c_void_p).value
        if key not in self._looks:
            matrix = raw.FS_MATRIX()
            raw.FPDFText_GetMatrix(handle, at, matrix)
            size = raw.FPDFText_GetFontSize(handle, at) * hypot(matrix.c, matrix.d)
            is_invisible = raw.FPDFTextObj_GetTextRenderMode(run) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            # Bitmap fonts declare no true size, so the box must agree.
            box = self._text.get_charbox(at, loose=True)
            is_tiny = max(abs(size), (box[3] - box[1]) / 1.5) < SMALLEST_VISIBLE_PT
            self._looks[key] = is_tiny, is_invisible or _has_white_fill(run)
        return self._looks[key]

    def _has_background(self, word: Word) -> bool:
        """White type on a coloured field shows, and so does the scan under recognised text."""
        if self._backgrounds is None:
            shapes = self._page.get_objects(
                [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING]
            )
            self._backgrounds = [
                shape.get_bounds()
                for shape in shapes
                if not _has_white_fill(shape) or shape.type == raw.FPDF_PAGEOBJ_IMAGE
            ]
        x, y = (word.left + word.right) / 2, word.bottom + word.height / 2
        return any(
            left <= x <= right and bottom <= y <= top for left, bottom, right, top in self._backgrounds
        )


def _has_white_fill(item: Any) -> bool:
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    if not raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha):
        return False
    return alpha.value == 0 or is_white(f"{red.value:02x}{green.value:02x}{blue.value:02x}")
