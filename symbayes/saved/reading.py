"""From a saved file back to a derivation. All of it is data, and none of it is believed yet."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from sympy import Expr, Sum, Symbol, beta

from symbayes.errors import InputError, LimitExceeded
from symbayes.model.identities.conditions import SUM_INDEX
from symbayes.model.model import Model
from symbayes.model.parts import InParts, ModelPart
from symbayes.notation import read_exact
from symbayes.saved.writing import FORMAT_VERSION
from symbayes.steps.derivation import Derivation, Lemma, Problem, Several
from symbayes.steps.nodes import substitute, summation, walk
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Quantity, Relation, Role, Rule, StatedAnswer, Step

Data = Mapping[str, Any]

_ADVICE = "Save one with -o solution.json on coin, simulate, derive, prove or nb; in Python, with .save()."


def read_saved(content: bytes, name: str) -> tuple[Data, Derivation]:
    """The file's JSON, and the derivation in it. Raises InputError for a damaged, foreign or newer file."""
    try:
        data = json.loads(content.decode("utf-8-sig"), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not JSON in UTF-8: {error}. {_ADVICE}") from None
    version = data.get("format_version") if isinstance(data, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version}, which is newer than this symbayes reads ({FORMAT_VERSION}). "
            "Upgrade symbayes."
        )
    if type(version) is not int or version < 1 or not {"problem", "steps"} <= data.keys():
        raise InputError(f"{name} is not a saved derivation. {_ADVICE}")
    with _reading(name, "its lemmas"):
        entries = [_typed(entry, dict) for entry in _typed(data.get("lemmas", []), list)]
    found = (_derivation(entry, f"Lemma {number} of {name}") for number, entry in enumerate(entries, 1))
    lemmas = tuple(Lemma("", lemma.problem, lemma.outline, lemma.answers) for lemma in found)
    return data, replace(_derivation(data, name, outermost=True), lemmas=lemmas)


def _derivation(data: Data, name: str, outermost: bool = False) -> Derivation:
    with _reading(name, "its problem"):
        problem = _problem(data["problem"], outermost)
    with _reading(name, "its lists of steps and answers"):
        saved_steps, saved_answers = _typed(data["steps"], list), _typed(data["answers"], list)
    with _reading(name, "its claims"):
        for entry in _typed(data.get("claims", []), list):
            _typed(entry, dict)
    steps, answers = list[Step](), list[StatedAnswer]()
    for part, step_count, answer_count in parts_of(problem, len(saved_steps), len(saved_answers)):
        reader = ExpressionReader(part)
        for entry in saved_steps[len(steps) :][:step_count]:
            with _reading(name, f"step {len(steps) + 1}"):
                steps.append(reader.step(entry))
        for entry in saved_answers[len(answers) :][:answer_count]:
            with _reading(name, f"answer {len(answers) + 1}"):
                answers.append(reader.answer(entry))
    if (len(steps), len(answers)) != (len(saved_steps), len(saved_answers)):
        raise InputError(f"{name} is damaged: some steps or answers belong to none of its problems.")
    return Derivation("", problem, (Unshown(tuple(steps)),), tuple(answers))


def parts_of(problem: Problem, steps: int, answers: int) -> tuple[tuple[Problem, int, int], ...]:
    """Each problem in a file, with its number of steps and of answers."""
    return problem.parts if isinstance(problem, Several) else ((problem, steps, answers),)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Programs disagree on which of two equal keys counts, so one could be checked and the other read."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a key is given twice")
    return found


@contextmanager
def _reading(name: str, place: str) -> Iterator[None]:
    try:
        yield
    except LimitExceeded as error:
        raise LimitExceeded(f"{name}, in {place}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:500]
        raise InputError(f"{name} is damaged, in {place}: {fault}") from None


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"{json.dumps(value)[:40]} stands where a {kind.__name__} belongs")
    return value


def _count(value: Any) -> int:
    if _typed(value, int) < 0:
        raise ValueError("a count is negative")
    return int(value)


