"""Matches as a table. It is laid out here, because rich would take longer over it than the matching does."""

import re
import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from clsearch.cli.output import printable

if TYPE_CHECKING:
    from clsearch.reports.sheets import Marked
    from clsearch.requirements.results import Matches

_COLOURS = {"conflict": "red", "duplicate": "green", "related": "yellow", "new": "blue"}
_WIDEST_ID = 24  # a longer one is shown whole, and pushes its own row along


def print_matches(found: "Matches", with_pairs: bool = True) -> None:
    if with_pairs:
        typer.echo("\n".join(_lines(found)) + "\n")
    counts = ", ".join(f"{count:,} {status}" for status, count in found.summary.items())
    skipped = f"; headings skipped: {len(found.headings):,}" if found.headings else ""
    typer.echo(f"{len(found.left):,} requirements: {counts}{skipped}")


def _lines(found: "Matches") -> Iterator[str]:
    from clsearch.reports.matches import entries, marked, sides

    both = found.left, found.right or found.left
    widths = [min(max(5, *(len(each.id) for each in side)), _WIDEST_ID) for side in both]

    def row(left: str, right: str, score: str, relation: str, text: "str | Marked") -> str:
        label = typer.style(f"{relation:<9}", _COLOURS.get(relation))
        start = f"{printable(left):<{widths[0]}}  {printable(right):<{widths[1]}}  {score:<5}  {label}  "
        return start + _shown(text, sum(widths) + 22)

    yield row("left", "right", "score", "relation", "text and differences")
    for entry in entries(found):
        best = entry.pairs[0].differences if entry.pairs else ()
        yield ""
        yield row(
            entry.document.id, "", "", "" if entry.pairs else entry.status, marked(entry.document.text, best)
        )
        for pair in entry.pairs:
            yield row("", pair.right.id, f"{pair.score:.3f}", pair.relation, sides(pair)[1])
            yield from (row("", "", "", "", f"· {difference}") for difference in pair.differences)
            if pair.review.verdict:
                yield row("", "", "", "", f"· verdict: {pair.review.verdict}")
    if unmatched := found.unmatched_right:
        yield ""
        yield from (row("", document.id, "", "unmatched", document.text) for document in unmatched)
    for group in found.groups:
        ids = ", ".join(member.id for member in group.members)
        yield ""
        yield printable(f"Duplicates of each other (weakest link {group.weakest:.3f}): {ids}")


def _shown(text: "str | Marked", indent: int) -> str:
    """Highlighted and wrapped for a terminal; elsewhere on one line, for grep."""
    from clsearch.reports.matches import CLASH

    if not sys.stdout.isatty():
        return printable(text)
    room, lines, used = max(shutil.get_terminal_size().columns - indent, 30), [""], 0
    for run, style in [(text, "")] if isinstance(text, str) else text.runs:
        for written, gap in re.findall(r"(\S*)(\s*)", run):
            word = printable(written)
            if lines[-1].endswith(" ") and used + len(word) > room:
                lines.append("")
                used = 0
            used += len(word) + bool(gap)
            if style and word:
                word = (
                    typer.style(word, "red", bold=True)
                    if style == CLASH
                    else typer.style(word, underline=True)
                )
            lines[-1] += word + " " * bool(gap)
    return f"\n{' ' * indent}".join(line.rstrip() for line in lines)
