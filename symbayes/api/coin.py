"""The coin in Python: a short spelling of one model, and several priors side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import sympy
from sympy import Expr, S

from symbayes.api.answers import to_python
from symbayes.api.comparison import compared
from symbayes.api.document import Document
from symbayes.api.solution import Solution, with_question
from symbayes.errors import InputError
from symbayes.exact import fraction_text, to_fraction
from symbayes.language.coin import UNIFORM_PRIOR, Tosses, coin_model, read_tosses
from symbayes.lock import exclusive, exclusive_property
from symbayes.model.model import Model, Variable
from symbayes.notation import write_exact
from symbayes.solver.inference.questions import Questions
from symbayes.solver.inference.summaries import stage_formula, written_out
from symbayes.solver.pages.updating import Steps, Update
from symbayes.solver.pages.wording import CoinWording
from symbayes.solver.parts.joining import SolvedInParts
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.views import Level
from symbayes.steps.charts import Chart, DensityChart
from symbayes.steps.nodes import law
from symbayes.steps.outline import Paragraph
from symbayes.steps.step import Role
from symbayes.writing.rounding import round_fraction

h = sympy.Symbol("h")
"""The coin's bias."""

TossesLike = str | bytes | Iterable[object] | Tosses


@exclusive
def _formula(value: object, name: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, sympy.Expr | sympy.Poly) and not value.is_Number:
        expr = value.as_expr()
        return str(write_exact(expr.xreplace({x: sympy.Rational(str(x)) for x in expr.atoms(sympy.Float)})))
    return fraction_text(to_fraction(value, name))


def _read(tosses: TossesLike | None) -> Tosses | None:
    """Reads the tosses outside the lock, since the caller's iterator may wait for other threads."""
    return None if tosses is None else read_tosses(tosses)


def Beta(a: object, b: object) -> str:
    """The Beta prior. Its parameters are numbers, or names that stay symbolic.

    >>> Beta(0.5, "b")
    'Beta(1/2, b)'
    """
    return f"Beta({_formula(a, 'a')}, {_formula(b, 'b')})"


def Point(x: object) -> str:
    """Certainty that the bias is `x`."""
    return f"Point({_formula(x, 'x')})"


@dataclass(frozen=True)
class CoinUpdate:
    """One update. `evidence` is that of these tosses, given the earlier ones. An improper prior has none."""

    observed: str
    written_evidence: Expr | None
    written_posterior: Expr

    @property
    def evidence(self) -> Expr | None:
        return None if self.written_evidence is None else to_python(self.written_evidence)

    @property
    def posterior(self) -> Expr:
        return to_python(self.written_posterior)

    @exclusive
    def saved(self) -> dict[str, str | None]:
        evidence = None if self.written_evidence is None else write_exact(self.written_evidence)
        return {"observed": self.observed, "evidence": evidence, "posterior": write_exact(self.written_posterior)}

    def __repr__(self) -> str:
        return "<CoinUpdate: {observed}; evidence {evidence}, posterior {posterior}>".format_map(self.saved())


class Coin(Solution):
    """A solved coin, with the `updates` that its tosses made."""

    wording = CoinWording()

    def __init__(self, model: Model, **options: Any) -> None:
        if any(question.kind == "mode" for question in model.questions):
            # With no heads or no tails the mode has another formula, so symbolic counts are taken to be at least 1.
            counts = [replace(a, lo=S.One) if a.integer and a.lo == 0 else a for a in model.assumptions]
            model = replace(model, assumptions=tuple(counts))
        super().__init__(model, **{"working": "full", **options})

    @exclusive_property
    def updates(self) -> tuple[CoinUpdate, ...]:
        solved = self._solved.parts[0] if isinstance(self._solved, SolvedInParts) else self._solved
        return tuple(self._update(update, solved.sheet.questions) for update in solved.updates)

    def _update(self, update: Update, questions: Questions) -> CoinUpdate:
        _, draw = update.draws[0]
        if len(update.draws) == 1 and draw.count is S.One:
            observed = "H" if draw.outcome is S.One else "T"
        else:
            observed = "".join(p if isinstance(p, str) else write_exact(p) for p in self.wording.summary(update.draws))
        evidence = None if questions.graph.is_improper(0) else written_out(update.stage.name(Role.EVIDENCE), questions)
        return CoinUpdate(observed, evidence, stage_formula(update.stage, questions))

    def _extras(self) -> Mapping[str, Any]:
        return {"updates": [update.saved() for update in self.updates]} if self._lists_updates else {}

    @property
    def _lists_updates(self) -> bool:
        """A further question that needs parts may have none that is given just the tosses."""
        first = self.model.questions[0]
        return not isinstance(self._solved, SolvedInParts) or (first.kind, first.condition) == ("posterior", None)

    def _asking(self, question: str, digits: int) -> Solution:
        bias, further = self.model.variables[0].symbol, sympy.Symbol("next", nonnegative=True)
        variables = (*self.model.variables[:2], Variable(further, (further,), law("Bernoulli", [bias])))
        return Coin(
            with_question(replace(self.model, variables=variables), question),
            **self._options | {"steps": "none", "digits": digits},
        )

    def update(self, tosses: TossesLike | None = None, *, heads: int | None = None, tails: int | None = None) -> "Coin":
        """A new derivation with more tosses; this one is unchanged.

        >>> coin("HH").update("T").posterior.family
        'Beta(3, 2)'
        """
        return self._updated(_read(tosses), heads, tails)

    @exclusive
    def _updated(self, tosses: Tosses | None, heads: int | None, tails: int | None) -> "Coin":
        more = coin_model(tosses=tosses, heads=heads, tails=tails)
        if more.assumptions:
            raise InputError("update takes tosses or whole numbers. Give symbolic counts to sb.coin.")
        (seen,) = self.model.observations
        model = replace(self.model, observations=(replace(seen, draws=seen.draws + more.observations[0].draws),))
        return Coin(model, **self._options)


