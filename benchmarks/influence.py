"""Measures `influence`, `tune` and `search --influence` on the collections in DATA/citations.

    python benchmarks/influence.py DATA [speed] [references] [forecast] [--peer PYTHON] [--store FOLDER]

speed, the default, times indexing, `influence` and PageRank on hepth. The other two take some minutes.
With --peer, forecast adds the paper's biLSTM, and clsearch on the same titles.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path

import influence_peer
import networkx
import numpy as np
from collection import Task, documents

from clsearch.evaluation.influence import above_median, evaluate_forecast, roc_auc
from clsearch.evaluation.search import DEPTH, score_run
from clsearch.evaluation.trec import read_qrels
from clsearch.influence import Ranker, find_topics, stamps, tune
from clsearch.influence.citations import Citations
from clsearch.influence.corpus import Corpus
from clsearch.influence.forecast import HORIZON
from clsearch.influence.pagerank import pagerank

YEARS = {"vis": range(2011, 2021), "hepth": range(1997, 2000)}


def speed(folder, options):
    with tempfile.TemporaryDirectory() as store:
        indexing = _timed("index", folder / "all.jsonl", "--store", store)
        scoring = _timed("influence", "--json", "--store", store)
    print(f"  influence / index: {scoring / indexing:.2f}")

    papers = documents(folder / "all.jsonl")
    ways = {"clsearch": lambda: pagerank(Citations.of(papers).matrix), "networkx": lambda: _networkx(papers)}
    ours, theirs = (min(timeit.repeat(way, number=1, repeat=3)) for way in ways.values())
    difference = np.abs(ways["clsearch"]() - _networkx(papers, tol=1e-14, max_iter=1000)).sum()
    print(
        f"  PageRank, graph included: {ours:.3f} s; networkx {theirs:.3f} s, {theirs / ours:.1f} times that"
    )
    print(f"  sum of the differences from networkx run to convergence: {difference:.1e}")


def references(folder, options):
    papers, queries = documents(folder / "corpus.jsonl"), documents(folder / "queries.en.jsonl")
    task = Task(folder.name, papers, queries, read_qrels(folder / "qrels.en.txt"))
    index = task.index(options.store)
    with index.store.writing() as writer:  # what an earlier run fitted
        writer.set_blob(stamps.PROFILE, None)
        writer.set_blob(stamps.TOPIC_MODEL, None)

    def report(name, influence):
        with index.searcher() as searcher:
            method = Ranker.load(searcher, influence).rank
        print(f"  MAP, {name}: {task.mean_average_precision(index, method):.3f}")

    print(f"  MAP, TF-IDF: {_tf_idf(task):.3f}")
    print(f"  MAP, search: {task.mean_average_precision(index):.3f}")
    report("search --influence", True)
    find_topics(index)
    print(f"  {tune(index)}")
    report("search --profile tuned, after topics and tune", False)
    report("search --influence, after topics and tune", True)


def forecast(folder, options):
    papers, years = documents(folder / "all.jsonl"), YEARS[folder.name]

    def report(name, papers):
        index = Task(f"{folder.name}-{name}", papers, [], {}).index(options.store)
        tests = evaluate_forecast(index, years)
        ours, baseline = np.mean([(each.forecast, each.mean_ift) for each in tests], axis=0)
        print(f"  ROC AUC, {name}: forecast {ours:.3f}, mean IFT {baseline:.3f}")
        return index

    report("all", papers)
    if options.peer:
        index = report("titles", [replace(each, text=each.title) for each in papers if each.title])
        with index.store.reading() as view:
            corpus = Corpus.read(view, index.lexicon(view))
        scores = influence_peer.forecast(options.peer, [_peer_case(corpus, year) for year in years])
        aucs = [roc_auc(above_median(corpus, year), each) for year, each in zip(years, scores, strict=True)]
        print(f"  ROC AUC, titles: biLSTM {np.mean(aucs):.3f}")


def _peer_case(corpus, year):
    """It learns from the last ten years whose outcome was known by then."""
    past = [each for each in corpus.calendar if each + HORIZON <= year][-10:]
    return (
        [each.title for each in corpus.until(year).documents],
        np.flatnonzero(np.isin(corpus.years, past)),
        np.concatenate([above_median(corpus, each) for each in past]),
        np.flatnonzero(corpus.years == year),
    )


def _tf_idf(task):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    papers = vectorizer.fit_transform(each.content for each in task.documents)
    cosines = (vectorizer.transform(each.content for each in task.queries) @ papers.T).toarray()
    rankings = {
        query.id: {task.documents[place].id: row[place] for place in np.argsort(-row)[:DEPTH]}
        for query, row in zip(task.queries, cosines, strict=True)
    }
    return score_run(rankings, task.qrels)["MAP"].mean()


def _networkx(papers, **options):
    graph = networkx.DiGraph()
    graph.add_nodes_from(each.id for each in papers)
    graph.add_edges_from(
        (each.id, cited)
        for each in papers
        for cited in each.references
        if cited in graph and cited != each.id
    )
    return list(networkx.pagerank(graph, **options).values())


def _timed(*arguments):
    """Runs a command in a process of its own, so that the peak memory is that command's."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "clsearch", *arguments]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"  {arguments[0]}: {seconds:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 2**20:.2f} GiB")
    return seconds


def main():
    parts = {part.__name__: part for part in (speed, references, forecast)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", choices=parts, default="speed")
    parser.add_argument("--collection", choices=YEARS, help="only this one")
    parser.add_argument("--peer", metavar="PYTHON", help="of an environment with PyTorch")
    parser.add_argument("--store", help="keeps the indexes of references and forecast between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.store = options.store or scratch
        for part in np.atleast_1d(options.parts):
            usual = ["hepth"] if part == "speed" else YEARS
            for name in [options.collection] if options.collection else usual:
                print(f"{part}, {name}", flush=True)
                parts[part](options.data / "citations" / name, options)


if __name__ == "__main__":
    main()
