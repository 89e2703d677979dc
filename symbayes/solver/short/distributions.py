"""The distribution of one variable: a prior as declared, a share of a vector, a forecast, or a change of variable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from sympy import Expr, S, Symbol

from symbayes.algebra.integrals import holds_accumulation
from symbayes.model.families import FAMILIES
from symbayes.solver.inference.summaries import density_name, is_vector, mass_name
from symbayes.solver.pages import shapes
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.short import counting, forecasts, two_unknowns, weighing
from symbayes.solver.short.board import GIVING_UP, Board, NamedLaw, Unfit
from symbayes.solver.short.declared import with_jacobian
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.kernels import law_in_numbers, named_law, show_law
from symbayes.solver.short.samples import kernel_in
from symbayes.steps.display import infix
from symbayes.steps.nodes import Named, add, law, named
from symbayes.steps.outline import Text
from symbayes.steps.step import Role, Step
from symbayes.values.binding import unabbreviated
from symbayes.values.value import Value
from symbayes.writing.regions import describe

_LINES_OF_MASSES = 3


def routes(board: Board, name: Named) -> Iterator[Callable[[], None]]:
    yield partial(_as_declared, board, name)
    yield partial(_already_given, board, name)
    yield partial(_share, board, name)
    yield partial(two_unknowns.marginal, board, name)
    yield partial(forecasts.by_a_lemma, board, name)
    yield partial(_by_values, board, name)
    yield partial(_by_formula, board, name)


def _as_declared(board: Board, name: Named) -> None:
    """A variable that no datum bears on has the law that the model gives it."""
    (x,), structure = name.arguments, board.graph.structure
    owner = structure.owner.get(x)
    index = next((i for i, group in enumerate(structure.groups) if owner in group.variables), None)
    if (
        owner is None
        or structure.parents[owner.symbol]
        or index is None
        or x != owner.symbol
        or structure.draws_until(index, board.sheet.questions.observed)
    ):
        raise Unfit
    if owner.law.family not in (*FAMILIES, "Dirichlet"):
        raise Unfit
    named_law(board, x)
    board.laws[name], board.known[name] = NamedLaw(board.graph.model.unfold(owner.law)), 0


def _already_given(board: Board, name: Named) -> None:
    """The one parameter of a group whose table or formula is on the page."""
    (x,), structure = name.arguments, board.graph.structure
    for index, group in enumerate(structure.groups):
        stage = board.graph.stages_until(index, board.sheet.questions.observed)[-1]
        table = board.tables.get((index, stage.stop))
        if [owner.symbol for owner in group.variables] != [x]:
            continue
        if table and table.rows[0].rule is not None:
            for row in table.rows:
                if not board.has(mass := mass_name(board.sheet.questions, x, row.pieces[0].region.points[x])):
                    weighing.over_hypotheses(board, mass, index, table)
        if table and not table.pivots:
            board.attempt(lambda: show_law(board, x, named_law(board, x)))
        if board.has((index, stage.stop)) or board.has(stage.name(Role.POSTERIOR, 0)):
            if not (is_vector(board.sheet.questions, x) or (table and table.is_partial)):
                shapes.marginal(board.sheet, x)
            board.known[name] = len(board.blocks) - 1
            return
    raise Unfit


def _share(board: Board, name: Named) -> None:
    """One share of a Dirichlet vector is a Beta: its own count against the rest."""
    (x,), questions = name.arguments, board.sheet.questions
    owner = board.graph.structure.owner.get(x)
    if owner is None or x == owner.symbol:
        raise Unfit
    whole = questions.name("posterior", owner.symbol)
    if not board.has(whole):
        _as_declared(board, whole)
    if whole not in board.laws:
        raise Unfit
    counts, found = list(board.laws[whole].law.arguments[0].args), named_law(board, x)
    own = counts.pop(owner.components.index(x))
    board.line(board.letter(S.One, found.arguments[1]), add(*counts), ends=False)
    show_law(board, x, law("Beta", [own, add(*counts)]), found, reason="its count against the rest")
    board.laws[name] = NamedLaw(found)


def _by_values(board: Board, name: Named) -> None:
    (x,), support = name.arguments, board.sheet.questions.support(name.arguments[0])
    if not support.discrete or any(x in r.ranges and r.ranges[x].hi.is_infinite for r in support.regions):
        raise Unfit
    is_forecast = board.graph.structure.owner.get(x) in board.graph.structure.predicted
    if is_forecast and support.regions and board.attempt(partial(_by_formula, board, name, True)):
        return
    before = list(board.blocks)
    if is_forecast:
        board.say_once("Average each value's probability over the distribution of the parameters.")
    said = list(board.blocks)
    counting.distribution_of(board, x, name.given)
    board.blocks = before if before and board.blocks == said else board.blocks  # it was already on the page
    board.known[name] = len(board.blocks) - 1


def _by_formula(board: Board, name: Named, needs_a_family: bool = False) -> None:
    """The density as an integral or by a change of variable; and its family, where its kernel has one."""
    (x,), sheet, questions = name.arguments, board.sheet, board.sheet.questions
    shapes.posterior(sheet, name)
    support = questions.support(x)
    density, is_defined = density_name(questions, x, support), x not in board.graph.structure.owner
    has_family = sheet.knows(name) and len(support.regions) == 1 and not support.points
    if needs_a_family and not has_family:
        raise Unfit
    if is_defined and support.discrete:
        board.say("Add up the probabilities of the outcomes that give each value of ", x, ".")
    elif is_defined:
        board.say_once("A change of variable multiplies the density by the size of the derivative of the inverse.")
        if len(board.graph.structure.mentioned(x)) > 1:
            board.say_once("The other variables are then integrated out.")
    _masses(board, x, support.points)
    for region in support.regions:
        value, write = unabbreviated(board.facts.value(density, region)), sheet.writer(region)
        kernel = write(kernel_in(value, x))
        is_exact = not has_family and is_readable(board, write(value))
        is_exact &= len(support.regions) > 1 or bool(support.points) or not _has_a_long_total(value, x)
        if not is_readable(board, kernel) and not is_exact:
            raise Unfit
        line = (
            board.line(density, write(value), region=region, ends=False)
            if is_exact
            else board.proportion(density, kernel, region=region)
        )
        first = (
            [*(forecasts.definition_of(board, density) or _changed(board, density, x))]
            if len(support.regions) == 1
            else []
        )
        with board.explaining_functions():
            board.show(
                [*first, *line.steps],
                given=() if has_family else describe(region, [x]),
            )
    board.known[name] = len(board.blocks) - 1
    if sheet.knows(name):
        found = named_law(board, x)
        show_law(
            board, x, found, reason=f"the {family_in_words(found.family)} kernel" if found.family in FAMILIES else ""
        )
        board.laws[name] = NamedLaw(found)


def _masses(board: Board, x: Symbol, points: Sequence[Value]) -> None:
    """A few masses have a line each, and more a table."""
    names = [mass_name(board.sheet.questions, x, at) for at in points]
    if len(names) <= _LINES_OF_MASSES:
        for name in names:
            board.equation(name)
        return
    masses = board.column([board.read(name) for name in names])
    rows = [[board.label(x, at), board.cell(mass)] for at, mass in zip(points, masses, strict=True)]
    board.table([(x,), (named("P", x, given=names[0].given),)], rows)


def _has_a_long_total(density: Value, x: Symbol) -> bool:
    return any(holds_accumulation(base) and x not in base.free for base in density.powers)


def _changed(board: Board, density: Named, x: Symbol) -> Sequence[Step]:
    """The density of a function of one variable, from that variable's own and the derivative of the inverse."""
    owner, *others = board.graph.structure.mentioned(x)
    known = board.laws.get(board.sheet.questions.name("posterior", owner.symbol))
    if known is not None and not others and owner.symbol != x and density.head == "f":
        with suppress(*GIVING_UP):
            (region,) = board.sheet.questions.support(x).regions
            return with_jacobian(board, density, x, owner.symbol, known.law, region)
    return []


def as_found(board: Board, name: Named) -> None:
    """A posterior with no working: its family, or else its masses and formulas."""
    (x,), sheet, questions = name.arguments, board.sheet, board.sheet.questions
    if sheet.knows(name) and board.facts.find(name).written.family != "Table":
        return show_law(board, x, law_in_numbers(board, board.facts.find(name).written))
    support = questions.support(x)
    _masses(board, x, support.points)
    for region in support.regions:
        density = density_name(questions, x, support)
        value, write = unabbreviated(board.facts.value(density, region)), sheet.writer(region)
        is_exact = is_readable(board, write(value)) or len(support.regions) > 1 or support.points
        line = (
            board.line(density, write(value), region=region, ends=False)
            if is_exact
            else board.proportion(density, write(kernel_in(value, x)), region=region)
        )
        board.show(line.steps, given=describe(region, [x]))
    board.known[name] = len(board.blocks) - 1
    return None


def with_commas(board: Board, equations: Sequence[Expr]) -> Text:
    """Equations in a sentence, with ≈ where a side is rounded."""
    shown = [infix(e.args[0], "≈", e.args[1]) if board.is_rounded(e) else e for e in equations]
    return tuple(part for index, equation in enumerate(shown) for part in (*((", ",) if index else ()), equation))
