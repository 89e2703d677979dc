"""The end of a question's working: the table of weights for what is asked, and the answer that is read from it."""

from collections.abc import Sequence
from functools import partial

from sympy import Expr, S, Symbol

from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.pages.narration import DOTS, FULL, Narration, is_rounded, run_of, with_dots
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Unfit, size
from symbayes.solver.short.notation import name_by_level
from symbayes.steps.display import infix, over
from symbayes.steps.nodes import Listing, Ratio, Weighted, add, compare, mul, named, node, power, ratio, subtract, walk
from symbayes.steps.outline import Text
from symbayes.steps.step import Relation, Rule, Step

Column = tuple[Text, Factor]
_MOST_COLUMNS, _MOST_LIKELIEST, _MOST_IN_A_LINE, _LONGEST_EXACT = 3, 8, 6, 10**40
_MOST_PARTS = 80
_MOST_CELLS = 250_000  # to go through a larger table again would cost more than its answer did
_WIDEST_HEADINGS = 40
_OF_EVENTS = ("P", "density", "odds", "bayes_factor")
_BY_THE_TABLE = {
    "mode": "the greatest probability",
    "median": "where the running total reaches 1/2",
    "quantile": "where the running total reaches that level",
    "interval": "adding up every row in order",
    "hdi": "the likeliest values",
}


def is_tabled(record: EliminationRecord) -> bool:
    """Whether the answer is read from one table, over what is asked."""
    return len(record.results_of(0)) == 1 and bool(record.results[0].axes)


def show_weights(
    story: Narration,
    record: EliminationRecord,
    columns: Sequence[Column] | None = None,
    heading: Text = (),
    beside: Sequence[tuple[Text, list[Expr]]] = (),
) -> None:
    """Each value of what is asked, with its weight and its share of the total. `columns` multiply to the weight.

    `heading` names the weight if there are none. `beside` has further columns, for the rows that are shown.
    """
    board, entries, factor = story.board, story.entries, record.results[0]
    if board.has((factor, "weights")):
        return
    if entries.size(factor) > _MOST_CELLS:
        raise Unfit
    places = rows_shown(story, record)
    asked = list(map(story.subject, factor.axes))
    if not beside:
        is_last = columns is None and bool(factor.inputs and story.numbers)
        board.say("That leaves only " if is_last else "Now take ", *listing(asked), ".", joins=False)
    if columns is None:
        columns = _columns(story, factor)
    keys = [entries.key(factor, place) for place in places]
    header: list[Text] = [*((x,) for x in asked), *(name for name, _ in (*beside, *columns))]
    cells = [[story.value(x, key[x]) for key in keys] for x in factor.axes] + [own for _, own in beside]
    cells += [entries.cells(each, [entries.position(each, key) for key in keys]) for _, each in columns]
    header.append(("Product",) if columns[1:] else heading or (named("P", *asked, *story.given),))
    cells.append(entries.cells(factor, places))
    footer: list[Text] = [("Total",), *[()] * (len(header) - 2), (entries.total(factor),)]
    if story.given:
        header.append(("Posterior",))
        cells.append(entries.shares(factor, places))
        footer.append((S.One,))
    evidence = named("P", *story.given)
    if columns[1:]:
        board.say("Multiply", *(", and divide by the total, which is ", evidence) * bool(story.given), ".")
    elif story.given:
        board.say("Divide by the total, which is ", evidence, ".")
    if (count := entries.size(factor)) > len(places):
        board.say(f"Of the table's {count:,} rows, these are the likeliest", *_and_asked(story, record, places), ".")
        board.say("The total is over them all.")
    story.table(header, [[(cell,) for cell in row] for row in zip(*cells, strict=True)], footer)
    board.known[factor, "weights"] = board.known[entries.evaluation, "total"] = len(board.blocks) - 1


def _and_asked(story: Narration, record: EliminationRecord, places: Sequence[int]) -> Text:
    likeliest = story.entries.likeliest(record.results[0], len(places))
    return () if set(places) == set(likeliest) else (" and those asked about",)


