"""The variants of a model with `vary` and `text` lines."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import Expr, S

from symbayes.api.document import Document
from symbayes.api.solution import Solution
from symbayes.language.parsing import Template
from symbayes.language.source import model_text
from symbayes.model.model import Model
from symbayes.solver.pages.updating import Steps
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.views import Level
from symbayes.steps.nodes import symbols_in
from symbayes.steps.outline import Block, Heading, Paragraph
from symbayes.steps.step import StatedAnswer
from symbayes.teaching.drawing import Values
from symbayes.teaching.posing import posed
from symbayes.teaching.variant import Variant, key_of, plain_text, sheet_of
from symbayes.teaching.wording import Narrator


@dataclass(frozen=True)
class ModelSheets:
    """The `Space` of a template's variants, with a name for each `vary` line."""

    template: Template
    title: str | None
    steps: Steps
    digits: int | None
    working: Level = "short"
    numbers: Numbers = "auto"
    advice = "Widen a range or add a vary line, or ask for fewer variants."

    @property
    def names(self) -> Sequence[str]:
        return self.template.names

    def choices(self, name: str, values: Values) -> Sequence[Any]:
        return self.template.choices(name, values)

    def pose(self, values: Values) -> tuple[Hashable, Callable[[int], Variant]]:
        model, words = _stated(self.template.model(values)), self.template.text(values)
        return (model, words), partial(self._variant, model, words, values)

    def _variant(self, model: Model, words: Sequence[str], values: Values, number: int) -> Variant:
        solve = partial(
            Solution, model, steps=self.steps, digits=self.digits, working=self.working, numbers=self.numbers
        )
        solution, title, story = solve(), self.title or model.title, [Paragraph((line,)) for line in words]
        narrator, worked = Narrator(solution), solution.checked
        if narrator.is_short and self.working != "none":  # any other page already lists its answers
            worked = narrator.laid_out(_key(narrator, worked.derivation.answers), solution.page.title)
        # Few formats show plots, so solving again for those costs less than keeping every solver in memory.
        key = Document(worked, lambda: solve().page.charts())
        outline, data = [*story, *posed(narrator, bool(story))], {"text": list(words), "model": model_text(model)}
        return Variant(
            number,
            {name: plain_text(S(value) if isinstance(value, int) else value) for name, value in values.items()},
            sheet_of(title, number, outline, data, worked.derivation.has_decimals),
            key_of(title, number, [*story, *[Heading(("Working",))] * (bool(story) and narrator.is_short)], key),
        )


def _stated(model: Model) -> Model:
    """The model without claims or unused definitions, either of which may be the author's own note of the answer."""
    parts: list[Expr] = [variable.law for variable in model.variables]
    parts += [part for observation in model.observations for draw in observation.draws for part in draw]
    parts += [part for q in model.questions for part in (*q.arguments, q.condition) if part is not None]
    used = {symbol for part in set(parts) for symbol in symbols_in(part)}
    for symbol, formula in reversed(model.definitions):
        if symbol in used:
            used |= symbols_in(formula)
    return replace(model, claims=(), definitions=tuple(pair for pair in model.definitions if pair[0] in used))


def _key(narrator: Narrator, answers: Sequence[StatedAnswer]) -> list[Block]:
    """The working, which ends with each answer by its number in place of a last sentence."""
    ending: list[Block] = [Heading(("Answers",))]
    for number, (question, answer) in enumerate(zip(narrator.questions, answers, strict=True), start=1):
        sentence = narrator.answered(question, answer) or ("See ", *narrator.sought(question), " above.")
        ending.append(Paragraph((f"({number}) ", *sentence)))
    return [*narrator.working_for(range(len(answers))), *ending]
