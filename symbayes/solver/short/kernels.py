"""An update of parameters that range: the posterior is proportional to likelihood times prior."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sympy import Expr, Max, Min, S, Symbol

from symbayes.algebra.signs import sign
from symbayes.balls.enclose import is_costly
from symbayes.model.families import FAMILIES
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.calculus.recognition import recognise, recognise_vector
from symbayes.solver.inference.expectation import accumulated
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.stages import Stage
from symbayes.solver.pages import shapes
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import GIVING_UP, Board, NamedLaw, Unfit, size
from symbayes.solver.short.covariates import in_totals, product_of_draws
from symbayes.solver.short.declared import formula_of
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.integrals import show_abridged
from symbayes.solver.short.likelihoods import is_one_draw, likelihood_name
from symbayes.solver.short.samples import (
    GroupUpdate,
    as_declared,
    by_draws,
    chance_of,
    formula_at,
    in_letters,
    is_proportional,
    kernel_in,
    with_exponents_added,
)
from symbayes.solver.short.shifted import by_shifting
from symbayes.solver.short.statement import book_law
from symbayes.steps import nodes
from symbayes.steps.display import infix
from symbayes.steps.nodes import Law, Named, add, all_of, compare, law, mul, named, node, ratio
from symbayes.steps.outline import Working
from symbayes.steps.step import Quantity, Relation, Role, Rule, Step
from symbayes.values.binding import unabbreviated
from symbayes.values.region import NEGATIVE, POSITIVE, Region
from symbayes.values.size import length
from symbayes.values.value import ONE, Value, lift, terms
from symbayes.writing.regions import describe

_LONGEST_KERNEL, _RESTATED, _MOST_RANGES, _LONGEST_DENOMINATOR = 150, 12, 3, 1000


def by_kernel(board: Board, update: GroupUpdate) -> None:
    """A recognised kernel ends the derivation. Any other is divided by its integral."""
    (case,), stage = update.stage.cases, update.stage
    region, variables = case.piece.region, random_symbols(case.piece.region)
    if region.points or case.likelihood is None:
        raise Unfit
    likelihood = unabbreviated(board.facts.value(stage.name(Role.LIKELIHOOD, 0), region))
    kernels = (kernel_in(value, *variables) for value in (case.piece.weight, likelihood))
    prior, evidence = (kernel if sign(kernel, region) & POSITIVE else -kernel for kernel in kernels)
    _chances_of_ranges(board, update, region)
    if all(region.ranges[x].integer for x in variables):
        board.attempt(partial(_one_likelihood, board, update, region))
    board.say_once("The posterior is proportional to likelihood times prior.")
    if update.events:
        board.say("It is 0 unless ", all_of(*update.events), ".")
    elif stage.is_reshaped and len(variables) == 1:
        board.say("Only ", all_of(*describe(region, variables)), " fits both the data and the prior.")
    write, name = board.sheet.writer(region), density_name(board, stage)
    found = family_of(prior * evidence, case.piece, board)
    before = None if found is None else _prior_family(board, update, found)
    forms = _likelihood_forms(board, update, evidence, region, has_family=found is not None)
    kernel = (
        _less_constants(write(prior * evidence), variables) if length(prior * evidence) <= _LONGEST_KERNEL else None
    )
    if len(forms) > 1 and _has_a_long_fraction(board, evidence):  # the totals have been given as decimals
        forms, kernel = forms[:-1], None
    if not forms:
        return _as_a_product(board, update, name)
    is_bare = prior == ONE and (found is None or size(forms[-1]) > _RESTATED)
    sides = [form if is_bare else mul(form, write(prior)) for form in forms] if evidence != ONE else [write(prior)]
    sides = sides[:1] if prior == ONE and found is not None and kernel is not None else sides  # the kernel follows
    sides = _with_plainer(sides, kernel, found is not None)
    line = board.proportion(name, *dict.fromkeys(sides), region=region)
    is_standard = found is not None and not stage.is_reshaped
    with board.explaining_functions():
        board.show(line.steps, given=() if is_standard or case.piece.simplices else describe(region, variables))
    if found is None:
        if len(variables) == 1 and board.attempt(partial(by_shifting, board, name, prior * evidence, region)):
            return None
        total = unabbreviated(board.facts.value(stage.name(Role.EVIDENCE)))
        return _divide_by_total(board, name, sides[-1], case.piece, total)
    (owner,) = board.graph.structure.groups[update.group].variables
    return _name_family(board, owner.symbol, before)


def _one_likelihood(board: Board, update: GroupUpdate, region: Region) -> None:
    """The family's formula at a single observation, constants and all."""
    if not is_one_draw(update) or is_event(outcome := next(iter(update.samples[0].counts))):
        raise Unfit
    formula, name = formula_at(board, update.samples[0].owner, outcome, region), update.stage.name(Role.LIKELIHOOD, 0)
    if not is_readable(board, formula) or board.read(formula, region) == kernel_in(
        board.read(formula, region), *region.ranges
    ):
        raise Unfit
    board.notation[name] = likelihood_name(board, update, node(nodes.Listing, *random_symbols(region)))
    board.show(board.line(name, formula, region=region, ends=False).steps, reason="the likelihood")


