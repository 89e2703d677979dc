"""The last sentences, which say what was found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.algebra.signs import sign
from symbayes.balls.enclose import ball_at
from symbayes.model.model import Question
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, size
from symbayes.solver.short.notation import in_brief
from symbayes.solver.short.words import how_likely, in_words, probability_of
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import Listing, Span, SpanUnion
from symbayes.steps.outline import Text, Working
from symbayes.steps.step import Relation, StatedAnswer
from symbayes.values.binding import unabbreviated
from symbayes.values.region import NEGATIVE, POSITIVE
from symbayes.values.value import ONE

_MOST_SAID, _MOST_STAGES, _IN_A_SENTENCE = 8, 4, 3
_LONGEST, _LONGEST_LAW, _PLAIN = 30, 50, 12
_NOUNS = {"mean": "mean", "variance": "variance", "sd": "standard deviation", "median": "median", "mode": "mode"}
_LATER = ("Also, ", "Finally, ")
_OF_THE_DATA = ("evidence", "bayes_factor")


class Answered(NamedTuple):
    question: Question
    answer: StatedAnswer


def conclusion(board: Board, questions: Sequence[Question], answers: Sequence[StatedAnswer]) -> Text:
    """The first few answers in words. One that is asked again as the data come in is followed through."""
    if within := board.sheet.within:  # its questions as they were asked, before any value was put in
        pairs = zip(within.asked, questions, answers, strict=True)
        kept = [(replace(own, arguments=outer.arguments), answer) for outer, own, answer in pairs if outer]
        questions, answers = [question for question, _ in kept], [answer for _, answer in kept]
    asked = sorted(map(Answered, questions, answers), key=lambda item: _observed(board, item))
    sentences, stages = list[Text](), {_observed(board, item) for item in asked}
    for first in asked[:_MOST_SAID]:
        same = [other for other in asked if other.question == replace(first.question, observed=other.question.observed)]
        if moving := _moving(board, same) or (_change(board, first) if len(asked) == 1 else ()):
            sentences.append(moving)
            asked = [other for other in asked if other not in same]
    by_stage = [(observed, list(own)) for observed, own in groupby(asked, lambda item: _observed(board, item))]
    for observed, own in by_stage[-_MOST_STAGES:]:
        others = [item for item in own[:_MOST_SAID] if item.question.kind not in _OF_THE_DATA]
        for index, clauses in enumerate(groups := _in_sentences(board, others)):
            sentences.append(
                (
                    *(
                        (_LATER[index > 1 and clauses is groups[-1]],)
                        if index
                        else _opening(board, observed, len(stages) > 1)
                    ),
                    *_together(clauses),
                    ".",
                )
            )
        sentences += filter(None, (_of_the_data(board, f) for f in own[:_MOST_SAID] if f.question.kind in _OF_THE_DATA))
    return board.text([part for sentence in sentences for part in (" ", *sentence)][1:])


def _observed(board: Board, item: Answered) -> int:
    return len(board.graph.model.observations) if item.question.observed is None else item.question.observed


def _opening(board: Board, observed: int, has_stages: bool) -> Text:
    within = board.sheet.within
    if within and within.condition is not None:
        return ("Given ", *["the data and "] * bool(within.observed), within.condition, ", ")
    if within and observed == len(board.graph.model.observations) and within.observed < len(within.whole.observations):
        seen = in_brief(within.whole.observations[: within.observed])
        if not within.observed or seen != nodes.named(nodes.DATA.name):
            return ("Given ", seen, " alone, ") if within.observed else ("Before any data, ",)
        return ("Given the data so far, ",)
    if not observed:
        return ("Before any data, " if board.graph.model.observations else "So ",)
    if observed < len(board.graph.model.observations):
        return ("Given ", board.sheet.given(observed).evidence, ", ")
    return ("Given all the data, " if has_stages else "Given the data, ",)


def _in_sentences(board: Board, asked: list[Answered]) -> list[list[Text]]:
    """The clauses of each sentence. If one will not hold them all, the forecasts come after the rest."""
    structure = board.graph.structure
    kinds: tuple[list[Answered], list[Answered]] = [], []
    for item in asked:
        kinds[any(x in structure.predicted for x in structure.mentioned(*item.question.arguments))].append(item)
    groups = [list(dict.fromkeys(_clauses(board, own))) for own in kinds]
    if sum(map(len, groups)) <= _IN_A_SENTENCE:
        groups = [list(dict.fromkeys(_clauses(board, asked)))]
    halves = (
        [own] if len(own) <= _IN_A_SENTENCE + 1 else [own[: len(own) // 2], own[len(own) // 2 :]] for own in groups
    )
    return [own for parts in halves for own in parts if own]


def _together(clauses: list[Text]) -> Text:
    """Clauses that have their own commas or "and" are parted by semicolons, and so are formulas that would meet."""
    words = [part for clause in clauses for part in clause if isinstance(part, str)]
    run_on = any(isinstance(one[-1], Expr) and isinstance(other[0], Expr) for one, other in pairwise(clauses[:-1]))
    if not run_on and not any("," in word or " and " in word for word in words):
        return joined(clauses)
    return tuple(part for clause in clauses for part in ("; ", *clause))[1:]


def _moving(board: Board, same: list[Answered]) -> Text:
    """One quantity at each stage of the data."""
    if len({_observed(board, item) for item in same}) < 2 or same[0].question.condition is not None:
        return ()
    noun = _noun(board, same[0])
    if not noun or not all(values := [as_last_given(board, item.answer) for item in same]):
        return ()
    steps = [(" to ", *value) for value in values[1:]]
    steps = steps if len(steps) < _MOST_STAGES else steps[-1:]
    path = (part for step in steps for part in (", and then" if step is steps[-1] else ",", *step))
    return ("As the data come in, ", *noun, " goes from ", *values[0], *list(path)[1:], ".")


def _change(board: Board, item: Answered) -> Text:
    """How the data moved the probability of one hypothesis."""
    question, answer = item
    if _observed(board, item) < len(board.graph.model.observations):
        return ()
    event = answer.name.arguments[0]
    prior = next((row.prior for table in board.tables.values() for row in table.rows if row.event == event), None)
    if question.kind != "P" or question.condition is not None or prior is None or answer.decimal is None:
        return ()
    direction = sign(board.read(answer.name) - board.read(prior), board.facts.everywhere)
    if direction not in (POSITIVE, NEGATIVE) or board.is_rounded(prior):
        return ()
    verb, seen = "raise" if direction == POSITIVE else "lower", board.notation.get(nodes.DATA)
    cause = (
        ("Seeing ", *in_words(board, seen, False), f" {verb}s ")
        if type(seen) in nodes.EVENTS
        else (f"The data {verb} ",)
    )
    return (*cause, *probability_of(board, event), " from ", prior, " to ", *as_last_given(board, answer), ".")


def as_last_given(board: Board, answer: StatedAnswer) -> Text:
    """An answer as the page last gave it, but for a plain fraction, which says more than its decimal."""
    exact, decimal = answer.exact, answer.decimal
    if type(exact) is Listing and all(part.is_Atom for part in exact.args) and len(exact.args) <= _IN_A_SENTENCE:
        return listing(exact.args, "or")
    if {type(exact), type(decimal)} & {Listing, SpanUnion, Span}:
        return ()
    if exact is not None and (exact.is_Integer or type(exact) is nodes.Label or exact.is_infinite):
        return ("infinite",) if exact is S.Infinity else (exact,)
    if exact is not None and exact.is_Rational:
        if (short := short_decimal(exact)) and (short == decimal or board.numerals.has_decimals):
            return (short,)
        if exact.q <= _PLAIN and abs(exact) < 1 and not board.numerals.has_decimals:
            return (exact,)
    if decimal is not None:
        return ("about ", decimal)
    block = board.blocks[board.known[answer.name]] if answer.name in board.known else None
    is_own = isinstance(block, Working) and block.steps[0].before == board.printed(answer.name)
    last = (
        block.steps[-1].after if isinstance(block, Working) and is_own else exact and board.exactly(board.read(exact))
    )
    return () if last is None or size(last) > _LONGEST else (last,)


def _noun(board: Board, item: Answered) -> Text:
    """The name in words of a quantity that is one number."""
    kind, arguments = item.question.kind, item.question.arguments
    if kind == "P":
        return probability_of(board, arguments[0])
    if kind == "bayes_factor":
        return ("the Bayes factor for ", *in_words(board, arguments[0], False))
    if kind == "mode" and _is_discrete(board, arguments[0]):
        return ("the most probable value of ", arguments[0])
    if kind in _NOUNS:
        return (f"the {_NOUNS[kind]} of ", arguments[0])
    if kind == "quantile":
        return ("the ", _level(arguments[1]), " quantile of ", arguments[0])
    if kind == "density" and item.answer.name.head == "f":
        return ("the density of ", arguments[0], " at ", arguments[1])
    return probability_of(board, nodes.compare(arguments[0], "=", arguments[1])) if kind == "density" else ()


def _is_discrete(board: Board, x: Expr) -> bool:
    owner = board.graph.structure.owner.get(x)
    return owner is not None and all(part.is_mass for part in board.graph.density_of(owner).parts)


def _clauses(board: Board, asked: list[Answered]) -> Iterator[Text]:
    """A variable's mean, mode and spread go together, and so do two intervals of one level."""
    summaries = [f for f in asked if f.question.kind in _NOUNS and as_last_given(board, f.answer)]
    for item in asked:
        question, answer = item
        alike = [other for other in summaries if _is_about(other, question)]
        known = () if question.condition is None else ("once we know ", *in_words(board, question.condition), ", ")
        if item in alike and len(alike) > 1:
            values = [(f"{_NOUNS[other.question.kind]} ", *as_last_given(board, other.answer)) for other in alike]
            yield from [(*known, question.arguments[0], " has ", *joined(values))] if item is alike[0] else []
        elif question.kind == "posterior":
            yield from ((*known, *said) for said in [_family(board, item) or _likeliest(board, item)] if said)
        elif question.kind in ("interval", "hdi"):
            yield from ((*known, *said) for said in _within(item, asked))
        elif (value := as_last_given(board, answer)) and question.kind == "odds":
            yield (*known, *_the_odds(board, question.arguments[0]), " are ", *value, " to 1")
        elif value:
            is_chance = question.kind == "P"
            said = (
                how_likely(board, question.arguments[0], value) if is_chance else (*_noun(board, item), " is ", *value)
            )
            yield (*known, *said)


