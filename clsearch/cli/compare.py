import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.options import JsonOption, SentencesOption
from clsearch.cli.output import (
    print_json,
    print_table,
    report,
    showing_progress,
)
from clsearch.cli.reading import reads_tables
from clsearch.cli.sheets import check_sheet, save_sheet
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import ReadOptions
from clsearch.retrieval.measure import Measure

if TYPE_CHECKING:
    from clsearch.document import Document
    from clsearch.evaluation.similarity import PairTable
    from clsearch.index import Index
    from clsearch.retrieval.compare import Comparison

_MODELS = "labse, minilm, a Hugging Face name, a folder, or for mean, sif and wmd a fastText file."
_SIGNIFICANT = 0.01  # the paper's level


@reads_tables
def compare(
    first: Annotated[str | None, typer.Argument(metavar="A", help="A file, or a text.")] = None,
    second: Annotated[str | None, typer.Argument(metavar="B", help="Another.")] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score a table with columns sentence1 and sentence2.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For --pairs: a .csv, .tsv or .xlsx file.")
    ] = None,
    measure: Annotated[
        Measure, typer.Option(help="ISTS, sentence cosine, mean of words, SIF or Word Mover's Distance.")
    ] = Measure.ISTS,
    model: Annotated[str | None, typer.Option(metavar="NAME", envvar="CLSEARCH_MODEL", help=_MODELS)] = None,
    sentences: SentencesOption = None,
    literal: Annotated[bool, typer.Option("--text", help="A and B are texts, not names of files.")] = False,
    as_json: JsonOption = False,
    *,
    options: ReadOptions,
) -> None:
    """Score how alike two texts or files are, or every row of a table. Needs no index.

    Example: clsearch compare "The pump is leaking." "Die Pumpe ist undicht."
    """
    from clsearch.evaluation.similarity import PairTable
    from clsearch.retrieval import compare as comparing

    check_sheet(out, pairs)
    if pairs and first is None:
        table = PairTable.read(pairs, options)
        with showing_progress() as progress:
            found = list(
                comparing.compare_pairs(
                    table.pairs, measure=measure, model=model, sentences=sentences, progress=progress
                )
            )
        if out or not as_json:
            _save(table, found, out)
        if as_json:
            texts = ({"sentence1": one, "sentence2": other} for one, other in table.pairs)
            print_json({"pairs": [both | each.to_json() for both, each in zip(texts, found, strict=True)]})
        return
    if first is None or second is None or pairs or out:
        raise ClsearchError("give two texts or files, A and B, or else --pairs FILE and --out FILE")
    problems: list[Problem] = []
    one, other = (each if literal else _text_or_file(each, options, problems) for each in (first, second))
    with showing_progress() as progress:
        result = comparing.compare(
            one, other, measure=measure, model=model, sentences=sentences, progress=progress
        )
    if as_json:
        print_json(result.to_json())
    else:
        _print_comparison(result)
    report(problems)


def _text_or_file(given: str, options: ReadOptions, problems: list[Problem]) -> "str | Document":
    """A mistyped name such as "spec.pdf" is an error, not a text."""
    from clsearch.formats import read_document
    from clsearch.formats.catalogue import FORMATS

    _, dot, ending = given.rpartition(".")
    is_name = dot and ending.lower() in FORMATS and len(given.split()) == 1
    if not (is_name or given == "-" or (os.path.exists(given) and not os.path.isdir(given))):  # noqa: PTH110, PTH112
        return given
    document, more = read_document(given, options)
    problems += more
    return document


def _save(table: "PairTable", found: "list[Comparison]", out: Path | None) -> None:
    from clsearch.reports.sheets import Cell, Sheet

    columns = {name: 60 if name in table.texts else 14 for name in table.columns if name != "similarity"}
    rows: list[list[Cell]] = [
        [*(row.get(name) for name in columns), round(each.score, 6)]
        for row, each in zip(table.rows, found, strict=True)
    ]
    save_sheet(Sheet("Pairs", columns | {"similarity": 12}, rows), out, for_excel=False)


def _print_comparison(result: "Comparison") -> None:
    profile = f", as {result.profile}" if result.profile else ""
    print(f"{result.measure.upper()} {result.score:.3f} ({' and '.join(result.languages)}{profile})")
    if result.parts:
        print_table(
            ["part", "value", "weight"],
            ([name, part, result.weights[name]] for name, part in result.parts.items()),
        )


@reads_tables
def similarity(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Tables with columns sentence1, sentence2 and score."),
    ],
    measure: Annotated[
        list[Measure] | None,
        typer.Option(metavar="NAME", help=f"Repeatable: {', '.join(Measure)}. Default: all."),
    ] = None,
    model: Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"Repeatable: {_MODELS}")] = None,
    as_json: JsonOption = False,
    *,
    options: ReadOptions,
) -> None:
    """Correlate each measure of `compare` with people's scores: Spearman and p, by language pair.

    Example: clsearch evaluate similarity en-de.tsv en-en.tsv --measure ists --measure cosine
    """
    from dataclasses import asdict

    from clsearch.evaluation.similarity import PairTable, evaluate_similarity

    tables = [PairTable.read(path, options) for path in files]
    models = model or list(filter(None, [os.environ.get("CLSEARCH_MODEL")]))
    with showing_progress() as progress:
        found = evaluate_similarity(tables, measure or (), models, progress)
    if as_json:
        return print_json({"correlations": [asdict(each) for each in found]})
    print_table(
        ["measure", "model", "languages", "pairs", "Spearman", "p", ""],
        (
            [each.measure, Path(each.model).name, each.languages, each.pairs, each.spearman]
            + (
                [None, None]
                if each.p is None
                else [f"{each.p:.2g}", "not significant" * (each.p > _SIGNIFICANT)]
            )
            for each in found
        ),
    )
    return None


def tour(index: "Index") -> None:
    from clsearch.cli.demo import announce
    from clsearch.retrieval import compare as comparing

    texts = "The pump stops when the tank is empty.", "Насос останавливается, когда бак пуст."
    announce("compare '{}' '{}'".format(*texts))
    with index.store.reading() as view:
        _print_comparison(comparing.compare(*texts, model=index.lexicon(view)))
