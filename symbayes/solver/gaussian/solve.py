"""A whole derivation for a linear-Gaussian model."""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Expr

from symbayes.errors import Unsupported
from symbayes.model.events import or_every_posterior
from symbayes.model.linear import NotLinear
from symbayes.model.model import Model, Question
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.pages.board import MatrixBoard
from symbayes.solver.gaussian.pages.page import gaussian_page
from symbayes.solver.gaussian.route import Systems
from symbayes.solver.gaussian.system import System
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.views import Level
from symbayes.steps.charts import Chart
from symbayes.steps.derivation import Derivation


@dataclass(frozen=True)
class SolvedLinearly(Solved):
    """`asked` has each question with the posterior that answers it. A fuller page needs a derivation of its own."""

    asked: Sequence[tuple[Question, GaussianPosterior]]

    def charts(self) -> list[Chart]:
        from symbayes.solver.gaussian.charts import gaussian_charts

        return gaussian_charts(self.asked)


def solve_linearly(model: Model, systems: Systems, digits: int, working: Level, numbers: Numbers) -> SolvedLinearly:
    systems = systems if systems.model is model else Systems(model)
    board = MatrixBoard.of(model, digits, NumberStyle(model, numbers), is_whole=working == "full")
    questions, posteriors = or_every_posterior(model), dict[System, GaussianPosterior]()

    def given(question: Question) -> GaussianPosterior:
        try:
            system = systems.given(question)
        except NotLinear as error:
            raise Unsupported(f"This question is unsupported in a linear-Gaussian model: {error}.") from None
        if system not in posteriors:
            posteriors[system] = GaussianPosterior(system, board.sheet, prior)
        return posteriors[system]

    def prior(condition: Expr | None) -> GaussianPosterior:
        return given(Question("posterior", (), condition, observed=0))

    asked, answers = [], []
    for question in questions:
        with explained_failures(question.place):
            asked.append((question, given(question)))
            answers.append(asked[-1][1].answer(question))
    view = gaussian_page(board, asked, answers, has_working=working != "none")
    title = model.title or view.title or ""
    derivation = Derivation(title, model, view.outline, tuple(answers), board.numerals.has_decimals)
    return SolvedLinearly(derivation, (), view, lambda: view, board.sheet, asked)
