"""How common a word is in a language at large, from the public word lists of `wordfreq`."""

import math
from functools import cache

UNLISTED = 2.0
"""The Zipf value given to a word that the lists lack. They end at 3, once in a million words."""


@cache
def _frequencies(lang: str) -> dict[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(lang, "small") if has_word_list(lang) else {}


@cache
def has_word_list(lang: str) -> bool:
    import wordfreq

    return lang in wordfreq.available_languages("small")


def zipf(word: str, lang: str) -> float:
    """log10 of a word's occurrences in a billion words: 7.7 for "the", 4.3 for "pump"."""
    frequency = _frequencies(lang).get(word.casefold())
    return math.log10(frequency) + 9 if frequency else UNLISTED


def rare_zipf(word: str, lang: str) -> float:
    """From the long lists, which go down to 1 and take a second to load; 0 for a word that they lack."""
    import wordfreq

    return wordfreq.zipf_frequency(word, lang)


def commonest(lang: str, count: int) -> list[str]:
    import wordfreq

    return wordfreq.top_n_list(lang, count) if has_word_list(lang) else []
