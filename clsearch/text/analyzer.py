"""Analyse a text. Each distinct word is read once; everything that depends on context is array work."""

import hashlib
import struct
from collections import Counter
from functools import cache, partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.document import Document
from clsearch.text.analysis import COMPOUND, JOINED, PART, TITLE, Analysis
from clsearch.text.frequency import UNLISTED, zipf
from clsearch.text.identify import identify
from clsearch.text.languages import Lemma, Role, language
from clsearch.text.memo import Memo
from clsearch.text.sentences import paragraphs, sentences
from clsearch.text.terms import NO_LANGUAGE, term_id
from clsearch.text.words import identifier_humps, is_cyrillic, is_latin, normalise, separate, split_words

LONGEST_WORD = 64
"""Anything longer is no word of a language. It stays findable, as a code."""

# One record for each token that a word gives, and one for a stop word.
_RECORD = np.dtype(
    [
        ("id", "<i8"),
        ("start", "<i4"),  # within the word
        ("end", "<i4"),
        ("role", "u1"),
        ("flags", "u1"),
        ("follows", "?"),
        ("opens", "?"),  # the first record of its word
    ]
)
_pack = struct.Struct("<qiiBB??").pack
_CYRILLIC_LANGUAGES = frozenset({"ru", "uk", "be", "bg", "mk", "sr", "kk", "ky", "mn", "tg", "tt", "ba"})

_terms: dict[int, str] = {}


def is_tight(gap: str) -> bool:
    """Whether a phrase can run across what stands between two words."""
    return gap.strip(" \xa0\r") in ("", "\n") or gap in ("-", "‑", "‐")


_tight_gaps = Memo(lambda gap: bytes([is_tight(gap)]))


def analyse(text: str, declared: str | None = None, default: str = "en", only: str | None = None) -> Analysis:
    """A paragraph's own words decide its language; failing that `declared` does, and then `default`.

    `only` names the language of all of the text, whatever its words say.
    """
    words = split_words(text)
    spans = paragraphs(text)
    edges = np.searchsorted(words.starts, [0, *(end for _, end in spans)])
    languages = [only] * len(spans) if only else identify(words.forms, edges, declared, default)

    packed = []
    sizes: Counter[str] = Counter()
    paragraph = 0
    for lang, run in groupby(languages):
        first, paragraph = edges[paragraph], paragraph + len(list(run))
        packed.append(_records(lang).join(words.forms[first : edges[paragraph]]))
        sizes[lang] += edges[paragraph] - first
    records = np.frombuffer(b"".join(packed), _RECORD)
    word = np.cumsum(records["opens"]) - 1
    tight = np.frombuffer(_tight_gaps.join(words.gaps), bool)[word] | ~records["opens"]

    content = records["role"] > Role.LINK
    flags = records["flags"] | _joined(records, tight) * np.uint8(JOINED)
    offsets = words.starts[word]
    ids, tokens = np.unique(records["id"][content], return_inverse=True)
    found = [
        span for lang, each in zip(languages, spans, strict=True) for span in sentences(text, each, lang)
    ]
    return Analysis(
        lang=sizes.most_common(1)[0][0],
        terms=tuple(map(_terms.__getitem__, ids.tolist())),
        ids=ids,
        tokens=tokens.astype(np.int32),
        starts=(offsets + records["start"])[content].astype(np.int32),
        ends=(offsets + records["end"])[content].astype(np.int32),
        flags=flags[content],
        sentences=np.array(found, np.int32).reshape(-1, 2),
    )


def analyse_document(document: Document, default: str = "en") -> Analysis:
    """The analysis of `Document.content`, with the tokens of a separate title marked."""
    analysis = analyse(document.content, document.lang, default)
    analysis.flags[analysis.starts >= len(document.text)] |= TITLE
    return analysis


