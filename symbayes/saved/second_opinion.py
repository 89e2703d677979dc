"""Runs the crosscheck on a derivation, and tells it the little that it needs to know of the problem."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from symbayes.crosscheck.core import Crosscheck, tallies
from symbayes.crosscheck.glossary import OpenRange, Setting
from symbayes.model.model import Assumption, Model
from symbayes.model.parts import InParts, broken_down, variant_for
from symbayes.model.theorem import Theorem
from symbayes.saved.reading import parts_of
from symbayes.steps.derivation import Derivation, Problem
from symbayes.steps.step import Verdict


def crosscheck(derivation: Derivation) -> Crosscheck:
    """Compares both sides of each step as numbers. The derivation need not have been checked.

    >>> from symbayes.language.parsing import parse_model
    >>> from symbayes.solver.solve import solve
    >>> tally = crosscheck(solve(parse_model("h ~ Beta(3, 2)\\nask P(h > 1/2)")).derivation)
    >>> tally.compared > 0, tally.skipped, tally.disagreement
    (True, 0, None)
    """
    return deque(_tallies(derivation), maxlen=1)[0]


def _tallies(derivation: Derivation) -> Iterator[Crosscheck]:
    steps, runs = iter(derivation.steps), list[tuple[Problem, int]]()
    for problem, count, _ in parts_of(derivation.problem, len(derivation.steps), len(derivation.answers)):
        if isinstance(problem, InParts):  # each part has names of its own, and the steps after them join their answers
            counts = [part.steps for part in problem.parts]
            breakdown = broken_down(problem)
            joining = replace(problem.model, assumptions=(*problem.model.assumptions, *breakdown.ranges.values()))
            models = (*(variant_for(part, breakdown) for part in problem.parts), joining)
            runs += zip((InParts(model, ()) for model in models), (*counts, max(0, count - sum(counts))), strict=True)
        else:
            runs.append((problem, count))
    return tallies([(setting_of(problem), [*islice(steps, count)]) for problem, count in runs])


def findings(derivation: Derivation) -> Iterator[dict[str, Any]]:
    """Each tally as an update to the findings of `verify`, which keeps the last if the crosscheck is cut short."""
    for compared, skipped, found in _tallies(derivation):
        counts = {"compared": compared, "skipped": skipped}
        if found is None:
            yield {"crosscheck": counts | {"finished": False}}
        else:
            step = f"Step {found.position + 1} ({derivation.steps[found.position].rule})"
            yield {
                "crosscheck": counts | {"finished": True, "values": [found.left, found.right]},
                "status": Verdict.REFUTED.value,
                "fault": f"{step} is wrong, by the crosscheck: {found.words}.",
                "step": found.position,
                "answers": [],
                "claims": [],
            }
            return
    yield {"crosscheck": counts | {"finished": True}}


def setting_of(problem: Problem) -> Setting:
    def ranges(assumptions: tuple[Assumption, ...]) -> dict[object, OpenRange]:
        return {found.symbol: OpenRange(found.lo, found.hi, found.integer) for found in assumptions}

    if isinstance(problem, InParts):  # a part has laws and data of its own
        return replace(setting_of(problem.model), laws={}, observations=())
    if isinstance(problem, Model):
        simplices = tuple(found.components for found in problem.variables if found.law.family == "Dirichlet")
        laws = {found.symbol: problem.unfold(found.law) for found in problem.variables}
        seen = [(found.variable.symbol, found.draws) for found in problem.observations]
        return Setting(ranges(problem.assumptions), simplices, laws=laws, observations=seen, unfold=problem.unfold)
    if isinstance(problem, Theorem):
        unknowns = {name.head: OpenRange(lo, hi, integer=True) for name, lo, hi in problem.unknowns}
        return Setting(ranges(problem.ranges), definitions=problem.definitions, unknowns=unknowns)
    return Setting()
