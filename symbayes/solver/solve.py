"""A whole derivation: the problem, each group's updates, and each question's answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sympy import Expr, Integral, Sum, oo

from symbayes import limits
from symbayes.algebra.reading import Unreadable
from symbayes.algebra.region import Undecided
from symbayes.algebra.value import Undefined
from symbayes.budget import time_limit
from symbayes.errors import InputError, Place
from symbayes.model.meaning import Meaning
from symbayes.model.model import Assumption, Model, Question
from symbayes.model.regions import assumed_region
from symbayes.model.summaries import answer_name, asked, is_vector, posterior_formula, written_out
from symbayes.solver import moments, peaks, quantiles, refusals, shapes
from symbayes.solver.desk import Desk
from symbayes.solver.posterior import derive_group
from symbayes.solver.problem import normalise, state_problem
from symbayes.solver.simplify import exact_form
from symbayes.solver.updating import Steps, Update
from symbayes.solver.wording import Wording
from symbayes.steps.derivation import Answer, Derivation
from symbayes.steps.nodes import Named, Root, walk
from symbayes.steps.step import Rule

_ANSWERS: dict[str, tuple[str, Callable[[Desk, Named], None]]] = {
    "posterior": ("The distribution of ", shapes.posterior),
    "mode": ("The mode: ", peaks.mode),
    "hdi": ("A highest-density region: ", peaks.hdi),
    "mean": ("A mean: ", moments.mean),
    "variance": ("A variance: ", moments.variance),
    "sd": ("A standard deviation: ", moments.sd),
    "P": ("A probability: ", moments.probability),
    "density": ("A density: ", moments.density),
    "evidence": ("The evidence: ", moments.evidence),
    "bayes_factor": ("A Bayes factor: ", moments.bayes_factor),
    "median": ("The median: ", quantiles.quantile),
    "quantile": ("A quantile: ", quantiles.quantile),
    "interval": ("A central interval: ", quantiles.interval),
}


_HELPED_BY_A_FAMILY = ("mean", "variance", "sd", "P", "median", "quantile", "interval")


@dataclass(frozen=True)
class Solution:
    """A derivation, not yet checked. `sections` gives the place in its outline where each answer's working starts."""

    derivation: Derivation
    updates: tuple[Update, ...]
    sections: tuple[int, ...]
    desk: Desk


def solve(model: Model, steps: Steps = "auto", digits: int = 4, wording: Wording | None = None) -> Solution:
    with time_limit(limits.SOLVE_SECONDS * max(1, digits / 50)):
        return _solve(model, steps, digits, wording or Wording())


def _solve(model: Model, steps: Steps, digits: int, wording: Wording) -> Solution:
    answers, sections = [], []
    with explained_failures(assumptions=model.assumptions):
        desk = Desk(Meaning(model), digits)
        state_problem(desk, wording)
        normalise(desk)
    updates: list[Update] = []
    for index, group in enumerate(desk.meaning.structure.groups):
        with explained_failures(group.draws[-1][0].place if group.draws else None, model.assumptions):
            updates += derive_group(desk, wording, index, steps)
    for question in asked(desk.meaning):
        sections.append(len(desk.outline))
        with explained_failures(question.place, model.assumptions):
            answers.append(_answer(desk, question))
    return Solution(
        Derivation(wording.title, model, tuple(desk.outline), tuple(answers)), tuple(updates), tuple(sections), desk
    )


@contextmanager
def explained_failures(place: Place | None = None, assumptions: Sequence[Assumption] = ()) -> Iterator[None]:
    """Turns the algebra's ways of giving up into errors that a user can act on."""
    try:
        try:
            yield
        except Undecided as error:
            raise refusals.undecided(error.difference, assumed_region(assumptions)) from None
        except NotImplementedError as error:
            raise refusals.no_method(error) from None
        except Undefined as error:
            advice = "Check that every formula is defined at each value that the priors allow."
            raise InputError(f"No answer can be given, since the working involves {error}. {advice}") from None
        except Unreadable as error:
            raise InputError(f"No answer can be given: {error}.") from None
    except InputError as error:
        error.place = error.place or place
        raise


def _answer(desk: Desk, question: Question) -> Answer:
    name, (heading, work) = answer_name(question, desk.questions), _ANSWERS[question.kind]
    is_posterior = question.kind == "posterior"
    if is_posterior:
        is_forecast = desk.meaning.structure.owner.get(name.arguments[0]) in desk.meaning.structure.predicted
        heading = "The predictive distribution of " if is_forecast else "The posterior of " if name.given else heading
    desk.heading(heading, name.arguments[0] if is_posterior else name)
    if desk.knows(name):
        _restate(desk, name)
    elif question.kind != "posterior" and is_vector(desk.questions, name.arguments[0]):
        moments.by_components(desk, name, work)
    elif name not in desk.results:
        if question.kind in _HELPED_BY_A_FAMILY:
            shapes.introduce_family(desk, name)
        work(desk, name)
    if is_posterior:
        formula = posterior_formula(desk.questions, name.arguments[0])
        family = written_out(name, desk.questions) if desk.knows(name) else None
        return Answer(question.text, name, formula if _is_closed(formula) else None, family=family)
    line, exact = desk.results[name], None
    if desk.knows(name) and (value := desk.facts.find(name).value) is not None:
        form = exact_form(value)
        written = desk.facts.find(name).written
        is_as_shown = form == value and not any(type(part) is Named for part in walk(written))
        exact = None if form is None else written if is_as_shown else desk.writer().plainly(form)
    elif desk.knows(name) and _is_closed(written := written_out(name, desk.questions)):
        exact = written
    if exact is None and line.decimal is None:
        raise refusals.no_value(line.value)
    return Answer(question.text, name, exact, line.decimal)


def _restate(desk: Desk, name: Named) -> None:
    desk.say("This was worked out above.")
    fact = desk.facts.find(name)
    if fact.value is not None:
        line = desk.line(name).then(Rule.ALGEBRA, fact.written)
        line.value = fact.value
        desk.show(line.with_decimal(probability=name.head == "P"))


def _is_closed(expr: Expr) -> bool:
    return not any(type(part) in (Root, Integral) or (type(part) is Sum and oo in part.args[1]) for part in walk(expr))
