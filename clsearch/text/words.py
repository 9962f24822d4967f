"""Cut text into words, and undo what typesetting or disguise did to each one."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from clsearch.text.frequency import UNLISTED, zipf

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}"
_RUN = r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*+"
# "Ein-⏎und Ausgang" is no broken word.
_LINE_END_HYPHEN = r"[-‐\xad][ \t]*\r?\n[ \t]*(?!(?:und|oder|bzw|sowie|and|or|и|или)\b)(?=\p{Ll})"
_SEAM = rf"{_LINE_END_HYPHEN}|\p{{Cf}}++"
_WORD = rf"{_RUN}(?:(?:{_SEAM}|(?<=\d)[.,](?=\d))(?:{_RUN}|\p{{M}}++))*+"
_SPLIT = regex.compile(f"({_WORD})")
# Scripts written without spaces have no word list here: two characters stand for a word.
_SPLIT_UNSPACED = regex.compile(
    f"((?:[{_UNSPACED}]\\p{{M}}*){{1,2}}|"
    + _WORD.replace(
        _RUN, rf"(?![{_UNSPACED}])[\p{{L}}\p{{Nd}}](?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}\p{{Nd}}])*+"
    )
    + ")"
)
_HAS_UNSPACED = regex.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")
_SEAMS = regex.compile(_SEAM)
_IGNORED = regex.compile(r"(?<=\p{Cyrillic})[\u0300\u0301]|[^\p{L}\p{M}\p{N}.,]")  # stress marks, too
_IDENTIFIER = regex.compile(r"[a-z][A-Z](?!n(?:nen)?$)|[A-Z]{2}[a-z]{2}")  # but not "MitarbeiterInnen"
_HUMP = regex.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LATIN = regex.compile(r"\p{Latin}")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_GREEK = regex.compile(r"\p{Greek}")

_TO_LATIN = str.maketrans(
    "аеорсухкіјѕԁһАВЕКМНОРСТХУІЈЅ" + "οαινρΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxkijsdhABEKMHOPCTXYIJS" + "oaivpABEZHIKMNOPTYX",
)
_TO_CYRILLIC = str.maketrans(
    "aeopcyxkëABEKMHOPCTXYË" + "οαρκΑΒΕΗΚΜΟΡΤΧ",
    "аеорсухкёАВЕКМНОРСТХУЁ" + "оаркАВЕНКМОРТХ",
)


@dataclass(frozen=True)
class Words:
    """Every word of a text as it is written there, function words included."""

    forms: list[str]
    gaps: list[str]
    """What stands before each word."""
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


def split_words(text: str) -> Words:
    pieces = (_SPLIT_UNSPACED if _HAS_UNSPACED.search(text) else _SPLIT).split(text)
    edges = np.cumsum(np.fromiter(map(len, pieces), np.int64, len(pieces)))
    return Words(pieces[1::2], pieces[:-1:2], edges[:-1:2], edges[1::2])


def is_cyrillic(word: str) -> bool:
    return bool(_CYRILLIC.search(word))


def is_latin(word: str) -> bool:
    return bool(_LATIN.search(word))


def identifier_humps(form: str) -> list[str]:
    """The words in a name from program code, such as "getElementById"; none for any other word."""
    return _HUMP.findall(form) if form.isascii() and form.isalpha() and _IDENTIFIER.search(form) else []


def normalise(form: str) -> str:
    """Lower case, with ligatures opened, seams closed and look-alike letters put right."""
    if form.isascii() and form.isalnum():
        return form.lower()
    word = _IGNORED.sub("", unicodedata.normalize("NFKC", _SEAMS.sub("", form)))
    return unicodedata.normalize("NFC", restore_script(word).lower()).replace("ё", "е")


def restore_script(word: str) -> str:
    """Undo a swap of letters for their twins in another alphabet. Other words come back as they are."""
    if sum(bool(script.search(word)) for script in (_LATIN, _CYRILLIC, _GREEK)) < 2:
        return word
    readings = [
        (zipf(reading, lang), len(script.findall(word)), reading)
        for table, script, lang in ((_TO_LATIN, _LATIN, "en"), (_TO_CYRILLIC, _CYRILLIC, "ru"))
        for reading in [word.translate(table)]
        if len(script.findall(reading)) == sum(map(str.isalpha, reading))
    ]
    return max(readings)[2] if readings else word


def separate(form: str, lang: str) -> list[tuple[int, int]]:
    """The spans of the words in a form: two in "water-⏎cooled", one in "con-⏎tamination"."""
    seams = [] if form.isalnum() else [seam.span() for seam in _SEAMS.finditer(form)]
    if len(seams) == 1 and "\xad" not in form and zipf(normalise(form), lang) == UNLISTED:
        halves = [(0, seams[0][0]), (seams[0][1], len(form))]
        if all(end - start > 3 and zipf(normalise(form[start:end]), lang) > 3.5 for start, end in halves):
            return halves
    return [(0, len(form))]
