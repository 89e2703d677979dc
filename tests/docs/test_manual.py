"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs import examples
from tests.docs.examples import FENCE

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINKING = [
    *MANUAL,
    ROOT / "CHANGELOG.md",
    ROOT / "derivations" / "README.md",
    *sorted(ROOT.glob("derivations/*.ipynb")),
]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def run_page(page, folder):
    """In a process of its own, since an example may change the library, as by declaring a family."""
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    command = [sys.executable, examples.__file__, page]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("page", MANUAL, ids=name_of)
def test_examples_run(page, tmp_path, need_program):
    if any(re.search(r"\.(docx|html)\b", body) for _, body in FENCE.findall(page.read_text("utf-8"))):
        need_program("pandoc")
    done = run_page(page, shutil.copytree(ROOT / "derivations", tmp_path / "derivations"))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("example", "complaint"),
    [("```sh\nuv run symbayes coin HXT  # a slip\n```", "coin HXT"), ("Text.\n\n```python\n1 / 0\n```", "line 4")],
)
def test_a_broken_example_is_noticed(example, complaint, tmp_path):
    (tmp_path / "page.md").write_text(example)
    done = run_page("page.md", tmp_path)
    assert done.returncode != 0 and complaint in done.stderr


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", LINKING, ids=name_of)
def test_relative_links_resolve(page):
    def resolves(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    assert [link for link in links if not resolves(*link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in MANUAL[1:] if f"({name_of(page)})" not in prose(ROOT / "README.md")] == []
