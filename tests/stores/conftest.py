"""Stores are tested below the encoder: on real analyses, with a made-up vector for each term."""

import random
import threading
import uuid
from collections import Counter
from http.client import HTTPConnection, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pytest

from clsearch import Document
from clsearch.lexicon import Terms
from clsearch.lexicon.vectors import pack, unit
from clsearch.stores import Entry, Settings, open_store
from clsearch.stores.cluster.address import Address
from clsearch.stores.entry import passage_bags
from clsearch.text import analyse_document, term_ids

DIMENSION = 32
WORDS = {
    "en": "pump valve water steel motor sensor pressure blade housing shaft cable filter battery wheel door",
    "de": "Pumpe Ventil Wasser Stahl Druck Schaufel Gehäuse Welle Kabel Batterie Rad Tür",
    "ru": "насос клапан вода сталь двигатель датчик давление лопасть корпус вал кабель фильтр",
}


class Kit:
    settings = Settings("made-up", DIMENSION, "en")

    @staticmethod
    def name():
        return f"test-{uuid.uuid4().hex}"

    @staticmethod
    def describe(terms):
        terms = sorted(set(terms))
        ids = term_ids(terms)
        rows = [
            np.random.default_rng(id).normal(size=DIMENSION) * (t[:4] != "zxx:")
            for id, t in zip(ids, terms, strict=True)
        ]
        vectors = unit(pack(np.array(rows).reshape(-1, DIMENSION)))
        return Terms.of(ids, terms, [term.lower() for term in terms], vectors, [4.0] * len(terms))

    def entries(self, documents):
        analyses = [analyse_document(document, "en") for document in documents]
        terms = self.describe(term for analysis in analyses for term in analysis.terms)
        entries = []
        for document, analysis in zip(documents, analyses, strict=True):
            vector = unit(analysis.counts @ terms.vectors[terms.rows(analysis.ids)])
            entries.append(Entry(document, analysis, vector, passage_bags(analysis)))
        return entries, terms

    def open(self, location, documents=(), name=None, **layout):
        store = open_store(location, name or self.name(), **layout)
        store.create(self.settings, {})
        self.put(store, documents)
        return store

    def put(self, store, documents):
        with store.writing() as writer:
            writer.put(*self.entries(documents))

    @staticmethod
    def documents(count, seed=0, prefix="d"):
        chance, documents = random.Random(seed), []
        for number in range(count):
            lang = chance.choice(list(WORDS))
            words = chance.sample(WORDS[lang].split(), 6)
            sentences = (
                " ".join(chance.choices(words, k=6)).capitalize() for _ in range(chance.choice([1, 3, 70]))
            )
            date = chance.choice([None, "2019", "2020", "2020-05", "2020-06-01", "2021-01-31"])
            metadata = {"cpc": chance.sample(["F04B 1/00", "F04D", "H01M", "a=b"], 2), "n": number % 3}
            text = ". ".join(sentences) + f". {seed * 1000 + number}"
            documents.append(Document(f"{prefix}{number}", text, lang=lang, date=date, metadata=metadata))
        return documents

    @staticmethod
    def assert_consistent(store, orphans=False):
        """The counts are those of the documents that are there. Returns the documents."""
        with store.reading() as view:
            stored = list(view.scan())
            counts = Counter(term for _, analysis in stored for term in analysis.terms)
            vocabulary = view.terms(term_ids(counts)) if orphans else view.vocabulary()
            assert dict(zip(vocabulary.terms, vocabulary.frequencies.tolist(), strict=True)) == counts
            assert view.statistics.documents == len(stored)
            assert view.statistics.languages == Counter(analysis.lang for _, analysis in stored)
            assert view.statistics.holders == Counter(lang for _, each in stored for lang in each.languages)
        return {document.id: document for document, _ in stored}


@pytest.fixture(scope="session")
def kit():
    return Kit()


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr("clsearch.stores.cluster.connection.PAUSES", (0.01,) * 4)
    monkeypatch.setattr("clsearch.stores.cluster.store.GRACE_SECONDS", 0)


@pytest.fixture
def serve():
    """Starts a server on loopback. `answer(request)` gives a status and a body; the URL is returned."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, body = answer(self)
                self.send_response(status)
                self.send_header("content-type", "application/json" if body[:1] in b"{[" else "text/html")
                self.send_header("content-length", len(body))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_PUT = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def proxy(cluster, serve):
    """The real server behind `meddle(request, forward)`, which may change a request or its answer."""
    address = Address.parse(cluster)

    def forward(request):
        host, tls = urlsplit(address.urls[0]).netloc, address.tls()
        connection = HTTPSConnection(host, context=tls) if tls else HTTPConnection(host)
        headers = {"content-type": request.headers.get("content-type", "application/json"), **address.headers}
        connection.request(request.command, request.path, request.body, headers)
        reply = connection.getresponse()
        answer = reply.status, reply.read()
        connection.close()
        return answer

    return lambda meddle: serve(lambda request: meddle(request, forward))
