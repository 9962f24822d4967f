import gzip
import io
import subprocess
import sys

import pytest

from clsearch.cli.reading import read_options
from clsearch.errors import ClsearchError
from clsearch.formats import limits, read, read_document, read_text


def test_a_file_has_one_id_however_it_is_named(save, load, tmp_path, monkeypatch):
    path, namesake = save("a/thesis.txt", "one"), save("b/thesis.txt", "two")
    monkeypatch.chdir(path.parent)
    ids = {load(name)[0][0].id for name in (path, ".", "thesis.txt", "../a", tmp_path)}
    assert ids == {read_document("thesis.txt")[0].id} != {load(namesake)[0][0].id}
    assert [document.id for document in load(tmp_path, path, id_root=tmp_path)[0]] == [
        "a/thesis.txt",
        "b/thesis.txt",
    ]


def test_a_folder_reports_what_it_cannot_read(save, load, tmp_path):
    for name in (
        "good.md",
        ".hidden",
        "~$lock.docx",
        "photo.png",
        "bad.pdf",
        "bad.docx",
        "bad.xlsx",
        "bad.parquet",
    ):
        save(name, "# Pumps")
    save("empty.txt", "")
    save("cut.txt.gz", gzip.compress(b"pump " * 99)[:-9])
    (tmp_path / "loop").symlink_to(tmp_path)
    (document,), problems = load(tmp_path, tmp_path / "missing")
    assert document.title == "Pumps"
    names = [problem.removeprefix(f"{tmp_path}/").partition(":")[0] for problem in problems]
    assert names == [
        "bad.docx",
        "bad.parquet",
        "bad.pdf",
        "bad.xlsx",
        "cut.txt.gz",
        "empty.txt",
        "photo.png",
        "missing",
    ]


@pytest.mark.parametrize("text", ["\ufeffﬁlter con-\r\ntamination\u200b\n", "Ã©Ã© ¤¤ ╬╬ ðŸ \x07\x1b§§ñÑñÑ"])
def test_plain_text_stays_untouched(save, text):
    path = save("p.txt", text)
    assert read_document(path)[0].text == read_text(path, keep_bom=True) == text
    assert read_text(path) == text.removeprefix("\ufeff")


@pytest.mark.parametrize(
    ("piped", "text"), [("Hello, pump", "Hello, pump"), ('{"text": "a"}', "a"), ("id;text\n1;a", "a")]
)
def test_standard_input(monkeypatch, load, piped, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    assert load("-")[0][0].text == text


def test_a_name_or_a_text_that_only_looks_special(save, load, tmp_path, monkeypatch):
    save("~draft.txt", "PKW: example.org/password/reset")
    monkeypatch.chdir(tmp_path)
    assert load(".")[0][0].text.startswith("PKW")


def test_one_bad_byte_costs_only_its_record(save, load):
    documents, (problem,) = load(save("p.csv", "text\nKühlöl\n".encode() + b"bad \xff\n"))
    assert [document.text for document in documents] == ["Kühlöl"] and "p.csv:3" in problem


def test_nothing_to_read_is_an_error_that_names_the_file(save):
    with pytest.raises(ClsearchError, match=r"p\.txt: it holds no text"):
        read_document(save("p.txt", " \n"))


def test_limits(save, load, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARS", limits.MB)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    assert "limit of 1 MB" in load(save("p.txt", "a " * limits.MB))[1][0]
    assert "limit of 1 MB" in load(save("p.jsonl", "a " * limits.MB))[1][0]
    assert "limit of 1 MB" in load(save("p.docx", {"word/document.xml": "a " * limits.MB}))[1][0]
    assert "times its size" in load(save("p.csv.gz", gzip.compress(b"\n" * 80 * limits.MB)))[1][0]


def test_progress_ends_at_the_total(save):
    seen = []
    list(read([save("a.txt", "one"), save("b.csv", "text\na\n")], progress=lambda *step: seen.append(step)))
    assert seen == sorted(seen) and seen[-1] == (10, 10)


def test_options_are_checked():
    assert read_options(["Text = Wortlaut"]).fields == {"text": "Wortlaut"}
    for bad in ({"field": ["text"]}, {"date_order": "ymd"}, {"encoding": "nonsense"}):
        with pytest.raises(ClsearchError):
            read_options(**bad)


def test_importing_loads_no_reader():
    code = "import sys, clsearch.cli.reading; assert not {'lxml', 'pypdfium2', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
