"""A tour of every installed job on the bundled sample."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from clsearch.cli.options import ModelOption, open_index
from clsearch.cli.output import console, report, showing_progress

if TYPE_CHECKING:
    from clsearch.index import Index

SAMPLE = Path(__file__).parent.parent / "sample"

_TOURS = ["search", "compare", "check", "match", "influence", "terms", "topics"]
"""Modules of this package with a function `tour(index)`, which shows their command on the sample."""


def demo(model: ModelOption = None) -> None:
    """Index a small Russian, English and German sample in a temporary store, and show each job on it.

    Example: clsearch demo --model minilm
    """
    from tempfile import TemporaryDirectory

    from clsearch.formats import read

    with TemporaryDirectory() as store:
        with showing_progress() as progress:
            report(
                open_index(store, "demo", model, progress).add(read([SAMPLE / "documents.jsonl"])).problems
            )
        index = open_index(store, "demo", model)
        info = index.info()
        console().print(f"Indexed {info.documents} documents in {', '.join(sorted(info.languages))}.")
        for name in _TOURS:
            tour: Callable[[Index], None] = import_module(f"{__package__}.{name}").tour
            tour(index)


def announce(command: str) -> None:
    """Head a stop of the tour with the command that would give its output."""
    console().print(f"\n$ clsearch {command}\n", style="bold", soft_wrap=True)