def _is_about(item: Answered, question: Question) -> bool:
    return (item.question.arguments, item.question.condition) == (question.arguments, question.condition)


def _of_the_data(board: Board, item: Answered) -> Text:
    """The evidence, or a Bayes factor."""
    (question, answer), value = item, as_last_given(board, item.answer)
    data = (
        ("the data",)
        if question.observed in (None, len(board.graph.model.observations))
        else (board.sheet.given(question.observed).evidence,)
    )
    if not value:
        return ()
    if question.kind == "evidence":
        draws = [(seen, d) for seen in board.graph.model.observations[: question.observed] for d in seen.draws[:1]]
        is_mass = all(
            is_event(d.outcome)
            or type(d.outcome) is nodes.Label
            or seen.variable.law.family == "Sum"
            or board.graph.density_of(seen.variable).parts[0].is_mass
            for seen, d in draws
        )
        return ("Before they were seen, ", *data, " had probability " if is_mass else " had density ", *value, ".")
    if answer.exact is S.Infinity:
        return ("The data rule out the alternative to ", *in_words(board, question.arguments[0], False), ".")
    factor = answer.name if board.sheet.knows(answer.name) else answer.exact
    direction = 0 if factor is None else sign(board.read(factor) - ONE, board.facts.everywhere)
    odds = _the_odds(board, question.arguments[0])

    verdict = {POSITIVE: ", so they count in its favour", NEGATIVE: ", so they count against it"}.get(direction, "")
    return (
        "The data" if data == ("the data",) else "The data so far",
        " multiply ",
        *odds,
        " by ",
        *value,
        verdict,
        ".",
    )


