"""Answers questions about one model by elimination. Each question reuses the tables and messages of those before it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from flint import ctx
from sympy import Expr, Integer, S

from symbayes.algebra.pointwise import Cell, compiled
from symbayes.balls.rounding import bits_for
from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text
from symbayes.model.model import Model, Question
from symbayes.solver.elimination import lines
from symbayes.solver.elimination.declarations import NumberedModel
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import AnswerLine
from symbayes.solver.elimination.messages import Messages
from symbayes.solver.elimination.network import Network
from symbayes.solver.elimination.paths import best_paths
from symbayes.solver.elimination.queries import FileQueries
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.elimination.route import Outline
from symbayes.solver.elimination.summaries import Number, TooClose, Weights, is_zero
from symbayes.solver.elimination.tables import CellTable
from symbayes.solver.pages.refusals import Impossible
from symbayes.steps.nodes import DATA, Named, compare, named, power, symbols_in, vector
from symbayes.steps.step import Quantity, Role, StatedAnswer, Step
from symbayes.values.value import evidently_positive

_MOMENTS = {"P": 1, "odds": 1, "bayes_factor": 1, "mean": 1, "variance": 2, "sd": 2}
_LISTED_BITS = 2_000_000
_SPARE_BITS = (34, 300)
_TableOf = Callable[[MessageTables, Factor], CellTable]


class Inference:
    """One network, with its plan and its tables."""

    def __init__(self, network: Network) -> None:
        self.network, self.messages, self.evaluation = network, Messages(network), MessageTables(network)

    def rule_out_faults(self) -> None:
        """Shows that the parents of each variable never have values at which its law is invalid."""
        network, declarations = self.network, self.network.declarations
        while network.doubts:
            x, found = network.doubts.pop(0)
            faults, needed, pending = network.of_faults(x, found), set[int](), [*declarations.parents(x)]
            while pending:
                if (y := pending.pop()) not in needed:
                    needed.add(y)
                    pending += declarations.parents(y)
            factors = [*(network.priors[y] for y in sorted(needed)), faults]
            if not is_zero(
                self.evaluation.exactly(self.messages.product(self.messages.eliminate(factors, ()))).cells[0]
            ):
                raise self._fault(x, found.faults, factors)
            lines.state_no_fault(self.evaluation, self.messages.product(self.messages.eliminate(factors, ())))

    def _fault(self, x: int, faults: dict[int, str], factors: Sequence[Factor]) -> InputError:
        network, declarations = self.network, self.network.declarations
        chances = self.messages.product(self.messages.eliminate(factors, factors[-1].axes))
        cells = zip(
            product(*(network.domains[y] for y in chances.axes)), self.evaluation.exactly(chances).cells, strict=True
        )
        at = dict(zip(chances.axes, next(row for row, cell in cells if not is_zero(cell)), strict=True))
        parents = [y for y in declarations.parents(x) if y in network.domains]
        values = tuple(at[y] if y in at else network.domains[y][0] for y in parents)
        row = next(n for n, each in enumerate(product(*(network.domains[y] for y in parents))) if each == values)
        where = " and ".join(
            f"{declarations.symbols[y].name} = {formula_text(lines.written(v))}"
            for y, v in zip(parents, values, strict=True)
        )
        message = (
            f"{declarations.symbols[x].name} has no distribution{f' where {where}' if where else ''}: {faults[row]}."
        )
        return InputError(message, declarations.places[x])


class Elimination:
    """If it `is_exact`, no answer is left as digits alone, however long its fraction."""

    def __init__(self, model: Model, outline: Outline | None = None, is_exact: bool = False) -> None:
        self.declarations, self.is_exact = NumberedModel(model, outline or Outline(model)), is_exact
        self._inferences: dict[tuple[int, Expr | None], Inference] = {}
        self._asked = 0

    def answer(self, question: Question, digits: int) -> EliminationRecord:
        """Questions are numbered in the order asked, and the checker must be given them in that order."""
        declarations, line = self.declarations, self._line(question, digits)
        quantity, observed = line.quantity, line.quantity.draws
        self._asked += 1
        counts = {"bayes_factor": (observed, 0), "evidence": (observed, 0)[: 1 + (question.condition is not None)]}
        inferences = [self._given(quantity._replace(draws=n), question) for n in counts.get(question.kind, (observed,))]
        answering = _Answering(question, inferences, line, self.is_exact)
        results = tuple(answering.results())
        steps, declarations.steps = (*declarations.steps, *line.steps), []
        plans, evaluations = zip(*((each.messages, each.evaluation) for each in inferences), strict=True)
        return EliminationRecord(
            question, answering.subject, line.answer, plans, evaluations, results, steps, tuple(line.steps)
        )

    def further(self, question: Question, digits: int) -> tuple[tuple[Step, ...], StatedAnswer]:
        """The steps and the answer of a question that no page is written from."""
        self.declarations.is_terse, line = True, self._line(question, digits)
        if self.declarations.steps or (total := self._queries.answer(question, line)) is None:
            record = self.answer(question, digits)
            return record.steps, record.answer
        self._asked += 1
        return (total, *line.steps), line.answer

    @cached_property
    def _queries(self) -> FileQueries:
        return FileQueries(self.declarations)

    def _line(self, question: Question, digits: int) -> AnswerLine:
        everything = len(self.declarations.model.observations)
        observed = everything if question.observed is None else question.observed
        name, quantity = _name(question, observed, everything), Quantity(Role.SUMMARY, self._asked, observed)
        return AnswerLine(question, name, quantity, digits, self.declarations.everywhere)

    def _given(self, quantity: Quantity, question: Question) -> Inference:
        key = quantity.draws, question.condition
        if key not in self._inferences:
            network = Network(self.declarations, quantity._replace(role=Role.MESSAGE), question.condition)
            self._inferences[key] = Inference(network)
        return self._inferences[key]


def _name(question: Question, observed: int, everything: int) -> Named:
    data = DATA if observed == everything else named(DATA.name, sub=[Integer(observed)])
    conditions, arguments = () if question.condition is None else (question.condition,), question.arguments
    if question.kind == "evidence":
        return named("P", data, given=conditions)
    if question.kind == "bayes_factor":
        return named("BF", *arguments, given=(*conditions, *([] if data == DATA else [data])))
    if question.kind == "density":
        return named("p", compare(arguments[0], "=", arguments[1]), given=(*conditions, *[data] * bool(observed)))
    return named(question.kind, *arguments, given=(*conditions, *[data] * bool(observed)))


class _Answering:
    """One question, on the network of its data and, for a ratio to the prior, that of none."""

    def __init__(self, question: Question, inferences: Sequence[Inference], line: AnswerLine, is_exact: bool) -> None:
        self.question, self.inferences, self.line, self.is_exact = question, inferences, line, is_exact
        self.declarations = inferences[0].network.declarations

    @cached_property
    def subject(self) -> Expr:
        kind, arguments = self.question.kind, self.question.arguments
        if kind == "mode" and len(arguments) > 1:
            return vector(arguments)
        return (
            S.One
            if kind == "evidence"
            else compare(arguments[0], "=", arguments[1])
            if kind == "density"
            else arguments[0]
        )

    def results(self) -> list[Factor]:
        """Completes the line. Gives the factors that it cites."""
        if terms := self.declarations.terms_to_average(self.question):
            return self._sum_of_means(terms)
        reading = self.declarations.reading(self.subject)
        for inference in self.inferences:
            variables = inference.network.variables_in(reading)
        if self.question.kind == "mode" and len(self.question.arguments) > 1:
            return self._joint_mode(variables)
        if (
            self.question.kind not in _MOMENTS
            and len(variables) == 1
            and variables[0] in self.inferences[0].network.ranges
        ):
            return self._reduction(variables[0])
        plans = [self._plan(inference, variables) for inference in self.inferences]
        for inference in self.inferences:
            inference.rule_out_faults()
        self.line.cites(plans)

        def summarise(table_of: _TableOf) -> None:
            found: list[lines.Tabled | lines.Moments] = []
            for inference, factors in zip(self.inferences, plans, strict=True):
                tables = [table_of(inference.evaluation, factor) for factor in factors]
                if all(map(is_zero, tables[0].cells)):
                    raise self._impossible()
                if tables[1:]:
                    found.append(lines.Moments(tables))
                else:
                    pairs = self._pairs(inference.network, factors[0], tables[0], reading.expr, variables)
                    found.append(lines.Tabled(Weights(pairs, self.declarations.everywhere), tables[0].denominator))
            self.line.conclude(found, [self._constant(argument) for argument in self.question.arguments[1:]])

        self._settle(summarise, plans)
        return [factor for plan in plans for factor in plan]

    def _settle(self, summarise: Callable[[_TableOf], None], plans: Sequence[Sequence[Factor]]) -> None:
        """Summarises with balls if the exact tables would be huge, and if that settles the answer."""
        if not self.is_exact and self._is_huge(plans):
            for spare in _SPARE_BITS:
                with suppress(TooClose), ctx.workprec(bits_for(self.line.digits) + spare):
                    return summarise(lambda evaluation, factor: evaluation.in_balls(factor))
        return summarise(lambda evaluation, factor: evaluation.exactly(factor))

    def _sum_of_means(self, terms: Sequence[Expr]) -> list[Factor]:
        (inference,) = self.inferences
        network, messages = inference.network, inference.messages
        extras = [network.of_formula(named("g", term), term) for term in terms]
        plan = [messages.marginal(()), *(messages.marginal((), [extra]) for extra in extras)]
        inference.rule_out_faults()
        self.line.cites([plan])

        def summarise(table_of: _TableOf) -> None:
            tables = [table_of(inference.evaluation, factor) for factor in plan]
            if is_zero(tables[0].cells[0]):
                raise self._impossible()
            self.line.conclude([lines.TermMeans(tables)], [])

        self._settle(summarise, [plan if self.declarations.everywhere.ranges else [plan[0], plan[-1]]])
        return plan

    def _is_huge(self, plans: Sequence[Sequence[Factor]]) -> bool:
        """Whether to settle for digits. An answer in symbols has none."""
        cited = [
            (each.evaluation, factor) for each, plan in zip(self.inferences, plans, strict=True) for factor in plan
        ]
        assumed = self.declarations.everywhere.ranges.keys()
        is_in_symbols = assumed and assumed & symbols_in(
            self.declarations.model.unfold(vector(self.question.arguments))
        )
        if is_in_symbols or any(evaluation.has_symbols(factor) for evaluation, factor in cited):
            return False
        if any(evaluation.is_huge(factor) for evaluation, factor in cited):
            return True
        if self.question.kind != "posterior":
            return False
        table = cited[0][0].exactly(cited[0][1])
        return len(table.cells) * table.denominator.bit_length() > _LISTED_BITS

    def _plan(self, inference: Inference, variables: Sequence[int]) -> list[Factor]:
        """The table of the question's variables. If one is continuous, the integrals for the moments instead."""
        network, messages, kind = inference.network, inference.messages, self.question.kind
        if kind == "evidence" and network.lacks_a_constant:
            raise Unsupported("In a model of this size, the evidence needs a named family in place of each Density.")
        if network.ranges.keys().isdisjoint(variables):
            return [messages.marginal([x for x in variables if x not in network.fixes])]
        if kind not in _MOMENTS:
            raise Unsupported(
                f"In a model of this size, {kind} is unsupported for a formula in several variables, if one has "
                "endlessly many values. Ask for its mean, variance or sd."
            )
        subject = self.declarations.model.unfold(self.subject)
        extras = [network.of_formula(named("g", subject), subject)]
        is_signed = (
            kind == "mean"
            and extras[0].table
            and not all(c == 0 or evidently_positive(c) or is_zero(c) for c in extras[0].table.cells)
        )
        if _MOMENTS[kind] == 2 or is_signed:  # a finite mean square shows that the mean exists
            extras.append(network.of_formula(named("g", square := power(subject, S(2))), square))
        around = messages.around([x for x in variables if x not in network.fixes])
        return [messages.product(messages.eliminate([*around, *extra], ())) for extra in ([], *([e] for e in extras))]

    def _pairs(
        self, network: Network, factor: Factor, table: CellTable, subject: Expr, variables: Sequence[int]
    ) -> Iterable[tuple[Cell, Number]]:
        """The subject's value and the weight, for each cell that is not 0."""
        order = [*factor.axes, *(x for x in variables if x in network.fixes)]
        value = compiled(subject, [self.declarations.symbols[x] for x in order], network.reader().read)
        rows = zip(product(*(network.domains[x] for x in order)), table.cells.tolist(), strict=True)
        return [(value(row), weight) for row, weight in rows if not is_zero(weight)]

    def _constant(self, argument: Expr) -> Cell:
        return compiled(self.declarations.model.unfold(argument), [], self.declarations.row_reader(()).read)(())

    def _reduction(self, x: int) -> list[Factor]:
        from symbayes.solver.elimination.reduction import by_reduction

        (inference,) = self.inferences
        marginal = inference.messages.marginal([x])
        inference.rule_out_faults()
        if is_zero(inference.evaluation.exactly(marginal).cells[0]) or len(set(marginal.limits[x])) < 2:
            raise self._impossible()
        by_reduction(self.line, marginal, inference.messages, inference.evaluation)
        return [marginal]

    def _joint_mode(self, variables: Sequence[int]) -> list[Factor]:
        (inference,) = self.inferences
        network, messages = inference.network, inference.messages
        if not network.ranges.keys().isdisjoint(variables):
            raise Unsupported("A joint mode is found only for variables with finitely many values.")
        free = {x for x in variables if x not in network.fixes}
        summed = messages.eliminate(messages.around(free), free)
        maximum = messages.product(messages.eliminate(summed, (), is_maximum=True))
        inference.rule_out_faults()
        if is_zero(inference.evaluation.exactly(maximum).cells[0]):
            raise self._impossible()
        order = [self.declarations.number[x] for x in self.question.arguments]
        paths = best_paths(maximum, inference.evaluation)
        self.line.cites([[maximum]])
        self.line.paths(
            sorted([tuple(path.get(x, 0) for x in order) for path in paths]), [network.domains[x] for x in order]
        )
        return [maximum]

    def _impossible(self) -> InputError:
        if self.question.condition is not None:
            return Impossible("The condition has probability zero, given the data, so nothing can be given it.")
        return Impossible(
            "The data are impossible under this model: they have probability zero. "
            "Check each observed value, and that the priors give some weight to values that can produce them."
        )
