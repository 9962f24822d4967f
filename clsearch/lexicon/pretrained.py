"""Term vectors from a pretrained encoder, which runs once for each distinct lemma and never on documents."""

from collections.abc import Sequence

import numpy as np

from clsearch.lexicon.encoder import load_encoder
from clsearch.lexicon.models import building, cache_folder
from clsearch.lexicon.reference import Reference, load_reference
from clsearch.lexicon.space import Space, centre
from clsearch.lexicon.vectors import Vectors, pack, unit
from clsearch.progress import Progress
from clsearch.text.identify import MAIN
from clsearch.text.terms import NO_LANGUAGE, language_of, spelled


class Pretrained:
    def __init__(self, model: str, space: Space | None, progress: Progress) -> None:
        self._model, self._progress = model, progress
        self._references: dict[str, Reference] = {}
        self.space = space or self._fitted_space()

    def vectors(self, terms: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(terms), self.space.dimension), np.float32)
        languages = np.array([language_of(term) for term in terms], str)
        for lang in sorted(set(languages.tolist()) - {NO_LANGUAGE}):
            places = np.flatnonzero(languages == lang)
            encoded = self._encode([terms[place] for place in places.tolist()], self._reference(lang))
            vectors[places] = self.space.project(encoded, self._centre(lang))
        return vectors

    def commonest(self, lang: str) -> list[str]:
        """Terms whose vectors cost nothing, commonest first."""
        return self._reference(lang).terms

    def _encode(self, terms: list[str], reference: Reference) -> Vectors:
        rows = np.array([reference.rows.get(term, -1) for term in terms])
        packed = np.empty((len(terms), reference.packed.shape[1]), np.int8)
        packed[rows >= 0] = reference.packed[rows[rows >= 0]]
        if unknown := np.flatnonzero(rows < 0).tolist():
            encoder = load_encoder(self._model, self._progress)
            packed[unknown] = pack(encoder.encode([spelled(terms[place]) for place in unknown]))
        return unit(packed)

    def _reference(self, lang: str) -> Reference:
        if lang not in self._references:
            self._references[lang] = load_reference(self._model, lang, self._progress)
        return self._references[lang]

    def _centre(self, lang: str) -> Vectors:
        if lang in self.space.centres:
            return self.space.centres[lang]
        reference = self._reference(lang)
        return centre(reference) if len(reference.terms) > 500 else self.space.centres["en"]

    def _fitted_space(self) -> Space:
        folder = cache_folder(self._model) / "space-1"
        if not folder.exists():
            probe = load_encoder(self._model, self._progress).encode(Space.PROBE)
            space = Space.fit({lang: self._reference(lang) for lang in MAIN}, probe)
            with building(folder) as scratch:
                if scratch:
                    (scratch / "space.safetensors").write_bytes(space.to_bytes())
        return Space.from_bytes((folder / "space.safetensors").read_bytes())
