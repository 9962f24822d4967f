"""Options that several commands share."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from clsearch.cli.output import note
from clsearch.errors import ClsearchError
from clsearch.filter import Filter
from clsearch.progress import Progress, silent

if TYPE_CHECKING:
    from clsearch.index import Index
    from clsearch.lexicon import Lexicon
    from clsearch.stores import Location, View

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="FOLDER|URL",
        envvar="CLSEARCH_STORE",
        help="A folder, or the URL of Elasticsearch or OpenSearch. Default: your data folder.",
        rich_help_panel="Index",
    ),
]
IndexOption = Annotated[
    str | None,
    typer.Option(
        "--index",
        metavar="NAME",
        envvar="CLSEARCH_INDEX",
        help='The index in the store. Default: "default".',
        rich_help_panel="Index",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME",
        envvar="CLSEARCH_MODEL",
        help="labse, minilm, a Hugging Face name or a folder. Default: the index's own, or labse.",
        rich_help_panel="Index",
    ),
]
SentencesOption = Annotated[
    str | None,
    typer.Option(
        "--sentence-model", metavar="NAME", help="For vectors of sentences. Default: minilm, or else --model."
    ),
]
ShardsOption = Annotated[
    int | None,
    typer.Option(
        "--shards",
        metavar="N",
        min=1,
        help="For an index that is built on a cluster.",
        rich_help_panel="Cluster",
    ),
]
ReplicasOption = Annotated[
    int | None,
    typer.Option(
        "--replicas",
        metavar="N",
        min=0,
        help="For an index that is built on a cluster. Default: one, if there is a node for it.",
        rich_help_panel="Cluster",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
LangOption = Annotated[
    list[str] | None,
    typer.Option(
        "--lang",
        metavar="CODE",
        help="Only documents in this language. Repeatable.",
        rich_help_panel="Filters",
    ),
]
BeforeOption = Annotated[
    str | None,
    typer.Option(
        "--before",
        metavar="DATE",
        help="Only documents published before this day. One whose date cannot tell is kept, and marked.",
        rich_help_panel="Filters",
    ),
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="FIELD=VALUE",
        help="Only documents with this metadata; 'cpc=F04*' is a prefix. Repeat a field for alternatives.",
        rich_help_panel="Filters",
    ),
]


def open_index(
    store: "Location",
    name: str | None,
    model: str | None = None,
    progress: Progress = silent,
    default_language: str = "en",
) -> "Index":
    from clsearch.index import Index

    return Index(store, name, model=model, default_language=default_language, progress=progress)


@contextmanager
def noting_if_made(index: "Index") -> Iterator["Index"]:
    """So that a mistyped --index does not pass unseen."""
    was_there = index.store.exists()
    yield index
    if not was_there and index.store.exists():
        note(f"made a new index at {index.store.location}")


def taught_lexicon(index: "Index", must_exist: bool = False) -> "Lexicon | None":
    """An index that is not searched still lends its glossaries and trained vectors."""
    from clsearch.stores.lexicons import EDITION

    if not must_exist and not index.store.exists():
        return None
    with index.store.reading() as view:
        if not view.blob(EDITION):
            return None
        note(f"using the lexicon of the index at {index.store.location}")
        return index.lexicon(view)


def make_filter(lang: list[str] | None, before: str | None, where: list[str] | None) -> Filter:
    from clsearch.formats import parse_date

    fields = defaultdict(list)
    for condition in where or []:
        name, _, value = (part.strip() for part in condition.partition("="))
        if not name or not value:
            raise ClsearchError(f"--where takes FIELD=VALUE, such as 'cpc=F04*', not {condition!r}")
        fields[name].append(value)
    languages = [_language(each.strip()) for given in lang or [] for each in given.split(",")]
    return Filter(languages, parse_date(before) if before else None, fields)


def _language(given: str) -> str:
    """Two letters stay as they are: documents are labelled "tl" where the standard says "fil"."""
    from clsearch.formats.values import as_language

    if not (code := as_language(given)):
        raise ClsearchError(f"--lang takes a code such as en, de or ru, not {given!r}")
    return given if len(given) == 2 and given.isascii() else code


def note_if_nothing_passes(view: "View", filter: Filter) -> None:
    """An empty result must not be taken for an all-clear."""
    languages = view.statistics.languages
    if not languages:
        note("the index holds no documents; add some with `clsearch index`")
    elif filter.languages and languages.keys().isdisjoint(filter.languages):
        note(f"no document passes --lang; the index has {', '.join(languages)}")
    for name, values in filter.where:
        if not any(value.endswith("*") for value in values) and not view.known_values(name, values):
            note(f"no document has {name}={values[0]}; case counts, and a * at the end makes it a prefix")
