"""Verdicts typed into an output sheet, found again by the texts that they were given for."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats import read_table
from clsearch.requirements.results import Verdict

_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")  # the apostrophe that `write_csv` adds


@dataclass(frozen=True, eq=False)
class Review:
    """One row of an earlier sheet."""

    ids: tuple[str, str]
    digests: tuple[str, str]
    """One is empty for a requirement that had no counterpart."""
    verdict: Verdict


def digest(document: Document | None) -> str:
    """Of the text, however it is spaced. It starts with a letter, so no spreadsheet makes it a number."""
    if document is None:
        return ""
    words = " ".join(document.text.split()).encode(errors="replace")
    return "k" + hashlib.blake2b(words, digest_size=6).hexdigest()


def key(left: Document | None, right: Document | None) -> str:
    return f"{digest(left)}/{digest(right)}"


def read_reviews(path: str | Path) -> list[Review]:
    """The rows of a CSV or XLSX file from `match` that have a verdict or a comment."""
    reviews: list[Review] = []
    if Path(path).is_file() and not Path(path).stat().st_size:
        return reviews
    for row in read_table(path):
        cells = {name.lower(): _FORMULA_GUARD.sub("", str(value)) for name, value in row.cells.items()}
        verdict = Verdict(cells.get("verdict", ""), cells.get("comment", ""))
        if verdict == Verdict():
            continue
        left, slash, right = cells.get("key", "").partition("/")
        if not slash:
            raise ClsearchError(
                f'{row.location}: this verdict has lost its "key" cell, which ties it to its texts; '
                "restore the cell, or write to another file"
            )
        reviews.append(Review((cells.get("left", ""), cells.get("right", "")), (left, right), verdict))
    return reviews


def locate(
    reviews: Sequence[Review], documents: Sequence[Document], left: range, right: range
) -> tuple[dict[tuple[int, int], Verdict], dict[int, Verdict]]:
    """The verdicts of pairs and of lone requirements, by places in `documents`. The sides may be one."""
    if not reviews:
        return {}, {}
    names = [name for each in reviews for name in zip(each.digests, each.ids, strict=True)]
    ours = _Finder(documents, left, names if left == right else names[::2])
    theirs = ours if left == right else _Finder(documents, right, names[1::2])
    of_pairs, of_lone = {}, {}
    # The later verdict wins, so that of a deleted row passes to its twin only if the twin has none.
    for review, one, other in sorted(
        zip(reviews, names[::2], names[1::2], strict=True),
        key=lambda each: ours.has(*each[1]) + theirs.has(*each[2]),
    ):
        here = ours.find(*one)
        there = theirs.find(*other, besides=here)
        if here is not None and there is not None:
            of_pairs[min(here, there), max(here, there)] = review.verdict
        elif not all(review.digests) and (alone := there if here is None else here) is not None:
            of_lone[alone] = review.verdict
    return of_pairs, of_lone


class _Finder:
    """Finds the requirement that a review was given for: by its text, and by its id among equal texts."""

    def __init__(
        self, documents: Sequence[Document], side: range, reviewed: Iterable[tuple[str, str]]
    ) -> None:
        """`reviewed` has a digest and an id for each. Equal texts whose ids have changed pair up in order."""
        self._ids: dict[str, dict[int, str]] = defaultdict(dict)
        for place in side:
            self._ids[digest(documents[place])][place] = documents[place].id
        earlier: dict[str, list[str]] = defaultdict(list)
        for text_digest, id in dict.fromkeys(reviewed):
            earlier[text_digest].append(id)
        self._renamed: dict[tuple[str, str], str] = {}
        for text_digest, ids in earlier.items():
            gone = [(text_digest, id) for id in ids if not self.has(text_digest, id)]
            new = [id for id in self._ids[text_digest].values() if id not in ids]
            self._renamed.update(zip(gone, new, strict=False))

    def has(self, text_digest: str, id: str) -> bool:
        return id in self._ids[text_digest].values()

    def find(self, text_digest: str, id: str, besides: int | None = None) -> int | None:
        ids, wanted = self._ids[text_digest], self._renamed.get((text_digest, id), id)
        places = [place for place in ids if place != besides]
        return next((place for place in places if ids[place] == wanted), places[0] if places else None)
