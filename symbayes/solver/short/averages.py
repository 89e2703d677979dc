"""The routes to a mean or a probability."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from sympy import Expr, S, Sum, Symbol

from symbayes.algebra.cases import cases
from symbayes.model.families import FAMILIES
from symbayes.model.model import Variable
from symbayes.solver.forms import factors_of, quotient
from symbayes.solver.inference.means import with_declared_moments
from symbayes.solver.pages.problem import joined
from symbayes.solver.short import (
    conditioning,
    counting,
    declared,
    integrals,
    standard,
    weighing,
)
from symbayes.solver.short.board import GIVING_UP, Board, Unfit, size
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.needs import Route, is_forecast, law_of, needed, parameter_laws, tables_for
from symbayes.solver.short.samples import chance_of, kernel_in
from symbayes.steps import nodes
from symbayes.steps.nodes import Named, add, all_of, compare, mul, named, power, substitute
from symbayes.steps.step import Step
from symbayes.values.polynomials import coefficients
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, product
from symbayes.writing.regions import describe

_TWO = S(2)
_LONGEST_CHANCE = 30


def average_routes(board: Board, name: Named) -> Iterator[Route]:
    (subject,), is_mean = name.arguments, name.head == "mean"
    for key in tables_for(board, name, subject):
        yield partial(weighing.over_hypotheses, board, name, key[0], board.tables[key])
    variables = [x for x in nodes.symbols_in(subject) if x not in board.facts.everywhere.ranges]
    yield partial(_by_linearity if is_mean else _next_draw, board, name)
    if is_mean and type(subject) is Symbol:
        yield lambda: standard.by_formula(board, name, {subject: law_of(board, name)})
    elif not is_mean and len(variables) == 1:
        yield lambda: standard.by_standardising(board, name, law_of(board, name, *variables), variables[0], subject)
    if not is_mean and len(variables) == 1 and variables[0] in board.graph.structure.owner:
        yield lambda: declared.by_masses(board, name, law_of(board, name, *variables).law, variables[0], subject)
        yield lambda: declared.by_parts(board, name, law_of(board, name, *variables).law, variables[0])
    if is_mean:
        yield partial(_by_independence, board, name)
    yield partial(_against_a_family, board, name)
    yield partial(_by_a_lemma, board, name)
    if not is_mean:
        yield partial(counting.by_counting, board, name, subject, S.true)
    if not is_forecast(board, subject) or is_mean:
        yield partial(counting.by_values, board, name)
    if not is_mean and name.given:
        yield partial(counting.among_those_left, board, name)
    if not is_mean:
        yield partial(conditioning.by_cases, board, name, subject, S.true)
    yield partial(_against_marginals, board, name)
    yield lambda: integrals.against_the_joint(board, board.sheet.results[name])


def _by_independence(board: Board, name: Named) -> None:
    """The mean of a product of independent factors is the product of their means."""
    value, write = board.read(board.graph.model.unfold(name.arguments[0])), board.sheet.writer()
    factors = [kernel_in(value, x) for x in board.graph.structure.owner if x in value.free]
    constant = value / product(factors)
    if len(factors) < 2 or constant.powers or any(len(factor.free) > 1 for factor in factors):
        raise Unfit
    means = [named("mean", _positive(write(factor)), given=name.given) for factor in factors]
    numbers = [needed(board, mean) for mean in means]
    rest = board.read(name) / product(map(board.read, means))
    if rest not in (constant, -constant):
        raise Unfit
    multiple = [board.number(rest)] * (rest != ONE)
    board.equation(name, mul(*multiple, *means), mul(*multiple, *numbers), reason="they are independent")


def _positive(factor: Expr) -> Expr:
    """The normal form keeps p/(1 − p) as −p/(p − 1), and so may leave a factor with a minus sign."""
    top, bottom = factors_of(factor)
    return quotient([part for part in top if part != -1], bottom)


def _against_a_family(board: Board, name: Named) -> None:
    """The mean of a function of one parameter, or of a forecast's probability given that parameter."""
    subject, structure = board.graph.model.unfold(name.arguments[0]), board.graph.structure
    needed = structure.with_ancestors(structure.mentioned(subject))
    if len(needed) != 1 + (name.head == "P") or structure.parents[needed[-1].symbol] != needed[:-1]:
        raise Unfit
    *parents, owner = needed
    x = (parents[0] if parents else owner).symbol
    known = law_of(board, name, x)
    region = declared.support_of(board, known.law, x)
    cells = _chances(board, owner, subject, x, region) if parents else [(region, subject)]
    if len(cells) == 1 and cells[0][0] is region:
        density = declared.formula_of(board, known.law, x)

        def by_constants() -> None:
            board.line(
                name, declared.integral_by_constants(board, name, cells[0][1], known.law, x, density), ends=False
            )
            board.known[name] = len(board.blocks) - 1

        if board.attempt(by_constants):
            return
    if sum(size(chance) for _, chance in cells) > _LONGEST_CHANCE or any(chance.has(Sum) for _, chance in cells):
        raise Unfit
    opening = declared.integral_against(board, cells, known.law, x)
    board.line(name, opening.start, ends=False)
    standard.by_formula(board, name, {x: known}, opening.steps[:1])


