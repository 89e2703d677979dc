"""The page of a hierarchy: the integral for one group, the posterior of what is shared, the answers and a table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Expr, Integer, S, Symbol

from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.enclosures import QUANTILES
from symbayes.model.hierarchy.laws import shape_of
from symbayes.model.model import Question
from symbayes.solver.elimination.pages.statement import StatedGraph, WideBoard
from symbayes.solver.hierarchy.groups import Alphabet, LikeGroups
from symbayes.solver.hierarchy.patterns import pattern_of, skeleton
from symbayes.solver.hierarchy.reading import Datum, density_of
from symbayes.solver.hierarchy.tables import shrinkage_table, summary_table
from symbayes.solver.hierarchy.working import Digits, Hierarchy, varying
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.solver.short.endings import conclusion
from symbayes.solver.short.notation import name_by_level
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.statement import book_law, state, state_data
from symbayes.solver.views import Level, View
from symbayes.steps.display import Bar, Dots, indexed, infix, over
from symbayes.steps.nodes import (
    DATA,
    EVENTS,
    Law,
    Listing,
    add,
    integral,
    law,
    mul,
    named,
    node,
    power,
    ratio,
    substitute,
    subtract,
    symbols_in,
    vector,
    walk,
)
from symbayes.steps.outline import Paragraph, Unshown, Working
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step
from symbayes.values import binding
from symbayes.values.size import length
from symbayes.values.value import Value, product

_MOST_FORMS, _MOST_FACTORS, _WRITTEN_OUT, _LONGEST = 3, 8, 60, 150


class PageFactor(NamedTuple):
    """A factor of the posterior as the page has it: alone, or in letters for `each` value of an index."""

    value: Value
    each: Symbol | None = None
    written: Expr | None = None


class HierarchyPage:
    """The numbers that it quotes become further results of the `hierarchy`."""

    def __init__(self, hierarchy: Hierarchy, numerals: NumberStyle, working: Level) -> None:
        self._hierarchy, self._working, model = hierarchy, working, hierarchy.model
        self.board = WideBoard.plain(Worksheet(StatedGraph(model), hierarchy.digits), numerals)
        self._letters: dict[Symbol, Expr] = {}
        plates = {item: plate.name for plate in model.plates for item in plate.items}
        if len(names := {plates.get(x := seen.variable.symbol, x.name) for seen in model.observations}) == 1:
            self.board.notation[DATA] = Symbol(*names)

    def view(self, answers: Sequence[StatedAnswer], digits: int) -> View:
        board, hierarchy, sections = self.board, self._hierarchy, list[tuple[int, int]]()
        state(board, self._working == "full")
        state_data(board, hierarchy.model.observations, True, self._working == "full")
        if self._working != "none":
            self._derive()
        if hierarchy.digits < digits:
            board.say(f"With two parameters left, the answers have {hierarchy.digits} digits.")
        for question, answer in zip(hierarchy.questions, answers, strict=True):
            board.begin_section()
            start = len(board.blocks)
            self._answer(question, answer)
            sections.append((start, len(board.blocks)))
        board.begin_section()
        summary_table(board, hierarchy, [q.arguments[0] for q in hierarchy.questions if q.kind == "posterior"])
        ending = list[Paragraph]()
        if self._working != "none":
            shrinkage_table(board, hierarchy, self._working == "full")
            asked = [pair for pair in zip(hierarchy.questions, answers, strict=True) if pair[0].kind != "posterior"]
            if asked:
                board.attempt(lambda: ending.append(Paragraph(conclusion(board, *zip(*asked, strict=True)))))
        ending = [sentence for sentence in ending if sentence.text]
        view = View((*board.blocks, *ending), tuple(sections), (frozenset(),) * len(sections), bool(ending))
        return view.with_inserted(0, Unshown(tuple(hierarchy.steps())))

    def _show(self, left: Expr, *links: tuple[Relation, Expr]) -> None:
        """A line in the page's notation."""
        steps, last = list[Step](), self._printed(left)
        for relation, side in links:
            steps.append(Step(Rule.HIERARCHY, last, relation, last := self._printed(side)))
        self.board.blocks.append(Working(tuple(steps), is_recap=True))

    def _printed(self, expr: Expr) -> Expr:
        letters = {x: self._letters[Symbol(x.name)] for x in symbols_in(expr) if Symbol(x.name) in self._letters}
        return self.board.printed(substitute(expr, letters))

    def _with_indices(self, *letters: Symbol) -> None:
        """A word's index is a subscript too, as a single letter's always is."""
        for letter in letters:
            head, _, index = letter.name.rpartition("_")
            self._letters[Symbol(letter.name)] = indexed(Symbol(head), Symbol(index))

    def _derive(self) -> None:
        board, hierarchy = self.board, self._hierarchy
        for place, form in enumerate(hierarchy.forms[:_MOST_FORMS]):
            self._one_group(form, is_first=not place)
        if hierarchy.forms[_MOST_FORMS:]:
            board.say("The other groups go the same way.")
        terms, shared = list(self._terms()), [x for x, *_ in hierarchy.stages[0].kernel.ranges]
        opening = "The groups are independent given " if sum(len(f.groups) for f in hierarchy.forms) > 1 else ""
        if opening:
            board.say(opening, *listing(shared), ", so these integrals multiply the prior.", joins=False)
        else:
            board.say("The posterior is proportional to the prior times the likelihood.", joins=False)
        self._kernel(terms, 0)
        for stage in range(1, len(hierarchy.stages)):
            terms = self._closed(terms, stage)
            self._kernel(terms, stage)
        each = "an integral" if not hierarchy.shared[1:] else "a double integral"
        board.say(
            f"Its total, and each average over it, is {each} over ",
            *listing(hierarchy.shared),
            ". They are found by Gauss–Legendre quadrature, with proved bounds on its error and on the tails.",
        )

    def _one_group(self, form: LikeGroups, is_first: bool) -> None:
        board, (conditional, _, _, *marginal) = self.board, form.step.using
        ys, shared = [y for y, _ in form.data], self._shared_in(form.step.before)
        self._with_indices(form.x, *form.step.using[1])
        own_letter = self._printed(form.x)
        if form.summary == "mean" and len((name := ys[0].name.rpartition("_"))[0]) == 1:
            self._letters[ys[0]] = indexed(node(Bar, Symbol(name[0])), Symbol(name[2]))
        laws = [infix(form.x, "~", book_law(form.prior)), *(infix(y, "~", book_law(own)) for y, own in form.data)]
        opening = "Take one group, with " if is_first else "Some groups have "
        board.say(opening, *listing(list(map(self._printed, laws))), ".", joins=False)
        if form.summary:
            board.say(
                "Here ",
                self._printed(ys[0]),
                f" is the {form.summary} of its data, which is all that they say of ",
                own_letter,
                ".",
            )
        self._define(form.step.using[1][len(ys) :], [row[1 + len(ys) :] for row in form.step.using[2]])
        kernel = f", likelihood times prior is the kernel of a {conditional.family} density, so"
        board.say("As a function of ", own_letter, kernel)
        self._show_law(form.x, [*shared, *ys], conditional)
        board.say("That density integrates to 1, which leaves")
        head = "p" if FAMILIES[form.data[0][1].family].discrete else "f"
        self._show(
            named(head, *ys, given=shared), (Relation.EQUAL, form.step.before), (Relation.EQUAL, form.step.after)
        )
        for own in marginal:
            board.say(
                "That is, ", self._printed(infix(infix(ys[0], "|", node(Listing, *shared)), "~", book_law(own))), "."
            )

    def _show_law(self, x: Symbol, given: Sequence[Symbol], found: Law) -> None:
        """A normal's mean and variance are fractions, which read better on lines of their own."""
        index, parts = Symbol(x.name.rpartition("_")[2]), dict[Expr, Expr]()
        if found.family == "Normal" and found.keywords[1] == "variance":
            parts = {indexed(Symbol(name), index): part for name, part in zip("MV", found.arguments, strict=True)}
            found = law(found.family, list(parts), found.keywords)
        self._show(infix(x, "|", node(Listing, *given)), (Relation.DISTRIBUTED, book_law(found)))
        for letter, part in parts.items():
            self._show(letter, (Relation.EQUAL, part))

    def _define(self, letters: Sequence[Symbol], rows: Sequence[Sequence[Expr]]) -> None:
        """Says what the letters are that do not stand for one of the model's lists."""
        lists = {name for name, _ in self._hierarchy.model.lists}
        for letter, column in zip(letters, zip(*rows, strict=True), strict=False):
            if letter.name.rpartition("_")[0] not in lists:
                shown = column if len(column) <= _MOST_FACTORS else (*column[:3], node(Dots), column[-1])
                self.board.say("The ", self._printed(letter), " are ", node(Listing, *shown), ".")

    def _shared_in(self, expr: Expr) -> list[Symbol]:
        return [x for x in self._hierarchy.unknowns.ranges if x in symbols_in(expr)]

    def _terms(self) -> Iterator[PageFactor]:
        hierarchy, unknowns = self._hierarchy, self._hierarchy.unknowns
        yield from (PageFactor(prior) for x, prior in unknowns.priors.items() if x not in hierarchy.groups)
        yield PageFactor(product(group.rest for group in hierarchy.groups.values()))
        alike = dict[object, list[Datum]]()
        for datum in (
            datum for datum in unknowns.data if hierarchy.groups.keys().isdisjoint(unknowns.parents[datum.x])
        ):
            is_censored = any(type(outcome) in EVENTS for outcome, _ in datum.draws)
            alike.setdefault((skeleton(datum.law), is_censored), []).append(datum)
        for (_, is_censored), data in alike.items():  # type: ignore[misc]
            whole = product(datum.likelihood for datum in data) if len(data) <= _WRITTEN_OUT or is_censored else None
            if whole and (is_censored or length(varying(whole)) <= _WRITTEN_OUT):
                yield PageFactor(whole)
            else:
                yield self._in_letters(data)
        for form in hierarchy.forms:
            index = Symbol(form.x.name.rpartition("_")[2])
            yield PageFactor(form.marginal, index) if form.groups[1:] else PageFactor(form.groups[0].marginal)

    def _in_letters(self, data: Sequence[Datum]) -> PageFactor:
        unknowns = self._hierarchy.unknowns
        letters = Alphabet(unknowns, data[0].x)
        y, pattern = letters.of(data[0].x), pattern_of([datum.law for datum in data], letters.for_numbers)
        self._with_indices(y, *pattern.letters)
        self._define(pattern.letters, pattern.rows)
        written, read = density_of(pattern.tree, y), unknowns.reader(unknowns.parents[data[0].x])
        return PageFactor(read(written), letters.index, written if FAMILIES[pattern.tree.family].discrete else None)

    def _kernel(self, terms: Sequence[PageFactor], stage: int) -> None:
        posterior, write = self._hierarchy.stages[stage], self._hierarchy.writer(stage)
        symbols = frozenset(posterior.region.ranges)
        alone = [part for term in terms if not term.each and (part := varying(term.value, symbols)).free]
        factors = [write(whole := varying(product(alone)))] if alone else []
        if alone and length(whole) > sum(map(length, alone)):
            factors = list(map(write, alone))
        if len(factors) > _MOST_FACTORS:
            factors = [*factors[:_MOST_FACTORS], node(Dots)]
        repeated = [(term.written or write(varying(term.value, symbols)), term.each) for term in terms if term.each]
        factors += [over("∏", *pair) for pair in repeated[:_MOST_FORMS]] + [node(Dots)] * bool(repeated[_MOST_FORMS:])
        name = named("f", *(x for x, *_ in posterior.kernel.ranges), given=[DATA])
        self._show(name, (Relation.PROPORTIONAL, mul(*factors)))

    def _closed(self, terms: Sequence[PageFactor], stage: int) -> list[PageFactor]:
        """Shows how a shared parameter is integrated out, and gives the terms that are then left."""
        before, after = self._hierarchy.stages[stage - 1 : stage + 1]
        (x, family, parameters), write = after.laws[0], self._hierarchy.writer(stage)
        step, own = self._hierarchy.closing_step(stage), [term for term in terms if x in term.value.free]
        others, left = [term for term in terms if x not in term.value.free], step.before.given
        new = after.kernel.factors[sum(x not in factor.free for factor in before.kernel.factors) :]
        self.board.say("As a function of ", x, f", this is the kernel of a {family} density.", joins=False)
        letters = [letter for letter, _ in after.kernel.letters[len(before.kernel.letters) :]]
        shapes = [(shape_of(term.value, x), term.each) for term in own] if letters else []

        def total(field: str, multiple: int) -> Expr:
            parts = ((getattr(shape, field) * multiple, index) for shape, index in shapes)
            return add(
                *(over("∑", write(part), index) if index else write(part) for part, index in parts if not part.is_zero)
            )

        if letters and family == "Normal":
            self.board.say("Precisions add, and the means are weighed by them.")
            self._show(letters[0], (Relation.EQUAL, total("square", -2)))
            self._show(letters[1], (Relation.EQUAL, mul(ratio(S.One, letters[0]), total("linear", 1))))
        elif letters:
            self._show(letters[0], (Relation.EQUAL, total("linear" if family == "Gamma" else "inverse", -1)))
        self._show(infix(x, "|", node(Listing, *left)), (Relation.DISTRIBUTED, book_law(step.after)))
        self.board.say("Integrating ", x, " out leaves")
        if not letters:
            return [*others, PageFactor(product(new))]
        if family == "Normal":
            kept = [PageFactor(binding.substitute(term.value, {x: parameters[0]}), term.each) for term in own]
        else:
            kept = [PageFactor(shape.constant, index) for shape, index in shapes]
        return [*others, PageFactor(new[0]), *kept]

    def _answer(self, question: Question, answer: StatedAnswer) -> None:
        if question.kind == "posterior":
            return
        board, (step, summary) = self.board, self._hierarchy.results[answer.name]
        name_by_level(board, answer.name)
        links = [(step.relation, step.after)]
        if (last := self._hierarchy.roundings.get(answer.name)) and not step.after.is_Integer:
            links.append((last.relation, last.after))
        if self._working != "none":
            if question.kind in QUANTILES:
                board.say_once(
                    "A quantile is where the posterior probability below it, found in this way, reaches its level."
                )
            elif summary and summary.exact is None and (rule := self._as_integrals(Digits(step, summary))) is not None:
                links.insert(0, (Relation.EQUAL, rule))
                if any(term.free != symbols_in(question.arguments[0]) for term in summary.averages[0].terms):
                    board.say_once(
                        "Each answer is found given ", *listing(self._hierarchy.shared), ", and then averaged."
                    )
        with board.explaining_functions():
            self._show(answer.name, *links)

    def _as_integrals(self, result: Digits) -> Expr | None:
        """The law of total expectation, with the conditional means or chances put in; None if that is long."""
        assert result.summary is not None
        kind, averages = result.summary
        kernel, write, found = self._hierarchy.posterior.kernel, self._hierarchy.writer(), list[Expr]()
        if kind == "evidence" or averages[0].kernel != kernel:
            return None
        for average, terms in zip(averages, result.step.using, strict=True):
            density = named("f", *self._hierarchy.shared, given=[DATA])
            body = density if terms == vector([S.One]) else mul(add(*terms), density)
            for x, lo, hi in reversed(kernel.ranges):
                if average.within and average.within[0] == x:
                    lo, hi = (
                        own if end.is_infinite else end for own, end in zip((lo, hi), average.within[1:], strict=True)
                    )
                body = integral(body, x, write(lo), write(hi))
            found.append(body)
        if sum(1 for body in found for _ in walk(body)) > _LONGEST:
            return None
        rule = subtract(found[1], power(found[0], Integer(2))) if found[1:] else found[0]
        return power(rule, S.Half) if kind == "sd" else rule
