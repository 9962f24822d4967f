"""Sentences as rows of terms, with noun phrases of up to four words as further tokens."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clsearch.text import NO_LANGUAGE, analyse, language_of
from clsearch.text.analysis import COMPOUND
from clsearch.text.phrasebook import Wording

_LEAST_PHRASE_COUNT = 10
_MOST_PHRASES = 3_000_000  # counted at once; past that, the rarer half is forgotten


class Sentence(NamedTuple):
    terms: list[str]
    phrases: list[tuple[int, int, str]]
    """The first term, the end and the token of each noun phrase and of each shorter run in it."""

    def variants(self, frequent: set[str]) -> list[list[str]]:
        """Word by word; with the longest phrases as tokens; and with only two-word phrases as tokens."""
        phrases = sorted(
            (each for each in self.phrases if each[2] in frequent), key=lambda each: (each[0], -each[1])
        )
        return [
            self.terms,
            self._joined(phrases),
            self._joined([each for each in phrases if each[1] - each[0] == 2]),
        ]

    def _joined(self, phrases: list[tuple[int, int, str]]) -> list[str]:
        tokens, done = [], 0
        for first, end, token in phrases:
            if first >= done:
                tokens += [*self.terms[done:first], token]
                done = end
        return tokens + self.terms[done:]


class PhraseCounter:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def count(self, sentences: Sequence[Sentence]) -> None:
        self._counts.update(token for sentence in sentences for _, _, token in sentence.phrases)
        if len(self._counts) > _MOST_PHRASES:
            self._counts = Counter(dict(self._counts.most_common(_MOST_PHRASES // 2)))

    def frequent(self) -> set[str]:
        return {token for token, count in self._counts.items() if count >= _LEAST_PHRASE_COUNT}


def tokenise(lines: Sequence[str], lang: str, phrases: bool) -> list[Sentence]:
    """Many lines are analysed as one text, which is far faster than one by one."""
    text = "\n\n".join(lines)
    analysis = analyse(text, only=lang)
    terms = [analysis.terms[token] for token in analysis.tokens.tolist()]
    edges = np.searchsorted(analysis.starts, np.cumsum([0, *(len(line) + 2 for line in lines)]))
    sentences = [Sentence(terms[start:end], []) for start, end in pairwise(edges.tolist())]
    if phrases:
        wording = Wording(text, analysis)
        word, compound = wording.of_token.tolist(), (analysis.flags & COMPOUND).tolist()
        line = np.repeat(np.arange(len(lines)), np.diff(edges)).tolist()
        for first, last in sorted({run for phrase in analysis.phrases() for run in _runs(phrase)}):
            if word[first] < word[last] and language_of(terms[first]) != NO_LANGUAGE:
                start = int(edges[line[first]])
                token = wording.phrase(word[first], word[last] + 1, lang)
                sentences[line[first]].phrases.append(
                    (first - bool(first and compound[first - 1]) - start, last + 1 - start, token)
                )
    return sentences


def _runs(phrase: list[int]) -> Iterator[tuple[int, int]]:
    for place, first in enumerate(phrase):
        for last in phrase[place + 1 :]:
            yield first, last
