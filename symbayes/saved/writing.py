"""JSON: the problem, every step and every answer, for programs and for `symbayes verify`."""

import io
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from sympy import Basic, Symbol

from symbayes.budget import check_time
from symbayes.language.source import model_text
from symbayes.model.model import Model
from symbayes.model.parts import InParts, ModelPart
from symbayes.notation import write_exact, write_family
from symbayes.notation.numbers import number_json
from symbayes.render.page import Page
from symbayes.steps.derivation import Checked, Derivation, Problem, Several
from symbayes.steps.step import StatedAnswer, Step

FORMAT_VERSION = 2


def fragment(page: Page) -> str:
    return json_text({"title": page.title, **_checked_json(page.checked, page.extras())})


document = fragment


def _checked_json(checked: Checked, extras: Mapping[str, Any]) -> dict[str, Any]:
    derivation = checked.derivation
    symbols = _symbol_names(derivation)
    steps = zip(derivation.steps, checked.verdicts, strict=True)
    answers = zip(derivation.answers, checked.answer_verdicts, strict=True)
    return {
        "status": checked.status.value,
        "problem": problem_data(derivation.problem),
        "symbols": sorted(name for name in symbols if write_exact(Symbol(name)) == name),
        "answers": [_answer_json(answer, symbols, status=verdict.value) for answer, verdict in answers],
        **extras,
        "identities": checked.identities,
        "steps": [_step_json(step, symbols, status=verdict.value) for step, verdict in steps],
        **({"lemmas": [_checked_json(lemma, {}) for lemma in checked.lemmas]} if checked.lemmas else {}),
    }


def problem_data(problem: Problem) -> Mapping[str, Any]:
    """The problem as JSON data, with a `kind`."""
    if isinstance(problem, Model):
        return {"kind": "model", "model": model_text(problem)}
    if isinstance(problem, InParts):
        return {**problem_data(problem.model), "parts": list(map(_part_json, problem.parts))}
    if isinstance(problem, Several):
        parts = [{"problem": problem_data(part), "steps": s, "answers": a} for part, s, a in problem.parts]
        return {"kind": "several", "parts": parts}
    return dict(problem.saved())


def _part_json(part: ModelPart) -> dict[str, Any]:
    answers = [_answer_json(answer, ()) for answer in part.answers]
    return {
        "questions": list(part.positions),
        "conditioned": part.is_conditioned,
        "fixed": [x.name for x in part.fixed],
        "steps": part.steps,
        "answers": [{key: entry[key] for key in ("name", "exact", "rounded", "law")} for entry in answers],
    }


def json_text(data: Mapping[str, Any]) -> str:
    """`data` as JSON, with its `format_version`. It is ASCII, so it survives any terminal."""
    text = io.StringIO()  # json.dumps would first list every token, in several times the memory
    text.writelines(json.JSONEncoder(indent=2).iterencode({"format_version": FORMAT_VERSION, **data}))
    return text.getvalue() + "\n"


def _answer_json(answer: StatedAnswer, symbols: Collection[str], **status: str) -> dict[str, Any]:
    return {
        "ask": answer.ask,
        **number_json(answer.exact, answer.decimal),
        "family": None if answer.family is None else write_family(answer.family),
        **status,
        "name": write_exact(answer.name, symbols),
        "rounded": None if answer.decimal is None else write_exact(answer.decimal, symbols),
        "law": None if answer.family is None else write_exact(answer.family, symbols),
    }


def _step_json(step: Step, symbols: Collection[str], **status: str) -> dict[str, Any]:
    """A lemma has no status of its own. A step that defines nothing, or needs no lemma, has no such key."""
    check_time()
    return {
        "rule": step.rule.value,
        "before": write_exact(step.before, symbols),
        "relation": step.relation.value,
        "after": write_exact(step.after, symbols),
        **status,
        "reason": step.reason,
        "given": [write_exact(event, symbols) for event in step.given],
        "using": [write_exact(value, symbols) for value in step.using],
        **({"quantity": step.quantity._asdict()} if step.quantity else {}),
        **({"lemmas": [_step_json(lemma, symbols) for lemma in step.lemmas]} if step.lemmas else {}),
    }


def _symbol_names(derivation: Derivation) -> set[str]:
    steps = list(derivation.steps)
    for step in steps:
        steps += step.lemmas
    sides = (side for step in steps for side in (step.before, step.after, *step.given, *step.using))
    return {part.name for part in _distinct_parts(sides) if type(part) is Symbol}


def _distinct_parts(exprs: Iterable[Basic]) -> Iterator[Basic]:
    pending, seen = list(exprs), set()
    while pending:
        part = pending.pop()
        if id(part) not in seen:
            seen.add(id(part))
            pending += part.args
            yield part
