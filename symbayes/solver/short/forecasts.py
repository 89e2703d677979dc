"""The distribution of a new draw, or of a sum of normals, as a standard result in the posterior's parameters."""

from collections.abc import Sequence
from contextlib import suppress

from sympy import Expr, S

from symbayes.solver.inference.summaries import density_name
from symbayes.solver.pages import shapes
from symbayes.solver.short import integrals, standard
from symbayes.solver.short.board import GIVING_UP, Board, NamedLaw, Unfit
from symbayes.solver.short.kernels import named_law, show_law
from symbayes.solver.short.needs import is_forecast, parameter_laws
from symbayes.solver.short.substituting import in_numbers, rule_and_numbers
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, Named, law
from symbayes.steps.step import Step
from symbayes.values.value import HALF
from symbayes.writing.regions import describe


def by_a_lemma(board: Board, name: Named) -> None:
    (x,), structure = name.arguments, board.graph.structure
    is_normal = all(owner.law.family == "Normal" for owner in structure.mentioned(x))
    if not (is_forecast(board, x) if x in structure.owner else is_normal):
        raise Unfit
    results, reason = standard.formula_for(board, name, known := parameter_laws(board, name))
    general, formulas = (results[0], results[1:]) if type(results[0]) is Law else (None, results)
    if general is not None and general.family == "Normal":
        is_draw = x in structure.owner and len(known) == 1
        board.say_once(
            "A new draw adds its own variance to that of its mean."
            if is_draw
            else "A sum or a difference of independent normals is normal, and their variances add."
        )
    elif x not in structure.owner:
        raise Unfit
    elif general is None or not board.has(rule := (board.printed(general), reason)):  # a second forecast goes alike
        board.say_once(f"For a new draw, average its distribution over the {'posterior' if name.given else 'prior'}.")
        _show_density(board, name, formulas, reason, has_family=general is not None)
        if general is not None:
            board.known[rule] = len(board.blocks) - 1
        reason = "" if formulas else reason
    if general is not None:
        _show_family(board, name, general, reason)
    board.known[name] = len(board.blocks) - 1


def _show_density(board: Board, name: Named, formulas: Sequence[Expr], reason: str, has_family: bool) -> None:
    (x,), questions = name.arguments, board.sheet.questions
    shapes.posterior(board.sheet, name)
    support = questions.support(x)
    density = density_name(questions, x, support)
    if not has_family and (support.points or len(support.regions) != len(formulas)):
        raise Unfit
    opening = definition_of(board, density) if len(support.regions) == 1 else []
    for region, formula in zip(support.regions, formulas, strict=False):
        sides = [formula] if has_family else rule_and_numbers(board, formula)
        steps = [*opening, *board.line(density, *sides, region=region, ends=False).steps]
        with board.explaining_functions():
            board.show(steps, reason=reason, given=() if has_family else describe(region, [x]), at=len(opening))
        reason = ""
    if not support.regions and reason:
        raise Unfit


def definition_of(board: Board, density: Named) -> list[Step]:
    """The definition of a density, where that is an integral against others that the page has given."""
    with suppress(*GIVING_UP):
        line = board.sheet.results[density]
        form = integrals.by_name(board, line)
        if any(type(part) is Named for part in nodes.walk(form)):
            return [line.steps[0]._replace(after=form)]
    return []


def _show_family(board: Board, name: Named, general: Law, reason: str) -> None:
    (x,) = name.arguments
    found = named_law(board, x)
    if (found.family, found.keywords) != (general.family, general.keywords):
        raise Unfit
    for rule, number in zip(general.arguments, found.arguments, strict=True):
        board.line(board.letter(S.One, number), rule, ends=False)
    forms = [general, law(found.family, [in_numbers(board, rule) for rule in general.arguments], found.keywords), found]
    if found.family == "Normal":
        mean, variance = map(board.read, found.arguments)
        if not variance.free:
            forms[-1] = law("Normal", board.decimals([mean, variance**HALF], variance**HALF), ["", "sd"])
    elif found.family == "NegativeBinomial":  # books differ on what it counts
        forms, reason = [general, found], ", ".join(filter(None, (reason, "counting failures")))
    printed = list(map(board.printed, forms))
    show_law(board, x, *(form for i, form in enumerate(forms) if printed[i] not in printed[:i]), reason=reason)
    board.laws[name] = NamedLaw(board.facts.find(name).written)
