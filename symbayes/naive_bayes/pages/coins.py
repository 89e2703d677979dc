"""A model's entries as coins: one worked through from its Beta prior, and then the credible interval of each."""

from collections.abc import Iterator, Sequence

from sympy import Symbol

from symbayes.exact import number_text
from symbayes.model.naive_bayes import summaries
from symbayes.naive_bayes.intervals import IMPROPER, Intervals, coin_of
from symbayes.naive_bayes.pages.ledger import shown
from symbayes.naive_bayes.pages.sheet import groups, summed
from symbayes.naive_bayes.pages.tables import FeatureTable
from symbayes.steps.display import infix, phrase
from symbayes.steps.nodes import DATA, Rounded, Span, add, law, named, node, number, ratio
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Table
from symbayes.steps.step import Relation, Rule, Step

_CLASSES_ABREAST = 3
_THETA = Symbol("θ")


def coin_blocks(tables: Sequence[FeatureTable], intervals: Intervals, has_normals: bool) -> Iterator[Block]:
    percent = f"{number_text(100 * intervals.mass)}%"
    yield Heading(("Each entry is a coin",))
    steps = {
        (table, position, label): _interval(table, position, label, intervals)
        for table in tables
        for position in table.positions
        for label in table.labels
    }
    examples = [(table, *table.example) for table in tables if table.positions]
    for place in [*examples, *steps]:
        if isinstance(step := steps[place], Step):
            yield from _worked(*place, step, percent)
            break
    sentences = [f"Given the data, each chance lies in its interval, which is rounded, with probability {percent}."]
    sentences *= bool(steps)
    sentences += [IMPROPER] * intervals.has_improper
    sentences += ["A Gaussian column has no such entries, and so no intervals."] * has_normals
    yield Paragraph((" ".join(sentences) or "This model has no entries.",))

    def cell(table: FeatureTable, position: int, label: int) -> Cell:
        step = steps[table, position, label]
        entry = (table.value(position, label), " in ") if table.has_fractions else ()
        return (*entry, step.after) if isinstance(step, Step) else (step,)

    for labels in groups(tables[0].labels, _CLASSES_ABREAST) if steps else ():
        header = ["Column", "Value", *(tables[0].called[label] for label in labels)]
        rows = tuple(
            (
                (table.title,) * (position == table.positions[0]),
                (table.key_text(position),),
                *(cell(table, position, label) for label in labels),
            )
            for table in tables
            for position in table.positions
        )
        yield Table(tuple((text,) for text in header), rows, is_recap=True, is_compact=True, keys=2)


def _interval(table: FeatureTable, position: int, label: int, intervals: Intervals) -> Step | str:
    """The step that gives an entry's interval, or the word for why it has none."""
    ends = intervals.of_entry(table.table, label, position)
    if ends is None or ends == ("1", "1"):
        return "certain" if ends else "improper"
    name = summaries.interval(table.name(position, label), intervals.mass)
    table.ledger.steps.append(Step(Rule.ENCLOSURE, name, Relation.APPROXIMATE, node(Span, *map(Rounded, ends))))
    return table.ledger.steps[-1]


def _worked(table: FeatureTable, position: int, label: int, interval: Step, percent: str) -> Iterator[Block]:
    ledger, entry, name = table.ledger, coin_of(table.table, label, position), table.name(position, label)
    heads, tails, against = entry.count, entry.total - entry.count, entry.alphas - entry.alpha
    toss = "row" if table.table.kind.is_binary else summaries.PER_ITEM.get(table.table.kind, "row")
    others = f"each of the {table.table.size - 1:,} other {table.noun}s, which are all tails"
    others = "tails" if table.table.kind.is_binary or table.table.size == 2 else others
    smoothing = f"Smoothing is a Beta prior, with α for heads and α for {others}."
    key = table.table.keys[position]
    event = f"“{key}”" if table.table.kind in summaries.PER_ITEM else table.naming.event(key)
    yield Paragraph(
        (
            *("Let ", _THETA, " be the unknown chance that the table estimates as ", name),
            f". Each {toss} of class {table.classes[label]} is a toss, which is heads if it ",
            *("has " if toss == "row" else "is ", event),
            f". That makes {number_text(heads)} heads and {number_text(tails)} tails. ",
            smoothing if entry.alphas else "No smoothing is the limit of a Beta prior as α falls to 0.",
        )
    )
    a, b = summaries.shapes(name)
    lines = [
        ledger.define(shape, add(number(seen), number(added)), number(seen + added))
        for shape, seen, added in ((a, heads, entry.alpha), (b, tails, against))
    ]
    sums, values = ([line[at].after for line in lines] for at in (0, -1))
    before = law("Beta", [number(entry.alpha), number(against)])
    prior = Step(Rule.FAMILY, _THETA, Relation.DISTRIBUTED, before, "the prior")
    posterior = [
        Step(Rule.FAMILY, _THETA, Relation.DISTRIBUTED, law("Beta", sums), "add the heads and the tails"),
        Step(Rule.ALGEBRA, _THETA, Relation.EQUAL, law("Beta", values)),
    ]
    table.entry(position, label)
    mean = [
        Step(Rule.ALGEBRA, name, Relation.EQUAL, ratio(a, add(a, b))),
        Step(Rule.ALGEBRA, ratio(a, add(a, b)), Relation.EQUAL, ratio(values[0], add(*values)), "the table's entry"),
    ]
    ledger.steps += mean
    last = mean[1]._replace(after=summed(entry) if table.has_fractions else mean[1].after)
    yield shown(
        (_THETA, [prior]),
        (infix(_THETA, "|", DATA), posterior),
        (named("mean", _THETA, given=[DATA]), [mean[1], last, ledger.about(name, probability=True)]),
        (phrase(f"{percent} interval"), [interval._replace(reason="the middle of that Beta distribution")]),
    )
    if entry.alphas:
        yield Paragraph(("So smoothing gives each chance its posterior mean, just as for a coin.",))