def _problem(data: Data, outermost: bool = False) -> Problem:
    kind = data["kind"]
    if kind == "several" and outermost and data["parts"]:
        parts = ((_problem(p["problem"]), _count(p["steps"]), _count(p["answers"])) for p in data["parts"])
        return Several(tuple(parts))
    if kind == "model":
        from symbayes.language.parsing import parse_model

        model = parse_model(_typed(data["model"], str), saved=True)
        if "parts" in data:
            return InParts(model, tuple(_part(entry, model) for entry in _typed(data["parts"], list)))
        return model
    if kind == "naive-bayes" and outermost:
        from symbayes.model.naive_bayes.confusion import problem_from_data

        return problem_from_data(data)
    if kind == "theorem" and outermost:
        from symbayes.model.theorem import theorem_from_saved

        return theorem_from_saved(data)
    raise ValueError(f"{json.dumps(kind)[:40]} is not a kind of problem")


def _part(entry: Data, model: Model) -> ModelPart:
    read, symbols = ExpressionReader(model), _symbols(model)
    return ModelPart(
        tuple(map(_count, _typed(entry["questions"], list))),
        _typed(entry["conditioned"], bool),
        tuple(symbols[name] for name in _typed(entry["fixed"], list)),
        _count(entry["steps"]),
        tuple(read.answer({**answer, "ask": ""}) for answer in _typed(entry["answers"], list)),
    )


def _symbols(problem: Problem) -> dict[str, Symbol]:
    """What a symbol is known to be, such as nonnegative, comes from the problem alone."""
    if isinstance(problem, InParts):
        return _symbols(problem.model)
    if not isinstance(problem, Model):
        return {}
    variables = (x for variable in problem.variables for x in (variable.symbol, *variable.components))
    assumed = (assumption.symbol for assumption in problem.assumptions)
    return {x.name: x for x in (SUM_INDEX, *variables, *assumed, *dict(problem.definitions))}


def _with_own_index(expr: Expr, namesake: Symbol) -> Expr:
    """The sum that compares two Betas has an index of its own, even where the model has a symbol of that name."""
    sums = {
        part: summation(substitute(part.args[0], {namesake: SUM_INDEX}), SUM_INDEX, *part.args[1].args[1:])
        for part in walk(expr)
        if type(part) is Sum
        and part.args[1].args[:2] == (namesake, 0)
        and any(type(inner) is beta for inner in walk(part))
    }
    return substitute(expr, sums)


class ExpressionReader:
    """Reads the texts in a saved file, in the symbols of one problem."""

    def __init__(self, problem: Problem) -> None:
        symbols = _symbols(problem)
        own = symbols.get(SUM_INDEX.name, SUM_INDEX)

        def read(text: str) -> Expr:
            expr = read_exact(text, symbols)
            return expr if own == SUM_INDEX else _with_own_index(expr, own)

        self._read = cache(read)

    def one(self, text: Any) -> Expr:
        return self._read(_typed(text, str))

    def optional(self, text: Any) -> Expr | None:
        return None if text is None else self.one(text)

    def step(self, entry: Data) -> Step:
        given, using = (tuple(map(self.one, _typed(entry[key], list))) for key in ("given", "using"))
        before, after = self.one(entry["before"]), self.one(entry["after"])
        quantity = None
        if found := _typed(entry.get("quantity", {}), dict):
            quantity = Quantity(Role(found["role"]), *(_count(found[key]) for key in Quantity._fields[1:]))
        lemmas = tuple(map(self.step, _typed(entry.get("lemmas", []), list)))
        return Step(Rule(entry["rule"]), before, Relation(entry["relation"]), after, "", given, using, quantity, lemmas)

    def answer(self, entry: Data) -> StatedAnswer:
        exact, decimal, family = (self.optional(entry[key]) for key in ("exact", "rounded", "law"))
        return StatedAnswer(_typed(entry["ask"], str), self.one(entry["name"]), exact, decimal, family)
