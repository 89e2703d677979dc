"""Marks a claim about anything but a whole distribution: a number, a label, several modes, an interval or a region."""

from collections.abc import Callable, Sequence

from flint import arb, ctx
from sympy import Add, Expr, Tuple

from symbayes import limits
from symbayes.algebra.reading import Reader
from symbayes.balls.enclose import ball
from symbayes.marking.enclosed import is_far, known
from symbayes.marking.fitting import Assertions, Pair, mark_fitted
from symbayes.marking.marks import Mark, best, in_any_order, in_order, worst
from symbayes.marking.numbers import mark_number, near_misses
from symbayes.marking.numerals import SPARE_DIGITS, Known, Numerals
from symbayes.marking.truth import Truth
from symbayes.marking.unknowns import Unknowns, Wholes
from symbayes.model.known_values import put_in
from symbayes.steps.nodes import Cases, Law, Listing, Rounded, Span, SpanUnion
from symbayes.values.value import HALF, Value, lift

Spans = Sequence[Sequence[Known]]

_VALUES_OF_THE_SUBJECT = ("mode", "median", "quantile", "interval", "hdi")


def notes_on_value(claimed: Expr, numerals: Numerals, truth: Truth) -> list[str]:
    """What to say of a wrong number or interval, if each end that is wrong is close."""
    if (
        _is_a_table(truth)
        or truth.question.kind == "normal_approximation"
        or _tied_paths(truth)
        or is_far(claimed, truth)
    ):
        return []
    truth = truth.sharper(numerals.digits + SPARE_DIGITS) if truth.is_in_decimals else truth
    items, spans = claimed.args if isinstance(claimed, Tuple) else (claimed,), _true_spans(truth)
    ends = spans[0][:1] if _is_one_number(truth) else spans[0]
    if len(spans) != 1 or len(items) != len(ends):
        return []
    return near_misses(zip(items, ends, strict=True), numerals, truth.read)


def mark_value(claimed: Expr, numerals: Numerals, truth: Truth) -> Mark:
    kind, read = truth.question.kind, truth.read

    def mark(item: Expr, true: Known) -> Mark:
        def compare(unknowns: Unknowns) -> Assertions:
            assert isinstance(true, Value)
            return Assertions([Pair.of(unknowns.in_formula(item, Wholes.NONE), true, read)])

        if isinstance(true, Value) and true.free:
            return mark_fitted(compare, numerals)
        return mark_number(item, true, numerals, read, lambda: kind in _VALUES_OF_THE_SUBJECT and truth.is_discrete)

    if kind == "normal_approximation":
        return _mark_normal(claimed, truth, mark)
    if _is_a_table(truth):
        cases = truth.answer.exact.args  # type: ignore[union-attr]
        return worst(mark(put_in(claimed, dict([event.args])), read(value)) for value, event in cases)
    if paths := _tied_paths(truth):
        return _mark_paths(claimed, paths, mark)
    items, spans = claimed.args if isinstance(claimed, Tuple) else (claimed,), _true_spans(truth)
    is_region = kind in ("hdi", "interval") or (kind == "mode" and len(truth.answer.name.arguments) == 1)
    is_listed = "{" in numerals.text and "[" not in numerals.text  # {0, 3} is two values, where [0, 3] may be four
    if all(isinstance(item, Tuple) for item in items):
        if not is_region:
            return Mark.WRONG
        if not is_listed:
            parts = [item.args * 2 if len(item) == 1 else item.args for item in items]
            return in_any_order(parts, spans, lambda ends, span: in_order(ends, span, mark))
        items = tuple(value for item in items for value in item)
    if truth.is_in_decimals and _is_one_number(truth):
        return in_order(items, spans[0][:1], mark)
    may_be_ends = not is_listed or kind == "interval" or (kind == "hdi" and not truth.is_discrete)
    readings = []
    if may_be_ends and len(spans) == 1 and truth.value is None:
        readings.append(in_order(items, spans[0], mark))
        if is_region and not readings[0].passes and (about := _centre_and_margin(items, read)):
            readings.append(in_order(about, _centre_and_half_width(*spans[0]), mark))
    if (points := _points(spans, truth)) is not None:
        readings.append((in_any_order if is_region or kind in ("solve", "best") else in_order)(items, points, mark))
        readings += [in_order(items, [point], mark) for point in points if kind == "best"]  # any of those that tie
    return best(readings)


