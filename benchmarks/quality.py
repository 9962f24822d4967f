"""MAP of each search method under default settings, and what each part of the default adds.

python benchmarks/quality.py DATA [--ablation] [--task NAME]...
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from collection import TASKS

from clsearch import Method
from clsearch.evaluation.search import with_profile
from clsearch.retrieval.ists import DOCUMENTS

METHODS = {"default": Method.HYBRID, "keywords": Method.KEYWORDS, "vectors": Method.VECTORS}
ABLATIONS = {
    "keywords, no phrases": with_profile(Method.KEYWORDS, DOCUMENTS.without("phrases")),
    **{f"no {part}": with_profile(Method.HYBRID, DOCUMENTS.without(part)) for part in DOCUMENTS.weights},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--store", help="keep the indexes here, and use those that are there")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    systems = ABLATIONS if arguments.ablation else METHODS
    print("task", *systems, sep=" | ")
    with TemporaryDirectory() as scratch:
        for name in arguments.task or TASKS:
            task = TASKS[name](arguments.data)
            index = task.index(arguments.store or scratch, arguments.model)
            scores = (task.mean_average_precision(index, method) for method in systems.values())
            print(name, *(f"{score:.3f}" for score in scores), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
