"""One vector for the whole of each text, however long."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clsearch.lexicon import Lexicon, load_encoder
from clsearch.lexicon.models import LABSE, MINILM, NO_MODEL, model_name
from clsearch.lexicon.vectors import Vectors, unit
from clsearch.progress import Progress, silent

_WINDOW = 400  # characters, which come to fewer than the 128 tokens that MiniLM reads
_STEP = 1_000  # pieces between two reports of progress


def sentence_model(lexicon: Lexicon, chosen: str | Path | None = None) -> str:
    """LaBSE is the better model for words, but MiniLM grades sentences better. Any other model does both."""
    if chosen:
        return model_name(chosen)
    return MINILM if lexicon.model in (LABSE, NO_MODEL) else lexicon.model


def sentence_vectors(model: str, texts: Sequence[str], progress: Progress = silent) -> Vectors:
    """The model's own vectors, not scaled to length 1. A long text gets the mean of its pieces'."""
    encoder = load_encoder(model, progress)
    rows: dict[str, int] = {}
    pieces = [[rows.setdefault(piece, len(rows)) for piece in _pieces(text)] for text in texts]
    distinct, encoded = list(rows), []
    for start in range(0, len(distinct), _STEP):
        encoded.append(encoder.pool(distinct[start : start + _STEP]))
        progress("Encoding sentences", min(start + _STEP, len(distinct)), len(distinct))
    vectors = np.concatenate(encoded)
    return np.stack([vectors[each[0]] if len(each) == 1 else vectors[each].mean(axis=0) for each in pieces])


def paired_cosines(vectors: Vectors) -> Vectors:
    """Between rows 0 and 1, 2 and 3, and so on."""
    scaled = unit(vectors)
    return np.einsum("ij,ij->i", scaled[::2], scaled[1::2])


def _pieces(text: str) -> list[str]:
    text = " ".join(text.split()).encode(errors="replace").decode()  # an argument may hold stray bytes
    if len(text) <= _WINDOW:
        return [text]
    count = len(text) // _WINDOW + 1
    return textwrap.wrap(text, min(len(text) // count + 30, _WINDOW))
