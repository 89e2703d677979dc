"""Questions whose answer is one number: moments, probabilities, odds and the evidence."""

from collections.abc import Callable

from sympy import Add, Expr, S

from symbayes.algebra.reading import Unreadable
from symbayes.algebra.signs import holds
from symbayes.errors import InputError, Unsupported
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.definitions import evidences, family_moment
from symbayes.solver.inference.means import with_declared_moments
from symbayes.solver.inference.pieces import plain, random_symbols
from symbayes.solver.inference.summaries import COMPONENTWISE, component_names
from symbayes.solver.pages.averages import average
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import (
    Listing,
    Named,
    Negation,
    all_of,
    mul,
    named,
    node,
    power,
    ratio,
    substitute,
    subtract,
    walk,
)
from symbayes.steps.step import SUMMARY, Relation, Rule
from symbayes.values.region import POSITIVE, Undecided
from symbayes.values.value import INFINITY, Undefined

_SHOWN_FACTORS = 12


def shown(sheet: Worksheet, name: Named, *sentence: str | Expr) -> None:
    """Works out a mean or a probability on the page, unless an earlier question did."""
    if sheet.knows(name):
        return
    try:
        line = average(sheet, name)
    except Undefined as error:
        subject = plain(name.arguments[0])
        what = {"mean": "The mean of", "P": "The probability of"}.get(name.head, "A finite density at")
        raise InputError(f"{what} {subject} does not exist: it involves {error}.") from None
    if sentence:
        sheet.say(*sentence)
    sheet.show(line.with_decimal(name.head == "P", always=True))
    sheet.results[name] = line


def _from_earlier(sheet: Worksheet, name: Named, first: Expr, is_infinite: bool = False, is_shown: bool = True) -> None:
    """A quantity that is a formula in others: first by their names, if it `is_shown` so, then by their values."""
    if sheet.knows(name):
        return
    line, read = sheet.line(name), sheet.facts.reader()
    if is_infinite:
        line.define(SUMMARY, S.Infinity).close(INFINITY)
    else:
        parts = [read(part) for part in (first.args if type(first) is Add else (first,))]
        names = {part: line.write(read(part)) for part in walk(first) if type(part) is Named and sheet.knows(part)}
        line.define(SUMMARY, first if is_shown else line.write.sum(parts))
        work_out(line.then(Rule.ALGEBRA, substitute(first, names)) if is_shown else line, parts)
    sheet.show(line.with_decimal(probability=name.head == "P" and bool(name.given), always=True))
    sheet.results[name] = line


def _from_family(sheet: Worksheet, name: Named) -> bool:
    """Reads a moment off a named family, unless it is one parameter's and a single short integral gives it."""
    (x,) = name.arguments
    if sheet.knows(name) or not x.is_Symbol or not sheet.knows(sheet.questions.name("posterior", x)):
        return False
    piece = sheet.questions.joint_with(x).pieces[0]
    if random_symbols(piece.region) == [x] and not piece.region.ranges[x].lo.is_infinite:
        return False
    try:
        formula = family_moment(sheet.questions, name)
    except (Unreadable, Undecided):
        return False
    line = sheet.line(name).define(SUMMARY, formula, using=(named("family"),))
    work_out(line, [sheet.facts.reader()(formula)])
    sheet.say(f"The family's parameters give its {name.head}.")
    sheet.show(line.with_decimal(always=True))
    sheet.results[name] = line
    return True


def mean(sheet: Worksheet, name: Named) -> None:
    if sheet.knows(name) or _from_family(sheet, name):
        return
    (formula,) = name.arguments
    unfolded = sheet.graph.model.unfold(formula)
    if with_declared_moments(sheet.questions, unfolded)[1]:
        sentence = "The mean of a forecast is its mean given the parameters, averaged over their distribution."
    else:
        sentence = "The mean weighs each value by its probability."
    sheet.say_once(sentence)
    shown(sheet, name)


