from collections.abc import Sequence
from dataclasses import astuple, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import (
    PAGE,
    check_destination,
    console,
    note,
    output_file,
    print_json,
    print_table,
    showing_progress,
)
from clsearch.cli.sheets import SheetOption, check_sheet, save_sheet
from clsearch.errors import ClsearchError

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.influence import Influence, Score

AsOfOption = Annotated[
    int | None,
    typer.Option("--as-of", metavar="YEAR", min=1, max=9999, help="Use nothing later than this year."),
]
_LEGEND = """
PageRank adds up to 1. III weighs the later documents that follow its ideas, cited or not; levels counts
them, and then their followers. The forecast is of citations in the next three years."""


class Order(StrEnum):
    PAGERANK = "pagerank"
    III = "iii"
    FORECAST = "forecast"
    CITED_BY = "cited_by"


def influence(
    as_of: AsOfOption = None,
    top: Annotated[
        int, typer.Option(metavar="K", min=1, help="Rows of the table. JSON has every document.")
    ] = 20,
    by: Annotated[Order, typer.Option(help="The score that orders the table.")] = Order.PAGERANK,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write a page with documents, terms and topics.")
    ] = None,
    graphml: Annotated[
        Path | None, typer.Option(metavar="OUT.graphml", help="Write the citations and implicit links.")
    ] = None,
    out: SheetOption = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="Show the last run's scores, and compute nothing.")
    ] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Score each document by PageRank, by the influence of its ideas and by its future citations.

    Example: clsearch influence --by forecast --report influence.html
    """
    from clsearch.extras import require
    from clsearch.influence import stored_influence, study
    from clsearch.influence.graphml import to_graphml
    from clsearch.reports.influence import influence_report

    if stored and (as_of or report or graphml):
        raise ClsearchError("--stored goes with none of --as-of, --report and --graphml")
    check_destination("--report", report, endings=PAGE)
    check_destination("--graphml", graphml, endings=["graphml"])
    check_sheet(out)
    for module in [*(["gensim", "sklearn"] if report else []), *(["networkx"] if graphml else [])]:
        require(module)  # before the work, not after it
    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        if stored:
            scores = stored_influence(index)
        else:
            result = study(index, as_of)
            scores = result.influence
            if report:
                with output_file(report) as stream:
                    stream.write(influence_report(index, result))
            if graphml:
                with output_file(graphml) as stream:
                    stream.write(to_graphml(result))
    if out:
        _save(scores, out)
    if as_json:
        print_json(scores.to_json())
    elif str(out) != "-":
        _print_scores(scores, by, top)
    note(*scores.notes)


def forecast(
    year: Annotated[
        list[int] | None,
        typer.Option(metavar="Y", help="Repeatable. Default: the last three with a known outcome."),
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Score the forecast of citations by ROC AUC, as it would have been made in past years.

    Example: clsearch evaluate forecast --year 2018 --year 2019
    """
    from statistics import fmean

    from clsearch.evaluation.influence import evaluate_forecast

    with showing_progress() as progress:
        tests = evaluate_forecast(open_index(store, name, model, progress), year or ())
    means = {
        "forecast": fmean(each.forecast for each in tests),
        "mean_ift": fmean(each.mean_ift for each in tests),
    }
    if as_json:
        print_json({"years": list(map(vars, tests)), **means})
    else:
        rows = [*(list(vars(each).values()) for each in tests), ["mean", None, *means.values()]]
        print_table(["year", "documents", "forecast", "mean IFT"], rows)


def _save(scores: "Influence", out: Path) -> None:
    from clsearch.influence import Score
    from clsearch.reports.sheets import Sheet

    columns = {field.name: 60 if field.name == "title" else 14 for field in fields(Score)}
    save_sheet(Sheet("Influence", columns, map(astuple, scores.documents)), out)


def _print_scores(scores: "Influence", by: Order, top: int) -> None:
    best: Sequence[Score] = sorted(scores.documents, key=lambda each: -(getattr(each, by) or 0))[:top]
    print_table(
        ["id", "year", "cited by", "PageRank", "III", "levels", "forecast", "title"],
        (
            [
                each.id,
                each.year,
                each.cited_by,
                f"{each.pagerank:.5f}",
                f"{each.iii:.1f}",
                f"{each.iii_1}+{each.iii_2}",
                None if each.forecast is None else f"{each.forecast:.1f}",
                each.title,
            ]
            for each in best
        ),
    )
    console().print(_LEGEND, style="dim")


def tour(index: "Index") -> None:
    from clsearch.cli.demo import announce
    from clsearch.influence import study

    announce("influence --top 4")
    _print_scores(study(index).influence, Order.PAGERANK, 4)
