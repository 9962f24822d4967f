import csv

import openpyxl
import pytest
from lxml import html

from clsearch import ClsearchError, Document
from clsearch.cli.demo import SAMPLE
from clsearch.reports.matches import has_additions, match_page, match_workbook
from clsearch.reports.sheets import Sheet, to_xlsx
from clsearch.requirements.matching import match
from clsearch.requirements.reading import read_requirements
from clsearch.requirements.verdicts import read_reviews

DOOR = "The door shall unlock within 500 ms."
SLOW = "The door shall unlock within 5 s."
HOSTILE = '=SUM(A1) <script>alert("x")</script> [bold] \x1b[2J shall be shown.'


def write(path, *rows, header=("id", "text")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def rows_of(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path)["Matches"].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def type_verdicts(path, verdicts):
    rows = [row | {"verdict": verdicts.get(row["left"])} for row in rows_of(path)]
    if path.suffix == ".csv":
        return write(path, *(row.values() for row in rows), header=rows[0])
    book = openpyxl.load_workbook(path)
    for number, row in enumerate(rows, 2):
        book["Matches"].cell(number, list(row).index("verdict") + 1, row["verdict"])
    return book.save(path)


def test_the_sample_as_json_with_an_exit_status(cli):
    files = SAMPLE / "lastenheft.de.csv", SAMPLE / "requirements.en.csv"
    result = cli("match", *files, "--json", "--fail-on", "conflict")
    pairs = {(pair["left"], pair["right"]): pair for pair in result.json["pairs"]}
    assert (result.status, result.json["headings"]) == (3, ["K-0"])
    assert pairs["K-1", "R-11"]["relation"] == "duplicate"
    assert pairs["K-2", "R-12"]["differences"][0]["right"] == "at least 25 l/min"


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_verdicts_last_until_the_text_changes(cli, tmp_path, ending):
    out = tmp_path / f"matches.{ending}"
    write(
        tmp_path / "new.csv",
        ("007", SLOW),
        ("1.10", "The door shall not unlock within 500 ms."),
        ("=1", HOSTILE),
    )
    write(tmp_path / "old.csv", ("R1", DOOR), header=("Nr", "Wortlaut"))
    arguments = "match", "new.csv", "old.csv", "--right-field", "text=Wortlaut", "--out", out
    assert cli(*arguments).status == 0
    guard = "'" * (ending == "csv")
    assert [row["left"] for row in rows_of(out)] == ["007", "1.10", f"{guard}=1"]
    assert rows_of(out)[2]["left_text"].startswith(f"{guard}=SUM")

    type_verdicts(out, {"007": "unrelated", "1.10": "ask Anna", f"{guard}=1": "accepted"})
    write(tmp_path / "new.csv", ("=1", HOSTILE), ("1.10", DOOR), ("renamed", SLOW))
    again = cli(*arguments, "--fail-on", "conflict")
    assert (again.status, "changed or gone: 1" in again.err) == (0, True)
    assert [each.verdict.verdict for each in read_reviews(out)] == ["accepted", "unrelated"]
    assert "ask Anna" in [each.verdict.verdict for each in read_reviews(out.with_stem("matches.old-1"))]
    assert [row["status"] for row in rows_of(out)] == ["new", "duplicate", "new"]


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=SUM(A1)", "{=A1}", "<r><t>x</t></r>", "https://example.com", "007"]
    (tmp_path / "a.xlsx").write_bytes(to_xlsx([Sheet("A", {"text": 9}, [[text] for text in texts])]))
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx")["A"]["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]


def test_the_page_marks_differences_and_runs_nothing():
    found = match([Document("<b>", SLOW), Document("2", HOSTILE), Document("3", DOOR)], model="minilm")
    page = html.fromstring(match_page(found, "<script>"))
    assert page.xpath("//td//mark[@class='clash']/text()") == ["within 5 s", "within 500 ms"]
    assert not page.xpath("//script")
    assert '<script>alert("x")</script>' in page.text_content()


def test_one_file_is_matched_with_itself_unless_an_index_is_named(cli, tmp_path):
    write(tmp_path / "old.csv", ("R1", DOOR))
    write(tmp_path / "new.csv", ("N1", SLOW), ("N2", HOSTILE))
    assert cli("index", "old.csv").status == 0
    alone = cli("match", "new.csv")
    assert "0 conflict" in alone.out
    assert "[bold] \\x1b[2J" in alone.out
    assert "number: within 5 s ↔ within 500 ms" in cli("match", "new.csv", "--index", "default").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["new.csv", "--out", "new.csv"], "overwrite an input"),
        (["new.csv", "--out", "out.docx"], ".xlsx"),
        (["new.csv", "--top", "0"], "from 1 to"),
        (["new.csv", "--against-index"], "index"),
    ],
)
def test_bad_input_gets_one_line(cli, tmp_path, arguments, message):
    write(tmp_path / "new.csv", ("N1", DOOR))
    result = cli("match", *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_a_sheet_tells_what_would_be_lost_by_writing_it_anew(tmp_path):
    path = tmp_path / "matches.xlsx"
    path.write_bytes(match_workbook(match([Document("1", DOOR), Document("2", DOOR)], model="minilm")))
    assert not has_additions(path)
    for change in (lambda book: book.create_sheet("Notes")["A1"], lambda book: book["Matches"]["L1"]):
        book = openpyxl.load_workbook(path)
        change(book).value = "mine"
        book.save(tmp_path / "edited.xlsx")
        assert has_additions(tmp_path / "edited.xlsx")
    write(tmp_path / "customer.csv", ("R1", DOOR))
    with pytest.raises(ClsearchError, match="no sheet that `match` wrote"):
        has_additions(tmp_path / "customer.csv")


def test_a_table_in_a_document_gives_its_ids_and_not_its_attributes(tmp_path):
    rows = [("S-5", DOOR, "High"), ("S-20", SLOW, "Very low"), ("S-21", "It shall weigh this.", "5 kg")]
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    (tmp_path / "spec.html").write_text(f"<table>{cells}</table>")
    first, second, third = read_requirements(tmp_path / "spec.html")[0]
    assert [(first.id, first.text), (second.id, second.text)] == [("S-5", DOOR), ("S-20", SLOW)]
    assert "5 kg" in third.text
