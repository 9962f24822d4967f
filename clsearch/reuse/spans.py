"""Sets of characters, given as spans."""

from collections.abc import Iterable

from clsearch.document import Span


def merged(spans: Iterable[Span], reach: int = 0) -> list[Span]:
    """In order, with those joined that overlap or lie within `reach` of each other."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + reach:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def covered(spans: Iterable[Span]) -> int:
    """How many characters lie in at least one span."""
    return sum(end - start for start, end in merged(spans))