def _has_a_long_fraction(board: Board, kernel: Value) -> bool:
    multiples = (term.coefficient for exponent in kernel.powers.values() for term in terms(lift(exponent)))
    return any(board.exactly(lift(multiple)) is None for multiple in multiples if multiple.q > _LONGEST_DENOMINATOR)


def _prior_family(board: Board, update: GroupUpdate, posterior: Law) -> Law | None:
    """The prior as a member of the posterior's family. The page says so where the model spells it otherwise."""
    ((piece, _), *others), (owner,) = update.before.cases, board.graph.structure.groups[update.group].variables
    found = None if others else family_of(kernel_in(piece.weight, *owner.components), piece, board)
    if found is None or found.family != posterior.family:
        return None
    is_respelt = (found.family, found.keywords) != (owner.law.family, owner.law.keywords)
    if is_respelt and not update.before.stop and found.family in FAMILIES.keys() - {"Normal"}:
        region, x = piece.region, owner.symbol
        board.proportion(update.before.name(Role.POSTERIOR, 0), formula_of(board, found, x), region=region)
        board.say("The prior of ", x, " is ", found, ".")
    return found


def _less_constants(kernel: Expr, variables: Sequence[Symbol]) -> Expr:
    """Completing a square leaves a constant factor."""
    factors = kernel.args if kernel.is_Mul else (kernel,)
    return mul(*(factor for factor in factors if not nodes.symbols_in(factor).isdisjoint(variables)))


def density_name(board: Board, stage: Stage) -> Named:
    """The name of a stage's posterior, which the page prints as f(θ | data)."""
    name, region = stage.name(Role.POSTERIOR, 0), stage.cases[0].piece.region
    is_mass = all(region.ranges[x].integer for x in name.arguments)
    board.notation[name] = named(
        "p" if is_mass else "f", *name.arguments, given=board.sheet.questions.data * bool(stage.stop)
    )
    return name


def _as_a_product(board: Board, update: GroupUpdate, posterior: Named) -> None:
    """Bayes' rule with a likelihood too long to write out."""
    piece, _ = update.stage.cases[0]
    name, evidence = update.stage.name(Role.LIKELIHOOD, 0), update.stage.name(Role.EVIDENCE)
    prior = board.sheet.writer(piece.region)(piece.weight)
    if not all(sample.is_plain for sample in update.samples) or not is_readable(board, prior):
        raise Unfit
    board.notation |= {
        name: product_of_draws(board, update, name.arguments),
        evidence: board.free_symbol("Z", "C", "K"),
    }
    board.show(board.line(posterior, ratio(mul(prior, name), evidence), region=piece.region, ends=False).steps)
    board.equation(evidence, reason="the integral of the top, by computer")


def _chances_of_ranges(board: Board, update: GroupUpdate, region: Region) -> None:
    """The factor that each censored draw gives the likelihood."""
    write, parameters = board.sheet.writer(region), node(nodes.Listing, *random_symbols(region))
    censored = [(owner, outcome) for owner, counts in update.samples for outcome in counts if is_event(outcome)]
    if censored:
        board.say_once("A draw that is known only to lie in a range contributes the probability of that range.")
    for owner, event in censored if len(censored) <= _MOST_RANGES else ():
        chance = chance_of(board, owner, event, region)
        integral, given = write(chance), describe(region, random_symbols(region), strict=True)
        # A checked line must start from a name, so this one has a name for 1.
        line = board.sheet.line(mul(board.letter(S.One, ONE), integral), region, given).then(Rule.ALGEBRA, integral)
        line.is_trial = True  # nothing cites it
        work_out(line, [chance])
        board.sheet.hide(line)
        name = named("P", event, given=[parameters])
        forms = [form for form in dict.fromkeys((integral, line.last)) if is_readable(board, form)]
        if forms:
            with board.explaining_functions():
                board.show([Step(Rule.ALGEBRA, name, Relation.EQUAL, form) for form in forms])


