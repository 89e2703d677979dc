"""The equations of a short page as lines for the checker, and the letters and numbers that stand in them."""

import re
from collections.abc import Sequence
from math import log10
from unicodedata import lookup

from sympy import Basic, Eq, Expr, Mul, S, Symbol

from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.integrals import holds_accumulation
from symbayes.balls.enclose import ball_at
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.calculus.simplify import exact_form, simplest
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import DATA, Named, Rounded, walk
from symbayes.steps.outline import Text
from symbayes.steps.step import Quantity, Relation, Role, Rule, Step
from symbayes.values.binding import unabbreviated
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, total
from symbayes.writing.decimals import relation_to, rounded_value
from symbayes.writing.lines import Line
from symbayes.writing.regions import describe

_FAMILIAR, _PLAINEST, _LONGEST_BITS, _FINEST = 4, 12, 4000, 1e12
_PLAINEST_FORM = 8


class Unfit(Exception):
    """This route does not suit the problem, so another must be tried."""


class CheckedLines:
    """Adds lines to a worksheet. `notation` has what each name prints as, and `numbers` each letter's decimal."""

    def __init__(self, sheet: Worksheet, numerals: NumberStyle) -> None:
        self.sheet, self.numerals, self.facts, self.graph = sheet, numerals, sheet.facts, sheet.graph
        self.numbers: dict[Expr | Value, Expr] = {}
        self.notation: dict[Basic, Expr] = {}
        self.events: set[Symbol] = set()
        self.put_in: dict[Symbol, list[Expr]] = {}  # for each variable, the known values that it depends on
        self.options: dict[Expr, tuple[Expr, Expr]] = {}  # see `Surroundings`
        self._takes_scores = any(question.kind == "P" for question in self.graph.model.questions)
        self._rounded: set[Basic] = set()
        owners = (x for variable in sheet.model.variables for x in (variable.symbol, *variable.components))
        model = sheet.model
        declared = (*owners, *self.facts.everywhere.ranges, *dict(model.definitions))
        self._taken = {as_printed(x.name) for x in declared}
        # A model may use f or p for a variable.
        self._heads = {"f": self.free_symbol("f", "g", "q").name, "p": "p" if self.is_free("p") else "P"}

    def is_free(self, name: str) -> bool:
        return as_printed(name) not in self._taken

    def free_symbol(self, *names: str) -> Symbol:
        """The first of some usual letters that the model does not use."""
        spare = (f"{names[0].partition('_')[0]}_{n}" for n in range(2, len(self._taken) + 3))
        return Symbol(next(name for name in (*names, *spare) if self.is_free(name)))

    def read(self, expr: Expr, region: Region | None = None) -> Value:
        return self.facts.reader(region)(expr)

    def worked_out(self, terms: Sequence[Value], region: Region | None = None) -> Value:
        """The value of some integrals and sums, with no line to show for it."""
        if not any(holds_accumulation(base) for term in terms for base in term.powers):
            return total(terms)
        line = self.sheet.line(DATA, region)
        line.is_trial = True
        work_out(line, terms)
        return line.value

    def letter(self, printed: Expr, value: Value | Expr) -> Named:
        """A name for a constant, which the page prints in its own way."""
        written = self.sheet.writer()(value) if isinstance(value, Value) else value
        line = self.sheet.line(self.sheet.new_constant()).define(Quantity(Role.CONSTANT), written)
        if type(printed) is type(written) is Symbol and written in self.facts.everywhere.ranges:
            printed = printed if "(" in written.name else written  # an assumed symbol needs no letter, but a total does
        if type(written) is Named:  # or else a line that starts from that name would continue this one
            line.then(Rule.ALGEBRA, nodes.node(Mul, S.One, written))
        self.sheet.hide(line.close(self.read(written)))
        name: Named = line.start
        self.notation[name] = printed
        return name

    def exactly(self, value: Value, is_answer: bool = False) -> Expr | None:
        """The exact form of a value, if it is short or has symbols in it."""
        if value.free or value.is_infinite:
            return self.sheet.writer().plainly(simplest(unabbreviated(value)))
        form = exact_form(value)
        written = None if form is None else self.sheet.writer().plainly(form)
        if written is None or self.numerals.is_short(written, is_answer):
            return written
        return self.numerals.as_a_power(written) if is_answer else None

    def number(self, value: Value, rounded: bool = False, extra_digits: int = 0) -> Expr:
        """A number to calculate with: exact if that is short, and otherwise a name that prints as its decimal."""
        if not rounded and value in self.numbers:
            return self.numbers[value]
        exact = (
            None if rounded and not value.free and (value.powers or value.coefficient.q != 1) else self.exactly(value)
        )
        if exact is not None:
            return exact
        name = self.letter(DATA, value)
        if (step := self._decimal(name, self.facts.value(name), extra_digits=extra_digits)) is None:
            raise Unfit
        self.notation[name] = step.after
        self._rounded.update([name] if step.relation is Relation.APPROXIMATE else [])
        return name

    def _decimal(self, start: Expr, value: Value, probability: bool = False, extra_digits: int = 0) -> Step | None:
        """The checked step to a number's decimal. It is from a fraction if it can be, since that needs no enclosure."""
        line, form = self.sheet.line(start), exact_form(value) if value.powers and not value.free else None
        if form is not None and not form.powers and form.coefficient.height_bits() < _LONGEST_BITS:
            value = form
            line.then(Rule.ALGEBRA, self.sheet.writer()(form))
        decimal = rounded_value(value, self.sheet.digits + extra_digits, probability)
        if decimal is None:
            return None
        self.sheet.hide(line.then(Rule.ENCLOSURE, decimal, relation=relation_to(value, decimal)))
        return line.steps[-1]

    def printed(self, expr: Expr) -> Expr:
        """What a name prints as may hold other names, such as that of the data."""
        if not expr.args and type(expr) is not nodes.Word:
            return expr
        if expr is DATA or type(expr) in (Named, nodes.Word) or (self.events and type(expr) in (Eq, nodes.Negation)):
            found = self.notation.get(expr, expr)
            if found is not expr:
                return found if type(found) is Rounded else self.printed(found)
        if self.options and type(expr) is Named and expr.arguments[:1] and expr.arguments[0] in self.options:
            asked, decided = self.options[expr.arguments[0]]
            expr = nodes.named(expr.head, asked, given=(decided, *expr.given))
        if self.put_in and type(expr) is Named:
            expr = self._with_values_given(expr)
        kept = expr.args[: type(expr) is Named]  # a name's head, which may be the word for the data
        parts = (*kept, *map(self.printed, expr.args[len(kept) :]))
        if any(new is not old for new, old in zip(parts, expr.args, strict=True)):
            expr = nodes.node(type(expr), *parts)
        if type(expr) is Named and (head := self._heads.get(expr.head, expr.head)) != expr.head:
            return nodes.named(head, *expr.arguments, given=expr.given, sub=expr.subscripts)
        return expr

    def _with_values_given(self, name: Named) -> Named:
        """P(y | x = 1) for P(y), where the law of y has had that value put in. The data already say it."""
        if name.subscripts or any(part == DATA for part in walk(name)):
            return name
        behind = (event for x in nodes.symbols_in(nodes.vector(name.arguments)) for event in self.put_in.get(x, ()))
        events = sorted(
            {event for event in behind if (event.args or [event])[0] not in nodes.symbols_in(name)}, key=str
        )
        return nodes.named(name.head, *name.arguments, given=[*name.given, *events]) if events else name

    def label(self, x: Symbol, value: Value) -> Text:
        """A variable's value, in a table."""
        return ("no" if value.is_zero else "yes",) if x in self.events else (self.sheet.writer()(value),)

    def column(self, values: Sequence[Value]) -> list[Expr]:
        """Numbers to be compared: if one must be rounded, none is left as a fraction."""
        is_long = any(not value.free and self.exactly(value) is None for value in values)
        return [self.number(value, rounded=is_long and not value.free) for value in values]

    def decimals(self, values: Sequence[Value], beside: Value | None = None) -> list[Expr]:
        """Numbers for a calculator, or for a table of the normal: no fractions, unless they were asked for.

        Each has more digits if it is large `beside` a spread, since it will be subtracted from its like.
        """

        def decimal(value: Value) -> Expr:
            exact = None if value.powers else self.exactly(value)
            if exact is not None and (self.numerals.numbers == "fractions" or self.numerals.prints_as_decimal(exact)):
                return exact
            share = ONE if beside is None or beside.is_zero else unabbreviated(value / beside)
            times = 1.0 if share.free else min(abs(float(ball_at(share, 64))), _FINEST)
            extra = int(log10(max(times * 3 if self._takes_scores else times / 3, 1)))
            if not value.powers and (short := short_decimal(self.sheet.writer()(value))):
                extra = max(len(short.name.replace(".", "").lstrip("-0")) - self.sheet.digits, 0)
            found = self.number(value, rounded=True, extra_digits=extra)
            if not value.powers and value.coefficient.q > _FAMILIAR:
                # It does not come back as a fraction, nor as a centre with fewer digits.
                forms = (self.numbers.get(value, found) if beside is not None else found, found)
                self.numbers[value] = found = max(forms, key=lambda form: len(str(self.printed(form))))
            return found

        return list(map(decimal, values))

    def decimal_of(self, letter: Expr) -> Expr:
        """A letter's number, with the digits that the page gave it."""
        return self.numbers[letter] if letter in self.numbers else self.decimals([self.read(letter)])[0]

    def stand_in(self, expr: Expr) -> Named:
        """A letter that prints as `expr`, so that a lemma can take it for a symbol."""
        if type(expr) is Named and expr.subscripts and expr in self.notation:
            return expr
        name = self.letter(expr, self.read(expr))
        self.rounds_with(name, expr)
        return name

    def rounds_with(self, name: Named, expr: Expr) -> None:
        """Notes that a name prints as a part of `expr`, and so is rounded if that is."""
        self._rounded.update([name] if self.is_rounded(expr) else [])

    def is_rounded(self, expr: Expr) -> bool:
        return bool(self._rounded) and any(part in self._rounded for part in walk(expr) if type(part) is Named)

    def line(
        self, start: Expr, *sides: Expr, region: Region | None = None, ends: bool = True, probability: bool = False
    ) -> Line:
        """The checked line `start = side = …`. If it `ends`, it goes on to the value, exactly and as a decimal."""
        line = self._opened(start, region)
        line.value = self.read(start, region)
        for side in sides:
            if not equal(self.read(side, region), line.value):
                raise Unfit
            line.then(Rule.ALGEBRA, side)
        exact = self.exactly(line.value, is_answer=True) if ends else None
        if exact is not None and self.is_rounded(line.last) and not (exact.is_Rational and exact.q <= _PLAINEST):
            exact = None  # the working has already gone over to decimals
        if (
            exact is not None
            and not exact.is_Integer
            and any(part in self.numbers.values() for part in walk(line.last))
        ):
            exact = exact if line.value.free or not self.printed(line.last).has(Rounded) else None
        if exact is not None and sides and not (line.value.free or exact.is_Rational or line.value.is_infinite):
            is_plainer = size(exact) <= _PLAINEST_FORM and size(exact) < size(self.printed(line.last))
            is_plainer &= not (exact.is_Pow and line.last.is_Pow)
            exact = exact if is_plainer else None
        if exact is not None and not (
            sides and line.value.free and size(exact) == size(self.printed(line.last)) and not line.last.has(Named)
        ):
            line.then(Rule.ALGEBRA, exact)
        is_decimal = ends and self.numerals.prints_as_decimal(line.last)
        self.sheet.hide(line)
        is_whole = bool(line.steps) and not line.value.powers and line.value.coefficient.q == 1
        if ends and not is_decimal and not is_whole and (step := self._decimal(start, line.value, probability)):
            line.then(step.rule, step.after, relation=step.relation).decimal = step.after
        if ends and not line.steps:
            raise Unfit
        return line

    def proportion(self, start: Named, *sides: Expr, region: Region) -> Line:
        """The checked line `start ∝ side = …`, in the variables of a region. A side that drops a constant has ∝ too."""
        variables = tuple(x for x in region.ranges if x not in self.facts.everywhere.ranges)
        # The checker knows a name by the form that its line ended with, which may be harder to compare.
        line, last = self._opened(start, region), self.read(self.facts.find(start, region).written, region)
        for side in sides:
            value = self.read(side, region)
            if line.steps and equal(value, last):
                line.then(Rule.ALGEBRA, side)
            elif constant_multiple(last, value, variables) is not None:
                line.then(Rule.PROPORTION, side, using=variables, relation=Relation.PROPORTIONAL)
            else:
                raise Unfit
            last = value
        self.sheet.hide(line)
        return line

    def _opened(self, start: Expr, region: Region | None) -> Line:
        variables = (
            [x for x in (*region.points, *region.ranges) if x not in self.facts.everywhere.ranges] if region else []
        )
        return self.sheet.line(start, region, describe(region, variables) if region else ())


def size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def as_printed(name: str) -> str:
    """A name as it is printed, so that `mu0`, `mu_0` and `μ_0` are one."""
    name = re.sub(r"^lam(?![a-z])", "lambda", name)
    head = name.rstrip("0123456789_")
    try:
        letter = lookup(f"GREEK SMALL LETTER {head.upper().replace('LAMBDA', 'LAMDA')}") if head.islower() else head
    except KeyError:
        letter = head
    return letter + name[len(head) :].lstrip("_")
