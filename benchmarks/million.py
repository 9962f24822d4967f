"""A million generated abstracts in the embedded store, beside MDN.

python benchmarks/million.py DATA FOLDER [--documents N] [--model NAME]

FOLDER gets the text and both indexes: about 10 GB. A second run uses those that are there.
"""

import argparse
import os
import statistics
from pathlib import Path

import generated
import numpy as np
import timing
from collection import plain

from clsearch import Document, Filter, Index
from clsearch.stores import neighbours

QUERIES = 100


def measure(index, queries, extra):
    """Seconds for a search from the library, for one from the command line, and to add ten documents."""
    store, name = Path(index.store.location).parent, Path(index.store.location).name
    where = ["--store", store, "--index", name]
    cold = [timing.clsearch("search", "--text", query.text, *where).seconds for query in queries[:3]]
    warm = [timing.seconds(index.search, query) for query in queries]
    added = timing.clsearch("index", extra, *where).seconds
    index.delete(f"2-{number}" for number in range(10))
    return statistics.median(warm), statistics.median(cold), added


def recall(index, queries):
    """The share of the exact ten nearest documents that the sketches find."""
    with index.searcher() as searcher:
        expansions = searcher.expand([searcher.analyse(query) for query in queries])
        plans = [searcher.requests(each, 10, "vectors", Filter())[0] for each in expansions]
        found = searcher.view.search(plans)
    neighbours.EXACT_ROWS = np.inf
    with Index(Path(index.store.location).parent, Path(index.store.location).name).store.reading() as view:
        exact = view.search(plans)
    return np.mean(
        [len({m.id for m in a} & {m.id for m in b}) / 10 for a, b in zip(found, exact, strict=True)]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--model", default="labse")
    arguments = parser.parse_args()
    folder, name = arguments.folder, f"generated-{arguments.documents}"
    folder.mkdir(exist_ok=True)
    large = Index(folder, name)
    if not large.store.exists():
        text = folder / f"{name}.jsonl"
        if not text.exists():
            generated.write(text, arguments.documents)
        began = sum(os.times()[2:4])
        indexed = timing.clsearch(
            "index", text, "--store", folder, "--index", name, "--model", arguments.model
        )
        work = sum(os.times()[2:4]) - began
        print(f"Indexing: {indexed.seconds:,.0f} s, {work:,.0f} core-seconds and {indexed.gigabytes:.1f} GB.")
    print(large.info(), flush=True)

    task, extra = plain(arguments.data, "mdn", "ru"), generated.write(folder / "ten.jsonl", 10, seed=2)
    fresh = [Document(each["id"], each["text"]) for each in generated.records(QUERIES, seed=1)]
    print("| index | search, loaded | search, from start | add ten, from start |\n| --- | --- | --- | --- |")
    for label, index, queries in (
        ("MDN", task.index(folder, arguments.model), task.queries[:QUERIES]),
        (name, large, fresh),
    ):
        warm, cold, added = measure(index, queries, extra)
        print(f"| {label} | {1000 * warm:.0f} ms | {cold:.1f} s | {added:.1f} s |", flush=True)
    print(f"Sketches find {recall(large, fresh):.1%} of the exact ten nearest documents.")


if __name__ == "__main__":
    main()