def _is_a_table(truth: Truth) -> bool:
    """Whether the answer lists a number for each value of a variable, as `mean(y | x)` may."""
    return type(truth.answer.exact) is Cases and truth.written is None


def _mark_normal(claimed: Expr, truth: Truth, mark: Callable[[Expr, Known], Mark]) -> Mark:
    if type(claimed) is not Law or claimed.family != "Normal" or truth.written is None:
        return Mark.WRONG
    centre, variance = map(truth.read, truth.written.args)
    spreads = {"variance": variance, "sd": variance**HALF, "precision": variance**-1}
    return in_order(claimed.arguments, (centre, spreads[claimed.keywords[1]]), mark)


def _tied_paths(truth: Truth) -> list[list[Known]]:
    """The paths of a joint mode, if there are several."""
    written = truth.written if truth.question.kind == "mode" else None
    paths = written.args if type(written) is Listing else ()
    return [[known(value, truth.read) for value in path.args] for path in paths if type(path) is Listing]


def _mark_paths(claimed: Expr, paths: Sequence[Sequence[Known]], mark: Callable[[Expr, Known], Mark]) -> Mark:
    """A claim gives one likeliest path, or all of them. Past the limit on ties, one that is not listed may be right."""
    if not isinstance(claimed, Tuple) or not claimed.args:
        return Mark.WRONG
    given = [path.args for path in claimed] if all(isinstance(path, Tuple) for path in claimed) else [claimed.args]
    if any(len(path) != len(paths[0]) for path in given) or 1 < len(given) < len(paths):
        return Mark.WRONG
    may_be_more = len(paths) == limits.TIED_PATHS
    if given[1:]:
        return Mark.UNDECIDED if may_be_more else in_any_order(given, paths, lambda a, b: in_order(a, b, mark))
    found = best(in_order(given[0], path, mark) for path in paths)
    return Mark.UNDECIDED if found is Mark.WRONG and may_be_more else found


def _centre_and_margin(ends: Sequence[Expr], read: Reader) -> Sequence[Expr]:
    """Those of `[c - m, c + m]`, which is how `c ± m` is read; nothing for any other ends."""
    if len(ends) != 2 or any(type(end) is not Add or len(end.args) != 2 for end in ends):
        return ()
    (centre, below), (again, margin) = (end.args for end in ends)
    return (centre, margin) if centre == again and read(below) == -read(margin) else ()


def _centre_and_half_width(lo: Known, hi: Known) -> Sequence[Known]:
    if isinstance(lo, Value) and isinstance(hi, Value):
        return (lo + hi) / 2, (hi - lo) / 2
    with ctx.workprec(max(end.bits() for end in (lo, hi) if isinstance(end, arb)) + 4 * SPARE_DIGITS):
        low, high = (ball(end) if isinstance(end, Value) else end for end in (lo, hi))
        return (low + high) / 2, (high - low) / 2


def _is_one_number(truth: Truth) -> bool:
    return truth.value is not None or (truth.is_in_decimals and type(truth.answer.decimal) in (Rounded, Add))


def _true_spans(truth: Truth) -> Spans:
    """The answer as closed intervals. A single value is both ends of its own."""
    if (value := truth.value) is not None:
        return [(value, value)]
    written = truth.answer.decimal if truth.is_in_decimals else truth.written
    assert written is not None
    parts = written.args if type(written) in (SpanUnion, Listing) else (written,)
    return [[known(end, truth.read) for end in (part.args if type(part) is Span else (part, part))] for part in parts]


def _points(spans: Spans, truth: Truth) -> list[Value] | None:
    """The values in the spans, if they can be listed."""
    points: list[Value] = []
    for lo, hi in spans:
        if not (isinstance(lo, Value) and isinstance(hi, Value)):
            return None
        if lo == hi:
            points.append(lo)
            continue
        width = hi - lo
        if width.powers or width.coefficient > limits.CASES or not truth.is_discrete:
            return None
        points += [lo + lift(step) for step in range(int(width.coefficient.p) + 1)]
    return points
