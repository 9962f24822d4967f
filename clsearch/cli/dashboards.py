from pathlib import Path
from typing import Annotated

import typer

from clsearch.cli.options import IndexOption, JsonOption, StoreOption
from clsearch.cli.output import check_destination, output_file, print_json


def dashboards(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the objects here. Default: standard output.")
    ] = None,
    install: Annotated[
        str | None, typer.Option(metavar="URL", help="Import them into this Kibana or OpenSearch Dashboards.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = None,
    name: IndexOption = None,
) -> None:
    """Export or install a data view, saved searches and a dashboard for an index on a cluster.

    Example: clsearch dashboards --index patents --install http://localhost:5601
    """
    from clsearch.stores import index_name
    from clsearch.stores.cluster.dashboards import export_dashboards, install_dashboards, saved_objects

    check_destination("--out", out, endings=["ndjson", "jsonl", "json", "txt"])
    name = index_name(name)
    if out or not (install or as_json):
        with output_file(out) as stream:
            stream.write(export_dashboards(name))
    address = install_dashboards(name, install) if install else None
    if as_json:
        print_json({"dashboard": address, "objects": saved_objects(name)})
    elif address:
        print(address)
