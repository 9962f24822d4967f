"""Encoders turn words and sentences into vectors that are close across languages."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from clsearch.errors import ClsearchError
from clsearch.extras import require
from clsearch.lexicon.models import NO_MODEL, building, cache_folder, fetch, model_name
from clsearch.lexicon.vectors import Vectors, unit
from clsearch.machine import cores
from clsearch.progress import Progress, silent

_BATCH_TOKENS = 512  # larger batches fall out of the processor's cache


class Encoder(Protocol):
    def pool(self, texts: Sequence[str]) -> Vectors:
        """The model's own row for each text. Text past the model's window is not read."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """The same, at unit length."""
        return unit(self.pool(texts))


_loaded: dict[Path, Encoder] = {}
_loading = threading.Lock()


def load_encoder(model: str, progress: Progress = silent) -> Encoder:
    """One encoder a process for each model. Only its first load ever touches the network."""
    model = model_name(model)
    if model == NO_MODEL:
        raise ClsearchError(
            "this needs an encoder, and the index has none; `clsearch reindex --model` adds one"
        )
    folder = cache_folder(model) / "int8"
    with _loading:
        if folder not in _loaded:
            if not folder.exists():
                _prepare(model, folder, progress)
            converted = (folder / "model.bin").exists()
            _loaded[folder] = QuantisedEncoder(folder) if converted else TorchEncoder(model)
        return _loaded[folder]


def _prepare(model: str, folder: Path, progress: Progress) -> None:
    """Leaves the folder empty for a model that only sentence-transformers can run."""
    from clsearch.lexicon.convert import convert, recipe

    with building(folder) as scratch:
        if scratch is None:
            return
        how = recipe(fetch(model, ["*.json"], progress))
        source = fetch(model, ["*.json", "*model.safetensors"], progress) if how else None
        if (
            how
            and source
            and all((source / part / "model.safetensors").exists() for part in ("", how["dense"] or ""))
        ):
            progress(f"Converting {model} to 8 bits (once)", 0, None)
            convert(source, scratch, how)
        else:
            TorchEncoder.download(model)


class QuantisedEncoder(Encoder):
    """A BERT model in 8 bits on CTranslate2: several times as fast as PyTorch on a CPU."""

    def __init__(self, folder: Path) -> None:
        from concurrent.futures import ThreadPoolExecutor

        import ctranslate2
        from tokenizers import Tokenizer

        self._recipe = json.loads((folder / "recipe.json").read_bytes())
        self._threads = ThreadPoolExecutor(cores())
        # One batch a core is faster than all cores on one batch.
        loading = self._threads.submit(
            ctranslate2.Encoder, str(folder), inter_threads=cores(), intra_threads=1
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._recipe["max_tokens"])
        self._model = loading.result()

    def pool(self, texts: Sequence[str]) -> Vectors:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        room = min(_BATCH_TOKENS, sum(map(len, ids)) // cores() + 1)
        batches: list[list[int]] = []
        for place in sorted(range(len(ids)), key=lambda place: -len(ids[place])):
            if not batches or len(batches[-1]) * len(ids[batches[-1][0]]) >= room:
                batches.append([])
            batches[-1].append(place)
        vectors = np.empty((len(ids), self._recipe["dimension"]), np.float32)
        results = self._threads.map(self._run, ([ids[place] for place in batch] for batch in batches))
        for batch, result in zip(batches, results, strict=True):
            vectors[batch] = result
        return vectors

    def _run(self, batch: list[list[int]]) -> Vectors:
        output = self._model.forward_batch(batch)
        if self._recipe["pooling"] == "dense":
            return np.array(output.pooler_output)
        states = np.array(output.last_hidden_state)
        if self._recipe["pooling"] == "cls":
            return states[:, 0]
        return np.stack([state[: len(ids)].mean(axis=0) for state, ids in zip(states, batch, strict=True)])


class TorchEncoder(Encoder):
    """Any model that sentence-transformers loads, on a GPU if there is one."""

    def __init__(self, model: str, *, local: bool = True) -> None:
        library = require("sentence_transformers", "sentence-transformers")
        try:
            self._model = library.SentenceTransformer(model, local_files_only=local)
        except (OSError, ValueError) as error:
            raise ClsearchError(f"cannot load the model {model}: {str(error).splitlines()[0]}") from error

    @classmethod
    def download(cls, model: str) -> None:
        cls(model, local=False)

    def pool(self, texts: Sequence[str]) -> Vectors:
        return self._model.encode(list(texts), batch_size=128, show_progress_bar=False)
