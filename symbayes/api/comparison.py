"""Several priors for the same tosses: each derivation in full, after a table of their checked answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symbayes.api.document import Document
from symbayes.checker import check
from symbayes.steps.charts import DensityChart
from symbayes.steps.derivation import Answer, Derivation, Several
from symbayes.steps.outline import Block, Heading, Paragraph, Table, Text

if TYPE_CHECKING:
    from symbayes.api.coin import Coin


def compared(priors: Sequence[str], coins: Sequence["Coin"]) -> Document:
    derivations = [coin.checked.derivation for coin in coins]
    header = (("Prior",), ("Posterior",), *((answer.name,) for answer in derivations[0].answers[1:]))
    rows = tuple(
        ((coin.model.variables[0].law,), *map(_cell, derivation.answers))
        for coin, derivation in zip(coins, derivations, strict=True)
    )
    outline: list[Block] = [
        Heading(("Side by side",)),
        Paragraph(("The same tosses, under each prior. The more tosses there are, the less the prior matters.",)),
        Table(header, rows),
    ]
    for index, (coin, derivation) in enumerate(zip(coins, derivations, strict=True), start=1):
        outline.append(Heading((f"Prior {index}: ", coin.model.variables[0].law)))
        outline += [replace(b, level=b.level + 1) if isinstance(b, Heading) else b for b in derivation.outline]
    problem = Several(tuple((found.problem, len(found.steps), len(found.answers)) for found in derivations))
    answers = tuple(answer for derivation in derivations for answer in derivation.answers)

    def charts() -> list[DensityChart]:
        firsts = [coin.page.charts()[0] for coin in coins]
        found = []
        for role, index in (("prior", 0), ("posterior", -1)):
            curves = [
                replace(
                    chart.curves[index],
                    label=f"{role}: {prior}" if role == "prior" else f"posterior from {prior}",
                    role="posterior",
                )
                for prior, chart in zip(priors, firsts, strict=True)
                if isinstance(chart, DensityChart) and chart.curves[index].role == role
            ]
            found += [DensityChart(coins[0].model.variables[0].symbol, tuple(curves))] if curves else []
        return found

    return Document(check(Derivation("One coin, several priors", problem, tuple(outline), answers)), charts)


def _cell(answer: Answer) -> Text:
    found = (answer.family, answer.decimal, answer.exact)
    return next(((value,) for value in found if value is not None), ("see below",))
