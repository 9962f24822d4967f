"""Paragraph and sentence boundaries."""

from itertools import pairwise

import regex
import sentencex

from clsearch.document import Span

# A single line break ends a paragraph only where it cannot be mere wrapping.
_PARAGRAPH_BREAK = regex.compile(
    r"""[\n\f\u2029](?:
        \s*\n                                       # a blank line
      | (?<=[.!?:…][ \t\r]*.)(?=[ \t]*[\p{Lu}\d])   # the line ended a sentence
      | (?<=^[^\n]{1,30}.)(?=\p{Lu})                # the line was short: a heading or a table cell
      | (?=[ \t]*[-*•▪][ \t])                       # the next line is an item of a list
      | (?<=\u2029)
    )""",
    regex.VERBOSE | regex.MULTILINE | regex.DOTALL,
)
_UNPRINTABLE = regex.compile(r"[\r\n\ud800-\udfff]")
LONGEST_SENTENCE = 1000
"""In characters. Text without punctuation is cut at a space, so that no later step meets a whole book."""


def paragraphs(text: str) -> list[Span]:
    """Spans that cover the text without gaps."""
    return list(pairwise([0, *(found.end() for found in _PARAGRAPH_BREAK.finditer(text)), len(text)]))


def sentences(text: str, paragraph: Span, lang: str) -> list[Span]:
    """The sentences of one paragraph, without the white space around them."""
    offset, end = paragraph
    flat = _UNPRINTABLE.sub(" ", text[offset:end])
    cuts = {found["start_index"] for found in sentencex.get_sentence_boundaries(lang, flat)}
    spans = []
    for start, stop in pairwise(sorted({0, len(flat)} | cuts)):
        while start < stop:
            cut = stop
            if stop - start > LONGEST_SENTENCE:
                limit = start + LONGEST_SENTENCE
                cut = flat.rfind(" ", start, limit) + 1 or limit
            piece = flat[start:cut]
            if words := piece.strip():
                first = offset + start + piece.index(words[0])
                spans.append((first, first + len(words)))
            start = cut
    return spans
