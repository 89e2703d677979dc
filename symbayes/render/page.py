"""All that a format is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from symbayes.steps.charts import Chart
from symbayes.steps.derivation import Checked


@dataclass(frozen=True)
class Page:
    """A checked derivation, with its charts and title.

    `make_charts` and `extras` (further JSON keys) are called only for formats that show them. Of the `seconds`
    that the whole work may take, solving and checking have `spent` some.
    """

    checked: Checked
    make_charts: Callable[[], Sequence[Chart]] = tuple
    extras: Callable[[], Mapping[str, Any]] = dict
    chosen_title: str | None = None
    seconds: float = inf
    spent: float = 0

    @property
    def title(self) -> str:
        return self.checked.derivation.title if self.chosen_title is None else self.chosen_title

    def charts(self) -> list[Chart]:
        from symbayes.render.layout.compose import spellings
        from symbayes.render.legends import presented

        derivation = self.checked.derivation
        return presented(self.make_charts(), derivation.answers, spellings(derivation.problem))
