"""The routes to a mode, a quantile or an interval."""

from collections.abc import Iterator
from functools import partial

from sympy import Expr, Integral, S, Symbol

from symbayes.algebra.signs import direction
from symbayes.model.model import Question
from symbayes.solver.inference.summaries import cdf_symbol
from symbayes.solver.short import declared, distributions, standard
from symbayes.solver.short.board import Board, NamedLaw, Unfit, as_printed, size
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.generalising import BELLS, cite_for
from symbayes.solver.short.needs import Route, is_forecast, law_of, parameter_laws, tables_for
from symbayes.solver.short.notation import name_by_level
from symbayes.solver.short.results import result
from symbayes.solver.short.substituting import in_numbers, rule_and_numbers
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import Named, Root, Span, compare, named, node, substitute
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.derivatives import derivative, log_derivative

_LONGEST_CDF = 24


def position_routes(board: Board, name: Named) -> Iterator[Route]:
    """A mode, a quantile, a central interval or a highest-density region."""
    x = name.arguments[0]
    name_by_level(board, name)
    is_tabled = any(tables_for(board, name, x)) and not is_forecast(board, x)
    if not is_tabled:
        if name.head == "mode":
            yield lambda: standard.by_formula(board, name, {x: law_of(board, name)})
        elif name.head == "hdi":
            yield partial(_from_quantiles, board, name)
        else:
            yield lambda: _of_a_bell(board, name, law_of(board, name))
            yield partial(_by_solving, board, name)
            yield partial(_transformed, board, name)

    def from_the_distribution() -> None:
        posterior = board.sheet.questions.name("posterior", x)
        if type(x) is Symbol and not is_tabled and not board.has(posterior):
            is_plain = x in board.graph.structure.owner or name.head in ("mode", "hdi")
            any(map(board.attempt, board.routes(posterior) if is_plain else ()))
        if name.head == "mode":
            is_found = board.sheet.results[name].steps[0].after.has(Root)
            is_found |= not is_tabled and board.sheet.questions_for(name).support(x).discrete
            reason = "the largest probability" if is_tabled else "where it is highest" + ", by computer" * is_found
            return result(board, name, reason)
        if name.head == "hdi":
            return result(board, name, "the densest values that hold this much" + ", by computer" * (not is_tabled))
        return _from_the_cdf(board, name)

    yield from_the_distribution


def _of_a_bell(board: Board, name: Named, known: NamedLaw) -> None:
    if known.law.family not in BELLS:
        raise Unfit
    if name.head == "median":
        return board.equation(name, *[known.letters["centre"]] if known.letters else [], reason="by symmetry")
    return (standard.bell_quantile if name.head == "quantile" else standard.bell_interval)(board, name, known)


def _quantiles_of(board: Board, name: Named) -> list[Named]:
    return list(board.sheet.results[name].steps[0].after.args) if name.head == "interval" else [name]


def _level(quantile: Named) -> Expr:
    return quantile.arguments[1] if quantile.head == "quantile" else S.Half


def _by_solving(board: Board, name: Named) -> None:
    """Where the CDF is an elementary formula, a quantile solves an equation."""
    x, quantiles, questions = name.arguments[0], _quantiles_of(board, name), board.sheet.questions
    known = parameter_laws(board, name)
    if type(x) is not Symbol or questions.support(x).discrete:
        raise Unfit
    standard.formula_for(board, quantiles[0], known)
    # The lemma holds for every t near the quantile, and the line on the page is checked there.
    t = board.letter(cdf_symbol(questions), board.read(quantiles[0]))
    (rule,), reason = cite_for(board, Question("P", (compare(x, "<=", t),)), known)
    if not board.has(key := ("CDF", x, name.given, board.printed(rule))):
        cdf = board.letter(questions.name("P", compare(x, "<=", t)), _level(quantiles[0]))
        with board.explaining_functions():
            board.show(board.line(cdf, *rule_and_numbers(board, rule, kept=[t]), ends=False).steps, reason=reason)
        board.known[key] = len(board.blocks) - 1
    board.say("Set this equal to ", _levels(quantiles), ", and solve for ", t, ".", joins=False)
    for quantile in quantiles:
        name_by_level(board, quantile)
        (rule,), _ = standard.formula_for(board, quantile, known)
        with board.explaining_functions():
            board.equation(quantile, in_numbers(board, rule))
    if name.head == "interval":
        result(board, name)


