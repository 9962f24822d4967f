"""The peer: sentence-transformers on PyTorch, run by the Python of an environment that has it."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LABSE = "sentence-transformers/LaBSE"


@dataclass(frozen=True)
class Encoded:
    start: float
    """Seconds from starting the process to its first vector."""
    seconds: float
    """For the texts alone."""
    vectors: np.ndarray
    owners: np.ndarray
    """The text that each vector belongs to."""


def encode(python, model, texts, passages=False):
    """With `passages`, each text is cut into windows that fill the model, and every window is encoded."""
    with tempfile.TemporaryDirectory() as folder:
        job = {"model": model, "texts": list(texts), "passages": passages, "started": time.time()}
        Path(folder, "job.json").write_text(json.dumps(job))
        subprocess.run([python, "-P", __file__, folder], check=True, stderr=subprocess.DEVNULL)
        with np.load(Path(folder, "result.npz")) as result:
            return Encoded(*result["times"].tolist(), result["vectors"], result["owners"])


def _work(folder):
    from sentence_transformers import SentenceTransformer

    job = json.loads((folder / "job.json").read_text())
    try:
        model = SentenceTransformer(job["model"], device="cpu", local_files_only=True)
    except OSError:  # only the first run pays for the download
        model = SentenceTransformer(job["model"], device="cpu")
    model.encode(["start"])
    ready = time.time()
    pieces = [_windows(model, text) if job["passages"] else [text] for text in job["texts"]]
    vectors = model.encode([piece for each in pieces for piece in each], normalize_embeddings=True)
    times = [ready - job["started"], time.time() - ready]
    owners = np.repeat(np.arange(len(pieces)), [len(each) for each in pieces])
    np.savez(folder / "result.npz", times=times, vectors=vectors, owners=owners)


def _windows(model, text):
    spans = model.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    cuts = [start for start, _ in spans[:: model.max_seq_length - 2]] or [0]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
