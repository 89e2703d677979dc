"""Finds a linear-Gaussian model, and says whether the other engines should have it first."""

from sympy import Expr, oo

from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError, Unsupported
from symbayes.model.compound import Breakdown
from symbayes.model.events import declared, or_every_posterior
from symbayes.model.linear import CONSTANT
from symbayes.model.model import Model, Question, Variable
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.gaussian.system import System, TwoValues
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined

PAIRED = ("covariance", "correlation")
_PLAIN = [
    "posterior",
    "mean",
    "variance",
    "sd",
    "mode",
    "median",
    "quantile",
    "interval",
    "hdi",
    "P",
    "density",
    "evidence",
    "bayes_factor",
]
_MOST_BY_FORMULAS = 25


class Systems:
    """A model's equations, for each set of data and each condition."""

    def __init__(self, model: Model) -> None:
        self.model, self._found = model, dict[tuple[int, Expr | None], System]()

    def given(self, question: Question) -> System:
        key = len(self.model.observations[: question.observed]), question.condition
        if key not in self._found:
            try:
                self._found[key] = System(self.model, *key)
            except TwoValues as error:
                message = f"{error} is given two values. Give it one, or declare a second variable."
                raise InputError(message, question.place) from None
        return self._found[key]

    @classmethod
    def of(cls, model: Model) -> "Systems | None":
        """None if the model is not linear-Gaussian. No other engine takes a multivariate normal."""
        found = cls(model)
        try:
            for question in Breakdown(model).plain.values() if model.questions else or_every_posterior(model):
                found.given(question)
        except (Unreadable, Undefined, Undecided) as error:
            if vector := _vector_in(model):
                why = f", but {error}" * isinstance(error, Unreadable)
                message = f"A MultivariateNormal is solved only where the whole model is linear and normal{why}."
                raise Unsupported(message, vector.place) from None
            return None
        return found

    @property
    def need_arithmetic(self) -> bool:
        """Whether some question is a formula in others, apart from the covariances that a matrix gives at once."""
        breakdown = Breakdown(self.model)
        pairs = zip(self.model.questions, breakdown.asked, strict=True)
        return any(q.kind not in PAIRED and (q.kind not in _PLAIN or name in breakdown.formulas) for q, name in pairs)

    @property
    def may_suit_formulas(self) -> bool:
        """Those take independent unknowns, and a few that no data tie together."""
        return not (_vector_in(self.model) or any(map(_are_tied, self._found.values())))

    @property
    def come_first(self) -> bool:
        return not self.may_suit_formulas or any(question.kind in PAIRED for question in self.model.questions)


def has_several_unknowns(model: Model) -> bool:
    """Whether there may be two unknowns on the whole line, or a vector."""
    drawn = {seen.variable.symbol for seen in model.observations}
    laws = [variable.law for variable in declared(model) if variable.symbol not in drawn]
    return bool(_vector_in(model)) or sum(law.family == "Normal" or -oo in law.arguments for law in laws) > 1


def _vector_in(model: Model) -> Variable | None:
    return next((variable for variable in model.variables if variable.law.family == VECTOR_NORMAL), None)


def _are_tied(system: System) -> bool:
    known = {*system.unknowns, CONSTANT}
    linked = sum(not noise.residual.keys() - known <= {x} for x, noise in system.laws.noises.items())
    return linked > _MOST_BY_FORMULAS or any(len(row.multiples) > 1 for row in (*system.rows, *system.priors))
