"""Text and Markdown. Every character stays, so that offsets hold in the file itself."""

import re

from clsearch.formats.prose import Prose
from clsearch.formats.sources import Source

_FRONT_MATTER_TITLE = re.compile(r"\ufeff?---\r?\n(?:(?!---).*\n)*?title:(.+)")
_OPENING_HEADING = re.compile(r"\ufeff?(?:---\r?\n(?s:.*?)\n---)?\s*# (.+)")


def read_plain(source: Source) -> Prose:
    text = source.read_text()
    after_form_feeds = [match.end() for match in re.finditer("\f", text)]
    return Prose(text, page_starts=(0, *after_form_feeds) if after_form_feeds else ())


def read_markdown(source: Source) -> Prose:
    text = source.read_text()
    opening = text[:4096]
    match = _FRONT_MATTER_TITLE.match(opening) or _OPENING_HEADING.match(opening)
    return Prose(text, title=match[1].strip(" \t\r\"'") if match else "")
