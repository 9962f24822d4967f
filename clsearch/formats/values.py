"""Cell values as clean text, lists, JSON, DOIs and language codes."""

import math
import re
import unicodedata
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from clsearch.formats import limits

SURROGATE = re.compile("[\ud800-\udfff]")
_DOI = r"10\.\d{4,9}/\S+"
_WHOLE_DOI = re.compile(
    rf"(?:(?P<url>(?:https?://)?(?:dx\.|www\.)?doi\.org/)|doi:?\s*)?(?P<doi>{_DOI})", re.I
)
_LANGUAGE_NAMES = {
    "en": "english englisch английский англ",
    "de": "german deutsch немецкий нем",
    "ru": "russian russisch русский рус",
    "fr": "french französisch французский français",
    "es": "spanish spanisch испанский español",
    "it": "italian italienisch итальянский",
    "pt": "portuguese portugiesisch португальский",
    "nl": "dutch niederländisch нидерландский",
    "pl": "polish polnisch польский",
    "uk": "ukrainian ukrainisch украинский",
    "tr": "turkish türkisch турецкий",
    "zh": "chinese chinesisch китайский",
    "ja": "japanese japanisch японский",
    "ko": "korean koreanisch корейский",
}
_NO_LANGUAGE = {"und", "mul", "mis", "zxx", "nan", "na", "tbd", "unk", "all", "any"}
_LANGUAGE_CODES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}


def is_unicode(text: str) -> bool:
    """False if it holds a lone surrogate. Encoding finds one far faster than a search does."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def as_text(value: Any) -> str:
    """A value as a person would have typed it: 101.0 is "101", and nothing is ""."""
    if isinstance(value, str):
        return value if value.isascii() or is_unicode(value) else SURROGATE.sub("\ufffd", value)
    if value is None:
        return ""
    if isinstance(value, float):
        if not math.isfinite(value):
            return ""
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple | dict):
        parts = as_json(list(value.values()) if isinstance(value, dict) else value)
        return "\n\n".join(filter(None, map(as_text, parts)))
    return str(value)


def as_json(value: Any, depth: int = 0) -> Any:
    """A value that strict JSON can hold, and that reads back equal."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, dict):
        return {as_text(name): as_json(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, depth + 1) for item in value]
    return as_text(value)


def as_list(value: Any) -> list[str]:
    """The values of a list, or of a cell that joins them with semicolons, bars or line breaks."""
    if isinstance(value, list | tuple):
        return [text for text in map(as_text, value) if text.strip()]
    text = as_text(value).strip()
    if re.fullmatch(r"""\[(?:\s*['"\d].*['"\d])?\s*]""", text):  # a list as a data frame prints it
        parts = [part.strip(" '\"") for part in text[1:-1].split(",")]
    else:
        parts = [part.strip() for part in re.split(r"[;|\r\n]", text)]
    return [part for part in parts if part]


def as_doi(text: str) -> str | None:
    """The lower-case DOI that a text is, in any usual spelling."""
    match = _WHOLE_DOI.fullmatch(text.strip()) if "10." in text else None
    if not match:
        return None
    return (unquote(match["doi"]) if match["url"] else match["doi"]).lower()


def dois_in(text: str) -> list[str]:
    """The DOIs in free-text citations, less the punctuation that follows them."""
    found = (doi.rstrip(".,;]") for doi in re.findall(_DOI, text.lower()))
    return [doi[:-1] if doi.endswith(")") and "(" not in doi else doi for doi in found]


@lru_cache(maxsize=1024)
def as_language(text: str) -> str | None:
    """The ISO 639 code for "EN", "de-AT", "rus" or "Deutsch"; of several, the first."""
    written = unicodedata.normalize("NFKC", text).strip().lower()
    word = re.split(r"[\W_]", written, maxsplit=1)[0]
    if word in _LANGUAGE_CODES:
        return _LANGUAGE_CODES[word]
    if word in _LANGUAGE_NAMES:
        return word
    # Most short words are some language's code: "not specified" and "no data" name none.
    if not re.fullmatch("[a-z]{2,3}", word) or word in _NO_LANGUAGE or re.match(r"\w+ \w{3}", written):
        return None
    import langcodes

    return langcodes.Language.get(word).language if langcodes.tag_is_valid(word) else None
