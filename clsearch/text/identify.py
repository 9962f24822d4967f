"""Which language each paragraph is in.

Russian, English and German are told apart by how common a paragraph's words are in each, which costs one
dictionary look-up a word. Only text that none of them explains goes to `py3langid`, at 30 times the cost.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clsearch.text.frequency import UNLISTED, has_word_list, rare_zipf, zipf
from clsearch.text.memo import Memo
from clsearch.text.words import is_cyrillic, is_latin, normalise, split_words

MAIN = ("en", "de", "ru")

# Evidence is in Zipf points above an unlisted word, summed over words.
_TEXT_LEAD = 1.5  # settles a whole text
_PARAGRAPH_LEAD = 5.0  # sets a paragraph apart from its text
_EXPLAINED = 1.9  # a word's mean in prose is 2.5 to 3.8 in its own language, about 1.3 in another
_FOREIGN_LEAD = 0.7  # a word's mean, for another language to win
_FOREIGN_WORDS = 12  # the shortest paragraph that may be in another language than its text


def _weigh(form: str) -> bytes:
    """A word's evidence for each main language, then whether it counts, then whether its script is alien."""
    word = normalise(form)
    alien = word.isalpha() and not is_latin(word) and not is_cyrillic(word)
    abbreviation = len(form) <= 3 and form.isupper()  # "CAN" is a bus in every language
    identifier = not (form[1:].islower() or form.isupper() or form.islower() or alien)  # "getElementById"
    if not word.isalpha() or abbreviation or identifier or (len(word) == 1 and not is_cyrillic(word)):
        return bytes(4 * (len(MAIN) + 2))
    en = de = ru = 0.0
    if is_cyrillic(word):
        ru = max(zipf(word, "ru") - UNLISTED, 0.5)
    else:
        en, de = zipf(word, "en") - UNLISTED, zipf(word, "de") - UNLISTED
        if any(letter in word for letter in "äöüß"):
            de = max(de, _TEXT_LEAD)
    return np.array([en, de, ru, 1, alien], np.float32).tobytes()


_evidence = Memo(_weigh)


def identify(forms: Sequence[str], edges: NDArray[np.intp], declared: str | None, default: str) -> list[str]:
    """The language of each paragraph, given the index of its first word and, last, the number of words."""
    per_word = _weighed(forms)
    running = np.zeros((len(forms) + 1, per_word.shape[1]))
    np.cumsum(per_word, axis=0, out=running[1:])
    total, sums = running[-1].tolist(), np.diff(running[edges], axis=0).tolist()

    whole = (
        _foreign(forms, total, 4, unlisted=True)
        or _leader(total, _TEXT_LEAD)
        or declared
        or _by_spelling(forms, default)
    )
    languages = []
    for start, end, evidence in zip(edges[:-1].tolist(), edges[1:].tolist(), sums, strict=True):
        if whole in MAIN:
            lang = _foreign(forms[start:end], evidence, _FOREIGN_WORDS) or _leader(evidence, _PARAGRAPH_LEAD)
        elif evidence[3] >= _FOREIGN_WORDS and len(sums) > 1:
            lang = _foreign(forms[start:end], evidence, 0, explained=3.0, unlisted=True)
            lang = lang or _leader(evidence, _PARAGRAPH_LEAD)
        else:
            lang = None
        languages.append(lang or whole)
    return languages


def language_of_text(text: str) -> str | None:
    """The language of a text as a whole; None if its words do not tell."""
    forms = split_words(text).forms
    total = _weighed(forms).sum(axis=0).tolist()
    return _foreign(forms, total, _FOREIGN_WORDS, unlisted=True) or _leader(total, _TEXT_LEAD)


def _weighed(forms: Sequence[str]) -> NDArray[np.float32]:
    return np.frombuffer(_evidence.join(forms), np.float32).reshape(-1, len(MAIN) + 2)


def _leader(evidence: list[float], lead: float) -> str | None:
    en, de, ru = evidence[:3]
    if ru > max(en, de) / 2:  # Russian prose is full of Latin names; the reverse is rare
        return "ru"
    if abs(en - de) < lead:
        return None
    return "en" if en > de else "de"


def _foreign(
    forms: Sequence[str],
    evidence: list[float],
    shortest: int,
    explained: float = _EXPLAINED,
    unlisted: bool = False,
) -> str | None:
    """A language other than the main ones, if `py3langid` names one and its word list agrees.

    `unlisted` admits one that has no word list. Amid a main language that is likelier a table or names.
    """
    en, de, ru, count, alien = evidence
    known = max(en, de) + ru
    if alien * 2 <= count and (count < shortest or known >= explained * count):
        return None
    words = [word for word in map(normalise, forms[:300]) if word.isalpha()]
    guesses: list[str] = [lang for lang, _ in _identifier(None).rank(" ".join(words))[:3]]
    if guesses[0] in MAIN or not words:
        return None
    if alien * 2 > count:
        return guesses[0]
    if unlisted and count >= 2 * _FOREIGN_WORDS and known < 0.8 * count and not has_word_list(guesses[0]):
        return guesses[0]
    fit, lang = max(
        (sum(zipf(word, lang) - UNLISTED for word in words) / len(words), lang) for lang in guesses
    )
    return lang if lang not in MAIN and fit > max(known / count + _FOREIGN_LEAD, _EXPLAINED) else None


def _by_spelling(forms: Sequence[str], default: str) -> str:
    """The last resort, for a few rare words: "impeller", "Titanlegierung"."""
    long_words = [word for word in map(normalise, forms[:300]) if len(word) > 6 and word.isalpha()]
    if lead := sum(rare_zipf(word, "en") - rare_zipf(word, "de") for word in long_words):
        return "en" if lead > 0 else "de"
    return _identifier(("en", "de")).classify(" ".join(long_words))[0] if long_words else default


@cache
def _identifier(languages: tuple[str, ...] | None) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    if languages:
        identifier.set_languages(languages)
    return identifier
