from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Annotated

import typer

from clsearch.cli.options import (
    IndexOption,
    JsonOption,
    ModelOption,
    ReplicasOption,
    ShardsOption,
    StoreOption,
    noting_if_made,
    open_index,
)
from clsearch.cli.output import note, print_json, report, showing_progress
from clsearch.cli.reading import reads_documents
from clsearch.document import Document
from clsearch.errors import ClsearchError, Problem
from clsearch.formats.options import ReadOptions


@reads_documents
def index(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help='Files or folders; "-" is standard input.')
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite an id that another source holds.")
    ] = False,
    default_language: Annotated[
        str,
        typer.Option(metavar="CODE", help="For a new index: the language of texts whose words do not tell."),
    ] = "en",
    from_index: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Mirror this index of the cluster, which is only read. --field names its fields.",
            rich_help_panel="Cluster",
        ),
    ] = None,
    from_store: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The cluster of --from-index, if not --store.", rich_help_panel="Cluster"
        ),
    ] = None,
    pending: Annotated[
        bool,
        typer.Option(
            "--pending", help="Analyse what other programs wrote to this index.", rich_help_panel="Cluster"
        ),
    ] = False,
    shards: ShardsOption = None,
    replicas: ReplicasOption = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
    model: ModelOption = None,
    *,
    options: ReadOptions,
) -> None:
    """Add documents to an index, or update them by id.

    Example: clsearch index patents.jsonl papers/
    """
    if [bool(paths), bool(from_index), pending].count(True) != 1 or (from_store and not from_index):
        raise ClsearchError("give one of these: files or folders, --from-index NAME, or --pending")
    from clsearch.formats import read
    from clsearch.stores import open_store

    cited: Counter[str] = Counter()
    opened = open_store(store, name, shards=shards, replicas=replicas)
    if (shards or replicas is not None) and opened.exists():
        note("--shards and --replicas hold for a new index only; `clsearch reindex` changes them")
    with (
        showing_progress() as progress,
        noting_if_made(open_index(opened, name, model, progress, default_language)) as target,
    ):
        if paths:
            result = target.add(_counting_references(read(paths, options), cited), replace=replace)
        else:
            from clsearch.adoption import adopt, index_pending

            if from_index:
                result = adopt(target, from_index, options, cluster=from_store, overwrite=replace)
            else:
                result = index_pending(target, options, overwrite=replace)
    references = {"total": cited.total(), "resolved": 0}
    if cited:
        from clsearch.influence import count_resolved

        references["resolved"] = count_resolved(target, cited)
    if as_json:
        print_json(asdict(result) | ({"references": references} if cited else {}))
    else:
        failed = f", {len(result.problems):,} with problems" if result.problems else ""
        counts = (f"{count:,} {what}" for what, count in vars(result).items() if isinstance(count, int))
        print(", ".join(counts) + failed)
        if cited:
            note("{resolved:,} of {total:,} references name an indexed document".format(**references))
    report(result.problems)


def _counting_references(
    items: Iterable[Document | Problem], cited: Counter[str]
) -> Iterator[Document | Problem]:
    for item in items:
        if isinstance(item, Document):
            cited.update(item.references)
        yield item
