"""Cites a standard result: has it proved for any values of the page's letters, and then puts their numbers in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from sympy import Expr, S, Symbol, oo

from symbayes.algebra.signs import direction
from symbayes.language.source import model_text
from symbayes.model.model import Assumption, Draw, Model, Observation, Question, Variable
from symbayes.solver.lemmas import lemma, symbols_of
from symbayes.solver.short.board import Board, Unfit
from symbayes.steps.derivation import Lemma
from symbayes.steps.nodes import Law, Named, substitute, symbols_in, walk
from symbayes.values.polynomials import coefficients
from symbayes.values.value import Value, atom

_MOST_CONDITIONS = 6


class Domain(NamedTuple):
    """The values that a letter may have, ends excluded. They may mention the letters before it."""

    lo: Expr = -oo
    hi: Expr = oo
    integer: bool = False


REAL, POSITIVE = Domain(), Domain(S.Zero)


class General(NamedTuple):
    """A model with the page's letters in it. A letter that has no domain stands for its own number alone."""

    laws: dict[Symbol, Law]
    question: Question
    domains: dict[Named, Domain]
    observed: dict[Symbol, Expr]


def cite(board: Board, general: General, *forms: Expr) -> tuple[Expr, ...]:
    """The results of a lemma, in the page's letters. Any `forms` are the book's, which the lemma must confirm.

    Where the result turns on a sign, it is proved on the side where the page's numbers lie, and the domains say so.
    """
    domains = general.domains
    for _ in range(_MOST_CONDITIONS):
        symbols = dict(zip(domains, _symbols(board, general, domains), strict=True))
        formulas = (*general.laws.values(), *general.observed.values(), *general.question.arguments, *forms)
        formulas += tuple(end for domain in domains.values() for end in domain[:2])
        letters = {part for formula in formulas for part in walk(formula) if type(part) is Named}
        values = {letter: board.sheet.writer()(board.read(letter)) for letter in letters - symbols.keys()} | symbols
        text = model_text(_model(board, general, domains, values))
        found = lemma(text, tuple(substitute(form, values) for form in forms))
        if isinstance(found, Lemma):
            board.lemmas[found] = None
            own = symbols_of(board.graph.model) | {x.name: letter for letter, x in symbols.items()}
            back = {x: own.get(name, x) for name, x in symbols_of(found.problem).items()}
            return tuple(substitute(result, back) for result in found.results)
        if found is None:
            break
        _narrow(board, domains, {x.name: letter for letter, x in symbols.items()}, found)
    raise Unfit


def _symbols(board: Board, general: General, letters: Mapping[Named, Domain]) -> Iterator[Symbol]:
    """Each letter keeps the name that it is printed with, where that is a plain one."""
    taken = {x.name for x in general.laws}
    for printed in map(board.notation.__getitem__, letters):
        own = [printed.name] if type(printed) is Symbol else []
        names = (name for group in (own, (f"c{n}" for n in count(1))) for name in group)
        name = next(name for name in names if name not in taken and board.is_free(name))
        taken.add(name)
        yield Symbol(name)


def _model(board: Board, general: General, domains: Mapping[Named, Domain], values: Mapping[Expr, Expr]) -> Model:
    model, owners = board.graph.model, board.graph.structure.owner
    variables = {
        x: Variable(
            x,
            owners[x].components if x in owners and owners[x].symbol == x else (x,),
            substitute(model.unfold(found), values),
        )
        for x, found in general.laws.items()
    }
    observations = [
        Observation(variables[x], (Draw(substitute(at, values), S.One),)) for x, at in general.observed.items()
    ]
    arguments = tuple(substitute(argument, values) for argument in general.question.arguments)
    definitions = [(x, model.unfold(x)) for x, _ in model.definitions if any(x in symbols_in(a) for a in arguments)]
    assumptions = [
        Assumption(values[letter], substitute(lo, values), substitute(hi, values), integer=integer)
        for letter, (lo, hi, integer) in domains.items()
    ]
    formulas = [*arguments, *(variable.law for variable in variables.values()), *dict(definitions).values()]
    is_symbolic = any(found.symbol in symbols_in(formula) for formula in formulas for found in model.assumptions)
    return Model(
        tuple(variables.values()),
        tuple(observations),
        (replace(general.question, arguments=arguments),),
        (*(model.assumptions if is_symbolic else ()), *assumptions),
        tuple(definitions),
    )


def _narrow(board: Board, domains: dict[Named, Domain], letters: Mapping[str, Named], difference: Value) -> None:
    """Moves one end of a letter's domain to where the difference changes sign; or drops it, if its number is there."""
    before = dict(domains)
    for base in (base for base in difference.powers if base.free and {x.name for x in base.free} <= letters.keys()):
        x = max(base.free, key=lambda y: list(letters).index(y.name))
        if len(line := coefficients(atom(base), x) or []) == 2:
            letter = letters[x.name]
            written = substitute(board.sheet.writer()(-line[0] / line[1]), {y: letters[y.name] for y in base.free})
            side = direction(board.read(letter) - board.read(written), board.facts.everywhere)
            if not side:
                domains.pop(letter, None)
            elif letter in domains and written not in domains[letter][:2]:
                end = "lo" if side > 0 else "hi"
                domains[letter] = domains[letter]._replace(**{end: written})
    if domains == before:
        raise Unfit
