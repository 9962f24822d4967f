"""The speed and the quality of `match` and `compare`.

python benchmarks/requirements.py DATA --peer PYTHON     2,000 against 2,000, beside sentence-transformers
python benchmarks/requirements.py DATA --size 20000      time and peak memory
python benchmarks/requirements.py DATA --quality match   ASVS, cdn.tsv and the tests' variants
python benchmarks/requirements.py DATA --quality sts
"""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import peer
import timing
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from clsearch import Document
from clsearch.evaluation.similarity import PairTable, evaluate_similarity
from clsearch.lexicon import load_encoder
from clsearch.requirements.matching import match

VARIANTS = Path(__file__).parent.parent / "tests/requirements/variants.tsv"
PEER_SAMPLE = 1_500  # texts


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def documents(rows, column):
    return [Document(row["id"], row[column]) for row in rows]


def is_training_chapter(id):
    return int(id.partition(".")[0]) % 2 == 1


def cdn_pairs(data):
    """Each pair once, unless its labels disagree. A requirement's variants share a side of the split."""
    labels = defaultdict(set)
    for row in table(data / "requirements/cdn.tsv"):
        labels[tuple(sorted((row["text1"].strip(), row["text2"].strip())))].add(row["label"])
    pairs = [(*pair, *found) for pair, found in labels.items() if len(found) == 1]
    places = {text: place for place, text in enumerate(sorted({text for pair in labels for text in pair}))}
    links = np.array(
        [[places[first], places[second]] for first, second, label in pairs if label != "neutral"]
    )
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(len(places), len(places)))
    is_training = connected_components(graph, directed=False)[1] % 2 == 0
    return [(*pair, any(is_training[places[text]] for text in pair[:2])) for pair in pairs]


def firsts(left, right):
    """The best pair of each left requirement, and the id that MiniLM's cosine puts first."""
    best = {pair.left.id: pair for pair in reversed(match(left, right).pairs)}
    ours, theirs = (load_encoder(peer.MINILM).encode([each.text for each in side]) for side in (left, right))
    return best, {
        each.id: right[place].id for each, place in zip(left, (ours @ theirs.T).argmax(1), strict=True)
    }


def shares(name, hits):
    held_out = [hit for id, hit in hits.items() if not is_training_chapter(id)]
    print(f"  {name}: {np.mean(list(hits.values())):.3f} (even chapters {np.mean(held_out):.3f})")


def asvs(data):
    old, new, rows = (table(data / f"requirements/asvs/{name}.tsv") for name in ("v4.0.3", "v5.0.0", "links"))
    links = defaultdict(set)
    for row in rows:
        links[row["v4_id"]].add(row["v5_id"])
    for lang in ("de", "ru", "en"):
        print(f"ASVS 4 ({lang}) to ASVS 5 (en), a linked requirement first")
        best, plain = firsts(documents(old, lang), documents(new, "en"))
        shares("match", {id: id in best and best[id].right.id in linked for id, linked in links.items()})
        shares("MiniLM", {id: plain[id] in linked for id, linked in links.items()})
    for lang in ("de", "ru"):
        print(f"ASVS 4 ({lang}) to ASVS 4 (en)")
        best, plain = firsts(documents(old, lang), documents(old, "en"))
        right = {id: id in best and best[id].right.id == id for id in plain}
        shares("first", right)
        for relation in ("duplicate", "conflict"):
            shares(
                f"first, as a {relation}",
                {id: hit and best[id].relation == relation for id, hit in right.items()},
            )
        shares("first by MiniLM", {id: found == id for id, found in plain.items()})


def cdn(data):
    """All texts are matched with a copy of themselves. A pair that is not listed is not a duplicate."""
    pairs = cdn_pairs(data)
    texts = sorted({text for pair in pairs for text in pair[:2]})
    sides = ([Document(str(place), text) for place, text in enumerate(texts)] for _ in range(2))
    found = {(pair.left.text, pair.right.text): pair.relation for pair in match(*sides).pairs}
    vectors = dict(zip(texts, load_encoder(peer.MINILM).encode(texts), strict=True))
    cosines = np.array([vectors[pair[0]] @ vectors[pair[1]] for pair in pairs])
    called = np.array([found.get(pair[:2], "") for pair in pairs])
    labels, is_training = (np.array([pair[column] for pair in pairs]) for column in (2, 3))

    def f1(said, part):
        wanted = labels[part] == "duplicate"
        return 2 * (said[part] & wanted).sum() / (said[part].sum() + wanted.sum())

    threshold = max(np.arange(0.5, 1, 0.01), key=lambda each: f1(cosines >= each, is_training))
    for name, part in (("all", np.ones(len(pairs), bool)), ("held out", ~is_training)):
        print(f"cdn.tsv, {name}: {part.sum():,} pairs")
        for system, said in (
            ("match", called == "duplicate"),
            (f"MiniLM from {threshold:.2f}", cosines >= threshold),
        ):
            rates = (f"{label} {said[part & (labels == label)].mean():.3f}" for label in sorted(set(labels)))
            print(f"  {system}: F1 {f1(said, part):.3f}; called duplicate, by label: {', '.join(rates)}")
        rates = (
            f"{label} {(called == 'conflict')[part & (labels == label)].mean():.3f}"
            for label in sorted(set(labels))
        )
        print(f"  match, called conflict, by label: {', '.join(rates)}")


