"""The coin: a short spelling of the model `h ~ prior; toss ~ Bernoulli(h); observe toss = ...`."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TYPE_CHECKING

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.errors import InputError
from symbayes.exact import fraction_text, to_fraction
from symbayes.language.tosses import COUNT_OPTIONS, Tosses, read_toss_file, read_tosses
from symbayes.model.model import Draw, Model, Observation, Question, Variable
from symbayes.options import option
from symbayes.steps.nodes import Law, law, number

if TYPE_CHECKING:
    from symbayes.language.options import CoinOptionReader

__all__ = ["Tosses", "coin_model", "read_toss_file", "read_tosses"]

UNIFORM_PRIOR = "Beta(1, 1)"
_KEPT_IN_ORDER = 12
_DRAWS = (Draw(S.Zero, S.One), Draw(S.One, S.One))


def coin_model(
    *,
    tosses: str | bytes | Iterable[object] | Tosses | None = None,
    heads: int | str | None = None,
    tails: int | str | None = None,
    prior: str = UNIFORM_PRIOR,
    questions: Sequence[str] = (),
    name: str = "h",
) -> Model:
    """A coin with bias `name`, given a sequence of tosses or two counts. Its first question is the posterior.

    Bare names in the counts and in the prior's parameters become assumed symbols. Questions may mention `next`.

    >>> from symbayes.language.source import model_text
    >>> print(model_text(coin_model(heads="H", tails=2, prior="h(1-h)")), end="")
    assume integer 0 <= H
    h ~ Density(h*(1 - h), 0, 1)
    toss ~ Bernoulli(h)
    observe toss = [1: H, 0: 2]
    ask posterior(h)
    """
    if tosses is not None and (heads, tails) != (None, None):
        raise InputError("Give either a sequence of tosses or " + COUNT_OPTIONS + ", not both.")
    if (heads is None) != (tails is None):
        raise InputError("Give both " + COUNT_OPTIONS + "; either may be 0.")
    given = {} if heads is None else {option("heads"): heads, option("tails"): tails}
    typed = {named: _count_text(count, named) for named, count in given.items()}
    # The plainest coin needs no parser, whose loading would be a good part of its whole time.
    plain = prior == UNIFORM_PRIOR and name == "h" and not questions and all(map(_is_digits, typed.values()))
    options = None if plain else _options(name)
    bias = options.prior(prior) if options else _variable(name, law("Beta", (S.One, S.One)))
    counts = [options.count(text, named) if options else number(int(text)) for named, text in typed.items()]
    toss, further = (_variable(name, law("Bernoulli", (bias.symbol,))) for name in ("toss", "next"))
    seen = read_tosses(() if tosses is None else tosses)
    draws = _tally(*counts) if counts else _sequence(seen)
    asked = (
        options.questions([questions] if isinstance(questions, str) else questions, toss, further) if options else []
    )
    return Model(
        (bias, toss, further) if options and options.mentions(further) else (bias, toss),
        (Observation(toss, draws),),
        (Question("posterior", (bias.symbol,), text=f"posterior({bias.symbol.name})"), *asked),
        options.assumptions if options else (),
        missing=((toss.symbol, seen.missing),) if seen.missing else (),
    )


def _options(name: str) -> "CoinOptionReader":
    from symbayes.language.options import CoinOptionReader

    return CoinOptionReader(name, reserved=("toss", "next"))


def _count_text(count: object, named: str) -> str:
    if isinstance(count, bool) or not isinstance(count, str | Real | Symbol):
        raise InputError(named + f" is a whole number or a name, not {type(count).__name__}.")
    return fraction_text(to_fraction(count, named)) if isinstance(count, Real) else str(count)


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 100


def _variable(name: str, distribution: Law) -> Variable:
    symbol = Symbol(name, nonnegative=True)
    return Variable(symbol, (symbol,), distribution)


def _tally(heads: Expr, tails: Expr) -> tuple[Draw, ...]:
    return tuple(Draw(outcome, count) for outcome, count in ((S.One, heads), (S.Zero, tails)) if count is not S.Zero)


def _sequence(tosses: Tosses) -> tuple[Draw, ...]:
    first = Tosses(tosses.sequence[:_KEPT_IN_ORDER]) if len(tosses) > limits.SHOWN_UPDATES else tosses
    rest = _tally(number(tosses.heads - first.heads), number(tosses.tails - first.tails))
    return (*map(_DRAWS.__getitem__, first.sequence), *rest)
