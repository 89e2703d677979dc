"""A whole derivation of full conditionals."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, partial

from sympy import Symbol, Tuple

from symbayes.errors import InputError
from symbayes.model.blanket import FULL_CONDITIONAL, JointTerms, subjects_of, within
from symbayes.model.model import Model, Question
from symbayes.solver.conditionals.derive import Alike, Item, likeness
from symbayes.solver.conditionals.factors import Blanket, Blankets
from symbayes.solver.conditionals.page import ConditionalPage
from symbayes.solver.conditionals.patterns import Letters
from symbayes.solver.elimination.pages.statement import StatedGraph, state_model
from symbayes.solver.gaussian.pages.board import MatrixBoard
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.board import Board
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.short.statement import state_data
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.views import Level, View
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Listing, named, node
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Quantity, Role, StatedAnswer, Step

_MOST_WORKED = 8


@dataclass(frozen=True)
class Conditionals(Solved):
    """`sheet` has no working, and there is nothing to plot."""


class _Derivations:
    """Each class of like variables that a model asks about, derived once."""

    def __init__(self, model: Model) -> None:
        self.model = model
        taken = {x.name.partition("_")[0] for x in (*(v.symbol for v in model.variables), *dict(model.definitions))}
        taken |= {*dict(model.lists), *(a.symbol.name for a in model.assumptions)}
        self.letters = Letters(model, (name for n in range(99) for c in "cdgh" if (name := c + "'" * n) not in taken))
        self.blankets = cache(lambda observed: Blankets(JointTerms(model, observed)))
        classes: dict[Hashable, dict[Symbol, Blanket]] = {}
        self._keys: dict[tuple[int | None, Symbol], Hashable] = {}
        # One pattern stands for one symbol, so a vector, or a component, has a derivation of its own.
        apart = {x for v in model.variables if v.components[1:] for x in (v.symbol, *v.components)}
        for question in model.questions:
            with explained_failures(question.place, model.assumptions):
                for x in self.subjects(question):
                    blanket = self.blankets(question.observed).of(x)
                    key = self._keys[question.observed, x] = question.observed, x if x in apart else likeness(blanket)
                    classes.setdefault(key, {})[x] = blanket
        self._classes, self._found = classes, dict[Hashable, tuple[Alike, list[Item]]]()

    def subjects(self, question: Question) -> list[Symbol]:
        joint, found = self.blankets(question.observed).joint, subjects_of(question)
        for x in (x for x in found if x not in joint.unknowns):
            owner = next((v for v in self.model.variables if x in (v.symbol, *v.components)), None)
            if owner is None:
                cause = "is not declared with ~, so it has no full conditional. Ask about a variable that is"
            elif owner.symbol != x and owner.symbol in joint.unknowns:
                cause = f"is fixed by the other components. Ask for full_conditional({owner.symbol.name})"
            else:
                cause = "is observed, so it has no full conditional. Ask about a variable that is not"
            raise InputError(f"{x} {cause}.", question.place)
        return list(found)

    def of(self, question: Question, x: Symbol) -> tuple[Alike, list[Item]]:
        key = self._keys[question.observed, x]
        if key not in self._found:
            with explained_failures(question.place, self.model.assumptions):
                alike = Alike(
                    [*self._classes[key].values()], self.blankets(question.observed), self.model, self.letters
                )
                self._found[key] = alike, list(alike.items())
        return self._found[key]


def solve_conditionals(
    model: Model, digits: int, working: Level, numbers: Numbers, states: bool = True
) -> Conditionals:
    """Its page opens with the model if it `states` that."""
    found, numerals, answers, steps = (
        _Derivations(model),
        NumberStyle(model, numbers),
        list[StatedAnswer](),
        list[Step](),
    )
    for index, question in enumerate(model.questions):
        items = [next(item for item in found.of(question, x)[1] if item.x == x) for x in subjects_of(question)]
        steps += [step for item in items for step in item.steps(Quantity(Role.SUMMARY, index))]
        kernels = [within(item.kernel, item.x, item.ends) for item in items]
        kernel, family = kernels[0], items[0].family
        if type(question.arguments[0]) is Tuple:
            kernel, families = node(Listing, *kernels), [item.family for item in items]
            family = None if None in families else node(Listing, *families)
        answers.append(StatedAnswer(question.text, named(FULL_CONDITIONAL, *question.arguments), kernel, None, family))

    def view(level: Level) -> View:
        board = MatrixBoard.plain(Worksheet(StatedGraph(model), digits), numerals)
        return _page(found, board, level, states).with_inserted(0, Unshown(tuple(steps)))

    shown, sheet = view(working), Worksheet(FactorGraph(Model((), assumptions=model.assumptions)), digits)
    title = model.title or ("Full conditionals" if len({step.before for step in steps}) > 1 else "A full conditional")
    derivation = Derivation(title, model, shown.outline, tuple(answers), numerals.has_decimals)
    return Conditionals(derivation, (), shown, partial(view, "full"), sheet)


def _page(found: _Derivations, board: Board, level: Level, states: bool) -> View:
    model, page = found.model, ConditionalPage(board, found.letters, level != "none", level == "full")
    counts = {len(model.observations[: question.observed]) for question in model.questions}
    if states:
        state_model(board, level == "full")
        state_data(board, model.observations[: min(counts)], len(counts) == 1, level == "full")
    page.introduce()
    sections, cites, shown, reached = [], [], dict[Alike, range](), min(counts)
    for question in model.questions:
        count, start = len(model.observations[: question.observed]), len(board.blocks)
        state_data(board, model.observations[reached:count], False, level == "full")
        reached = max(reached, count)
        own = dict(found.of(question, x) for x in subjects_of(question))
        for alike, items in ((alike, items) for alike, items in own.items() if alike not in shown):
            board.begin_section()
            first = len(board.blocks)
            page.show(
                alike, items, found.blankets(question.observed).joint, level == "full" or len(shown) < _MOST_WORKED
            )
            shown[alike] = range(first, len(board.blocks))
        sections.append((start, len(board.blocks)))
        cites.append(frozenset(place for alike in own for place in shown[alike]))
    return View(tuple(board.blocks), tuple(sections), tuple(cites))
