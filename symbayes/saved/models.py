"""A saved model: how its problem is shown, and how the results stated beside its steps are tied to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from sympy import Add, Expr, S, Symbol

from symbayes.checker.claims import require, require_equal
from symbayes.checker.models.answers import require_cases, require_spike
from symbayes.checker.models.premises import ModelPremises
from symbayes.checker.semantics.bayes import BayesStep
from symbayes.language.parsing import parse_question, question_reader
from symbayes.language.source import model_text, question_text
from symbayes.model.model import Draw, Model, Observation, Question
from symbayes.model.tallies import tally
from symbayes.notation import write_exact
from symbayes.saved.reading import Data, ExpressionReader
from symbayes.steps.step import Role, StatedAnswer

_LISTED_DRAWS = 60


def problem_lines(model: Model) -> list[str]:
    """The model as symbayes writes it, with no comments. Long data are given as counts."""

    def short(seen: Observation) -> Observation:
        counted = (Draw(*entry) for entry in tally(seen.draws).items())
        return seen if len(seen.draws) <= _LISTED_DRAWS else replace(seen, draws=tuple(counted))

    return model_text(replace(model, observations=tuple(map(short, model.observations)), claims=())).split("\n")[:-1]


def confirm_asks(premises: Any, answers: Sequence[StatedAnswer]) -> Iterator[str]:
    """Each question in the model's own words, if the answer's label asks the same."""
    read = question_reader(premises.model, saved=True)
    for question, answer in zip(premises.questions, answers, strict=True):
        text = question_text(question)
        is_same = answer.ask == text or question_text(read(answer.ask)) == text
        require(is_same, f"the answer to {text} is labelled with another question")
        yield text


def is_wording_of(label: str, question: Question, model: Model) -> bool:
    text = question_text(question)
    return label == text or question_text(parse_question(label, model, saved=True)) == text


def confirm_results(premises: ModelPremises, data: Data) -> set[str]:
    """Raises `Refuted` unless the coin's updates are the steps'. Returns the keys that it has confirmed."""
    if "updates" not in data:
        return set()
    require(len(premises.groups) == 1, "it lists updates, but is not about one coin")
    (group,), read, facts = premises.groups, ExpressionReader(premises.model), premises.facts
    require(len(data["updates"]) == len(group.steps) - 1, "it lists more or fewer updates than the steps make")
    for number, (update, (before, step)) in enumerate(zip(data["updates"], pairwise(group.steps), strict=True), 1):
        fault = f'"{{}}" in update {number} is not what the steps give'.format
        draws = [draw for _, draw in group.draws[before.draws : step.draws]]
        require(update["observed"] == _observed(draws), fault("observed"))
        require((update["evidence"] is None) == group.is_improper, fault("evidence"))
        if not group.is_improper:
            stated = facts.reader()(read.one(update["evidence"]))
            require_equal(stated, step.found(Role.EVIDENCE), facts.everywhere, fault("evidence"))
        _confirm_posterior(read.one(update["posterior"]), step, group.symbols[0], fault("posterior"))
    return {"updates"}


def _confirm_posterior(stated: Expr, step: BayesStep, x: Symbol, fault: str) -> None:
    """It is a sum with one term for each case."""
    terms = stated.args if len(step.cells) > 1 and type(stated) is Add else (stated,)
    require(len(terms) == len(step.cells), fault)
    for case, (term, (region, *_)) in enumerate(zip(terms, step.cells, strict=True)):
        found = step.found(Role.POSTERIOR, case)
        if x in region.points:
            require_spike(term, x, region, found, step.facts, fault)
        elif len(terms) > 1:
            require_cases(term, x, [(region, found)], step.facts, fault)
        else:
            require_equal(step.facts.reader(region)(term), found, region, fault)


def _observed(draws: Sequence[Draw]) -> str:
    counts = tally(draws)
    require(counts.keys() <= {S.Zero, S.One}, "it lists updates, but is not about tosses")
    if len(draws) == 1 and draws[0].count is S.One:
        return "H" if draws[0].outcome is S.One else "T"
    sides = ((counts.get(S.One, S.Zero), "head"), (counts.get(S.Zero, S.Zero), "tail"))
    return " and ".join(
        f"{format(n.p, ',') if n.is_Integer and n.p < 10**30 else write_exact(n)} {word}{'s' * (n != 1)}"
        for n, word in sides
    )
