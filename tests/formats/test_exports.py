import json

import pytest

INVERTED = {"Oil": [0], "flows": [1, 3], "and": [2]}
LITERATURE = {
    "ris.ris": "TY  - JOUR\nID  - p1\nTI  - Über Pumps\nAB  - Oil flows\n"
    "  and flows\nPY  - 2020\nDO  - 10.1000/AB\n"
    "N1  - References: Lee (1999) , https://doi.org/10.1000/CD;\nKim (2001)\nER  - \n",
    "wos.txt": "FN Export\nVR 1.0\nPT J\nTI Über\n   Pumps\n"
    "AB Oil flows and flows\nCR Lee, 1999, DOI 10.1000/CD\n"
    "   Kim, 2001\nPD SPR\nPY 2020\nDI 10.1000/AB\nUT p1\nER\n\nEF\n",
    "wos-tabs.txt": "PT\tTI\tAB\tCR\tPY\tDI\tUT\n"
    "J\tÜber Pumps\tOil flows and flows\tLee, DOI 10.1000/CD; Kim\t2020\t10.1000/AB\tp1\t\n",
    "scopus.csv": "Title,Year,DOI,Abstract,References,EID\n"
    'Über Pumps,2020,10.1000/AB,Oil flows and flows,"Lee, 10.1000/CD, (1999); Kim, (2001)",p1\n',
    "bibtex.bib": '@article{p1, title={{\\"U}ber {Pumps}}, abstract="Oil flows and flows", year=2020,\n'
    "doi={10.1000/AB}, references={Lee, 10.1000/CD; Kim}}",
    "aminer.txt": json.dumps(
        {"id": "p1", "title": "Über Pumps", "year": 2020, "doi": "10.1000/AB", "references": ["10.1000/CD"]}
        | {"indexed_abstract": {"InvertedIndex": INVERTED}}
    ),
    "openalex.json": json.dumps(
        {"id": "p1", "title": "Über Pumps", "publication_year": 2020, "doi": "https://doi.org/10.1000/AB"}
        | {"referenced_works": ["10.1000/CD"], "abstract_inverted_index": INVERTED}
    ),
}


@pytest.mark.parametrize("name", LITERATURE)
def test_every_database_gives_the_same_paper(save, load, name):
    (paper,), problems = load(save(name, LITERATURE[name]))
    assert (paper.id, paper.title, paper.text, paper.date) == (
        "p1",
        "Über Pumps",
        "Oil flows and flows",
        "2020",
    )
    assert (paper.metadata["doi"], paper.references, problems) == ("10.1000/ab", ("10.1000/cd",), [])


def test_aminer_network(save, load):
    papers, _ = load(
        save("p.txt", "#*Pumps\n#t1999\n#index1\n\n#*Valves\n#t2001\n#index2\n#%1\n#!They close.\n")
    )
    assert [(p.id, p.text, p.date, p.references) for p in papers] == [
        ("1", "Pumps", "1999", ()),
        ("2", "They close.", "2001", ("1",)),
    ]


def test_a_broken_bibtex_entry_costs_only_itself(save, load):
    (paper,), (problem,) = load(
        save("p.bib", "@book{a, title={Open\n@book{b, title={5% \\& more}, year=2020, month=jun}")
    )
    assert (paper.text, paper.date) == ("5% & more", "2020-06") and "p.bib:1" in problem


def test_lens(save, load):
    content = (
        "#,Jurisdiction,Display Key,Lens ID,Publication Date,"
        "Title,Abstract,Simple Family Members,CPC Classifications\n"
    )
    content += "1,EP,EP 1 A1,002-2,2020-06-03,Pump,It pumps.,002-2;;001-1,F04D29/22;;F04B1/00\n"
    (patent,), _ = load(save("p.csv", content))
    assert (patent.id, patent.text, patent.date) == ("EP 1 A1", "It pumps.", "2020-06-03")
    assert (patent.metadata["family"], patent.metadata["cpc"]) == ("001-1", ["F04D29/22", "F04B1/00"])


def test_espacenet(save, load):
    content = (
        "Espacenet search results\nQuery: pump\n\n"
        "No;Title;Publication number;CPC;Publication date;Family number\n"
    )
    content += '1;Pump;"EP1A1\nEP1B1";"F04D29/22 (EP,US)\nF04B1/00 (EP)";"2020-06-03\n2022-01-05";012345\n'
    (patent,), _ = load(save("p.csv", content))
    assert (patent.id, patent.text, patent.date) == ("EP1A1", "Pump", "2020-06-03")
    assert (patent.metadata["family"], patent.metadata["cpc"]) == ("012345", ["F04D29/22", "F04B1/00"])


def test_claims_added_to_an_espacenet_list_are_read(save, load):
    content = "Title,Publication number,Family number,Claims\nPump,EP1A1,1,A pump.\n"
    assert load(save("p.csv", content))[0][0].text == "A pump."


def test_a_work_in_press_has_no_date(save, load):
    (paper,), problems = load(save("p.ris", "TY  - JOUR\nTI  - Pumps\nPY  - in press\nER  - \n"))
    assert (paper.date, problems) == (None, [])


def value(kind, definition, content="", attributes=""):
    return (
        f"<ATTRIBUTE-VALUE-{kind} {attributes}><DEFINITION>"
        f"<REF>{definition}</REF></DEFINITION>{content}</ATTRIBUTE-VALUE-{kind}>"
    )


REQIF = f"""<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"><CORE-CONTENT><REQ-IF-CONTENT>
<DATATYPES><ENUM-VALUE IDENTIFIER="e" LONG-NAME="Accepted"/></DATATYPES><SPEC-TYPES>
<D IDENTIFIER="t" LONG-NAME="ReqIF.Text"/><D IDENTIFIER="h" LONG-NAME="ReqIF.ChapterName"/>
<D IDENTIFIER="i" LONG-NAME="ReqIF.ForeignID"/><D IDENTIFIER="s" LONG-NAME="Status"/></SPEC-TYPES>
        <SPEC-OBJECTS>
<SPEC-OBJECT IDENTIFIER="_2"><VALUES>{value("STRING", "i", attributes='THE-VALUE="007"')}
{value("XHTML", "t", "<THE-VALUE><div>It shall <b>not</b> leak.</div></THE-VALUE>")}
{value("ENUMERATION", "s", "<VALUES><REF>e</REF></VALUES>")}</VALUES></SPEC-OBJECT>
<SPEC-OBJECT IDENTIFIER="_1"><VALUES>{value("STRING", "h", attributes='THE-VALUE="Seals"')}</VALUES>
        </SPEC-OBJECT>
</SPEC-OBJECTS><SPEC-HIERARCHY><OBJECT><REF>_1</REF></OBJECT></SPEC-HIERARCHY></REQ-IF-CONTENT>
        </CORE-CONTENT></REQ-IF>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [("p.reqif", REQIF), ("p.reqifz", {"a/p.reqif": REQIF, "a.svg": ""})],
    ids=["plain", "zip"],
)
def test_reqif(save, load, name, content):
    (heading, requirement), problems = load(save(name, content))
    assert (heading.id, heading.text, heading.metadata["kind"]) == ("_1", "Seals", "heading")
    assert (requirement.id, requirement.text, requirement.metadata["Status"]) == (
        "007",
        "It shall not leak.",
        "Accepted",
    )
    assert not problems


def test_field_names_a_reqif_attribute(save, load):
    documents, problems = load(save("p.reqif", REQIF), fields={"text": "Status"})
    assert ([document.text for document in documents], problems) == (["Seals", "Accepted"], [])
