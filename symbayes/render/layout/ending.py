"""How every document ends: its answers together, and what the checker made of it."""

from collections import Counter
from itertools import islice

from sympy import Expr, Integer

from symbayes.model.parts import InParts
from symbayes.render.layout import boxes
from symbayes.render.layout.chains import ABOUT, EQUALS, WIDEST_RESULT, Chain, Link
from symbayes.render.layout.formulas import Typesetter
from symbayes.steps.derivation import Checked
from symbayes.steps.nodes import Named, Rounded, walk
from symbayes.steps.outline import Unshown, Working, steps_of
from symbayes.steps.step import Relation, StatedAnswer, Step, Verdict

_WIDEST_EXACT = 14
_MOST_ANSWERS = 30
_MOST_PARTS = 5_000  # A larger value is far too wide to show, and can take seconds to lay out.


def answer_chains(checked: Checked, typesetter: Typesetter) -> list[Chain]:
    """Each answer whose working is on the page, in its shortest forms. A long list or formula would be no summary."""
    derivation = checked.derivation
    if isinstance(derivation.problem, InParts):  # each part's working has names of its own
        return []
    repeated = {id(block.steps[0]) for block in derivation.outline if type(block) is Working and block.is_recap}
    shown = (b for b in derivation.outline if not isinstance(b, Unshown) or (b.steps and id(b.steps[0]) in repeated))
    steps = list(steps_of(shown))
    visible = {step.before: step for step in steps if isinstance(step.before, Named)}
    terminating = {(s.before, s.after) for s in steps if isinstance(s.after, Rounded) and s.relation is Relation.EQUAL}
    chains = []
    for answer, verdict in zip(derivation.answers, checked.answer_verdicts, strict=True):
        if answer.name not in visible:
            continue
        chain = _answer_chain(answer, visible[answer.name], typesetter)
        if chain.links and (answer.decimal is not None or chain.links[-1].value.width <= WIDEST_RESULT):
            relation = EQUALS if (answer.exact, answer.decimal) in terminating else chain.links[-1].relation
            chain.links[-1] = Link(relation, chain.links[-1].value, unchecked=verdict is Verdict.UNCHECKED)
            chains.append(chain)
    return chains if len(chains) <= _MOST_ANSWERS else []


def _answer_chain(answer: StatedAnswer, step: Step, typesetter: Typesetter) -> Chain:
    if answer.family is not None:
        return Chain(typesetter.subject(answer.name), [Link(boxes.relation("~"), typesetter.box(answer.family))])
    name = typesetter.box(answer.name)
    is_worth_trying = answer.exact is not None and not [*islice(walk(answer.exact), _MOST_PARTS, _MOST_PARTS + 1)]
    exact = [Link(EQUALS, typesetter.box(answer.exact))] if is_worth_trying else []
    decimal = None if answer.decimal is None else typesetter.box(answer.decimal)
    if decimal is None or any(link.value == decimal for link in exact) or _is_short_integer(answer.exact):
        return Chain(name, exact, typesetter.small.conditions(step.given))
    short = [link for link in exact if link.value.width <= _WIDEST_EXACT]
    short = [link for link in short if not (typesetter.abbreviates(link.value) or typesetter.is_unwieldy(link.value))]
    return Chain(name, [*short, Link(ABOUT, decimal)])


def _is_short_integer(value: Expr | None) -> bool:
    return isinstance(value, Integer) and abs(value.p) < 10**12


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
    if proved_in_general := sum(lemma.status is not Verdict.UNCHECKED for lemma in checked.lemmas):
        findings.append(f"{_are(proved_in_general, 'standard result')} proved in symbols")
    if len(checked.lemmas) > proved_in_general:
        findings.append(f"{_are(len(checked.lemmas) - proved_in_general, 'standard result')} UNCHECKED")
    if unchecked:
        findings.append(f"{_are(unchecked, 'step')} UNCHECKED")
    if doubtful := checked.answer_verdicts.count(Verdict.UNCHECKED):
        findings.append(f"{_are(doubtful, 'answer')} UNCHECKED")
    trusted = f"Trusted: {', '.join(checked.identities)}." if checked.identities else "No listed identity is assumed."
    return boxes.printable(f"Checked by symbayes: {'; '.join(findings)}. {trusted}")


def _are(count: int, noun: str) -> str:
    return f"1 {noun} is" if count == 1 else f"{count:,} {noun}s are"
