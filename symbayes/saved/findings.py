"""Checks a saved derivation's steps, and then every result that the file states beside them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from symbayes.checker.claims import Premises, Refuted, Unproved, require
from symbayes.checker.models.premises import ModelPremises
from symbayes.checker.parts import JoiningPremises
from symbayes.errors import LimitExceeded
from symbayes.language.source import model_text
from symbayes.marking.saved import value_json
from symbayes.model.model import Model
from symbayes.model.parts import InParts
from symbayes.model.theorem import Theorem
from symbayes.saved import models
from symbayes.saved.claims import CLAIM_KEYS, confirm_claims
from symbayes.saved.reading import Data, parts_of
from symbayes.saved.writing import FORMAT_VERSION
from symbayes.steps.derivation import Checked, Derivation, Problem
from symbayes.steps.step import StatedAnswer, Verdict
from symbayes.values.region import Undecided
from symbayes.verdicts import StepRefuted, check, joined, premises_of, split, with_lemmas

_CORE_KEYS = {"format_version", "status", "problem", "symbols", "answers", "identities", "steps", "lemmas"}
_RESULT_KEYS = {
    *("information", "interval", "intervals"),
    *("updates", "claims", "rows", "priors", "tables", "kinds", "scores", "posterior", "prediction", "tied"),
    *("correct", "total", "accuracy", "baseline", "confusion", "precision", "recall", "f1", "mean_f1", "kappa"),
    *("auc", "mean_cost", "folds", "positive", "log_loss", "brier", "calibration"),
}


class Findings(NamedTuple):
    """`asks` words each question from the problem. `notes` are the file's keys that state no checked result.

    `claims` are the problem's, each with its verdict, if the file marks them.
    """

    checked: Checked
    asks: list[str]
    notes: list[str]
    claims: list[dict[str, str]]


def problem_lines(problem: Problem) -> list[list[str]]:
    """Each problem in a file, in words that come from the problem itself."""
    found = []
    for part, _, _ in parts_of(problem, 0, 0):
        if isinstance(part, Model | InParts):
            found.append(models.problem_lines(part if isinstance(part, Model) else part.model))
        elif isinstance(part, Theorem):
            saved, ranges = part.saved(), model_text(Model((), assumptions=part.ranges)).splitlines()
            found.append([*ranges, *(f"{key[:-1]}: {line}" for key in ("definitions", "goals") for line in saved[key])])
        else:
            from symbayes.saved import naive_bayes

            found.append(naive_bayes.problem_lines(part))
    return found


def confirm(data: Data, derivation: Derivation, on_step: Callable[[int | None], None]) -> Findings:
    """Raises `StepRefuted` at the first step, answer or stated result that is wrong or cannot be confirmed."""
    parts, asks, confirmed = list[Checked](), list[str](), set(_CORE_KEYS)
    claims = list[dict[str, str]]()
    for part in split(replace(derivation, lemmas=())):
        first, premises = sum(len(done.verdicts) for done in parts), premises_of(part)
        parts.append(check(_up_to_date(part, data["format_version"], first, on_step), first, premises, on_step))
        stated = data if part.problem is derivation.problem else {}
        with _stated_results():
            words, keys = _confirm_part(premises, part, stated)
            if isinstance(part.problem, Model | InParts) and "claims" in stated:
                claims = list(confirm_claims(premises, parts[-1], stated["claims"], lambda: on_step(None)))
                keys.add("claims")
        asks += words
        confirmed |= keys
    checked = with_lemmas(joined(derivation, parts), [*_confirm_lemmas(data, derivation, lambda _: on_step(None))])
    with _stated_results():
        _confirm_verdicts(data, checked)
        for key in sorted((data.keys() & _RESULT_KEYS) - confirmed):
            raise Refuted(f'it states "{key}", which this problem does not have')
    notes = [key for key in data if key not in confirmed]
    if claims:
        notes += sorted({f"claims.{key}" for entry in data["claims"] for key in entry.keys() - CLAIM_KEYS})
    return Findings(checked, asks, notes, claims)


def _confirm_lemmas(data: Data, derivation: Derivation, on_step: Callable[[int | None], None]) -> Iterator[Checked]:
    for number, (entry, lemma) in enumerate(zip(data.get("lemmas", []), derivation.lemmas, strict=True), 1):
        try:
            yield confirm({**entry, "format_version": FORMAT_VERSION, "lemmas": []}, lemma, on_step).checked
        except StepRefuted as fault:
            raise StepRefuted(f"Lemma {number} does not stand. {fault}", None, fault.verdict) from None


def _up_to_date(part: Derivation, version: int, first: int, on_step: Callable[[int | None], None]) -> Derivation:
    if version > 1 or not isinstance(part.problem, Model):
        return part
    from symbayes.saved.format_1 import migrated  # which alone needs the solver

    return migrated(part, lambda index: on_step(first + index))


def _confirm_part(premises: Premises, part: Derivation, data: Data) -> tuple[list[str], set[str]]:
    if isinstance(premises, ModelPremises):
        return list(models.confirm_asks(premises, part.answers)), models.confirm_results(premises, data)
    if isinstance(part.problem, Model):
        return list(models.confirm_asks(premises, part.answers)), set()
    if isinstance(premises, JoiningPremises):
        whole = premises.of_the_data
        keys = models.confirm_results(whole, data) if isinstance(whole, ModelPremises) else set()
        return list(models.confirm_asks(premises, part.answers)), keys
    if isinstance(part.problem, Theorem):
        return [], set()
    from symbayes.saved import naive_bayes

    asks = naive_bayes.asks(part.problem)
    require([answer.ask for answer in part.answers] == asks, "an answer is labelled with another question")
    return asks, naive_bayes.confirm_results(premises, part, data)


def answer_json(answer: StatedAnswer, verdict: Verdict) -> dict[str, Any]:
    return {**value_json(answer), "status": verdict.value}


def _confirm_verdicts(data: Data, checked: Checked) -> None:
    answers: Sequence[StatedAnswer] = checked.derivation.answers
    for number, (entry, answer, verdict) in enumerate(
        zip(data["answers"], answers, checked.answer_verdicts, strict=True), 1
    ):
        found = answer_json(answer, verdict)
        for key in ("decimal", "family", "status"):
            require(entry[key] == found[key], f'"{key}" in answer {number} is not what the steps give')
    for index, (entry, verdict) in enumerate(zip(data["steps"], checked.verdicts, strict=True)):
        if entry.get("status") != verdict.value:
            raise StepRefuted(f"Step {index + 1} is {verdict.value}, but the file gives it another status.", index)
    require(data["status"] == checked.status.value, f'its "status" is not {checked.status.value}')
    stated, trusted = set(data["identities"]), set(checked.identities)
    is_listed = stated <= trusted if data["format_version"] == 1 else stated == trusted  # its lemmas are new
    require(is_listed, 'its "identities" are not those that the steps trust')


@contextmanager
def _stated_results() -> Iterator[None]:
    try:
        yield
    except (StepRefuted, LimitExceeded):
        raise
    except Refuted as fault:
        raise StepRefuted(f"The file states a wrong result: {fault}.", None) from None
    except (Unproved, Undecided, NotImplementedError):
        raise StepRefuted("The file states a result that could not be confirmed.", None, Verdict.UNCHECKED) from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault_text = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
        raise StepRefuted(f"The file states a result that makes no sense: {fault_text}", None) from None
