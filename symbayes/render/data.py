"""JSON: the problem, every step and every answer, for programs and for `symbayes verify`."""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Context, Decimal
from typing import Any

from sympy import Add, Basic, Expr, Rational, Symbol

from symbayes.render.page import Page
from symbayes.steps.derivation import Answer, Derivation
from symbayes.steps.nodes import Listing, Rounded, Span, SpanUnion, walk
from symbayes.steps.notation import write_exact, write_family
from symbayes.steps.step import Step, Verdict

FORMAT_VERSION = 1
_WRITTEN_PLACES = 60
_DEFAULT_DIGITS = 15


def fragment(page: Page) -> str:
    derivation = page.checked.derivation
    symbols = _symbol_names(derivation)
    steps = zip(derivation.steps, page.checked.verdicts, strict=True)
    answers = zip(derivation.answers, page.checked.answer_verdicts, strict=True)
    return json_text(
        {
            "title": page.title,
            "status": page.checked.status.value,
            "problem": derivation.problem.saved(),
            "symbols": sorted(name for name in symbols if write_exact(Symbol(name)) == name),
            "answers": [_answer_json(answer, verdict, symbols) for answer, verdict in answers],
            **page.extras(),
            "identities": page.checked.identities,
            "steps": [_step_json(step, verdict, symbols) for step, verdict in steps],
        }
    )


document = fragment


def json_text(data: Mapping[str, Any]) -> str:
    """`data` as JSON, with its `format_version`. It is ASCII, so it survives any terminal."""
    text = io.StringIO()  # json.dumps would first list every token, in several times the memory
    text.writelines(json.JSONEncoder(indent=2).iterencode({"format_version": FORMAT_VERSION, **data}))
    return text.getvalue() + "\n"


def number_json(exact: Expr | None, decimal: Expr | None) -> dict[str, Any]:
    """A number as JSON.

    >>> number_json(Rational(2, 3), Rounded("0.6667"))
    {'exact': '2/3', 'decimal': '0.6667'}
    """
    return {
        "exact": None if exact is None else write_exact(exact),
        "decimal": None if decimal is None else _decimal_json(decimal),
    }


def _decimal_json(decimal: Expr) -> Any:
    if isinstance(decimal, Span):
        return _decimal_json(SpanUnion(decimal))
    if isinstance(decimal, SpanUnion):
        return [[_decimal_json(end) for end in span.args] for span in decimal.args]
    if isinstance(decimal, Listing):
        return [_decimal_json(value) for value in decimal.args]
    if isinstance(decimal, Rounded):
        return decimal.name
    if isinstance(decimal, Rational):
        return format(Context(_DEFAULT_DIGITS).divide(decimal.p, decimal.q), "g")
    if isinstance(decimal, Add):
        return _one_minus(next(part.name.lstrip("-") for part in walk(decimal) if isinstance(part, Rounded)))
    return write_exact(decimal)


def _one_minus(gap: str) -> str:
    if float(gap) < 10**-_WRITTEN_PLACES:
        return "0." + "9" * _WRITTEN_PLACES
    return format(Context(_WRITTEN_PLACES + len(gap)).subtract(1, Decimal(gap)), "f")


def _answer_json(answer: Answer, verdict: Verdict, symbols: Collection[str]) -> dict[str, Any]:
    return {
        "ask": answer.ask,
        **number_json(answer.exact, answer.decimal),
        "family": None if answer.family is None else write_family(answer.family),
        "status": verdict.value,
        "name": write_exact(answer.name, symbols),
        "rounded": None if answer.decimal is None else write_exact(answer.decimal, symbols),
        "law": None if answer.family is None else write_exact(answer.family, symbols),
    }


def _step_json(step: Step, verdict: Verdict, symbols: Collection[str]) -> dict[str, Any]:
    return {
        "rule": step.rule.value,
        "before": write_exact(step.before, symbols),
        "relation": step.relation.value,
        "after": write_exact(step.after, symbols),
        "status": verdict.value,
        "reason": step.reason,
        "given": [write_exact(event, symbols) for event in step.given],
        "using": [write_exact(value, symbols) for value in step.using],
    }


def _symbol_names(derivation: Derivation) -> set[str]:
    sides = (side for step in derivation.steps for side in (step.before, step.after, *step.given, *step.using))
    return {part.name for part in _distinct_parts(sides) if type(part) is Symbol}


def _distinct_parts(exprs: Iterable[Basic]) -> Iterator[Basic]:
    pending, seen = list(exprs), set()
    while pending:
        part = pending.pop()
        if id(part) not in seen:
            seen.add(id(part))
            pending += part.args
            yield part
