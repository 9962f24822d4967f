import csv
import json
import socket
import subprocess
import sys

import pytest
from typer.main import get_command

from clsearch.cli.app import app
from clsearch.cli.demo import SAMPLE

DOCUMENTS = SAMPLE / "documents.jsonl"


def write_records(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_demo(cli):
    result = cli("demo")
    assert result.status == 0
    assert "pump-en" in result.out


def test_index_search_export_delete(cli, tmp_path):
    assert cli("index", DOCUMENTS).out == "16 added, 0 updated, 0 unchanged\n"
    hits = cli("search", SAMPLE / "query.ru.txt", "--json", "--lang", "de", "--where", "cpc=F04*").json[
        "hits"
    ]
    assert [(hit["id"], hit["lang"], hit["title"]) for hit in hits] == [
        ("pump-de", "de", "Kreiselpumpe für Meerwasser")
    ]
    families = [
        hit["group"]
        for hit in cli("search", "--id", "pump-en", "--group-by", "family", "--json").json["hits"]
    ]
    assert len(families) == len(set(families)) > 1

    empty = cli("search", "--text", "pump", "--where", "cpc=F04", "--lang", "fr")
    assert "no document has cpc=F04" in empty.err and "no document passes --lang" in empty.err
    assert cli("search", SAMPLE / "query.ru.txt", "--lang", "Deutsch", "--out", "hits.csv").status == 0
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig", newline="") as file:
        best = next(csv.DictReader(file))
    assert (best["rank"], best["id"], "насос = " in best["terms"]) == ("1", "pump-de", True)

    exported = cli("export").out
    assert cli("index", "-", "--index", "copy", "--format", "jsonl", stdin=exported).status == 0
    assert cli("export", "--index", "copy").out == exported

    deletion = cli("delete", "pump-en", "absent")
    assert (deletion.status, deletion.out) == (1, "1 deleted\n")
    assert "absent" in deletion.err
    assert cli("drop", "copy").status == 0
    assert [(each["name"], each["documents"]) for each in cli("list", "--json").json["indexes"]] == [
        ("default", 15)
    ]


def test_an_indexed_file_is_not_its_own_hit(cli, tmp_path):
    for folder, text in {"a": "The pump moves water.", "b": "Насос перекачивает воду."}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "note.txt").write_text(text, "utf-8")
        assert cli("index", f"{folder}/note.txt").status == 0
    (hit,) = cli("search", "a/note.txt", "--json").json["hits"]
    assert hit["id"].endswith("b/note.txt")
    assert cli("delete", "b/note.txt", "--json").json["deleted"] == [hit["id"]]


def test_a_mistyped_path_makes_no_index(cli, tmp_path):
    assert cli("index", "absent/").status == 1
    assert not (tmp_path / "store").exists()


def test_a_check_finds_neither_its_own_report_nor_an_excluded_file(cli, tmp_path):
    essay = (SAMPLE / "essay.en.txt").read_text("utf-8")
    for name in ("essay.txt", "source.txt"):
        (tmp_path / name).write_text(essay, "utf-8")
    arguments = "check", "essay.txt", "--against", ".", "--report", "report.html", "--json"
    assert len(cli(*arguments).json["sources"]) == 1
    assert cli(*arguments, "--exclude", "source.txt").json["sources"] == []


def test_a_bad_record_is_reported_and_the_rest_stored(cli, tmp_path):
    write_records(
        tmp_path / "a.jsonl",
        {"id": "good", "text": "A pump."},
        {"id": "bad", "text": "A.", "date": "31.02.2020"},
    )
    result = cli("index", "a.jsonl")
    assert result.status == 1
    assert "a.jsonl:2 (id bad)" in result.err
    assert cli("info", "--json").json["documents"] == 1


