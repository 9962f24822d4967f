import json
import subprocess
import sys

import pytest
from lxml import html

from clsearch import ClsearchError, Document, Index
from clsearch.influence import study
from clsearch.reports.influence import influence_report

TITLE = "<script>alert(1)</script> [bold]\x1b[31m"


@pytest.fixture
def filled(tmp_path, papers):
    index = Index(tmp_path / "store", model="minilm")
    cited = Document("odd", "A ship at the island.", TITLE, date="2002")
    fans = [Document(f"fan-{n}", "A bank.", date="2004", references=("odd",)) for n in range(30)]
    index.add([*papers, cited, *fans])
    return index


def test_influence_writes_scores_a_report_and_a_graph(cli, filled, tmp_path):
    result = cli("influence", "--json", "--as-of", 2006, "--report", "r.html", "--graphml", "g.graphml")
    assert result.status == 0 and len(result.json["documents"]) == 4 * 36 + 31
    assert {"id", "pagerank", "iii", "forecast"} <= result.json["documents"][0].keys()
    assert "<graphml" in (tmp_path / "g.graphml").read_text(encoding="utf-8")

    page = html.fromstring((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert not page.xpath("//script | //@src | //@href")
    assert "<script>alert(1)</script>" in page.text_content()
    assert page.xpath("//label/text()") == ["All", "2002", "2003", "2004", "2005", "2006"]
    assert len(page.xpath("//g[@id='g2005']/circle")) == 36

    filled.delete(["fan-0"])
    table = cli("influence", "--stored", "--top", 1)
    assert "[bold]\\x1b[31m" in table.out and "outdated" in table.err


def test_terms_topics_tune_and_search(cli, filled, tmp_path):
    assert "robot = Roboter = робот" in cli("terms").out
    assert len(cli("topics", "--count", 3, "--json").json["topics"]) == 3
    assert "held out" in cli("tune").out
    (tmp_path / "q.jsonl").write_text(json.dumps({"id": "q", "text": "Корабль и остров."}))
    run = cli("search", "--queries", "q.jsonl", "--influence", "--top", 3).out.splitlines()
    assert [line.split()[2].split("-")[0] for line in run] == ["sea"] * 3


def test_a_report_on_one_undated_document_says_what_is_missing(indexed):
    index = indexed([Document("only", "A pump.")])
    text = html.fromstring(influence_report(index, study(index))).text_content()
    assert "Too little data for 2 topics" in text and "No document is cited" in text


def test_a_report_on_documents_that_have_gone_since_is_refused(indexed, papers):
    index = indexed(papers[:108])
    result = study(index)
    index.delete(each.id for each in papers[:108])
    with pytest.raises(ClsearchError, match="changed since it was read"):
        influence_report(index, result)


def test_what_info_and_index_use_loads_no_scipy():
    code = "from clsearch.influence import count_resolved, freshness; import sys; print(*sys.modules)"
    assert "scipy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
