"""How well each measure of `compare` agrees with people's scores, as Bisang et al. (2022) tabulate it."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

from clsearch.errors import ClsearchError
from clsearch.formats import ReadOptions, read_table
from clsearch.formats.columns import named_columns
from clsearch.formats.options import DEFAULTS
from clsearch.formats.values import as_text
from clsearch.lexicon.models import model_name
from clsearch.progress import Progress, silent
from clsearch.retrieval.baselines import is_vector_file
from clsearch.retrieval.compare import compare_pairs, default_model
from clsearch.retrieval.measure import Measure
from clsearch.text.identify import language_of_text

_USUAL_NAMES = {
    "sentence1": ("sentence1", "text1"),
    "sentence2": ("sentence2", "text2"),
    "score": ("score", "similarity_score", "label", "gold"),
}
_RARE = 0.05  # a language pair with a smaller share of its table is taken for a slip of identification


@dataclass(frozen=True)
class PairTable:
    """A table with two texts in each row, and any other columns."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Mapping[str, str]]
    locations: Sequence[str]
    chosen: Mapping[str, str]

    @classmethod
    def read(cls, path: str | Path, options: ReadOptions = DEFAULTS) -> "PairTable":
        read = list(read_table(path, options))
        if not read:
            raise ClsearchError(f"{path} has no rows under its header")
        rows = [{name: as_text(value) for name, value in row.cells.items()} for row in read]
        columns = list(dict.fromkeys(name for row in rows for name in row))
        return cls(str(path), columns, rows, [row.location for row in read], options.fields)

    @property
    def texts(self) -> tuple[str, str]:
        """The names of the two columns."""
        return self._column("sentence1"), self._column("sentence2")

    @property
    def pairs(self) -> list[tuple[str, str]]:
        first, second = self.texts
        return [(row.get(first, ""), row.get(second, "")) for row in self.rows]

    @property
    def scores(self) -> list[float]:
        column = self._column("score")
        return [
            _number(row.get(column, ""), where) for row, where in zip(self.rows, self.locations, strict=True)
        ]

    @property
    def languages(self) -> list[str]:
        """Such as "en-de", for each row."""
        found = ["-".join(language_of_text(text) or "und" for text in pair) for pair in self.pairs]
        counts = Counter(each for each in found if "und" not in each) or Counter(found)
        usual = counts.most_common(1)[0][0]
        return [each if counts[each] >= _RARE * len(found) else usual for each in found]

    def _column(self, field: str) -> str:
        for name in [self.chosen[field]] if field in self.chosen else _USUAL_NAMES[field]:
            if found := named_columns(name, self.columns):
                return found[0]
        listed = ", ".join(repr(column[:40]) for column in self.columns[:20])
        raise ClsearchError(
            f"{self.name} has no column {field}; name one of {listed} with --field {field}=NAME"
        )


def _number(text: str, location: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "."))):
            return number
    except ValueError:
        pass
    raise ClsearchError(f"{location}: the score {text[:40]!r} is not a number")


@dataclass(frozen=True)
class Correlation:
    measure: str
    model: str
    languages: str
    """Such as "en-de", or "mean" for the mean over the language pairs."""
    pairs: int
    spearman: float | None
    """None where there are under three pairs, or all score the same."""
    p: float | None
    """Two-sided, by Student's t."""


def evaluate_similarity(
    tables: Sequence[PairTable],
    measures: Sequence[Measure | str] = (),
    models: Sequence[str] = (),
    progress: Progress = silent,
) -> list[Correlation]:
    """Every measure over every model that can serve it. By default all, each with its usual model."""
    pairs = [pair for table in tables for pair in table.pairs]
    gold = [score for table in tables for score in table.scores]
    places: dict[str, list[int]] = {}
    for place, languages in enumerate(each for table in tables for each in table.languages):
        places.setdefault(languages, []).append(place)

    correlations = []
    for measure, model in _systems(measures, models):
        scores = [
            each.score for each in compare_pairs(pairs, measure=measure, model=model, progress=progress)
        ]
        own = [
            Correlation(
                measure, model, languages, len(rows), *_spearman([(scores[at], gold[at]) for at in rows])
            )
            for languages, rows in places.items()
        ]
        correlations += own
        if len(known := [each.spearman for each in own if each.spearman is not None]) > 1:
            correlations.append(Correlation(measure, model, "mean", len(pairs), fmean(known), None))
    return correlations


def _systems(measures: Sequence[Measure | str], models: Sequence[str]) -> Iterator[tuple[Measure, str]]:
    """A file of word vectors sits out the measures of sentences, unless nothing else was asked for."""
    named = product(map(Measure.named, measures or list(Measure)), models or [""])
    systems = [(measure, model_name(model) if model else default_model(measure)) for measure, model in named]
    fitting = [
        (measure, model) for measure, model in systems if measure.of_words or not is_vector_file(model)
    ]
    yield from dict.fromkeys(fitting or systems)


def _spearman(pairs: Sequence[tuple[float, float]]) -> tuple[float | None, float | None]:
    from scipy.stats import spearmanr

    ours, theirs = zip(*pairs, strict=True)
    if len(pairs) < 3 or len(set(ours)) == 1 or len(set(theirs)) == 1:
        return None, None
    result = spearmanr(ours, theirs)
    return float(result.statistic), float(result.pvalue)