def rows_shown(story: Narration, record: EliminationRecord) -> list[int]:
    factor, most = record.results[0], story.extent.rows
    if (count := story.entries.size(factor)) <= most:
        return list(range(count))
    asked = (
        _places_of(record, True)
        if record.question.kind in _OF_EVENTS and set(record.variables).isdisjoint(story.network.ranges)
        else []
    )
    likeliest = story.entries.likeliest(factor, most if story.extent is FULL else _MOST_LIKELIEST)
    return sorted({*likeliest, *(asked if len(asked) <= _MOST_COLUMNS else ())})


def _places_of(record: EliminationRecord, truth: bool, result: int = 0) -> list[int]:
    return [place for place, value in enumerate(record.values(result)) if bool(value) is truth]


def _columns(story: Narration, factor: Factor) -> list[Column]:
    """The factors of a last product. Where they are many, all but a variable's own prior make one column."""
    if factor.removed or len(factor.inputs) < 2:
        return []
    priors = [each for each in factor.inputs if any(each is story.network.priors[x] for x in factor.axes)]
    others = [each for each in factor.inputs if each not in priors]
    if len(priors) == len(factor.axes) == 1 and all(each.name.head != "m" for each in others):
        return [(("Prior",), priors[0]), (("Likelihood",), story.plan.product(others))]
    names = [story.name(each) for each in factor.inputs]
    if len(names) <= _MOST_COLUMNS and sum(map(_letters, names)) <= _WIDEST_HEADINGS:
        return [((name,), each) for name, each in zip(names, factor.inputs, strict=True)]
    story.board.say("The factors that are left are ", *story.extent.some(names), ".")
    if len(names) <= _MOST_COLUMNS:
        return [((word,), each) for word, each in zip(("First", "Second", "Third"), factor.inputs, strict=False)]
    return [(("First",), factor.inputs[0]), (("The others",), story.plan.product(factor.inputs[1:]))]


def _letters(name: Expr) -> int:
    return sum(len(part.name) + 2 for part in walk(name) if part.is_Symbol)


def show_answer(stories: Sequence[Narration], record: EliminationRecord, has_working: bool, reason: str = "") -> None:
    """The last line: from the table to the value, or the value alone."""
    story, kind, name = stories[0], record.question.kind, record.answer.name
    name_by_level(story.board, name)
    if record.is_by_reduction:
        _from_a_formula(story, record, has_working)
        return
    if kind == "posterior":
        if not (has_working and story.board.has((record.results[0], "weights")) and _is_its_axis(story, record)):
            story.board.attempt(partial(_posterior, story, record))
        return
    if kind == "mode" and name.arguments[1:]:
        story.board.notation[name] = named("mode", run_of(name.arguments), given=name.given)
    sides = list[Expr]()
    if has_working:
        story.board.attempt(lambda: sides.extend(_sides(stories, record)))
    _conclude(story, record, sides, _BY_THE_TABLE.get(kind, "") if has_working and is_tabled(record) else reason)


def _from_a_formula(story: Narration, record: EliminationRecord, has_working: bool) -> None:
    """The posterior of one variable up to a constant, and then the answer."""
    board, answer, posterior = story.board, record.answer, record.line[0].after
    x, (kernel, lo, hi) = story.symbols[record.results[0].scope[0]], posterior.arguments
    density = named("P" if posterior.family == "Mass" else "f", x, given=story.given)
    if has_working and not board.has(density):
        board.say("What is left is a function of ", x, " alone, from ", lo, " to ", hi, ".", joins=False)
        is_short = size(kernel) <= _MOST_PARTS
        if is_short and all(abs(part.p) < _LONGEST_EXACT for part in walk(kernel) if part.is_Rational):
            board.show([Step(Rule.PROPORTION, density, Relation.PROPORTIONAL, kernel)])
    if answer.family is not None:
        left = infix(x, "|", node(Listing, *story.given)) if story.given else x
        board.show([Step(Rule.FAMILY, left, Relation.DISTRIBUTED, answer.family)])
    elif record.question.kind != "posterior":
        _conclude(story, record, [], "")
    elif answer.exact is not None and size(answer.exact) <= _MOST_PARTS:
        story.equation(density, answer.exact)
    else:
        board.say("The posterior of ", x, " is that function over its total. Its formula is too long to print.")


