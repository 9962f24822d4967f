"""Indexing and searching MDN, side by side with sentence-transformers embedding every passage with MiniLM.

python benchmarks/speed.py DATA --peer PYTHON

The peer indexes a random sample of the pages, and its time is scaled up by characters. Models must be cached.
"""

import argparse
import random
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import peer
import timing
from collection import plain

from clsearch import Index

SAMPLE = 200  # pages
QUERIES = "ru"


def bm25(texts):
    bm25s.BM25().index(bm25s.tokenize(texts, show_progress=False), show_progress=False)


def row(job, theirs, ours):
    print(f"| {job} | {theirs:,.1f} s | {ours:,.2f} s | {theirs / ours:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", required=True, help="a Python that has sentence-transformers")
    arguments = parser.parse_args()
    folder, task = arguments.data / "retrieval/mdn", plain(arguments.data, "mdn", QUERIES)
    pages = [document.content for document in task.documents]
    sample = random.Random(0).sample(pages, SAMPLE)
    print("| job | peer | clsearch | ratio |\n| --- | --- | --- | --- |")
    with TemporaryDirectory() as store:
        passages = peer.encode(arguments.peer, peer.MINILM, sample, passages=True)
        indexed = timing.clsearch("index", folder / "corpus.jsonl", "--store", store)
        row("index", passages.seconds * sum(map(len, pages)) / sum(map(len, sample)), indexed.seconds)

        encoded = peer.encode(arguments.peer, peer.MINILM, [each.content for each in task.queries], True)
        index = Index(store)
        index.search("Не запрос из набора: загрузить словари и модель, квазисинусоида.")
        row("400 queries, loaded", encoded.seconds, timing.seconds(list, index.rank(task.queries)))
        queries = ["--queries", folder / f"queries.{QUERIES}.jsonl", "--store", store]
        row(
            "400 queries, from start",
            encoded.start + encoded.seconds,
            timing.clsearch("search", *queries).seconds,
        )

        searches = [
            timing.clsearch("search", "--text", each.text, "--store", store) for each in task.queries[:7]
        ]
        row(
            "one search, from start",
            min(passages.start, encoded.start),
            statistics.median(each.seconds for each in searches),
        )
    print(f"\nPeak memory of indexing: {indexed.gigabytes:.1f} GB.")
    print(f"bm25s indexes the pages in {timing.seconds(bm25, pages):.1f} s.")
    print(f"clsearch --help takes {timing.clsearch('--help').seconds:.2f} s.")


if __name__ == "__main__":
    main()
