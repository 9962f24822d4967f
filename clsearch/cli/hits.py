"""Hits and their evidence, for a person to read."""

from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from clsearch.cli.output import console, printable
from clsearch.retrieval.hits import Hit, Passage
from clsearch.retrieval.ists import UNRELATED

_TERMS, _PHRASES = 6, 3
_PASSAGE_CHARACTERS = 320


def print_hits(hits: Sequence[Hit]) -> None:
    out = console()
    if not hits:
        out.print("No document matches.")
    elif all(hit.ists < UNRELATED for hit in hits):
        out.print("Nothing in the index is similar. These are merely the nearest.\n")
    for rank, hit in enumerate(hits, 1):
        date = (
            (hit.document.date or "undated") + " (may be later)" if hit.date_uncertain else hit.document.date
        )
        details = ", ".join(printable(each) for each in (hit.lang, date, hit.group) if each)
        heading = (
            (f"{hit.score:.2f}  ", "bold cyan"),
            (printable(hit.id), "bold"),
            f"  {printable(hit.title)}".rstrip(),
        )
        out.print(Text.assemble(f"{rank}. ", *heading, (f"  [{details}]", "dim")))
        with out.capture() as evidence:
            out.print(_evidence(hit))
        print("".join(line.rstrip() + "\n" for line in evidence.get().splitlines()))


def _evidence(hit: Hit) -> Table:
    evidence = hit.evidence
    rows = {
        "ISTS": f"{hit.ists:.2f}: " + ", ".join(f"{name} {value:.2f}" for name, value in hit.parts.items()),
        "terms": ", ".join(map(str, evidence.terms[:_TERMS])),
        "phrases": ", ".join(map(str, evidence.phrases[:_PHRASES])),
        "query": _quote(evidence.query_passage),
        "document": _quote(evidence.passage),
    }
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, value in rows.items():
        if value:
            table.add_row(f"   {label}", printable(value))
    return table


def _quote(passage: Passage | None) -> str:
    if passage is None:
        return ""
    text = (
        passage.text if len(passage.text) <= _PASSAGE_CHARACTERS else passage.text[:_PASSAGE_CHARACTERS] + "…"
    )
    return f"{text} (page {passage.page})" if passage.page else text
