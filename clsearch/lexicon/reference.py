"""The commonest terms of a language with their vectors: a yardstick that no corpus can move.

It derives from the model and a public word list alone, so it lives in the cache. It also spares the encoder
about half of a collection's vocabulary and most of a query's.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clsearch.lexicon.encoder import load_encoder
from clsearch.lexicon.models import building, cache_folder
from clsearch.lexicon.vectors import pack
from clsearch.progress import Progress
from clsearch.text.analyzer import terms_of
from clsearch.text.frequency import commonest
from clsearch.text.terms import language_of, lemma_of

_WORD_FORMS = {"en": 28_000, "ru": 40_000, "de": 12_000}
_OTHER_WORD_FORMS = 3_000
_STEP = 2_000


@dataclass(frozen=True)
class Reference:
    terms: list[str]
    """Commonest first."""
    packed: NDArray[np.int8]
    """The encoder's own vectors, neither centred nor whitened."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.terms)}


def load_reference(model: str, lang: str, progress: Progress) -> Reference:
    folder = cache_folder(model) / f"words-1-{lang}"
    if not folder.exists():
        with building(folder) as scratch:
            if scratch:
                _build(model, lang, scratch, progress)
    terms = (folder / "terms.txt").read_text("utf-8").split()
    return Reference(terms, np.load(folder / "vectors.npy", mmap_mode="r" if terms else None))


def _build(model: str, lang: str, folder: Path, progress: Progress) -> None:
    encoder = load_encoder(model, progress)
    forms = commonest(lang, _WORD_FORMS.get(lang, _OTHER_WORD_FORMS))
    task = f"Learning common words: {lang} (once)"
    terms: dict[str, None] = {}
    vectors = [pack(encoder.encode([]))]
    for start in range(0, len(forms), _STEP):
        progress(task, start, len(forms))
        words = [form for form in forms[start : start + _STEP] if form.isalpha()]
        if lang == "de":  # the list is in lower case, which would hide its nouns
            words += [word.capitalize() for word in words]
        found = dict.fromkeys(term for word in words for term in terms_of(word, lang))
        new = [term for term in found if term not in terms and language_of(term) == lang]
        terms.update(dict.fromkeys(new))
        vectors.append(pack(encoder.encode([lemma_of(term) for term in new])))
        progress(task, min(start + _STEP, len(forms)), len(forms))
    (folder / "terms.txt").write_text("\n".join(terms), "utf-8")
    np.save(folder / "vectors.npy", np.concatenate(vectors))