def _likelihood_forms(board: Board, update: GroupUpdate, kernel: Value, region: Region, has_family: bool) -> list[Expr]:
    """The kernel of the likelihood: in the totals of the draws or draw by draw, and then with its numbers."""
    variables, forms = random_symbols(region), list[Expr]()
    with suppress(*GIVING_UP):
        if not len(update.samples) == len(variables) == 1:
            raise Unfit
        (sample,), (x,) = update.samples, variables
        general, letters = in_letters(board, sample, x, region, board.free_symbol("n", "m", "N"))
        if letters and board.read(general, region) == kernel:
            totals = [compare(letter, "=", board.number(board.facts.value(letter))) for letter in letters]
            if not any(map(board.is_rounded, totals)):
                y, is_counted = sample.owner.symbol, board.facts.value(letters[0]) == board.read(sample.size)
                is_counted &= type(board.printed(letters[0])) is Symbol
                opening = (
                    ("There are ", totals[0], " observations of ", y) if is_counted else ("The observations have ",)
                )
                rest = totals[is_counted:]
                board.say(*opening, *[", with "] * (is_counted and bool(rest)), *listing(rest), ".")
                forms.append(general)
    is_censored = any(is_event(outcome) for sample in update.samples for outcome in sample.counts)
    ways = [partial(in_totals, board, update, region, *variables)] * (len(variables) == 1)
    ways += [partial(by_draws, board, update, region)] * (is_censored and has_family)
    ways += [partial(with_exponents_added, board, update, region, *variables)] * (has_family and len(variables) == 1)
    ways += [partial(as_declared, board, update, region, *variables)] * (not has_family)
    ways += [partial(by_draws, board, update, region)] * (is_censored or length(kernel) > _LONGEST_KERNEL // 3)
    for way in ways:
        with suppress(*GIVING_UP):
            if not forms and is_proportional(board, factors := way(), kernel, region, *variables):
                forms.append(factors)
    plain = board.sheet.writer(region)(kernel) if length(kernel) <= _LONGEST_KERNEL else None
    return _with_plainer(forms, plain, is_needed=has_family or any(form.has(Named) for form in forms))


def _with_plainer(forms: list[Expr], last: Expr | None, is_needed: bool) -> list[Expr]:
    """Some forms, and then a last one if it is needed or is much the shorter."""
    is_worthwhile = last is not None and (is_needed or not forms or 2 * size(last) < size(forms[-1]))
    return [*forms, last] if is_worthwhile else forms


def family_of(kernel: Value, piece: Piece, board: Board) -> Law | None:
    variables, write = random_symbols(piece.region), board.sheet.writer()
    if piece.simplices == (tuple(variables),):
        return recognise_vector(kernel, piece.simplices[0], write)
    match = recognise(kernel, variables[0], piece.region, write) if len(variables) == 1 else None
    return match.law if match else None


def named_law(board: Board, x: Symbol) -> Law:
    """The family of a variable given the data in hand, as the full working proves it."""
    name = board.sheet.questions.name("posterior", x)
    shapes.posterior(board.sheet, name)
    if not board.sheet.knows(name):
        raise Unfit
    found: Law = board.facts.find(name).written
    return law_in_numbers(board, found)


def law_in_numbers(board: Board, found: Law) -> Law:
    """A law with each argument in the form in which a reader would calculate with it."""

    def number(argument: Expr) -> Expr:
        if type(argument) is Law:
            return law_in_numbers(board, argument)
        if type(argument) in (nodes.Weighted, type(nodes.vector(()))):
            return node(type(argument), *map(number, argument.args))
        value = board.read(argument)
        return argument if value.free and not argument.has(Named) else board.number(value)

    return law(found.family, list(map(number, found.arguments)), found.keywords)


def show_law(board: Board, x: Symbol, *forms: Expr, reason: str = "") -> None:
    """`θ | y ~ form = form`. The caller has had the checker confirm the law, and each argument of each form."""
    name = board.sheet.questions.name("posterior", x)
    steps = [Step(Rule.FAMILY, name, Relation.EQUAL, book_law(form)) for form in forms]
    first, *rest = board.links(steps, infix(x, "|", *name.given) if name.given else x, reason)
    board.known[name] = len(board.blocks)
    is_rounded = first.relation is Relation.APPROXIMATE
    first = first._replace(
        relation=Relation.DISTRIBUTED, reason=", ".join(filter(None, (reason, "rounded" * is_rounded)))
    )
    board.blocks.append(Working((first, *rest), is_recap=True))


def _name_family(board: Board, x: Symbol, prior: Law | None) -> None:
    """Where the prior is of the same family, each parameter is the prior's plus what the data add."""
    found = named_law(board, x)
    board.laws[board.sheet.questions.name("posterior", x)] = NamedLaw(found)
    forms = [found]
    if prior is not None and found.family != "Normal":
        family = FAMILIES.get(found.family)
        ends = [index for index, p in enumerate(family.parameters) if p in (family.lo, family.hi)] if family else []
        pairs = zip(prior.arguments, found.arguments, strict=True)
        sums = [(_moved if index in ends else _updated)(board, *pair) for index, pair in enumerate(pairs)]
        forms.insert(0, law(found.family, sums, found.keywords))
    article = "an" if found.family[0] in "AEIO" else "a"
    show_law(board, x, *forms, reason=f"{article} {family_in_words(found.family)} kernel")


def _moved(board: Board, old: Expr, new: Expr) -> Expr:
    """An end of the support, which the data may have moved in."""
    kind = {POSITIVE: Max, NEGATIVE: Min}.get(sign(board.read(new) - board.read(old), board.facts.everywhere))
    moved = new if kind is None else node(kind, old, new)
    board.line(board.letter(S.One, new), moved, ends=False)
    return moved


def _updated(board: Board, old: Expr, new: Expr) -> Expr:
    if type(new) is type(nodes.vector(())):
        return nodes.vector(_updated(board, *pair) for pair in zip(old.args, new.args, strict=True))
    gain = board.read(new) - board.read(old)
    if gain.is_zero:
        return new
    total = add(old, board.sheet.writer().spread(gain) if gain.free else board.number(gain))
    board.line(board.letter(S.One, new), total, ends=False)
    return total


def _divide_by_total(board: Board, name: Named, written: Expr, piece: Piece, evidence: Value) -> None:
    """Z is the integral of the kernel, as that was written. A long kernel has a name under the integral sign."""
    sheet, letter, variables = board.sheet, board.free_symbol("Z", "C", "K"), random_symbols(piece.region)
    area = accumulated(unabbreviated(board.read(written, piece.region)), piece.region, piece.simplices)
    setup = shown = sheet.writer()(area)
    if len(variables) == 1:
        (x,), g = variables, named(board.free_symbol("g", "h", "q").name, *variables)
        lo, hi, is_whole, *_ = piece.region.ranges[x]
        added_up, limits = nodes.summation if is_whole else nodes.integral, (x, *map(sheet.writer(), (lo, hi)))
        setup, shown = added_up(written, *limits), added_up(g if size(written) > 2 * _RESTATED else written, *limits)
    is_named = size(shown) < size(setup)
    line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), setup)
    if is_costly(evidence) and len(variables) == 1:  # the full working found no closed form either
        line.close(area)
    else:
        work_out(line, [area])
    sheet.hide(line.with_decimal(always=True))
    total = line.start
    board.notation[total] = named(letter.name, sub=name.subscripts if name.subscripts != (S.One,) else ())
    opening = ("Call this ", g, ". The posterior is ", g) if is_named else ("The posterior is this",)
    board.say(*opening, " divided by its total, ", total, ".", joins=False)
    show_abridged(board, line, shown)
    board.known[name] = len(board.blocks) - 1
    if size(written) <= _RESTATED:
        board.attempt(
            lambda: board.show(board.line(name, ratio(written, total), region=piece.region, ends=False).steps)
        )
