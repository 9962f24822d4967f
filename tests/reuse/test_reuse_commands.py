import pytest


@pytest.fixture
def files(tmp_path, texts):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return text

    write("src/bees.txt", texts.source.text)
    write("src/ice.txt", " ".join(texts.glaciers))
    return write


def test_check_against_files_stores_nothing(cli, files, texts, tmp_path):
    text = files("essay.txt", "\ufeff" + texts.essay(texts.source.text).replace("\n", "\r\n"))
    result = cli(
        "check", "essay.txt", "--against", "src/ice.txt", "src/bees.txt", "--json", "--report", "r.html"
    )
    (source,) = result.json["sources"]
    (passage,) = source["passages"]
    assert (result.status, passage["kind"]) == (0, "verbatim")
    assert source["id"].endswith("bees.txt")
    assert text[passage["start"] : passage["end"]] == texts.source.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["essay.txt", "r.html", "src"]


def test_a_class_with_an_unreadable_file(cli, files, texts):
    files("src/copy.txt", texts.essay(texts.source.text))
    files("src/broken.pdf", "not a PDF")
    result = cli("check", "src", "--id-root", "src", "--exclude", "nobody")
    assert result.status == 1
    assert "broken.pdf" in result.err
    assert "--exclude nobody" in result.err
    assert "bees.txt: 100.0% reused" in result.out
    assert "ice.txt: 0.0% reused" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["src/bees.txt"], "no index"),
        (["missing.txt", "--against", "src"], "missing.txt"),
        (["src/bees.txt", "--against", "src/ice.txt", "--report", "src/ice.txt"], "would not be a .txt file"),
    ],
)
def test_check_refuses(cli, files, arguments, message):
    result = cli("check", *arguments)
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_align_and_evaluate(cli, files, texts):
    text = files("susp/essay.txt", "\ufeff" + texts.essay(texts.source.text).replace("\n", "\r\n"))
    files("pairs", "essay.txt bees.txt\nessay.txt ice.txt\n")
    size = len(texts.source.text)
    case = (
        f'<feature name="plagiarism" obfuscation="CPY" this_offset="{text.index(texts.bees[0])}" '
        f'this_length="{size}" source_reference="bees.txt" source_offset="0" source_length="{size}"/>'
    )
    files("truth/essay-bees.xml", f"<document>{case}</document>")
    files("truth/essay-ice.xml", "<document/>")

    assert cli("align", ".", "--out", "out", "--json").json == {
        "pairs": 2,
        "pairs_with_reuse": 1,
        "passages": 1,
    }
    scores = cli("evaluate", "align", ".", "--detections", "out", "--json").json
    assert (scores["micro"]["plagdet"], scores["recall_by_label"], scores["false_alarms"]) == (
        1,
        {"CPY": 1},
        0,
    )
    assert "verbatim" in cli("evaluate", "align", ".").out
    assert cli("evaluate", "sources", ".", "--collection", "src", "--json").json["MAP"] == 1
