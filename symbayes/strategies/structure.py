"""A drawn model as data, for code that does not read the model language. Each part prints as its text."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeAlias


class _Operator(NamedTuple):
    template: str
    function: Callable[..., Any]
    binding: int
    operand_binding: int  # an operand that binds less tightly than this is bracketed


_RELATIONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_RELATIONS |= {">": operator.gt, ">=": operator.ge}
_ATOM, _PRODUCT, _SUM = 6, 4, 3
_OPERATORS = {
    "if": _Operator("if {} then {} else {}", lambda event, a, b: a if event else b, 0, 1),
    "or": _Operator("{} or {}", lambda a, b: a or b, 1, 2),
    "and": _Operator("{} and {}", lambda a, b: a and b, 1, 2),
    "not": _Operator("not ({})", operator.not_, 2, 0),
    "between": _Operator("{} <= {} <= {}", lambda lo, x, hi: lo <= x <= hi, 2, _SUM),
    **{sign: _Operator(f"{{}} {sign} {{}}", function, 2, _SUM) for sign, function in _RELATIONS.items()},
    "+": _Operator("{} + {}", operator.add, _SUM, _PRODUCT),
    "-": _Operator("{} - {}", operator.sub, _SUM, _PRODUCT),
    "*": _Operator("{}*{}", operator.mul, _PRODUCT, _ATOM),
    "/": _Operator("{}/{}", operator.truediv, _PRODUCT, _ATOM),
    "^": _Operator("{}^{}", operator.pow, 5, _ATOM),
    "abs": _Operator("abs({})", abs, _ATOM, 0),
    "exp": _Operator("exp({})", math.exp, _ATOM, 0),
    "max": _Operator("max({}, {})", max, _ATOM, 0),
}


@dataclass(frozen=True)
class Formula:
    """A formula or an event. Call it with the variables' values.

    >>> half = formula("/", formula("+", "x", 1), 2)
    >>> str(half), half({"x": Fraction(1, 2)})
    ('(x + 1)/2', Fraction(3, 4))
    """

    operator: str  # or "number", "variable", or "defined", whose operands are a name and its formula
    operands: tuple[Any, ...]

    def __call__(self, values: Mapping[str, Any]) -> Any:
        match self.operator:
            case "number":
                return self.operands[0]
            case "variable":
                return values[self.operands[0]]
            case "defined":
                return self.operands[1](values)
        return _OPERATORS[self.operator].function(*(operand(values) for operand in self.operands))

    def __str__(self) -> str:
        if self.operator not in _OPERATORS:
            return str(self.operands[0]).replace("inf", "oo")
        rule = _OPERATORS[self.operator]
        return rule.template.format(*(f"({x})" if x._binding < rule.operand_binding else x for x in self.operands))

    @property
    def _binding(self) -> int:
        if self.operator in _OPERATORS:
            return _OPERATORS[self.operator].binding
        return _SUM if str(self).startswith("-") else _PRODUCT if "/" in str(self) else _ATOM


Term: TypeAlias = Formula | Fraction | int | float | str


def as_formula(term: Term) -> Formula:
    """Text is a variable's name, and a float is an infinity."""
    if isinstance(term, Formula):
        return term
    if isinstance(term, str):
        return Formula("variable", (term,))
    return Formula("number", (term if isinstance(term, float) else Fraction(term),))


def formula(operator: str, *operands: Term) -> Formula:
    return Formula(operator, tuple(map(as_formula, operands)))


_NAMED = {"rate", "scale", "sd", "variance", "location", "start", "minimum"}
_ALSO_NAMED = {("Exponential", "mean"), ("Pareto", "shape"), ("Lomax", "shape")}


@dataclass(frozen=True)
class DistributionSpec:
    """A family and its parameters by name. Each is a formula, a distribution, or a tuple of them."""

    family: str
    parameters: Mapping[str, Any]

    def __str__(self) -> str:
        if self.family in ("Table", "Mixture"):
            parts = [f"{item}: {weight}" for item, weight in zip(*self.parameters.values(), strict=True)]
        else:
            parts = [
                f"{name}={value}" if name in _NAMED or (self.family, name) in _ALSO_NAMED else _listed(value)
                for name, value in self.parameters.items()
            ]
        return f"{self.family}({', '.join(parts)})"


def _listed(value: object) -> str:
    return f"[{', '.join(map(str, value))}]" if isinstance(value, tuple) else str(value)


def distribution(
    family: str, **parameters: Term | DistributionSpec | Sequence[Term | DistributionSpec]
) -> DistributionSpec:
    def converted(value: Any) -> Any:
        if isinstance(value, tuple | list):
            return tuple(map(converted, value))
        return value if isinstance(value, DistributionSpec) else as_formula(value)

    return DistributionSpec(family, {name: converted(value) for name, value in parameters.items()})


@dataclass(frozen=True)
class ObservationSpec:
    """New draws of a variable: either their `values`, or one censored draw of which only `event` is known."""

    variable: str
    values: tuple[Fraction, ...] = ()
    event: Formula | None = None

    def __str__(self) -> str:
        if self.event is not None:
            return f"observe {self.event}"
        return f"observe {self.variable} = {_listed(self.values[0] if len(self.values) == 1 else self.values)}"


@dataclass(frozen=True)
class QuestionSpec:
    """A question, such as `P(arguments[0] | given)`. It is answered on the model's first `after` observations."""

    kind: str
    arguments: tuple[Formula, ...] = ()
    given: Formula | None = None
    after: int = field(default=0, kw_only=True)

    def __str__(self) -> str:
        condition = "" if self.given is None else f" | {self.given}"
        return f"{self.kind}({', '.join(map(str, self.arguments))}{condition})"


class ModelText(str):
    """A model's text, with its parts. `variables` lists parents before their children."""

    variables: Mapping[str, DistributionSpec]
    observations: tuple[ObservationSpec, ...]
    questions: tuple[QuestionSpec, ...]

    @classmethod
    def of(
        cls,
        declarations: Mapping[str, DistributionSpec | Formula],
        observations: Sequence[ObservationSpec],
        questions: Sequence[QuestionSpec],
    ) -> Self:
        lines = [f"{name} {'=' if isinstance(part, Formula) else '~'} {part}" for name, part in declarations.items()]
        for seen in range(len(observations) + 1):
            lines += [f"ask {question}" for question in questions if question.after == seen]
            lines += map(str, observations[seen : seen + 1])
        text = cls("".join(f"{line}\n" for line in lines))
        text.variables = {name: part for name, part in declarations.items() if isinstance(part, DistributionSpec)}
        text.observations, text.questions = tuple(observations), tuple(questions)
        return text

    @property
    def parameters(self) -> dict[str, DistributionSpec]:
        """The variables that are never observed, forecasts among them."""
        observed = {observation.variable for observation in self.observations}
        return {name: part for name, part in self.variables.items() if name not in observed}
