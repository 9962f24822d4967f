import datetime
import gzip

import openpyxl
import pyarrow.parquet
import pytest

from clsearch.document import Document
from clsearch.errors import ClsearchError
from clsearch.formats import read_table

PUMPS = [
    Document(
        "007", "Die Pumpe fördert Öl, nicht Wasser.", date="2020-06-13", metadata={"cpc": ["F04D", "F04B"]}
    ),
    Document("101", "Das Gehäuse ist groß."),
]
SEMICOLONS = (
    'ID;Beschreibung;Datum;CPC\n007;Die Pumpe fördert Öl, nicht Wasser.;13.06.2020;"F04D; F04B"\n'
    "101;Das Gehäuse ist groß.;;\n"
)


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS.encode(),
        SEMICOLONS.encode("utf-8-sig"),
        SEMICOLONS.encode("utf-16"),
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.replace("\n", "\r\n").encode(),
        SEMICOLONS.replace("\n", "\r").encode(),
        SEMICOLONS.replace(";", "\t").replace("\t F", "; F").encode(),
        f"sep=;\n{SEMICOLONS}".encode(),
        f"Anforderung\nStand:;Juni, 2020\n;;;\n{SEMICOLONS}\n;;;\n".encode(),
        gzip.compress(SEMICOLONS.encode()),
    ],
)
def test_a_table_as_people_save_it(save, load, content):
    assert load(save("p.csv", content)) == (PUMPS, [])


def test_windows_1251_after_a_long_ascii_start(save, load):
    content = (
        "id,text\n"
        + "".join(f"{n},{'pump ' * 200}\n" for n in range(400))
        + "r,Датчик тока должен работать\n"
    )
    assert load(save("p.csv", content.encode("cp1251")))[0][-1].text == "Датчик тока должен работать"


def test_quotation_marks_in_an_unquoted_tsv_are_text(save):
    rows = read_table(save("p.tsv", 'de\ten\n"Ja\t"Yes," he said\nTitel\ttitle"\n'))
    assert [row.cells for row in rows] == [
        {"de": '"Ja', "en": '"Yes," he said'},
        {"de": "Titel", "en": 'title"'},
    ]


def test_broken_rows_are_reported(save, load):
    path = save("p.csv", 'id,text\n1,a\n2,b, c\n3,d\n4,"e\n5,f\n')
    documents, problems = load(path)
    assert [document.id for document in documents] == ["1", "3"]
    assert any("p.csv:3: it has 3 cells" in problem for problem in problems)
    assert any("p.csv:5: a quotation mark is not closed" in problem for problem in problems)
    with pytest.raises(ClsearchError, match=r"p\.csv:"):
        list(read_table(path))


def test_one_column_keeps_its_commas(save, load):
    assert load(save("p.csv", "Text\nStop, then start.\nGo, go.\n"))[0][0].text == "Stop, then start."


def test_unknown_columns_are_named_with_field(save, load):
    path = save("p.csv", "Nr,Wortlaut,Text\n1,Die Pumpe,x\n")
    (document,), _ = load(path, fields={"text": "wortlaut"})
    assert document == Document("1", "Die Pumpe", metadata={"original_Text": "x"})
    assert "--field id=Kennung names none" in load(path, fields={"id": "Kennung"})[1][0]
    assert "'Nr', 'Wortlaut' with --field text=NAME" in load(save("q.csv", "Nr,Wortlaut\n1,a\n"))[1][0]


def test_an_empty_sheet_does_not_hide_why_a_workbook_is_unread(workbook, load):
    assert "--field text=NAME" in load(workbook(A=[["Nr", "Wortlaut"], [1, "a"]]))[1][0]


def test_a_workbook_with_a_cover_sheet(workbook, load):
    rows = [[], [None, "Lastenheft"], [None, "ID", "Text", "Datum", "CPC"]]
    rows += [
        [None, "007", PUMPS[0].text, datetime.date(2020, 6, 13), "F04D\nF04B"],
        [None, 101, PUMPS[1].text],
    ]
    documents, problems = load(workbook(Cover=[["Version", 2]], Pumps=rows))
    assert (documents, problems) == (PUMPS, [])
    assert documents[1].location.endswith("p.xlsx[Pumps]:5")


def test_sheets_are_sources_of_their_own(workbook, load):
    path = workbook(A=[["id", "text"], ["REQ-1", "a"]], B=[["id", "text"], ["REQ-1", "b"]])
    assert [document.source for document in load(path)[0]] == [f"{path}#A", f"{path}#B"]
    assert [document.text for document in load(path, sheet="b")[0]] == ["b"]


def test_a_stray_cell_far_out_is_refused(tmp_path, load):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD90000"] = "text"
    book.save(tmp_path / "p.xlsx")
    assert "XFD90000" in load(tmp_path / "p.xlsx")[1][0]


def test_ods(save, load):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{cell.format(a)}{cell.format(b)}</table:table-row>"
        for a, b in [("Код", "Текст"), ("007", "Насос")]
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}>"
        f'<table:table table:name="S">{rows}</table:table></office:document-content>'
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<m/>",
        "content.xml": content,
    }
    assert load(save("p.ods", parts)) == ([Document("007", "Насос")], [])


def test_parquet(tmp_path, load):
    cells = {"id": ["007", "101"], "text": [document.text for document in PUMPS]}
    cells |= {"date": [datetime.date(2020, 6, 13), None], "cpc": [["F04D", "F04B"], None]}
    pyarrow.parquet.write_table(pyarrow.table(cells), tmp_path / "p.parquet")
    assert load(tmp_path / "p.parquet") == (PUMPS, [])
