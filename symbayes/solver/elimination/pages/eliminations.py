"""The working for a network: its factors, what is dropped, and each variable summed out."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, product
from math import prod

from sympy import Expr, Max, Symbol

from symbayes.model.built_laws import CONDITIONAL
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.pages.narration import DOTS, FULL, Narration, abridged, run_of, with_dots
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Unfit
from symbayes.steps.display import over
from symbayes.steps.nodes import Named, add, compare, integral, mul, named, node, summation
from symbayes.steps.outline import Text

_MOST_ACROSS, _MOST_BESIDE, _MOST_IN_A_PRODUCT, _MOST_IN_A_NAME = 6, 3, 6, 8


def show_eliminations(story: Narration, record: EliminationRecord) -> None:
    """All that leads to a question's results and is not yet on the page. A last product is left to its table."""
    board, results = story.board, record.results_of(0)
    made = [factor for factor in with_inputs(results) if factor.name.head == "m"]
    if not results[1:] and not results[0].removed and results[0].axes:
        made = [message for message in made if message is not results[0]]
    new = [message for message in made if not board.has(message)]
    show_factorisation(story, record)
    if not new:
        return
    is_first = not story.numbers
    if is_first and len(new) > story.extent.worked_steps:  # a step that needs no other may as well come first
        new.insert(0, new.pop(new.index(min(new, key=_awkwardness))))

    for message in new:
        story.name(message)
    if len(new) < len(made):
        board.say("The results above still serve.", joins=False)
    _explain(story, new)
    if results[1:]:
        (subject,), square = record.question.arguments, (", and then its square,") * bool(results[2:])
        board.say("Do this once for the total, and again with ", subject, square, " as a further factor.")

    most = story.extent.worked_steps
    if story.extent is not FULL and (len(new) > most or not is_first):
        most = int(is_first) if len(new) > 2 else 2
    for message in new[:most]:
        _work(story, message)
    if rest := new[most:]:
        _list(story, rest, is_all=not most)
    board.known.update(dict.fromkeys(new, len(board.blocks) - 1))


def _awkwardness(message: Factor) -> tuple[bool, bool, bool]:
    is_later = any(each.name.head == "m" for each in message.inputs)
    return is_later, len(message.inputs) < 2 or not message.removed, len(message.scope) != 1


def show_factorisation(story: Narration, record: EliminationRecord) -> None:
    if not story.board.has(key := frozenset(record.factors)):
        _factorisation(story, record)
        story.board.known[key] = len(story.board.blocks) - 1


def _factorisation(story: Narration, record: EliminationRecord) -> None:

    board, factors = story.board, record.factors
    if is_named := bool(not board.graph.model.questions and record.dropped and record.question.arguments):
        board.say("Ask for the distribution of ", *record.question.arguments, ".", joins=False)
    if dropped := record.dropped:
        they = ("Their probabilities add", "they drop") if dropped[1:] else ("Its probabilities add", "it drops")
        what = "Neither the data nor the question depend" if story.given else "The question does not depend"
        board.say(f"{what} on ", *story.extent.some(dropped), ". {} up to 1, so {} out.".format(*they), joins=is_named)
    if len({x for factor in factors for x in factor.scope}) < 2:
        return
    _define_partial_results(story, factors)
    unknown = [story.symbols[x] for x in sorted({x for factor in factors for x in factor.scope})]
    put_in = ", with the known values put in" * bool(story.given)
    opening = (
        f"The joint probability is a product of {len(factors):,} factors, each a variable given its parents{put_in}"
    )
    is_in_plates = bool(board.graph.model.plates)
    if len(factors) > story.extent.factors and not is_in_plates:
        board.say(opening + ".")
    else:
        names = _product(story, factors, story.extent.factors if not is_in_plates else _MOST_IN_A_NAME)
        board.say(opening + ":")
        story.equation(
            named(
                "P" if all(f.scope == f.axes for f in factors) else "f", run_of(unknown, _MOST_IN_A_NAME), *story.given
            ),
            mul(*names),
        )
    laws = story.network.declarations.laws
    tabled = [f for f in factors if f.variable and laws[_number(story, f.variable)].family == CONDITIONAL]
    if new := [factor for factor in tabled if not board.has(factor)]:
        if sum(map(story.entries.size, new)) <= story.extent.starting_cells:
            board.attempt(partial(_starting_tables, story, new))
        else:
            board.say_once("Their numbers come from the network's tables, which are too many to show here.")


def _number(story: Narration, x: Symbol) -> int:
    return story.network.declarations.number[x]


