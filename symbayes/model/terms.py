"""Questions as terms of other questions, and what each is given."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.model.events import Mentions, conjuncts, declared
from symbayes.model.model import Model, Question
from symbayes.steps.nodes import Named, all_of, named, vector

FORMULA = "formula"
"""The kind of a question that is arithmetic on others. Each of those is a `Named` in its one argument."""
JOINT_EVIDENCE = "likelihood"
"""The kind of a question that asks for the probability, or density, of the data and its condition together."""
INFORMATION = "information"
"""The kind of a question that asks what one draw of its second argument tells of its first, by Fisher's measure."""

_BUILT = {FORMULA, "covariance", "correlation", "entropy", "solve", "best", "value_of_information"}
_BUILT |= {"normal_approximation"}


def is_compound(question: Question) -> bool:
    """Whether a question is more than the premises of one model give a meaning to."""
    return question.kind in (FORMULA, "odds") or (question.condition is not None and question.kind != "P")


def is_built(question: Question) -> bool:
    """Whether a question is of a kind that only its `Breakdown` can answer, whatever the engine."""
    is_nested = any(map(terms_in, question.arguments))
    return question.kind in _BUILT or is_nested or bool(variables_given(question))


def as_a_term(question: Question) -> Named:
    """A question as it stands in a formula."""
    return named(question.kind, *question.arguments, given=() if question.condition is None else (question.condition,))


def terms_in(formula: Expr) -> list[Named]:
    """The questions in a formula, but not those inside them."""
    if type(formula) is Named:
        return [formula]
    return list(dict.fromkeys(term for part in formula.args for term in terms_in(part)))


def terms_of(question: Question) -> dict[Named, Question]:
    """The questions in a question's arguments, each on its data."""
    return {
        term: replace(
            question, kind=term.head, arguments=term.arguments, condition=next(iter(term.given), None), text=""
        )
        for term in terms_in(vector(question.arguments))
    }


def variables_given(question: Question) -> list[Symbol]:
    """The x in `mean(y | x)`: the variables after the bar that are given no value."""
    return [] if question.condition is None else [x for x in conjuncts(question.condition) if type(x) is Symbol]


def variables_left(question: Question) -> list[Symbol]:
    """Those that its answer is a formula in. An entropy is an average over the variables that it is given."""
    return [] if question.kind == "entropy" else variables_given(question)


def given_also(question: Question, *events: Expr, dropped: Sequence[Expr] = ()) -> Question:
    """The question with more after its bar, or less."""
    kept = [] if question.condition is None else [x for x in conjuncts(question.condition) if x not in dropped]
    return replace(question, condition=all_of(*events, *kept) if events or kept else None, text="")


def undecided(model: Model, question: Question) -> list[Symbol]:
    """The decisions that what is asked, or its data, depend on, and that the question does not fix."""
    mentions = Mentions(model)
    found = mentions(*question.arguments, question.condition)
    found = found.union(*map(mentions.seen, model.observations[: question.observed]))
    for variable in reversed(declared(model)):
        found |= mentions.parents(variable) if variable.symbol in found else set()
    return [x for x in model.decisions if x in found - mentions.values([question.condition]).keys()]


def declared_order(model: Model, symbols: Sequence[Symbol] | set[Symbol]) -> list[Symbol]:
    order = {variable.symbol: position for position, variable in enumerate(model.variables)}
    return sorted(symbols, key=lambda x: order.get(x, len(order)))
