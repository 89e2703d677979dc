"""What the page of one part is told of the whole model, and of the simpler one that it may be about."""

from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.language.source import question_text
from symbayes.model.compound import Breakdown
from symbayes.model.events import Mentions
from symbayes.model.model import Model, Question
from symbayes.model.parts import ModelPart
from symbayes.model.terms import variables_given
from symbayes.solver.pages.wording import Surroundings
from symbayes.solver.pages.worksheet import listing
from symbayes.steps.display import infix
from symbayes.steps.nodes import DATA, Named, compare, named
from symbayes.steps.outline import Text


def worded(breakdown: Breakdown) -> tuple[Question, ...]:
    return tuple(replace(q, text=q.text or question_text(q)) for q in breakdown.plain.values())


def has_its_own_words(breakdown: Breakdown, name: Named) -> bool:
    """Whether the joined page concludes on a plain question, since its part would not say what it is given."""
    return name in breakdown.variants and (name not in breakdown.shares or name.head == "posterior")


def surroundings(part: ModelPart, model: Model, breakdown: Breakdown, is_first: bool) -> Surroundings:
    """`model` is the one that the part's questions are asked of."""
    names, plain = list(breakdown.plain), worded(breakdown)
    observed = max(len(model.observations[: plain[position].observed]) for position in part.positions)
    name, first = names[part.positions[0]], plain[part.positions[0]]
    condition = first.condition if part.is_conditioned else None
    values = Mentions(model).values([*(seen.event for seen in model.observations[:observed]), condition])
    is_worded = (names[at] in breakdown.asked and not has_its_own_words(breakdown, names[at]) for at in part.positions)
    asked = [plain[at] if by_the_part else None for at, by_the_part in zip(part.positions, is_worded, strict=True)]
    variant = breakdown.variants.get(name)
    alike = (q for own, q in zip(names, plain, strict=True) if breakdown.variants.get(own) == variant)
    whole = replace(model, questions=tuple(alike))
    found = Surroundings(whole, observed, condition, {x: values[x] for x in part.fixed}, asked, is_first, first.place)
    decided = ((names[at].arguments[0], breakdown.options.get(names[at])) for at in part.positions if breakdown.options)
    found = found._replace(options=tuple(dict.fromkeys((formula, own) for formula, own in decided if own)))
    if variant is None:
        return found
    question = breakdown.questions[name]
    data = [named(DATA.name)] * bool(breakdown.model.observations[: question.observed])
    if name in breakdown.shares:
        return found._replace(lead=_of_shares(breakdown, name, data), known=tuple(data))
    known = variables_given(question)
    stand_ins = [seen for seen in variant.observations if seen.draws and seen.draws[0].outcome in known]
    data *= len(stand_ins) < len(variant.observations)
    return found._replace(
        lead=_of_known(known, [(o.variable.symbol, o.draws[0].outcome) for o in stand_ins]), known=(*known, *data)
    )


def _of_known(known: list[Symbol], draws: list[tuple[Symbol, Expr]]) -> Text:
    drawn = (", as if we had observed ", *listing([compare(x, "=", value) for x, value in draws])) * bool(draws)
    alike = (part for x, value in draws for part in (" Here ", x, " has the distribution of ", value, "."))
    return ("Treat ", *listing(known), " as known", *drawn, ".", *alike)


def _of_shares(breakdown: Breakdown, name: Named, data: list[Named]) -> Text:
    laws = [
        infix(infix(v.symbol, "|", *data) if data else v.symbol, "~", v.law) for v in breakdown.variants[name].variables
    ]
    named_here = [compare(own, "=", formula) for own, formula in breakdown.shares[name].unnamed.items()]
    writing = ("Write ", *listing(named_here), ". ") * bool(named_here)
    rule = "A share of a Dirichlet vector is a Beta, with its own counts against those of the rest of its total, so "
    return (*writing, rule, *listing(laws), ", independently" * (len(laws) > 1), ".")
