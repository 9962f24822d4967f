"""Work done once per distinct word, at the speed of a dictionary look-up."""

from collections.abc import Callable, Iterable

CAPACITY = 1_000_000
"""Entries; about 150 MB. A full memo starts again, and soon holds the common words once more."""


class Memo(dict[str, bytes]):
    """Packed records by word. Joined, they are a NumPy array, and no Python code runs for a known word."""

    def __init__(self, compute: Callable[[str], bytes]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> bytes:
        if len(self) >= CAPACITY:
            self.clear()
        packed = self[word] = self._compute(word)
        return packed

    def join(self, words: Iterable[str]) -> bytes:
        return b"".join(map(self.__getitem__, words))