def _chances(board: Board, owner: Variable, event: Expr, x: Symbol, region: Region) -> list[tuple[Region, Expr]]:
    """Says how the probability of an event in a new draw depends on its parameter, wherever it is not 0."""
    found = cases(
        region, lambda cell: board.worked_out([chance_of(board, owner, event, cell)], cell), {x} & region.ranges.keys()
    )
    cells = [(cell, board.sheet.writer(cell).plainly(chance)) for cell, chance in found if not chance.is_zero]
    if not cells or not all(is_readable(board, chance) for _, chance in cells):
        raise Unfit
    parts = [
        (chance, *(() if cell is region else (" for ", all_of(*describe(cell, [x]))))) for cell, chance in cells
    ] + [("0 otherwise",)] * (len(cells) < len(found))
    name = named("P", event, given=[x])
    (first, *where), *others = parts
    board.say("Given ", x, ", ", *joined([(compare(name, "=", first), *where), *others]), ".", joins=False)
    board.say("Average this over ", x, ".")
    return cells


def _given_the_shares(board: Board, name: Named, x: Symbol, *others: Symbol) -> None:
    """Says how the probability of an event in a new draw depends on a Dirichlet vector."""
    structure, event = board.graph.structure, board.graph.model.unfold(name.arguments[0])
    group = next(index for index, group in enumerate(structure.groups) if structure.owner[x] in group.variables)
    (piece, *rest), (owner,) = board.graph.pieces(group, board.sheet.questions.observed), structure.mentioned(event)
    if others or rest or name.head != "P":
        raise Unfit
    _chances(board, owner, event, x, piece.region)


def _by_a_lemma(board: Board, name: Named) -> None:
    """A formula in the parameters of the families, after the integral that it is the value of."""
    known, opening = parameter_laws(board, name), list[Step]()
    if any(FAMILIES[found.law.family].discrete for found in known.values() if found.law.family in FAMILIES):
        raise Unfit
    is_one_draw = is_forecast(board, name.arguments[0]) and len(board.graph.structure.mentioned(*name.arguments)) == 1
    if is_one_draw and [found.law.family in FAMILIES for found in known.values()] == [True]:
        raise Unfit  # its probability given the parameter was too long, and so would this be
    is_normal = all(found.law.family == "Normal" for found in known.values())
    if is_normal and name.head == "P":
        board.say_once("A sum or a difference of independent normals is normal, and their variances add.")
    elif not is_forecast(board, name.arguments[0]):
        with suppress(*GIVING_UP):
            line = board.sheet.results[name]
            form = integrals.by_name(board, line)
            opening = [] if form.is_Add else [line.steps[0]._replace(after=form)]  # one in pieces teaches nothing
    elif not (is_one_draw and board.attempt(partial(_given_the_shares, board, name, *known))):
        board.say_once(f"Average over the {'posterior' if name.given else 'prior'}.")
    standard.by_formula(board, name, known, opening)


