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

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_indexes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLSEARCH_STORE", str(tmp_path_factory.mktemp("default-store")))
        patch.delenv("CLSEARCH_INDEX", raising=False)
        patch.delenv("CLSEARCH_MODEL", raising=False)
        yield


@pytest.fixture(scope="session", params=["embedded"])
def store(request, tmp_path_factory):
    """Each kind of store in turn, as `Index` and `--store` take it."""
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
