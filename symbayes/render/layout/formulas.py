"""Lays out an expression literally: every node, in order, with nothing simplified."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy
from sympy import Basic, Rational, S, Symbol

from symbayes.budget import check_time
from symbayes.render.layout import arithmetic, boxes
from symbayes.render.layout.arithmetic import ONE, as_factor, signed
from symbayes.render.layout.boxes import (
    NOTHING,
    SPACE,
    Box,
    call,
    fence,
    joined,
    label,
    letter,
    role_of,
    row,
    script,
    word,
)
from symbayes.render.layout.names import head_box, symbol_box
from symbayes.render.layout.sets import Collection
from symbayes.steps import display, nodes
from symbayes.steps.decimals import as_a_decimal_multiple, short_decimal, with_decimals

_INFINITY, _DOTS, _FACTORIAL = boxes.sign("∞", 1), boxes.sign("⋯", 1.4), boxes.sign("!", 0.28)
_INTEGRAL, _SUM, _PRODUCT = Box("big", 1.2, True, "∫"), Box("big", 1.8, True, "∑"), Box("big", 1.6, True, "∏")
_AND_SO_ON = boxes.sign("…", 1.4)
_D, _E = letter("d"), letter("e")
_LONGEST_EXPONENT = 7
_MOST_STACKED_CASES = 12
_WIDEST_TOWER = 12

_CONSTANTS = {
    S.Pi: letter("π"),
    S.Exp1: _E,
    S.Infinity: _INFINITY,
    S.NegativeInfinity: signed(_INFINITY),
    S.true: label("true"),
    S.false: label("false"),
}
_HEADS = {
    sympy.gamma: letter("Γ"),
    sympy.uppergamma: letter("Γ"),
    sympy.lowergamma: letter("γ"),
    sympy.beta: word("B"),
    sympy.zeta: letter("ζ"),
    sympy.DiracDelta: letter("δ"),
    sympy.Min: word("min"),
    sympy.Max: word("max"),
    nodes.Phi: letter("Φ"),
    display.BinaryLog: script(word("log"), boxes.number("2")),
}
_FENCES = {sympy.Abs: "||", sympy.floor: "⌊⌋", sympy.ceiling: "⌈⌉", sympy.Tuple: "()"}
_FLIPPED = {">": "<", ">=": "<="}


class Typesetter:
    """Lays out the expressions of one document.

    Fractions stack `storeys` deep, and below that are slashed. `small` slashes them all, as in exponents.
    `printed` has the parts that a book's notation replaces, by id; or by name, for a symbol.
    A number of more than `most_digits` is unwieldy.
    """

    def __init__(
        self,
        storeys: int = 2,
        collections: Mapping[int, Collection] | None = None,
        has_decimals: bool = False,
        printed: Mapping[int | str, Basic] | None = None,
        most_digits: int | None = None,
    ) -> None:
        self.flat, self._collections, self._has_decimals = not storeys, collections or {}, has_decimals
        self._printed, self._most_digits = printed or {}, most_digits
        self.inner: Typesetter = (
            Typesetter(storeys - 1, collections, has_decimals, printed, most_digits) if storeys else self
        )
        self.small: Typesetter = self.inner.small if storeys else self
        self.has_long_integers = False
        # Steps share most of their parts. Each expression is kept with its box, so that its id stays its own.
        self._known: dict[int, tuple[Box, Basic]] = {}

    def box(self, expr: Basic) -> Box:
        known = self._known.get(id(expr))
        if known:
            return known[0]
        if not len(self._known) % 64:
            check_time()
        shown = self._printed.get(expr.name if type(expr) is Symbol else id(expr), expr)
        box = _LAYOUTS.get(type(shown), Typesetter._other)(self, shown)
        self._known[id(expr)] = box, expr
        return box

    def each(self, exprs: Iterable[Basic]) -> list[Box]:
        return [self.box(expr) for expr in exprs]

    def abbreviates(self, box: Box) -> bool:
        return self.small.has_long_integers and arithmetic.is_abbreviated(box)

    def is_unwieldy(self, box: Box) -> bool:
        if self._most_digits is None or box.kind == "number":
            return self._most_digits is not None and box.text.isdigit() and len(box.text) > self._most_digits
        return any(map(self.is_unwieldy, box.parts))

    def conditions(self, events: Iterable[Basic]) -> list[Box]:
        """Lays out events that all hold, with a lower and then an upper bound on one thing joined into a range."""
        found: list[Box] = []
        lower = None
        for event in events:
            bounds = _ascending(event)
            if lower and bounds and lower[2] == bounds[0] and not isinstance(lower[2], Rational):
                lo, middle, hi = self.each((lower[0], lower[2], bounds[2]))
                found[-1] = row((lo, boxes.relation(lower[1]), middle, boxes.relation(bounds[1]), hi), "relation")
                lower = None
            else:
                found.append(self._condition(event))
                lower = bounds
        return found

    def _condition(self, event: Basic) -> Box:
        if isinstance(event, sympy.Le | sympy.Lt) and isinstance(event.args[0], Rational):  # x ≥ 0, not 0 ≤ x
            sign = boxes.relation(nodes.OPERATORS[type(event)].replace("<", ">"))
            return row((self.box(event.args[1]), sign, self.box(event.args[0])), "relation")
        return fence(self.box(event)) if isinstance(event, nodes.AnyOf) else self.box(event)

    def subject(self, expr: nodes.Named) -> Box:
        """What stands before ∼: `h | data`, from `posterior(h | data)`."""
        expr = self._printed.get(id(expr), expr)
        return joined((joined(self.small.each(part)) for part in (expr.arguments, expr.given) if part), boxes.BAR)

    def _other(self, expr: Basic) -> Box:
        kind = type(expr)
        if isinstance(expr, Rational):
            return self._rational(expr)
        if isinstance(expr, Symbol):
            return symbol_box(expr.name)
        if expr.is_Atom:
            return _CONSTANTS.get(expr) or label(str(expr))
        if kind in (sympy.Le, sympy.Lt) and isinstance(expr.args[0], Rational) and type(expr.args[1]) is Symbol:
            return self._condition(expr)
        if kind in nodes.OPERATORS:
            left, right = self.each(expr.args)
            return row((left, boxes.relation(nodes.OPERATORS[kind]), right), "relation")
        if kind in _FENCES:
            return fence(joined(self.each(expr.args)), _FENCES[kind])
        return call(_HEADS.get(kind) or head_box(kind.__name__), *map(self._compact, expr.args))

    def _rational(self, value: Rational) -> Box:
        if self._has_decimals and (decimal := short_decimal(value)):
            return arithmetic.decimal(decimal.name)
        size = self._natural(abs(value.p))
        size = size if value.q == 1 else self._divided(size, self._natural(value.q))
        return signed(size) if value.p < 0 else size

    def _natural(self, value: int) -> Box:
        box = arithmetic.natural(value)
        self.small.has_long_integers |= box.kind != "number"
        return box

    def _divided(self, top: Box, bottom: Box) -> Box:
        return arithmetic.slashed(top, bottom) if self.flat else boxes.fraction(top, bottom)

    def _ratio(self, expr: Basic) -> Box:
        if self._has_decimals and (multiple := as_a_decimal_multiple(expr)) is not None:
            return self.box(multiple)
        top, bottom = map(self.inner._compact, expr.args)
        if top.tall and bottom.tall and top.width > _WIDEST_TOWER:  # stacked, all four storeys would be tiny
            top, bottom = (fence(self.box(part)) for part in expr.args)
            return row((top, boxes.OVER, bottom), "quotient")
        return self._divided(top, bottom)

    def _sum(self, expr: Basic) -> Box:
        is_in_a_fraction = self.inner is self.small
        return arithmetic.total([(self._compact if is_in_a_fraction else self.box)(term) for term in expr.args])

    def _compact(self, expr: Basic) -> Box:
        """Lays out a function's argument, or the top or bottom of a fraction.

        A simple fraction there is slashed, since stacked it would be tiny.
        """
        return self.small.box(expr) if _is_simple(expr) else self.box(expr)

    def _power(self, expr: Basic) -> Box:
        base, exponent = expr.args
        if exponent is S.Half:
            return boxes.root(self.box(base))
        return arithmetic.raised(self.box(base), self.small.box(exponent))

    def _exponential(self, expr: Basic) -> Box:
        exponent = self.small.box(expr.args[0])
        if exponent.tall or exponent.width > _LONGEST_EXPONENT:
            return call(word("exp"), self.box(expr.args[0]))
        return script(_E, above=exponent)

    def _binomial(self, expr: Basic) -> Box:
        return boxes.binomial(*self.small.each(expr.args))

    def _incomplete_beta(self, expr: Basic) -> Box:
        a, b, lo, hi = expr.args

        def up_to(end: Basic) -> Box:
            if end is S.One:
                return ONE
            index = self.small.box(end)
            if index.width > 2 * _LONGEST_EXPONENT:
                return call(letter("I"), row((self.box(end), boxes.SEMICOLON, SPACE, self.box(a))), self.box(b))
            return call(script(letter("I"), index), *self.small.each((a, b)))

        return up_to(hi) if lo is S.Zero else arithmetic.total((up_to(hi), signed(up_to(lo))))

    def _operand(self, box: Box) -> Box:
        return box if role_of(box) == "signed" else as_factor(box)

    def _integral(self, expr: Basic) -> Box:
        body = self._operand(self.box(expr.args[0]))
        for variable, *ends in expr.args[1:]:
            head = script(_INTEGRAL, *self.small.each(ends))
            body = row((head, body, boxes.THIN, row((_D, _apart(self.box(variable))), "differential")), "operator")
        return body

    def _series(self, expr: Basic) -> Box:
        body = as_factor(self.box(expr.args[0]))
        for index, lo, hi in expr.args[1:]:
            start = row((self.small.box(index), boxes.relation("="), self.small.box(lo)), "relation")
            head = script(_SUM if isinstance(expr, sympy.Sum) else _PRODUCT, start, self.small.box(hi))
            body = row((head, body), "operator")
        return body

    def _simplex_integral(self, expr: Basic) -> Box:
        body, parts, total = self.box(expr.args[0]), self.small.each(expr.args[1].args), self.small.box(expr.args[2])
        free = [row((_D, _apart(part))) for part in parts[:-1]]
        parts, free = ([items[0], _DOTS, items[-1]] if len(items) > 3 else items for items in (parts, free))
        head = script(_INTEGRAL, row((joined(parts, boxes.PLUS), boxes.relation("="), total), "relation"))
        return row((head, self._operand(body), boxes.THIN, joined(free, boxes.THIN)), "operator")

    def _bracket(self, expr: Basic) -> Box:
        return script(fence(self.box(expr.args[0]), "[]"), *self.small.each(expr.args[2:]))

    def _slope(self, expr: Basic) -> Box:
        body, variable = self.each(expr.args)
        under = row((_D, _apart(variable)), "tight")
        return row((self._divided(_D, under), boxes.THIN, arithmetic.as_base(body)), "operator")

    def _student(self, expr: Basic) -> Box:
        return call(script(letter("F"), script(letter("t"), self.small.box(expr.args[0]))), self.box(expr.args[1]))

    def _root(self, expr: Basic) -> Box:
        """Lays out a root as `[t where F(t) = p]`, with the range if the equation may have other roots."""
        body, variable = expr.args[:2]
        is_level = type(body) is sympy.Add and len(body.args) == 2 and isinstance(body.args[0], nodes.Named)
        if is_level and body.args[1].is_Rational:
            sides, where = (self.box(body.args[0]), self._argument(-body.args[1])), []
        else:
            sides = self.box(body), boxes.number("0")
            where = [label("in"), self._span(nodes.node(nodes.Span, *expr.args[2:]))]
        equation = row((sides[0], boxes.relation("="), sides[1]), "relation")
        return fence(joined((label("the"), self.box(variable), *where, label("where"), equation), SPACE), "[]")

    def _argument(self, expr: Basic) -> Box:
        """Lays out a name's argument, with levels and thresholds as decimals, as they are typed: 0.95, not 19/20."""
        return self.small.box(with_decimals(expr, unless_over=(2, 4, 8)))

    def _span(self, expr: Basic) -> Box:
        lo, hi = expr.args
        delimiters = ("(" if lo is S.NegativeInfinity else "[") + (")" if hi is S.Infinity else "]")
        return fence(joined(self.each(expr.args)), delimiters)

    def _several(self, expr: Basic) -> Box:
        if type(expr) is nodes.Listing and expr.args and all(type(path) is nodes.Listing for path in expr.args):
            paths = (fence(joined(self.each(path.args), boxes.COMMA, SPACE), "()") for path in expr.args)
            return fence(joined(paths, boxes.COMMA, SPACE), "{}")
        if id(expr) not in self._collections:
            between = (boxes.COMMA, SPACE) if type(expr) is nodes.Listing else (boxes.sign(" ∪ ", 1.12),)
            return joined(self.each(expr.args), *between)
        members, delimiters = self._collections[id(expr)]
        items = (_AND_SO_ON if member is None else self.small.box(member) for member in members)
        return fence(joined(items, boxes.COMMA, SPACE), delimiters)

    def _cases(self, expr: Basic) -> Box:
        parts: list[Box] = []
        for value, event in (branch.args for branch in expr.args):
            condition = label("otherwise") if event is S.true else row((label("if"), SPACE, self.small.box(event)))
            parts += (self.box(value), condition)
        in_line = self.flat or len(expr.args) > _MOST_STACKED_CASES
        return boxes.cases_in_line(tuple(parts)) if in_line else boxes.cases(tuple(parts))

    def _named(self, expr: nodes.Named) -> Box:
        head = head_box(expr.head)
        if subscripts := expr.subscripts:
            head = script(head, joined(self.small.each(subscripts)))
        inside = [joined(list(map(self._argument, part))) for part in (expr.arguments, expr.given) if part]
        return (
            call(head, joined(inside, boxes.BAR), delimiters="[]" if expr.head == "mean" else "()") if inside else head
        )

    def _infix(self, expr: Basic) -> Box:
        sign, (left, right) = expr.args[0].name, self.each(expr.args[1:])
        if sign == "±":
            return row((left, boxes.sign(" ± ", 1.23), as_factor(right)), "sum")
        return row((left, boxes.BAR if sign == "|" else boxes.relation(sign), right), "relation")

    def _over(self, expr: Basic) -> Box:
        sign, body, indices = expr.args[0].name, as_factor(self.box(expr.args[1])), self.small.each(expr.args[2:])
        if not indices:  # over the draws, as in an exponent
            return row((boxes.sign(sign, 1.1), body), "tight")
        if sign == "max":
            return row((script(word(sign), joined(indices)), boxes.THIN, body), "operator")
        return row((script(_SUM if sign == "∑" else _PRODUCT, joined(indices)), body), "operator")

    def _law(self, expr: nodes.Law) -> Box:
        setter = self if expr.family in ("Density", "Mass") else self.small
        only_a_list = len(expr.arguments) == 1 and isinstance(expr.arguments[0], sympy.Tuple)
        if only_a_list:
            return call(word(expr.family), *setter.each(expr.arguments[0].args))
        arguments = [
            row((word(keyword), boxes.relation("="), value)) if keyword else value
            for keyword, value in zip(expr.keywords, setter.each(expr.arguments), strict=True)
        ]
        is_table = any(type(argument) is nodes.Weighted for argument in expr.arguments)
        return call(word(expr.family), joined(arguments, boxes.COMMA, SPACE if is_table else boxes.AFTER_COMMA))


