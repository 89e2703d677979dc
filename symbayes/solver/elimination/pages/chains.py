"""The working for a chain of hidden states: the forward pass, the backward pass, and the likeliest path."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial

from sympy import Expr, Integer, Max, S, Symbol

from symbayes.solver.elimination.chain import HiddenChain
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.pages.graphs import roles_of
from symbayes.solver.elimination.pages.narration import DOTS, Narration, abridged
from symbayes.solver.elimination.pages.weights import is_tabled, show_weights
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.steps.charts import Diagram, GraphNode
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import Listing, Word, add, compare, mul, named, node, ratio, subtract
from symbayes.steps.outline import Text

_MOST_WITH_LIKELIHOODS, _MOST_ACROSS, _MOST_DRAWN = 3, 6, 7


class ChainWorking:
    """Times are places in the chain. Each pass is shown once, for all the questions that need it."""

    def __init__(self, story: Narration, chain: HiddenChain, records: Sequence[EliminationRecord]) -> None:
        self._story, self._board, self._chain, self._records = story, story.board, chain, records
        self._asked = sorted({chain.times[r.results[0].axes[0]] for r in records if self.fits(r) and is_tabled(r)})
        letter, states = story.board.free_symbol, [story.symbols[x] for x in chain.states]
        self._t, self._x, self._u = letter("t", "i", "k"), letter("x", "v", "z"), letter("u", "w", "r")
        self._likelihood, self._alpha = letter("L", "e").name, letter("alpha", "a").name
        self._beta, self._delta = letter("beta", "b").name, letter("delta", "d").name
        self.name, self.labels = chain.numbering()
        self._state = Symbol(self.name) if self.name else letter("X", "Z")
        self._states = states

    def fits(self, record: EliminationRecord) -> bool:
        """Whether a question is about one state, or the data, or the whole path."""
        if len(record.results) > 1:
            return False
        if record.is_joint_mode:
            return list(record.question.arguments) == [self._story.symbols[x] for x in self._chain.states]
        axes = record.results[0].axes
        return record.question.kind == "evidence" or (len(axes) == 1 and axes[0] in self._chain.times)

    def draw(self) -> None:
        """The first states and the last, each above what is seen of it."""
        story, nodes = self._story, list[GraphNode]()
        last: tuple[int, ...] = ()
        roles = roles_of(story, self._records)
        times = abridged(range(len(self._states)), _MOST_DRAWN, self._asked[:1], ends=3)
        for column, time in enumerate(times):
            x = None if time is None else self._states[time]
            own = len(nodes)
            nodes.append(GraphNode(("⋯" if x is None else x,), "gap" if x is None else roles[x], last, (0, column)))
            seen = [] if time is None else [f.variable for f in self._chain.evidence[time] if f.variable]
            if seen:
                nodes.append(
                    GraphNode((node(Listing, *seen[:2]), *[", …"] * bool(seen[2:])), "observed", (own,), (1, column))
                )
            last = (own,)
        self._board.blocks.append(Diagram((), tuple(nodes)))

    def show(self, record: EliminationRecord) -> None:
        chain, board = self._chain, self._board
        self._once("letters", self._letters)
        if record.is_joint_mode:
            return self._once("path", partial(self._path, record))
        self._once("forward", self._forward)
        if not is_tabled(record):
            if chain.last_seen is not None:
                board.say(
                    "The probability of the data is the sum of the last row's ", Symbol(self._alpha), ".", joins=False
                )
            return None
        time = chain.times[record.results[0].axes[0]]
        columns = [((self._at(self._alpha, time),), chain.forward(time))]
        if chain.last_seen is not None and time < chain.last_seen:
            self._once("backward", self._backward)
            columns.append(((self._at(self._beta, time),), chain.backward(time)))
        return show_weights(self._story, record, columns if columns[1:] else [], heading=columns[0][0])

    def _once(self, part: str, write: Callable[[], None]) -> None:
        if not self._board.has((self._chain, part)):
            write()
            self._board.known[self._chain, part] = len(self._board.blocks) - 1

    def _at(self, head: str, time: int | Expr, *value: Expr) -> Expr:
        return named(head, *value, sub=[Integer(self.labels[time]) if isinstance(time, int) else time])

    def _is(self, time: Expr, value: Expr) -> Expr:
        return compare(indexed(self._state, time), "=", value)

    def _seen(self, time: int | Expr, value: Expr) -> list[Expr]:
        return [] if self._chain.last_seen is None else [self._at(self._likelihood, time, value)]

    def _letters(self) -> None:
        board, t, x = self._board, self._t, self._x
        board.say("The states form a chain: each depends only on the one before.", joins=False)
        if not self.name:
            board.say("Call them ", indexed(self._state, t), ", numbered from 1 in order.")
        if self._chain.last_seen is not None:
            likelihood = self._at(self._likelihood, t, x)
            gaps = ", or 1 if there are none" * (not all(self._chain.evidence))
            board.say(
                "Let ", likelihood, " be the likelihood of step ", t, "'s own data when ", self._is(t, x), gaps, "."
            )

    def _forward(self) -> None:
        t, x, has_data = self._t, self._x, self._chain.last_seen is not None
        together = (", together with all the data up to step ", t) if has_data else ()
        self._board.say(
            "Let ", self._at(self._alpha, t, x), " be the probability that ", self._is(t, x), *together, "."
        )
        self._board.say("Each comes from those of the step before:")
        self._recursion(self._alpha, is_maximum=False)
        times = self._rows(len(self._states), self._asked)
        columns = self._likelihoods(times) + self._columns(self._alpha, times, self._chain.forward)
        if has_data:
            columns += self._filtered(times)
        self._table(times, columns)

    def _recursion(self, head: str, is_maximum: bool) -> None:
        """The rule in letters, and then with its numbers for the first steps."""
        story, chain, (t, x, u) = self._story, self._chain, (self._t, self._x, self._u)
        first, before = Integer(self.labels[0]), subtract(t, S.One)
        move = mul(self._at(head, before, u), named("P", self._is(t, x), given=[self._is(before, u)]))
        story.equation(self._at(head, 0, x), mul(*self._seen(0, x), named("P", self._is(first, x))))
        story.equation(self._at(head, t, x), mul(*self._seen(t, x), over("max" if is_maximum else "∑", move, u)))
        if (own := chain.likelihood(0)) is not None:
            for _, place in self._worked([0]):
                (term,) = story.entries.terms(start := chain.forward(0), place)
                self._entry(head, 0, place, mul(term[own], term[chain.moves[0]]), start)
        for time, place in self._worked(range(1, len(chain.states))):
            earlier, move, own = chain.forward(time - 1, is_maximum), chain.moves[time], chain.likelihood(time)
            step = story.plan.message([earlier, move, *filter(None, [own])], [chain.states[time - 1]], is_maximum)
            terms = story.entries.terms(step, place)
            products = [mul(term[earlier], term[move]) for term in terms]
            whole = node(Max, *products) if is_maximum and products[1:] else add(*products)
            self._entry(head, time, place, mul(terms[0][own], whole) if own else whole, step)

    def _worked(self, times: Sequence[int]) -> list[tuple[int, int]]:
        """The first few entries, by time and place, if their arithmetic is short. One alone is the last value's."""
        extent = self._story.extent
        if len(self._values) > extent.terms:
            return []
        if extent.worked_entries == 1:
            return [(times[0], self._size(times[0]) - 1)]
        return [(time, n) for time in times[: extent.worked_entries] for n in range(self._size(time))]

    def _entry(self, head: str, time: int, place: int, arithmetic: Expr, table: Factor) -> None:
        story = self._story
        name = self._at(head, time, story.value(self._chain.states[time], place))
        story.equation(name, arithmetic, *story.entries.cells(table, [place]))

    def _backward(self) -> None:
        story, chain, (t, x, u), last = (
            self._story,
            self._chain,
            (self._t, self._x, self._u),
            self._chain.last_seen or 0,
        )
        after = add(t, S.One)
        self._board.say(
            "An earlier state also needs ", self._at(self._beta, t, x), ", the likelihood of the later data when ",
            self._is(t, x), ". Work backwards from ", compare(self._at(self._beta, last, x), "=", S.One), ":",
            joins=False,
        )  # fmt: skip
        move = named("P", self._is(after, u), given=[self._is(t, x)])
        story.equation(
            self._at(self._beta, t, x), over("∑", mul(move, *self._seen(after, u), self._at(self._beta, after, u)), u)
        )
        earliest = self._asked[0]
        for time, place in self._worked(range(last - 1, earliest - 1, -1)):
            later = [chain.backward(time + 1)] if time + 1 < last else []
            inputs = [chain.moves[time + 1], *filter(None, [chain.likelihood(time + 1)]), *later]
            step = story.plan.message(inputs, [chain.states[time + 1]])
            products = [mul(*(term[each] for each in inputs)) for term in story.entries.terms(step, place)]
            self._entry(self._beta, time, place, add(*products), step)
        places = self._rows(last - earliest, [last - 1 - time for time in self._asked])
        times = [None if place is None else last - 1 - place for place in places]
        self._table(times, self._columns(self._beta, times, chain.backward))

    def _path(self, record: EliminationRecord) -> None:
        board, t, x, delta = self._board, self._t, self._x, self._delta
        together = ", together with the data up to there" * (self._chain.last_seen is not None)
        board.say(
            "For the likeliest path, let ",
            self._at(delta, t, x),
            " be the probability of the best path that ends in",
            joins=False,
        )
        board.say(self._is(t, x), together, ". It takes the greatest term in place of a sum:")
        self._recursion(delta, is_maximum=True)
        times, path = self._rows(len(self._states), ()), record.paths[0]
        columns = [] if board.has((self._chain, "forward")) else self._likelihoods(times)
        columns += self._columns(delta, times, partial(self._chain.forward, is_maximum=True))
        self._table(times, [*columns, (("Path",), [None if time is None else path[time] for time in times])])
        move = named("P", self._is(add(t, S.One), x), given=[self._is(t, self._u)])
        board.say("The path ends in the state whose last ", Symbol(delta), " is greatest. Going back from a state ", x)
        board.say("takes the ", self._u, " that makes ", mul(self._at(delta, t, self._u), move), " greatest.")

    def _rows(self, count: int, kept: Collection[int]) -> list[int | None]:
        near = [time + step for time in [*kept][: self._story.extent.worked_questions] for step in (-1, 0)]
        return list(abridged(range(count), self._story.extent.times, near))

    @cached_property
    def _values(self) -> list[Expr]:
        story = self._story
        distinct = {id(story.network.domains[x]): x for x in reversed(self._chain.states)}.values()
        return list(dict.fromkeys(story.value(x, n) for x in distinct for n in range(story.network.sizes[x])))

    def _by_value(self, time: int, numbers: Sequence[Expr]) -> dict[Expr, Expr]:
        return {self._story.value(self._chain.states[time], n): number for n, number in enumerate(numbers)}

    def _likelihoods(self, times: Sequence[int | None]) -> list[tuple[Text, list[Expr | None]]]:
        if self._chain.last_seen is None:
            return []
        seen: dict[int | None, Expr | None] = {
            time: self._chain.outcome(time) if self._chain.evidence[time] else Word("none")
            for time in times
            if time is not None
        }
        outcomes = [(("Data",), [seen.get(time) for time in times])] if None not in seen.values() else []
        is_narrow = len(self._values) <= _MOST_WITH_LIKELIHOODS
        return outcomes + (self._columns(self._likelihood, times, self._chain.likelihood) if is_narrow else [])

    def _columns(
        self, head: str, times: Sequence[int | None], table_at: Callable[[int], Factor | None]
    ) -> list[tuple[Text, list[Expr | None]]]:
        """One column for each value of the state. Of many values, only the first few and the last have one."""
        values, rows = self._values, list[dict[Expr, Expr]]()
        for time in times:
            table = None if time is None else table_at(time)
            numbers = self._story.entries.cells(table) if table else [S.One] * len(values)
            rows.append({} if time is None else self._by_value(time, numbers[: self._size(time)]))
        return [
            ((DOTS,), [DOTS] * len(rows)) if at is None else ((self._at(head, self._t, at),), [r.get(at) for r in rows])
            for at in abridged(values, _MOST_ACROSS, ends=3)
        ]

    def _size(self, time: int) -> int:
        return self._story.network.sizes[self._chain.states[time]]

    def _filtered(self, times: Sequence[int | None]) -> list[tuple[Text, list[Expr | None]]]:
        """For a state with two values, the probability of the second given the data so far."""
        if len(values := self._values) != 2:
            return []
        shares, forward = self._story.entries.shares, self._chain.forward
        rows = [{} if t is None else self._by_value(t, shares(forward(t), range(self._size(t)))) for t in times]
        alphas, state = [self._at(self._alpha, self._t, at) for at in values], self._is(self._t, values[1])
        self._board.say("The last column is ", ratio(alphas[1], add(*alphas)), ": the probability that ", state)
        self._board.say("given the data so far.")
        return [(("Filtered",), [row.get(values[1]) for row in rows])]

    def _table(self, times: Sequence[int | None], columns: Sequence[tuple[Text, Sequence[Expr | None]]]) -> None:
        rows: list[list[Text]] = [
            [(DOTS,)] * (len(columns) + 1)
            if time is None
            else [(Integer(self.labels[time]),), *(() if own[row] is None else (own[row],) for _, own in columns)]
            for row, time in enumerate(times)
        ]
        self._story.table([(self._t,), *(name for name, _ in columns)], rows)