def variance(sheet: Worksheet, name: Named) -> None:
    if sheet.knows(name) or _from_family(sheet, name):
        return
    (formula,) = name.arguments
    first, second = (named("mean", subject, given=name.given) for subject in (formula, power(formula, S(2))))
    shown(sheet, first, "First, the mean.")
    shown(sheet, second, "The variance is the mean of the square, less the square of the mean.")
    _from_earlier(sheet, name, subtract(second, power(first, S(2))), sheet.facts.value(second).is_infinite)


def sd(sheet: Worksheet, name: Named) -> None:
    squared = named("variance", *name.arguments, given=name.given)
    variance(sheet, squared)
    sheet.say("The standard deviation is the square root of the variance.")
    _from_earlier(sheet, name, power(squared, S.Half), sheet.facts.value(squared).is_infinite)


def probability(sheet: Worksheet, name: Named) -> None:
    data = sheet.questions.data
    if name.given == data:
        shown(sheet, name)
        return
    event, condition = name.arguments[0], name.given[0]
    both, alone = named("P", all_of(event, condition), given=data), named("P", condition, given=data)
    shown(sheet, alone, "First, the probability of the condition.")
    if not holds(sheet.facts.value(alone), POSITIVE, sheet.facts.everywhere):
        advice = (
            "A condition is an event of positive probability, or a possible value of a declared variable, as in x = 1."
        )
        raise InputError(f"The condition {plain(condition)} has probability zero. {advice}")
    shown(sheet, both, "Then that of the event and the condition together.")
    sheet.say("The conditional probability is their ratio.")
    _from_earlier(sheet, name, ratio(both, alone))


def evidence(sheet: Worksheet, name: Named) -> None:
    factors = evidences(sheet.questions)
    if len(factors) > 1:
        sheet.say(
            "Each update's evidence is given the data before it, so the evidence for all the data is their product."
        )
    else:
        sheet.say("The evidence is the probability, or density, of the data before they were seen.")
    _from_earlier(sheet, name, mul(*factors), is_shown=len(factors) <= _SHOWN_FACTORS)


def bayes_factor(sheet: Worksheet, name: Named) -> None:
    (event,) = name.arguments
    odds = []
    for given, when in (((), "Before"), (sheet.questions.data, "After")):
        sides = [named("P", side, given=given) for side in (event, node(Negation, event))]
        sheet.say(f"{when} the data, the odds are the probability of the event over that of its opposite.")
        for side in sides:
            shown(sheet, side)
        if not given and any(sheet.facts.value(side).is_zero for side in sides):
            advice = "Give both some prior probability, for instance with Mixture(Point(…): 1, …: 1)."
            raise InputError(
                f"{plain(event)} or its opposite has prior probability zero, so it has no Bayes factor. {advice}"
            )
        odds.append(named("odds", event, given=given))
        _from_earlier(sheet, odds[-1], ratio(*sides), sheet.facts.value(sides[1]).is_zero)
    sheet.say("The Bayes factor is the posterior odds over the prior odds.")
    _from_earlier(sheet, name, ratio(odds[1], odds[0]), sheet.facts.value(odds[1]).is_infinite)


def density(sheet: Worksheet, name: Named) -> None:
    is_point_mass = name.head == "p" and not sheet.questions.support(name.arguments[0].args[0]).discrete
    what = (
        "This value has a probability of its own, which outweighs any density" if is_point_mass else "The density there"
    )
    shown(sheet, name, f"{what}, with any other variables integrated out:")


def by_components(sheet: Worksheet, name: Named, work: Callable[[Worksheet, Named], None]) -> None:
    """The mean, variance or sd of a vector is the list of its components'."""
    (x,) = name.arguments[:1]
    if name.head not in COMPONENTWISE:
        raise Unsupported(f"Ask this of one component of {x.name} at a time, such as {x.name}[1].")
    parts = component_names(sheet.questions, name)
    for part in parts:
        work(sheet, part)
    line = sheet.line(name).define(SUMMARY, node(Listing, *parts)).close(None)
    decimals = [sheet.results[part].decimal for part in parts]
    if None not in decimals:
        line.decimal = node(Listing, *decimals)
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.APPROXIMATE)
    sheet.show(line)
    sheet.results[name] = line
