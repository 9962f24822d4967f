import shutil
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.options import (
    IndexOption,
    JsonOption,
    ModelOption,
    SentencesOption,
    StoreOption,
    note_if_nothing_passes,
    open_index,
    taught_lexicon,
)
from clsearch.cli.output import (
    check_destination,
    json_line,
    note,
    output_file,
    print_json,
    report,
    showing_progress,
    warn,
)
from clsearch.cli.reading import columns, option, reads_documents
from clsearch.cli.sheets import save_sheet
from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.formats.options import ReadOptions
from clsearch.requirements.relation import Status

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.requirements.results import Matches

FOUND = 3
"""The exit status for --fail-on. An error gives 1, and a wrong option 2."""

_SHEETS = (".xlsx", ".csv")
_ENDINGS = (*_SHEETS, ".html", ".json")


@reads_documents
def match(
    context: typer.Context,
    left: Annotated[Path, typer.Argument(metavar="LEFT", help="Requirements: a table, ReqIF or a text.")],
    right: Annotated[
        Path | None,
        typer.Argument(metavar="RIGHT", help="The known ones. Without it, LEFT is matched with itself."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write .xlsx, .csv, .html or .json. A sheet keeps its verdicts."),
    ] = None,
    against_index: Annotated[
        bool,
        typer.Option(
            "--against-index", "--with-index", help="Match with the index. --store or --index implies it."
        ),
    ] = False,
    top: Annotated[
        int, typer.Option(metavar="K", help="Counterparts for each, beyond duplicates and conflicts.")
    ] = 3,
    min_score: Annotated[
        float | None, typer.Option(metavar="X", min=0, max=1, help="The least score of a related pair.")
    ] = None,
    fail_on: Annotated[
        list[Status] | None,
        typer.Option(
            metavar="STATUS", help=f"Exit with {FOUND} if there is one: {', '.join(Status)}. Repeatable."
        ),
    ] = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take verdicts from this earlier sheet, too.")
    ] = None,
    as_json: JsonOption = False,
    right_field: Annotated[list[str] | None, option("FIELD=COLUMN", "--field for RIGHT alone.")] = None,
    right_sheet: Annotated[str | None, option("NAME", "--sheet for RIGHT alone.")] = None,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    sentences: SentencesOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Say which requirements are already known, which contradict, and which are new.

    Example: clsearch match new.xlsx old.reqif --out matches.xlsx
    """
    from clsearch.cli.matches import print_matches
    from clsearch.reports.matches import has_additions
    from clsearch.requirements import matching
    from clsearch.requirements.reading import read_requirements
    from clsearch.requirements.verdicts import read_reviews

    if right and against_index:
        raise ClsearchError("give either RIGHT or --against-index")
    if out and out.suffix.lower() not in _ENDINGS:
        raise ClsearchError(f"--out {out} must be a file that ends in one of {', '.join(_ENDINGS)}")
    check_destination("--out", out, left, right)
    earlier = out if out and out.suffix.lower() in _SHEETS and out.is_file() and out.stat().st_size else None
    is_edited = earlier and has_additions(earlier)
    reviews = [review for path in dict.fromkeys([verdicts, earlier]) if path for review in read_reviews(path)]
    ours, problems = read_requirements(left, options)
    theirs = None
    if right:
        options = replace(options, sheet=right_sheet or options.sheet)
        options = replace(options, fields=columns(right_field) if right_field else _fitting(options, right))
        theirs, more = read_requirements(right, options)
        problems += more
    if not ours or theirs == []:
        report(problems)

    is_named = any(
        getattr(context.get_parameter_source(each), "name", "") == "COMMANDLINE" for each in ("store", "name")
    )
    with showing_progress() as progress:
        index = open_index(store, name, model, progress)
        with_index = not right and (against_index or is_named)
        if with_index:
            with index.store.reading() as view:
                note_if_nothing_passes(view, Filter())
        found = matching.match(
            ours,
            index if with_index else theirs,
            top=top,
            min_score=min_score,
            model=None if with_index else taught_lexicon(index, is_named) or model,
            sentences=sentences,
            reviews=reviews,
            progress=progress,
        )
    if earlier and (found.lapsed or is_edited):
        note(f"not all that was added to {earlier} carries over; a copy of it is {_set_aside(earlier)}")
    if out:
        _save(found, out, " against ".join(path.name for path in (left, right) if path))
    if as_json:
        print_json(found.to_json())
    else:
        print_matches(found, with_pairs=not out)
    if found.lapsed:
        note(f"verdicts dropped because a text has changed or gone: {found.lapsed}")
    if found.crowded:
        note(f"{len(found.crowded):,} requirements have very many counterparts; the nearest are listed")
    report([*problems, *found.problems])
    if failing := [status for status in fail_on or () if found.has(status)]:
        warn(f"found: {', '.join(failing)}")
        raise typer.Exit(FOUND)


def _fitting(options: ReadOptions, path: Path) -> Mapping[str, str]:
    """--field is mostly meant for one file. It holds for the other only if that has the columns too."""
    from clsearch.formats import read_table
    from clsearch.formats.columns import named_columns

    if not options.fields or not path.is_file():
        return options.fields
    try:
        header = list(next(read_table(path, options)).cells)
    except (ClsearchError, StopIteration):
        header = []
    return {name: wanted for name, wanted in options.fields.items() if named_columns(wanted, header)}


def _set_aside(sheet: Path) -> Path:
    """A copy under a free name. A run with the wrong inputs must not cost a reviewer's work."""
    names = (sheet.with_stem(f"{sheet.stem}.old-{number}") for number in count(1))
    return Path(shutil.copy2(sheet, next(name for name in names if not name.exists())))


def _save(found: "Matches", out: Path, title: str) -> None:
    from clsearch.reports.matches import match_page, match_sheet, match_workbook

    if out.suffix.lower() == ".csv":
        save_sheet(match_sheet(found), out)
        return
    with output_file(out) as stream:
        match out.suffix.lower():
            case ".xlsx":
                stream.buffer.write(match_workbook(found))
            case ".html":
                stream.write(match_page(found, title))
            case _:
                stream.write(json_line(found.to_json()))


def tour(index: "Index") -> None:
    from clsearch.cli.demo import SAMPLE, announce
    from clsearch.cli.matches import print_matches
    from clsearch.requirements import matching
    from clsearch.requirements.reading import read_requirements

    files = "lastenheft.de.csv", "requirements.en.csv"
    announce(f"match {' '.join(files)} --top 1")
    new, known = (read_requirements(SAMPLE / name)[0] for name in files)
    with index.store.reading() as view:
        print_matches(matching.match(new, known, top=1, model=index.lexicon(view)))
