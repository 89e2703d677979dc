"""Works out the questions that are formulas in others, from the answers of a model's parts."""

from sympy import S

from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError
from symbayes.language.source import question_text
from symbayes.model.compound import Breakdown
from symbayes.model.facts import Fact, Facts
from symbayes.solver.calculus.simplify import exact_form
from symbayes.solver.pages import refusals
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.solve import explained_failures
from symbayes.steps.nodes import Label, Listing, Named, Span, SpanUnion, walk
from symbayes.steps.step import SUMMARY, Rule, StatedAnswer
from symbayes.values.binding import unabbreviated
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined


def take_answer(sheet: Worksheet, breakdown: Breakdown, name: Named, answer: StatedAnswer, facts: Facts) -> None:
    """Makes a part's answer a fact here. `facts` are the part's own, for a value that has no closed form."""
    question = breakdown.plain[name]
    if {type(answer.exact), type(answer.decimal)} & {Label, Listing, Span, SpanUnion}:
        raise InputError(f"{question_text(question)} is not one number here, so it has no arithmetic.", question.place)
    if answer.exact is None:
        sheet.facts.record(name, Fact(sheet.facts.everywhere, name, facts.find(answer.name).value))
    else:
        sheet.hide(sheet.line(name).define(SUMMARY, answer.exact).close(sheet.facts.reader()(answer.exact)))


def work_out(sheet: Worksheet, breakdown: Breakdown, name: Named) -> StatedAnswer:
    """A formula's value, once its terms are facts."""
    question, line = breakdown.questions[name], sheet.line(name)
    with explained_failures(question.place, sheet.graph.model.assumptions):
        try:
            value = breakdown.value(name, sheet.facts.reader())
        except Undecided as error:  # a long answer goes by a name, which means nothing to a reader
            raise Undecided(unabbreviated(error.difference)) from None
        except (Undefined, Unreadable) as error:
            raise InputError(f"{question.text or question_text(question)} has no value: it involves {error}.") from None
        form = exact_form(value)
        exact = None if form is None else line.write.plainly(form)
        line.define(SUMMARY, S.Infinity if value.is_infinite else breakdown.formulas[name])
        if exact is not None:
            line.then(Rule.ALGEBRA, exact)
        sheet.hide(line.close(value if form is None else form).with_decimal(always=True))
        if exact is None and line.decimal is None:
            raise refusals.no_value(value)
    sheet.results[name] = line
    return StatedAnswer(question.text, name, exact, line.decimal)


def terms_in(breakdown: Breakdown, name: Named) -> list[Named]:
    """The names that a formula is in; none for a plain question."""
    formula = breakdown.formulas.get(name, S.Zero)
    return [part for part in dict.fromkeys(walk(formula)) if part in breakdown.questions]
