"""How alike two texts are, with no index."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import Any

import numpy as np

from clsearch.arrays import Floats
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.lexicon import Lexicon, Terms
from clsearch.lexicon.models import DEFAULT_MODEL, MINILM
from clsearch.progress import Progress, silent
from clsearch.retrieval import baselines
from clsearch.retrieval.ists import DOCUMENTS, Profile, measure
from clsearch.retrieval.links import Links, Texts
from clsearch.retrieval.measure import Measure
from clsearch.retrieval.rarity import NO_INDEX, rarity, rates
from clsearch.retrieval.sentence_vectors import sentence_model
from clsearch.retrieval.short import SHORT_TEXTS, measure_short
from clsearch.text import Analysis, analyse_document

SHORT_TOKENS = 60
"""A text of up to this many content words is short: about four sentences."""

_PAIRS_AT_ONCE = 2_000

Text = str | Document


@dataclass(frozen=True)
class Comparison:
    score: float
    measure: Measure
    languages: tuple[str, str]
    profile: str | None = None
    """For ISTS, "short texts" or "documents"."""
    parts: Mapping[str, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    """The share of each part in the score."""

    def to_json(self) -> dict[str, Any]:
        score = round(self.score, 4)
        described = {"measure": self.measure.value, "similarity": score, "languages": list(self.languages)}
        if self.measure != Measure.ISTS:
            return described
        parts, weights = (
            {name: round(value, 4) for name, value in each.items()} for each in (self.parts, self.weights)
        )
        return described | {"ists": score, "profile": self.profile, "parts": parts, "weights": weights}


def compare(first: Text, second: Text, **options: Any) -> Comparison:
    """The same whichever text comes first. Takes the options of `compare_pairs`."""
    for text in (first, second):
        if not _document(text).content.strip():
            raise ClsearchError("there is nothing to compare: a text is empty")
    return next(compare_pairs([(first, second)], **options))


def compare_pairs(
    pairs: Iterable[tuple[Text, Text]],
    *,
    measure: Measure | str = Measure.ISTS,
    model: str | Lexicon | None = None,
    sentences: str | None = None,
    progress: Progress = silent,
) -> Iterator[Comparison]:
    """Far faster than `compare` in a loop. A pair with an empty text scores 0.

    For ISTS, `model` gives the vectors of words and `sentences` those of sentences: LaBSE and MiniLM unless
    named. The other measures use `model` alone: MiniLM unless named, and it may be a fastText file.
    """
    measure, stream, done = Measure.named(measure), iter(pairs), 0
    model = model or default_model(measure)
    name = model.model if isinstance(model, Lexicon) else model
    if baselines.is_vector_file(name) and not measure.of_words:
        raise ClsearchError(
            f"{name} holds vectors of words, not of sentences; choose --measure mean, sif or wmd"
        )
    if measure == Measure.ISTS and not isinstance(model, Lexicon):
        model = Lexicon(name, progress=progress)
    while batch := [_document(text) for pair in islice(stream, _PAIRS_AT_ONCE) for text in pair]:
        if measure == Measure.ISTS and isinstance(model, Lexicon):
            yield from _ists(batch, model, sentence_model(model, sentences), progress)
        else:
            yield from _plain(batch, measure, name, progress)
        done += len(batch) // 2
        progress("Comparing", done, None)


def default_model(measure: Measure) -> str:
    return DEFAULT_MODEL if measure == Measure.ISTS else MINILM


def _document(text: Text) -> Document:
    return Document("", text) if isinstance(text, str) else text


def _filled(documents: Sequence[Document]) -> Floats:
    filled = np.array([bool(document.content.strip()) for document in documents])
    return filled[::2] & filled[1::2]


def _ists(
    documents: Sequence[Document], lexicon: Lexicon, model: str, progress: Progress
) -> Iterator[Comparison]:
    analyses = [lexicon.analyse(document) for document in documents]
    sizes = np.array([len(analysis.tokens) for analysis in analyses]).reshape(-1, 2)
    is_short = (sizes.max(axis=1) <= SHORT_TOKENS) | (sizes.min(axis=1) == 0)
    places = np.flatnonzero(is_short.repeat(2)).tolist()
    short: dict[str, Floats] = {}
    if places:
        texts = [documents[place].content for place in places]
        short = measure_short(texts, [analyses[place] for place in places], lexicon, model, progress)
    # Texts share most of their words, so those of all the long ones are encoded together.
    long = compress(analyses, ~is_short.repeat(2))
    vocabulary = lexicon.describe(sorted({term for each in long for term in each.terms}), synsets=False)
    for pair, (row, filled) in enumerate(zip(np.cumsum(is_short) - 1, _filled(documents), strict=True)):
        first, second = analyses[2 * pair : 2 * pair + 2]
        if is_short[pair]:
            parts = {name: values[row : row + 1] * filled for name, values in short.items()}
            yield _scored("short texts", SHORT_TEXTS, parts, first, second)
        else:
            yield _scored(
                "documents", DOCUMENTS, _measure_long(first, second, vocabulary, lexicon), first, second
            )


def _measure_long(
    first: Analysis, second: Analysis, vocabulary: Terms, lexicon: Lexicon
) -> dict[str, Floats]:
    """Search has a query and a candidate. Here each text plays both roles, and the mean is taken."""
    sides = []
    for analysis in (first, second):
        terms = vocabulary.select(analysis.ids)
        sides.append(Texts([analysis], terms, rarity(rates(terms, NO_INDEX), NO_INDEX)))
    forth, back = (measure(Links.between(*roles), lexicon) for roles in (sides, sides[::-1]))
    return {name: (values + back[name]) / 2 for name, values in forth.items() if name in back}


def _scored(
    name: str, profile: Profile, parts: Mapping[str, Floats], first: Analysis, second: Analysis
) -> Comparison:
    weights = {part: weight for part, weight in profile.weights.items() if part in parts}
    return Comparison(
        float(profile.score(parts)[0]),
        Measure.ISTS,
        (first.lang, second.lang),
        name,
        {part: float(parts[part][0]) for part in weights},
        {part: weight / sum(weights.values()) for part, weight in weights.items()},
    )


def _plain(
    documents: Sequence[Document], measure: Measure, model: str, progress: Progress
) -> Iterator[Comparison]:
    texts = [document.content for document in documents]
    languages = [analyse_document(document).lang for document in documents]
    if measure == Measure.COSINE:
        scores = baselines.sentence_cosines(texts, model, progress)
    elif measure == Measure.SIF:
        scores = baselines.WordVectors(texts, model, progress).smooth_inverse_frequency(languages)
    else:
        words = baselines.WordVectors(texts, model, progress)
        scores = words.mean() if measure == Measure.MEAN else words.word_movers()
    for score, *both in zip(
        (scores * _filled(documents)).tolist(), languages[::2], languages[1::2], strict=True
    ):
        yield Comparison(score, measure, (both[0], both[1]))
