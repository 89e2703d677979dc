"""The premises of a model whose steps are variable elimination."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy
from sympy import Expr, Mul, S

from symbayes.checker.claims import Obligation, Refuted, RuleCheck, require
from symbayes.checker.elimination import messages
from symbayes.checker.elimination.answers import Answering, is_rounded, name_of
from symbayes.checker.elimination.entries import check_entries
from symbayes.checker.elimination.factors import GivenModel
from symbayes.checker.elimination.reduction import Reduction, check_reduction
from symbayes.checker.elimination.summaries import is_nought
from symbayes.checker.elimination.variables import Variables
from symbayes.checker.rules import enclosure
from symbayes.model.events import or_every_posterior
from symbayes.model.facts import Facts
from symbayes.model.model import Model, Question
from symbayes.steps.nodes import Cases, Named, compare, node, vector, walk
from symbayes.steps.step import Quantity, Role, Rule, StatedAnswer, Step, Verdict
from symbayes.steps.tables import NETWORK, SumOver
from symbayes.values.region import Region
from symbayes.values.value import atom


class EliminationPremises:
    """A step's quantity says what it is given: the condition of question number `group`, and `draws` observations.

    More `questions` may be added after a conclusion. The next one is then about those alone.
    """

    def __init__(self, model: Model, questions: Sequence[Question] | None = None) -> None:
        self.model, self.variables = model, Variables(model)
        self.questions = list(or_every_posterior(model) if questions is None else questions)
        self.facts = Facts(self.variables.everywhere)
        self._cells, self._concluded = messages.Cellwork(self.facts), 0
        self.reductions: dict[Named, Reduction] = {}
        self._networks: dict[tuple[object, int], GivenModel] = {}
        self._by_quantity: dict[tuple[int, int], GivenModel] = {}
        self.rules: Mapping[Rule, RuleCheck] = {
            Rule.FACTORISATION: self._check_factorisation,
            Rule.ELIMINATE: self._check_elimination,
            Rule.TABLE: lambda claim: self._cells.check_table(claim, self._of(claim.step)),
            Rule.DEFINITION: self._check_definition,
            Rule.REDUCTION: self._check_answer,
            Rule.FAMILY: self._check_answer,
            Rule.ENCLOSURE: self._check_decimals,
        }

    def is_discrete(self, index: int) -> bool:
        """Whether the subject of a question that has been answered has only finitely many values."""
        question = self.questions[index]
        network = self._network(index, len(self.model.observations[: question.observed]))
        return network.ranges.keys().isdisjoint(network.variables_in(self.variables.read(question.arguments[0])[2]))

    def _of(self, step: Step) -> GivenModel:
        if type(step.before) is not Named or step.quantity is None:
            raise Refuted("it defines no name")
        return self._network(step.quantity.group, step.quantity.draws)

    def _condition(self, question: int, observed: int) -> Expr | None:
        is_known = 0 <= question < len(self.questions) and 0 <= observed <= len(self.model.observations)
        require(is_known, "the model has no such question, or no such data")
        return self.questions[question].condition

    def _network(self, question: int, observed: int) -> GivenModel:
        found = self._by_quantity.get((question, observed))
        if found is None:
            key = self._condition(question, observed), observed
            if key not in self._networks:
                self._networks[key] = GivenModel(self.variables, observed, key[0])
            found = self._by_quantity[question, observed] = self._networks[key]
        return found

    def region(self, step: Step) -> Region:
        """An integral holds wherever the continuous variables in its name may lie."""
        require(not step.given, "it holds only under conditions")
        if step.quantity is None or step.quantity.role is not Role.CONSTANT:
            return self.facts.everywhere
        network = self._of(step)
        return network.reader(network.variables_in(step.before.arguments)).read.region

    def _check_factorisation(self, claim: Obligation) -> None:
        """Names the model's factors, each after those of its variables; or the variables for a long formula."""
        name, after = claim.step.before, claim.step.after
        if type(name) is Named and name.head == "partials":
            return self.variables.add_partial_results(name.arguments, after)
        if type(name) is Named and name.head == "defined":
            return self.variables.add_definition(name.arguments, after)
        network = self._of(claim.step)
        for factor in after.args if type(after) is Mul else (after,):
            try:
                network.declare(factor)
            except (LookupError, AttributeError, TypeError):
                raise Refuted("the model has no such factor") from None
        return None

    def _check_elimination(self, claim: Obligation) -> None:
        """A sum over a whole network has a reading of the model to itself, which only its own question then cites."""
        step = claim.step
        if type(step.after) is not SumOver or step.after.args[0] != NETWORK or step.quantity is None:
            return messages.eliminate(step.before, step.after, self._of(step))
        key = step.quantity.group, step.quantity.draws
        network = self._by_quantity[key] = GivenModel(self.variables, key[1], self._condition(*key))
        order, kept = (messages.numbers(some, network) for some in (step.after.args[1:], step.before.arguments))
        return network.sum_out(step.before, order, kept)

    def _check_decimals(self, claim: Obligation) -> Verdict:
        if claim.step.quantity is None:
            return enclosure.check(claim)
        if claim.step.quantity.role is Role.MESSAGE:
            return check_entries(claim, self._of(claim.step), self._cells)
        return self._check_answer(claim)

    def _check_definition(self, claim: Obligation) -> Verdict | None:
        step, network = claim.step, self._of(claim.step)
        role = step.quantity and step.quantity.role
        if role is Role.SUMMARY:
            return self._check_answer(claim)
        require(step.before.subscripts and not self.facts.all(step.before), "it redefines a name")
        if role is Role.SUPPORT:
            self._check_unreached(step, network)
            return None
        require(role is Role.CONSTANT, "the model has no such quantity")
        value = claim.read(step.after)
        if step.before.head == "C":  # a number that the page goes on to round
            require(value.free <= self.facts.everywhere.ranges.keys(), "it is not a constant")
            return None
        base = next(iter(value.powers), None)
        if base is None or base.kind not in (sympy.Integral, sympy.Sum) or value != atom(base):
            raise Refuted("it is not an integral")
        self._cells.integrals[base, claim.read.region] = step.before
        return None

    def _check_unreached(self, step: Step, network: GivenModel) -> None:
        """The factors that come before a variable's give no weight to the rows in which its law is invalid."""
        require(len(step.using) == 1 and step.after is S.Zero, "it does not say that one message is 0")
        message = messages.cited(step.using[0], network)
        require([extra.head for extra in message.extras] == ["invalid"], "it is not about a law's invalid rows")
        (extra,), is_total = message.extras, not message.scope and not message.maximised
        require(is_total and message.priors == message.gone, "it leaves out the factor of a variable that it needs")
        earlier = message.used & ~network.factors[extra].used
        require(not earlier & network.doubted, "it rests on a law that may itself be invalid")
        require(is_nought(self._cells.exactly(message).cells[()]), "a parameter is out of its domain")
        network.doubted &= ~network.invalid[extra.arguments[0]][0]

    def _check_answer(self, claim: Obligation) -> Verdict:
        network, quantity = self._of(claim.step), claim.step.quantity or Quantity(Role.SUMMARY)
        question, everything = self.questions[quantity.group], len(self.model.observations)
        require(claim.step.before == name_of(question, everything), "it is named for another question")
        require(quantity.role is Role.SUMMARY, "it is no summary")
        is_given = quantity.draws == (everything if question.observed is None else question.observed)
        require(is_given, "it is given other data than its question")
        if claim.step.rule is Rule.REDUCTION:
            found = self.reductions[claim.step.before] = check_reduction(claim, question, network, self._cells)
            return found.verdict
        is_a_ratio = question.kind == "bayes_factor" or (question.kind == "evidence" and question.condition is not None)
        networks = [network, *([self._network(quantity.group, 0)] if is_a_ratio else [])]
        return Answering(claim, question, networks, self._cells).check()

    def conclude(self, stated: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        questions, self._concluded = self.questions[self._concluded :], len(self.questions)
        require(len(stated) == len(questions), "a question has no answer")
        for question, answer in zip(questions, stated, strict=True):
            name, fault = (
                name_of(question, len(self.model.observations)),
                f"the value of {question.text} is not the steps'",
            )
            require(answer.name == name, f"the answer to {question.text} is that of another question")
            if name in self.reductions:
                require(answer == replace(self.reductions[name].answer, ask=answer.ask, name=name), fault)
                continue
            require(answer.decimal == decimals.get(name), f"the decimal for {question.text} is not the steps'")
            if question.kind == "posterior":
                table = self.facts.find(name).written
                cases = [
                    vector((chance, compare(question.arguments[0], "=", at)))
                    for at, chance in (e.args for e in table.arguments)
                ]
                exact = None if is_rounded(table) else node(Cases, *cases, vector((S.Zero, S.true)))
                require((answer.family, answer.exact) == (table, exact), fault)
                continue
            require(answer.family is None and (answer.exact, answer.decimal) != (None, None), fault)
            if answer.exact is not None:
                is_by_name = any(type(part) is Named for part in walk(answer.exact))
                require(not is_by_name and answer.exact == self.facts.find(name).written, fault)
