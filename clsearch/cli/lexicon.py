"""`lexicon` has a subcommand for each way to teach an index, and to see what it knows."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, noting_if_made, open_index
from clsearch.cli.output import console, print_json, print_table, printable, showing_progress
from clsearch.cli.reading import reads
from clsearch.errors import ClsearchError
from clsearch.formats.options import ReadOptions

if TYPE_CHECKING:
    from clsearch.lexicon.glossary import GlossaryEntry
    from clsearch.teaching import Word

app = typer.Typer(
    help="Teach an index your field's vocabulary.\n\nExample: clsearch lexicon add terms.xlsx",
    no_args_is_help=True,
)

_reads = reads("sheet", "format", "encoding")

LanguagesOption = Annotated[
    str,
    typer.Option(
        metavar="CODES", help="The languages of the columns or files, such as ru,en, if nothing names them."
    ),
]


class Training(StrEnum):
    BILINGUAL = "bilingual"
    MAPPING = "mapping"


@app.command()
@_reads
def add(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A table with a column for each language, TBX, or a word list."),
    ],
    languages: LanguagesOption = "",
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Add a glossary. It holds for the documents that are already indexed, too.

    Example: clsearch lexicon add terms.xlsx
    """
    from clsearch.teaching import add_glossary

    with showing_progress() as progress, noting_if_made(open_index(store, name, model, progress)) as index:
        result = add_glossary(index, file, _codes(languages), options=options)
    if as_json:
        print_json(asdict(result))
    else:
        skipped = f", {result.skipped:,} rows skipped for lack of two content words" if result.skipped else ""
        print(f"{result.added:,} entries added{skipped}; {result.documents:,} documents updated")


@app.command("list")
def list_entries(as_json: JsonOption = False, store: StoreOption = None, name: IndexOption = None) -> None:
    """List the glossary.

    Example: clsearch lexicon list --json
    """
    from clsearch.teaching import glossary_entries

    entries = glossary_entries(open_index(store, name))
    if as_json:
        print_json({"entries": [asdict(entry) | {"synset": entry.synset} for entry in entries]})
    else:
        for entry in entries:
            print(printable(f"{_spelled(entry)} ({entry.source})"))


@app.command()
def remove(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="A word of an entry, or a file's name.")
    ] = None,
    trained: Annotated[bool, typer.Option("--trained", help="Remove the trained vectors.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
) -> None:
    """Remove glossary entries, a whole glossary, or what was trained.

    Example: clsearch lexicon remove terms.xlsx
    """
    from clsearch.teaching import forget_trained, remove_entries

    if not names and not trained:
        raise ClsearchError("name a word or a glossary file to remove, or give --trained")
    with showing_progress() as progress:
        index = open_index(store, name, progress=progress)
        removed = remove_entries(index, names) if names else []
        if trained:
            forget_trained(index)
    if as_json:
        print_json({"removed": list(map(asdict, removed)), "trained": trained})
    else:
        print(f"{len(removed):,} entries removed" + (", and the trained vectors" if trained else ""))


@app.command()
def show(
    word: Annotated[str, typer.Argument(metavar="WORD", help="A word or a phrase, in any form.")],
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="Its language, if its spelling does not tell.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Show a word's translations, synset and frequencies.

    Example: clsearch lexicon show Laufrad
    """
    from clsearch.teaching import look_up

    with showing_progress() as progress:
        words = look_up(open_index(store, name, model, progress), word, lang)
    if as_json:
        print_json({"terms": [asdict(each) for each in words]})
    else:
        for each in words:
            _print_word(each)


@app.command()
@_reads
def train(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Tables or TMX files of sentence pairs, or two aligned files."),
    ] = None,
    method: Annotated[
        Training, typer.Option(help="mapping needs no parallel text, but a seed dictionary.")
    ] = Training.BILINGUAL,
    alone: Annotated[
        bool, typer.Option("--replace", help="Use it in place of the encoder, not beside it.")
    ] = False,
    phrases: Annotated[bool, typer.Option(help="Also learn noun phrases of up to four words.")] = True,
    languages: LanguagesOption = "",
    seed: Annotated[Path | None, typer.Option(metavar="FILE", help="For mapping: a word list.")] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="LANG=FILE", help="For mapping: a text to train on.")
    ] = None,
    vectors: Annotated[
        list[str] | None, typer.Option(metavar="LANG=FILE", help="For mapping: a word2vec or fastText file.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Learn word vectors from your own texts.

    Example: clsearch lexicon train memory.tmx
    """
    from clsearch.teaching import train_bilingual, train_mapping

    with showing_progress() as progress, noting_if_made(open_index(store, name, model, progress)) as index:
        if method == Training.BILINGUAL:
            if not files or seed or text or vectors:
                raise ClsearchError(
                    "give files of sentence pairs, or --method mapping with --seed, --text and --vectors"
                )
            result = train_bilingual(
                index, files, languages=_codes(languages), phrases=phrases, alone=alone, options=options
            )
        elif files or not seed:
            raise ClsearchError(
                "--method mapping takes --seed FILE, and --text or --vectors for each language"
            )
        else:
            result = train_mapping(
                index,
                seed,
                texts=_by_language(text),
                vectors=_by_language(vectors),
                phrases=phrases,
                languages=_codes(languages),
                alone=alone,
                options=options,
            )
    if as_json:
        print_json({"terms": len(result.terms), "replaces_encoder": result.replaces})
    else:
        used = "without" if result.replaces else "beside"
        print(f"{len(result.terms):,} terms learnt, used {used} an encoder")


@app.command()
@_reads
def concepts(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH", help="Documents that exist in several languages.")
    ],
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Set the concept collection of `search --method esa`.

    Example: clsearch lexicon concepts articles.en.jsonl articles.ru.jsonl
    """
    from clsearch.teaching import set_concepts

    with showing_progress() as progress, noting_if_made(open_index(store, name, model, progress)) as index:
        count = set_concepts(index, paths, options=options)
    if as_json:
        print_json({"concepts": count})
    else:
        print(f"{count:,} concepts stored")


def _print_word(word: "Word") -> None:
    from clsearch.text.terms import language_of, spelled

    facts = f"synset {word.synset}, in {word.documents:,} documents, Zipf {word.zipf:.1f}"
    console().print(printable(f"{spelled(word.term)} ({language_of(word.term)}): {facts}"), style="bold")
    for entry in word.glossary:
        print(printable(f"glossary: {_spelled(entry)}"))
    rows = (
        [lang, spelled(term), *rest] for lang, each in word.translations.items() for term, *rest in each[:5]
    )
    print_table(["language", "term", "weight", "documents"], rows)
    print()


def _spelled(entry: "GlossaryEntry") -> str:
    return " = ".join(f"{lang}: {'; '.join(words)}" for lang, words in entry.words.items())


def _codes(languages: str) -> list[str]:
    return languages.lower().replace(",", " ").split()


def _by_language(assignments: list[str] | None) -> dict[str, Path]:
    pairs = [assignment.partition("=") for assignment in assignments or []]
    if not all(lang.isalpha() and path for lang, _, path in pairs):
        raise ClsearchError("--text and --vectors take LANG=FILE, such as ru=news.ru.txt")
    return {lang.lower(): Path(path) for lang, _, path in pairs}