def _the_odds(board: Board, event: Expr) -> Text:
    claim = in_words(board, event)
    return ("the odds ", *claim) if str(claim[0]).startswith("that") else ("the odds on ", *claim)


def _family(board: Board, item: Answered) -> Text:
    """A posterior's law, as the page last gave it."""
    name, (subject,) = item.answer.name, item.question.arguments
    block = board.blocks[board.known[name]] if name in board.known else None
    if isinstance(block, Working) and block.steps[0].relation is Relation.DISTRIBUTED:
        found = block.steps[-1].after
        if size(found) <= _LONGEST_LAW:
            is_rounded = any(step.relation is Relation.APPROXIMATE or step.reason == "rounded" for step in block.steps)
            if found.is_Add and all(part.is_Mul and len(part.args) == 2 for part in found.args):
                chance = " with probability about " if is_rounded else " with probability "
                parts: list[Text] = [(part.args[1], chance, part.args[0]) for part in found.args]
                return (subject, " has a mixture distribution: ", *joined(parts))
            return (subject, " is roughly " if is_rounded else " has the distribution ", found)
    if name not in board.laws:
        return ()
    family = board.laws[name].law.family
    words = "mixture" if family == "Mixture" else family_in_words(family)
    return (subject, f" has {'an' if words[0] in 'aeio' else 'a'} {words} distribution")


