"""Works out the questions that are formulas in others, from the answers of a model's parts."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Expr, S

from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError, Unsupported
from symbayes.language.source import question_text
from symbayes.model.compound import Breakdown
from symbayes.model.compound_values import Sources, finite_value, numbers_in, posterior_density, values_of
from symbayes.model.curvature import density_of, normal_at
from symbayes.model.facts import Fact, Facts
from symbayes.model.model import Question
from symbayes.model.parts import ModelPart
from symbayes.model.terms import INFORMATION
from symbayes.solver.calculus.simplify import exact_form
from symbayes.solver.pages import refusals
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.solve import explained_failures
from symbayes.steps.nodes import Cases, Label, Listing, Named, Span, SpanUnion, node, vector
from symbayes.steps.step import SUMMARY, Quantity, Relation, Role, Rule, StatedAnswer
from symbayes.values.binding import contains, unabbreviated
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined, Value
from symbayes.writing.decimals import relation_to, rounded_value

_SEARCHED = ("solve", "best", "normal_approximation", INFORMATION)


def answers(
    sheet: Worksheet, breakdown: Breakdown, parts: Sequence[ModelPart], sheets: Sequence[Worksheet]
) -> dict[Named, StatedAnswer]:
    """The answer that goes by each name. `sheets` are those of the parts."""
    names, sources = list(breakdown.plain), dict[Named, tuple[StatedAnswer, Facts]]()
    terms = {term for name in breakdown.formulas for term in numbers_in(breakdown, name)}
    terms |= {factor for name in breakdown.formulas if (factor := bayes_factor_for(breakdown, name))}
    for part, own in zip(parts, sheets, strict=True):
        for name, answer in zip((names[position] for position in part.positions), part.answers, strict=True):
            sources[name] = answer, own.facts
            if name in terms:
                _take_answer(sheet, breakdown, name, answer, own.facts)
    for variant in dict.fromkeys(breakdown.variants[name] for name in breakdown.shares):
        for count in (count for variable in variant.variables for count in variable.law.arguments):
            line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), count, "the counts of a share")
            sheet.hide(line.close(sheet.facts.reader()(count)))
    found = {name: replace(answer, name=name) for name, (answer, _) in sources.items()}
    return found | {name: _work_out(sheet, breakdown, name, sources.__getitem__) for name in breakdown.formulas}


def bayes_factor_for(breakdown: Breakdown, name: Named) -> Named | None:
    """The Bayes factor that a part has found for the same event and data as some odds."""
    odds = breakdown.questions[name]
    wanted = ("bayes_factor", odds.arguments, odds.observed, None)
    alike = (own for own, q in breakdown.plain.items() if (q.kind, q.arguments, q.observed, q.condition) == wanted)
    return next(alike, None) if odds.kind == "odds" and odds.condition is None and name.given else None


def _take_answer(sheet: Worksheet, breakdown: Breakdown, name: Named, answer: StatedAnswer, facts: Facts) -> None:
    """Makes a part's answer a fact here. `facts` are the part's own, for a value that has no closed form."""
    question = breakdown.questions[name]
    if {type(answer.exact), type(answer.decimal)} & {Label, Listing, Span, SpanUnion}:
        raise InputError(f"{question_text(question)} is not one number here, as this question needs.", question.place)
    if answer.exact is None:
        sheet.facts.record(name, Fact(sheet.facts.everywhere, name, facts.find(answer.name).value))
    else:
        sheet.hide(sheet.line(name).define(SUMMARY, answer.exact).close(sheet.facts.reader()(answer.exact)))


def _work_out(sheet: Worksheet, breakdown: Breakdown, name: Named, sources: Sources) -> StatedAnswer:
    """A formula's value, once its terms are facts."""
    question, formula, read = breakdown.questions[name], breakdown.formulas[name], sheet.facts.reader()
    with explained_failures(question.place, sheet.graph.model.assumptions):
        try:
            if name in breakdown.tables:
                cases = (vector((_written(sheet, finite_value(f, read)), event)) for f, event in formula.args)
                return StatedAnswer(question.text, name, node(Cases, *cases))
            values = values_of(breakdown, name, read, sources)
        except Undecided as error:  # a long answer goes by a name, which means nothing to a reader
            raise Undecided(unabbreviated(error.difference)) from None
        except (Undefined, Unreadable) as error:
            raise InputError(f"{question.text or question_text(question)} has no value: it involves {error}.") from None
        if question.kind == "normal_approximation":
            sheet.densities[name] = posterior_density(question.arguments[0], *sources(formula.args[0]), read)
        if question.kind in _SEARCHED:
            return _found(sheet, question, name, values)
        (value,), line = values, sheet.line(name)
        form = exact_form(value)
        exact = None if form is None else line.write.plainly(form)
        line.define(SUMMARY, S.Infinity if value.is_infinite else formula)
        if exact is not None:
            line.then(Rule.ALGEBRA, exact)
        sheet.hide(line.close(value if form is None else form).with_decimal(always=True))
        if exact is None and line.decimal is None:
            raise refusals.no_value(value)
    sheet.results[name] = line
    return StatedAnswer(question.text, name, exact, line.decimal)


def _written(sheet: Worksheet, value: Value) -> Expr:
    if (form := exact_form(value)) is None:
        raise Unsupported("This has no closed form for some value that it is given. Ask for each value on its own.")
    return sheet.writer().plainly(form)


def _found(sheet: Worksheet, question: Question, name: Named, values: Sequence[Value]) -> StatedAnswer:
    """An answer that no formula in its terms states: it may be several values, or a label."""
    forms, line = [exact_form(value) for value in values], sheet.line(name)
    is_closed = all(form is not None for form in forms)
    items = [
        line.write.plainly(unabbreviated(value) if form is None else form)
        for form, value in zip(forms, values, strict=True)
    ]
    line.define(SUMMARY, node(Listing, *items) if items[1:] else items[0]).close(None if items[1:] else values[0])
    exact, numbers = line.last if is_closed else None, [value for value in values if not contains(value, Label)]
    decimals = [rounded_value(value, sheet.digits) for value in numbers]
    if decimals and None not in decimals:
        is_exact = all(relation_to(*pair) is Relation.EQUAL for pair in zip(numbers, decimals, strict=True))
        line.decimal = node(Listing, *decimals) if decimals[1:] else decimals[0]
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.EQUAL if is_exact else Relation.APPROXIMATE)
    elif exact is None:
        raise refusals.no_value(values[0])
    sheet.hide(line)
    sheet.results[name] = line
    if question.kind != "normal_approximation":
        return StatedAnswer(question.text, name, exact, line.decimal)
    normal = normal_at(*(items if is_closed else decimals))
    return StatedAnswer(
        question.text, name, density_of(normal, question.arguments[0]) if is_closed else None, None, normal
    )
