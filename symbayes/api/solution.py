"""A solved model in Python: its working, its posteriors, and answers to further questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import thread_time
from typing import TYPE_CHECKING, Any, Self, get_args

from symbayes import limits
from symbayes.api.answers import Answer
from symbayes.api.document import Document
from symbayes.api.posterior import Posterior
from symbayes.errors import InputError, LimitExceeded
from symbayes.files import FilePath
from symbayes.lock import exclusive, exclusive_property
from symbayes.model.events import unknowns
from symbayes.model.model import Model, Question
from symbayes.solver.inference.structure import Structure
from symbayes.solver.pages.updating import Steps
from symbayes.solver.pages.wording import Wording
from symbayes.solver.parts.solve import solve_model
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.time_limit import seconds_for, time_limit
from symbayes.solver.views import Level
from symbayes.steps.charts import Chart
from symbayes.steps.step import Rule
from symbayes.verdicts import check, is_by_elimination, premises_of

if TYPE_CHECKING:
    from symbayes.api.further import FurtherQuestions

JSON_DIGITS = 15


class Solution(Document):
    """A model, solved and checked. `digits` is for its decimals: by default 4 on a page and 15 in JSON."""

    wording = Wording()

    @exclusive
    def __init__(
        self,
        model: Model,
        *,
        steps: Steps = "auto",
        digits: int | None = None,
        working: Level = "short",
        numbers: Numbers = "auto",
    ) -> None:
        require_choices(steps, working, numbers)
        _require_digits(digits)
        self.model, self._digits = model, digits
        self._options: dict[str, Any] = {"steps": steps, "digits": digits, "working": working, "numbers": numbers}
        started, seconds = thread_time(), seconds_for(digits or 4)
        with time_limit(seconds):
            self._solved = solve_model(model, steps, digits or 4, self.wording, working, numbers)
            self._premises = premises_of(self._solved.derivation)
            super().__init__(check(self._solved.derivation, premises=self._premises), self._charts, self._extras)
        self.page = replace(self.page, seconds=seconds, spent=thread_time() - started)

    def _charts(self) -> Sequence[Chart]:
        from symbayes.solver.parts.charts import charts_of

        return charts_of(self._solved, self.wording)

    def _extras(self) -> Mapping[str, Any]:
        return {}

    @exclusive
    def _with_digits(self, digits: int) -> Self:
        return type(self)(self.model, **dict[str, Any](self._options, digits=digits)).titled(self.page.title)

    @exclusive
    def full(self) -> Document:
        """The same result with its whole working, from first principles.

        Nothing is solved or checked again, but for the engines whose full pages quote more numbers.
        """
        if any(step.rule in (Rule.FACTORISATION, Rule.GAUSSIAN, Rule.HIERARCHY) for step in self.steps):
            return type(self)(self.model, **dict[str, Any](self._options, working="full")).titled(self.page.title)
        derivation = replace(self.checked.derivation, outline=self._solved.full().outline)
        whole = Document(replace(self.checked, derivation=derivation), self._charts, self._extras)
        return whole.titled(self.page.title)

    def json(self) -> str:
        return super().json() if self._digits else self._with_digits(JSON_DIGITS).json()

    def save(self, path: FilePath) -> None:
        wants_digits = not self._digits and Path(path).suffix.lower() == ".json"
        Document.save(self._with_digits(JSON_DIGITS) if wants_digits else self, path)

    @exclusive_property
    def answers(self) -> tuple[Answer, ...]:
        """One for each question, in order."""
        stated = self.checked.derivation.answers
        if not is_by_elimination(self._solved.derivation):
            return tuple(map(self._answer, range(len(stated))))
        from symbayes.api.further import DeferredAnswer

        def again(index: int, is_exact: bool) -> Answer:
            question = self._premises.questions[index]  # type: ignore[attr-defined]
            return self._alone(question, self._digits, is_exact) if is_exact else self._answer(index)

        verdicts = enumerate(self.checked.answer_verdicts)
        return tuple(DeferredAnswer(stated[index], verdict, partial(again, index)) for index, verdict in verdicts)

    def _alone(self, question: Question, digits: int | None, is_exact: bool) -> Answer:
        options = dict[str, Any](self._options, digits=digits, **{"numbers": "fractions"} if is_exact else {})
        return Solution(replace(self.model, questions=(question,), claims=()), **options)._answer(0)

    def _answer(self, index: int) -> Answer:
        """One answer as a document of its own. It keeps every step, but shows only its own."""
        derivation = self.checked.derivation
        outline = self._solved.view.alone(index, derivation.answers)
        page = replace(derivation, title=derivation.answers[index].ask, outline=outline)
        return Answer(replace(self.checked, derivation=page), index, self._charts)

    @exclusive
    def ask(self, question: str, digits: int | None = None) -> Answer:
        """The answer to one more question, with its own checked working. Its decimal has 15 digits by default.

        >>> import symbayes as sb
        >>> sb.coin("HHT").ask("P(h > 1/2)").exact
        11/16
        """
        digits = digits or self._digits or JSON_DIGITS
        _require_digits(digits)
        further = self._further and self._further.ask(question, digits, self._alone)
        return further or self._asking(question, digits).answers[0]

    @exclusive_property
    def _further(self) -> "FurtherQuestions | None":
        if not is_by_elimination(self._solved.derivation):
            return None
        from symbayes.api.further import FurtherQuestions

        return FurtherQuestions(self.model, self._solved.engine, self._premises)  # type: ignore[attr-defined, arg-type]

    def _asking(self, question: str, digits: int) -> "Solution":
        return Solution(
            with_question(self.model, question), **dict[str, Any](self._options, steps="none", digits=digits)
        )

    @exclusive_property
    def posteriors(self) -> Mapping[str, Posterior]:
        """The posterior of each variable that is not observed, by its name."""
        names = [variable.symbol.name for variable in unknowns(self.model)]
        return {name: Posterior(name, self.answers, self.ask) for name in names}

    @property
    @exclusive
    def posterior(self) -> Posterior:
        """The posterior of the model's one parameter."""
        structure, unknown = Structure(self.model), unknowns(self.model)
        choices = structure.parameters, [v for group in structure.groups for v in group.variables], unknown
        names = next(filter(None, ([v.symbol.name for v in some if v in unknown] for some in choices)), [])
        if len(names) != 1:
            raise InputError(
                f"This model has {len(names)} parameters. Choose one from .posteriors: {', '.join(self.posteriors)}."
            )
        return self.posteriors[names[0]]


