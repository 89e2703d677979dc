"""The working for a sum of independent variables: one convolution for each term, as counts where all are alike."""

from collections.abc import Callable, Sequence
from functools import cache

from sympy import Add, Expr, Integer, S

from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.pages.narration import DOTS, Narration, abridged, with_dots
from symbayes.solver.elimination.pages.weights import Column, is_tabled, show_weights
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.elimination.tables import CellKind
from symbayes.solver.pages.worksheet import listing
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import DATA, add, compare, mul, named, ratio, subtract
from symbayes.steps.outline import Text

_MOST_COLUMNS, _MOST_PRODUCTS = 6, 2_000


def show_means(story: Narration, record: EliminationRecord) -> None:
    """The mean of a long sum, with that of its first term worked out."""
    whole, first = (story.entries.total(result) for result in record.results[:2])
    story.board.say("The mean of a sum is the sum of the means, whether or not its terms are independent.", joins=False)
    story.board.say("For each term, multiply it into the joint probability, and sum out every variable.")
    if story.given:
        story.board.say("Divide by ", named("P", *story.given), ", which is the same sum without the term.")
    story.equation(named("mean", record.terms[0], given=story.given), ratio(first, whole) if story.given else first)
    story.board.say(f"The other {len(record.terms) - 1:,} terms go the same way. Add them all up.", joins=False)


