"""A term is a lemma with its language, "de:Pumpe". Its id depends on nothing but that string."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

NO_LANGUAGE = "zxx"
"""ISO 639's code for numbers and part codes, which match only themselves."""

PAIR = "+"
"""Joins two terms that stand side by side in a noun phrase: "en:pump+en:water"."""

WORD_JOINER = "_"
"""Joins the words of a phrase that counts as one term: "en:heat_sink"."""


def language_of(term: str) -> str:
    return term.partition(":")[0]


def lemma_of(term: str) -> str:
    return term.partition(":")[2]


def spelled(term: str) -> str:
    """The lemma, or a phrase's lemmas with spaces between them."""
    return lemma_of(term).replace(WORD_JOINER, " ")


def twin(term: str) -> str:
    """The term that the same letters give in another case: "zxx:onload" for "en:onload", and the reverse."""
    lang, _, lemma = term.partition(":")
    return f"{'en' if lang == NO_LANGUAGE else NO_LANGUAGE}:{lemma}"


def pair_term(first: str, second: str) -> str:
    """Order is ignored, because it differs between languages: "water pump", "насос для воды"."""
    return PAIR.join(sorted((first, second)))


@lru_cache(maxsize=2**16)
def term_id(term: str) -> int:
    """A 62-bit hash. A pair's id is the sum of its terms' ids, so arrays of pairs need no strings."""
    if PAIR in term:
        return sum(map(term_id, term.split(PAIR)))
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest()) >> 2


def term_ids(terms: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(term_id, terms), np.int64)
