"""Answers a question about one variable with endlessly many values, by handing its posterior to the other engine."""

from dataclasses import replace

from sympy import Add, S

from symbayes.errors import Unsupported
from symbayes.model.reduction import reduced_model
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import AnswerLine
from symbayes.solver.elimination.messages import Messages
from symbayes.solver.pages.wording import Wording
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.solve import in_full
from symbayes.steps.nodes import law, vector
from symbayes.steps.outline import steps_of
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step
from symbayes.values.polynomials import rational_polynomial, separate
from symbayes.values.value import atom
from symbayes.writing.writer import Writer

_MOST_TERMS, _MOST_NAMED_TERMS = 30, 6


def by_reduction(line: AnswerLine, marginal: Factor, messages: Messages, evaluation: MessageTables) -> None:
    """Completes the line with one step: the posterior, up to a constant, with the working on it as its lemmas.

    The other engine would take minutes over a long mixture. Its posterior is just divided by its total.
    """
    network, question, model = evaluation.network, line.question, evaluation.network.declarations.model
    (number,), (weight,) = marginal.scope, evaluation.exactly(marginal).values()
    x, is_whole = network.declarations.symbols[number], network.ranges[number].integer
    write, (lo, hi) = Writer(network.reader([number]).read.region, [x]), marginal.limits[number]
    cited, working = [marginal], tuple[Step, ...]()
    is_posterior = (question.kind, question.arguments) == ("posterior", (x,))
    parts = max(
        [len(b.args) for b in weight.powers if b.kind is Add and not rational_polynomial(atom(b), x)], default=1
    )
    is_long = parts > (_MOST_NAMED_TERMS if is_posterior else _MOST_TERMS)
    if is_long and not is_posterior:
        raise Unsupported(
            f"The posterior of {x.name} is a mixture of over {_MOST_TERMS} parts, so {question.kind} is "
            "unsupported in this model. Ask for its mean, variance or sd, or the chance that it lies between numbers."
        )
    if is_long:
        cited.append(messages.marginal([]))
        formula = write(weight / evaluation.exactly(cited[1]).values()[0])
    else:
        formula = write(separate(weight, x)[1])
    posterior = law("Mass" if is_whole else "Density", [formula, write(lo), write(hi - int(is_whole))])
    answer = StatedAnswer(question.text, line.name, formula)
    if not is_long:
        reduced = reduced_model(model, question, x, posterior)
        _, _, (answer,), view = in_full(reduced, "none", line.digits, Wording(), NumberStyle(model, "auto"))
        working = tuple(steps_of(view.outline))
    stated = answer.name, answer.exact, answer.decimal, answer.family
    using = vector(factor.name for factor in cited), vector(S.false if part is None else part for part in stated)
    line.steps = [Step(Rule.REDUCTION, line.name, Relation.EQUAL, posterior, "", (), using, line.quantity, working)]
    line.answer = replace(answer, name=line.name)
