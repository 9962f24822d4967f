"""`evaluate search`. The other jobs' subcommands stand beside their own commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import print_json, print_table, report, showing_progress
from clsearch.cli.reading import documents_of
from clsearch.errors import Problem
from clsearch.retrieval.hits import Method


def search(
    queries: Annotated[Path, typer.Option(metavar="FILE", help="Records with an id and a text.")],
    qrels: Annotated[Path, typer.Option(metavar="FILE", help="Relevance judgements in TREC format.")],
    collection: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Index this in a temporary store. Default: use --index."),
    ] = None,
    method: Annotated[list[Method] | None, typer.Option(help="Repeatable. Default: all.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Also without phrases, and by source of term vectors.")
    ] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Score each search method by MAP, recall and nDCG.

    Example: clsearch evaluate search --collection corpus.jsonl --queries queries.jsonl --qrels qrels.txt
    """
    from tempfile import TemporaryDirectory

    from clsearch.evaluation.search import LENGTHS, MEASURES, evaluate_search
    from clsearch.evaluation.trec import read_qrels
    from clsearch.formats import read

    judgements = read_qrels(qrels)
    problems: list[Problem] = []
    documents = list(documents_of(read([queries]), problems))
    with showing_progress() as progress, TemporaryDirectory() as scratch:
        index = open_index(scratch if collection else store, name, model, progress)
        if collection:
            problems += index.add(read(collection)).problems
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
