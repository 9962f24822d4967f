"""The list of commands, and the one place where a failure becomes a message and an exit status."""

import os
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import typer

from clsearch.cli import delete, demo, evaluate, export, index, info, lexicon, search
from clsearch.cli.output import warn
from clsearch.errors import ClsearchError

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


def main() -> None:
    try:
        app(prog_name="clsearch")
    except ClsearchError as error:
        warn(f"error: {error}")
        sys.exit(1)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
