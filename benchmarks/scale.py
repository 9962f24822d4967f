"""Every command and its library call, at a usual size and at ten times that, on generated text.

python benchmarks/scale.py [--size N] [--store URL]

A command is timed from the start of its process. The library call runs in this one, with its models loaded.
"""

import argparse
import csv
import json
import os
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
import timing

import clsearch
from clsearch import Index, influence, read, teaching


class Inputs:
    """Files that all grow with `size`, the number of indexed documents."""

    def __init__(self, folder, size):
        self.corpus = generated.write(folder / "corpus.jsonl", size, seed=3)
        self.queries = generated.write(folder / "queries.jsonl", size // 10, seed=4)
        stored, fresh = ([each.text for each in read([path])] for path in (self.corpus, self.queries))
        self.query, self.doomed = fresh[0], [f"3-{number}" for number in range(size // 10)]
        self.thesis, self.source = folder / "thesis.txt", folder / "source.txt"
        self.thesis.write_text("\n\n".join(fresh[::3] + stored[: size // 30 : 3]), "utf-8")
        self.source.write_text("\n\n".join(stored[: size // 10 : 3]), "utf-8")
        self.sheets = [folder / "left.jsonl", folder / "right.jsonl"]
        for path, texts in zip(
            self.sheets, (stored[: size // 10], stored[size // 20 : size // 7]), strict=True
        ):
            path.write_text(
                "\n".join(json.dumps({"text": each}) for text in texts for each in text.split(". ")[:3])
            )
        self.glossary = folder / "glossary.csv"
        with self.glossary.open("w", encoding="utf-8", newline="") as out:
            words = (max(text.split(), key=len) for text in stored[: size // 10])
            csv.writer(out).writerows([("en", "de", "ru"), *zip(words, words, words, strict=False)])


def jobs(given):
    """Each job's command line and library call, in an order in which they can run."""
    thesis, source = given.thesis.read_text("utf-8"), clsearch.Document("s", given.source.read_text("utf-8"))
    left, right = (list(read([path])) for path in given.sheets)
    return {
        "index": (["index", given.corpus], lambda index: index.add(read([given.corpus]))),
        "search": (["search", "--text", given.query], lambda index: index.search(given.query)),
        "search --queries": (
            ["search", "--queries", given.queries],
            lambda index: list(index.rank(read([given.queries]))),
        ),
        "info": (["info"], Index.info),
        "export": (["export"], lambda index: list(index.export())),
        "check": (["check", given.thesis], lambda index: clsearch.check(thesis, index)),
        "check --against": (
            ["check", given.thesis, "--against", given.source],
            lambda _: clsearch.check(thesis, against=[source]),
        ),
        "compare": (["compare", given.thesis, given.source], lambda _: clsearch.compare(thesis, source)),
        "match": (["match", *given.sheets], lambda _: clsearch.match(left, right)),
        "topics": (["topics"], influence.find_topics),
        "terms": (["terms"], influence.term_impact),
        "tune": (["tune"], influence.tune),
        "influence": (["influence"], influence.study),
        "lexicon add": (
            ["lexicon", "add", given.glossary],
            lambda index: teaching.add_glossary(index, given.glossary),
        ),
        "reindex": (["reindex"], clsearch.reindex),
        "delete": (["delete", *given.doomed], lambda index: index.delete(given.doomed)),
    }


def measure(store, size):
    with TemporaryDirectory() as folder:
        store, name = store or folder, f"scale-{uuid.uuid4().hex}"
        os.environ.update(CLSEARCH_STORE=store, CLSEARCH_INDEX=name)
        index = Index(store, f"{name}-library")
        for job, (arguments, call) in jobs(Inputs(Path(folder), size)).items():
            command = timing.clsearch(*arguments)
            yield job, f"{command.seconds:.1f} | {timing.seconds(call, index):.2f} | {command.gigabytes:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--store", default=os.environ.get("CLSEARCH_TEST_URL"), help="a server to fill")
    arguments = parser.parse_args()
    usual = dict(measure(arguments.store, arguments.size))
    print("| job | command, s | library, s | GB | tenfold: command, s | library, s | GB |")
    print("| --- " * 7 + "|")
    for job, figures in measure(arguments.store, 10 * arguments.size):
        print(f"| `{job}` | {usual[job]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
