"""The problem, restated in a book's notation."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import equal
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.model import Observation, Variable
from symbayes.model.tallies import tally
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.pages.problem import assumed, joined
from symbayes.solver.pages.stated_laws import joint_tables
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import GIVING_UP, Board
from symbayes.solver.short.book_forms import BookForms, state_indexed_data
from symbayes.solver.short.chances import flattened, in_a_sentence, is_stated_by_chances, rows_of_chances
from symbayes.steps import nodes
from symbayes.steps.display import indexed, infix, phrase
from symbayes.steps.nodes import (
    Cases,
    Law,
    Listing,
    Word,
    all_of,
    compare,
    law,
    named,
    node,
    power,
    ratio,
    substitute,
    walk,
)
from symbayes.steps.outline import Paragraph, Statement, Statements, Text
from symbayes.values.binding import bind
from symbayes.values.region import span
from symbayes.values.value import ONE, total

_LISTED_DATA, _MANY_DRAWS, _MOST_ROWS, _MOST_SAID = 20, 100, 16, 3
_STATISTICS = {"sd": "standard deviation", "min": "least value", "max": "greatest value"}
_OWN = Symbol("·own")


def state(board: Board, is_whole: bool = False, says_independence: bool = True) -> None:
    """The model. Long lists and tables are cut short, unless `is_whole`."""
    model = board.graph.model
    if model.assumptions:
        totals = {x for found in model.symbolic_lists for x, *_ in found.totals}
        stated = [(*assumed(a), *_for_each(board, a.symbol)) for a in model.assumptions if a.symbol not in totals]
        board.say("We assume that ", *joined(stated), ".")
    forms = BookForms(model, book_law, board.events, is_whole)
    definitions = [(x, formula) for x, formula in model.definitions if x not in forms.texts]
    choices = [(x, formula) for x, formula in definitions if type(formula) is Cases]
    parts = list(_declarations(board, declared(model), forms))
    parts += forms.definitions
    parts += [(compare(x, "=", formula),) for x, formula in definitions if type(formula) is not Cases]
    board.say(*_listed(parts))
    opening = board.blocks[-1]
    if says_independence and not model.plates:  # each says so itself
        _say_what_is_independent(board)
    for _, (owner, *_) in groupby((v for v in declared(model) if v.symbol not in forms.texts), _pattern):
        if rows := rows_of_chances(board, owner):
            board.table(*rows)
    if forms.lists:
        board.say("Here ", *joined(forms.lists), ".")
    for table in forms.tables:
        board.table(table.header, table.rows, keys=table.keys)
    if choices:
        is_used = any(owner.law.has(*dict(choices)) for owner in declared(model))
        if is_used and board.blocks[-1] is opening and isinstance(opening, Paragraph):
            board.blocks[-1] = Paragraph((*opening.text[:-1], ", where"))
        lines = (Statement(x, "=", board.printed(flattened(formula))) for x, formula in choices)
        board.blocks.append(Statements(tuple(lines)))


def _say_what_is_independent(board: Board) -> None:
    """A model says this only by leaving each variable out of the others' laws."""
    structure = board.graph.structure
    tabled = {x for symbols, _ in joint_tables(board.graph.model) for x in symbols[1:]}  # their table says it all
    tabled.update(board.graph.model.decisions)
    roots = [v for v in declared(board.graph.model) if not structure.parents[v.symbol] and v.symbol not in tabled]
    observations = board.graph.model.observations
    parents = [parent for owner in declared(board.graph.model) for parent in structure.parents[owner.symbol]]
    fixed = structure.mentioned(*(o.event for o in observations if o.event is not None))
    leaves = [owner for owner in fixed if structure.parents[owner.symbol] and owner not in parents]
    seen = list(dict.fromkeys([*(o.variable for o in observations if o.event is None), *leaves])) or roots
    if len(set(map(_pattern, seen))) > 1:
        given = list(dict.fromkeys(x.symbol for owner in seen for x in structure.parents[owner.symbol]))
        names = (
            listing([owner.symbol for owner in seen])
            if len(seen) <= _MOST_SAID
            else ("the observations" if seen is not roots else "the variables with no condition",)
        )
        known = ("the values of ", *listing(given)) if len(given) <= _MOST_SAID else ("the unknowns",)
        known = ("the value of ", *given) if len(given) == 1 else known
        board.say("We take ", *names, " to be independent", *(", given ", *known) * bool(given), ".")


