"""The pages that one derivation can be shown as, at each level of working."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from sympy import Expr

from symbayes.steps.derivation import Lemma
from symbayes.steps.nodes import Named, walk
from symbayes.steps.outline import Block, Heading, Text, Unshown, steps_of
from symbayes.steps.step import StatedAnswer
from symbayes.writing.blocks import BookNotation

Level = Literal["short", "full", "none"]


class View(NamedTuple):
    """An outline that holds every step. `sections` gives where in it each answer's working starts and stops.

    On a short page `cites` has, for each answer, the earlier blocks that it relies on. The last block is the
    conclusion if it `concludes`. It has a `title` if its route suggests one, and the `lemmas` that it cites.
    Where an answer is stated only in that conclusion, its own page closes with its one of the `endings`.
    """

    outline: tuple[Block, ...]
    sections: tuple[tuple[int, int], ...]
    cites: tuple[frozenset[int], ...] | None = None
    concludes: bool = False
    title: str | None = None
    lemmas: tuple[Lemma, ...] = ()
    endings: tuple[Text, ...] = ()

    def with_inserted(self, place: int, block: Block) -> "View":
        """One more block before all the answers."""
        sections = tuple((start + 1, stop + 1) for start, stop in self.sections)
        cites = self.cites and tuple(frozenset(n + (n >= place) for n in blocks) for blocks in self.cites)
        return self._replace(
            outline=(*self.outline[:place], block, *self.outline[place:]), sections=sections, cites=cites
        )

    def only(self, wanted: Collection[int], answers: Sequence[StatedAnswer]) -> list[Block]:
        """The working for some answers, with all that it refers to. The rest is kept, but left off the page."""
        outline, names, blocks = list(self.outline[: -1 if self.concludes else None]), set[Expr](), set[int]()
        for (start, stop), index in sorted(((s, i) for i, s in enumerate(self.sections)), reverse=True):
            steps = tuple(steps_of(outline[start:stop]))
            if index in wanted or any(step.before in names for step in steps) or blocks & {*range(start, stop)}:
                names |= {answers[index].name, *_names(side for step in steps for side in (step.before, step.after))}
                blocks |= self.cites[index] if self.cites else set()
            else:
                outline[start:stop] = [Unshown(steps)]
        return outline if wanted else [Unshown(tuple(steps_of(outline)))]

    def alone(self, index: int, answers: Sequence[StatedAnswer]) -> tuple[Block, ...]:
        """One answer's page. A full one has only its own section, since all before it would be long."""
        if self.cites is not None:
            return tuple(self.only({index}, answers))
        start, stop = self.sections[index]
        before, after = (Unshown(tuple(steps_of(part))) for part in (self.outline[:start], self.outline[stop:]))
        own = self.outline[start:stop]
        notation = (block for block in self.outline if isinstance(block, BookNotation))
        return before, *own[isinstance(own[0], Heading) :], after, *notation


def _names(exprs: Iterable[Expr]) -> set[Expr]:
    return {part for expr in exprs for part in walk(expr) if type(part) is Named}
