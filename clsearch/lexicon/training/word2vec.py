"""Skip-gram over tokens: bilingual on interleaved sentence pairs (Vulić and Moens), or monolingual."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.lexicon.trained import Trained
from clsearch.lexicon.training.tokens import PhraseCounter, Sentence, tokenise
from clsearch.machine import cores
from clsearch.progress import Progress
from clsearch.text import NO_LANGUAGE, language_of

Line = dict[str, str]
"""One sentence by language: two for a pair, one for monolingual text."""

TRAINING = "Training word vectors"

_LEAST_LINES = 200
_LEAST_TERMS = 50  # in each language
_LINES_AT_ONCE = 2_000
_TOKENS_SEEN = 15_000_000  # a small corpus gets more epochs, to see about this many
_EPOCHS = (5, 40)
_SETTINGS = {
    "sg": 1,
    "vector_size": 200,
    "window": 8,
    "negative": 5,
    "min_count": 3,
    "sample": 3e-4,
    "seed": 1,
}


def train(lines: Iterable[Line], phrases: bool, progress: Progress) -> Trained:
    """Streams: the text passes through two temporary files, and only the vocabulary is held in memory."""
    models = require("gensim.models")
    with TemporaryDirectory() as scratch:
        analysed, corpus = Path(scratch, "analysed"), Path(scratch, "corpus")
        languages, frequent = _analyse(lines, phrases, analysed, progress)
        with analysed.open(encoding="utf-8") as source, corpus.open("w", encoding="utf-8") as out:
            for row in source:
                out.writelines(_variants([Sentence(*side) for side in json.loads(row)], frequent))

        model = models.Word2Vec(workers=cores(), **_SETTINGS)
        model.build_vocab(corpus_file=str(corpus))
        terms = [term for term in model.wv.index_to_key if language_of(term) != NO_LANGUAGE]
        for lang in languages:
            if (count := sum(language_of(term) == lang for term in terms)) < _LEAST_TERMS:
                raise ClsearchError(
                    f"too little text: only {count} {lang} words recur, and {_LEAST_TERMS} must"
                )
        epochs = min(max(_TOKENS_SEEN // model.corpus_total_words, _EPOCHS[0]), _EPOCHS[1])

        class Report(require("gensim.models.callbacks").CallbackAny2Vec):  # type: ignore[misc]
            done = 0

            def on_epoch_end(self, _: object) -> None:
                self.done += 1
                progress(TRAINING, self.done, epochs)

        progress(TRAINING, 0, epochs)
        model.train(
            corpus_file=str(corpus), total_words=model.corpus_total_words, epochs=epochs, callbacks=[Report()]
        )
    # A word and its translation are each other's context, so the context vectors help to bring them together.
    vectors = (model.wv.vectors + model.syn1neg)[[model.wv.get_index(term) for term in terms]]
    return Trained.of(terms, vectors, [model.wv.get_vecattr(term, "count") for term in terms])


def _analyse(
    lines: Iterable[Line], phrases: bool, path: Path, progress: Progress
) -> tuple[set[str], set[str]]:
    counter, languages, done = PhraseCounter(), set[str](), 0
    with path.open("w", encoding="utf-8") as out:
        for names, run in groupby(lines, sorted):
            languages.update(names)
            while chunk := list(islice(run, _LINES_AT_ONCE)):
                sides = [tokenise([line[lang] for line in chunk], lang, phrases) for lang in names]
                for side in sides:
                    counter.count(side)
                out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in zip(*sides, strict=True))
                done += len(chunk)
                progress("Analysing sentences", done, None)
    if done < _LEAST_LINES:
        raise ClsearchError(f"too little text: {done} sentences, and training needs at least {_LEAST_LINES}")
    return languages, counter.frequent()


def _variants(sides: Sequence[Sentence], frequent: set[str]) -> Iterable[str]:
    rows = zip(*(side.variants(frequent) for side in sides), strict=True)
    return dict.fromkeys(" ".join(_interleaved(row)) + "\n" for row in rows)


def _interleaved(sides: Sequence[list[str]]) -> Iterator[str]:
    """Merged by relative position, so that a word stands near its translation even when lengths differ."""
    placed = [((place + 0.5) / len(side), token) for side in sides for place, token in enumerate(side)]
    return (token for _, token in sorted(placed))
