from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    taught_lexicon,
)
from clsearch.cli.output import (
    PAGE,
    check_destination,
    note,
    output_file,
    print_json,
    print_table,
    printable,
    report,
    showing_progress,
)
from clsearch.cli.reading import documents_of, meant_ids, reads_documents
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import ReadOptions

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.reuse import Check, Source

_AGAINST = "--against"


class CheckCommand(typer.core.TyperCommand):
    def parse_args(self, ctx: "typer.Context", args: list[str]) -> list[str]:  # type: ignore[override]
        """Lets one --against take several paths, as a shell's wildcard gives them."""
        spelled: list[str] = []
        for argument in args:
            follows_source = spelled[-2:-1] == [_AGAINST] and not argument.startswith("-")
            spelled += [_AGAINST, argument] if follows_source else [argument]
        return super().parse_args(ctx, spelled)


@reads_documents
def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE", help="The text. Several, or a folder, are checked against each other."
        ),
    ],
    against: Annotated[
        list[Path] | None,
        typer.Option(_AGAINST, metavar="PATH...", help="Look in these files or folders, not in the index."),
    ] = None,
    with_index: Annotated[
        bool, typer.Option("--with-index", help="With --against or several files: look in the index too.")
    ] = False,
    page: Annotated[
        Path | None, typer.Option("--report", metavar="OUT.html", help="Write the evidence, side by side.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Leave out this source or file. Repeatable.", rich_help_panel="Filters"
        ),
    ] = None,
    before: BeforeOption = None,
    lang: LangOption = None,
    where: WhereOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Find the passages that a text copies, paraphrases or translates. The text is not stored.

    Example: clsearch check thesis.pdf --report report.html
    """
    from clsearch import reuse
    from clsearch.formats import read_document
    from clsearch.reports.reuse import render_report

    filter = make_filter(lang, before, where)
    check_destination("--report", page, *paths, *against or [], endings=PAGE)
    together = len(paths) > 1 or paths[0].is_dir()
    if together:
        documents, problems = _read(paths, options)
    else:
        document, problems = read_document(paths[0], options)
        documents = [document]
    sources, unread = _read(against or [], options)
    problems += unread
    if not documents or (against and not sources):
        report(problems)
        raise ClsearchError("a folder holds no documents")
    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        searched = with_index or not (against or together)
        excluded = meant_ids(
            exclude or [], lambda _: {each.id for each in documents + sources}, options.id_root
        )
        if searched:
            with index.store.reading() as view:
                excluded = meant_ids(excluded, view.held, options.id_root)
                if not sources and not together:
                    note_if_nothing_passes(view, filter)
        checks = reuse.check_each(
            documents,
            index if searched else None,
            against=[*documents, *sources] if together else sources,
            filter=filter.without(excluded),
            model=None if searched else taught_lexicon(index) or model,
            progress=progress,
        )
    if page:
        with output_file(page) as out:
            out.write(render_report(checks))
    if as_json:
        print_json({"documents": [each.to_json() for each in checks]} if together else checks[0].to_json())
    else:
        _print_checks(checks)
    for id in checks[0].settings["excluded_but_unknown"]:
        note(f"--exclude {id}: no source has this id")
    report(problems)


def tour(index: "Index") -> None:
    from clsearch import reuse
    from clsearch.cli.demo import SAMPLE, announce
    from clsearch.formats import read_document

    announce("check essay.en.txt")
    _print_checks(
        [reuse.check(read_document(SAMPLE / "essay.en.txt", ReadOptions(id_root=SAMPLE))[0], index)]
    )


def _read(paths: Sequence[Path], options: ReadOptions) -> tuple[list[Document], list[Problem]]:
    from clsearch.formats import read

    problems: list[Problem] = []
    return list(documents_of(read(paths, options), problems)), problems


def _print_checks(checks: Sequence["Check"]) -> None:
    for place, each in enumerate(checks):
        body, quoted, listed = each.shares.values()
        print(
            "\n" * bool(place)
            + f"{printable(each.document.id)}: {body:.1%} reused, "
            + f"and {quoted:.1%} more in quotations, {listed:.1%} in the bibliography"
        )
        for flag in each.flags:
            print(f"Flagged: {flag.kind} ({flag.count})")
        if not each.sources:
            print("No reused passage was found.")
            continue
        print_table(
            ["source", "share", "passages", "kinds", "lang", "note"],
            (
                [
                    source.id,
                    f"{source.share:.1%}",
                    len(source.passages),
                    ", ".join(dict.fromkeys(passage.kind for passage in source.passages)),
                    source.lang,
                    "; ".join(_notes(source)),
                ]
                for source in each.sources
            ),
        )


def _notes(source: "Source") -> Iterator[str]:
    if source.duplicate_of:
        yield f"near-duplicate of {source.duplicate_of}"
    elif not source.share:
        yield "credited to another source"
    if source.date_uncertain:
        yield "date uncertain"
    if source.document.title:
        yield source.document.title
