"""The working for one question, and the answer that it gives."""

from collections.abc import Callable
from itertools import islice

from sympy import Expr, Integral, Sum, oo

from symbayes.errors import Unsupported
from symbayes.model.model import Question
from symbayes.solver.calculus.simplify import exact_form
from symbayes.solver.inference.summaries import answer_name, is_vector, posterior_formula, written_out
from symbayes.solver.pages import moments, peaks, quantiles, refusals, shapes
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import Named, Root, walk
from symbayes.steps.step import Rule, StatedAnswer

_ANSWERS: dict[str, tuple[str, Callable[[Worksheet, Named], None]]] = {
    "posterior": ("The distribution of ", shapes.posterior),
    "mode": ("The mode of ", peaks.mode),
    "hdi": ("A highest-density region for ", peaks.hdi),
    "mean": ("A mean: ", moments.mean),
    "variance": ("A variance: ", moments.variance),
    "sd": ("A standard deviation: ", moments.sd),
    "P": ("A probability: ", moments.probability),
    "density": ("A density: ", moments.density),
    "evidence": ("The evidence: ", moments.evidence),
    "bayes_factor": ("A Bayes factor: ", moments.bayes_factor),
    "median": ("The median of ", quantiles.quantile),
    "quantile": ("A quantile of ", quantiles.quantile),
    "interval": ("A central interval for ", quantiles.interval),
}

_MOST_PARTS = 100
_HELPED_BY_A_FAMILY = ("mean", "variance", "sd", "P", "median", "quantile", "interval")


def answer(sheet: Worksheet, question: Question) -> StatedAnswer:
    if question.kind not in _ANSWERS:
        raise Unsupported(f"{question.kind} cannot be found for this model.")
    name, (heading, work) = answer_name(question, sheet.questions), _ANSWERS[question.kind]
    is_posterior = question.kind == "posterior"
    if is_posterior:
        is_forecast = sheet.graph.structure.owner.get(name.arguments[0]) in sheet.graph.structure.predicted
        heading = "The predictive distribution of " if is_forecast else "The posterior of " if name.given else heading
    sheet.heading(heading, name if heading.endswith(": ") else question.arguments[0])
    if sheet.graph.model.observations and not sheet.questions.observed:
        sheet.say("This is asked before anything is observed.")
    if sheet.knows(name):
        _restate(sheet, name)
    elif question.kind != "posterior" and is_vector(sheet.questions, name.arguments[0]):
        moments.by_components(sheet, name, work)
    elif name not in sheet.results:
        if question.kind in _HELPED_BY_A_FAMILY:
            shapes.introduce_family(sheet, name)
        work(sheet, name)
    if is_posterior:
        formula = posterior_formula(sheet.questions, name.arguments[0])
        family = written_out(name, sheet.questions) if sheet.knows(name) else None
        return StatedAnswer(question.text, name, formula if _is_closed(formula) else None, family=family)
    line, exact = sheet.results[name], None
    if sheet.knows(name) and (value := sheet.facts.find(name).value) is not None:
        form = exact_form(value)
        written = sheet.facts.find(name).written
        is_as_shown = form == value and not any(type(part) is Named for part in walk(written))
        exact = None if form is None else written if is_as_shown else sheet.writer().plainly(form)
    elif sheet.knows(name) and _is_closed(written := written_out(name, sheet.questions)):
        exact = written
    if exact is not None and line.decimal is None and line.value.free and line.last.has(Named):
        _write_out(sheet, name, exact)
    if exact is None and line.decimal is None:
        raise refusals.no_value(line.value)
    return StatedAnswer(question.text, name, exact, line.decimal)


def _write_out(sheet: Worksheet, name: Named, exact: Expr) -> None:
    """An answer in symbols whose working ends with other names, such as a weight."""
    if not [*islice(walk(exact), _MOST_PARTS, _MOST_PARTS + 1)]:
        sheet.say("With each name written out, that is:")
        sheet.show(sheet.line(name).then(Rule.ALGEBRA, exact))


def _restate(sheet: Worksheet, name: Named) -> None:
    sheet.say("This was worked out above.")
    fact = sheet.facts.find(name)
    if fact.value is not None:
        line = sheet.line(name).then(Rule.ALGEBRA, fact.written)
        line.value = fact.value
        sheet.show(line.with_decimal(probability=name.head == "P"))


def _is_closed(expr: Expr) -> bool:
    return not any(type(part) in (Root, Integral) or (type(part) is Sum and oo in part.args[1]) for part in walk(expr))
