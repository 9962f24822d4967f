import os
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from clsearch.cli.options import (
    BeforeOption,
    IndexOption,
    JsonOption,
    LangOption,
    ModelOption,
    StoreOption,
    WhereOption,
    make_filter,
    note_if_nothing_passes,
    open_index,
)
from clsearch.cli.output import check_destination, note, output_file, print_json, report, showing_progress
from clsearch.cli.reading import documents_of, reads_documents
from clsearch.cli.sheets import SheetOption, check_sheet, save_sheet
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.filter import Filter
from clsearch.formats.options import ReadOptions
from clsearch.retrieval.hits import Method

if TYPE_CHECKING:
    from clsearch.index import Index, Ranking


class ProfileName(StrEnum):
    DOCUMENTS = "documents"
    TUNED = "tuned"


def _option(panel: str, name: str, metavar: str | None, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel=panel)


@reads_documents
def search(
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help='The query; "-" is standard input.')
    ] = None,
    text: Annotated[str | None, _option("Query", "--text", "TEXT", "The query, typed out.")] = None,
    id: Annotated[str | None, _option("Query", "--id", "ID", "A stored document as the query.")] = None,
    queries: Annotated[
        str | None, _option("Query", "--queries", "FILE", "Many, as records; gives a TREC run.")
    ] = None,
    require: Annotated[
        list[str] | None, _option("Query", "--require", "WORD", "Hits must hold it, or a translation.")
    ] = None,
    add: Annotated[
        list[str] | None, _option("Query", "--add", "WORD", "Add a word or phrase to the query.")
    ] = None,
    drop: Annotated[
        list[str] | None, _option("Query", "--drop", "WORD", "Leave a word of the query out.")
    ] = None,
    method: Annotated[
        Method, _option("Ranking", "--method", None, "hybrid reranks keyword and vector hits by ISTS.")
    ] = Method.HYBRID,
    influence: Annotated[
        bool, _option("Ranking", "--influence", None, "Find what the text should cite.")
    ] = False,
    profile: Annotated[
        ProfileName, _option("Ranking", "--profile", None, "tuned: the weights that `tune` fitted.")
    ] = ProfileName.DOCUMENTS,
    top: Annotated[int, _option("Results", "--top", "K", "How many hits.")] = 10,
    group_by: Annotated[
        str | None,
        _option("Results", "--group-by", "FIELD", "One hit for each value, such as a patent family."),
    ] = None,
    min_score: Annotated[
        float | None,
        _option("Results", "--min-score", "X", "Default: hide unrelated hits when there are related ones."),
    ] = None,
    run: Annotated[
        Path | None, _option("Results", "--run", "OUT", "Where the run goes. Default: standard output.")
    ] = None,
    show_query: Annotated[
        bool, _option("Results", "--show-query", None, "Print the search engine's requests instead.")
    ] = False,
    out: SheetOption = None,
    as_json: JsonOption = False,
    lang: LangOption = None,
    before: BeforeOption = None,
    where: WhereOption = None,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Find the documents that say the same things as a file or a text, in any language.

    Example: clsearch search claim.txt --before 2015 --where 'cpc=F04*'
    """
    from clsearch.formats import read, read_document
    from clsearch.retrieval.steering import Steering

    if sum(given is not None for given in (file, text, id, queries)) != 1:
        raise ClsearchError("give one query: a FILE, --text, --id or --queries")
    if run and not queries:
        raise ClsearchError("--run goes with --queries")
    if queries and (require or add or drop or show_query or out):
        raise ClsearchError(
            "--require, --add, --drop, --out and --show-query go with one query, not --queries"
        )
    filter, steering = make_filter(lang, before, where), Steering(require or (), add or (), drop or ())
    check_destination("--run", run, queries)
    check_sheet(out, file)
    if file and " " in file and not {".", os.sep}.intersection(file[:-1]) and not os.path.exists(file):  # noqa: PTH110
        raise ClsearchError(f"there is no file {file!r}; for a typed query, give --text")
    problems: list[Problem] = []
    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        ranking = (
            _by_citations(index, method, influence) if influence or profile == ProfileName.TUNED else method
        )
        if queries is not None:
            documents = documents_of(read([queries], options), problems)
            rankings = index.rank(documents, top=top, method=ranking, filter=filter, group_by=group_by)
            _print_rankings(index, rankings, run, as_json, min_score or 0, filter)
            return report(problems)
        if file is not None:
            query, problems = read_document(file, options)
        else:
            query = Document("", text or "") if id is None else index.get(id)
        if show_query:
            return print_json(
                {"requests": index.requests(query, top=top, method=method, filter=filter, steering=steering)}
            )
        hits = index.search(
            query,
            top=top,
            method=ranking,
            filter=filter,
            group_by=group_by,
            min_score=min_score,
            steering=steering,
        )
        if not hits:
            with index.store.reading() as view:
                note_if_nothing_passes(view, filter)
    if out:
        from clsearch.reports.hits import hit_sheet

        save_sheet(hit_sheet(hits), out)
    if as_json:
        print_json({"hits": [hit.to_json() for hit in hits]})
    elif str(out) != "-":
        from clsearch.cli.hits import print_hits

        print_hits(hits)
    _warn_of_dates([hit.id for hit in hits if hit.date_uncertain], filter)
    return report(problems)


def _by_citations(index: "Index", method: Method, influence: bool) -> "Ranking":
    from clsearch.influence import Ranker

    if method != Method.HYBRID:
        raise ClsearchError("--influence and --profile tuned go with the method hybrid")
    with index.searcher() as searcher:
        ranker = Ranker.load(searcher, influence, index.progress)
    note(*ranker.notes)
    return ranker.rank


def _print_rankings(
    index: "Index",
    rankings: Iterable[tuple[Document, dict[str, float]]],
    run: Path | None,
    as_json: bool,
    min_score: float,
    filter: Filter,
) -> None:
    from clsearch.evaluation.trec import run_lines

    found: set[str] = set()
    listed = []
    with output_file(run) as out:
        for query, ranking in rankings:
            kept = {id: score for id, score in ranking.items() if score >= min_score}
            if run or not as_json:
                out.writelines(run_lines(query.id, kept))
            if as_json:
                listed.append({"id": query.id, "hits": [{"id": id, "score": kept[id]} for id in kept]})
            found.update(kept if filter.before else ())
    if as_json:
        print_json({"queries": listed})
    with index.store.reading() as view:
        _warn_of_dates(
            sorted(id for id, each in view.documents(found).items() if filter.is_uncertain(each)), filter
        )


def _warn_of_dates(ids: list[str], filter: Filter) -> None:
    if ids:
        listed = ", ".join(ids[:10]) + (f" and {len(ids) - 10:,} more" if len(ids) > 10 else "")
        note(f"these are undated, or dated too coarsely, and may not be before {filter.before}: {listed}")


def tour(index: "Index") -> None:
    from clsearch.cli.demo import SAMPLE, announce
    from clsearch.cli.hits import print_hits
    from clsearch.formats import read_document

    announce("search query.ru.txt --top 3")
    print_hits(index.search(read_document(SAMPLE / "query.ru.txt")[0], top=3))
    text = "Kühlmitteltemperatursensor für eine Batterie"
    announce(f"search --text '{text}' --lang en --top 1")
    print_hits(index.search(text, top=1, filter=Filter("en")))