def _against_marginals(board: Board, name: Named) -> None:
    symbols = nodes.symbols_in(board.graph.model.unfold(name.arguments[0]))
    groups = [group for group in board.graph.structure.groups if not symbols.isdisjoint(group.symbols)]
    if not is_forecast(board, name.arguments[0]) and len(groups) > 1 and all(len(g.symbols) == 1 for g in groups):
        raise Unfit  # the joint density is already the product of theirs
    for x in (x for x in board.graph.structure.owner if x in symbols):
        posterior = board.sheet.questions_for(name).name("posterior", x)
        if not board.has(posterior) and not any(map(board.attempt, board.routes(posterior))):
            raise Unfit
    integrals.against_marginals(board, board.sheet.results[name])


def as_polynomial(board: Board, formula: Expr) -> tuple[Value, list[tuple[Value, Expr]]]:
    """A formula as a constant and multiples of single variables or their squares."""
    value, found = board.read(formula), list[tuple[Value, Expr]]()
    for x in (x for x in board.graph.structure.owner if x in value.free):
        polynomial = coefficients(value, x)
        if (
            polynomial is None
            or len(polynomial) > 3
            or any(c.free & board.graph.structure.owner.keys() for c in polynomial[1:])
        ):
            raise Unfit
        found += [(c, power(x, S(n))) for n, c in enumerate(polynomial) if n and not c.is_zero]
        value = polynomial[0]
    return value, found


def combination(board: Board, name: Named, formula: Expr, head: str = "mean") -> tuple[Expr, Expr]:
    """The mean of a polynomial by linearity: as a rule in the means of its terms, and with their numbers."""
    constant, parts = as_polynomial(board, formula)
    rule, numbers = [], []
    for c, term in parts:
        own, factor = named(head, term, given=name.given), [] if c == board.read(S.One) else [board.number(c)]
        rule.append(mul(*factor, own))
        numbers.append(mul(*factor, needed(board, own)))
    rest = [] if constant.is_zero else [board.number(constant)]
    return add(*rule, *rest), add(*numbers, *rest)


def _by_linearity(board: Board, name: Named) -> None:
    """The mean of a sum; of a forecast, from its mean given the parameters; or of a square, from the variance."""
    (subject,), questions = name.arguments, board.sheet.questions_for(name)
    formula, replaced = with_declared_moments(questions, board.graph.model.unfold(subject))
    if not replaced and subject.is_Pow and subject.args[1] == 2 and type(x := subject.args[0]) is Symbol:
        law_of(board, name, x)
        variance, mean = (named(head, x, given=name.given) for head in ("variance", "mean"))
        numbers = add(needed(board, variance), power(needed(board, mean), _TWO))
        return board.equation(name, add(variance, power(mean, _TWO)), numbers)
    if replaced and not board.attempt(partial(as_polynomial, board, formula)):
        own = named("mean", board.sheet.writer()(board.read(formula)), given=name.given)
        return board.equation(name, own, needed(board, own), reason="total expectation")
    if [term for _, term in as_polynomial(board, formula)[1]] == [subject]:
        raise Unfit
    return board.equation(name, *combination(board, name, formula), reason="total expectation" if replaced else "")


def _next_draw(board: Board, name: Named) -> None:
    """The chance that a further yes-or-no or categorical draw has some value is the mean of that chance."""
    (event,), structure = name.arguments, board.graph.structure
    owner = structure.owner.get(event.args[0]) if event.is_Equality else None
    if (
        owner not in structure.predicted
        or owner.law.family not in ("Bernoulli", "Categorical")
        or not event.args[1].is_Integer
    ):
        raise Unfit
    if all(part.is_mass for parent in structure.parents[owner.symbol] for part in board.graph.density_of(parent).parts):
        raise Unfit  # a split by the parents' values says more
    parts = board.graph.density_of(owner).parts
    chances = [part.density for part in parts if not part.points or part.points[0][1] == event.args[1]]
    if len(chances) != 1:
        raise Unfit
    chance = substitute(chances[0], {owner.symbol: event.args[1]})
    board.equation(name, *combination(board, name, chance), reason="the mean of that chance")
