"""A user's own terminology. It pulls the vectors of each entry's terms together, and gives them one code."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from clsearch.lexicon.vectors import Vectors, unit
from clsearch.text.phrasebook import term_for
from clsearch.text.terms import language_of, spelled

_DICTIONARY = 2_000  # entries; a longer file is a general word list, not someone's chosen terms
_PLAUSIBLE = (0.25, 0.6)  # cosines between which an entry of such a list goes from ignored to believed
_DICTIONARY_PULL = 1.0


@dataclass(frozen=True)
class GlossaryEntry:
    """Words or phrases that mean one thing."""

    words: Mapping[str, Sequence[str]]
    """By language, as they were given."""
    terms: Sequence[str]
    source: str = ""
    """The name of the file that it came from."""
    binding: bool = True
    """False in a long word list, whose entries count only so far as they are plausible."""

    @property
    def synset(self) -> str:
        return spelled(min(self.terms, key=lambda term: language_of(term) != "en")).lower()


def make_entries(rows: Sequence[Mapping[str, Sequence[str]]], source: str = "") -> list[GlossaryEntry | None]:
    """An entry for each row; None where fewer than two of its words are more than function words."""
    # A list typed all in lower case hides which German words are nouns.
    caseless = not any(word[:1].isupper() for row in rows for word in row.get("de", ()))
    known: dict[tuple[str, str], str | None] = {}
    entries: list[GlossaryEntry | None] = []
    for row in rows:
        words = [(word, lang) for lang, each in row.items() for word in each]
        nouns = [(word.capitalize(), lang) for word, lang in words if lang == "de" and caseless]
        known.update((word, term_for(*word)) for word in words + nouns if word not in known)
        terms = list(dict.fromkeys(term for word in nouns + words if (term := known[word])))
        usable = len(terms) > 1 and sum(bool(known[word]) for word in words) > 1
        entries.append(GlossaryEntry(row, terms, source, len(rows) <= _DICTIONARY) if usable else None)
    return entries


@dataclass(frozen=True, eq=False)
class Glossary:
    entries: Sequence[GlossaryEntry] = ()

    @cached_property
    def by_term(self) -> dict[str, list[GlossaryEntry]]:
        entries = defaultdict(list)
        for entry in self.entries:
            for term in entry.terms:
                entries[term].append(entry)
        return dict(entries)

    def apply(
        self, terms: Sequence[str], lookup: Callable[[Sequence[str]], Vectors]
    ) -> tuple[Vectors, dict[str, str]]:
        """The vectors of terms, given a way to get them without the glossary, and the codes that it sets."""
        members = (member for term in terms for entry in self.by_term.get(term, ()) for member in entry.terms)
        rows = {term: row for row, term in enumerate(dict.fromkeys([*terms, *members]))}
        plain = lookup(list(rows))
        vectors, synsets = plain[[rows[term] for term in terms]], {}
        for place, term in enumerate(terms):
            entries = self.by_term.get(term, [])
            if binding := [entry for entry in entries if entry.binding]:
                centres = [_centre(entry, plain[[rows[each] for each in entry.terms]]) for entry in binding]
                vectors[place], synsets[term] = unit(np.sum(centres, axis=0)), binding[0].synset
            elif entries:
                partners = {other: entry for entry in entries for other in entry.terms if other != term}
                theirs = plain[[rows[other] for other in partners]]
                vectors[place], likeliest = _pulled(vectors[place], theirs)
                if likeliest is not None and language_of(term) != "en":
                    synsets[term] = list(partners.values())[likeliest].synset
        return vectors, synsets

    def with_entries(self, entries: Iterable[GlossaryEntry]) -> Self:
        """An entry with the terms of an earlier one takes its place."""
        return type(self)(
            list({frozenset(entry.terms): entry for entry in [*self.entries, *entries]}.values())
        )

    def to_bytes(self) -> bytes:
        rows = [[entry.words, entry.terms, entry.source, entry.binding] for entry in self.entries]
        return json.dumps(rows, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        return cls([GlossaryEntry(*row) for row in json.loads(packed)])


def _centre(entry: GlossaryEntry, vectors: Vectors) -> Vectors:
    """Terms that have no vectors, such as part numbers, get a random one of their own."""
    if vectors.any():
        return unit(vectors.sum(axis=0))
    return unit(np.random.default_rng(list(entry.synset.encode())).standard_normal(vectors.shape[1:]))


def _pulled(vector: Vectors, partners: Vectors) -> tuple[Vectors, int | None]:
    """A vector drawn towards its plausible translations, and the place of the likeliest, if believed."""
    if not vector.any():
        return unit(partners.sum(axis=0)), None
    low, high = _PLAUSIBLE
    cosines = partners @ vector
    belief = ((cosines - low) / (high - low)).clip(0, 1)
    pull = _DICTIONARY_PULL * (belief @ partners) / max(belief.sum(), 1)
    return unit(vector + pull), int(cosines.argmax()) if belief.max() == 1 else None
