"""The forecaster of Khakimova et al. (2020): a biLSTM and a linear layer over word2vec vectors of titles.

The vectors are trained here, by gensim. The network runs in the Python of an environment that has PyTorch.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

DIMENSION = 300  # the paper's
HIDDEN = 32  # the paper tried 4 to 128, and does not say which was best
WORDS = 20
EPOCHS, BATCH = 10, 64
VALIDATION = 0.15  # of the labelled titles; they pick the epoch


def forecast(python, cases):
    """A case is all titles so far, the places and labels of those to learn from, and the places to score."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (titles, known, labels, asked) in enumerate(cases):
            vectors, words = _embed(titles)
            arrays = {"vectors": vectors, "known": words[known], "labels": labels, "asked": words[asked]}
            np.savez(Path(folder, f"{number}.npz"), **arrays)
        subprocess.run([python, "-P", __file__, folder], check=True)
        return [np.load(Path(folder, f"{number}.npy")) for number in range(len(cases))]


def _embed(titles):
    """Vectors, of which row 0 pads, and the rows of each title's words."""
    from gensim.models import Word2Vec

    texts = [re.findall(r"\w+", title.lower())[:WORDS] for title in titles]
    space = Word2Vec(texts, vector_size=DIMENSION, sg=1, min_count=2, epochs=15, workers=1, seed=0).wv
    words = np.zeros((len(texts), WORDS), np.int64)
    for row, text in zip(words, texts, strict=True):
        known = [space.key_to_index[word] + 1 for word in text if word in space]
        row[: len(known)] = known
    scaled = (space.vectors - space.vectors.mean(axis=0)) / space.vectors.std() / 3
    return np.vstack([np.zeros((1, DIMENSION), np.float32), scaled]), words


def _train_and_score(vectors, known, labels, asked):
    import torch
    from torch import nn

    torch.manual_seed(0)
    vectors, known, labels, asked = map(torch.from_numpy, (vectors, known, labels.astype(np.float32), asked))
    lstm, linear = nn.LSTM(DIMENSION, HIDDEN, batch_first=True, bidirectional=True), nn.Linear(2 * HIDDEN, 1)
    optimiser, loss = torch.optim.Adam([*lstm.parameters(), *linear.parameters()]), nn.BCEWithLogitsLoss()

    def logits(words):
        lengths = (words > 0).sum(dim=1).clamp(min=1)
        packed = nn.utils.rnn.pack_padded_sequence(vectors[words], lengths, True, enforce_sorted=False)
        return linear(torch.cat(tuple(lstm(packed)[1][0]), dim=1))[:, 0]

    held_out, training = torch.randperm(len(known)).tensor_split([int(VALIDATION * len(known))])
    epochs = []
    for _ in range(EPOCHS):
        for batch in training[torch.randperm(len(training))].split(BATCH):
            optimiser.zero_grad()
            loss(logits(known[batch]), labels[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            epochs.append((loss(logits(known[held_out]), labels[held_out]).item(), logits(asked).numpy()))
    return min(epochs, key=lambda epoch: epoch[0])[1]


if __name__ == "__main__":
    for path in Path(sys.argv[1]).glob("*.npz"):
        np.save(path.with_suffix(".npy"), _train_and_score(**np.load(path)))
