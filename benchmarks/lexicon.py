"""What glossaries, trained vectors and CL-ESA do for Russian queries.

python benchmarks/lexicon.py DATA [glossary] [training] [esa]
"""

import argparse
import json
import random
import shutil
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import numpy as np
from collection import TASKS, documents

from clsearch import Index, teaching
from clsearch.evaluation.search import DEPTH, score_run
from clsearch.formats.aligned import read_glossary, read_parallel
from clsearch.lexicon import Lexicon
from clsearch.lexicon.glossary import Glossary, make_entries
from clsearch.lexicon.models import NO_MODEL
from clsearch.lexicon.training import mapping, word2vec
from clsearch.lexicon.vectors import nearest
from clsearch.progress import silent
from clsearch.text.phrasebook import term_for

PAIRS = ("tatoeba", "tico19", "wmtnews")
METHODS = ("hybrid", "keywords", "vectors")


class Bench:
    def __init__(self, data, store, scratch):
        self.data, self.store, self.scratch = data, store, scratch
        self.muse = data / "parallel/dict-muse.ru-en.tsv"

    def copy(self, task):
        """An index that may be taught."""
        shutil.rmtree(self.scratch / "copy", ignore_errors=True)
        shutil.copytree(task.index(self.store).store.location, self.scratch / "copy")
        return Index(self.scratch, "copy")

    def glossary(self):
        rows = [(row["ru"][0], row["en"][0]) for row in read_glossary(self.muse) if len(row) == 2]
        chance = random.Random(0)
        noisy = [(ru, chance.choice(rows)[1] if chance.random() < 0.5 else en) for ru, en in rows]
        files = {"dict-muse": self.muse}
        for label, pairs in {"half wrong": noisy, "its first 1,500, half wrong": noisy[:1_500]}.items():
            files[label] = self.scratch / f"{len(pairs)}.tsv"
            files[label].write_text("".join(f"{ru}\t{en}\n" for ru, en in [("ru", "en"), *pairs]), "utf-8")
        for name in ("mdn ru-cyr", "libreoffice ru"):
            task = TASKS[name](self.data)
            for label, path in files.items():
                teaching.add_glossary(index := self.copy(task), path)
                show(name, label, *(task.mean_average_precision(index, method) for method in METHODS[:2]))

    def training(self):
        lines = list(read_parallel([self.data / f"parallel/{name}.ru-en.tsv" for name in PAIRS]))
        stamps = []
        began = time.perf_counter()
        bilingual = word2vec.train(
            lines, True, lambda task, *_: task == word2vec.TRAINING and stamps.append(time.perf_counter())
        )
        print(f"Training took {time.perf_counter() - began:.0f} s, in gensim {stamps[-1] - stamps[0]:.0f} s.")

        answers = defaultdict(set)
        for row in read_glossary(self.data / "parallel/dict-frequent.ru-en.tsv"):
            answers[term_for(row["ru"][0], "ru")].add(term_for(row["en"][0], "en"))
        answers = {term: each - {None} for term, each in answers.items() if term and each - {None}}
        entries = make_entries(read_glossary(self.muse))
        seeds = [entry for entry in entries if entry and answers.keys().isdisjoint(entry.terms)]
        spaces = (
            word2vec.train(({lang: line[lang]} for line in lines), True, silent) for lang in ("ru", "en")
        )
        mapped = mapping.align(*spaces, (entry.terms for entry in seeds))

        encoder = Lexicon()
        english = [term for term in bilingual.commonest("en") if "_" not in term]
        for label, lexicon in {
            "encoder": encoder,
            "encoder + dict-muse less these words": encoder.taught(None, Glossary(seeds)),
            "bilingual": Lexicon(NO_MODEL, trained=bilingual),
            "mapping": Lexicon(NO_MODEL, trained=mapped),
            "encoder + bilingual": encoder.taught(bilingual, Glossary()),
        }.items():
            rows, _ = nearest(lexicon.vectors(list(answers)), lexicon.vectors(english), 5)
            right = np.array(
                [
                    [english[row] in each for row in five]
                    for five, each in zip(rows, answers.values(), strict=True)
                ]
            )
            show(
                f"P@1, P@5 of {len(answers):,} words among {len(english):,}",
                label,
                right[:, 0].mean(),
                right.any(axis=1).mean(),
            )

        self._retrieval("libreoffice ru", "bilingual", bilingual, alone=True)
        self._retrieval("libreoffice ru", "mapping", mapped, alone=True)
        for name in ("libreoffice ru", "mdn ru-cyr"):
            self._retrieval(name, "encoder + bilingual", bilingual, alone=False)

    def _retrieval(self, name, label, trained, alone):
        task = TASKS[name](self.data)
        teaching.set_trained(index := self.copy(task), trained, alone)
        show(name, label, *(task.mean_average_precision(index, method) for method in METHODS))

    def esa(self):
        """The concepts are the Russian distractors, each with the English page that `search` finds."""
        task = TASKS["libreoffice ru"](self.data)
        index, answers = self.copy(task), {id for each in task.qrels.values() for id in each}
        pages = index.rank(documents(self.data / "retrieval/libreoffice/distractors.ru.jsonl"), top=1)
        rows = [
            {"ru": page.content, "en": index.get(id).content}
            for page, best in pages
            for id in best
            if id not in answers
        ]
        path = self.scratch / "concepts.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        count = teaching.set_concepts(index, [path])
        show("libreoffice ru", f"CL-ESA, {count} concepts", task.mean_average_precision(index, "esa"))

        model, ids = bm25s.BM25(), np.array([document.id for document in task.documents])
        model.index(
            bm25s.tokenize([each.content for each in task.documents], show_progress=False),
            show_progress=False,
        )
        queries = bm25s.tokenize([each.content for each in task.queries], show_progress=False)
        found = zip(task.queries, *model.retrieve(queries, ids, DEPTH, show_progress=False), strict=True)
        run = {
            query.id: dict(zip(hits.tolist(), scores.tolist(), strict=True)) for query, hits, scores in found
        }
        show("libreoffice ru", "BM25, untranslated", score_run(run, task.qrels)["MAP"].mean())


def show(task, system, *scores):
    print(task, system, *(f"{score:.3f}" for score in scores), sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["glossary", "training", "esa"])
    parser.add_argument("--store", help="keep the plain indexes here, and use those that are there")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(arguments.data, arguments.store or scratch, Path(scratch))
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
