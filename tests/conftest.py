"""Shared fixtures. Tests run the real MiniLM model, which the first run downloads."""

import json
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass

import pytest
from hypothesis import settings

from clsearch import Index, read
from clsearch.cli.demo import SAMPLE

NO_SERVER = "CLSEARCH_TEST_URL names no server; try `scripts/server.py run opensearch-3.5.0 -- pytest`"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_indexes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLSEARCH_STORE", str(tmp_path_factory.mktemp("default-store")))
        patch.delenv("CLSEARCH_INDEX", raising=False)
        patch.delenv("CLSEARCH_MODEL", raising=False)
        yield


def pytest_addoption(parser):
    parser.addoption(
        "--engine", action="store_true", help="run only the tests that need a server, which must be there"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--engine"):
        return
    if not os.environ.get("CLSEARCH_TEST_URL"):
        raise pytest.UsageError(f"--engine: {NO_SERVER}")
    items[:] = [item for item in items if item.get_closest_marker("engine") or "cluster" in item.fixturenames]


def pytest_configure(config):
    config.addinivalue_line("markers", "engine: runs on a real Elasticsearch or OpenSearch")


@pytest.fixture(scope="session")
def cluster():
    """The URL of a server for tests to fill. It never comes from a variable that a user may have set."""
    return os.environ.get("CLSEARCH_TEST_URL") or pytest.skip(NO_SERVER)


@pytest.fixture(scope="session", params=["embedded", pytest.param("cluster", marks=pytest.mark.engine)])
def store(request, tmp_path_factory):
    """Each kind of store in turn, as `Index` and `--store` take it."""
    if request.param == "cluster":
        return request.getfixturevalue("cluster")
    return str(tmp_path_factory.mktemp("store"))


@pytest.fixture
def index(store):
    """An index that does not exist yet, on each store."""
    return Index(store, f"test-{uuid.uuid4().hex}", model="minilm")


@pytest.fixture(scope="session")
def sample_index(store):
    """The bundled sample, on each store. Tests only read it."""
    index = Index(store, f"sample-{uuid.uuid4().hex}", model="minilm")
    assert not index.add(read([SAMPLE / "documents.jsonl"])).problems
    return index


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`, on an empty embedded store, with MiniLM."""

    def run(*arguments, stdin=None, **variables):
        environment = os.environ | {"CLSEARCH_STORE": str(tmp_path / "store"), "CLSEARCH_MODEL": "minilm"}
        done = subprocess.run(
            [sys.executable, "-m", "clsearch", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=environment | variables,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    return run
