"""A whole derivation: the problem, each group's updates, and each question's answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from symbayes.algebra.reading import Unreadable
from symbayes.errors import InputError, Place
from symbayes.model.facts import assumed_region
from symbayes.model.model import Assumption, Model
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages import refusals
from symbayes.solver.pages.answers import answer
from symbayes.solver.pages.posterior import derive_group
from symbayes.solver.pages.problem import normalise
from symbayes.solver.pages.titles import title_of
from symbayes.solver.pages.updating import Steps, Update
from symbayes.solver.pages.wording import Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.time_limit import seconds_for, time_limit
from symbayes.solver.views import Level, View
from symbayes.steps.derivation import Derivation
from symbayes.steps.outline import Unshown, steps_of
from symbayes.steps.step import StatedAnswer
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined


@dataclass(frozen=True)
class Solved:
    """A derivation, not yet checked, as the `view` that was asked for shows it. `full` makes its full page."""

    derivation: Derivation
    updates: tuple[Update, ...]
    view: View
    full: Callable[[], View]
    sheet: Worksheet


def solve(
    model: Model,
    steps: Steps = "auto",
    digits: int = 4,
    wording: Wording | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
) -> Solved:
    """A page that is not full takes the data in one update, unless `steps` is "all"."""
    wording, numerals = wording or Wording(), NumberStyle(model, numbers)
    with time_limit(seconds_for(digits)):
        sheet, updates, answers, whole = in_full(
            model, steps if working == "full" or steps == "all" else "none", digits, wording, numerals
        )
    view, questions = None, asked(sheet.graph)
    if working != "full":
        from symbayes.solver.short.page import short_page

        view = short_page(sheet, questions, answers, numerals, has_working=working == "short")
        added = Unshown(tuple(steps_of(sheet.outline[len(whole.outline) :])))
        whole = whole._replace(outline=(*whole.outline, added))
        sheet.questions = sheet.given(len(model.observations))
    title = model.title or wording.title or (view and view.title) or title_of(sheet.graph, questions)
    full = partial(_full_page, sheet, whole, answers, numerals, wording)
    view = view or full()
    derivation = Derivation(title, model, view.outline, answers, numerals.has_decimals, view.lemmas)
    return Solved(derivation, updates, view, full, sheet)


def _full_page(
    sheet: Worksheet, working: View, answers: Sequence[StatedAnswer], numerals: NumberStyle, wording: Wording
) -> View:
    from symbayes.solver.full.page import full_page

    with explained_failures(assumptions=sheet.graph.model.assumptions):
        return full_page(sheet, working, answers, numerals, wording)


def in_full(
    model: Model, steps: Steps, digits: int, wording: Wording, numerals: NumberStyle
) -> tuple[Worksheet, tuple[Update, ...], tuple[StatedAnswer, ...], View]:
    answers, sections = dict[int, StatedAnswer](), dict[int, tuple[int, int]]()
    with explained_failures(assumptions=model.assumptions):
        sheet = Worksheet(FactorGraph(model), digits, numerals.is_short)
        sheet.within = wording.within
        normalise(sheet)
    updates, everything, questions = list[Update](), len(model.observations), asked(sheet.graph)
    seen = [everything if question.observed is None else question.observed for question in questions]
    for observed in sorted({*seen, everything}):
        for index, group in enumerate(sheet.graph.structure.groups):
            last = sheet.graph.structure.draws_until(index, observed)
            with explained_failures(group.draws[last - 1][0].place if last else None, model.assumptions):
                updates += derive_group(sheet, wording, index, steps, last)
        sheet.questions = sheet.given(observed)
        for index in (index for index, count in enumerate(seen) if count == observed):
            start = len(sheet.outline)
            with explained_failures(questions[index].place, model.assumptions):
                answers[index] = answer(sheet, questions[index])
            sections[index] = start, len(sheet.outline)
    in_order = range(len(questions))
    view = View(tuple(sheet.outline), tuple(sections[i] for i in in_order))
    return sheet, tuple(updates), tuple(answers[i] for i in in_order), view


@contextmanager
def explained_failures(place: Place | None = None, assumptions: Sequence[Assumption] = ()) -> Iterator[None]:
    """Turns the algebra's ways of giving up into errors that a user can act on."""
    try:
        try:
            yield
        except Undecided as error:
            raise refusals.undecided(error.difference, assumed_region(assumptions)) from None
        except NotImplementedError as error:
            raise refusals.no_method(error) from None
        except Undefined as error:
            advice = "Check that every formula is defined at each value that the priors allow."
            raise InputError(f"No answer can be given, since the working involves {error}. {advice}") from None
        except Unreadable as error:
            raise InputError(f"No answer can be given: {error}.") from None
    except InputError as error:
        error.place = error.place or place
        raise
