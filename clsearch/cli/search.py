from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli import reading
from clsearch.cli.options import (
    BeforeOption,
    IndexOption,
    JsonOption,
    LangOption,
    ModelOption,
    StoreOption,
    WhereOption,
    make_filter,
    open_index,
)
from clsearch.cli.output import output_file, print_json, report, showing_progress, warn
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.filter import Filter
from clsearch.retrieval.hits import Method

if TYPE_CHECKING:
    from clsearch.index import Index


def search(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help='The query; "-" is standard input.')
    ] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The query, typed out.")] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="A stored document as the query.")
    ] = None,
    queries: Annotated[
        str | None, typer.Option(metavar="FILE", help="Many queries, as records; gives a TREC run.")
    ] = None,
    run: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Where the run goes. Default: standard output.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", help="How many hits.")] = 10,
    method: Annotated[
        Method, typer.Option(help="hybrid reranks keyword and vector hits by ISTS.")
    ] = Method.HYBRID,
    group_by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="One hit for each value, such as a patent family.")
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="The lowest score to show. Default: hide unrelated hits behind related ones."
        ),
    ] = None,
    as_json: JsonOption = False,
    lang: LangOption = None,
    before: BeforeOption = None,
    where: WhereOption = None,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    field: reading.FieldOption = None,
    encoding: reading.EncodingOption = None,
    format: reading.FormatOption = None,
) -> None:
    """Find the documents that say the same things as a file or a text, in any language.

    Example: clsearch search claim.txt --before 2015 --where 'cpc=F04*'
    """
    from clsearch.cli.hits import print_hits
    from clsearch.formats import read, read_document

    if sum(given is not None for given in (file, text, id, queries)) != 1:
        raise ClsearchError("give one query: a FILE, --text, --id or --queries")
    if run and not queries:
        raise ClsearchError("--run goes with --queries")
    filter = make_filter(lang, before, where)
    options = reading.read_options(field, encoding=encoding, format=format)
    problems: list[Problem] = []
    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        if queries is not None:
            documents = _documents(read([queries], options), problems)
            rankings = index.rank(documents, top=top, method=method, filter=filter, group_by=group_by)
            _write_run(index, rankings, run, min_score or 0, filter)
            return report(problems)
        if file is not None:
            query, problems = read_document(file, options)
        else:
            query = Document("", text or "") if id is None else index.get(id)
        hits = index.search(
            query, top=top, method=method, filter=filter, group_by=group_by, min_score=min_score
        )
    if as_json:
        print_json({"hits": [hit.to_json() for hit in hits]})
    else:
        print_hits(hits)
    _warn_of_dates([hit.id for hit in hits if hit.date_uncertain], filter)
    return report(problems)


def _documents(items: Iterable[Document | Problem], problems: list[Problem]) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
        else:
            yield item


def _write_run(
    index: "Index",
    rankings: Iterable[tuple[Document, dict[str, float]]],
    path: Path | None,
    min_score: float,
    filter: Filter,
) -> None:
    from clsearch.evaluation.trec import run_lines

    found: set[str] = set()
    with output_file(path) as out:
        for query, ranking in rankings:
            out.writelines(
                run_lines(query.id, {id: score for id, score in ranking.items() if score >= min_score})
            )
            found.update(ranking if filter.before else ())
    with index.store.reading() as view:
        _warn_of_dates(
            sorted(id for id, each in view.documents(found).items() if filter.is_uncertain(each)), filter
        )


def _warn_of_dates(ids: list[str], filter: Filter) -> None:
    if ids:
        listed = ", ".join(ids[:10]) + (f" and {len(ids) - 10:,} more" if len(ids) > 10 else "")
        warn(
            f"note: the date is missing or too coarse to tell whether these are before {filter.before}: {listed}"
        )


def tour(index: "Index") -> None:
    from clsearch.cli.demo import SAMPLE, announce
    from clsearch.cli.hits import print_hits
    from clsearch.formats import read_document

    announce("search query.ru.txt --top 3")
    print_hits(index.search(read_document(SAMPLE / "query.ru.txt")[0], top=3))
    text = "Kühlmitteltemperatursensor für eine Batterie"
    announce(f"search --text '{text}' --lang en --top 1")
    print_hits(index.search(text, top=1, filter=Filter("en")))
