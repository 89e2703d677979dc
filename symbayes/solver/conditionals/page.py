"""The page of some full conditionals: the model, and for each variable its factors, their kernel and its family."""

from collections.abc import Iterator, Sequence

from sympy import Expr, Integer, S, Symbol

from symbayes.algebra.reading import read
from symbayes.model.blanket import JointTerms, Term
from symbayes.model.events import Mentions
from symbayes.model.indicators import indicator
from symbayes.solver.conditionals.derive import Alike, Item
from symbayes.solver.conditionals.kernels import Form, LikeFactors
from symbayes.solver.conditionals.patterns import Letters, item_of
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, size
from symbayes.solver.short.statement import book_law
from symbayes.steps.display import Over, indexed, infix, over
from symbayes.steps.nodes import Cases, Listing, Word, add, compare, mul, named, node, substitute, symbols_in, walk
from symbayes.steps.outline import Heading, Text
from symbayes.steps.step import Relation, Rule, Step
from symbayes.writing.writer import write

_BY_ITS_TOTAL = "No standard family was found for this. Each value's probability is this over its total for all values."
_BY_METROPOLIS = "No standard family was found for this kernel. A Metropolis or slice step needs no more than it."
REST = Word("rest")
_LONGEST, _LONG_NUMBER, _MOST_GIVEN, _MOST_LISTED = 60, 10**6, 4, 12


