"""How every document ends: its answers together, and what the checker made of it."""

from collections import Counter
from collections.abc import Iterator

from sympy import Integer

from symbayes.render.layout import boxes
from symbayes.render.layout.chains import ABOUT, EQUALS, Chain, Link
from symbayes.render.layout.formulas import Formulas
from symbayes.steps.derivation import Answer, Checked, Derivation
from symbayes.steps.nodes import Named
from symbayes.steps.step import Verdict

_WIDEST_EXACT = 14


def answer_chains(checked: Checked, formulas: Formulas) -> Iterator[Chain]:
    """Each answer in its shortest forms."""
    for answer, verdict in zip(checked.derivation.answers, checked.answer_verdicts, strict=True):
        chain = _answer_chain(answer, checked.derivation, formulas)
        if chain.links:
            chain.links[-1] = chain.links[-1]._replace(unchecked=verdict is Verdict.UNCHECKED)
            yield chain


def _answer_chain(answer: Answer, derivation: Derivation, formulas: Formulas) -> Chain:
    if answer.family is not None and answer.name.arguments:
        return Chain(_variable(answer.name, formulas), [Link(boxes.relation("~"), formulas.box(answer.family))])
    name = formulas.box(answer.name)
    exact = [] if answer.exact is None else [Link(EQUALS, formulas.box(answer.exact))]
    if answer.decimal is None or answer.decimal == answer.exact or isinstance(answer.exact, Integer):
        given = next((step.given for step in reversed(derivation.steps) if step.after == answer.exact), ())
        return Chain(name, exact, () if answer.decimal is not None else formulas.conditions(given))
    short = [link for link in exact if link.value.width <= _WIDEST_EXACT and not formulas.abbreviates(link.value)]
    return Chain(name, [*short, Link(ABOUT, formulas.box(answer.decimal))])


def _variable(density: Named, formulas: Formulas) -> boxes.Box:
    """`h | data`, from `f(h | data)` or `P(h = k | data)`."""
    variables = [argument.args[0] if argument.is_Relational else argument for argument in density.arguments]
    sides = (boxes.joined(formulas.small.each(side)) for side in (variables, density.given) if side)
    return boxes.joined(sides, boxes.BAR)


def closing_line(checked: Checked) -> str:
    """What was proved, what was enclosed, and which identities were trusted. Empty if there was nothing to check."""
    counts, total = Counter(checked.verdicts), len(checked.verdicts)
    if not total:
        return ""
    proved, enclosed, unchecked = (counts[kind] for kind in (Verdict.PROVED, Verdict.ENCLOSED, Verdict.UNCHECKED))
    findings = [f"{'all ' * (proved == total > 1)}{_are(proved, 'step')} proved exactly"]
    if enclosed:
        findings.append(
            f"{_are(enclosed, 'step')} enclosed by interval arithmetic, which guarantees each printed digit"
        )
    if unchecked:
        findings.append(f"{_are(unchecked, 'step')} UNCHECKED")
    if doubtful := checked.answer_verdicts.count(Verdict.UNCHECKED):
        findings.append(f"{_are(doubtful, 'answer')} UNCHECKED")
    trusted = f"Trusted: {', '.join(checked.identities)}." if checked.identities else "No listed identity is assumed."
    return boxes.printable(f"Checked by symbayes: {'; '.join(findings)}. {trusted}")


def _are(count: int, noun: str) -> str:
    return f"1 {noun} is" if count == 1 else f"{count:,} {noun}s are"
