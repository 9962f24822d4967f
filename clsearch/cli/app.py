"""The list of commands."""

from typing import Annotated, Any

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
    indexes,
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


class Group(typer.core.TyperGroup):
    """Keeps Python's types out of the help, where "--json <bool>" would ask for a value."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for command in (self, *self.commands.values()):
            for parameter in command.params:
                if getattr(parameter, "is_flag", False):
                    parameter.metavar = ""


app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"clsearch {version('clsearch')}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Find documents that say the same things, in Russian, English, German and other languages.

    Example: clsearch index papers/ && clsearch search draft.docx
    """


_PANELS: dict[str, list[Command]] = {
    "Search": [demo.demo, index.index, search.search, compare.compare],
    "Reuse and requirements": [check.check, align.align, match.match],
    "Influence": [influence.influence, terms.terms, topics.topics, tune.tune],
    "The index": [
        info.info,
        indexes.list_indexes,
        export.export,
        delete.delete,
        indexes.drop,
        reindex.reindex,
        dashboards.dashboards,
    ],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        _name = "list" if _command is indexes.list_indexes else None
        _parser = check.CheckCommand if _command is check.check else None
        app.command(_name, cls=_parser, rich_help_panel=_panel)(_command)
app.add_typer(lexicon.app, name="lexicon", cls=Group, rich_help_panel="The index")

_evaluate = typer.Typer(
    help="Score a job against labelled data.\n\nExample: clsearch evaluate align pan13", no_args_is_help=True
)
_evaluate.command("search")(evaluate.search)
_evaluate.command("similarity")(compare.similarity)
_evaluate.command("align")(align.evaluate_align)
_evaluate.command("sources")(evaluate.sources)
_evaluate.command("forecast")(influence.forecast)
app.add_typer(_evaluate, name="evaluate", cls=Group, rich_help_panel="The index")
