"""The examples in the README and the docs run as written.

A `pycon` block is a doctest, and the blocks of one page share their names. In a `console` block each
`$ steinreg …` line must succeed and print the lines below it; `...` stands for anything.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from helpers import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def check_commands(text):
    for command, expected in re.findall(r"^\$ steinreg (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        result = run(*shlex.split(command))
        assert result.exit_code == 0 or expected.startswith("Error"), result.output
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, result.output, FLAGS), result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "docs"}
    for language, title, text in blocks(page):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, names)
        elif language == "console":
            check_commands(text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
