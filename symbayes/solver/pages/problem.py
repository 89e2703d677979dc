"""The opening of a derivation: the problem as posed, and the totals that normalise its priors."""

import re

from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.branches import resolved
from symbayes.algebra.cases import cases
from symbayes.errors import InputError, Place
from symbayes.model.events import declared
from symbayes.model.families import FAMILIES, Family, X, family_arguments
from symbayes.model.model import Assumption, Variable
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.pages.glossary import BUILT_FAMILIES
from symbayes.solver.pages.wording import CoinWording, Wording
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.steps import nodes
from symbayes.steps.decimals import with_decimals
from symbayes.steps.nodes import Law, Named, all_of, compare, law, walk
from symbayes.steps.outline import Paragraph, Statement, Statements, Text
from symbayes.steps.step import Quantity, Relation, Role, Rule
from symbayes.values.region import span
from symbayes.values.value import ONE, Undefined
from symbayes.writing.orientation import is_difference
from symbayes.writing.regions import describe


def state_problem(sheet: Worksheet, wording: Wording) -> None:
    model = sheet.graph.model
    sheet.heading("The model")
    if isinstance(wording, CoinWording):
        bias = model.variables[0].symbol
        sheet.say(
            "A coin lands heads with unknown probability ", bias, ". A toss counts as 1 for heads and 0 for tails."
        )
    lines = [Statement(v.symbol, "~", _as_typed(v.law, v.place)) for v in declared(model)]
    for symbol, formula in reversed(model.definitions):
        users = [i for i, line in enumerate(lines) if symbol in nodes.symbols_in(line.right)]
        lines.insert(
            min(users, default=len(lines)), Statement(symbol, "=", with_decimals(formula, unless_over=(2, 4, 8)))
        )
    sheet.outline.append(Statements(tuple(lines)))
    if model.assumptions:
        sheet.say("We assume that ", *joined([assumed(found) for found in model.assumptions]), ".")
    if observed := [
        tuple(p if isinstance(p, str) else _as_typed(p, seen.place) for p in wording.data(seen))
        for seen in model.observations
        if seen.draws
    ]:
        shown = observed if len(observed) <= 30 else [*observed[:29], (f"{len(observed) - 29:,} more",)]
        sheet.say("We observe ", *joined(shown), ".")
    laws = {part.family: part for v in declared(model) for part in walk(v.law) if type(part) is Law}
    for name, found in laws.items():
        if name in FAMILIES and not (isinstance(wording, CoinWording) and name == "Bernoulli"):
            explain_family(sheet, found)
        elif name in BUILT_FAMILIES:
            sheet.say(BUILT_FAMILIES[name])


def _as_typed(expr: Expr, place: Place | None) -> Expr:
    """Decimals are exact fractions inside, but a line that was typed with them is restated with them."""
    return with_decimals(expr) if place and re.search(r"\.\d|column", place.text.partition("#")[0]) else expr


def joined(texts: list[Text]) -> Text:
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


def explain_family(sheet: Worksheet, used: Law) -> None:
    """Books disagree on parameters, so each family's are stated where it is first used."""
    if used.family not in FAMILIES or used.family in sheet.explained:
        return
    sheet.explained.add(used.family)
    family: Family = FAMILIES[used.family]
    names = [Symbol(word) if word else p for word, p in zip(used.keywords, family.parameters, strict=True)]
    general = law(family.name, names, used.keywords)
    values = family_arguments(family, general)
    ends = [nodes.substitute(end, values) for end in (family.lo, family.hi)]
    bounds = [compare(a, "<=", b) for a, b in ((ends[0], X), (X, ends[1])) if not (a.is_infinite or b.is_infinite)]
    if ends[1].is_infinite and bounds:
        bounds = [compare(X, ">=", ends[0])]
    kind = "mass function" if family.discrete else "density"
    where: Text = (", for whole numbers " if family.discrete else ", for ", all_of(*bounds)) if bounds else ()
    sheet.outline.append(Paragraph((law(family.name, general.arguments), f" has this {kind}", *where, ":")))
    density = Statement(nodes.named("p" if family.discrete else "f", X), "=", nodes.substitute(family.density, values))
    sheet.outline.append(Statements((density,)))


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