def state_laws(board: Board, owners: Sequence[Variable], definitions: Sequence[Text]) -> None:
    """Some of the model's lines again."""
    board.say(
        *_listed([*_declarations(board, owners, BookForms(board.graph.model, book_law, board.events)), *definitions])
    )
    for _, (owner, *_) in groupby(owners, _pattern):
        if rows := rows_of_chances(board, owner):
            board.table(*rows)


def _listed(parts: Sequence[Text]) -> Text:
    return (*(part for index, text in enumerate(parts) for part in (*(("; ",) if index else ()), *text)), ".")


def state_data(board: Board, observations: Sequence[Observation], is_first: bool, is_whole: bool = False) -> None:
    seen, tables, rest = state_indexed_data(board, observations, is_whole)
    seen += [observed_in_words(board, observation) for observation in rest if observation.draws]
    if seen:
        shown = (
            seen
            if len(seen) <= _LISTED_DATA
            else [*seen[: _LISTED_DATA - 1], (f"{len(seen) - _LISTED_DATA + 1:,} more",)]
        )
        later = "First we observe " if observations[0] is board.graph.model.observations[0] else "We then observe "
        board.say("We observe " if is_first else later, *joined(shown), ".", joins=is_first)
        _say_which_is_meant(board, observations)
    for x, count in board.graph.model.missing:
        if any(observation.variable.symbol == x for observation in observations):
            board.say_once(
                f"{count:,} more value{'s' * (count > 1)} of ", x, f" {'are' if count > 1 else 'is'} missing."
            )
    for table in tables:
        board.table(table.header, table.rows)


def say_what_is_left_open(board: Board) -> None:
    """For a page that gives a likelihood's value, and not just its kernel."""
    if any(seen.summary and not seen.summary.is_whole for seen in board.graph.model.observations):
        board.say_once(
            "A summary fixes the likelihood only up to a factor that is free of the unknowns. That cancels in Bayes' "
            "rule, so each probability, or density, of the data is given here up to that one factor."
        )


def _say_which_is_meant(board: Board, observations: Sequence[Observation]) -> None:
    """An observed variable is drawn afresh for each line, or else has one value."""
    single = board.graph.structure.mentioned(*(seen.event for seen in observations if seen.event is not None))
    single = [owner for owner in single if owner.law.family != CONDITIONAL]  # as a network is always read
    lines = Counter(seen.variable.symbol for seen in observations if seen.event is None)
    if fresh := [x for x, count in lines.items() if count > 1][:_MOST_SAID]:
        board.say_once("Each observation of ", *listing(fresh, "or"), " is a new draw.")
    if single:
        names = listing([owner.symbol for owner in single]) if len(single) <= _MOST_SAID else ("the variables",)
        board.say_once("Throughout, ", *names, " have one value each." if single[1:] else " has one value.")


def observed_in_words(board: Board, observation: Observation) -> Text:
    x, draws = observation.variable.symbol, observation.draws
    if observation.event is not None:
        return (observation.event,)
    if observation.summary:
        (_, size), *others = observation.summary.statistics
        return (
            size,
            " draws of ",
            x,
            ", with ",
            *joined([(f"{_STATISTICS.get(key, key)} ", at) for key, at in others]),
        )
    for found in (found for found in board.graph.model.symbolic_lists if found.symbol == x):
        tallied = [(count, " are ", value) for count, kind, value in found.totals if kind == "count"]
        items = _up_to(*(indexed(Symbol(found.name), end) for end in (S.One, found.size)))
        return (items, *((", of which ", *joined([*tallied])) if tallied else ()))

    def seen(outcome: Expr) -> Expr:
        return outcome if is_event(outcome) else compare(x, "=", outcome)

    if (
        x not in board.events
        and len(draws) <= _LISTED_DATA
        and all(draw.count is S.One and not is_event(draw.outcome) for draw in draws)
    ):
        return (seen(draws[0].outcome if len(draws) == 1 else nodes.vector(draw.outcome for draw in draws)),)
    counts = tally(draws[:_MANY_DRAWS])
    if len(counts) > _LISTED_DATA or len(counts := tally(draws)) > _LISTED_DATA:
        first = [part for draw in draws[:5] for part in (draw.outcome, ", ")]
        return (
            f"{sum(count.p for _, count in draws if count.is_Integer):,} values of ",
            x,
            ": ",
            *first,
            "…",
        )
    times = {S.One: (" once",) * (len(counts) > 1), S(2): (" twice",)}
    return joined(
        [
            (
                seen(outcome),
                *times.get(count, (" ", count, " times") if x in board.events else (" (", count, " times)")),
            )
            for outcome, count in counts.items()
        ]
    )


def _up_to(first: Expr, last: Expr) -> Expr:
    return node(Listing, first, Word("…"), last)