class SumWorking:
    """`totals[k]` is the sum of the first k + 1 `terms`, so that the first is a term itself."""

    def __init__(self, story: Narration, terms: Sequence[int], totals: Sequence[int]) -> None:
        self._story, self._board, self._terms, self._totals = story, story.board, terms, totals
        letter, self._priors = story.board.free_symbol, story.network.priors
        self._k, self._s, self._v = letter("k", "j", "n"), letter("s", "u", "z"), letter("v", "w", "y")
        self._total = letter(*(c for c in "TUV" if c != story.symbols[totals[-1]].name[0]))
        self._term, self._rest = letter("X", "Y", "Z"), letter("R", "Q").name
        tables = [factor.table for factor in (*(self._priors[x] for x in terms), *story.network.evidence)]
        self._is_counted = all(t and t.kind is CellKind.WHOLES and set(t.cells) <= {0, 1} for t in tables)
        story.entries.keeps_denominators = self._is_counted
        self._forward, self._backward = cache(self._sum_to), cache(self._rest_after)

    @classmethod
    def of(cls, story: Narration, record: EliminationRecord) -> "SumWorking | None":
        """For a question about the sum or one of its terms, where all the data are about the sum."""
        network, declarations = story.network, story.network.declarations
        used = {factor.variable for factor in record.factors}
        found = [(x, formula) for x, formula in declarations.partial_sums.items() if x in used]
        if len(found) != 1 or type(found[0][1]) is not Add or len(record.results) > 1 or record.is_joint_mode:
            return None
        last, terms = declarations.number[found[0][0]], [declarations.number.get(x, -1) for x in found[0][1].args]
        if len(set(terms)) < len(terms) or any(
            x not in network.sizes or network.priors[x].scope != (x,) for x in terms
        ):
            return None
        asked = [(), (last,), *((x,) for x in terms if len(terms) <= _MOST_COLUMNS and network.evidence)]
        if record.results[0].axes not in asked or any(factor.scope != (last,) for factor in network.evidence):
            return None
        return cls(story, terms, [terms[0], *range(last - len(terms) + 2, last + 1)])

    def show(self, record: EliminationRecord) -> None:
        story, board, axes, count = self._story, self._board, record.results[0].axes, len(self._terms)
        if not board.has(key := (self._totals[-1], "totals")):
            names = story.subject(self._totals[-1])
            board.say("Take the terms of ", names, " one at a time.", joins=False)
            term, total = indexed(self._term, self._k), indexed(self._total, self._k)
            board.say("Write ", term, " for term number ", self._k, ", and ", total, " for the sum up to it.")
            board.known[key] = len(board.blocks) - 1
        if axes and axes[0] in self._terms:
            return self._one_term(record, self._terms.index(axes[0]))
        is_whole = self._convolutions(count)
        if is_tabled(record) and (story.given or not is_whole):
            columns: list[Column] = []
            if story.given and count <= _MOST_COLUMNS:
                columns = [(("Prior",), self._forward(count - 1)), (("Likelihood",), self._backward(count - 1))]
            show_weights(story, record, columns)
        elif is_tabled(record):
            board.known[record.results[0], "weights"] = len(board.blocks) - 1
        return None

    def _sum_to(self, k: int) -> Factor:
        if not k:
            return self._priors[self._terms[0]]
        inputs = [self._forward(k - 1), self._priors[self._terms[k]], self._priors[self._totals[k]]]
        return self._story.plan.message(inputs, [self._totals[k - 1], self._terms[k]])

    def _rest_after(self, k: int) -> Factor:
        if k == len(self._terms) - 1:
            return self._story.plan.product(self._story.network.evidence)
        inputs = [self._priors[self._terms[k + 1]], self._backward(k + 1), self._priors[self._totals[k + 1]]]
        return self._story.plan.message(inputs, [self._totals[k + 1], self._terms[k + 1]])

    def _chance(self, k: Expr, at: Expr) -> Expr:
        return named("P", compare(indexed(self._total, k), "=", at))

    def _of_term(self, k: Expr) -> Expr:
        return named("P", compare(indexed(self._term, k), "=", self._v))

    def _convolutions(self, count: int) -> bool:
        """The distributions of the first sums. True if the table has every value of the last."""
        story, (k, s, v), shown = self._story, (self._k, self._s, self._v), min(count, _MOST_COLUMNS)
        shown = shown if shown == count else _MOST_COLUMNS // 2
        is_whole = shown == len(self._terms) and story.network.sizes[self._totals[-1]] <= story.extent.times
        if self._board.has(key := (self._totals[count - 1], "convolutions")):
            return is_whole
        if not self._board.has("convolution"):
            self._board.say("The terms are independent, so each sum's distribution is a convolution:")
            earlier = self._chance(subtract(k, S.One), subtract(s, v))
            story.equation(self._chance(k, s), over("∑", mul(earlier, self._of_term(k)), v))
            self._board.known["convolution"] = len(self._board.blocks) - 1
        self._example(1, self._forward(1), self._forward(0), self._chance)
        names = [indexed(self._total, Integer(n + 1)) for n in range(shown)]
        self._table(names, [self._forward(n) for n in range(shown)], "the ways to reach each sum")
        if shown < count:
            self._board.say(f"The other {count - shown:,} terms go the same way.")
        self._board.known[key] = len(self._board.blocks) - 1
        return is_whole

    def _one_term(self, record: EliminationRecord, place: int) -> None:
        story, board, (k, s, v), count = self._story, self._board, (self._k, self._s, self._v), len(self._terms)

        def rest(n: Expr, at: Expr) -> Expr:
            return named(self._rest, at, sub=[n])

        known, own = compare(indexed(self._total, k), "=", s), Integer(place + 1)
        board.say(
            "Let ",
            rest(k, s),
            " be the probability of ",
            *listing(["the data" if part is DATA else part for part in story.given]),
            " when ",
            known,
            ".",
        )
        board.say("It is known for the whole sum, and each earlier one follows from the next:")
        after = add(k, S.One)
        story.equation(rest(k, s), over("∑", mul(self._of_term(after), rest(after, add(s, v))), v))
        if place < count - 1:
            self._example(count - 2, self._backward(count - 2), self._priors[self._terms[-1]], rest)
        later = range(count - 1, place - 1, -1)
        self._table(
            [named(self._rest, sub=[Integer(n + 1)]) for n in later],
            [*map(self._backward, later)],
            "the ways to finish from each sum",
        )
        likelihood = self._backward(0) if not place else None
        if likelihood is None:
            if place > 1:
                self._convolutions(place)
            inputs = [self._forward(place - 1), self._backward(place), self._priors[self._totals[place]]]
            likelihood = story.plan.message(inputs, [self._totals[place - 1], self._totals[place]])
            terms = mul(self._chance(Integer(place), s), rest(own, add(s, v)))
            board.say("The likelihood of ", compare(indexed(self._term, own), "=", v), " is ", over("∑", terms, s), ".")
        heading: Text = ("Likelihood",) if place else (named(self._rest, sub=[own]),)
        show_weights(story, record, [(("Prior",), self._priors[self._terms[place]]), (heading, likelihood)])

    def _example(self, k: int, message: Factor, first: Factor, name: Callable[[Expr, Expr], Expr]) -> None:
        """The arithmetic for an entry that has a few terms, less those that are 0."""
        story, (x,) = self._story, message.axes
        if story.network.sizes[message.removed[0]] * story.network.sizes[message.removed[1]] > _MOST_PRODUCTS:
            return
        likeliest = story.entries.likeliest(message, story.network.sizes[x])
        place = sorted(likeliest)[min(2, len(likeliest) - 1)]
        inputs = sorted(message.inputs, key=lambda each: each is not first)
        inputs = [each for each in inputs if len(each.axes) == 1]
        terms = [
            [term[each] for each in inputs]
            for term in story.entries.terms(message, place)
            if S.Zero not in term.values()
        ]
        products = with_dots([mul(*term) for term in terms], story.extent.terms)
        story.equation(
            name(Integer(k + 1), story.value(x, place)), add(*products), *story.entries.cells(message, [place])
        )

    def _table(self, names: Sequence[Expr], tables: Sequence[Factor], counted: str) -> None:
        """Each sum's table, at every value that has some weight."""
        story, domains = self._story, self._story.network.domains
        places = [{domains[t.axes[0]][n]: n for n in story.entries.likeliest(t, story.entries.size(t))} for t in tables]
        values = list(abridged(sorted(set().union(*places)), story.extent.times, ends=8))
        columns, footer = list[dict[object, Expr]](), list[Text]([("Out of",)] * self._is_counted)
        for table, own in zip(tables, places, strict=True):
            kept = [at for at in values if at in own]
            positions = [own[at] for at in kept]
            if self._is_counted:
                numbers, whole = story.entries.counts(table, positions)
                footer.append((whole,))
            else:
                numbers = story.entries.cells(table, positions)
            columns.append(dict(zip(kept, numbers, strict=True)))
        if self._is_counted:
            self._board.say(f"All outcomes are equally likely, so the table counts {counted}.")
        rows: list[list[Text]] = [
            [(DOTS,)] * (len(names) + 1)
            if at is None
            else [(written(at),), *((c[at],) if at in c else () for c in columns)]
            for at in values
        ]
        grid: list[Sequence[Text]] = [[(self._s,), *((name,) for name in names)], *rows, *[footer] * bool(footer)]
        header, *lines = zip(*grid, strict=True) if self._is_counted else grid  # counts are short enough to run across
        story.table(header, lines)