def terms_of(word: str, lang: str) -> list[str]:
    """The terms of one word whose language is known: none for a stop word, several for a compound."""
    records = np.frombuffer(_records(lang)[word], _RECORD)
    return [_terms[id] for id in records["id"][records["role"] > Role.LINK].tolist()]


def _joined(records: NDArray[Any], tight: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which records continue a noun phrase: modifiers, then a noun, then what may follow a noun."""
    role = records["role"]
    # A compound is represented by its parts, and a link word by the neighbours that it ties together.
    at = np.flatnonzero((records["flags"] & COMPOUND == 0) & (role != Role.LINK))
    gaps, links = np.cumsum(~tight)[at], np.cumsum(role == Role.LINK)[at]
    noun, modifier = role[at] == Role.NOUN, role[at] == Role.MODIFIER
    linked = links[1:] > links[:-1]
    joins = (
        (gaps[1:] == gaps[:-1])
        & (noun | modifier)[1:]
        & ((modifier[:-1] & ~linked) | (noun[:-1] & (linked | records["follows"][at[1:]])))
    )
    for _ in range(2):  # a phrase cannot end in a modifier
        joins &= noun[1:] | np.append(joins[1:], False)
    joined = np.zeros(len(records), bool)
    joined[at[1:]] = joins
    return joined


@cache
def _records(lang: str) -> Memo:
    return Memo(partial(_read, lang=lang))


def _read(form: str, lang: str) -> bytes:
    records: list[bytes] = []
    for start, end in separate(form, lang):
        word_lang, lemma = _lemma(form[start:end], lang)
        flags = COMPOUND if lemma.parts else 0
        id = _register(word_lang, lemma.text)
        records.append(_pack(id, start, end, lemma.role, flags, lemma.follows_noun, not records))
        for place, part in enumerate(lemma.parts):
            id = _register("en" if word_lang == NO_LANGUAGE else word_lang, part)
            records.append(_pack(id, start, end, Role.NOUN, PART, place > 0, False))
    return b"".join(records)


def _lemma(form: str, lang: str) -> tuple[str, Lemma]:
    word = normalise(form)
    if len(word) > LONGEST_WORD:
        digest = hashlib.blake2b(word.encode(), digest_size=8).hexdigest()
        return NO_LANGUAGE, Lemma(word[:32] + digest, Role.OTHER)
    if any(character.isnumeric() and not character.isalpha() for character in word):
        return NO_LANGUAGE, Lemma(word.replace(",", "."), Role.OTHER)
    if (humps := identifier_humps(form)) and zipf(word, "en") == zipf(word, lang) == UNLISTED:
        # The encoder would spend most of its time on these, and learn no more than their parts tell.
        parts = (language("en")(hump.lower(), False) for hump in humps if len(hump) > 2)
        return NO_LANGUAGE, Lemma(word, Role.NOUN, True, tuple(p.text for p in parts if p.role > Role.LINK))
    cyrillic, latin = is_cyrillic(word), is_latin(word)
    if not word or (len(word) == 1 and (cyrillic or latin)):  # "x" names something; "a" and "в" do not
        return NO_LANGUAGE, Lemma(word, Role.OTHER if latin and word not in "aeist" else Role.STOP)
    # A word in the other alphabet is not in its paragraph's language: "формат PDF".
    if cyrillic and lang not in _CYRILLIC_LANGUAGES:
        lang = "ru"
    elif latin and not cyrillic and (lang in _CYRILLIC_LANGUAGES or _is_english_abbreviation(form, lang)):
        lang = "en"
    return lang, language(lang)(word, form[0].isupper())


def _is_english_abbreviation(form: str, lang: str) -> bool:
    """The "API" or "TLS" of a German text, which would otherwise lose what looks like an ending."""
    return form.isupper() and len(form) <= 4 and form.isascii() and zipf(form, "en") > zipf(form, lang) - 0.6


def _register(lang: str, lemma: str) -> int:
    term = f"{lang}:{lemma}"
    id = term_id(term)
    _terms.setdefault(id, term)
    return id