def _for_each(board: Board, x: Symbol) -> Text:
    """The range of a symbol's index, where that has a symbolic end."""
    found = next((found for found in board.graph.model.symbolic_lists if found.symbol == x), None)
    return () if found is None else (" for ", compare(Symbol(found.letter), "=", _up_to(S.One, found.size)))


def _pattern(owner: Variable) -> Expr:
    return owner.law if owner.law.family == "Table" else substitute(owner.law, {owner.symbol: _OWN})


def _declarations(board: Board, owners: Sequence[Variable], forms: BookForms) -> Iterator[Text]:
    """Variables with one law go together, and a long law that recurs is said once."""
    structure, first = board.graph.structure, dict[Expr, Variable]()
    texts, alike = dict[Symbol, Text](), defaultdict[Symbol, list[Expr]](list)
    for _, run in groupby(owners, lambda v: v.symbol in forms.texts or (_pattern(v), _for_each(board, v.symbol))):
        variables = list(run)
        if variables[0].symbol in forms.texts:
            texts |= {v.symbol: forms.texts[v.symbol] for v in variables if forms.texts[v.symbol]}
            continue
        owner, parents = variables[0], [parent.symbol for parent in structure.parents[variables[0].symbol]]
        own = {x: Symbol(f"·{n}") for n, x in enumerate((owner.symbol, *parents))}
        earlier = first.setdefault(substitute(owner.law, own) if parents else _pattern(owner), owner)
        is_long = bool(parents) and (
            (any(type(part) is Cases for part in walk(owner.law)) and not rows_of_chances(board, owner))
            or owner.law.family in ("Density", "Mass")
        )
        if earlier.symbol in texts and is_long and len(variables) == 1:
            alike[earlier.symbol].append(infix(owner.symbol, "|", node(Listing, *parents)))
        else:
            text = _declared(board, [v.symbol for v in variables], owner, parents)
            texts[owner.symbol] = (*text, *_for_each(board, owner.symbol))
    for x, text in texts.items():
        yield (*text, ", and likewise for ", *listing(alike[x])) if alike[x] else text


def _declared(board: Board, symbols: list[Symbol], owner: Variable, parents: list[Symbol]) -> Text:
    x, found, arguments = owner.symbol, owner.law, owner.law.arguments
    independently = (", independently",) if len(symbols) > 1 else ()
    each = (", and likewise for ", *listing(symbols[1:]), *independently) if symbols[1:] else ()
    if rows_of_chances(board, owner):
        return (infix(x, "|", node(Listing, *parents)), " has the probabilities in the table", *each)
    if is_stated_by_chances(board.graph, owner):
        return (*in_a_sentence(board, owner), *each)
    left = node(Listing, *symbols) if symbols[1:] else x
    if len(choices := {part for part in found.arguments if type(part) is Cases}) == 1:
        return (*_law_by_cases(left, found, *choices), *independently)
    if (
        found.family == "Mixture"
        and len(arguments) <= _MOST_SAID
        and not board.graph.structure.mentioned(*(entry.args[1] for entry in arguments))
        and any(entry.args[0].family == "Point" for entry in arguments)
        and not any(board.graph.model.unfold(entry.args[1]).has(*nodes.CHOICES) for entry in arguments)
    ):
        return (*_with_points(board, x, found), *each)
    if found.family == "Table" and not parents:
        return (*listing(symbols), " are each " if symbols[1:] else " is ", *_table(board, arguments), *independently)
    if found.family in ("Density", "Mass"):
        formula, lo, hi = arguments
        name = named("f" if found.family == "Density" else "p", x, given=parents)
        bounds = [compare(a, "<=", b) for a, b in ((lo, x), (x, hi)) if not (a.is_infinite or b.is_infinite)]
        bounds = [board.within_domain(bound, [formula]) for bound in bounds]
        kind = "whole numbers " if found.family == "Mass" else ""
        where = (f" for {kind}", all_of(*bounds)) if bounds else ()
        flat = (x, " has a flat prior, ") if x not in nodes.symbols_in(formula) and not parents else ()
        stated = compare(name, "=", formula) if _has_total_one(board, owner) else infix(name, "∝", formula)
        return (*flat, stated, *where, *each)
    left, (found, counted) = infix(left, "|", node(Listing, *parents)) if parents else left, _as_a_count(found)
    return (infix(left, "~", book_law(found)), *counted, *independently)


