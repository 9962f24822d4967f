"""Phrases that count as one term, such as "en:heat_sink", found in any inflected form."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from clsearch.text.analysis import COMPOUND, PART, TITLE, Analysis
from clsearch.text.analyzer import analyse, is_tight
from clsearch.text.terms import NO_LANGUAGE, WORD_JOINER, language_of, lemma_of, term_ids
from clsearch.text.words import normalise, split_words


class Wording:
    """A text as a row of keys: the lemma of each content word, and each function word as it stands."""

    def __init__(self, text: str, analysis: Analysis) -> None:
        self.words = split_words(text)
        self.of_token = np.searchsorted(self.words.starts, analysis.starts, "right") - 1
        """The word that each token belongs to."""
        self.terms: list[str | None] = [None] * len(self.words.forms)
        whole = analysis.flags & PART == 0
        for word, token in zip(self.of_token[whole].tolist(), analysis.tokens[whole].tolist(), strict=True):
            self.terms[word] = analysis.terms[token]
        self.keys = [
            lemma_of(term).lower() if term else normalise(form)
            for term, form in zip(self.terms, self.words.forms, strict=True)
        ]

    def phrase(self, first: int, last: int, lang: str) -> str:
        """The term for the words from `first` up to `last`."""
        return f"{lang}:{WORD_JOINER.join(self.keys[first:last])}"


def term_for(text: str, lang: str) -> str | None:
    """The one term that stands for a word or a phrase; None if it has only function words."""
    wording = Wording(text, analyse(text, only=lang))
    if not any(wording.terms):
        return None
    return wording.terms[0] if len(wording.terms) == 1 else wording.phrase(0, len(wording.terms), lang)


class Phrasebook:
    def __init__(self, terms: Iterable[str]) -> None:
        """Keeps those of the terms that are phrases."""
        self._terms: dict[tuple[str, ...], list[str]] = {}
        self._lengths: dict[str, set[int]] = {}
        for term in terms:
            if WORD_JOINER in term:
                keys = tuple(lemma_of(term).split(WORD_JOINER))
                self._terms.setdefault(keys, []).append(term)
                self._lengths.setdefault(keys[0], set()).add(len(keys))

    def __bool__(self) -> bool:
        return bool(self._terms)

    def find(self, wording: Wording) -> Iterator[tuple[int, int, str]]:
        """The first word, the end and the term of every phrase, overlapping ones included."""
        keys = wording.keys
        for first, key in enumerate(keys):
            for length in self._lengths.get(key, ()):
                last = first + length
                terms = self._terms.get(tuple(keys[first:last])) if last <= len(keys) else None
                if terms and all(map(is_tight, wording.words.gaps[first + 1 : last])):
                    languages = {language_of(term) for term in wording.terms[first:last] if term} - {
                        NO_LANGUAGE
                    }
                    yield first, last, min(terms, key=lambda term: (language_of(term) not in languages, term))

    def mark(self, text: str, analysis: Analysis) -> Analysis:
        """Adds a token for each phrase, which stands before its words as a compound does before its parts."""
        if not self or not len(analysis.tokens):
            return analysis
        wording = Wording(text, analysis)
        found = list(self.find(wording))
        if not found:
            return analysis
        firsts, lasts, terms = zip(*found, strict=True)
        at = np.searchsorted(wording.of_token, firsts)
        names = dict(zip(analysis.ids.tolist(), analysis.terms, strict=True))
        names.update(zip(term_ids(terms).tolist(), terms, strict=True))
        ids, tokens = np.unique(
            np.insert(analysis.ids[analysis.tokens], at, term_ids(terms)), return_inverse=True
        )
        return replace(
            analysis,
            terms=tuple(names[id] for id in ids.tolist()),
            ids=ids,
            tokens=tokens.astype(np.int32),
            starts=np.insert(analysis.starts, at, wording.words.starts[list(firsts)]),
            ends=np.insert(analysis.ends, at, wording.words.ends[np.array(lasts) - 1]),
            flags=np.insert(
                analysis.flags, at, analysis.flags[at.clip(max=len(analysis.flags) - 1)] & TITLE | COMPOUND
            ),
        )


def unmarked(analysis: Analysis) -> Analysis:
    """As it was before any phrasebook marked it."""
    is_word = np.array([WORD_JOINER not in term for term in analysis.terms], bool)
    return analysis if is_word.all() else analysis.keeping(is_word[analysis.tokens])