def test_a_run_scores_as_ranked_and_evaluate_reads_the_same_files(cli, tmp_path):
    twins = [{"id": f"twin {n}", "text": "A water pump."} for n in range(3)]
    write_records(tmp_path / "corpus.jsonl", *twins, {"id": "cake", "text": "A sweet cake."})
    write_records(
        tmp_path / "queries.jsonl",
        {"id": "q1", "text": "Водяной насос"},
        {"id": "q2", "text": "Ein süßer Kuchen"},
    )
    (tmp_path / "qrels.txt").write_text("q1 0 twin%201 1\nq2 0 cake 1\n")
    cli("index", "corpus.jsonl")
    assert cli("search", "--queries", "queries.jsonl", "--run", "run.txt", "--top", 3).status == 0
    rows = [line.split() for line in (tmp_path / "run.txt").read_text().splitlines() if line.startswith("q1")]
    assert [row[2:4] for row in rows] == [["twin%200", "1"], ["twin%201", "2"], ["twin%202", "3"]]
    assert float(rows[0][4]) > float(rows[1][4]) > float(rows[2][4])
    first, _ = cli("search", "--queries", "queries.jsonl", "--top", 3, "--json").json["queries"]
    assert (first["id"], [hit["id"] for hit in first["hits"]]) == ("q1", ["twin 0", "twin 1", "twin 2"])

    files = ["--queries", "queries.jsonl", "--qrels", "qrels.txt", "--collection", "corpus.jsonl"]
    systems = cli("evaluate", "search", *files, "--json").json["systems"]
    assert {each["method"]: each["measures"]["MAP"] for each in systems} == {
        "hybrid": 0.75,
        "keywords": 0.75,
        "vectors": 0.75,
    }


def test_users_text_stays_text(cli, tmp_path):
    write_records(
        tmp_path / "a.jsonl",
        {"id": "1", "title": "[bold]Pump\x1b[2J\x9b :smile:", "text": "A [red]pump\x1b[0m."},
    )
    cli("index", "a.jsonl")
    shown = cli("search", "--text", "pump").out
    assert "[bold]Pump\\x1b[2J\\x9b :smile:" in shown
    assert "A [red]pump" in shown
    assert not {"\x1b", "\x9b"} & set(
        shown + cli("search", "--text", "pump", "--json").out + cli("export").out
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "--text", "pump"], "there is no index"),
        (["search"], "give one query"),
        (["search", "absent.txt"], "absent.txt"),
        (["search", "--text", "pump", "--where", "cpc"], "FIELD=VALUE"),
        (["search", "a typed query."], "--text"),
        (["search", "--text", "pump", "--lang", "ge"], "--lang takes"),
        (["drop", ""], "name the index"),
        (["info", "--index", "../up"], "cannot name an index"),
    ],
)
def test_a_mistake_gets_one_line(cli, arguments, cause):
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err


@pytest.mark.parametrize(
    "command",
    [
        "search --queries a.csv --run",
        "compare --pairs a.csv --out",
        "match a.csv --out",
        "check a.csv --report",
        "export --out",
        "influence --report",
    ],
)
def test_no_output_overwrites_a_table(cli, tmp_path, command):
    (tmp_path / "a.csv").write_text("text\nA pump.\n")
    result = cli(*command.split(), "./a.csv")
    assert (result.status, "a.csv would" in result.err) == (1, True)
    assert (tmp_path / "a.csv").read_text() == "text\nA pump.\n"


def test_a_failed_download_gets_one_line_and_leaves_no_index(cli, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path / "hub")}
        result = cli("index", DOCUMENTS, CLSEARCH_CACHE=str(tmp_path / "cache"), **hub)
    announcement, error = result.err.splitlines()
    assert "Downloading" in announcement
    assert "cannot download the model" in error
    assert (result.status, (tmp_path / "store").exists()) == (1, False)


def test_help_loads_nothing_heavy():
    code = "from clsearch.cli.app import app; app(['--help'], standalone_mode=False)"
    code += "; import sys; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], text=True, capture_output=True, check=True
    ).stdout.split()
    assert "clsearch.cli.search" in modules
    assert not {"numpy", "scipy", "ctranslate2", "wordfreq", "elasticsearch", "lxml", "jinja2"} & set(modules)


def leaves(command, name="clsearch"):
    children = getattr(command, "commands", None)
    if children is None:
        return {name: command}
    return {
        path: leaf for key, child in children.items() for path, leaf in leaves(child, f"{name} {key}").items()
    }


def test_every_command_has_an_example():
    assert [name for name, command in leaves(get_command(app)).items() if name not in command.help] == []


def test_commands_share_their_options():
    for name, command in leaves(get_command(app)).items():
        options = {each for parameter in command.params for each in parameter.opts}
        assert "--json" in options or name in ("clsearch demo", "clsearch export"), name
        assert "--store" in options or "--index" not in options, name
        assert ("--encoding" in options) == ("--sheet" in options), name