def _as_a_count(found: Law) -> tuple[Law, Text]:
    """Books differ on what a waiting time counts, and on the order of an urn's numbers, so the page says."""
    if found.family == "Geometric" and found.arguments[1] in (S.Zero, S.One):
        counted = "trials up to and including" if found.arguments[1] == 1 else "failures before"
        return law("Geometric", found.arguments[:1]), (f", counting the {counted} the first success",)
    if found.family == "NegativeBinomial":
        return law(found.family, found.arguments), (
            ", counting the failures before success number ",
            found.arguments[0],
        )
    if found.family == "Hypergeometric":
        population, marked, drawn = found.arguments
        return found, (", for ", drawn, " drawn from ", population, " of which ", marked, " count")
    return found, ()


def _has_total_one(board: Board, owner: Variable) -> bool:
    """Whether a model's own formula is already a distribution, at each of a few values of its parents."""
    (formula, *ends), x = map(board.graph.model.unfold, owner.law.arguments), owner.symbol
    parents = board.graph.structure.parents[x]
    if x not in nodes.symbols_in(formula) and any(end.is_infinite for end in ends):
        return False
    with suppress(*GIVING_UP):
        regions = [piece.region for piece in board.sheet.given(0).joint(parents).pieces]
        if len(regions) > _MOST_ROWS:
            return False
        for region in regions:
            lo, hi = (board.read(end, region) for end in ends)
            within = region.binding(x, span(lo, hi, is_mass := owner.law.family == "Mass"))
            area = bind(sympy.Sum if is_mass else sympy.Integral, board.read(formula, within), x, lo, hi)
            if not equal(board.worked_out([area], region), ONE):
                return False
        return True
    return False


def _law_by_cases(left: Expr, found: Law, choice: Expr) -> Text:
    """A law with a choice in it, as one law for each case."""
    texts: list[Text] = []
    for value, event in (branch.args for branch in flattened(choice).args):
        own = book_law(substitute(found, {choice: value}))
        texts.append(
            (own if texts else infix(left, "~", own), *((" otherwise",) if event is S.true else (" if ", event)))
        )
    return (*(part for text in texts[:-1] for part in (*text, ", ")), "and ", *texts[-1])


def _with_points(board: Board, x: Symbol, found: Law) -> Text:
    """A mixture that puts some of its weight on single values."""
    parts, weights = zip(*(entry.args for entry in found.arguments), strict=True)
    values = [board.read(board.graph.model.unfold(weight)) for weight in weights]
    chances = [board.sheet.writer()(value / total(values)) for value in values]
    stated = (compare(x, "=", *p.arguments) if p.family == "Point" else infix(x, "~", book_law(p)) for p in parts)
    return joined([(part, " with probability ", chance) for part, chance in zip(stated, chances, strict=True)])


def _table(board: Board, entries: Sequence[Expr]) -> Text:
    values, weights = zip(*(entry.args for entry in entries), strict=True)
    if len(values) > _LISTED_DATA:
        return (f"one of {len(values):,} values, from ", values[0], " to ", values[-1], ", with the weights given")
    if len(set(weights)) == 1:
        return (*listing(values, "or"), ", equally likely") if len(values) > 1 else values
    is_normalised = board.read(board.graph.model.unfold(nodes.add(*weights))) == board.read(S.One)
    return (*listing(values, "or"), ", with ", "probabilities " if is_normalised else "weights ", *listing(weights))


def book_law(found: Law) -> Expr:
    """N(75, 6²) for Normal(75, sd=6), and a mixture as a weighted sum."""
    arguments = found.arguments
    match found.family, found.keywords:
        case "Normal", (_, "sd"):
            return law("N", [arguments[0], power(arguments[1], S(2))])
        case "Normal", (_, keyword):
            return law("N", arguments, ["", keyword])
        case "LogNormal", (_, keyword):
            return law("LogNormal", arguments, ["mean of log", f"{keyword} of log"])
        case "Mixture", _:
            weights = [entry.args[1] for entry in arguments]
            if all(weight.is_Rational for weight in weights):
                weights = [weight / sum(weights) for weight in weights]
            elif (
                not any(w.has(nodes.Named) for w in weights)
                and sympy.Add(*(w.doit() for w in weights if not w.has(nodes.Node))) != 1
            ):
                weights = [ratio(weight, nodes.add(*weights)) for weight in weights]
            return nodes.add(*(nodes.mul(w, book_law(e.args[0])) for w, e in zip(weights, arguments, strict=True)))
        case "Truncated", _:
            return phrase(book_law(arguments[0]), "restricted to", node(nodes.Span, *arguments[1:]))
        case "StudentT", _:
            return law("t", arguments, ["df", "location", "scale"])
    return found
