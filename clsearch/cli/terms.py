from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.influence import AsOfOption
from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import console, note, print_json, print_table, showing_progress

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.influence import Term

_LEGEND = """
IFT: a year's citations to each of a term's documents of the two years before. IFTm: citations a year to each
of all its documents. Growth: its share of the last two years' documents, over that of the five before."""


def terms(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TERM", help="Show these year by year: words or two-word phrases, in any language."
        ),
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="Terms in each list.")] = 20,
    min_documents: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Rank no term on fewer documents. Default: 5, or 2 in a small index."
        ),
    ] = None,
    as_of: AsOfOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Show the words and phrases of the highest impact factor (IFT), and those now rising.

    Example: clsearch terms "neural network" Quantencomputer
    """
    from clsearch.influence import term_impact

    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        found = term_impact(index, words or (), top=top, least=min_documents, as_of=as_of)
    if as_json:
        print_json(asdict(found))
    elif words:
        for place, term in enumerate(found.terms):
            print(end="\n" * bool(place))
            _print_history(term)
    else:
        _print_terms(f"Highest impact in {found.year}", found.terms)
        _print_terms(f"\nRising in {found.year}", found.rising)
    if not as_json:
        console().print(_LEGEND, style="dim")
    note(*found.notes)


def _print_terms(heading: str, listed: Sequence["Term"]) -> None:
    if heading:
        console().print(heading if listed else f"{heading}: none", style="bold")
    if listed:
        print_table(
            ["term", "documents", "IFT", "IFTm", "trend", "growth", "age", "peak"],
            (
                [
                    " = ".join(dict.fromkeys(term.words.values())),
                    *(term.documents, term.ift, term.iftm, term.trend, term.growth, term.age, term.peak_year),
                ]
                for term in listed
            ),
        )


def _print_history(term: "Term") -> None:
    _print_terms("", [term])
    console().print()
    print_table(["year", "documents", "IFT", "IFTm"], (list(vars(each).values()) for each in term.years))


def tour(index: "Index") -> None:
    from clsearch.cli.demo import announce
    from clsearch.influence import term_impact

    announce("terms насос --as-of 2014")
    _print_history(term_impact(index, ["насос"], as_of=2014).terms[0])
