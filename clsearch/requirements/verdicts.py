"""Verdicts typed into an output sheet, found again by the texts that they were given for."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats import read_table
from clsearch.requirements.results import Verdict

_UNDO = re.compile(
    r"^'(?=\s*[=+\-@＝＋－＠])"
)  # the apostrophe that keeps a cell of a CSV file from being a formula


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
        cells = {name.lower(): _UNDO.sub("", str(value)) for name, value in row.cells.items()}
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


class Finder:
    """Finds the requirement that a review was given for: by its text, and by its id among equal texts."""

    def __init__(self, documents: Iterable[tuple[int, Document]]) -> None:
        self._places: dict[str, list[tuple[int, Document]]] = defaultdict(list)
        for place, document in documents:
            self._places[digest(document)].append((place, document))

    def find(self, text_digest: str, id: str, besides: int | None = None) -> int | None:
        found = [each for each in self._places.get(text_digest, []) if each[0] != besides]
        named = [each for each in found if each[1].id == id]
        return (named or found)[0][0] if found else None
