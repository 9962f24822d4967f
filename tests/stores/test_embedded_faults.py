"""Commands are stopped at seeded random moments. CLSEARCH_TEST_KILLS=20 makes it 100 kills in all."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from clsearch import Index, read
from clsearch.stores import open_store

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

KILLS = int(os.environ.get("CLSEARCH_TEST_KILLS", "1"))
COMMANDS = {
    "index": ["index", "later.jsonl"],
    "delete": ["delete", *(f"d{number}" for number in range(10, 60))],
    "reindex": ["reindex"],
    "influence": ["influence"],
    "lexicon": ["lexicon", "add", "glossary.csv"],
}
# Small batches make many commits and merges. The clock starts when the store is first locked for writing.
PROGRAM = """
import os, resource, sys
import clsearch.indexing
from clsearch.cli import main

clsearch.indexing._CHUNK_DOCUMENTS = clsearch.indexing._BATCH_DOCUMENTS = 8
def announce(event, arguments):
    if event == "open" and str(arguments[0]).endswith("writer.lock"):
        os.write(1, b"writing\\n")
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(os.environ.get("ROOM", -1)), -1))
sys.addaudithook(announce)
try:
    main()
finally:
    os.write(1, b"done\\n")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, kit):
    """Holds the input files, and the store `before` that every command starts from."""
    folder = tmp_path_factory.mktemp("faults")
    documents = [
        replace(each, date=str(2000 + number // 10), references=(f"d{number // 2}",))
        for number, each in enumerate(kit.documents(160))
    ]
    for name, some in {"first": documents[:80], "later": documents[60:]}.items():
        (folder / f"{name}.jsonl").write_text("\n".join(json.dumps(each.to_record()) for each in some))
    (folder / "glossary.csv").write_text("en,de\npump,Welle\nsteel wheel,Rad\n")
    Index(folder / "before", model="minilm").add(read([folder / "first.jsonl"]))
    return folder


def start(folder, command, fresh=True, **variables):
    if fresh:
        shutil.rmtree(folder / "store", ignore_errors=True)
        shutil.copytree(folder / "before", folder / "store")
    process = subprocess.Popen(
        [sys.executable, "-c", PROGRAM, *COMMANDS[command], "--store", "store"],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    process.stdout.readline()
    return process


def state(folder, kit):
    store = open_store(folder / "store")
    documents = kit.assert_consistent(store)
    assert Index(store).search("water pump")
    with store.reading() as view:
        terms = view.vocabulary()
        scores = {id: round(each.get("pagerank", 0), 6) for id, each in view.derived(documents).items()}
        return documents, dict(zip(terms.terms, terms.synsets, strict=True)), scores


def assert_nothing_lost(folder, kit, command):
    acknowledged = {f"d{number}" for number in range(80)}
    assert acknowledged.difference(COMMANDS[command]) <= state(folder, kit)[0].keys()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_killed_command_loses_nothing_and_a_rerun_finishes_it(folder, kit, command):
    process, began = start(folder, command), time.monotonic()
    assert "done\n" in iter(process.stdout.readline, "")
    seconds = time.monotonic() - began
    assert process.communicate() and process.returncode == 0
    finished, chance = state(folder, kit), random.Random(command)
    for _ in range(KILLS):
        process = start(folder, command)
        with suppress(subprocess.TimeoutExpired):
            process.wait(chance.uniform(0, seconds))
        process.kill()
        process.communicate()
        assert_nothing_lost(folder, kit, command)
        start(folder, command, fresh=False).communicate()
        assert state(folder, kit) == finished


@pytest.mark.parametrize(("command", "room"), [("index", 900_000), ("reindex", 700_000), ("lexicon", 50_000)])
def test_a_full_disk_gets_one_line_and_loses_nothing(folder, kit, command, room):
    process = start(folder, command, ROOM=str(room))
    *_, last = (errors := process.communicate()[1]).splitlines()
    assert process.returncode == 1
    assert last.startswith("error: ")
    assert "Traceback" not in errors
    assert_nothing_lost(folder, kit, command)
    process = start(folder, command, fresh=False)
    assert process.communicate() and process.returncode == 0


def test_ctrl_c_leaves_no_traceback(folder, kit):
    process = start(folder, "index")
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert_nothing_lost(folder, kit, "index")
