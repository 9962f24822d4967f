import io

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from clsearch.formats import read_document

WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
OPEN = " ".join(
    f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "style", "text", "fo")
)


def hidden(document):
    return [document.text[start:end] for start, end in document.hidden]


def pdf(*pages, **settings):
    """A page is a list of (x, y, text), or a function that draws."""
    data = io.BytesIO()
    canvas = Canvas(data, **settings)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for line in page:
                canvas.drawString(*line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 0, 0, 595, 842)


def test_pdf_hyphens_and_pages(save):
    first = [
        "A well-known filter limits con-",
        "tamination at the well-",
        "known Ein-",
        "und Ausgang of the im-",
    ]
    page = [(50, 700 - 14 * at, line) for at, line in enumerate(first)]
    document, problems = read_document(
        save("p.pdf", pdf([*page, (300, 30, "1")], [(50, 700, "peller.")], [], [(50, 700, "End.")]))
    )
    assert document.text.startswith(
        "A well-known filter limits contamination at the well-known Ein- und Ausgang of the impeller."
    )
    assert [document.page_at(document.text.index(word)) for word in ("Ausgang", "peller", "End")] == [1, 2, 4]
    assert not problems


@pytest.mark.parametrize("order", [lambda line: line[0], lambda line: -line[0], lambda line: -line[1]])
def test_two_columns_read_in_order_however_they_are_drawn(save, order):
    lines = [
        (x, 700 - 14 * n, f"line {n} of the {side} column goes on and on")
        for x, side in [(50, "left"), (310, "right")]
        for n in range(6)
    ]
    title = (150, 760, "A title that runs across both of the columns")
    document, _ = read_document(save("p.pdf", pdf([title, *sorted(lines, key=order)])))
    assert document.text.split() == " ".join(text for _, _, text in [title, *lines]).split()


def test_pdf_hidden_text(save):
    def draw(canvas):
        canvas.drawString(50, 700, "plain")
        canvas.rect(40, 590, 200, 30, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(50, 650, "white words")
        canvas.drawString(50, 600, "on black")
        canvas.setFillGray(0)
        canvas.setFontSize(1)
        canvas.drawString(50, 500, "tiny words")

    assert hidden(read_document(save("p.pdf", pdf(draw)))[0]) == ["white words", "tiny words"]


def test_scans_and_passwords_are_reported(save, load):
    text = [(50, 700, "Pumps")]
    (document,), (problem,) = load(save("p.pdf", pdf(scan, text, scan, scan)))
    assert "pages 1, 3-4 are scanned" in problem
    assert (document.page_at(0), document.metadata) == (2, {"unread_pages": [1, 3, 4]})
    assert "a scan with no text" in load(save("p.pdf", pdf(scan)))[1][0]
    assert "encrypted" in load(save("p.pdf", pdf(text, encrypt="secret")))[1][0]


def test_a_page_of_glyph_numbers_is_unread(save, load):
    def glyphs(canvas):
        canvas.addLiteral("BT /F1 12 Tf 50 700 Td (" + r"\021\022\023\024 " * 20 + ") Tj ET")

    (document,), (problem,) = load(save("p.pdf", pdf([(50, 700, "Pumps")], glyphs)))
    assert document.text == "Pumps" and "page 2 is" in problem


def test_docx(save):
    body = """<p><r><t>The ﬁl</t></r><ins><r><t>ter</t></r></ins><del><r><delText>old</delText></r></del>
        <r><footnoteReference id="2"/></r></p>
        <tbl><tr><tc><p><r><t>a</t></r></p></tc>
        <tc><tcPr><shd fill="000080"/></tcPr><p><r>
        <rPr><color val="FFFFFF"/></rPr><t>b</t></r></p></tc></tr></tbl>
        <p><r><br type="page"/></r><r><lastRenderedPageBreak/><t>Next </t></r><r>
        <rPr><vanish/></rPr><t>gone </t></r>
        <r><rPr><rStyle val="Pale"/></rPr><t>white </t></r><r><rPr><sz val="2"/></rPr><t>tiny</t></r></p>"""
    parts = {
        "word/document.xml": f"<document {WORD}><body>{body}</body></document>",
        "word/footnotes.xml": f'<footnotes {WORD}><footnote id="2"><p><r>'
        "<t>Note.</t></r></p></footnote></footnotes>",
        "word/styles.xml": f'<styles {WORD}><style styleId="Pale"><rPr>'
        '<color val="FFFFFF"/></rPr></style></styles>',
    }
    document, _ = read_document(save("p.docx", parts))
    assert document.text == "The filter\n\nNote.\n\na\tb\n\nNext gone white tiny"
    assert document.page_starts == (0, document.text.index("Next"))
    assert hidden(document) == ["gone white tiny"]


def test_odt(save):
    content = f"""<office:document-content {OPEN}><office:automatic-styles>
        <style:style style:name="T1"><style:text-properties fo:color="#ffffff"/></style:style>
        </office:automatic-styles>
        <office:body><office:text><text:tracked-changes><text:p>deleted</text:p></text:tracked-changes>
        <text:p>One<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Note.</text:p>
        </text:note-body></text:note><text:s/>pump.</text:p><text:soft-page-break/>
        <text:p>Two <text:span text:style-name="T1">white</text:span></text:p>
        </office:text></office:body></office:document-content>"""
    document, _ = read_document(save("p.odt", {"content.xml": content}))
    assert document.text == "One pump.\n\nNote.\n\nTwo white"
    assert (document.page_starts, hidden(document)) == ((0, document.text.index("Two")), ["white"])


def test_html(save):
    page = """<html lang="ru-RU"><title>Насос</title><style>.x {display: none}
        @media print {p {color: #fff}}</style>
        <script>var a</script><p>Насос по<b>даёт</b>\n масло &amp; воду <span class=x>тайно</span></p>
        <table><tr><td><p>a</p><td bgcolor=navy style="color: white">b</table><p style="font-size:0">мелко"""
    document, _ = read_document(save("p.html", page.encode("cp1251")))
    assert document.text == "Насос подаёт масло & воду тайно\n\na\tb\n\nмелко"
    assert (document.title, document.lang, hidden(document)) == ("Насос", "ru", ["тайно", "мелко"])


def test_html_loses_and_joins_no_words(save):
    page = "<html><body><details><summary>one</summary>two</details>three</body></html><p>four"
    assert read_document(save("p.html", page))[0].text.split() == ["one", "two", "three", "four"]


def test_deep_markup_is_refused(save, load):
    assert "nested deeper" in load(save("p.html", "<div>" * 5000 + "a"))[1][0]
    assert "nested deeper" in load(save("p.reqif", "<a>" * 5000 + "</a>" * 5000))[1][0]


def test_xml_never_reads_another_file(save, load):
    other = save("other.txt", "private")
    xml = (
        f'<!DOCTYPE d [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
        f"<document {WORD}><p><r><t>a&x;</t></r></p></document>"
    )
    documents, (problem,) = load(save("p.docx", {"word/document.xml": xml}))
    assert not documents and "declares entities" in problem