def _likeliest(board: Board, item: Answered) -> Text:
    """The top of a table that has one variable's posterior."""
    (x,), structure = item.question.arguments, board.graph.structure
    if not board.sheet.knows(item.answer.name):
        return _top_of(x, item.answer.family)
    keys = [(index, structure.draws_until(index, _observed(board, item))) for index in range(len(structure.groups))]
    table = next((board.tables[key] for key in keys if key in board.tables and board.tables[key].pivots == (x,)), None)
    rows = [(row.pieces[0].region.points[x], row.probability) for row in table.rows] if table else []
    if not rows and (family := item.answer.family) is not None and family.family == "Table" and item.answer.name.given:
        rows = [(board.read(entry.args[0]), board.read(entry.args[1])) for entry in family.arguments]
    if not rows or type(x) is not Symbol or any(chance.free for _, chance in rows):
        return ()
    best = max((chance for _, chance in rows), key=lambda chance: ball_at(unabbreviated(chance), 64).mid())
    values = [at for at, chance in rows if chance == best]
    if len(values) > 2 or len(values) == len(rows) > 1:
        return ()
    return ("the most probable value of ", x, " is ", *listing([board.label(x, at)[0] for at in values], "or"))


def _top_of(x: Expr, table: Expr | None) -> Text:
    """The same, from an answer's own table of fractions."""
    pairs = [entry.args for entry in table.arguments] if table is not None and table.family == "Table" else []
    if len(pairs) < 2 or not all(len(pair) == 2 and pair[1].is_Rational for pair in pairs):
        return ()
    best = max(chance for _, chance in pairs)
    values = [at for at, chance in pairs if chance == best]
    return (
        ("the most probable value of ", x, " is ", *listing(values, "or")) if len(values) < min(3, len(pairs)) else ()
    )


def _level(level: Expr) -> Expr:
    return (level.is_Rational and short_decimal(level)) or level


def _within(item: Answered, asked: list[Answered]) -> Iterator[Text]:
    """An interval. The shortest one follows the central one of the same level, where both were asked."""
    (x, level), kind = item.question.arguments, item.question.kind
    ranges = {f.question.kind: _range(f.answer) for f in asked if _is_about(f, item.question)}
    central, shortest = ranges.get("interval"), ranges.get("hdi")
    if not ranges[kind] or (kind == "hdi" and central):
        return
    lo, hi = ranges[kind]
    chance = (" with probability ", *(("at least ",) if lo.is_Integer and hi.is_Integer else ()), _level(level))
    if kind == "hdi":
        yield ("the shortest range that holds ", x, *chance, " runs from ", lo, " to ", hi)
    else:
        also = (", and the shortest such range runs from ", shortest[0], " to ", shortest[1]) if shortest else ()
        yield (x, " lies between ", lo, " and ", hi, *chance, *also)


def _range(answer: StatedAnswer) -> tuple[Expr, ...]:
    exact = _ends(answer.exact)
    return exact if exact and all(end.is_Integer for end in exact) else _ends(answer.decimal)


def _ends(found: Expr | None) -> tuple[Expr, ...]:
    """The ends of an answer that is one interval."""
    if found is not None and type(found) is SpanUnion and len(found.args) == 1:
        found = found.args[0]
    return found.args if found is not None and type(found) is Span else ()
