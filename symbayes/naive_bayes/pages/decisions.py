"""The working of a decision by thresholds or by costs."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key

from sympy import Expr

from symbayes.exact import number_text
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.decisions import DecisionRule, reaches
from symbayes.naive_bayes.pages.sheet import NumberSheet, is_short, listed
from symbayes.naive_bayes.scores import Score, leaders, weighted_sign
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.steps.decimals import with_decimals
from symbayes.steps.nodes import add, mul, number
from symbayes.steps.outline import Block, Paragraph, Unshown, Working
from symbayes.steps.step import Relation, Rule, Step

_MOST_CLASSES, _SHORT_DIGITS = 6, 9
_RELATIONS = {-1: Relation.LESS, 0: Relation.EQUAL, 1: Relation.GREATER}


def rule_sentence(settings: Settings) -> str:
    """How a model with thresholds or costs decides."""
    if settings.costs:
        costs = (
            f"predicting {called} for a true {true} costs {number_text(c)}"
            for (true, called), c in settings.costs.items()
        )
        return (
            f"The prediction is the class of least expected cost, where {listed(costs)}, and any other mistake costs 1."
        )
    least = [f"{number_text(least)} for {cls}" for cls, least in (settings.thresholds or {}).items()]
    if len(least) == 1:
        ((cls, threshold),) = (settings.thresholds or {}).items()
        return (
            f"The prediction is {cls} if its probability is at least {number_text(threshold)}, and otherwise the "
            "likeliest other class."
        )
    return (
        f"The thresholds are {listed(least)}. The prediction is the likeliest of the classes whose probability is at "
        "least their threshold; if there are none, it is the likeliest class that has no threshold."
    )


def decision_sentence(fitted: Fitted, scores: Sequence[Score], called: Sequence[str]) -> str:
    """Why the row gets its class, under thresholds or costs. `called` has each class's name in a sentence."""
    rule, top = DecisionRule(fitted.settings, fitted.counts.classes), leaders(scores)
    label = rule.chosen(scores)[0]
    if rule.costs:
        why = f"{called[label]} has the least expected cost"
    elif label in rule.thresholds:
        why = f"{called[label]} reaches its threshold of {number_text(rule.thresholds[label])}"
    else:
        why = listed(
            f"{called[at]} falls short of its threshold of {number_text(p)}" for at, p in rule.thresholds.items()
        )
    return f"That is because {why}" + ("." if label in top else f", though {called[top[0]]} is likelier.")


def decision_blocks(sheet: NumberSheet, fitted: Fitted, scores: Sequence[Score]) -> Iterator[Block]:
    """The steps from the posteriors, which are on the sheet, to the prediction."""
    classes = fitted.counts.classes
    rule = DecisionRule(fitted.settings, classes)
    best = rule.chosen(scores)
    name: Callable[[Key], Expr]

    def dearer(left: int, right: int) -> int:
        return weighted_sign(scores, [a - b for a, b in zip(rule.costs[left], rule.costs[right], strict=True)])

    yield Paragraph((rule_sentence(fitted.settings),))
    if rule.costs:
        yield Paragraph(
            ("A prediction's expected cost adds up what it costs under each class, times that class's probability.",)
        )
        ranked = sorted(rule.labels, key=cmp_to_key(dearer))
        for place, label in enumerate(ranked):
            line = _expected_cost(sheet, fitted, label, rule.costs[label])
            yield Working(line) if place < _MOST_CLASSES else Unshown(line)
        name, sign, rivals = names.expected_cost, -1, ranked[1:]
    else:
        tests = tuple(_threshold(fitted, scores, label, least) for label, least in rule.thresholds.items())
        yield Unshown(tests)
        yield Working(tuple(step._replace(after=with_decimals(step.after)) for step in tests), is_recap=True)
        name, sign, rivals = names.posterior, 1, [label for label in rule.candidates(scores) if label != best[0]]
    steps = [_compared(name(classes[best[0]]), 0 if at in best else sign, name(classes[at])) for at in rivals]
    if len(best) > 1:
        tied = listed(str(classes[label]) for label in best)
        yield Paragraph((f"There is a tie between {tied}. It goes to the class that sorts first.",))
    leading = tuple(names.label(classes[label]) for label in best)
    choice = Step(Rule.DEFINITION, names.PREDICTION, Relation.EQUAL, leading[0], using=leading)
    yield Working((*steps[: _MOST_CLASSES - 1], choice))


def _compared(left: Expr, sign: int, right: Expr, reason: str = "") -> Step:
    return Step(Rule.INEQUALITY if sign else Rule.ALGEBRA, left, _RELATIONS[sign], right, reason)


def _threshold(fitted: Fitted, scores: Sequence[Score], label: int, least: Fraction) -> Step:
    sign = reaches(scores, label, least)
    reason = "the threshold is " + ("not met" if sign < 0 else "met")
    return _compared(names.posterior(fitted.counts.classes[label]), sign, number(least), reason)


def _expected_cost(sheet: NumberSheet, fitted: Fitted, label: int, costs: Sequence[Fraction]) -> tuple[Step, ...]:
    classes = fitted.counts.classes
    terms = [(cost, names.posterior(cls)) for cost, cls in zip(costs, classes, strict=True) if cost]
    forms = [add(*(mul(number(cost), name) for cost, name in terms))]
    values = [sheet.values[name] for _, name in terms]
    if terms and all(value.is_Rational and is_short(value, _SHORT_DIGITS) for value in values):
        products = [(number(cost), value) for (cost, _), value in zip(terms, values, strict=True)]
        forms += [add(*(mul(*pair) for pair in products)), sum(cost * value for cost, value in products)]
    return sheet.with_decimal(names.expected_cost(classes[label]), *forms)
