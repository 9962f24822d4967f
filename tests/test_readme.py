"""The README's examples run as they are written, in a copy of the sample folder."""

import re
import shlex
import shutil
from pathlib import Path

from clsearch.cli.demo import SAMPLE

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")


def test_the_commands(cli, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    commands = re.findall(r"^(?:\$ )?clsearch (.*)", README, re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        result = cli(*shlex.split(command, comments=True))
        assert result.status == 0, result.err
        assert result.out


def test_the_library(tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("clsearch.index.DEFAULT_MODEL", "minilm")
    (code,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.startswith("pump-en")


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\(([\w/.-]+\.md)#?([\w-]*)\)", page.read_text("utf-8")):
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"\W+", "-", each.lower()) for each in headings], page
