"""The list of commands."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import typer

from clsearch.cli import delete, demo, evaluate, export, index, info, lexicon, search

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
for _module in iter_modules([str(Path(__file__).parent)]):
    if _module.name != "app" and (
        _register := getattr(import_module(f"{__package__}.{_module.name}"), "register", None)
    ):
        _register(app, evaluate.app)
