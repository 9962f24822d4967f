"""Times each reader on generated files, at a usual size and at ten times that.

    python benchmarks/readers.py [--scale 1.0] [FORMAT ...]

Each file is read in a fresh process, so that the peak memory is the reader's own.
Writing the inputs needs the `dev` extra.
"""

import argparse
import csv
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from clsearch.errors import Problem
from clsearch.formats import read

WORDS = ["the", "pump", "shall", "deliver", "rated", "pressure", "Kühlmittel", "fließt", "durch", "das"]
Writer = Callable[[Path, int], None]


def texts(count: int, words: int = 150) -> Iterator[str]:
    chance = random.Random(0)
    for _ in range(count):
        yield " ".join(chance.choices(WORDS, k=words)).capitalize() + "."


def records(count: int, words: int = 150) -> Iterator[dict[str, str]]:
    for number, text in enumerate(texts(count, words)):
        yield {"id": f"R{number}", "title": text[:30], "date": f"{1990 + number % 30}-06-01", "text": text}


def templated(
    each: str, start: str = "", end: str = "", *, part: str | None = None, words: int = 150
) -> Writer:
    """A text file of one template per record, or a ZIP file that holds it as `part`."""

    def write(path: Path, count: int) -> None:
        content = start + "".join(each.format(**record) for record in records(count, words)) + end
        if part is None:
            path.write_text(content, encoding="utf-8")
        else:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(part, content)

    return write


def write_json(path: Path, count: int) -> None:
    path.write_text(json.dumps(list(records(count)), indent=1))


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, ["id", "title", "date", "text"], quoting=csv.QUOTE_ALL)
        table.writeheader()
        table.writerows(records(count))


def write_xlsx(path: Path, count: int) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "title", "date", "text"])
    for record in records(count, 20):
        sheet.append(list(record.values()))
    book.save(path)


def write_parquet(path: Path, count: int) -> None:
    from pyarrow import Table, parquet

    parquet.write_table(Table.from_pylist(list(records(count))), path)


def write_pdf(path: Path, pages: int) -> None:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path))
    for number, line in enumerate(texts(pages * 40, 12), 1):
        canvas.drawString(60, 780 - 16 * ((number - 1) % 40), line)
        if number % 40 == 0:
            canvas.showPage()
    canvas.save()


JSON_LINE = '{{"id": "{id}", "title": "{title}", "date": "{date}", "text": "{text}"}}\n'
REQUIREMENT = (
    '<SPEC-OBJECT IDENTIFIER="{id}"><VALUES><ATTRIBUTE-VALUE-XHTML>'
    "<DEFINITION><REF>ReqIF.Text</REF></DEFINITION>"
    "<THE-VALUE><div>{text}</div></THE-VALUE></ATTRIBUTE-VALUE-XHTML></VALUES></SPEC-OBJECT>"
)
# File name: the writer, and the usual count of records, paragraphs or pages.
CASES: dict[str, tuple[Writer, int]] = {
    "long.jsonl": (templated(JSON_LINE), 20_000),
    "short.jsonl": (templated(JSON_LINE, words=15), 100_000),
    "list.json": (write_json, 20_000),
    "table.csv": (write_csv, 20_000),
    "table.tsv": (templated("{id}\t{text}\n", "id\ttext\n"), 20_000),
    "table.xlsx": (write_xlsx, 5_000),
    "table.parquet": (write_parquet, 20_000),
    "papers.ris": (
        templated("TY  - JOUR\nID  - {id}\nTI  - {title}\nAB  - {text}\nPY  - 2020\nER  - \n"),
        5_000,
    ),
    "papers.wos": (templated("PT J\nTI {title}\nAB {text}\nPY 2020\nUT {id}\nER\n\n"), 5_000),
    "papers.aminer": (templated("#index {id}\n#* {title}\n#t 2020\n#% R0\n#! {text}\n\n"), 20_000),
    "papers.bib": (templated("@article{{{id},\ntitle={{{title}}},\nabstract={{{text}}}}}\n"), 2_000),
    "spec.reqif": (templated(REQUIREMENT, "<REQ-IF>", "</REQ-IF>", words=20), 2_000),
    "thesis.txt": (templated("{text}\n\n"), 600),
    "thesis.html": (templated("<p>{text}</p>"), 600),
    "thesis.docx": (
        templated("<p><r><t>{text}</t></r></p>", "<document>", "</document>", part="word/document.xml"),
        600,
    ),
    "thesis.odt": (
        templated("<p>{text}</p>", "<content><body>", "</body></content>", part="content.xml"),
        600,
    ),
    "thesis.pdf": (write_pdf, 200),
}


def generate(path: Path, count: int) -> None:
    CASES[path.name][0](path, count)


def measure(path: Path) -> tuple[float, float]:
    """Seconds, the reader's imports included, and the peak resident megabytes."""
    start = time.perf_counter()
    for item in read([path]):
        if isinstance(item, Problem):
            raise RuntimeError(str(item))
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each reader at a usual size and at ten times that.")
    parser.add_argument("formats", nargs="*", help="endings, such as csv or pdf (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size")
    arguments = parser.parse_args()
    print(
        "| file | records, paragraphs or pages | MB | seconds | peak MB |\n"
        "| --- | ---: | ---: | ---: | ---: |"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, usual) in CASES.items():
            path = Path(folder, name)
            if arguments.formats and path.suffix[1:] not in arguments.formats:
                continue
            for factor in (1, 10):
                count = max(1, round(usual * factor * arguments.scale))
                in_fresh_process(generate, path, count)
                seconds, peak = in_fresh_process(measure, path)
                size = path.stat().st_size / 1e6
                print(f"| {name} | {count:,} | {size:.1f} | {seconds:.2f} | {peak:.0f} |", flush=True)
            path.unlink()


if __name__ == "__main__":
    main()
