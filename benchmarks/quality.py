"""MAP of each search method under default settings, and what each part of the default adds.

python benchmarks/quality.py DATA [--task NAME]... [--ablation | --peer PYTHON]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import peer
from collection import TASKS

from clsearch import Method
from clsearch.evaluation.search import DEPTH, score_run, with_profile
from clsearch.retrieval.ists import DOCUMENTS

METHODS = {"default": Method.HYBRID, "keywords": Method.KEYWORDS, "vectors": Method.VECTORS}
ABLATIONS = {
    "keywords, no phrases": with_profile(Method.KEYWORDS, DOCUMENTS.without("phrases")),
    **{f"no {part}": with_profile(Method.HYBRID, DOCUMENTS.without(part)) for part in DOCUMENTS.weights},
}


def by_passages(task, python):
    """The peer's MAP: MiniLM on every passage, and the mean of each query passage's best match."""
    texts = [each.content for each in task.documents + task.queries]
    encoded, count = peer.encode(python, peer.MINILM, texts, passages=True), len(task.documents)
    stored, edges = encoded.vectors[encoded.owners < count], np.searchsorted(encoded.owners, range(count))
    run = {}
    for place, query in enumerate(task.queries, count):
        cosines = encoded.vectors[encoded.owners == place] @ stored.T
        scores = np.maximum.reduceat(cosines, edges, axis=1).mean(axis=0)
        run[query.id] = {task.documents[row].id: float(scores[row]) for row in np.argsort(-scores)[:DEPTH]}
    return score_run(run, task.qrels)["MAP"].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--store", help="keep the indexes here, and use those that are there")
    parser.add_argument("--model")
    parser.add_argument("--peer", help="a Python that has sentence-transformers")
    arguments = parser.parse_args()
    systems = ABLATIONS if arguments.ablation else METHODS
    print("task", *systems, *["peer"] * bool(arguments.peer), sep=" | ")
    with TemporaryDirectory() as scratch:
        for name in arguments.task or TASKS:
            task = TASKS[name](arguments.data)
            index = task.index(arguments.store or scratch, arguments.model)
            scores = [task.mean_average_precision(index, method) for method in systems.values()]
            scores += [by_passages(task, arguments.peer)] if arguments.peer else []
            print(name, *(f"{score:.3f}" for score in scores), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