def _transformed(board: Board, name: Named) -> None:
    """A function that only rises, or only falls, takes a quantile to a quantile."""
    x, formula = name.arguments[0], board.graph.model.unfold(name.arguments[0])
    y, *others = nodes.symbols_in(formula) - board.facts.everywhere.ranges.keys() or [formula]
    if others or formula == y:
        raise Unfit
    region = declared.support_of(board, law_of(board, name, y).law, y)
    rises = direction(derivative(board.read(formula, region), y), region) > 0
    board.say(x, " rises" if rises else " falls", " as ", y, " rises, so its quantiles come from those of ", y, ".")
    levels = name.arguments[1:] if rises or name.head == "interval" else [1 - level for level in name.arguments[1:]]
    board.ask(own := named(name.head, y, *levels, given=name.given))
    starts = board.decimals([board.read(quantile) for quantile in _quantiles_of(board, own)[:: 1 if rises else -1]])
    changed = [substitute(formula, {y: start}) for start in starts]
    # Two roots cannot be shown to be equal, but each is enclosed, and they must print alike.
    ends, found = (board.decimals(list(map(board.read, side))) for side in (changed, _quantiles_of(board, name)))
    if list(map(board.printed, ends)) != list(map(board.printed, found)):
        raise Unfit
    sides = (node(Span, *side) if name.head == "interval" else side[0] for side in (changed, ends))
    board.show([Step(Rule.ALGEBRA, name, Relation.EQUAL, side) for side in sides])


def _from_quantiles(board: Board, name: Named) -> None:
    """The densest values of a bell are the central ones; and of a density that falls, the lowest."""
    (x, level), known = name.arguments, law_of(board, name)
    region = declared.support_of(board, known.law, x)
    if known.law.family in BELLS:
        board.say("The density is symmetric, so its densest values are the central ones.", joins=False)
        own = named("interval", x, level, given=name.given)
    elif region.ranges[x].integer:
        raise Unfit
    else:
        slope = direction(log_derivative(board.read(declared.formula_of(board, known.law, x), region), x), region)
        if not slope:
            raise Unfit
        trend, side = ("rises", "highest") if slope > 0 else ("falls", "lowest")
        board.say(f"The density only {trend}, so its densest values are the {side}.", joins=False)
        own = named("quantile", x, 1 - level if slope > 0 else level, given=name.given)
    board.ask(own)
    result(board, name)


def _levels(quantiles: list[Named]) -> str:
    levels = list(map(_level, quantiles))
    if not all(level.is_Rational for level in levels):
        return "each level"
    return " and ".join(str(short_decimal(level) or level) for level in levels)


def _from_the_cdf(board: Board, name: Named) -> None:
    """A quantile is where the CDF reaches a level. Where that takes more than algebra, the page says so."""
    x, quantiles, t = name.arguments[0], _quantiles_of(board, name), cdf_symbol(board.sheet.questions)
    cdf = board.sheet.questions.name("P", compare(x, "<=", t))
    forms = {fact.written for fact in board.facts.all(cdf)}
    if len(forms) == 1 and not board.has(cdf) and is_readable(board, *forms) and size(*forms) <= _LONGEST_CDF:
        (form,) = forms
        if not form.has(*standard.TAIL_AREAS) or form.has(Integral):
            with board.explaining_functions():
                board.show(
                    board.line(cdf, form, region=board.facts.all(cdf)[0].region, ends=False).steps,
                    reason=f"the CDF at any {as_printed(t.name)}",
                )
    reached = []
    for quantile in quantiles:
        at = board.sheet.results[quantile].steps[0].after
        sides = [board.sheet.questions.name("P", compare(x, sign, at)) for sign in ("<", "<=")]
        reached += [compare(side, "=", board.number(board.read(side))) for side in sides if board.sheet.knows(side)]
    if reached:
        sums = distributions.with_commas(board, reached)
        board.say("Add up the probabilities until they reach each level: ", *sums, ".", joins=False)
        return result(board, name)
    is_solved = all(board.exactly(board.read(quantile), is_answer=True) is not None for quantile in quantiles)
    return result(board, name, f"where the CDF is {_levels(quantiles)}" + ", by computer" * (not is_solved))