def _product(story: Narration, factors: Sequence[Factor], most: int) -> list[Expr]:
    """The names of some factors. In a long product, a run of factors from one plate has dots in its middle."""
    if len(factors) <= most:
        return list(map(story.name, factors))
    plate_of = {item: plate.name for plate in story.board.graph.model.plates for item in plate.items}
    runs = (list(run) for _, run in groupby(factors, lambda f: plate_of.get(f.variable, f.name.head)))
    kept = [factor for run in runs for factor in (run if len(run) <= 3 else [run[0], None, run[-1]])]
    return with_dots([DOTS if factor is None else story.name(factor) for factor in kept], 3 * most)


def _define_partial_results(story: Narration, factors: Sequence[Factor]) -> None:
    declarations, owners = story.network.declarations, story.board.graph.structure.owner
    own = [f.variable for f in factors if f.variable and f.variable not in owners and not story.board.has(f.variable)]
    if own:
        shown = list(abridged(own, 6, ends=2))
        said = [
            ("…",) if x is None else (compare(x, "=", *declarations.laws[_number(story, x)].arguments),) for x in shown
        ]
        story.board.say("A long formula is taken one term at a time: ", *joined(said), ".")
        story.board.say("Each of these is certain, given its terms.")
        story.board.known.update(dict.fromkeys(own, len(story.board.blocks) - 1))


def _starting_tables(story: Narration, factors: Sequence[Factor]) -> None:
    """One table for the small factors, with a row for each setting of the parents. Each other factor has a grid."""
    rows, sizes = list[list[Text]](), story.network.sizes
    wide = [factor for factor in factors if any(sizes[x] > _MOST_BESIDE for x in factor.axes)]
    for factor in (factor for factor in factors if factor not in wide):
        cells, name = story.entries.cells(factor), (story.name(factor),)
        if not factor.axes:
            rows.append([name, (), (cells[0],)])
            continue
        own = _number(story, factor.variable)
        own = own if own in factor.axes else factor.axes[-1]
        lines: dict[tuple[Expr, ...], list[Text]] = {}
        for position, cell in enumerate(cells):
            key = story.entries.key(factor, position)
            where = tuple(story.event(x, place) for x, place in key.items() if x != own)
            lines.setdefault(where, []).append((story.value(own, key[own]), ": ", cell))
        for place, (where, entries) in enumerate(lines.items()):
            values = (story.symbols[own], " = ", *_commas(entries))
            rows.append([() if place else name, _commas([(event,) for event in where]), values])
    if any(where for _, where, _ in rows):
        story.table([("Factor",), ("Where",), ("Its values",)], rows)
    elif rows:
        story.table([("Factor",), ("Its values",)], [row[::2] for row in rows])
    for factor in wide:
        across = max((x for x in factor.axes if sizes[x] <= _MOST_ACROSS), key=sizes.__getitem__, default=None)
        _grid(story, factor, story.entries.cells(factor), across, caption=(story.name(factor),))
    story.board.known.update(dict.fromkeys(factors, len(story.board.blocks) - 1))


def _commas(items: Sequence[Text]) -> Text:
    return tuple(part for item in items for part in (", ", *item))[1:]


def _explain(story: Narration, messages: Sequence[Factor]) -> None:
    removed = [x for message in messages if not message.is_maximum for x in message.removed]
    if removed:
        verb = "sum" if story.network.ranges.keys().isdisjoint(removed) else "sum or integrate"
        story.board.say_once(
            "Remove the other variables one at a time. For each, multiply the factors that mention it, and "
            f"{verb} over its values. The result takes the place of those factors."
        )
    if any(message.is_maximum for message in messages):
        story.board.say_once("For a variable whose likeliest value is wanted, take the greatest term, not the sum.")


def _definition(story: Narration, message: Factor) -> Expr:
    ranges, body = story.network.ranges, mul(*_product(story, message.inputs, _MOST_IN_A_PRODUCT))
    for x in (x for x in message.removed if x in ranges):
        (lo, hi), write, is_whole = message.limits[x], story.board.sheet.writer(), ranges[x].integer
        body = (summation if is_whole else integral)(body, story.symbols[x], write(lo), write(hi - int(is_whole)))
    finite = [story.symbols[x] for x in message.removed if x not in ranges]
    return over("max" if message.is_maximum else "∑", body, *finite) if finite else body


def _work(story: Narration, message: Factor) -> None:
    """One step: its rule, the arithmetic of an entry, and its table if that is small."""
    board, count = story.board, story.entries.size(message)
    definition = _definition(story, message)
    is_a_table = message.scope == message.axes
    is_small = count <= story.extent.cells and (len(message.axes) <= _MOST_BESIDE or story.extent is FULL)
    story.equation(story.name(message), definition, reason=f"{count:,} entries" * (not is_small))
    first: list[int] = []
    if is_a_table:
        board.attempt(lambda: first.extend(_arithmetic(story, message)))
    if is_small:
        board.attempt(partial(_table, story, message, first))