def _require_digits(digits: int | None) -> None:
    if digits is not None and (not isinstance(digits, int) or digits < 1):
        raise InputError(f"digits must be a whole number from 1 up, not {digits!r}.")
    if digits is not None and digits > limits.DIGITS:
        raise LimitExceeded(f"{digits} digits is past the limit of {limits.DIGITS:,}.")


def require_choices(steps: object, working: object, numbers: object) -> None:
    """Refuses a value that is not one of its option's choices."""
    for option, value, kind in (("steps", steps, Steps), ("working", working, Level), ("numbers", numbers, Numbers)):
        if value not in get_args(kind):
            *others, last = get_args(kind)
            raise InputError(f"{option} must be {', '.join(others)} or {last}, not {value!r}.")


def with_question(model: Model, question: str) -> Model:
    from symbayes.language import parsing

    return parsing.with_question(model, question)


def derive(
    model: str | Path,
    *,
    steps: Steps = "auto",
    digits: int | None = None,
    working: Level = "short",
    numbers: Numbers = "auto",
    encoding: str = "utf-8",
    data: object = None,
) -> Solution:
    """Solves a model, given as text or as the `Path` of a file. `data` is a dict or a data frame of named values.

    >>> solution = derive('''
    ...     rate ~ Gamma(3, rate=5)
    ...     y ~ Poisson(2 rate)
    ...     observe y = 3
    ...     ask mean(rate)
    ... ''')
    >>> solution.answers[0].exact, solution.posterior.family
    (6/7, 'Gamma(6, rate=7)')
    """
    return Solution(read_model(model, encoding, data), steps=steps, digits=digits, working=working, numbers=numbers)


def read_model(model: str | Path, encoding: str = "utf-8", data: object = None) -> Model:
    """The model in a text or a file. A file is read outside the lock, since a pipe may be slow."""
    from symbayes.language.textfiles import read_model_text

    if isinstance(model, Path):
        return _parsed(read_model_text(model, encoding), model.parent, encoding, data)
    if not isinstance(model, str):
        raise InputError(f"A model is text or a pathlib.Path, not {type(model).__name__}.")
    return _parsed(model, None, encoding, data)


@exclusive
def _parsed(text: str, folder: Path | None, encoding: str, data: object) -> Model:
    from symbayes.language.parsing import parse_model

    return parse_model(text, folder, encoding, data=data)
