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

app = typer.Typer(
    help="Find documents that say the same things, in Russian, English, German and other languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

app.command()(demo.demo)
app.command()(index.index)
app.command()(search.search)
app.command()(info.info)
app.command()(export.export)
app.command()(delete.delete)
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(evaluate.app, name="evaluate")
for _module in (compare, check, align, match, influence, terms, topics, tune, reindex, dashboards):
    _module.register(app, evaluate.app)
