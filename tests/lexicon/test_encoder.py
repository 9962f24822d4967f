import errno
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from clsearch import ClsearchError, Document, Index
from clsearch.lexicon import load_encoder
from clsearch.lexicon.models import LABSE, MINILM, building, fetch
from clsearch.progress import silent

TEXTS = ["pump", "Laufrad", "рабочее колесо", "The impeller is cast from a titanium alloy.", "lang " * 400]
PEER = os.environ.get("CLSEARCH_TEST_PEER")
ENCODE = """
import json, sys
from sentence_transformers import SentenceTransformer
vectors = SentenceTransformer(sys.argv[1]).encode(json.load(sys.stdin), normalize_embeddings=True)
print(json.dumps(vectors.tolist()))
"""
DIE_BUILDING = """
import os, pathlib, sys
from clsearch.lexicon.models import building
with building(pathlib.Path(sys.argv[1])) as scratch:
    (scratch / "half").touch()
    os._exit(1)
"""


@pytest.mark.skipif(not PEER, reason="set CLSEARCH_TEST_PEER to a Python that has sentence-transformers")
@pytest.mark.parametrize("model", [MINILM, LABSE])
def test_it_agrees_with_sentence_transformers(model):
    done = subprocess.run(
        [PEER, "-c", ENCODE, model], input=json.dumps(TEXTS), text=True, capture_output=True, check=True
    )
    cosines = (np.array(json.loads(done.stdout)) * load_encoder(model).encode(TEXTS)).sum(axis=1)
    assert cosines.min() > 0.99


def test_a_vector_does_not_depend_on_its_batch():
    encoder = load_encoder("minilm")
    alone = np.concatenate([encoder.encode([text]) for text in TEXTS])
    assert (alone * encoder.encode(TEXTS)).sum(axis=1).min() > 0.999


def test_a_cached_model_needs_neither_the_hub_nor_pytorch():
    load_encoder("minilm")
    code = "from clsearch.lexicon import load_encoder; load_encoder('minilm').encode(['a'])"
    code += "; import sys; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], text=True, capture_output=True, check=True
    ).stdout.split()
    assert not {"huggingface_hub", "torch"} & set(modules)


def test_a_local_folder_stands_in_for_the_same_model(tmp_path):
    folder = fetch(MINILM, ["*.json", "*model.safetensors"], silent)
    Index(tmp_path, model="minilm").add([Document("a", "A pump.")])
    local = Index(tmp_path, model=folder)
    with local.store.reading() as view:
        assert local.lexicon(view).model == str(folder.resolve())


def test_a_missing_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CLSEARCH_CACHE", str(tmp_path))
    with pytest.raises(ClsearchError, match="does not exist"):
        load_encoder(str(tmp_path / "absent"))


def names(folder):
    return {path.name for path in folder.iterdir() if path.suffix != ".lock"}


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), ClsearchError)],
)
def test_a_failed_build_leaves_nothing(tmp_path, fault, seen):
    with pytest.raises(seen), building(tmp_path / "model") as scratch:
        (scratch / "half").touch()
        raise fault
    assert not names(tmp_path)


@pytest.mark.parametrize("following", ["model", "words"])
def test_the_next_build_clears_up_after_a_killed_one(tmp_path, following):
    subprocess.run([sys.executable, "-c", DIE_BUILDING, tmp_path / "model"], check=False)
    assert names(tmp_path) == {"model.partial"}
    with building(tmp_path / following) as scratch:
        (scratch / "whole").touch()
        with building(tmp_path / "inner"):  # it must leave a build that is under way alone
            pass
    assert (names(tmp_path), names(tmp_path / following)) == ({following, "inner"}, {"whole"})


def test_a_finished_download_clears_up_after_a_killed_one(tmp_path, monkeypatch):
    (blobs := tmp_path / "blobs").mkdir()
    for name in ("weights", "weights.1.incomplete", "under-way.2.incomplete"):
        (blobs / name).touch()
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path / "snapshots/main")
    fetch(MINILM, ["*"], silent)
    assert names(blobs) == {"weights", "under-way.2.incomplete"}


def test_weights_that_were_cut_short_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("CLSEARCH_CACHE", str(tmp_path / "cache"))
    source = fetch(MINILM, ["*.json"], silent)
    copy = shutil.copytree(source, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    (copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ClsearchError, match="copy or download the model again"):
        load_encoder(str(copy))
