"""The opening of a derivation: its assumptions in words, and the totals that normalise its priors."""

from collections.abc import Sequence

from sympy import Add, Expr, Mul, S

from symbayes.algebra.branches import resolved
from symbayes.algebra.cases import cases
from symbayes.errors import InputError
from symbayes.model.model import Assumption, Variable
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.steps import nodes
from symbayes.steps.nodes import Named, all_of, compare, walk
from symbayes.steps.outline import Text
from symbayes.steps.step import Quantity, Relation, Role, Rule
from symbayes.values.region import span
from symbayes.values.value import ONE, Undefined
from symbayes.writing.orientation import is_difference
from symbayes.writing.regions import describe


def joined(texts: Sequence[Text]) -> Text:
    marks = listing(["" for _ in texts])[1::2]
    return tuple(part for text, mark in zip(texts, (*marks, ""), strict=True) for part in (*text, mark))


def assumed(found: Assumption) -> Text:
    bounds = (
        [compare(found.lo, "<" if found.lo_open else "<=", found.symbol)] if found.lo.is_infinite is not True else []
    )
    if found.hi is not S.Infinity:
        bounds.append(compare(found.symbol, "<" if found.hi_open else "<=", found.hi))
    elif bounds:
        bounds = [compare(found.symbol, ">" if found.lo_open else ">=", found.lo)]
    kind = " is a whole number" if found.integer else "" if bounds else " is any real number"
    return (all_of(*bounds) if bounds else found.symbol, kind)


def normalise(sheet: Worksheet) -> None:
    graph, facts = sheet.graph, sheet.facts
    for name, (_, owner, _) in graph.constants.items():
        total = graph.total(name)
        is_plain = all(map(_is_arithmetic, (graph.total(each) for each in _constants(sheet, owner))))
        if name is _constants(sheet, owner)[0]:
            if not graph.structure.parents[owner.symbol]:  # refuse a bad formula before integrating it
                extended([Piece(facts.everywhere, ONE)], owner, graph.unnormalised(owner), facts)
            if not is_plain:
                sheet.heading("Normalising the distribution of ", owner.symbol)
            _show_nonnegative(sheet, owner)
        try:
            value = facts.reader()(total)
        except Undefined as error:
            raise InputError(f"The distribution of {owner.symbol.name} involves {error}.", owner.place) from None
        line = sheet.line(name).define(Quantity(Role.NORMALISER), resolved(total, facts.reader()), "the total")
        work_out(line, [value])
        if line.value.is_zero:
            advice = "Change its formula, weights or range so that some values are possible."
            raise InputError(f"The prior of {owner.symbol.name} is zero everywhere. {advice}", owner.place)
        if is_plain:
            sheet.hide(line)
            continue
        if line.value.is_infinite and owner.law.family == "Truncated" and name is not _constants(sheet, owner)[-1]:
            sheet.say("Over its whole range the formula has an infinite total, so it is truncated as it stands.")
        elif line.value.is_infinite:
            sheet.say(
                "The total is infinite, so this prior is improper. "
                "It is used as it stands, which is allowed if the posterior is proper."
            )
        else:
            sheet.say("Probabilities must add up to 1, so we divide by the total.")
        sheet.show(line.with_decimal() if line.value.powers else line)


def _is_arithmetic(total: Expr) -> bool:
    """Whether a total only adds up weights that are numbers, which needs no section."""
    return all(part.is_Rational or type(part) in (Add, Mul, nodes.Ratio) for part in walk(total))


def _constants(sheet: Worksheet, owner: Variable) -> list[Named]:
    return [name for name, (_, variable, _) in sheet.graph.constants.items() if variable is owner]


def _show_nonnegative(sheet: Worksheet, owner: Variable) -> None:
    if owner.law.family != "Density":
        return
    formula, lo, hi = map(sheet.graph.model.unfold, owner.law.arguments)
    read, x = sheet.facts.reader(), owner.symbol
    region = sheet.facts.everywhere.narrowed(x, span(read(lo), read(hi)))
    if len(cases(region, lambda cell: read.on(cell)(formula), [x])) == 1:
        given: tuple[Expr, ...] = describe(region, [x], strict=True)
        line = sheet.line(formula, region, given).then(Rule.INEQUALITY, S.Zero, relation=Relation.AT_LEAST)
        factors = read.on(region)(formula).powers.items()
        if any(is_difference(base) and type(e) is int and e % 2 for base, e in factors):
            sheet.say("A density is never negative. The formula's roots, isolated exactly, show that this one is not.")
            sheet.show(line)
        else:
            sheet.hide(line)
