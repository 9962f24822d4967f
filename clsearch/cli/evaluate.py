"""The subcommands of `evaluate` that search a collection. The others stand beside their own commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.align import FolderArgument, PairsOption
from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import print_json, print_table, report, showing_progress
from clsearch.cli.reading import documents_of, reads_documents
from clsearch.errors import Problem
from clsearch.formats.options import ReadOptions
from clsearch.retrieval.hits import Method

if TYPE_CHECKING:
    from clsearch.index import Index

CollectionOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="Index this in a temporary store. Default: use --index."),
]


@reads_documents
def search(
    queries: Annotated[Path, typer.Option(metavar="FILE", help="Records with an id and a text.")],
    qrels: Annotated[Path, typer.Option(metavar="FILE", help="Relevance judgements in TREC format.")],
    collection: CollectionOption = None,
    method: Annotated[
        list[Method] | None,
        typer.Option(metavar="NAME", help=f"Repeatable: {', '.join(Method)}. Default: all."),
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Also without phrases, and by source of term vectors.")
    ] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Score each search method by MAP, recall and nDCG.

    Example: clsearch evaluate search --collection corpus.jsonl --queries queries.jsonl --qrels qrels.txt
    """
    from clsearch.evaluation.search import LENGTHS, MEASURES, evaluate_search
    from clsearch.evaluation.trec import read_qrels
    from clsearch.formats import read

    judgements = read_qrels(qrels)
    problems: list[Problem] = []
    documents = list(documents_of(read([queries], options), problems))
    with _index_of(collection, store, name, model, options, problems) as index:
        systems = evaluate_search(index, documents, judgements, method or (), full=full)
    if as_json:
        print_json({"systems": [asdict(system) for system in systems]})
    else:
        names = ["method", "source", "phrases"]
        rows = [[each.method, each.source, "yes" if each.phrases else "no"] for each in systems]
        print_table(
            [*names, *MEASURES, "p"],
            ([*row, *each.measures.values(), each.p] for row, each in zip(rows, systems, strict=True)),
        )
        print("\nMAP by the query's length in words")
        lengths = [f"from {words}" for words in LENGTHS.values()]
        print_table(
            [*names, *lengths],
            ([*row, *each.by_length.values()] for row, each in zip(rows, systems, strict=True)),
        )
    report(problems)


@reads_documents
def sources(
    folder: FolderArgument,
    collection: CollectionOption = None,
    pairs: PairsOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Check each text of DIR/susp, and score the sources found against DIR/truth by MAP.

    Example: clsearch evaluate sources paraplag/essays1 --collection paraplag/collection
    """
    from clsearch.evaluation import reuse
    from clsearch.formats.pan import read_pairs

    cases = reuse.read_truth(folder, read_pairs(pairs or folder / "pairs"))
    problems: list[Problem] = []
    with _index_of(collection, store, name, model, options, problems) as index:
        scores = reuse.evaluate_sources(index, folder, cases, index.progress)
    if as_json:
        print_json(scores)
    else:
        print_table(list(scores), [list(scores.values())])
    report(problems)


@contextmanager
def _index_of(
    collection: list[Path] | None,
    store: str | None,
    name: str | None,
    model: str | None,
    options: ReadOptions,
    problems: list[Problem],
) -> Iterator["Index"]:
    """A temporary index of the collection, or else the user's own."""
    from tempfile import TemporaryDirectory

    from clsearch.formats import read

    with showing_progress() as progress, TemporaryDirectory() as scratch:
        index = open_index(scratch if collection else store, name, model, progress)
        if collection:
            problems += index.add(read(collection, options)).problems
        yield index
