"""The `reduction` rule: a question about one variable is answered on the model that has its posterior for a prior."""

from typing import NamedTuple

from sympy import S, Tuple

from symbayes.algebra.equality import constant_multiple
from symbayes.checker.claims import Obligation, require, require_equal
from symbayes.checker.core import Checker
from symbayes.checker.elimination.answers import require_whole
from symbayes.checker.elimination.factors import GivenModel
from symbayes.checker.elimination.messages import Cellwork, cited
from symbayes.checker.models.premises import ModelPremises
from symbayes.model.model import Question
from symbayes.model.reduction import reduced_model
from symbayes.steps.nodes import Law, symbols_in, vector
from symbayes.steps.step import StatedAnswer, Verdict, worst


class Reduction(NamedTuple):
    """The premises of the reduced model, and the answer that its steps were shown to give."""

    premises: ModelPremises | None
    answer: StatedAnswer
    verdict: Verdict


def check_reduction(claim: Obligation, question: Question, network: GivenModel, cells: Cellwork) -> Reduction:
    """The step gives the posterior as a typed formula, and its lemmas answer the question on that alone.

    `using` has the message, and then the name, exact form, decimal and family of the answer. False stands for none.
    If the formula is itself the answer, there are no lemmas, and a second message has the total to divide by.
    """
    step, model = claim.step, network.variables.model
    require(
        [type(part) is Tuple and len(part) for part in step.using] in ([1, 4], [2, 4]), "it does not state its answer"
    )
    require(question.kind not in ("evidence", "bayes_factor"), "its question needs more than a posterior")
    message, posterior = cited(step.using[0][0], network), step.after
    x = message.scope.bit_length() - 1
    require(x in network.ranges and message.scope == 1 << x, "it is not about one continuous variable")
    require_whole(message, is_formula=True)
    symbol, is_whole = network.variables.symbols[x], network.ranges[x].integer
    asked = symbols_in(model.unfold(vector(question.arguments))) - claim.read.region.ranges.keys()
    require(asked == {symbol}, "its question is about other variables")
    family = "Mass" if is_whole else "Density"
    require(type(posterior) is Law and (posterior.family, len(posterior.arguments)) == (family, 3), "it is no formula")
    formula, first, last = map(network.reader([x]).read, posterior.arguments)
    lo, hi = cells.common_range(message.bounds, x)
    require(lo != hi and (first, last) == (lo, hi - int(is_whole)), "its range is not the variable's")
    (weight,) = cells.exactly(message).values()
    require(not weight.is_zero and not formula.is_zero, "what it is given has probability zero")
    if step.using[0][1:]:
        require_whole(total := cited(step.using[0][1], network))
        is_posterior = (question.kind, question.arguments) == ("posterior", (symbol,)) and not total.scope
        answer = StatedAnswer("", step.before, posterior.arguments[0])
        require(is_posterior and step.using[1][1:] == (answer.exact, S.false, S.false), "it is not the posterior")
        density = weight / cells.exactly(total).values()[0]
        require_equal(density, formula, network.reader([x]).read.region, "its message gives another density")
        return Reduction(None, answer, Verdict.PROVED)
    require(constant_multiple(weight, formula, [symbol]) is not None, "its formula is not in proportion to its message")
    name, parts = step.using[1][0], [None if part is S.false else part for part in step.using[1][1:]]
    answer, premises = StatedAnswer("", name, *parts), ModelPremises(reduced_model(model, question, symbol, posterior))
    checker = Checker(premises, is_strict=True)
    verdict = worst([checker.take_all(step.lemmas, {}), *checker.conclude([answer])])
    claim.trusted.update(checker.trusted)
    return Reduction(premises, answer, verdict)
