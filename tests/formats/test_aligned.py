import gzip
import json

import pytest

from clsearch.errors import ClsearchError
from clsearch.formats import ReadOptions
from clsearch.formats.aligned import read_aligned, read_glossary, read_parallel

WORDS = [{"ru": ["насос"], "en": ["pump"]}, {"ru": ["вода"], "en": ["water"]}]
ARTICLE = {"en": "The pump moves water.", "ru": "Насос качает воду."}
TBX = """<martif><text><body><termEntry><langSet xml:lang="de-DE"><tig><term>Laufrad</term></tig></langSet>
<langSet xml:lang="en"><tig><term>impeller</term></tig><tig><term>pump wheel</term></tig></langSet>
    </termEntry></body></text></martif>"""


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tbx", TBX, [{"de": ["Laufrad"], "en": ["impeller", "pump wheel"]}]),
        (
            "a.tsv",
            "ID\tDE\ten-GB\n1\tLaufrad\timpeller; pump wheel",
            [{"de": ["Laufrad"], "en": ["impeller", "pump wheel"]}],
        ),
        (
            "a.txt",
            "насос pump\nвода water",
            [{"ru": ["насос"], "en": ["pump"]}, {"ru": ["вода"], "en": ["water"]}],
        ),
        ("a.txt", "\ufeffheat pump = тепловой насос\r", [{"en": ["heat pump"], "ru": ["тепловой насос"]}]),
        (
            "a.csv",
            "насос,pump\nвода,water",
            [{"ru": ["насос"], "en": ["pump"]}, {"ru": ["вода"], "en": ["water"]}],
        ),
    ],
)
def test_glossary_files(save, name, content, expected):
    assert read_glossary(save(name, content)) == expected


def test_tmx_drops_formatting(save):
    unit = '<tu><tuv xml:lang="EN-US"><seg>A <bpt>&lt;b&gt;</bpt>pump</seg></tuv>'
    unit += '<tuv xml:lang="ru"><seg>Насос</seg></tuv></tu>'
    path = save("a.tmx", f"<tmx><body>{unit}</body></tmx>")
    assert list(read_parallel([path])) == [{"en": "A pump", "ru": "Насос"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Terms, June\n\nru\ten\nнасос\tpump\t\nвода\twater"),
        ("a.tsv", "#\tru\ten\n1\tнасос\tpump\n# checked\n2\tвода\twater"),
        ("a.csv", "Terms\nРусский;English\nнасос;pump\n;\nвода;water".encode("cp1251")),
        ("a.tsv", "ru\ten\nнасос\tpump\t0.9\nвода\twater\t0.8"),
        ("a.jsonl", '{"ru": "насос", "en": "pump"}\n{"en": "water", "note": "x", "ru": "вода"}'),
    ],
)
def test_a_glossary_as_people_save_it(save, name, content):
    assert read_glossary(save(name, content)) == WORDS


def test_the_first_row_of_a_word_list_is_an_entry_like_any(save):
    assert read_glossary(save("a.csv", "Sensor;Sensor"), ["de", "en"]) == [
        {"de": ["Sensor"], "en": ["Sensor"]}
    ]


def test_a_row_that_could_be_parted_two_ways_is_named(save):
    with pytest.raises(ClsearchError, match=r"a\.txt: line 3: it has 4 parts"):
        read_glossary(save("a.txt", "pump насос\nwater вода\nheat pump тепловой насос"))


def test_each_sheet_has_its_own_header(workbook):
    path = workbook(
        Cover=[["Version", 2], ["Author", "Lee"]],
        Machines=[["ru", "en"], ["насос", "pump"]],
        Fluids=[["en", "ru"], ["water", "вода"]],
    )
    assert read_glossary(path) == WORDS
    assert read_glossary(path, options=ReadOptions(sheet="fluids")) == WORDS[1:]


def test_an_encoding_can_be_named(save):
    options = ReadOptions(encoding="koi8-r")
    table = save("a.tsv", f"en\tru\n{ARTICLE['en']}\t{ARTICLE['ru']}".encode("koi8-r"))
    sides = [save(f"a.{lang}", text.encode("koi8-r")) for lang, text in ARTICLE.items()]
    assert read_aligned([table], options=options) == list(read_parallel(sides, options=options)) == [ARTICLE]
    with pytest.raises(ClsearchError, match=r"a\.tsv: line 2: .* not utf-8"):
        read_glossary(table, options=ReadOptions(encoding="utf-8"))


def test_a_damaged_file_is_named(save):
    with pytest.raises(ClsearchError, match=r"a\.tsv\.gz: it is damaged"):
        read_glossary(save("a.tsv.gz", gzip.compress("насос\tpump\n".encode() * 99)[:-9]))


def test_concepts_share_a_file_name_an_id_or_a_field(save):
    folders = [save(f"{lang}/pump.txt", text).parent for lang, text in ARTICLE.items()]
    records = save("a.json", json.dumps([{"id": 1, "text": text} for text in ARTICLE.values()]))
    table = save("a.csv", "Concept;Text\n" + "".join(f"Q1;{text}\n" for text in ARTICLE.values()))
    assert read_aligned(folders) == read_aligned([records]) == read_aligned([table]) == [ARTICLE]
