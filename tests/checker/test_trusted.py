"""How much code a model's verdict rests on, and that the searches which it also runs need no trust."""

import json
import re
import subprocess
import sys
from pathlib import Path

import grimp
import pytest
from flint import arb, fmpq

import symbayes as sb
from symbayes.algebra import cases
from symbayes.algebra.reading import Reader
from symbayes.balls import bracketing, quadrature, tails
from symbayes.balls.enclose import ball_at
from symbayes.balls.integrands import Integrand
from symbayes.notation import read_exact
from symbayes.values.value import lift

ROOT = Path(sb.__file__).parents[1]
ENTRIES = ("symbayes.checker.core", "symbayes.checker.models.premises")
SEARCHES = ("_search", "symbayes.values.size")
ALLOWED = {"algebra", "balls", "budget", "checker", "errors", "model", "steps", "values"}
MOST_LINES, MOST_ADDED_LINES = 9_200, 3_000
ROUTES = ("elimination.premises", "parts", "gaussian.premises", "conditionals", "hierarchy.premises")


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("symbayes", cache_dir=None)


def imported_by(entries, graph):
    """All that these can import, even inside a function, with each package's `__init__`."""
    found = set(entries).union(*map(graph.find_upstream_modules, entries))
    packages = {name.rsplit(".", depth)[0] for name in found for depth in range(name.count("."))}
    return found.union(packages, *map(graph.find_upstream_modules, packages))


@pytest.fixture(scope="module")
def imported(graph):
    return imported_by(ENTRIES, graph)


def lines_in(modules):
    paths = (ROOT.joinpath(*name.split(".")) for name in modules)
    files = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths)
    return sum(len(file.read_bytes().splitlines()) for file in files)


def test_the_checker_imports_no_inference(imported):
    assert {name.split(".")[1] for name in imported} <= ALLOWED


def test_nothing_else_is_loaded_when_it_runs(imported):
    program = f"import sys, json, {', '.join(ENTRIES)}; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)
    assert {name for name in loaded if name.startswith("symbayes.")} == imported


@pytest.mark.parametrize("page", ["README.md", "docs/proved.md"])
def test_the_trusted_lines_are_few_and_are_stated(imported, page):
    trusted = lines_in(name for name in imported if not name.endswith(SEARCHES))
    assert trusted <= MOST_LINES
    assert re.findall(r"([\d,]+)\s+trusted\s+lines", (ROOT / page).read_text("utf-8")) == [f"{trusted:,}"]


@pytest.mark.parametrize("route", ROUTES)
def test_what_another_route_adds_is_no_inference_and_is_stated(graph, imported, route):
    added = imported_by([f"symbayes.checker.{route}"], graph) - imported
    assert {name.split(".")[1] for name in added} <= ALLOWED | {"limits"}
    trusted = lines_in(name for name in added if not name.endswith(SEARCHES))
    assert trusted <= MOST_ADDED_LINES
    assert f"| `checker.{route}` | {trusted:,} |" in (ROOT / "docs/proved.md").read_text("utf-8")


def test_the_lines_of_search_are_stated(imported):
    searches = lines_in(name for name in imported if name.endswith(SEARCHES))
    assert f"{searches:,} lines of search" in (ROOT / "docs/proved.md").read_text("utf-8")


def value_of(text):
    return Reader()(read_exact(text, {}))


@pytest.mark.parametrize("tried", [[0, 1], [1, 3], [-2, 0], [1.25, 1.5], []])
def test_a_bad_search_for_a_zero_gives_no_wrong_bracket(monkeypatch, tried):
    monkeypatch.setattr(bracketing, "close_in", lambda f, *_: [f(arb(x)) for x in tried])
    found = bracketing.bracket_zero(lambda x: x * x - 2, arb(0), arb(2))
    assert found.is_finite() == (tried == [1.25, 1.5])
    assert not found.is_finite() or found.contains(arb(2).sqrt())


@pytest.mark.parametrize(("peak", "is_inside"), [(fmpq(1, 100), True), (fmpq(-3), False), (fmpq(2), False)])
def test_a_bad_guess_at_a_peak_gives_no_wrong_integral(monkeypatch, peak, is_inside):
    monkeypatch.setattr(quadrature, "high_point", lambda *_: peak)
    x = f"x{abs(peak.p)}"  # an integral's ball is remembered
    found = ball_at(value_of(f"Integral(1/(1 + {x}**2), ({x}, 0, 1))"), 64)
    assert found.is_finite() == is_inside
    assert not is_inside or found.overlaps(arb.pi() / 4)


@pytest.mark.parametrize("width", [None, "0.0001", "0.01", "-0.01", "5"])
@pytest.mark.parametrize("terms", [1, 30, 10**9])
def test_a_bad_window_gives_no_wrong_tail(monkeypatch, width, terms):
    monkeypatch.setattr(tails, "window", lambda *_: width and arb(width).mid())
    monkeypatch.setattr(tails, "series_terms", lambda *_: arb(terms))
    monkeypatch.setattr(tails, "accurately", lambda compute, lost_bits: compute())
    found = tails.tail(Integrand(arb(3), arb(2)), arb(0.25), upper=False)
    assert not found.is_finite() or found.overlaps(arb(fmpq(13, 3072)))


@pytest.mark.parametrize("at", [fmpq(-1), fmpq(7), fmpq(3, 2)])
def test_a_cut_outside_a_range_or_between_whole_numbers_is_refused(monkeypatch, at):
    total = "Sum(Abs(k - 2), (k, 1, 5))"
    assert ball_at(value_of(total), 64) == 7
    monkeypatch.setattr(cases, "find_cut", lambda region, *_: (*region.ranges, lift(at)))
    with pytest.raises(NotImplementedError, match="does not lie inside"):
        value_of(total)
