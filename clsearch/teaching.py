"""Teach an index a field's own vocabulary. What it learns is stored with it, and holds for all of it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from clsearch import indexing
from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats.aligned import read_aligned, read_glossary, read_parallel, read_sentences
from clsearch.formats.options import DEFAULTS, ReadOptions
from clsearch.index import Index
from clsearch.lexicon import Lexicon
from clsearch.lexicon.glossary import Glossary, GlossaryEntry, make_entries
from clsearch.lexicon.models import NO_MODEL
from clsearch.lexicon.trained import Trained
from clsearch.lexicon.training import mapping, word2vec
from clsearch.stores import Writer
from clsearch.stores.lexicons import finish_teaching, is_unfinished, save_teaching
from clsearch.text import language_of, term_ids
from clsearch.text.phrasebook import term_for

_LEAST_CONCEPTS = 10


@dataclass(frozen=True)
class GlossaryReport:
    added: int
    skipped: int
    """Rows with only one word, or only function words, which no search looks at."""
    documents: int
    """Those that were derived anew."""


@dataclass(frozen=True)
class Word:
    term: str
    synset: str
    documents: int
    zipf: float
    translations: Mapping[str, list[tuple[str, float, int]]]
    """By language: each indexed term with its weight and its number of documents."""
    glossary: list[GlossaryEntry]


def add_glossary(
    index: Index, path: str | Path, languages: Sequence[str] = (), *, options: ReadOptions = DEFAULTS
) -> GlossaryReport:
    """From a table with a column for each language, a TBX file or a two-column word list."""
    rows = read_glossary(path, languages, options=options)
    index.progress("Reading the glossary", 0, None)
    entries = [entry for entry in make_entries(rows, Path(path).name) if entry]
    if not entries:
        raise ClsearchError(f"{path} has no row with two words that can be searched for")
    with _lesson(index) as (writer, lexicon):
        glossary = lexicon.glossary.with_entries(entries)
        documents = _teach(index, writer, lexicon.taught(lexicon.trained, glossary), _terms(entries))
    return GlossaryReport(len(entries), len(rows) - len(entries), documents)


def glossary_entries(index: Index) -> list[GlossaryEntry]:
    with index.store.reading() as view:
        return list(index.lexicon(view).glossary.entries)


def remove_entries(index: Index, names: Collection[str]) -> list[GlossaryEntry]:
    """Remove the entries that hold one of these words, or that came from a file of one of these names."""
    with index.store.writing() as writer:
        lexicon = index.lexicon(writer)
        entries = lexicon.glossary.entries
        languages = {language_of(term) for term in _terms(entries)}
        gone: dict[int, GlossaryEntry] = {}
        for name in names:
            terms = {term_for(name, lang) for lang in languages}
            found = {
                id(each): each
                for each in entries
                if each.source == Path(name).name or terms.intersection(each.terms)
            }
            if not found and not is_unfinished(writer):  # a removal that was cut short is finished now
                raise ClsearchError(f"no glossary entry holds {name!r} or came from a file of that name")
            gone |= found
        kept = Glossary([entry for entry in entries if id(entry) not in gone])
        _teach(index, writer, lexicon.taught(lexicon.trained, kept), _terms(gone.values()))
    return list(gone.values())


def train_bilingual(
    index: Index,
    paths: Sequence[str | Path],
    *,
    languages: Sequence[str] = (),
    phrases: bool = True,
    alone: bool = False,
    options: ReadOptions = DEFAULTS,
) -> Trained:
    """From tables or TMX files of sentence pairs, or two line-aligned files. `alone` replaces the encoder."""
    pairs = read_parallel(paths, languages, options=options)
    return set_trained(index, word2vec.train(pairs, phrases, index.progress), alone)


def train_mapping(
    index: Index,
    seed: str | Path,
    *,
    texts: Mapping[str, Path] | None = None,
    vectors: Mapping[str, Path] | None = None,
    languages: Sequence[str] = (),
    phrases: bool = True,
    alone: bool = False,
    options: ReadOptions = DEFAULTS,
) -> Trained:
    """From two languages' own spaces, each trained on a text or read from a file, and a seed dictionary.

    `languages` are those of the seed's columns, where neither a header nor its words tell them.
    """
    texts, vectors = texts or {}, vectors or {}
    if len({*texts, *vectors}) != 2 or len(texts) + len(vectors) != 2:
        raise ClsearchError("the mapping method needs a text or a file of vectors for each of two languages")
    seeds = [entry.terms for entry in make_entries(read_glossary(seed, languages, options=options)) if entry]
    first, second = (
        *(mapping.load_space(path, lang, index.progress) for lang, path in vectors.items()),
        *(
            word2vec.train(read_sentences(path, lang, options=options), phrases, index.progress)
            for lang, path in texts.items()
        ),
    )
    return set_trained(index, mapping.align(first, second, seeds), alone)


def set_trained(index: Index, trained: Trained, alone: bool = False) -> Trained:
    with _lesson(index, NO_MODEL if alone else None) as (writer, lexicon):
        trained = replace(trained, replaces=alone or lexicon.model == NO_MODEL)
        _teach(index, writer, lexicon.taught(trained, lexicon.glossary), None)
    return trained


def forget_trained(index: Index) -> None:
    with index.store.writing() as writer:
        lexicon = index.lexicon(writer)
        _teach(index, writer, lexicon.taught(None, lexicon.glossary), None)


def set_concepts(index: Index, paths: Sequence[str | Path], *, options: ReadOptions = DEFAULTS) -> int:
    """Give `--method esa` its concepts: aligned documents. Returns how many there are."""
    from clsearch.retrieval import esa

    rows = read_aligned(paths, options=options)
    if len(rows) < _LEAST_CONCEPTS:
        raise ClsearchError(
            f"only {len(rows)} documents are there in two languages, and {_LEAST_CONCEPTS} must be"
        )
    with _lesson(index) as (writer, lexicon):
        languages = {}
        for lang in sorted({lang for row in rows for lang in row}):
            analyses = []
            for row in rows:
                analyses.append(lexicon.analyse(Document("", row[lang], lang=lang)) if lang in row else None)
                index.progress(f"Analysing concepts: {lang}", len(analyses), len(rows))
            languages[lang] = esa.Articles.of(analyses)
        writer.set_blob(esa.BLOB, esa.Concepts(languages).to_bytes())
        writer.set_terms(lexicon.describe([]))  # starts a generation, so that open readers notice
    return len(rows)


def look_up(index: Index, words: str, lang: str | None = None) -> list[Word]:
    """What the index knows of each term of a word or phrase."""
    with index.searcher() as searcher:
        analysis = searcher.analyse(Document("", words, lang=lang))
        if not analysis.terms:
            raise ClsearchError(f"{words!r} has no word that can be searched for")
        (expansion,) = searcher.expand([analysis])
        shown = [expansion.translations[token] for token in dict.fromkeys(analysis.tokens.tolist())]
        targets = [term for each in shown for pairs in each.targets.values() for term, _ in pairs]
        stored = searcher.view.terms(term_ids([*analysis.terms, *targets]))
        documents = dict(zip(stored.terms, stored.frequencies.tolist(), strict=True))
        return [
            Word(
                each.term,
                searcher.lexicon.describe([each.term]).synsets[0],
                documents.get(each.term, 0),
                each.zipf,
                {
                    lang: [(term, weight, documents.get(term, 0)) for term, weight in pairs]
                    for lang, pairs in each.targets.items()
                    if pairs
                },
                searcher.lexicon.glossary.by_term.get(each.term, []),
            )
            for each in shown
        ]


@contextmanager
def _lesson(index: Index, model: str | None = None) -> Iterator[tuple[Writer, Lexicon]]:
    index.create(model)
    with index.store.writing() as writer:
        yield writer, index.lexicon(writer)


def _teach(index: Index, writer: Writer, lexicon: Lexicon, changed: set[str] | None) -> int:
    """`changed` names the terms that may differ from before; None means all."""
    interrupted = save_teaching(writer, lexicon)
    count = indexing.rederive(writer, lexicon, None if interrupted else changed, index.progress)
    finish_teaching(writer)
    return count


def _terms(entries: Iterable[GlossaryEntry]) -> set[str]:
    return {term for entry in entries for term in entry.terms}
