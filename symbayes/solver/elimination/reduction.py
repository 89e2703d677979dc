"""Answers a question about one variable with endlessly many values, by handing its posterior to the other engine."""

from dataclasses import replace

from sympy import Add, S, exp

from symbayes.errors import Unsupported
from symbayes.model.reduction import reduced_model
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import AnswerLine
from symbayes.solver.pages.wording import Wording
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.solve import in_full
from symbayes.steps.nodes import law, vector
from symbayes.steps.outline import steps_of
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.binding import contains
from symbayes.values.polynomials import separate
from symbayes.values.value import atom
from symbayes.writing.writer import Writer

_MOST_TERMS = 30


def by_reduction(line: AnswerLine, marginal: Factor, evaluation: MessageTables) -> None:
    """Completes the line with one step: the posterior, up to a constant, with the working on it as its lemmas."""
    network, model = evaluation.network, evaluation.network.declarations.model
    (number,), (weight,) = marginal.scope, evaluation.exactly(marginal).values()
    x, is_whole, (lo, hi) = (
        network.declarations.symbols[number],
        network.ranges[number].integer,
        marginal.limits[number],
    )
    if any(base.kind is Add and len(base.args) > _MOST_TERMS and contains(atom(base), exp) for base in weight.powers):
        raise Unsupported(
            f"The posterior of {x.name} is a mixture of over {_MOST_TERMS} parts, so {line.question.kind} is "
            "unsupported in this model. Ask for its mean, variance or sd, or the chance that it lies between numbers."
        )
    write = Writer(network.reader([number]).read.region, [x])
    arguments = write(separate(weight, x)[1]), write(lo), write(hi - int(is_whole))
    posterior = law("Mass" if is_whole else "Density", arguments)
    reduced = reduced_model(model, line.question, x, posterior)
    _, _, (answer,), view = in_full(reduced, "none", line.digits, Wording(), NumberStyle(model, "auto"))
    stated = vector(
        S.false if part is None else part for part in (answer.name, answer.exact, answer.decimal, answer.family)
    )
    using, working = (vector([marginal.name]), stated), tuple(steps_of(view.outline))
    line.steps = [Step(Rule.REDUCTION, line.name, Relation.EQUAL, posterior, "", (), using, line.quantity, working)]
    line.answer = replace(answer, name=line.name)
