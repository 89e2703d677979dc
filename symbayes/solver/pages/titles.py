"""A title that says what the problem is."""

from collections import Counter
from collections.abc import Sequence

from sympy import Symbol

from symbayes.model.events import declared
from symbayes.model.families import FAMILIES
from symbayes.model.model import Question
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.inference.structure import Group, Structure

_COUNTS = dict(enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1))
_KINDS = {"P": "probability", "mean": "mean", "variance": "variance", "sd": "standard deviation", "mode": "mode"}
_KINDS |= {"median": "median", "quantile": "quantile", "interval": "interval", "hdi": "interval", "density": "density"}
_KINDS |= {kind: kind for kind in ("covariance", "correlation", "entropy")}
_KINDS |= {"solve": "equation", "normal_approximation": "normal approximation"}
_MOST_KINDS, _LONGEST = 2, 60


def family_in_words(family: str) -> str:
    spelt = {"InverseGamma": "inverse-Gamma", "StudentT": "Student t", "NegativeBinomial": "negative binomial"}
    spelt |= {"BetaBinomial": "beta-binomial", "LogNormal": "log-normal", "DiscreteUniform": "discrete uniform"}
    spelt |= {"HalfNormal": "half-normal", "HalfCauchy": "half-Cauchy", "ChiSquared": "chi-squared"}
    spelt |= {"Hypergeometric": "hypergeometric"}
    is_common_noun = family in ("Normal", "Uniform", "Exponential", "Binomial", "Geometric", "Multinomial")
    return spelt.get(family, family.lower() if is_common_noun else family)


def title_of(graph: FactorGraph, questions: Sequence[Question]) -> str:
    structure = graph.structure
    groups = [
        (group, graph.stages[index][0])
        for index, group in enumerate(structure.groups)
        if group.draws and group.variables
    ]
    if not groups:
        return title_by_questions(structure, questions)
    drawn = next((seen.variable for group, _ in groups for seen, _ in group.draws if seen.event is None), None)
    if drawn is None:
        return "Conditioning on an event"
    (group, prior), data = groups[0], family_in_words(drawn.law.family)
    data = f"{data} data" if drawn.law.family in (*FAMILIES, "Multinomial") else "data"
    if len(groups) > 1:
        return f"Comparing {_in_words(len(groups))} groups with {data}"
    if not any(random_symbols(case.piece.region) for case in prior.cases):
        has_forecast = any(v in structure.predicted for q in questions for v in structure.mentioned(*q.arguments))
        return _of_hypotheses(group, len(prior.cases)) + ", with a forecast" * has_forecast
    if len(group.variables) > 1:
        return f"{_COUNTS.get(len(group.variables), 'several').capitalize()} unknowns, with {data}"
    family = group.variables[0].law.family
    kind = family_in_words(family) if family in (*FAMILIES, "Dirichlet") else family.lower()
    kind = (
        "improper"
        if graph.is_improper(structure.groups.index(group))
        else ""
        if family in ("Density", "Mass")
        else kind
    )
    return f"{'An' if kind[:1] in tuple('aeio') else 'A'} {kind} prior updated by {data}".replace("  ", " ")


def title_by_questions(structure: Structure, questions: Sequence[Question]) -> str:
    title = f"{_what_is_asked(questions)} {_setting(structure)}"
    title = title.removeprefix("a distribution for ") if title.endswith("distribution") else title
    title = title.replace("independent ", "") if len(title) > _LONGEST else title
    return title[0].upper() + title[1:]


def _in_words(count: int) -> str:
    return _COUNTS.get(count, f"{count:,}")


def _with_article(words: str) -> str:
    return f"{'an' if words[0].lower() in 'aeio' else 'a'} {words}"


def _of_hypotheses(group: Group, count: int) -> str:
    if len(group.variables) > 1:
        observed = {seen.variable.symbol for seen, _ in group.draws if seen.event is None}
        return f"Bayes' rule in a network of {_in_words(len(group.variables) + len(observed))} variables"
    if count == 1:
        return "Bayes' rule"
    return "Bayes' rule for two hypotheses" if count == 2 else f"A Bayes table for {_in_words(count)} hypotheses"


def _what_is_asked(questions: Sequence[Question]) -> str:
    """Such as "a mean and a variance", or "probabilities"."""
    plain = {q.kind for q in questions if q.condition is None}
    kinds = Counter("conditional " * (q.kind not in plain) + _KINDS.get(q.kind, "distribution") for q in questions)
    if len(kinds) > 1 and not plain:
        return "conditioning"
    if len(kinds) > _MOST_KINDS:
        return "probabilities and summaries" if any("probability" in kind for kind in kinds) else "summaries"
    plurals = {kind: f"{kind[:-1]}ies" if kind.endswith("y") else f"{kind}s" for kind in kinds}
    return " and ".join(plurals[kind] if n > 1 else _with_article(kind) for kind, n in kinds.items()) or "probability"


def _setting(structure: Structure) -> str:
    """Such as "for a Gamma distribution", or "in a two-stage experiment"."""
    variables, depth = declared(structure.model), dict[Symbol, int]()
    for owner in variables:
        depth[owner.symbol] = 1 + max((depth[x.symbol] for x in structure.parents[owner.symbol]), default=0)
    if (stages := max(depth.values(), default=1)) > 1:
        return f"in {_with_article(_in_words(stages))}-stage experiment"
    families = {owner.law.family for owner in variables}
    family = families.pop() if len(families) == 1 else ""
    kind = family_in_words(family) if family in (*FAMILIES, "Dirichlet") else "discrete" * (family in ("Table", "Mass"))
    if len(variables) == 1:
        return f"for {_with_article(f'{kind} distribution') if kind else 'a given distribution'}"
    return f"for {_in_words(len(variables))} independent {kind} variables".replace("  ", " ")
