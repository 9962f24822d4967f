from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, ModelOption, StoreOption, open_index
from clsearch.cli.output import note, print_json, print_table, showing_progress

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.influence import Topic


def topics(
    count: Annotated[
        int | None,
        typer.Option(metavar="K", help="How many topics. Default: from 2 to 20, by the index's size."),
    ] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Fit the topics anew.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
) -> None:
    """Find topics that span languages, and give each document its own. A second run places new documents.

    Example: clsearch topics --count 12
    """
    from clsearch.influence import find_topics

    with showing_progress() as progress:
        found = find_topics(open_index(store, name, model, progress), count, retrain=retrain)
    if as_json:
        print_json(found.to_json())
    else:
        _print_topics(found.topics)
    note(*found.notes)


def _print_topics(found: Sequence["Topic"]) -> None:
    print_table(
        ["topic", "documents", "", "words"],
        (
            [*((None, None) if row else (topic.number, topic.documents)), lang, ", ".join(words)]
            for topic in found
            for row, (lang, words) in enumerate(topic.words.items())
        ),
    )


def tour(index: "Index") -> None:
    from clsearch.cli.demo import announce
    from clsearch.influence import find_topics

    if find_spec("gensim"):
        announce("topics --count 4")
        _print_topics(find_topics(index, 4).topics)
