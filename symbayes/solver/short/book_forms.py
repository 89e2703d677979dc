"""The statements of a short page that follow how the model was typed: plates, joint tables, and choices of law."""

from collections.abc import Callable, Container, Sequence

from sympy import Expr, S, Symbol

from symbayes.model.curvature import JEFFREYS, jeffreys_priors
from symbayes.model.events import Mentions
from symbayes.model.model import Model, Observation, Plate
from symbayes.model.moments import laws_by_moments, solution_for
from symbayes.solver.pages import plates
from symbayes.solver.pages.stated_laws import choice_table, chosen_laws, joint_table, joint_tables, network_tables
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board
from symbayes.steps.display import infix
from symbayes.steps.nodes import DATA, Cases, Law, Listing, Named, compare, named, node, substitute, walk
from symbayes.steps.outline import Table, Text

_MOST_CASES, _MOST_OPTIONS = 4, 12


class BookForms:
    """`texts` has a statement under the first variable that it covers, and nothing under the other names it covers."""

    def __init__(
        self, model: Model, book_law: Callable[[Law], Expr], events: Container[Symbol] = (), is_whole: bool = False
    ) -> None:
        self._model, self._mentions, self._book_law = model, Mentions(model), book_law
        self.definitions: list[Text] = []
        self.texts: dict[Symbol, Text] = {}
        self.tables: list[Table] = []
        self.lists, matrices = plates.list_statements(model, is_whole)
        for symbols, weights in joint_tables(model):
            words, table = joint_table(symbols, weights, events, is_whole)
            self._cover(symbols, (*listing(symbols), *words))
            self.tables.append(table)
        if network := dict(network_tables(model) if is_whole else ()):
            self._cover(list(network), (*listing(list(network)), " have the probabilities in the tables"))
            self.tables += network.values()
        for x, choice in chosen_laws(model).items():
            self._cover([x], self._drawn(x, choice, []))
        for x, typed in (pair for pair in model.stated if type(pair[1]) is Law):
            if typed.family == JEFFREYS and any(prior.owner.symbol == x for prior in jeffreys_priors(model)):
                self._cover([x], (x, " has Jeffreys' prior"))
            elif solution_for(typed) and x in dict(laws_by_moments(model)):
                self._cover([x], self._drawn(x, typed, []))
        for x in model.decisions:
            options = [entry.args[0] for entry in self._mentions.owner[x].law.arguments]
            shown = listing(options, "or") if len(options) <= _MOST_OPTIONS else (options[0], ", …, ", options[-1])
            self._cover([x], (x, " is to be chosen, as ", *shown))
        needed = {item.head for plate in plates.stated_plates(model) for item in plates.items_in(plate)}
        defined = dict(model.definitions)
        for plate in plates.stated_plates(model):
            if own := plates.variables_of(model, plate):
                text = self._drawn(*plates.sides_of(plate), self._parents(plate))
                self._cover(own, _for_each(plate, text, is_independent=not _is_chained(model, plate)))
            elif plate.name in needed or not defined.keys().isdisjoint(plate.items):
                item, formula = plates.sides_of(plate)
                is_number = type(plate.items[0]) is Symbol
                self.texts |= dict.fromkeys(defined.keys() & plate.items, ())
                self.definitions.append(
                    _for_each(plate, (compare(item, "=", formula),) if is_number else (item, " stands for ", formula))
                )
        self.tables += matrices

    def _cover(self, symbols: Sequence[Symbol], text: Text) -> None:
        self.texts |= dict.fromkeys(symbols, ()) | {symbols[0]: text}

    def _parents(self, plate: Plate) -> list[Expr]:
        model, mentioned = self._model, self._mentions
        random = {each.name for each in model.plates if mentioned(each.items[0])}
        random |= {name for name, items in model.lists if mentioned(items)}
        parts = (
            part
            for part in walk(plate.formula)
            if (type(part) is Symbol and mentioned(part)) or (type(part) is Named and part.head in random)
        )
        at = {plate.index: S(plate.first)} if len(plate.items) == 1 else {}
        return [plates.subscripted(part, at) for part in dict.fromkeys(parts)]

    def _drawn(self, x: Expr, found: Expr, parents: Sequence[Expr]) -> Text:
        choices = {part for part in found.arguments if type(part) is Cases} if type(found) is Law else set()
        if len(choices) == 1 and len((choice := choices.pop()).args) <= _MOST_CASES:
            found = node(Cases, *(_branch(found, choice, branch) for branch in choice.args))
        if type(found) is not Cases:
            parents = [parent for parent in parents if parent != x]
            if found.family in ("Density", "Mass"):
                formula, lo, hi = found.arguments
                name = named("f" if found.family == "Density" else "p", x, given=parents)
                return (
                    infix(name, "∝", formula),
                    " on the whole numbers" * (found.family == "Mass") + " from ",
                    lo,
                    " to ",
                    hi,
                )
            return (infix(infix(x, "|", node(Listing, *parents)) if parents else x, "~", self._law(found)),)
        if table := choice_table(x, found):
            self.tables.append(table)
            return (x, " has the probabilities in its table")
        cases: list[Text] = []
        points = {branch[0] for branch in found.args if type(branch[0]) is Law and branch[0].family == "Point"}
        for own, event in (branch.args for branch in found.args):
            stated = self._law(own) if cases and not points else infix(x, "~", self._law(own))
            stated = compare(x, "=", *own.arguments) if own in points else stated
            cases.append((stated, " otherwise") if event is S.true else (stated, " if ", event))
        return (*(part for case in cases[:-1] for part in (*case, ", ")), "and ", *cases[-1])

    def _law(self, found: Expr) -> Expr:
        return self._book_law(found) if type(found) is Law else found


def _is_chained(model: Model, plate: Plate) -> bool:
    """Whether a plate's items may depend on each other: directly, or through a plate that is declared in step."""
    stated = plates.stated_plates(model)
    position = stated.index(plate)
    later, own = {each.name for each in stated[position:]}, named(plate.name, sub=[plate.index])
    if any(item.head in later and item != own for item in plates.items_in(plate)):
        return True
    return any(item.head == plate.name for each in stated[:position] for item in plates.items_in(each))


def _for_each(plate: Plate, text: Text, is_independent: bool = False) -> Text:
    span = plates.range_of(plate)
    joint = ", independently for " if is_independent else ", for " if text[1:] else " for "
    return text if span is None else (*text, joint, span)


def _branch(found: Law, choice: Expr, branch: Expr) -> Expr:
    return node(type(branch), substitute(found, {choice: branch[0]}), branch[1])


def state_indexed_data(
    board: Board, observations: Sequence[Observation], is_whole: bool
) -> tuple[list[Text], list[Table], list[Observation]]:
    """The words and tables for the data of indexed variables, and the observations that those leave."""
    model = board.graph.model
    data, rest = plates.indexed_data(model, observations)
    if len(data) == 1 and not rest and len(observations) == len(model.observations):
        board.notation.setdefault(DATA, Symbol(data[0].name))
    return (*plates.data_statement(model, data, is_whole), rest)
