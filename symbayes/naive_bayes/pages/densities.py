"""What an explanation shows of its Gaussian factors: each class's normal curve, and the density with numbers put in."""

from collections.abc import Iterator, Sequence

from sympy import Expr, Integer

from symbayes.naive_bayes.pages.factors import DensityFactor, LikelihoodFactor, amount_text
from symbayes.naive_bayes.pages.ledger import put_in, shown
from symbayes.naive_bayes.pages.normals import density_formula, density_premise, spread_notes
from symbayes.naive_bayes.pages.scored_row import ScoredRow
from symbayes.naive_bayes.pages.sheet import groups
from symbayes.naive_bayes.smoothing import Normals, Spread
from symbayes.steps.display import infix
from symbayes.steps.nodes import Rounded, power
from symbayes.steps.outline import Block, Paragraph, Table
from symbayes.steps.step import Relation, Step

_CLASSES_ABREAST = 3


def density_blocks(row: ScoredRow, factors: Sequence[LikelihoodFactor], labels: Sequence[int]) -> Iterator[Block]:
    """Explains the densities among these factors. It works one through, or on a full page each."""
    densities = [factor for factor in factors if isinstance(factor, DensityFactor)]
    moments = {
        (id(f), at): row.ledger.moments(f.table.keys[f.position], row.classes[at], f.table.by_class[at][f.position])
        for f in densities
        for at in labels
    }
    if densities:
        sentence = "A Gaussian column's factor is a density: the height of the class's normal curve at the row's value."
        yield Paragraph((sentence + " Here is each curve's mean μ ± its standard deviation σ, rounded.",))
        for group in groups(labels, _CLASSES_ABREAST):
            header = (("Column",), *((row.called[label],) for label in group))
            rows = tuple(((f.column,), *((_plus_or_minus(*moments[id(f), at]),) for at in group)) for f in densities)
            yield Table(header, rows, is_recap=True)
        yield density_premise()
        worked = [(factor, label) for factor in densities for label in labels]
        for factor, label in worked if row.ledger.style.is_full else worked[:1]:
            mean, deviation = moments[id(factor), label]
            value = amount_text(factor.value)
            formula = density_formula(Rounded(value.lstrip("≈")), mean.before, power(deviation.before, Integer(2)))
            step = put_in(row.factor(factor, label)[0]._replace(after=formula), [mean, deviation])
            step = step._replace(relation=Relation.APPROXIMATE) if "≈" in value else step
            yield shown((factor.shown(label), [step, row.ledger.about(factor.name(label))]))
    listed = {(id(factor.table), factor.position) for factor in densities}
    for name, table in row.fitted.tables.items():
        for key in row.row.get(name, ()) if isinstance(table, Normals) else ():
            assert isinstance(table, Normals)
            normals = [of_class[table.tally.positions[key]] for of_class in table.by_class]
            if (id(table), table.tally.positions[key]) in listed or normals[0].spread is Spread.CONSTANT:
                yield from spread_notes(key, row.classes, normals)


def _plus_or_minus(mean: Step, deviation: Step) -> Expr:
    return infix(mean.after, "±", deviation.after)
