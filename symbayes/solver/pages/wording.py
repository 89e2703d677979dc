"""The words for a model's draws: observations in general, tosses for the coin."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.errors import Place
from symbayes.model.model import Draw, Model, Observation, Question
from symbayes.model.tallies import tally
from symbayes.solver.inference.likelihood import is_any_sample, is_event
from symbayes.steps.decimals import with_decimals
from symbayes.steps.nodes import compare
from symbayes.steps.outline import Text

Draws = Sequence[tuple[Observation, Draw]]


def seen(observation: Observation, outcome: Expr) -> Expr:
    if observation.event is not None:
        return observation.event
    if is_any_sample([outcome]):
        return observation.variable.symbol
    return outcome if is_event(outcome) else compare(observation.variable.symbol, "=", outcome)


def count_of(draws: Draws) -> int | None:
    """How many draws there are; None if that is a symbol."""
    counts = [draw.count for _, draw in draws]
    return sum([count.p for count in counts]) if all(count.is_Integer for count in counts) else None


class Surroundings(NamedTuple):
    """What the page of one part knows of the `whole` model, whose questions are the plain ones of every part.

    The part has the whole's first `observed` observations, and any `condition`; it has put in the `values` of some
    variables. `asked` words each of its questions, but has None for one that is only a term of a formula.

    Where `whole` is a simpler model than the one stated, the `lead` says how, and every quantity is given the `known`.
    `options` has each formula that some options were put into, with what it was and those options.
    """

    whole: Model
    observed: int
    condition: Expr | None
    values: Mapping[Symbol, Expr]
    asked: Sequence[Question | None]
    is_first: bool
    place: Place | None = None
    lead: Text = ()
    known: tuple[Expr, ...] = ()
    options: tuple[tuple[Expr, tuple[Expr, Expr]], ...] = ()

    @property
    def is_given_more(self) -> bool:
        return self.condition is not None or bool(self.values)

    @property
    def has_stages(self) -> bool:
        return any(question.observed is not None for question in self.whole.questions)


class Wording:
    within: Surroundings | None = None
    title: str | None = None
    one, many = "observation", "observations"
    shows_kernels = True
    longest_constant = 36

    def heading(self, draws: Draws, position: int, is_everything: bool) -> Text:
        """`position` counts the draws that came before."""
        count = count_of(draws)
        if count == 1 and draws[0][0].event is not None:
            return ("The event ", *self.summary(draws))
        if count == 1:
            label = self.one.capitalize() + ("" if is_everything else f" {position + 1:,}")
            return (f"{label}: ", *self.summary(draws))
        if is_everything or count is None:
            return (f"All the {self.many} at once",)
        return (f"{self.many.capitalize()} {position + 1:,} to {position + count:,}, at once",)

    def summary(self, draws: Draws) -> Text:
        return (with_decimals(seen(draws[0][0], draws[0][1].outcome), unless_over=(2, 4, 8)),)

    def likelihood(self, draws: Draws, variables: Text) -> Text:
        if all(observation.event is not None for observation, _ in draws):
            return ("The likelihood of an event is 1 where it holds.",)
        if count_of(draws) == 1:
            return (
                "The likelihood is the probability, or density, of what was seen, as a function of ",
                *variables,
                ".",
            )
        return ("Given ", *variables, f", the {self.many} are independent, so their likelihoods multiply.")


class CoinWording(Wording):
    title = "The bias of a coin"
    one, many = "toss", "tosses"
    shows_kernels = False
    longest_constant = 62

    def summary(self, draws: Draws) -> Text:
        if len(draws) == 1 and draws[0][1].count is S.One:
            return ("heads" if draws[0][1].outcome is S.One else "tails",)
        counts = tally(draw for _, draw in draws)
        heads, tails = (_counted(counts.get(side, S.Zero), word) for side, word in ((S.One, "head"), (S.Zero, "tail")))
        return (*heads, " and ", *tails)

    def likelihood(self, draws: Draws, variables: Text) -> Text:
        if count_of(draws) == 1:
            return ("The likelihood is the chance of ", *self.summary(draws), " for a coin with bias ", *variables, ".")
        reason = ", the tosses are independent, so the likelihood has one factor for each of the "
        return ("Given ", *variables, reason, *self.summary(draws), ", in any order.")

    def data(self, observation: Observation) -> Text:
        draws = [(observation, draw) for draw in observation.draws]
        if not 1 < len(draws) <= 40 or any(draw.count is not S.One for _, draw in draws):
            return self.summary(draws)
        letters = " ".join("H" if draw.outcome is S.One else "T" for _, draw in draws)
        return (f"{letters}, which is ", *self.summary(draws))


def _counted(count: Expr, word: str) -> Text:
    return (
        (f"{int(count):,} {word}{'s' * (count != 1)}",) if count.is_Integer and count < 10**30 else (count, f" {word}s")
    )
