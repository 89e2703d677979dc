"""The page's question, asked of its families with letters for their parameters."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Expr, S, Symbol, Tuple

from symbayes.algebra.equality import equal
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Question
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.short.board import Board, NamedLaw, Unfit, as_printed
from symbayes.solver.short.citing import POSITIVE, REAL, Domain, General, cite
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import Law, Named, law, substitute
from symbayes.values.value import HALF, ONE

BELLS = ("Normal", "StudentT")
_SHAPES = ("a", "b", "shape")
"""Whether a family has a mode, a mean and a variance turns on whether these pass 1 and 2."""
_ALPHABETS = ("a b c d g h", "alpha beta gamma delta kappa nu", "r s u v w k")


class Lettered(NamedTuple):
    """A law with letters for its parameters. `words` say which letter is which, where the page has not already."""

    law: Law
    domains: dict[Named, Domain]
    words: str = ""


class Citation(NamedTuple):
    results: tuple[Expr, ...]
    reason: str


def cite_for(board: Board, question: Question, known: dict[Symbol, NamedLaw]) -> Citation:
    """The answer where the `known` variables are independent, and the others are drawn given them as declared.

    If no formula serves for all the parameters, one may for those like the page's: whole, or equal to each other.
    That is tried first where a shape is 1, which makes a tail area elementary.
    """
    structure = board.graph.structure
    needed, pending = dict(known), structure.mentioned(*question.arguments)
    drawn = dict[Symbol, Law]()
    while pending:
        owner = pending.pop()
        if needed.keys().isdisjoint((owner.symbol, *owner.components)):
            drawn[owner.symbol] = owner.law
            pending += structure.parents[owner.symbol]
    drawn = {owner.symbol: owner.law for owner in board.graph.model.variables if owner.symbol in drawn}
    shapes = (value for found in known.values() for p, value in _values(found.law).items() if p.name in _SHAPES)
    is_elementary = question.kind in ("P", "quantile") and S.One in shapes
    for is_special in (is_elementary, not is_elementary):
        lettered = dict(zip(known, in_letters(board, list(known.values()), is_special), strict=True))
        domains = {letter: domain for found in lettered.values() for letter, domain in found.domains.items()}
        own = (part for argument in question.arguments for part in nodes.walk(argument) if type(part) is Named)
        domains |= dict.fromkeys(own, Domain(S.Zero, S.One) if question.kind == "quantile" else REAL)
        general = General({x: found.law for x, found in lettered.items()} | drawn, question, domains, {})
        before = dict(domains)
        try:
            results = cite(board, general)
        except Unfit:
            continue
        words = " and ".join(found.words for found in lettered.values() if found.words)
        narrowed = [_condition(board, letter, old, domains.get(letter)) for letter, old in before.items()]
        words += "".join(f", with {condition}" for condition in narrowed if condition and words)
        return Citation(results, f"for {words}" if words else "")
    raise Unfit


def _condition(board: Board, letter: Named, old: Domain, new: Domain | None) -> str:
    """What a lemma had to assume of a letter, beyond what its family requires."""
    value = board.sheet.writer()(board.read(letter))
    sign, end = ("=", value) if new is None else (">", new.lo) if new.lo != old.lo else ("<", new.hi)
    is_plain = new != old and type(board.printed(letter)) is Symbol and board.printed(end).is_Atom
    return f"{_spelt(board, letter)} {sign} {_spelt(board, end)}" if is_plain else ""


def in_letters(board: Board, laws: Sequence[NamedLaw], is_special: bool = False) -> Iterator[Lettered]:
    count = sum(len(_values(known.law)) for known in laws if known.law.family not in BELLS)
    names, earlier = iter(_alphabet(board, laws, count)), dict[tuple[str, object], list[Named]]()
    for known in laws:
        if known.law.family in BELLS:
            yield bell_in_letters(board, known)
            continue
        family, letters = FAMILIES.get(known.law.family), dict[Symbol, Expr]()
        domains = dict[Named, Domain]()
        for parameter, written in _values(known.law).items():
            value, alike = board.read(written), earlier.setdefault((known.law.family, parameter), [])
            twin = next((other for other in alike if is_special and equal(board.read(other), value)), None)
            is_whole = not value.powers and value.coefficient.q == 1
            if (
                twin is not None
                or (is_special and value == ONE and parameter.name in _SHAPES)
                or parameter.name == "start"
            ):
                letters[parameter] = written if twin is None else twin
                continue
            letters[parameter] = letter = board.letter(Symbol(next(names)), written)
            alike.append(letter)
            domain = _domain(known.law.family, parameter, letters)
            if domain == POSITIVE and parameter.name in _SHAPES and not value.powers:
                domain = Domain(S(sum(value.coefficient > end for end in (1, 2))))
            is_count = family is not None and parameter in family.integers
            if is_count and domain.lo is S.Zero and is_whole and value.coefficient > 1:
                domain = domain._replace(lo=S.One)  # a second moment takes two terms off a sum
            domains[letter] = domain._replace(
                integer=is_count or (is_special and is_whole and parameter.name in _SHAPES)
            )
        keywords = [p.name if family and p.name in family.keywords else "" for p in letters]
        spelt = ", ".join(
            f"{key} {_spelt(board, x)}".strip() for key, x in zip(keywords, letters.values(), strict=True)
        )
        arguments = list(letters.values())
        found = law(family.name, arguments, keywords) if family else law(known.law.family, [nodes.vector(arguments)])
        yield Lettered(found, domains, f"{family_in_words(found.family)}({spelt})")


def _spelt(board: Board, letter: Expr) -> str:
    printed = board.printed(letter)
    return as_printed(printed.name) if type(printed) is Symbol else str(short_decimal(printed) or printed)


def bell_in_letters(board: Board, known: NamedLaw) -> Lettered:
    """A normal or a t, in the page's letters for its centre and spread; or else in letters that print as numbers."""
    *df, centre, spread = map(board.read, _values(known.law).values())
    values = {"centre": centre, "spread": spread if df else spread**HALF}
    numbers = dict(zip(values, board.decimals(list(values.values()), values["spread"]), strict=True))
    m, s = (board.stand_in(known.letters.get(key, number)) for key, number in numbers.items())
    board.numbers.setdefault(m, numbers["centre"])
    nu = [board.stand_in(board.number(value)) for value in df]
    keywords = ["", "location", "scale"] if df else ["", "sd"]
    return Lettered(law(known.law.family, [*nu, m, s], keywords), {**dict.fromkeys([*nu, s], POSITIVE), m: REAL})


