"""The working for each question: a linear function's centre and spread, and then what its distribution gives."""

from collections.abc import Collection, Sequence
from functools import partial

from flint import fmpq
from sympy import Expr, S, Symbol

from symbayes.model.compound import JOINT_EVIDENCE
from symbayes.model.linear import CONSTANT, Form, NotLinear
from symbayes.model.linear_questions import (
    OneQuantity,
    density_of,
    standard_area,
    standard_quantile,
    subjects_of,
    two_factors,
    written,
)
from symbayes.model.model import Question
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.gaussian.pages.board import SPARE_DIGITS, as_a_matrix, formula_of, times
from symbayes.solver.gaussian.pages.integrating import show_evidence
from symbayes.solver.gaussian.pages.update import JointUpdate
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Unfit
from symbayes.solver.short.notation import name_by_level
from symbayes.solver.short.statement import book_law
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.display import indexed, infix
from symbayes.steps.nodes import Listing, Named, add, compare, law, mul, named, node, power, ratio, subtract, vector
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step
from symbayes.values.value import lift

_MOST_TERMS = 5
_TWO = S(2)


class AnswerWorking:
    """Writes the answers that one posterior gives. The page already has the distributions of the variables `kept`."""

    def __init__(self, update: JointUpdate, kept: Collection[Expr]) -> None:
        self.update, self.board, self.posterior, self.system = update, update.board, update.posterior, update.system
        self._kept = kept

    def show(self, question: Question, answer: StatedAnswer, has_working: bool) -> None:
        name_by_level(self.board, answer.name)
        if answer.name.head in ("P", JOINT_EVIDENCE) and question.kind != "P":
            self.board.notation[answer.name] = named("f", *answer.name.arguments, *answer.name.given)
        if not (has_working and self.board.attempt(partial(self._working, question, answer))):
            self._result(question, answer)

    def _result(self, question: Question, answer: StatedAnswer) -> None:
        board = self.board
        if answer.family is not None:
            self._law(question.arguments[0], answer.family)
        elif answer.decimal is None:
            board.display(answer.name, answer.exact)
        elif answer.exact is not None and answer.exact.is_Rational:
            board.equation(answer.name)
        elif type(answer.exact) is Listing:
            board.display(answer.name, board.listed(answer)[0])
        else:
            board.display(answer.name, answer.decimal, reason="by computer" * (answer.exact is None))

    def _law(self, subject: Expr, found: nodes.Law) -> None:
        board, name = self.board, self.posterior.name("posterior", subject)
        if found.family == VECTOR_NORMAL:
            means, rows = (
                [[board.number(board.read(x)) for x in row] for row in each]
                for each in (zip(found.arguments[0]), found.arguments[1])
            )
            shown = law("N", [as_a_matrix(vector(map(vector, each))) for each in (means, rows)])
        else:
            shown = book_law(law(found.family, [board.number(board.read(x)) for x in found.arguments], found.keywords))
        board.display(
            infix(subject, "|", node(Listing, *name.given)) if name.given else subject,
            shown,
            relation=Relation.DISTRIBUTED,
        )
        board.known[name] = len(board.blocks) - 1

    def _working(self, question: Question, answer: StatedAnswer) -> None:
        board, posterior, kind, name = self.board, self.posterior, question.kind, answer.name
        if board.has(name):
            return None
        if kind in ("evidence", JOINT_EVIDENCE):
            return show_evidence(self.update, name)
        if kind == "bayes_factor":
            return self._bayes_factor(name)
        f, *rest = question.arguments
        if subjects_of(question, posterior.model)[1:] and kind in ("mean", "mode", "posterior"):
            raise Unfit
        if kind in ("covariance", "correlation"):
            return self._covariance(f, *rest) if kind == "covariance" else self._correlation(name, f, *rest)
        if kind == "mean" and name in board.sheet.results and (pair := two_factors(self.system.laws, f)):
            return self._product(name, *pair) if not self._is_linear(f) else self._centre(f, kind)
        if name not in board.sheet.results:
            return self._by_reduction(question, answer)
        if kind == "P":
            return self._standardised(name, OneQuantity(question, posterior.model, self.system.laws))
        if kind == "density":
            return self._density(name, f, *rest)
        if kind in ("mean", "median", "mode"):
            return self._centre(f, kind)
        if kind in ("variance", "sd"):
            self._covariance(f, f)
            variance = posterior.name("variance", f)
            return board.equation(name, power(board.number(board.read(variance)), S.Half)) if kind == "sd" else None
        self._marginal(f)
        return None if kind == "posterior" else self._quantiles(name, f, written(self.system.laws.number(rest[0])))

    def _is_linear(self, expr: Expr) -> bool:
        try:
            self.posterior.form(expr)
        except NotLinear:
            return False
        return True

    def _line(self, kind: str, *arguments: Expr) -> Named:
        name: Named = self.posterior.line(kind, *arguments).start
        return name

    def _parts(self, f: Expr) -> tuple[Form, Form]:
        """`f` in the variables that the page has and in noises, which the page says the first time."""
        board, form = self.board, self.posterior.form(f)
        known, noises = self.system.expanded(form, self._kept)
        noises = {x: multiple for x, multiple in noises.items() if multiple}
        for x in known:
            board.has(("tabled", self.posterior, x))
        is_new = noises and type(f) is Symbol and not board.has(("parts", self.posterior, f))
        if is_new and len(known) + len(noises) <= _MOST_TERMS + 1 and (len(noises) > 1 or known.keys() - {CONSTANT}):
            letter = board.symbol("epsilon", "e")
            letters = [indexed(letter, x) for x in noises] if len(noises) > 1 else [letter]
            unit = [board.sheet.writer()(self.system.laws.unit)] * bool(self.system.df)
            variances = [times(self.system.laws.noises[x].variance, *unit) for x in noises]
            total = formula_of(known, *map(times, noises.values(), letters))
            nature = " are independent normal noises with variances " if letters[1:] else " is new noise with variance "
            words = (", where ", *listing(letters), nature, *listing(variances), ".")
            board.say("By the model, ", compare(f, "=", total), *words, joins=False)
            board.known["parts", self.posterior, f] = len(board.blocks) - 1
        return {x: multiple for x, multiple in known.items() if multiple}, noises

    def _centre(self, f: Expr, kind: str) -> None:
        board, (known, _) = self.board, self._parts(f)
        name, centre = self._line(kind, f), self.system.centre
        if board.has(name):
            return
        is_plain = [*known.values()] == [1] or known.keys() <= {CONSTANT} or len(known) > _MOST_TERMS + 1
        figures = {x: [] if x is CONSTANT else [board.figure(centre({x: 1}), 1)] for x in known if not is_plain}
        numbers = [add(*(times(known[x], *own) for x, own in figures.items()))] * (not is_plain)
        board.equation(name, *numbers, reason="the centre of a symmetric density" * (kind != "mean"))

    def _spread(self, f: Expr, g: Expr) -> Expr:
        """The sum that gives the covariance of two linear functions, over the unit."""
        board, system = self.board, self.system
        (first, own), (second, other) = self._parts(f), self._parts(g)
        xs, ys = ([x for x in each if x is not CONSTANT] for each in (first, second))
        terms: list[tuple[Sequence[fmpq], fmpq]] = [
            ((*[fmpq(2)] * (f == g and x != y), first[x], second[y]), system.spread({x: 1}, {y: 1}))
            for place, x in enumerate(xs)
            for y in ys[place if f == g else 0 :]
        ]
        terms += (((own[x], other[x]), system.laws.noises[x].variance) for x in own if x in other)
        if len(terms) > _MOST_TERMS + 2 or not terms:
            return board.figure(system.spread(self.posterior.form(f), self.posterior.form(g)))

        def product(multiples: Sequence[fmpq], value: fmpq) -> Expr:
            factors = [written(multiple) for multiple in multiples if multiple != 1]
            factors = (
                [power(factors[0], _TWO)]
                if len(multiples) == len(factors) == 2 and factors[0] == factors[1]
                else factors
            )
            return mul(*factors, board.figure(value, SPARE_DIGITS * (len(terms) > 1)))

        return add(*(product(*term) for term in terms))

    def _covariance(self, f: Expr, g: Expr) -> None:
        board, df = self.board, self.system.df
        name = self._line("variance", f) if f == g else self._line("covariance", f, g)
        if board.has(name):
            return
        numbers = self._spread(f, g)
        if df:
            share = ratio(written(df), subtract(written(df), _TWO))
            rule = ratio(nu := self.update.nu, subtract(nu, _TWO))
            board.say_once(
                "A t with ", nu, " degrees of freedom has ", rule, " times the square of its scale for a variance."
            )
            numbers = mul(share, board.figure(self.system.unit), numbers)
        board.equation(name, *[numbers] * bool(type(numbers) is not Named and numbers.args))

    def _correlation(self, name: Named, f: Expr, g: Expr) -> None:
        for pair in ((f, g), (f, f), (g, g)):
            self._covariance(*pair)
        names = [
            self._line("variance", f) if f == g else self._line("covariance", f, g),
            *(self._line("variance", x) for x in (f, g)),
        ]
        rule, numbers = (
            ratio(top, power(mul(*rest), S.Half))
            for top, *rest in (names, [self.board.number(self.board.read(x)) for x in names])
        )
        self.board.equation(name, rule, numbers)

    def _product(self, name: Named, *pair: Form) -> None:
        f, g = map(formula_of, pair)
        self._covariance(f, g)
        self._centre(f, "mean")
        self._centre(g, "mean")
        names = [
            self._line("variance", f) if f == g else self._line("covariance", f, g),
            self._line("mean", f),
            self._line("mean", g),
        ]
        numbers = [self.board.number(self.board.read(x)) for x in names]
        self.board.equation(name, *(add(first, mul(*rest)) for first, *rest in (names, numbers)))

    def _marginal(self, f: Expr) -> None:
        """The distribution of a linear function, once."""
        board, posterior, system = self.board, self.posterior, self.system
        name = self._line("posterior", f)
        if board.has(name) or (board.has(("tabled", posterior, f)) and not self._is_asked(name)):
            return
        if not board.has(("tabled", posterior, f)):
            self._centre(f, "mean" if not system.df or system.df > 1 else "median")
            if system.df:
                width = posterior.width(posterior.form(f))
                numbers = power(mul(board.figure(system.unit), self._spread(f, f)), S.Half)
                board.equation(board.letter(named("scale", f), width), numbers)
            else:
                self._covariance(f, f)
        self._law(f, board.facts.find(name).written)

    def _is_asked(self, name: Named) -> bool:
        return any(q.kind == "posterior" and q.arguments == name.arguments for q in self.posterior.model.questions)

    def _numbers(self, f: Expr) -> tuple[Expr, Expr]:
        """A linear function's centre and width, for a calculator."""
        form, board = self.posterior.form(f), self.board
        width = board.read(self.posterior.width(form))
        return board.decimals([lift(self.system.centre(form))], beside=width)[0], board.decimals([width])[0]

    def _quantiles(self, name: Named, f: Expr, level: Expr) -> None:
        board, df, (centre, width) = self.board, self.system.df, self._numbers(f)
        tail = max(level, 1 - level) if name.head == "quantile" else (1 + level) / 2
        shown = short_decimal(tail) or tail
        letter = indexed(Symbol("t"), written(df), shown) if df else indexed(Symbol("z"), shown)
        critical = board.letter(letter, standard_quantile(tail, df))
        margins = [mul(score, width) for score in (critical, board.decimal_of(critical))]
        if name.head == "quantile":
            board.equation(name, *((add if level > S.Half else subtract)(centre, margin) for margin in margins))
        else:
            for side, end in ((subtract, 1 - tail), (add, tail)):
                board.line(self._line("quantile", f, end), *(side(centre, margin) for margin in margins), ends=False)
            steps = [Step(Rule.ALGEBRA, name, Relation.EQUAL, infix(centre, "±", margin)) for margin in margins]
            reason = "the density is symmetric" * (name.head == "hdi")
            board.show([*steps, *board.sheet.results[name].steps[1:]], reason=reason)
        standard = ("Student's t with ", written(df), " degrees of freedom.") if df else ("the standard normal.",)
        board.say_once("Here ", critical, " is the ", shown, " quantile of ", *standard)

    def _by_reduction(self, question: Question, answer: StatedAnswer) -> None:
        board, posterior, scale = self.board, self.posterior, self.system.laws.scale
        f = posterior.reduced(question)[1]
        if scale and f == scale.symbol:
            board.has(("scale", posterior))
            if question.kind == "posterior" and abs(self.system.laws.power) == 1 and question.arguments == (f,):
                board.known[answer.name] = board.known["scale", posterior]
            elif not board.attempt(partial(self._of_the_scale, question, answer.name)):
                self._result(question, answer)
            return
        self._marginal(f)
        self._result(question, answer)

    def _of_the_scale(self, question: Question, name: Named) -> None:
        """The mean or the mode of the variance or the precision, from its family."""
        system, board = self.system, self.board
        shift = {("mean", 1): -1, ("mode", 1): 1, ("mean", -1): 0, ("mode", -1): -1}.get(
            (question.kind, system.laws.power)
        )
        if shift is None or system.shape + shift <= 0:
            raise Unfit
        values = system.shape, system.rate
        letters = [self.posterior.number(head, value) for head, value in zip(("shape", "rate"), values, strict=True)]
        pairs = ((add(a, S(shift)) if shift else a, b) for a, b in (letters, map(board.figure, values)))
        board.equation(name, *(ratio(*pair[:: -system.laws.power]) for pair in pairs))

    def _standardised(self, name: Named, quantity: OneQuantity) -> None:
        """The probability that a linear function lies on one side of a number, or between two."""
        self._marginal(quantity.shown)
        board, (centre, width) = self.board, self._numbers(quantity.shown)
        scores = [None if end is None else ratio(subtract(end, centre), width) for end in quantity.ends() or ()]
        worked = [None if z is None else board.decimals([board.read(z)])[0] for z in scores]
        with board.explaining_functions():
            board.equation(name, *(standard_area(lo, hi, self.system.df) for lo, hi in (scores, worked)))

    def _density(self, name: Named, f: Expr, at: Expr) -> None:
        self._marginal(f)
        board, found = self.board, self.posterior.marginal(self.posterior.form(f))
        numbers = law(found.family, [board.number(board.read(x)) for x in found.arguments], found.keywords)
        with board.explaining_functions():
            board.equation(name, density_of(numbers, [written(self.system.laws.number(at))]))

    def _bayes_factor(self, name: Named) -> None:
        board, formula = self.board, self.board.sheet.results[name].steps[0].after
        chances = [odds.args[0] for odds in formula.args]
        for chance in chances:
            if not board.has(chance):
                board.equation(chance)
        odds = [board.number(board.read(each)) for each in formula.args]
        board.tell("The Bayes factor is the odds after the data, {}, over those before.", formula.args[0])
        board.equation(name, ratio(*odds))