def _apart(variable: Box) -> Box:
    """A variable after the d of a differential: d(next), not dnext."""
    return fence(variable) if (variable.parts[0] if variable.parts else variable).kind == "name" else variable


def _is_simple(expr: Basic) -> bool:
    if type(expr) is nodes.Ratio:
        top, bottom = expr.args
        parts = (
            (*top.args, bottom) if type(top) is sympy.Mul and len(top.args) == 2 and bottom.is_Integer else expr.args
        )
        return all(part.is_Atom or isinstance(part, nodes.Named) for part in parts)
    return isinstance(expr, Rational) or (type(expr) is sympy.Add and all(part.is_Rational for part in expr.args))


def _ascending(event: Basic) -> tuple[Basic, str, Basic] | None:
    """An inequality as (smaller, operator, larger)."""
    operator = nodes.OPERATORS.get(type(event), "")
    if operator in _FLIPPED:
        return event.args[1], _FLIPPED[operator], event.args[0]
    return (event.args[0], operator, event.args[1]) if operator in _FLIPPED.values() else None


_LAYOUTS: dict[type, Callable[[Typesetter, Any], Box]] = {
    sympy.Add: Typesetter._sum,
    sympy.Mul: lambda self, expr: arithmetic.product(self.each(expr.args)),
    sympy.Pow: Typesetter._power,
    sympy.exp: Typesetter._exponential,
    sympy.binomial: Typesetter._binomial,
    nodes.PhiInverse: lambda self, expr: call(script(letter("Φ"), above=signed(ONE)), self._argument(expr.args[0])),
    sympy.polygamma: lambda self, expr: call(letter("ψ"), *map(self._compact, expr.args[expr.args[0] == 0 :])),
    sympy.factorial: lambda self, expr: row((arithmetic.as_base(self.box(expr.args[0])), _FACTORIAL), "tight"),
    sympy.harmonic: lambda self, expr: script(
        letter("H"), self.small.box(expr.args[0]), fence(self.small.box(expr.args[1])) if expr.args[1:] else NOTHING
    ),
    sympy.betainc_regularized: Typesetter._incomplete_beta,
    sympy.Integral: Typesetter._integral,
    sympy.Sum: Typesetter._series,
    sympy.Product: Typesetter._series,
    nodes.Ratio: Typesetter._ratio,
    nodes.Bracket: Typesetter._bracket,
    nodes.Slope: Typesetter._slope,
    nodes.SimplexIntegral: Typesetter._simplex_integral,
    nodes.StudentCDF: Typesetter._student,
    nodes.Root: Typesetter._root,
    nodes.AllOf: lambda self, expr: joined(self.conditions(expr.args), SPACE, label("and"), SPACE),
    nodes.AnyOf: lambda self, expr: joined(self.each(expr.args), SPACE, label("or"), SPACE),
    nodes.Negation: lambda self, expr: row((label("not"), SPACE, fence(self.box(expr.args[0])))),
    nodes.Cases: Typesetter._cases,
    nodes.Span: Typesetter._span,
    nodes.SpanUnion: Typesetter._several,
    nodes.Listing: Typesetter._several,
    nodes.Weighted: lambda self, expr: joined(self.each(expr.args), boxes.COLON, boxes.AFTER_COMMA),
    nodes.Label: lambda self, expr: label(expr.name),
    nodes.Word: lambda self, expr: label(expr.name),
    nodes.Rounded: lambda self, expr: arithmetic.decimal(expr.name),
    nodes.Named: Typesetter._named,
    nodes.Law: Typesetter._law,
    display.Infix: Typesetter._infix,
    display.Worded: lambda self, expr: joined(self.each(expr.args), SPACE),
    display.Over: Typesetter._over,
    display.Indexed: lambda self, expr: script(
        arithmetic.as_subscripted(self.box(expr.args[0])), joined(self.small.each(expr.args[1:]))
    ),
    display.Bar: lambda self, expr: letter(expr.args[0].name + boxes.MACRON),
    display.Matrix: lambda self, expr: boxes.matrix(self.small.each(entries) for entries in expr.args),
    display.Dots: lambda self, expr: _DOTS,
}