def coin(
    tosses: TossesLike | None = None,
    *,
    heads: int | str | None = None,
    tails: int | str | None = None,
    prior: str | Expr = UNIFORM_PRIOR,
    ask: str | Sequence[str] = (),
    steps: Steps = "auto",
    digits: int | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
    name: str = "h",
) -> Coin:
    """The posterior of a coin's bias, from a sequence of tosses or from counts, derived and checked.

    >>> d = coin("HHT")
    >>> d.posterior.density, [update.evidence for update in d.updates], d.status
    (12*h**2*(1 - h), [1/2, 2/3, 1/4], 'proved')
    >>> coin(heads=0, tails=0).posterior.family
    'Beta(1, 1)'
    """
    model = exclusive(coin_model)(
        tosses=_read(tosses), heads=heads, tails=tails, prior=_formula(prior, "prior"), questions=ask, name=name
    )
    return Coin(model, steps=steps, digits=digits, working=working, numbers=numbers)


def compare_priors(tosses: TossesLike | None = None, *, priors: Sequence[str | Expr], **options: Any) -> Document:
    """The same tosses under several priors, side by side. It takes the options of `coin`."""
    texts = [_formula(prior, "prior") for prior in priors]
    tosses = _read(tosses)
    asks = [options.pop("ask")] if isinstance(options.get("ask"), str) else list(options.pop("ask", ()))
    bias = options.get("name", "h")
    asks = list(dict.fromkeys([f"mean({bias})", f"sd({bias})", *asks]))
    options["steps"] = "none" if options.get("steps", "auto") == "auto" else options["steps"]
    return compared(texts, [coin(tosses, prior=text, ask=asks, **options) for text in texts])


class SimulatedCoin(Coin):
    """A coin whose true `bias` is known, because it was drawn from the prior with `seed`."""

    bias: Fraction
    seed: int

    @exclusive
    def revealed(self, bias: Fraction, seed: int) -> Self:
        self.bias, self.seed = bias, seed
        derivation, shown = self.checked.derivation, round_fraction(bias, self._digits or 4)
        note = f"This coin was drawn from the prior with seed {seed}. Its true bias, not used below, is {shown}."
        view, full = (found.with_inserted(1, Paragraph((note,))) for found in (self._solved.view, self._solved.full()))
        self._solved, outline = replace(self._solved, view=view, full=lambda: full), view.outline
        self.page = replace(self.page, checked=replace(self.checked, derivation=replace(derivation, outline=outline)))
        return self

    def _with_digits(self, digits: int) -> Self:
        return (
            type(self)(self.model, **self._options | {"digits": digits})
            .revealed(self.bias, self.seed)
            .titled(self.page.title)
        )

    def _charts(self) -> Sequence[Chart]:
        marks = (("true bias", float(self.bias)),)
        return [
            replace(c, marks=marks) if isinstance(c, DensityChart) and i == 0 else c
            for i, c in enumerate(super()._charts())
        ]

    def _extras(self) -> Mapping[str, Any]:
        return {**super()._extras(), "seed": self.seed, "true_bias": round_fraction(self.bias, self._digits or 15)}


@exclusive
def simulate(
    tosses: int = 10,
    *,
    prior: str | Expr = UNIFORM_PRIOR,
    seed: int = 0,
    ask: str | Sequence[str] = (),
    steps: Steps = "auto",
    digits: int | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
    name: str = "h",
) -> SimulatedCoin:
    """Draws a coin from the prior, tosses it, and derives the posterior. The same seed gives the same coin.

    >>> simulate(5, prior=Point(1), seed=3).posterior.family
    'Point(1)'
    """
    from symbayes.solver.simulation import simulate_tosses

    text = _formula(prior, "prior")
    bias, sequence = simulate_tosses(coin_model(prior=text, name=name), tosses, seed)
    model = coin_model(tosses=Tosses(sequence), prior=text, questions=ask, name=name)
    return SimulatedCoin(model, steps=steps, digits=digits, working=working, numbers=numbers).revealed(bias, seed)
