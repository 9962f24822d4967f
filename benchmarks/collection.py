"""The retrieval collections that several benchmarks share. DATA is the folder that holds `retrieval/`."""

from dataclasses import dataclass, replace

from clsearch import Index, read
from clsearch.evaluation.search import score_queries
from clsearch.evaluation.trec import read_qrels, trec_id


@dataclass(frozen=True)
class Task:
    collection: str
    """Tasks that name the same collection share an index."""
    documents: list
    queries: list
    qrels: dict

    def index(self, store, model=None):
        """Built on first use."""
        index = Index(store, self.collection, model=model)
        if not index.store.exists():
            assert not index.add(self.documents).problems
        return index

    def mean_average_precision(self, index, method="hybrid"):
        return score_queries(index, self.queries, self.qrels, method)["MAP"].mean()


def documents(path):
    return list(read([path]))


def plain(data, name, queries):
    folder = data / "retrieval" / name
    return Task(
        name,
        documents(folder / "corpus.jsonl"),
        documents(folder / f"queries.{queries}.jsonl"),
        read_qrels(folder / f"qrels.{queries}.txt"),
    )


def mixed(data, lang):
    """Among the English pages are others in the query's own language, none of which is its answer."""
    task = plain(data, "libreoffice", lang)
    distractors = documents(data / f"retrieval/libreoffice/distractors.{lang}.jsonl")
    return replace(task, collection=f"mixed-{lang}", documents=task.documents + distractors)


def halves(data, lang):
    """Half of a page must find the whole page in its own language, ahead of the English original."""
    task = plain(data, "libreoffice", lang)
    pages = [replace(query, id=f"own/{query.id}") for query in task.queries]
    queries = [replace(query, text=query.text[: len(query.text) // 2]) for query in task.queries]
    qrels = {trec_id(query.id): {trec_id(f"own/{query.id}"): 1} for query in queries}
    return Task(f"halves-{lang}", task.documents + pages, queries, qrels)


def reverse(data, lang):
    """English originals as queries, among all the pages in the other language."""
    task = plain(data, "libreoffice", lang)
    pages = task.queries + documents(data / f"retrieval/libreoffice/distractors.{lang}.jsonl")
    qrels = {answer: {query: 1} for query, answers in task.qrels.items() for answer in answers}
    return Task(
        f"reverse-{lang}", pages, [each for each in task.documents if trec_id(each.id) in qrels], qrels
    )


TASKS = {
    "mdn ru-cyr": lambda data: plain(data, "mdn", "ru-cyr"),
    "mdn ru": lambda data: plain(data, "mdn", "ru"),
    "libreoffice ru": lambda data: plain(data, "libreoffice", "ru"),
    "libreoffice de": lambda data: plain(data, "libreoffice", "de"),
    "wiki54": lambda data: plain(data, "wiki54", "ru"),
    "mixed ru": lambda data: mixed(data, "ru"),
    "mixed de": lambda data: mixed(data, "de"),
    "halves ru": lambda data: halves(data, "ru"),
    "halves de": lambda data: halves(data, "de"),
    "reverse ru": lambda data: reverse(data, "ru"),
    "reverse de": lambda data: reverse(data, "de"),
}