def _arithmetic(story: Narration, message: Factor) -> list[int]:
    """Shows the arithmetic of the first few entries that are not 0, and gives their positions."""
    sizes = story.network.sizes
    terms = prod([sizes.get(x, story.extent.terms + 1) for x in message.removed])
    if terms > story.extent.terms or len(message.inputs) > _MOST_IN_A_PRODUCT:
        raise Unfit
    places = sorted(story.entries.likeliest(message, story.entries.size(message)))[: story.extent.worked_entries]
    for place in places:
        products = [mul(*term.values()) for term in story.entries.terms(message, place)]
        whole = node(Max, *products) if message.is_maximum and products[1:] else add(*products)
        name = story.name(message, story.entries.key(message, place))
        story.equation(name, whole, *story.entries.cells(message, [place]))
    return places


def _table(story: Narration, message: Factor, worked: Sequence[int]) -> None:
    """The last variable runs across, if it has few values."""
    cells, axes = story.entries.cells(message), message.axes
    if len(cells) <= 2 or message.scope != message.axes:
        for place in (place for place in range(len(cells)) if place not in worked):
            story.equation(story.name(message, story.entries.key(message, place)), cells[place])
        return
    _grid(story, message, cells, axes[-1] if 1 < story.network.sizes[axes[-1]] <= _MOST_ACROSS else None)


def _grid(story: Narration, factor: Factor, cells: Sequence[Expr], across: int | None, caption: Text = ()) -> None:
    """A factor's cells, with the values of one variable running `across`, or else in one column."""
    sizes, down = story.network.sizes, [x for x in factor.axes if x != across]
    columns = [{}] if across is None else [{across: place} for place in range(sizes[across])]
    is_labelled, rows = across is not None and not caption, list[list[Text]]()
    for places in product(*(range(sizes[x]) for x in down)):
        key = dict(zip(down, places, strict=True))
        own = [(cells[story.entries.position(factor, key | column)],) for column in columns]
        label = [() if rows else (_in_brief(story.name(factor)),)] * is_labelled
        if across is not None or own != [(0,)]:
            rows.append([*label, *((story.value(x, key[x]),) for x in down), *own])
    if len(rows) * len(columns) < len(cells):
        story.board.say("Entries that are 0 are left out.")
    header: list[Text] = [*[()] * is_labelled, *((story.symbols[x],) for x in down)]
    if across is None:
        story.table([*header, (story.name(factor),)], rows)
        return
    header += [(compare(story.symbols[across], "=", story.value(across, 0)),)]
    story.table([*header, *((story.value(across, place),) for place in range(1, len(columns)))], rows, caption=caption)


def _list(story: Narration, messages: Sequence[Factor], is_all: bool) -> None:
    """One row for each step, with its values if they are very few."""
    shown = list(abridged(messages, story.extent.listed_steps, range(len(messages) - 4, len(messages)), ends=3))
    largest = max(message.work for message in messages)
    steps = f"The other {len(messages):,} steps go" if messages[1:] else "The other step goes"
    steps = steps.replace("other ", "") if is_all else steps
    story.board.say(
        f"{steps} the same way" + f", the largest with {largest:,} products" * (largest > 9), ".", joins=False
    )
    if None in shown:
        story.board.say("Only the first and the last are listed.")
    rows: list[list[Text]] = [[(DOTS,)] * 3 if each is None else list(_row(story, each)) for each in shown]
    story.table([("Remove",), ("From the product of",), ("Result",)], rows)


def _in_brief(name: Expr) -> Expr:
    if type(name) is Named and name.subscripts:
        return named(name.head, sub=name.subscripts)
    return named(name.head, *name.arguments, given=[DOTS]) if type(name) is Named and name.given else name


def _row(story: Narration, message: Factor) -> Iterator[Text]:
    yield listing([story.symbols[x] for x in message.removed])
    yield _commas([(_in_brief(name),) for name in _product(story, message.inputs, _MOST_IN_A_PRODUCT)])
    cells, count, name = list[Expr](), story.entries.size(message), _in_brief(story.name(message))
    if count <= _MOST_BESIDE and len(message.axes) < 2:
        story.board.attempt(lambda: cells.extend(story.entries.cells(message)))
    if not cells:
        is_a_formula = message.scope != message.axes or count == 1
        is_named = 0 < len(message.scope) < _MOST_BESIDE or (bool(message.scope) and story.extent is FULL)
        scope = (" in " if is_a_formula else ", by ", *listing([story.symbols[x] for x in message.scope]))
        yield (name, ": a formula" if is_a_formula else f": {count:,} entries", *scope * is_named)
    elif message.axes:
        (x,) = message.axes
        first: Text = (story.symbols[x], " is ")
        yield (
            name,
            ": ",
            *_commas([(cell, " if ", *first * (not n), story.value(x, n)) for n, cell in enumerate(cells)]),
        )
    else:
        yield (name, ": ", cells[0])