def _is_its_axis(story: Narration, record: EliminationRecord) -> bool:
    return [story.symbols[x] for x in record.results[0].axes] == [record.subject]


def _conclude(story: Narration, record: EliminationRecord, sides: Sequence[Expr], reason: str) -> None:
    """The exact value is left out if it is long, or if the line has already gone over to decimals."""
    answer, numerals = record.answer, story.board.numerals
    exact, decimal, is_about = answer.exact, answer.decimal, any(map(is_rounded, sides))
    steps = [Step(Rule.ALGEBRA, answer.name, Relation.EQUAL, side) for side in sides]
    if exact is not None:
        numbers = [part for part in walk(exact) if part.is_Rational]
        is_whole = all(part.is_Integer for part in numbers) and not exact.is_Pow
        is_wanted = numerals.numbers == "fractions" or (
            story.extent is FULL and all(n.q < _LONGEST_EXACT for n in numbers)
        )
        is_short = (
            is_whole or numerals.prints_as_decimal(exact) or (numerals.is_short(exact, is_answer=True) and not is_about)
        )
        if decimal is None or is_wanted or is_short:
            steps.append(Step(Rule.ALGEBRA, answer.name, Relation.EQUAL, exact))
            is_plain = numerals.prints_as_decimal(exact) or (
                is_whole and type(exact) is not Ratio and not exact.is_Function
            )
            decimal = None if is_plain else decimal
    if decimal is not None:
        relation = Relation.APPROXIMATE if record.is_by_reduction else record.line[-1].relation
        steps.append(Step(Rule.ENCLOSURE, answer.name, relation, decimal))
    is_about = False
    for place, step in enumerate(steps):
        is_about = is_about or (place < len(sides) and is_rounded(step.after))
        steps[place] = step._replace(relation=Relation.APPROXIMATE) if is_about else step
    story.board.show(steps, reason=reason)


def _sides(stories: Sequence[Narration], record: EliminationRecord) -> list[Expr]:
    story, kind, factor = stories[0], record.question.kind, record.results[0]
    entries, own = story.entries, record.results_of(0)
    if entries.size(factor) > _MOST_CELLS:
        raise Unfit
    if record.terms:
        return [add(*with_dots([named("mean", term, given=story.given) for term in record.terms], 3))]
    if own[1:]:
        return _of_integrals(story, record, own)
    if kind in ("P", "density"):
        part = _sum(story, factor, _places_of(record, True))
        return [ratio(part, entries.total(factor)) if story.given else part]
    if kind in ("odds", "bayes_factor"):
        odds = [
            ratio(*(each.entries.total(record.results[n], _places_of(record, truth, n)) for truth in (True, False)))
            for n, each in enumerate(stories)
        ]
        if odds[1:]:
            story.board.say(
                "Divide the odds in this table by those that the same steps give with no data.", joins=False
            )
        return [ratio(*odds) if odds[1:] else odds[0]]
    if kind == "evidence":
        totals = [each.entries.total(result) for each, result in zip(stories, record.results, strict=True)]
        return [ratio(*totals)] if totals[1:] else []
    if kind in ("mean", "variance", "sd") and factor.axes:
        return _of_a_moment(story, record)
    return []


def _sum(story: Narration, factor: Factor, places: Sequence[int]) -> Expr:
    if 0 < len(places) <= _MOST_COLUMNS + 1:
        return add(*story.entries.cells(factor, places))
    if places:
        story.board.say(f"Add up the {len(places):,} rows in which the event holds.", joins=False)
    return story.entries.total(factor, places)