class ConditionalPage:
    def __init__(self, board: Board, letters: Letters, has_working: bool, is_full: bool) -> None:
        self._board, self._letters, self._has_working, self._is_full = board, letters, has_working, is_full
        self._mentions, self._listed = Mentions(board.graph.model), set[Expr]()

    def introduce(self) -> None:
        self._board.say(
            "A full conditional is a variable's distribution given the rest: the data and all the other variables.",
            " It is proportional to the factors of the joint distribution that mention that variable."
            * self._has_working,
            joins=False,
        )

    def _print(self, expr: Expr) -> Expr:
        """With a book's letters for the stand-ins, and I(A) for an indicator."""
        expr = substitute(expr, self._letters.of)
        ones = {part: part.args[0].args[1] for part in walk(expr) if type(part) is Cases and part.args[0].args}
        ones = {part: named("I", event) for part, event in ones.items() if part == indicator(event)}
        if ones:
            self._board.say_once("Here ", named("I", Symbol("A")), " is 1 if ", Symbol("A"), " holds, and otherwise 0.")
        return substitute(expr, ones)

    def _chain(self, left: Expr, *links: tuple[Relation, Expr], given: Sequence[Expr] = (), reason: str = "") -> None:
        steps = list[Step]()
        for relation, side in dict.fromkeys((relation, self._print(side)) for relation, side in links):
            steps.append(Step(Rule.PROPORTION, steps[-1].after if steps else self._print(left), relation, side))
        self._board.show(steps, given=[self._print(event) for event in given], reason=reason)

    def show(self, found: Alike, items: Sequence[Item], joint: JointTerms, is_worked: bool) -> None:
        board, x = self._board, self._print(found.x)
        which: Text = () if found.letter is None else (", for ", self._range(found))
        board.blocks.append(Heading(board.text(("The full conditional of ", x, *which)), 2))
        is_mass = bool(found.values) or joint.region.ranges[joint.unknowns[items[0].x].components[0]].integer
        density, is_worked = named("P" if is_mass else "f", found.x, given=[REST]), is_worked and self._has_working
        names = mul(*(self._factor_name(group, terms, found) for group, terms in found.groups))
        kernels = [] if found.values else [mul(*(form.shown for form in found.by_factors)), found.kernel.shown]
        if sides := [names, *kernels] if is_worked else [] if found.family else kernels[-1:]:
            self._chain(
                density, *((Relation.PROPORTIONAL, side) for side in sides), given=list(_bounds(found, is_mass))
            )
        self._list_the_unnamed(found)
        if found.values:
            self._weights(found, items)
        elif found.family is None or any(item.family is None for item in items):
            board.say(_BY_ITS_TOTAL if is_mass else _BY_METROPOLIS, joins=False)
        else:
            self._family(found, items, is_worked)

    def _range(self, found: Alike) -> Expr:
        numbers = [(item_of(blanket.x) or ("", 0))[1] for blanket in found.blankets]
        is_a_run = numbers == [*range(numbers[0], numbers[-1] + 1)] and len(numbers) > 3
        listed = [Integer(numbers[0]), Word("…"), Integer(numbers[-1])] if is_a_run else map(Integer, numbers)
        return compare(found.letter, "=", node(Listing, *listed))

    def _factor_name(self, group: LikeFactors, terms: Sequence[Term | None], found: Alike) -> Expr:
        """f(yᵢ | μ, τ), with the letter of the group or of the items in place of an item's number."""
        if (term := terms[0]) is None:
            body = group.pattern.template[0][0]
            return over("∏", body, group.index) if terms[1:] else body
        owner, order = term.owner, list(self._mentions.owner)
        letter = next(iter(symbols_in(group.index))) if terms[1:] else found.letter
        origin = item_of(owner.symbol if terms[1:] else found.blankets[0].x)
        place = next(n for n, factor in enumerate(found.blankets[0].factors) if factor.term is term)
        alike = terms if terms[1:] else [blanket.factors[place].term for blanket in found.blankets]
        others = [self._mentions.parents(other.owner) for other in alike if other]

        def generic(y: Symbol) -> Expr:
            item = item_of(y)
            if not (letter is not None and origin and item) or all(y in own for own in others):
                return y
            return indexed(Symbol(item[0]), add(letter, Integer(gap)) if (gap := item[1] - origin[1]) else letter)

        parents = [generic(y) for y in sorted(self._mentions.parents(owner), key=order.index)]
        given = parents if len(parents) <= _MOST_GIVEN else [*parents[: _MOST_GIVEN - 1], Word("…")]
        is_drawn = bool(terms[1:]) and terms[-1] is not None and terms[-1].owner == owner
        subject = indexed(owner.symbol, letter) if is_drawn else generic(owner.symbol)
        name = named("f", subject, given=given)
        lists = [each for each in self._board.graph.model.symbolic_lists if each.symbol == owner.symbol]
        if lists:
            return over("∏", name, Symbol(lists[0].letter))
        return over("∏", name, group.index) if terms[1:] else name

    def _list_the_unnamed(self, found: Alike) -> None:
        used = {self._letters.of[x] for p in (found.outer, *(g.pattern for g, _ in found.groups)) for x in p.columns}
        for name, column in self._letters.unnamed.items():
            if name in used and name not in self._listed:
                self._listed.add(name)
                shown = column if len(column) <= _MOST_LISTED else (*column[:4], Word("…"), column[-1])
                self._board.say("Here ", name, " is ", node(Listing, *shown), " in turn.", joins=False)

    def _family(self, found: Alike, items: Sequence[Item], is_worked: bool) -> None:
        board, family = self._board, found.family.shown if found.family else S.Zero
        left = infix(found.x, "|", REST)
        if is_worked:
            inner = family.arguments[0] if family.family == "Truncated" else family
            name = _NAMES.get(inner.family, inner.family)
            board.say(
                f"This is {'an' if name[0] in 'aeiou' else 'a'} {name} kernel{', cut off' * (inner is not family)}, so",
                joins=False,
            )
        self._chain(left, (Relation.DISTRIBUTED, book_law(family)))
        if found.letter is None and items[0].family is not None and items[0].family != family:
            totals = [
                compare(self._print(form.shown), "=", value)
                for form in found.sums
                if (value := _value(form)) is not None
            ]
            is_brief = family.has(Over) and len(symbols_in(items[0].family)) == 1
            is_legible = all(abs(n.p) + n.q < _LONG_NUMBER for n in walk(items[0].family) if n.is_Rational)
            if is_legible and (is_brief or (totals and size(items[0].family) <= _LONGEST)):
                board.say(*(("With ", *listing(totals), ",") if totals else ("That is,",)), joins=False)
                self._chain(left, (Relation.DISTRIBUTED, book_law(items[0].family)))
            elif totals:
                board.say("Here ", *listing(totals), ".", joins=False)
        elif found.letter is not None and self._is_full:
            board.table(
                [("Item",), ("Full conditional",)],
                [[(i.x,), (self._print(book_law(i.family)),)] for i in items if i.family],
            )

    def _weights(self, found: Alike, items: Sequence[Item]) -> None:
        board = self._board
        board.say("Put each value in. Its probability is its weight over the total of the weights.", joins=False)
        rows = [[(at,), (self._print(weight),)] for at, weight in zip(found.values, found.weights, strict=False)]
        board.table([(self._print(found.x),), ("Weight",)], rows)
        if len(rows) < len(found.values):
            board.say(f"These are the first {len(rows)} of its {len(found.values):,} values.")


_NAMES = {
    "Normal": "normal",
    "MultivariateNormal": "multivariate normal",
    "InverseGamma": "inverse Gamma",
    "LogNormal": "log-normal",
    "Uniform": "uniform",
    "Exponential": "exponential",
    "NegativeBinomial": "negative binomial",
    "Binomial": "binomial",
    "Geometric": "geometric",
    "StudentT": "Student t",
}


def _value(form: Form) -> Expr | None:
    """A sum of the data alone."""
    return None if symbols_in(form.full) else write(read(form.full))


def _bounds(found: Alike, is_mass: bool) -> Iterator[Expr]:
    for side, end in zip((">=", "<=") if is_mass else "><", found.ends.args, strict=False):
        if not end.is_infinite:
            yield compare(found.x, side, end)
