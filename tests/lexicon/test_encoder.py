import json
import os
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


def test_an_interrupted_conversion_is_not_taken_for_a_model(tmp_path):
    target = tmp_path / "model"
    with pytest.raises(KeyboardInterrupt), building(target) as scratch:
        (scratch / "half").touch()
        raise KeyboardInterrupt
    assert not target.exists()
    with building(target) as scratch:
        (scratch / "whole").touch()
    assert [path.name for path in target.iterdir()] == ["whole"]
