"""The speed of `align` beside embedding every sentence, and the time and memory of `check` on a thesis.

python benchmarks/reuse.py DATA --peer PYTHON [--store STORE]

DATA holds reuse/paraplag, reuse/pan13 and reuse/translated-*. STORE is an index of paraplag/collection.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peer

from clsearch.formats.pan import read_pairs, read_stored
from clsearch.text import analyse

# How many suspicious texts of each set are aligned, with all their sources.
SETS = {"paraplag/essays2": 4, "pan13": 60, "translated-ru": 92, "translated-de": 92}
BATCH = 32  # the peer's default
PAGE = 2_000  # characters


def command(*arguments):
    """Seconds and peak gigabytes of one run, from a cold process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "clsearch", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"clsearch {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


def time_alignment(folder, count, scratch):
    """Our seconds, and the distinct sentences of the same texts."""
    pairs = read_pairs(folder / "pairs")
    names = sorted({pair.suspicious for pair in pairs})
    chosen = set(random.Random(0).sample(names, min(count, len(names))))
    pairs = [pair for pair in pairs if pair.suspicious in chosen]
    (scratch / "pairs").write_text("".join(f"{pair.suspicious} {pair.source}\n" for pair in pairs))
    seconds, _ = command(
        "align", folder, "--pairs", scratch / "pairs", "--out", scratch / "out", "--model", "labse"
    )
    files = {("susp", pair.suspicious) for pair in pairs} | {("src", pair.source) for pair in pairs}
    texts = [read_stored(folder / part, name).text for part, name in files]
    sentences = {text[start:end] for text in texts for start, end in analyse(text).sentences.tolist()}
    return len(pairs), seconds, sorted(sentences)


def batches(sentences, count):
    """Whole batches of like length, as the peer would form them from all the sentences: no extra padding."""
    ordered = sorted(sentences, key=len)
    starts = [(2 * place + 1) * (len(ordered) - BATCH) // (2 * count) for place in range(count)]
    return [sentence for start in starts for sentence in ordered[start : start + BATCH]]


def compare_alignment(options, scratch):
    print(
        f"The peer embeds {options.batches * BATCH} sentences of each set; its time is scaled by characters."
    )
    print("Both times include starting the process. A text in several pairs is embedded once.")
    for name, count in SETS.items():
        pairs, ours, sentences = time_alignment(
            options.data / "reuse" / name, options.texts or count, scratch
        )
        line = f"{name}: {pairs} pairs, {len(sentences):,} sentences; align {ours:.1f} s"
        if options.peer:
            sample = batches(sentences, options.batches)
            encoded = peer.encode(options.peer, peer.LABSE, sample)
            theirs = encoded.start + encoded.seconds * sum(map(len, sentences)) / sum(map(len, sample))
            line += f"; LaBSE on every sentence {theirs:.0f} s; {theirs / ours:.1f} times as fast"
        print(line, flush=True)


def time_thesis(options, scratch):
    """ParaPlag's essays end to end: a hard case, since nearly every sentence has a source to align."""
    essays = sorted((options.data / "reuse/paraplag/essays1/susp").iterdir())
    text = "\n\n".join(path.read_text("utf-8") for path in essays)
    for pages in (options.pages // 10, options.pages):
        (scratch / "thesis.txt").write_text(text[: pages * PAGE], "utf-8")
        seconds, memory = command(
            "check", scratch / "thesis.txt", "--store", options.store, "--report", scratch / "report.html"
        )
        print(f"check, {pages} pages: {seconds:.1f} s, {memory:.2f} GB", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", metavar="PYTHON", help="one that has sentence-transformers")
    parser.add_argument("--store", help="time `check` against this index, in place of `align`")
    parser.add_argument("--batches", type=int, default=4, help="that the peer embeds, of each set")
    parser.add_argument("--texts", type=int, help="suspicious texts of each set")
    parser.add_argument("--pages", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (time_thesis if options.store else compare_alignment)(options, Path(scratch))


if __name__ == "__main__":
    main()
