"""Every command and its library call, at a usual size and at ten times that, on generated text.

python benchmarks/scale.py [--size N] [--store URL] [JOB...]

A command is timed from the start of its process. The library call runs in this one, with its models loaded.
"""

import argparse
import csv
import json
import os
import uuid
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
import timing

import clsearch
from clsearch import Index, influence, read, reuse, teaching
from clsearch.evaluation.influence import evaluate_forecast
from clsearch.evaluation.search import evaluate_search
from clsearch.evaluation.trec import read_qrels
from clsearch.retrieval.compare import compare_pairs

NO_STORE = ("check --against", "align", "compare", "compare --pairs", "match")


class Inputs:
    """Files that all grow with `size`, the number of indexed documents."""

    def __init__(self, folder, size):
        self.folder, tenth = folder, size // 10
        self.corpus = generated.write(folder / "corpus.jsonl", size, seed=3)
        self.queries = generated.write(folder / "queries.jsonl", tenth, seed=4)
        stored, fresh = ([each.text for each in read([path])] for path in (self.corpus, self.queries))
        self.query, self.doomed = fresh[0], [f"3-{number}" for number in range(tenth)]
        self.word = max(stored[0].split(), key=len)

        self.thesis = self.text("susp/thesis.txt", "\n\n".join(fresh[::3] + stored[: size // 30 : 3]))
        self.source = self.text("src/source.txt", "\n\n".join(stored[:tenth:3]))
        self.text("pairs", "thesis.txt source.txt")

        left, right = (
            [sentence for text in texts for sentence in text.split(". ")[:3]]
            for texts in (stored[:tenth], stored[size // 20 : size // 20 + tenth])
        )
        self.sheets = [self.table("left", ["text"], zip(left)), self.table("right", ["text"], zip(right))]
        self.pairs = list(zip(left, right, strict=True))
        self.pair_table = self.table("pairs", ["sentence1", "sentence2"], self.pairs)

        words = (max(text.split(), key=len) for text in stored[:tenth])
        self.glossary = self.table("glossary", generated.LANGUAGES, zip(words, words, words, strict=False))
        triples = list(zip(stored[::3], stored[1::3], stored[2::3], strict=False))  # one in each language
        self.aligned = self.table("aligned", generated.LANGUAGES, triples)
        sentences = (zip(*(text.split(". ") for text in texts), strict=False) for texts in triples)
        self.parallel = self.table("parallel", generated.LANGUAGES, chain.from_iterable(sentences))

        halves = [{"id": f"q{n}", "text": text[: len(text) // 2]} for n, text in enumerate(stored[:tenth])]
        self.judged = self.text("judged.jsonl", "\n".join(map(json.dumps, halves)))
        self.qrels = self.text("qrels.txt", "\n".join(f"q{n} 0 3-{n} 1" for n in range(tenth)))

    def text(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, "utf-8")
        return path

    def table(self, name, header, rows):
        path = self.folder / f"{name}.csv"
        with path.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([header, *rows])
        return path


def jobs(given):
    """Each job's arguments after its name, and its library call, in an order in which they can run."""
    thesis, source = (
        clsearch.Document(path.name, path.read_text("utf-8")) for path in (given.thesis, given.source)
    )
    left, right = (list(read([path])) for path in given.sheets)

    def should_cite(index):
        with index.searcher() as searcher:
            ranker = influence.Ranker.load(searcher)
        return index.search(given.query, method=ranker.rank)

    return {
        "index": ([given.corpus], lambda index: index.add(read([given.corpus]))),
        "search --text": ([given.query], lambda index: index.search(given.query)),
        "search --queries": ([given.queries], lambda index: list(index.rank(read([given.queries])))),
        "info": ([], Index.info),
        "export": ([], lambda index: list(index.export())),
        "check": ([given.thesis], lambda index: clsearch.check(thesis, index)),
        "check --against": (
            [given.source, "--", given.thesis],
            lambda _: clsearch.check(thesis, against=[source]),
        ),
        "align": (
            [given.folder, "--out", given.folder / "out"],
            lambda _: list(reuse.align([(thesis, [source])])),
        ),
        "compare": ([given.thesis, given.source], lambda _: clsearch.compare(thesis, source)),
        "compare --pairs": ([given.pair_table], lambda _: list(compare_pairs(given.pairs))),
        "match": (given.sheets, lambda _: clsearch.match(left, right)),
        "topics": ([], influence.find_topics),
        "terms": ([], influence.term_impact),
        "tune": ([], influence.tune),
        "influence": ([], influence.study),
        "search --influence": (["--text", given.query], should_cite),
        "evaluate search": (
            ["--queries", given.judged, "--qrels", given.qrels],
            lambda index: evaluate_search(index, list(read([given.judged])), read_qrels(given.qrels)),
        ),
        "evaluate forecast": ([], evaluate_forecast),
        "lexicon show": ([given.word], lambda index: teaching.look_up(index, given.word)),
        "lexicon add": ([given.glossary], lambda index: teaching.add_glossary(index, given.glossary)),
        "lexicon list": ([], teaching.glossary_entries),
        "lexicon remove": (
            [given.glossary.name],
            lambda index: teaching.remove_entries(index, [given.glossary.name]),
        ),
        "lexicon concepts": ([given.aligned], lambda index: teaching.set_concepts(index, [given.aligned])),
        "search --method esa": (
            ["--text", given.query],
            lambda index: index.search(given.query, method="esa"),
        ),
        "reindex": ([], clsearch.reindex),
        "delete": (given.doomed, lambda index: index.delete(given.doomed)),
        "lexicon train --replace": (
            [given.parallel],
            lambda index: teaching.train_bilingual(index, [given.parallel], alone=True),
        ),
    }


def measure(store, size, chosen):
    with TemporaryDirectory() as folder:
        skipped = NO_STORE if store else ()
        store, name = store or folder, f"scale-{uuid.uuid4().hex}"
        index = Index(store, f"{name}-library")
        for job, (arguments, call) in jobs(Inputs(Path(folder), size)).items():
            if job == "index" or job in chosen or not (chosen or job in skipped):
                os.environ.update(CLSEARCH_STORE=store, CLSEARCH_INDEX=name)
                command, seconds = timing.clsearch(*job.split(), *arguments), timing.seconds(call, index)
                yield job, f"{command.seconds:.1f} | {seconds:.2f} | {command.gigabytes:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="only these, after `index`")
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("--store", default=os.environ.get("CLSEARCH_TEST_URL"), help="a server to fill")
    arguments = parser.parse_args()
    usual, tenfold = (measure(arguments.store, times * arguments.size, arguments.jobs) for times in (1, 10))
    print("| job | command, s | library, s | GB | tenfold: command, s | library, s | GB |")
    print("| --- " * 7 + "|")
    for (job, small), (_, large) in zip(usual, tenfold, strict=True):
        print(f"| `{job}` | {small} | {large} |", flush=True)


if __name__ == "__main__":
    main()
