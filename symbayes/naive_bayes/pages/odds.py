"""How each factor moves the odds of the likeliest class against the runner-up."""

import math
from collections.abc import Iterator

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.exact_array import log_quotient
from symbayes.naive_bayes.pages.scored_row import ScoredRow
from symbayes.naive_bayes.pages.sheet import is_short, listed
from symbayes.steps.charts import BarChart
from symbayes.steps.nodes import number, ratio
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Table

_SHOWN_DIGITS, _MOST_NAMED = 5, 3
_LONGEST_BAR = math.log(1e99)
_LEAST_SHIFT = 1e-9  # The sign of a smaller estimate is not to be trusted.


def evidence_sentence(row: ScoredRow) -> str:
    """Names the factors that do most for each of the two likeliest classes."""
    most, clauses = 1 if len(row.factors) <= 2 * _MOST_NAMED else _MOST_NAMED, list[str]()
    for label, side in ((row.best, 1), (row.rival, -1)):
        if texts := [factor.text for factor in row.strongest if side * row.shift(factor) > _LEAST_SHIFT][:most]:
            clauses.append(f"for {row.called[label]}{', it is' if clauses else ' is'} {listed(texts)}")
    return f" The strongest evidence {'; '.join(clauses)}." if clauses else ""


def odds_blocks(row: ScoredRow) -> Iterator[Block]:
    best, rival, ledger = row.best, row.rival, row.ledger
    if not row.factors or best == rival:
        return
    winner, loser = (row.called[label] for label in (best, rival))
    yield Heading(("What moves the odds",))
    yield Paragraph(
        (f"Each factor multiplies the odds of {winner} against {loser} by its likelihood ratio, strongest first.",)
    )
    rows: list[tuple[Cell, ...]] = []
    for factor in row.strongest:
        top, bottom, shift = factor.fraction(best), factor.fraction(rival), row.shift(factor)
        if shift == math.inf:
            rows.append(((factor.text,), (f"rules out {loser}",), (winner,)))
            continue
        forms = [factor.raised(ratio(factor.name(best), factor.name(rival)))]
        if top and bottom:
            shift = float(factor.times) * ((top > bottom) - (top < bottom))
            if factor.times == 1 and is_short(top / bottom, _SHOWN_DIGITS) and ledger.style.numbers != "decimals":
                forms.append(number(top / bottom))
        name = names.likelihood_ratio(factor.name(best), factor.name(rival), number(factor.times))
        line = (*ledger.define(name, *forms)[1:], ledger.about(name))
        favoured = winner if shift > 0 else loser if shift < 0 else "neither"
        rows.append(((factor.text,), Result(line, len(line)), (favoured,)))
    yield Table((("Factor",), ("Likelihood ratio",), ("Favours",)), tuple(rows), is_recap=True, is_compact=True)


def odds_chart(row: ScoredRow, target: str) -> BarChart:
    """A bar chart of the prior odds, the strongest factors, and the posterior odds.

    A bar too long to draw is cut, and says so.
    """
    shifts = [(factor.text, row.shift(factor)) for factor in row.telling]
    if rest := row.strongest[len(shifts) :]:
        shifts.append((f"the other {len(rest):,}", sum(map(row.shift, rest))))
    if row.has_prior:
        top, bottom = (log_quotient(*row.fitted.priors[label].as_integer_ratio()) for label in (row.best, row.rival))
        shifts.insert(0, ("prior odds", top - bottom))
    shifts.append(("posterior odds", sum(shift for _, shift in shifts)))
    texts = tuple(text + (" (off the scale)" if abs(shift) > _LONGEST_BAR else "") for text, shift in shifts)
    ratios = tuple(math.exp(max(-_LONGEST_BAR, min(shift, _LONGEST_BAR))) for _, shift in shifts)
    axis = f"odds that {target} is {row.classes[row.best]}, against {row.classes[row.rival]}"
    return BarChart("What moves the odds", axis, texts, (("ratio", ratios),), log=True, repeats_a_table=True)