def _values(found: Law) -> dict[Symbol, Expr]:
    if found.family in FAMILIES:
        return family_arguments(FAMILIES[found.family], found)
    if found.family != "Dirichlet" or type(found.arguments[0]) is not Tuple:
        raise Unfit
    return {Symbol(f"count {index}"): count for index, count in enumerate(found.arguments[0].args)}


def _alphabet(board: Board, laws: Sequence[NamedLaw], count: int) -> list[str]:
    """A family's usual letters, if the model leaves them free; or else the first run of letters that it does."""
    usual = [p.name for known in laws if known.law.family not in BELLS for p in _values(known.law)]
    runs = [["lambda"]] if usual in (["rate"], ["mean"]) else [usual] if all(len(name) == 1 for name in usual) else []
    runs += [alphabet.split()[:count] for alphabet in _ALPHABETS]
    runs += [[name for alphabet in _ALPHABETS for name in alphabet.split() if board.is_free(name)][:count]]
    for run in runs:
        if len(set(run)) == count and all(map(board.is_free, run)):
            return run
    raise Unfit


def _domain(family: str, parameter: Symbol, letters: dict[Symbol, Expr]) -> Domain:
    """What the family requires of a parameter, given those before it."""
    domain = REAL if family in FAMILIES else POSITIVE
    for event in FAMILIES[family].requires if family in FAMILIES else ():
        if parameter in event.args and nodes.symbols_in(event) <= letters.keys():
            is_first = event.args[0] == parameter
            end = "lo" if (">" in nodes.OPERATORS[type(event)]) == is_first else "hi"
            domain = domain._replace(**{end: substitute(event.args[is_first], letters)})
    return domain