def variants():
    rows = [row | {"id": str(number)} for number, row in enumerate(table(VARIANTS))]
    print("Variants: share called duplicate (odd rows, which were not fitted on)")
    for left in ("original", "de", "ru"):
        results = []
        for right in ("original", "reworded", "changed", "narrowed")[left == "original" :]:
            pairs = match(documents(rows, left), documents(rows, right)).pairs
            said = {
                pair.left.id
                for pair in pairs
                if pair.left.id == pair.right.id and pair.relation == "duplicate"
            }
            hits = [row["id"] in said for row in rows]
            results.append(f"{right} {np.mean(hits):.2f} ({np.mean(hits[1::2]):.2f})")
        print(f"  {left} against: {', '.join(results)}")


def sts(data):
    for name in ("sts17/en-de.test", "sts17/en-en.test", "stsb/en-de.dev", "stsb/en-ru.dev"):
        found = evaluate_similarity([PairTable.read(data / f"sts/{name}.tsv")], ["ists", "cosine"])
        print(f"{name}:", ", ".join(f"{each.measure} {each.spearman:.4f}" for each in found), flush=True)


def workload(data, size):
    """Distinct texts: real requirements as far as they reach, then news, which has more rare words."""
    old = table(data / "requirements/asvs/v4.0.3.tsv")
    english = [row["en"] for row in old + table(data / "requirements/asvs/v5.0.0.tsv")]
    english += [row["text"] for row in table(data / "requirements/pure.tsv")]
    english += [row[column] for row in table(data / "requirements/cdn.tsv") for column in ("text1", "text2")]
    english, news = list(dict.fromkeys(english)), table(data / "parallel/wmtnews.de-en.tsv")
    left = [row[lang] for lang in ("de", "ru") for row in old] + english[2000:] + [row["de"] for row in news]
    right = english[:2000] + [row["en"] for row in news]
    sides = [list(dict.fromkeys(side))[:size] for side in (left, right)]
    if min(map(len, sides)) < size:
        raise SystemExit(f"the data has fewer than {size:,} texts a side")
    return sides


def speed(data, size, python):
    sides = workload(data, size)
    with tempfile.TemporaryDirectory() as folder:
        for name, texts in zip(("left.csv", "right.csv"), sides, strict=True):
            with Path(folder, name).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        ours = timing.clsearch("match", Path(folder, "left.csv"), Path(folder, "right.csv"), "--json")
    print(f"match, {size:,} against {size:,}: {ours.seconds:.1f} s, {ours.gigabytes:.2f} GB")
    if python:
        texts = sides[0] + sides[1]
        sample = random.Random(0).sample(texts, min(PEER_SAMPLE, len(texts)))
        encoded = peer.encode(python, peer.MINILM, sample)
        theirs = encoded.start + encoded.seconds * sum(map(len, texts)) / sum(map(len, sample))
        print(
            f"sentence-transformers: {theirs:.1f} s ({encoded.start:.1f} s to start; {len(sample):,} texts, "
            f"scaled up by characters; its search not counted). Ratio {theirs / ours.seconds:.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", metavar="PYTHON", help="a Python that has sentence-transformers")
    parser.add_argument("--size", type=int, default=2_000, help="requirements on each side")
    parser.add_argument("--quality", choices=["match", "sts"])
    arguments = parser.parse_args()
    if arguments.quality == "match":
        asvs(arguments.data)
        cdn(arguments.data)
        variants()
    elif arguments.quality == "sts":
        sts(arguments.data)
    else:
        speed(arguments.data, arguments.size, arguments.peer)


if __name__ == "__main__":
    main()
