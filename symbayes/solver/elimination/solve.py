"""A whole derivation by variable elimination."""

from dataclasses import dataclass

from symbayes.errors import Unsupported
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import or_every_posterior
from symbayes.model.model import Model
from symbayes.solver.elimination.answers import Elimination
from symbayes.solver.elimination.pages.page import elimination_page, most_worked
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.elimination.route import Outline
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.likelihood import is_any_sample
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.views import Level
from symbayes.steps.derivation import Derivation


@dataclass(frozen=True)
class Eliminated(Solved):
    """`engine` keeps the tables and messages, for further questions. `sheet` has no working.

    A fuller page quotes more numbers, and so has more steps: it needs a derivation of its own.
    """

    engine: Elimination
    records: tuple[EliminationRecord, ...]


def eliminate(outline: Outline, digits: int, working: Level, numbers: Numbers, is_exact: bool = False) -> Eliminated:
    """With `numbers` as fractions, or if it `is_exact`, each answer has its fraction however long that is."""
    model = outline.model
    if any(is_any_sample(draw.outcome for draw in seen.draws) for seen in model.observations):
        raise Unsupported("In a model this large, give the values of a sample, and not its totals.")
    engine, numerals = Elimination(model, outline, is_exact or numbers == "fractions"), NumberStyle(model, numbers)
    questions, records = or_every_posterior(model), list[EliminationRecord]()
    is_from_a_file = any(variable.law.family == CONDITIONAL for variable in model.variables)
    for question in questions:
        worked = len({record.results[0] for record in records}) if not engine.declarations.is_terse else 0
        engine.declarations.is_terse |= is_from_a_file and worked >= most_worked(model, len(questions), working)
        with explained_failures(question.place, model.assumptions):
            records.append(engine.answer(question, digits))
    view = elimination_page(model, records, numerals, working, digits)
    answers = tuple(record.answer for record in records)
    derivation = Derivation(
        model.title or view.title or "Variable elimination",
        model,
        view.outline,
        answers,
        numerals.has_decimals,
        view.lemmas,
    )
    sheet = Worksheet(FactorGraph(Model((), assumptions=model.assumptions)), digits)
    return Eliminated(derivation, (), view, lambda: view, sheet, engine, tuple(records))
