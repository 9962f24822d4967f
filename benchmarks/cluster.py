"""The cluster store on a real server: its speed, its quality, and the loss of a node.

    python benchmarks/cluster.py speed DATA --peer PYTHON
    python benchmarks/cluster.py quality DATA [--store FOLDER]
    python benchmarks/cluster.py failover DATA

DATA holds retrieval/mdn and retrieval/libreoffice. The server is started and stopped by scripts/server.py.
"""

import argparse
import random
import runpy
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import peer
import timing
from collection import TASKS

from clsearch import ClsearchError, Index
from clsearch.reindexing import reindex
from clsearch.stores import open_store
from clsearch.stores.cluster import Connection
from clsearch.stores.cluster.connection import action

SERVERS = runpy.run_path(str(Path(__file__).parent.parent / "scripts/server.py"))
PEER_DOCUMENTS, PEER_QUERIES = 100, 40


@contextmanager
def server(arguments, nodes=1):
    options = "-Xms2g -Xmx2g" if nodes == 1 else SERVERS["SHORT_LIVED"]
    url = SERVERS["start"](arguments.server, nodes, java_options=options)["CLSEARCH_TEST_URL"]
    try:
        yield url
    finally:
        SERVERS["stop"]()


def tasks(arguments, default):
    for name in arguments.task or default:
        task = TASKS[name](arguments.data)
        cut = {
            "documents": task.documents[: arguments.documents],
            "queries": task.queries[: arguments.queries],
        }
        yield name, replace(task, **cut)


def quality(arguments):
    with server(arguments) as url, tempfile.TemporaryDirectory() as folder:
        for name, task in tasks(arguments, ["libreoffice ru", "libreoffice de", "mdn ru-cyr"]):
            embedded = task.index(arguments.store or folder, arguments.model)
            print(f"MAP on {name}, embedded: {task.mean_average_precision(embedded):.4f}", flush=True)
            for shards in (1, 3):
                copy = Index(open_store(url, f"{task.collection}-{shards}", shards=shards))
                if not copy.store.exists():
                    reindex(embedded, to=copy.store)
                print(f"MAP on {name}, shards={shards}: {task.mean_average_precision(copy):.4f}", flush=True)


def speed(arguments):
    """The peer's encoding is timed on a sample and scaled up. Its engine holds only the sample, for free."""
    _, task = next(tasks(arguments, ["mdn ru"]))
    with server(arguments) as url:
        index, connection = Index(url, "ours", model=arguments.model), Connection(url)
        ours = timing.seconds(index.add, task.documents)
        theirs, passages = encode(arguments.peer, task.documents, PEER_DOCUMENTS)
        compare(f"indexing {len(task.documents):,} documents", ours, theirs)

        ours = timing.seconds(list, index.rank(task.queries))
        theirs, asked = encode(arguments.peer, task.queries, PEER_QUERIES)
        knn = store_passages(connection, passages)
        bodies = [knn(rows.mean(axis=0)) for rows in asked]
        connection.search_many("peer", bodies)  # warms the server
        theirs += timing.seconds(connection.search_many, "peer", bodies) * len(task.queries) / len(bodies)
        compare(f"searching {len(task.queries)} queries", ours, theirs)


def compare(job, ours, theirs):
    print(f"{job}: {ours:.1f} s; the peer {theirs:.0f} s, scaled up; ratio {theirs / ours:.1f}", flush=True)


def encode(python, documents, count):
    """The peer's seconds for all the documents, and the passage vectors of each one in its sample."""
    texts = [each.content for each in documents]
    sample = random.Random(0).sample(texts, min(count, len(texts)))
    encoded = peer.encode(python, peer.MINILM, sample, passages=True)
    seconds = encoded.seconds * sum(map(len, texts)) / sum(map(len, sample))
    return seconds, [encoded.vectors[encoded.owners == place] for place in range(len(sample))]


def store_passages(connection, passages):
    """Makes the peer's index of nested vectors, and returns what builds a kNN request for it."""
    size, is_elastic = passages[0].shape[1], connection.server.engine == "elasticsearch"
    field, settings = {"type": "dense_vector", "dims": size}, {}
    if not is_elastic:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        field, settings = {"type": "knn_vector", "dimension": size, "method": method}, {"index.knn": True}
    mappings = {"properties": {"passages": {"type": "nested", "properties": {"vector": field}}}}
    body = {"mappings": mappings, "settings": settings, "aliases": {"peer": {}}}
    connection.request("PUT", "/peer-data", body)
    records = ({"passages": [{"vector": row} for row in rows]} for rows in passages)
    connection.write("peer", (action("index", str(key), each) for key, each in enumerate(records)), True)

    def request(vector):
        knn = {"field": "passages.vector", "query_vector": vector}
        knn = knn if is_elastic else {"passages.vector": {"vector": vector, "k": 10}}
        return {"query": {"nested": {"path": "passages", "query": {"knn": knn}}}, "_source": False}

    return request


def failover(arguments):
    """The node that is killed holds primaries, and is the only one that the writer knows of."""
    documents = next(tasks(arguments, ["libreoffice ru"]))[1].documents
    step = len(documents) // 6
    with server(arguments, nodes=2) as urls:
        survivor, victim = urls.split(",")
        index = Index(open_store(victim, "trial", shards=2, replicas=1), model=arguments.model)
        index.create()
        watcher = Connection(survivor)
        watcher.request("GET", "/_cluster/health?wait_for_status=green")

        def written():
            (found,) = watcher.request("GET", "/trial/_stats/docs?level=shards")["indices"].values()
            return sum(
                max(copy["seq_no"]["max_seq_no"] + 1 for copy in each) for each in found["shards"].values()
            )

        def kill_during_the_fourth_batch():
            while written() <= 3 * step:
                time.sleep(0.02)
            SERVERS["kill"](SERVERS["NODES"] / "1")

        threading.Thread(target=kill_during_the_fourth_batch, daemon=True).start()
        acknowledged = []
        try:
            for start in range(0, len(documents), step):
                assert not index.add(documents[start : start + step]).problems
                acknowledged += documents[start : start + step]
        except ClsearchError as error:
            print(f"the writer stopped: {error}")

        index = Index(urls, "trial")
        there = {document.id: document for document in index.export()}
        lost = sum(there.get(document.id) != document for document in acknowledged)
        print(f"{len(acknowledged):,} documents acknowledged, {lost} of them lost, {len(there):,} there")
        report = index.add(documents)
        with index.store.reading() as view:
            counts, terms = Counter(term for _, each in view.scan() for term in each.terms), view.vocabulary()
            exact = dict(zip(terms.terms, terms.frequencies.tolist(), strict=True)) == counts
            print(
                f"the rerun added {report.added:,} with {len(report.problems)} problems: "
                f"{view.statistics.documents:,} of {len(documents):,}; term counts exact: {exact}"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, quality, failover)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path)
    parser.add_argument("--server", default="opensearch-3.5.0")
    parser.add_argument("--model", default="labse")
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--store", help="a folder that has the embedded indexes, or is to keep them")
    parser.add_argument("--documents", type=int, help="use only so many")
    parser.add_argument("--queries", type=int, help="use only so many")
    parser.add_argument("--peer", help="a Python that has sentence-transformers")
    given = parser.parse_args()
    if given.part == "speed" and not given.peer:
        parser.error("speed needs --peer")
    parts[given.part](given)