def _of_a_moment(story: Narration, record: EliminationRecord) -> list[Expr]:
    factor, kind, (subject,) = record.results[0], record.question.kind, record.question.arguments
    axes = list(map(story.subject, factor.axes))
    chance, values = named("P", *axes, given=story.given), record.values(0)
    mean = named("mean", subject, given=story.given)
    if axes[1:] or type(axes[0]) is not Symbol or not _is_its_axis(story, record):
        axes = [x := story.board.free_symbol("x", "v", "z")]
        subject, chance = x, named("P", compare(subject, "=", x), given=story.given)

    if kind != "mean":
        variance = over("∑", mul(power(subtract(subject, mean), S(2)), chance), *axes)
        return [variance if kind == "variance" else power(variance, S.Half)]
    is_few = len(values) <= _MOST_IN_A_LINE
    places = range(len(values)) if is_few else sorted(story.entries.likeliest(factor, 2))
    shares = story.entries.shares(factor, places)
    terms = [mul(written(values[place]), share) for place, share in zip(places, shares, strict=True)]
    return [over("∑", mul(subject, chance), *axes), add(*terms) if is_few else add(DOTS, *terms, DOTS)]


def _of_integrals(story: Narration, record: EliminationRecord, results: Sequence[Factor]) -> list[Expr]:
    """The results are the total weight, and that with the subject and with its square as a further factor."""
    kind = record.question.kind

    def formula(whole: Expr, first: Expr, second: Expr = S.Zero) -> Expr:
        if kind in ("P", "mean"):
            return ratio(first, whole)
        if kind == "odds":
            return ratio(first, subtract(whole, first))
        variance = subtract(ratio(second, whole), power(ratio(first, whole), S(2)))
        return variance if kind == "variance" else power(variance, S.Half)

    if kind == "bayes_factor":
        raise Unfit
    in_letters = [formula(*map(story.name, results))] if story.numbers.keys() >= set(results) else []
    return [*in_letters, formula(*map(story.entries.total, results))]


def _posterior(story: Narration, record: EliminationRecord) -> None:
    """A distribution in one line, or its likeliest values if it has many."""
    factor, (subject,), board = record.results[0], record.question.arguments, story.board
    values, name = record.values(0), named("P", subject, given=record.answer.name.given)
    groups: dict[object, list[int]] = {}
    for place, value in enumerate(values):
        groups.setdefault(value, []).append(place)
    if len(groups) < len(values):  # several rows for one value
        kept = list(groups.items())[: story.extent.rows]
        whole = story.entries.total(factor)
        parts = [story.entries.total(factor, places) for _, places in kept]
        pairs = [(written(at), ratio(p, whole) if story.given else p) for (at, _), p in zip(kept, parts, strict=True)]
        pairs = _as_answered(story, record) or pairs
    else:
        places = rows_shown(story, record)
        is_its_axis = _is_its_axis(story, record)
        own = [story.value(factor.axes[0], n) if is_its_axis else written(values[n]) for n in places]
        pairs = list(zip(own, story.entries.shares(factor, places), strict=True))
    if len(pairs) <= _MOST_IN_A_LINE and len(groups) <= _MOST_IN_A_LINE:
        return story.equation(name, node(Listing, *(node(Weighted, *pair) for pair in pairs)))
    if len(groups) > story.extent.rows:
        board.say("These are some of the ", f"{len(groups):,} values of ", *listing([subject]), ".", joins=False)
    return story.table([(subject,), (name,)], [[(at,), (chance,)] for at, chance in pairs])


def _as_answered(story: Narration, record: EliminationRecord) -> list[tuple[Expr, Expr]]:
    """The answer's own table, if its numbers are short."""
    pairs = [entry.args for entry in record.line[0].after.arguments][: story.extent.rows]
    return pairs if all(is_rounded(p) or story.board.numerals.is_short(p) for _, p in pairs) else []
