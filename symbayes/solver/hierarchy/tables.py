"""Tables of posterior means and standard deviations. Each number in them is a checked step."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from symbayes.algebra.reading import read
from symbayes.solver.hierarchy.groups import GroupIntegral
from symbayes.solver.hierarchy.working import Digits, Hierarchy
from symbayes.solver.short.board import Board
from symbayes.steps.nodes import DATA, named, symbols_in, vector
from symbayes.steps.outline import Text
from symbayes.steps.step import SUMMARY, Rule, Step
from symbayes.writing.decimals import relation_to, rounded

_DIGITS = 4
_MOST_ROWS = {(1, False): 20, (1, True): 100, (2, False): 8, (2, True): 16}
"""By how many parameters are left to quadrature, and whether the page is full."""


def _moments(hierarchy: Hierarchy, x: Symbol) -> list[Text]:
    """Blank where there is none, or none can be guaranteed."""
    cells = list[Text]()
    for kind in ("mean", "sd"):
        try:
            cells.append((hierarchy.result(kind, (x,), min(hierarchy.digits, _DIGITS)).step.after,))
        except NotImplementedError:
            cells.append(("–",))
    return cells


def summary_table(board: Board, hierarchy: Hierarchy, symbols: Sequence[Symbol]) -> None:
    """For posteriors that were asked for. The groups' are in the other table."""
    if shown := [x for x in symbols if x not in hierarchy.groups or symbols[1:] == []]:
        each = "These posteriors have" if shown[1:] else "This posterior has"
        board.say(f"{each} no closed form. The means and standard deviations are as follows.", joins=False)
        board.table([("",), ("mean",), ("sd",)], [[(x,), *_moments(hierarchy, x)] for x in shown])


def shrinkage_table(board: Board, hierarchy: Hierarchy, is_full: bool) -> None:
    """Of many groups it has those that were asked about, and others from the least estimate to the greatest."""
    groups, most = list(hierarchy.groups.values()), _MOST_ROWS[len(hierarchy.shared), is_full]
    if len(groups) < 2:
        return
    has_estimates, kept = all(group.estimate is not None for group in groups), groups
    if len(groups) > most:
        asked = symbols_in(hierarchy.model.unfold(vector(a for q in hierarchy.model.questions for a in q.arguments)))
        ranked = sorted(
            groups,
            key=lambda group: float(group.estimate.doit()) if group.estimate and group.estimate.is_Rational else 0,
        )
        chosen = {ranked[place * (len(groups) - 1) // (most - 1)].law.x for place in range(most)}
        chosen |= {*[group.law.x for group in groups if group.law.x in asked][:most]}
        kept = [group for group in ranked if group.law.x in chosen]
    rows = [
        [
            (group.law.x,),
            *([(_estimate(hierarchy, group),)] if has_estimates else []),
            *_moments(hierarchy, group.law.x),
        ]
        for group in kept
    ]
    which = "the groups" if kept is groups else f"{len(kept)} of the {len(groups):,} groups"
    if has_estimates:
        board.say(
            f"For {which}, the table sets the estimate from a group's own data beside its posterior.", joins=False
        )
        board.say("The less data a group has, the further its mean is drawn towards the others'.")
    else:
        board.say(f"The table has the posteriors of {which}.", joins=False)
    board.table([("",), *[("own estimate",)] * has_estimates, ("posterior mean",), ("posterior sd",)], rows)


def _estimate(hierarchy: Hierarchy, group: GroupIntegral) -> Expr:
    name, decimal = named("estimate", group.law.x, given=[DATA]), rounded(group.estimate, _DIGITS)
    step = Step(
        Rule.ENCLOSURE, name, relation_to(read(group.estimate), decimal), decimal, "", (), (group.estimate,), SUMMARY
    )
    hierarchy.results[name] = Digits(step, None)
    return decimal
