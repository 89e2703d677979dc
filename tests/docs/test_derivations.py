"""The worked examples are what today's symbayes writes, and the tutorials run on a real kernel."""

from fractions import Fraction
from math import factorial

import nbformat
import pytest

import symbayes as sb
from derivations import build
from tests.render.typesetters import katex_errors

STALE = "is out of date: run `make derivations`"
DISPLAYED = {
    "1-the-coin.ipynb": ['d = sb.coin("HHT")', "d.posterior", "d.ask(", "sb.prove()"],
    "2-naive-bayes.ipynb": ["nb.fit(", "nb.tables", "nb.explain(", "nb.evaluate()"],
    "3-your-own-model.ipynb": ["%%bayes\n", "%%bayes desk", "desk.ask(", "desk.full()"],
}
WIDE_TABLE = {f"x{column}": list("abcdef" * 2) for column in range(100)} | {"y": list("uv" * 6)}
COUNTS = "r ~ Gamma(1, rate=1)\ny ~ Poisson(r)\nobserve y = "
LARGE = {
    "1-the-coin.ipynb": 'sb.coin("HT" * 100, steps="all")',
    "2-naive-bayes.ipynb": f'sb.NaiveBayes().fit({WIDE_TABLE}, target="y")',
    "3-your-own-model.ipynb": f"%%bayes --steps all --working full\n{COUNTS}{[1, 2] * 30}",
}


@pytest.fixture(scope="module")
def pages():
    return build.pages()


def test_pages_are_current(pages):
    stored = {path.relative_to(build.HERE).as_posix(): path.read_text("utf-8") for path in build.HERE.rglob("*.md")}
    assert stored.keys() == pages.keys()
    for path, text in pages.items():
        assert stored[path] == text, f"{path} {STALE}"


def test_every_model_is_in_the_gallery():
    assert {path.stem for path in build.HERE.glob("gallery/*.bayes")} == build.GALLERY.keys()


def test_no_step_is_unchecked(pages):
    assert [path for path, text in pages.items() if "unchecked" in text.lower()] == []


def test_katex_reads_every_page(pages, need_program):
    assert katex_errors(pages.values(), need_program) == []


@pytest.mark.parametrize("way", ["fixed-cuts", "mean-cuts"])
def test_golf_scores_12_of_14(way, pages):
    assert "gets 12 of 14 test rows right" in pages[f"golf/{way}-test.md"]


def test_the_markov_model_matches_its_tosses():
    def chance(tosses):
        return Fraction(factorial(tosses.count("H")) * factorial(tosses.count("T")), factorial(len(tosses) + 1))

    model, tosses = build.HERE / "gallery" / "independence.bayes", "HHHHHHTTTTTTHHHHHTTTT"
    assert tosses in model.read_text("utf-8")
    after = {side: [tosses[i + 1] for i, toss in enumerate(tosses[:-1]) if toss == side] for side in "HT"}
    assert sb.derive(model).answers[0].exact == chance(after["H"]) * chance(after["T"]) / chance(tosses[1:])


def typeset(cell):
    return "".join(output.get("data", {}).get("text/markdown", "") for output in cell.get("outputs", ()))


@pytest.mark.parametrize("name", build.NOTEBOOKS)
def test_tutorial_runs_and_displays_typeset(name):
    stored, notebook = (nbformat.read(build.HERE / name, as_version=4) for _ in range(2))
    notebook.cells.append(nbformat.v4.new_code_cell(LARGE[name]))
    *cells, large = build.executed(notebook).cells

    for source in DISPLAYED[name]:
        shown = [typeset(cell) for cell in cells if cell.cell_type == "code" and source in cell.source]
        assert shown and all("$" in text and "left out" not in text for text in shown), source
    assert any("image/png" in output.get("data", {}) for cell in cells for output in cell.get("outputs", ()))
    assert "left out" in typeset(large) and "Checked by symbayes" in typeset(large) and len(typeset(large)) < 10_000
    assert list(map(typeset, cells)) == list(map(typeset, stored.cells)), f"{name} {STALE}"


def test_a_long_short_page_is_abridged_in_a_notebook():
    shown = sb.derive(f"{COUNTS}{[1, 2] * 150}", steps="all")._repr_markdown_()
    assert "left out" in shown and "451" in shown and len(shown) < 10_000
