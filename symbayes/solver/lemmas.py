"""Standard results. Each is a model in symbols, which is solved like any other, and only once."""

from collections.abc import Sequence
from functools import lru_cache

from sympy import Expr, S, Symbol

from symbayes.algebra.equality import equal
from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError
from symbayes.language.parsing import parse_model
from symbayes.model.model import Model
from symbayes.solver.forms import with_shared_exponents
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.summaries import density_name, written_out
from symbayes.solver.pages.answers import answer
from symbayes.solver.pages.posterior import derive_group
from symbayes.solver.pages.problem import normalise
from symbayes.solver.pages.wording import Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.time_limit import time_limit
from symbayes.steps.derivation import Lemma
from symbayes.steps.nodes import Law, law, power, substitute, symbols_in, walk
from symbayes.steps.outline import Unshown, steps_of
from symbayes.steps.step import Quantity, Role, Rule, StatedAnswer
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined, Value, terms
from symbayes.writing.arranging import in_reading_order

_SECONDS = 1
_DIGITS = 4


@lru_cache(maxsize=256)
def lemma(text: str, forms: tuple[Expr, ...] = ()) -> Lemma | Value | None:
    """The answer to the one question in `text`; or the quantity whose sign must first be assumed; or else None.

    Its `results` are the `forms`, if any are given, each shown to equal the answer or one parameter of its family.

    >>> lemma("assume a > 0\\nassume b > 0\\nh ~ Beta(a, b)\\nask mean(h)").results
    (Ratio(a, a + b),)
    """
    try:
        with time_limit(_SECONDS):
            return _derived(parse_model(text, saved=True), forms)
    except Undecided as unsettled:
        return unsettled.difference
    except (Undefined, Unreadable, NotImplementedError, InputError):
        return None


def symbols_of(model: Model) -> dict[str, Symbol]:
    variables = (x for owner in model.variables for x in (owner.symbol, *owner.components))
    return {x.name: x for x in (*variables, *(found.symbol for found in model.assumptions), *dict(model.definitions))}


def _derived(model: Model, forms: Sequence[Expr]) -> Lemma | None:
    sheet, own = Worksheet(FactorGraph(model), _DIGITS), symbols_of(model)
    normalise(sheet)
    for index, group in enumerate(sheet.graph.structure.groups):
        derive_group(sheet, Wording(), index, "none", len(group.draws))
    (found,) = (answer(sheet, question) for question in model.questions)
    forms = [substitute(form, {x: own[x.name] for x in symbols_in(form)}) for form in forms]
    results = _results(sheet, found, forms)
    if results is None:
        return None
    return Lemma("", model, (Unshown(tuple(steps_of(sheet.outline))),), (found,), results=results)


def _results(sheet: Worksheet, found: StatedAnswer, forms: Sequence[Expr]) -> tuple[Expr, ...] | None:
    """A number has one result. A distribution has its family, if it has one, and then each of its formulas."""
    if found.exact is None:
        return None
    if found.name.head != "posterior":
        if sheet.facts.find(found.name).value is None:
            return None
        form = _restated(sheet, found.name, forms[0] if forms else _plainest(sheet, found.exact))
        return None if form is None else (form,)
    family: list[Expr | None] = []
    if type(found.family) is Law and found.family.family != "Table":
        arguments = found.family.arguments
        pairs = zip(arguments, forms or map(with_shared_exponents, arguments), strict=True)
        restated = [_restated_parameter(sheet, argument, form) for argument, form in pairs]
        family.append(None if None in restated else law(found.family.family, restated, found.family.keywords))
    elif forms:
        return None
    support = sheet.questions.support(x := found.name.arguments[0])
    density = density_name(sheet.questions, x, support)
    formulas = [written_out(density, sheet.questions, region) for region in support.regions]
    return None if None in family else (*family, *formulas) or None


def _restated_parameter(sheet: Worksheet, written: Expr, form: Expr) -> Expr | None:
    """A scale with a root in it is compared by its square, since the root of a sum has no one normal form."""
    is_root = any(part.is_Pow and part.args[1] is S.Half for part in walk(form))
    written, same = (power(side, S(2)) if is_root else side for side in (written, form))
    line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), written)
    sheet.hide(line.close(sheet.facts.reader()(written)))
    return None if _restated(sheet, line.start, same) is None else form


def _plainest(sheet: Worksheet, exact: Expr) -> Expr:
    """An answer as it stands or multiplied out, whichever is the shorter."""
    parts = terms(sheet.facts.reader()(exact))
    spread = [sheet.writer().sum(in_reading_order(parts))] if len(parts) == 2 else []
    return min(map(with_shared_exponents, (exact, *spread)), key=lambda form: sum(1 for _ in walk(form)))


def _restated(sheet: Worksheet, name: Expr, form: Expr) -> Expr | None:
    """`form`, with a step that says that it is the value of `name`; None if it is not."""
    read = sheet.facts.reader()
    if not equal(read(name), read(form)):
        return None
    sheet.hide(sheet.line(name).then(Rule.ALGEBRA, form))
    return form
