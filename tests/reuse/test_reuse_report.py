import os
import shutil
import subprocess

import lxml.html
import pypdfium2
import pytest

from clsearch import Document
from clsearch.reports.reuse import render_report
from clsearch.reuse import check, check_each

TITLE = "<script>document.title='run'</script>"


@pytest.fixture(scope="module")
def page(lexicon, texts):
    text = texts.essay(" ".join(texts.bees).replace("queen", "<b>quеen</b>"), f"«{' '.join(texts.glaciers)}»")
    sources = [
        Document("bees", " ".join(texts.translations["ru"]), TITLE, page_starts=(0,)),
        Document("ice", " ".join(texts.glaciers)),
    ]
    return render_report(check(Document("essay", text, page_starts=(0, 50)), against=sources, model=lexicon))


def test_text_stays_text_and_nothing_is_fetched(page):
    tree = lxml.html.fromstring(page)
    assert not tree.xpath("//script | //link | //*[@src] | //*[@class='excerpt']//b")
    assert {link[1:] for link in tree.xpath("//@href")} <= set(tree.xpath("//@id"))
    for shown in (TITLE, "<b>quеen</b>", "quеen (Cyrillic е)", "page 2", "Quotations", "not a verdict"):
        assert shown in tree.text_content()


def test_a_class_has_a_section_for_each_text(lexicon, texts):
    essays = [texts.source, Document("copy", texts.essay(texts.source.text))]
    tree = lxml.html.fromstring(render_report(check_each(essays, against=essays, model=lexicon)))
    assert tree.xpath("//section/@id") == ["d1", "d2"]


def test_it_prints_side_by_side(page, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    (tmp_path / "report.html").write_text(page, "utf-8")
    quiet = "--no-first-run --disable-background-networking --disable-component-update --disable-sync"
    flags = ["--headless", "--disable-gpu", "--disable-quic", *quiet.split()]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [f"--user-data-dir={tmp_path / 'profile'}", f"--print-to-pdf={tmp_path / 'report.pdf'}"]
    subprocess.run(
        [browser, *flags, (tmp_path / "report.html").as_uri()], check=True, capture_output=True, timeout=120
    )

    def place(word):
        for number, sheet in enumerate(pypdfium2.PdfDocument(tmp_path / "report.pdf")):
            words = sheet.get_textpage()
            if found := words.search(word).get_next():
                return number, words.get_charbox(found[0])[0] / sheet.get_width()
        raise AssertionError(f"{word} was not printed")

    (our_page, left), (their_page, right) = place("Honeybees"), place("Медоносные")
    assert our_page == their_page
    assert left < 0.5 < right
