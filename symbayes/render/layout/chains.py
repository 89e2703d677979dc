"""Groups steps into chains, `a = b = c`, and decides which of their values a reader sees."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import Box
from symbayes.render.layout.formulas import Typesetter
from symbayes.steps.nodes import Named
from symbayes.steps.step import Relation, Step

EQUALS, ABOUT = boxes.relation("="), boxes.relation("≈")
WIDEST_RESULT = 120
"""In ems: about three lines. Nobody reads a longer value."""


class Link(NamedTuple):
    """One relation of a chain and the value after it, with the step's reason."""

    relation: Box
    value: Box
    reason: str = ""
    unchecked: bool = False


class Chain(NamedTuple):
    """A left side and its links, `a = b = c`, with the conditions under which they hold."""

    left: Box
    links: list[Link]
    conditions: Sequence[Box] = ()


def chains_of(steps: Sequence[Step], typesetter: Typesetter, unchecked: Container[int]) -> Iterator[Chain]:
    """Groups consecutive steps into chains.

    `unchecked` holds the ids of the steps that the checker could not decide.
    """
    start = 0
    for end in range(1, len(steps) + 1):
        if end == len(steps) or typesetter.box(steps[end].before) != typesetter.box(steps[end - 1].after):
            run, start = steps[start:end], end
            first = run[0].before
            is_law = run[0].relation is Relation.DISTRIBUTED and isinstance(first, Named) and first.arguments
            left = typesetter.subject(first) if is_law else typesetter.box(first)
            events = dict.fromkeys(event for step in run for event in step.given)
            yield Chain(
                left, shown(left, links_of(run, typesetter, unchecked), typesetter), typesetter.small.conditions(events)
            )


def links_of(steps: Sequence[Step], typesetter: Typesetter, unchecked: Container[int]) -> list[Link]:
    return [
        Link(boxes.relation(step.relation), typesetter.box(step.after), step.reason, id(step) in unchecked)
        for step in steps
    ]


def shown(left: Box, links: Sequence[Link], typesetter: Typesetter) -> list[Link]:
    """The links, less those that repeat a value, and very long values when there is another form to show."""
    has_decimal = links[-1].relation == ABOUT
    long = [
        typesetter.abbreviates(link.value) or (has_decimal and not link.reason and link.value.width > WIDEST_RESULT)
        for link in links
    ]
    for index in range(len(links) - 2, -1, -1) if has_decimal else ():
        if links[index].reason and len(links) > 2:  # only the tidying after the last real step can go
            break
        long[index] |= typesetter.is_unwieldy(links[index].value)
    if len(links) == 2 and long == [True, False] and has_decimal:
        links = [links[0], links[1]._replace(reason=links[0].reason)]
    kept: list[Link] = []
    for link, is_long in zip(links, long, strict=True):
        repeats = link.value == (kept[-1].value if kept else left)
        gives_way = link.relation == EQUALS and is_long and not all(long)
        if not (gives_way or (repeats and link.relation in (EQUALS, ABOUT))):
            kept.append(link)
    kept = kept or [links[-1]]
    if len(kept) < len(links) and any(link.unchecked for link in links) and not any(link.unchecked for link in kept):
        kept[-1] = kept[-1]._replace(unchecked=True)
    return kept
