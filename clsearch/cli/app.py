"""The list of commands."""

import typer

from clsearch.cli import (
    align,
    check,
    compare,
    dashboards,
    delete,
    demo,
    evaluate,
    export,
    index,
    influence,
    info,
    lexicon,
    match,
    reindex,
    search,
    terms,
    topics,
    tune,
)
from clsearch.cli.reading import Command

app = typer.Typer(
    help="Find documents that say the same things, in Russian, English, German and other languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_PANELS: dict[str, list[Command]] = {
    "Search": [demo.demo, index.index, search.search, compare.compare],
    "Reuse and requirements": [check.check, align.align, match.match],
    "Influence": [influence.influence, terms.terms, topics.topics, tune.tune],
    "The index": [info.info, export.export, delete.delete, reindex.reindex, dashboards.dashboards],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        _parser = check.CheckCommand if _command is check.check else None
        app.command(cls=_parser, rich_help_panel=_panel)(_command)
app.add_typer(lexicon.app, name="lexicon", rich_help_panel="The index")

_evaluate = typer.Typer(help="Score a job against labelled data.", no_args_is_help=True)
_evaluate.command("search")(evaluate.search)
_evaluate.command("similarity")(compare.similarity)
_evaluate.command("align")(align.evaluate_align)
_evaluate.command("sources")(evaluate.sources)
_evaluate.command("forecast")(influence.forecast)
app.add_typer(_evaluate, name="evaluate", rich_help_panel="The index")
