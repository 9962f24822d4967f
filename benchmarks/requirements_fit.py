"""Fits the factors by which `match` tells a duplicate from a near miss, and prints them for judge.py.

    python benchmarks/requirements_fit.py DATA

It sees only the training parts that benchmarks/requirements.py defines, the STS benchmark's training part,
and the even rows of the tests' variants.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from requirements import VARIANTS, cdn_pairs, is_training_chapter, table
from sklearn.linear_model import LogisticRegression

from clsearch import Document
from clsearch.lexicon import Lexicon
from clsearch.lexicon.models import MINILM
from clsearch.progress import silent
from clsearch.requirements.differences import Kind
from clsearch.requirements.judge import CLOSE, Batch, Evidence
from clsearch.requirements.prepared import Prepared

# How much each kind of example counts, however many there are of it.
WITHIN = {
    "cdn duplicate": 2.0,
    "cdn conflict": 1.2,
    "same": 1.0,
    "changed": 1.0,
    "narrowed": 0.4,
    "asvs other": 0.7,
    "neighbours": 0.7,
}
ACROSS = {
    "asvs same": 3.2,
    "asvs other": 0.8,
    "sts same": 1.0,
    "sts other": 0.7,
    "same": 1.4,
    "changed": 1.2,
    "narrowed": 0.4,
}
USED = {
    "WITHIN": ("distance", "size", "uncovered", "rewording"),
    "ACROSS": ("distance", "size", "uncovered"),
}


def examples(data: Path) -> Iterator[tuple[str, str, str]]:
    for first, second, label, is_training in cdn_pairs(data):
        if is_training and label != "neutral":
            yield first, second, f"cdn {label}"
    rows = [row for row in table(data / "requirements/asvs/v4.0.3.tsv") if is_training_chapter(row["id"])]
    for row, other in product(rows, rows):
        for lang in ("de", "ru", "en"):
            yield row[lang], other["en"], "asvs same" if other is row else "asvs other"
    for row, other in pairwise(table(data / "requirements/pure.tsv")):
        yield row["text"], other["text"], "neighbours"
    english = table(data / "sts/stsb/en-en.train.tsv")
    near_misses = [
        at
        for at, row in enumerate(english)
        if 1.5 <= float(row["score"]) <= 3.4 and len(row["sentence2"]) < 90
    ]
    for lang, places in (("de", near_misses[::12]), ("ru", near_misses[6::12])):
        translated = table(data / f"sts/stsb/en-{lang}.train.tsv")
        for at in places:
            yield translated[at]["sentence2"], english[at]["sentence2"], "sts same"
            yield translated[at]["sentence2"], english[at]["sentence1"], "sts other"
    for row in table(VARIANTS)[::2]:
        same = [row[name] for name in ("original", "reworded", "de", "ru")]
        for place, text in enumerate(same):
            yield from ((text, other, "same") for other in same[place + 1 :])
            yield from ((text, row[name], name) for name in ("changed", "narrowed"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    firsts, seconds, kinds = zip(*examples(parser.parse_args().data), strict=True)
    places = {text: place for place, text in enumerate(dict.fromkeys(firsts + seconds))}
    prepared = Prepared.of([[Document("", text) for text in places]], Lexicon(), MINILM, silent)
    left, right = (np.array([places[text] for text in side]) for side in (firsts, seconds))
    batch, languages = Batch(prepared, left, right), np.array([each.lang for each in prepared.statements])
    is_open = [  # to the factors, because no rule has decided it
        batch.scores[pair] >= CLOSE
        and all(each.kind == Kind.WORDING for each in batch.judge(pair).differences)
        for pair in range(len(kinds))
    ]
    is_within = languages[left] == languages[right]
    for name, shares, fits in (("WITHIN", WITHIN, is_within), ("ACROSS", ACROSS, ~is_within)):
        pairs = [pair for pair in np.flatnonzero(fits & is_open) if kinds[pair] in shares]
        sizes = Counter(kinds[pair] for pair in pairs)
        model = LogisticRegression(C=3, max_iter=1000).fit(
            [[getattr(batch.evidence(pair), field) for field in USED[name]] for pair in pairs],
            [kinds[pair].endswith(("same", "duplicate")) for pair in pairs],
            [400 * shares[kinds[pair]] / sizes[kinds[pair]] for pair in pairs],
        )
        factors = dict(zip(("constant", *USED[name]), [*model.intercept_, *model.coef_[0]], strict=True))
        print(name, "=", Evidence(*(round(float(factors.get(field, 0)), 2) for field in Evidence._fields)))


if __name__ == "__main__":
    main()
